package markdown

import (
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"alcove/internal/safe"
)

// prose draws the inside of a paragraph, heading or table cell.
type prose struct {
	parser parser.Parser
	styles *style
	// escapes matches what stands for another character: a backslash escape or an entity.
	escapes *regexp.Regexp
}

func newProse(s *style) *prose {
	return &prose{
		// With no parser for HTML, tags stay text.
		parser: parser.NewParser(
			parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 0),
				util.Prioritized(parser.NewLinkParser(), 1),
				util.Prioritized(parser.NewAutoLinkParser(), 2),
				util.Prioritized(parser.NewEmphasisParser(), 3),
				util.Prioritized(extension.NewStrikethroughParser(), 4),
				util.Prioritized(extension.NewLinkifyParser(), 5),
			),
		),
		styles:  s,
		escapes: regexp.MustCompile(`\\[[:punct:]]|&#?[[:alnum:]]{1,32};`),
	}
}

func (p *prose) draw(markdown string, base face) styled {
	// The parser would drop an indented first line, and take some control characters for white space.
	source := []byte(safe.Text(strings.TrimLeft(markdown, " \t\n")))
	var out styledBuilder
	p.children(&out, p.parser.Parse(text.NewReader(source)), source, base)
	return out.styled()
}

func (p *prose) children(out *styledBuilder, parent ast.Node, source []byte, style face) {
	var plain strings.Builder // goldmark splits text at every space, also within an entity
	flush := func() {
		write(out, p.decode(plain.String()), style)
		plain.Reset()
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		t, ok := node.(*ast.Text)
		if !ok {
			flush()
			p.node(out, node, source, style)
			continue
		}
		plain.Write(t.Segment.Value(source))
		if t.SoftLineBreak() || t.HardLineBreak() {
			plain.WriteByte('\n')
		}
	}
	flush()
}

func (p *prose) node(out *styledBuilder, node ast.Node, source []byte, style face) {
	switch n := node.(type) {
	case *ast.Emphasis:
		p.children(out, n, source, cascade(style, face{italic: n.Level == 1, bold: n.Level > 1}))
	case *extast.Strikethrough:
		p.children(out, n, source, cascade(style, face{crossedOut: true}))
	case *ast.CodeSpan:
		write(out, "`", p.styles.tick)
		write(out, rawText(n, source), p.styles.code)
		write(out, "`", p.styles.tick)
	case *ast.AutoLink:
		write(out, string(n.Label(source)), cascade(p.styles.linkText, style))
	case *ast.Link:
		p.link(out, n, source, string(n.Destination)+" "+string(n.Title), style)
	case *ast.Image:
		p.link(out, n, source, string(n.Destination)+" "+string(n.Title), style)
	default:
		p.children(out, n, source, style)
	}
}

// link shows where it leads, since its text may claim anything.
func (p *prose) link(out *styledBuilder, node ast.Node, source []byte, target string, style face) {
	p.children(out, node, source, cascade(style, p.styles.linkText))
	if target = strings.TrimSpace(p.decode(target)); target != "" && target != rawText(node, source) {
		write(out, " ("+target+")", cascade(p.styles.linkTarget, style))
	}
}

func (p *prose) decode(text string) string {
	if !strings.ContainsAny(text, `\&`) {
		return text
	}
	return p.escapes.ReplaceAllStringFunc(text, func(escape string) string {
		if escape[0] == '\\' {
			return escape[1:]
		}
		// UnescapeString also decodes a mere prefix, such as the "&not" of "&nothing;".
		if decoded := html.UnescapeString(escape); decoded == ";" || !strings.HasSuffix(decoded, ";") {
			return decoded
		}
		return escape
	})
}

// rawText joins the node's own text on one line, undecoded.
func rawText(parent ast.Node, source []byte) string {
	var b strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if t, ok := node.(*ast.Text); ok {
			b.Write(t.Segment.Value(source))
		}
	}
	return strings.ReplaceAll(b.String(), "\n", " ")
}

// write passes all text through [visible], after it is decoded.
func write(out *styledBuilder, text string, f face) { out.add(f.pen(), visible(text)) }
