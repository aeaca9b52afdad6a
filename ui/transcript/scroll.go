package transcript

import (
	"slices"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// A position is a line of the transcript.
type position struct {
	item        *item
	piece, line int
}

// A span is the lines of one piece from a position on.
type span struct {
	position
	lines []string // all of the piece
	count int      // how many of them are in the span
}

func covers(spans []span, p position) bool {
	return slices.ContainsFunc(spans, func(s span) bool {
		return s.item == p.item && s.piece == p.piece && s.line <= p.line && p.line < s.line+s.count
	})
}

// Follow goes back to the bottom and stays there as the conversation grows.
func (m *Model) Follow() {
	m.following, m.goal, m.bookmark, m.selected, m.frame = true, goal{}, nil, nil, nil
}

// Following reports whether the view is at the bottom.
func (m *Model) Following() bool { return m.following }

// Scroll moves the view down by some lines, or up if they are negative.
func (m *Model) Scroll(lines int) {
	if m.layout() == nil || lines == 0 || lines > 0 && m.following {
		return
	}
	m.upward = lines < 0
	if m.upward {
		m.moveTo(m.back(m.top, -lines))
	} else if spans, _ := m.forward(m.top, lines+1); len(spans) > 0 {
		last := spans[len(spans)-1]
		last.line += last.count - 1
		m.moveTo(last.position)
	}
	m.layout()
}

// moveTo puts a position at the top. If the end then shows, the next layout follows again.
func (m *Model) moveTo(p position) {
	m.top, m.following, m.goal, m.bookmark, m.frame = p, false, goal{}, nil, nil
}

// viewHeight leaves out the search line.
func (m *Model) viewHeight() int {
	if m.search.shown() {
		return max(m.height-1, 0)
	}
	return m.height
}

// layout settles the top of the view and returns what is in it.
func (m *Model) layout() []span {
	height := m.viewHeight()
	if m.first == nil || height == 0 || m.width == 0 {
		return nil
	}
	if !m.following {
		m.findBookmark()
		if spans, more := m.forward(m.top, height); more {
			m.top, m.room = spans[0].position, room{}
			return spans
		}
		m.following, m.bookmark = true, nil
	}
	if spans := m.aboveRoom(height); spans != nil {
		return spans
	}
	m.top = m.back(m.end(), height)
	spans, _ := m.forward(m.top, height)
	return spans
}

// end is the position after the last line.
func (m *Model) end() position { return position{item: m.last, piece: m.pieces(m.last)} }

// forward returns n lines from a position on, and whether more follow.
func (m *Model) forward(p position, n int) (spans []span, more bool) {
	for ; p.item != nil; p = (position{item: p.item.next}) {
		for pieces := m.pieces(p.item); p.piece < pieces; p.piece, p.line = p.piece+1, 0 {
			lines := m.draw(p.item, p.piece)
			left := len(lines) - p.line
			if left <= 0 {
				continue
			}
			if n > 0 {
				spans = append(spans, span{p, lines, min(left, n)})
			}
			if n -= left; n < 0 {
				return spans, true
			}
		}
	}
	return spans, false
}

// back returns the position n lines before another, or the first.
func (m *Model) back(p position, n int) position {
	for n > p.line {
		n -= p.line
		switch {
		case p.piece > 0:
			p.piece--
		case p.item.prev != nil:
			p.item = p.item.prev
			p.piece = m.pieces(p.item) - 1
		default:
			return position{item: p.item}
		}
		p.line = len(m.draw(p.item, p.piece))
	}
	p.line -= n
	return p
}

// A bookmark is the top of the view in terms that no width changes.
type bookmark struct {
	letters int // before the first line in view that has any, within its piece
	above   int // lines in view above that one
}

// Resize sets the size of the view, and keeps the same words at its top.
func (m *Model) Resize(w, h int) {
	w, h = max(w, 0), max(h, 0)
	if w == m.width && h == m.height {
		return
	}
	if w != m.width && !m.following && m.bookmark == nil && m.top.line > 0 {
		m.bookmark = newBookmark(m.draw(m.top.item, m.top.piece), m.top.line)
	}
	if w != m.width {
		m.room.kept = false
	}
	m.width, m.height, m.frame = w, h, nil
}

func newBookmark(lines []string, top int) *bookmark {
	var b bookmark
	for i, line := range lines {
		switch n := letters(line); {
		case i < top:
			b.letters += n
		case n == 0:
			b.above++
		default:
			return &b
		}
	}
	return &b
}

func (m *Model) findBookmark() {
	if m.bookmark == nil {
		return
	}
	lines := m.draw(m.top.item, m.top.piece)
	at, left := 0, m.bookmark.letters
	for ; at < len(lines); at++ {
		if left -= letters(lines[at]); left < 0 {
			break
		}
	}
	m.top.line = max(min(at-m.bookmark.above, len(lines)-1), 0)
}

func letters(line string) (n int) {
	for _, r := range ansi.Strip(line) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			n++
		}
	}
	return n
}
