// Package markdown draws Markdown while it streams, at a cost that does not grow with its length.
//
// A scanner reads each line once and splits the text into pieces of bounded size. A piece is drawn only when it is
// asked for: goldmark parses its prose, Chroma colours its code, and this package wraps and indents the result.
package markdown

import "strings"

// A Document is Markdown text in pieces. The split depends on the text alone, not on how it arrived.
//
// All pieces but the last two are sealed: their index, source and look never change. Until the last line ends, more
// text can change what that line means, so the last piece may also disappear.
type Document struct {
	renderer *Renderer
	source   strings.Builder
	scanner  scanner
	// tail is the unsealed pieces as they would be if the text ended here. It is nil until it is asked for.
	tail []*piece
}

// Append adds text to the end. It draws nothing.
func (d *Document) Append(text string) {
	d.source.Grow(len(text)) // doubles, which bounds the old buffers that pieces still point into
	d.source.WriteString(text)
	d.tail = nil
	for {
		line, ok := nextLine(d.Source()[d.scanner.offset:])
		if !ok {
			return
		}
		d.scanner.scan(line)
	}
}

// Source returns all the text, as it was given.
func (d *Document) Source() string { return d.source.String() }

// Len returns the number of pieces.
func (d *Document) Len() int { return len(d.scanner.sealed) + len(d.unsealed()) }

// Lines draws a piece, starting with the blank line, if any, that parts it from the one before. Each line is at most
// width cells wide and ends in the default style. The result is cached and must not be changed. A piece that does
// not exist has no lines.
func (d *Document) Lines(piece, width int) []string {
	p := d.at(piece)
	if p == nil {
		return nil
	}
	return d.renderer.draw(p, max(width, 1))
}

// Piece returns the source of a piece. Joined in order, the pieces give [Document.Source].
func (d *Document) Piece(piece int) string {
	p, source := d.at(piece), d.Source()
	if p == nil {
		return ""
	}
	if next := d.at(piece + 1); next != nil {
		source = source[:next.start]
	}
	if piece == 0 {
		return source
	}
	return source[p.start:]
}

// CodeBlocks returns the source of each fenced block, without its fences and final line feed. Tabs and control
// characters are as they were given.
func (d *Document) CodeBlocks() []string {
	var blocks []string
	for i := 0; i < d.Len(); i++ {
		p := d.at(i)
		if p.kind != fenced {
			continue
		}
		var code strings.Builder
		code.WriteString(strings.Join(p.lines, "\n"))
		for next := d.at(i + 1); next != nil && next.seam; next = d.at(i + 1) {
			if !next.midLine {
				code.WriteByte('\n')
			}
			code.WriteString(strings.Join(next.lines, "\n"))
			i++
		}
		blocks = append(blocks, code.String())
	}
	return blocks
}

func (d *Document) at(i int) *piece {
	sealed := d.scanner.sealed
	switch {
	case i < 0 || i >= d.Len():
		return nil
	case i < len(sealed):
		return sealed[i]
	default:
		return d.unsealed()[i-len(sealed)]
	}
}

// unsealed shows the unfinished last line to a copy of the scanner, which the next Append throws away.
func (d *Document) unsealed() []*piece {
	if d.tail == nil {
		trial := d.scanner
		trial.sealed = nil
		if rest := d.Source()[trial.offset:]; rest != "" {
			trial.scan(rest)
		}
		trial.seal()
		d.tail = trial.sealed
	}
	return d.tail
}
