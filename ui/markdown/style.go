package markdown

import (
	"cmp"
	"image/color"
	"strings"

	"github.com/alecthomas/chroma/v3"
	"github.com/charmbracelet/x/ansi"

	"alcove/ui/theme"
)

// A style is a theme as Markdown uses it. Plain text keeps the terminal's own colour, which needs no sequence.
type style struct {
	headings                   [6]face
	quote, tableHeader         face
	code, linkText, linkTarget face
	// tick draws the backticks of a code span in its background colour: they pad it, and mark it when colour is off.
	tick face

	border, label, marker, done pen
	tokens                      map[chroma.TokenType]pen
}

func newStyle(t theme.Theme) *style {
	accent, secondary, muted := penOf(t.Accent), penOf(t.Secondary), penOf(t.Muted)
	success, warning, danger := penOf(t.Success), penOf(t.Warning), penOf(t.Danger)
	minor := face{color: t.Muted, bold: true}
	return &style{
		headings: [6]face{
			{color: t.Accent, bold: true, underline: true},
			{color: t.Accent, bold: true},
			{color: t.Secondary, bold: true},
			{bold: true},
			minor, minor,
		},
		quote: face{color: t.Muted}, tableHeader: face{bold: true},
		linkText: face{color: t.Secondary, underline: true}, linkTarget: face{color: t.Muted},
		code: face{color: t.Warning, background: t.Surface}, tick: face{color: t.Surface, background: t.Surface},

		border: penOf(t.Border), label: muted, marker: accent, done: success,
		tokens: map[chroma.TokenType]pen{
			chroma.Keyword: accent, chroma.OperatorWord: accent, chroma.NameTag: accent, chroma.CommentPreproc: accent,
			chroma.KeywordType: secondary, chroma.NameFunction: secondary, chroma.NameClass: secondary,
			chroma.NameBuiltin: secondary, chroma.NameAttribute: secondary,
			chroma.LiteralString: success, chroma.GenericInserted: success,
			chroma.LiteralNumber: warning, chroma.KeywordConstant: warning, chroma.NameConstant: warning,
			chroma.NameDecorator: warning, chroma.LiteralDate: warning, chroma.LiteralStringEscape: warning,
			chroma.NameException: danger, chroma.GenericDeleted: danger,
			chroma.Comment: "3;" + muted, chroma.GenericPrompt: muted,
			chroma.GenericHeading: "1", chroma.GenericSubheading: secondary,
			chroma.GenericStrong: "1", chroma.GenericEmph: "3",
		},
	}
}

func (s *style) token(t chroma.TokenType) pen {
	for _, t := range [...]chroma.TokenType{t, t.SubCategory(), t.Category()} {
		if p, ok := s.tokens[t]; ok {
			return p
		}
	}
	return ""
}

func penOf(c color.Color) pen { return face{color: c}.pen() }

// A face is how a stretch of prose looks.
type face struct {
	color, background                   color.Color
	underline, bold, italic, crossedOut bool
}

// cascade lays one face over another.
func cascade(under, over face) face {
	return face{
		cmp.Or(over.color, under.color), cmp.Or(over.background, under.background),
		over.underline || under.underline, over.bold || under.bold, over.italic || under.italic, over.crossedOut || under.crossedOut,
	}
}

func (f face) pen() pen {
	var s ansi.Style
	if f.color != nil {
		s = s.ForegroundColor(f.color)
	}
	if f.background != nil {
		s = s.BackgroundColor(f.background)
	}
	if f.underline {
		s = s.Underline(true)
	}
	if f.bold {
		s = s.Bold()
	}
	if f.italic {
		s = s.Italic(true)
	}
	if f.crossedOut {
		s = s.Strikethrough(true)
	}
	return pen(strings.Join(s, ";"))
}
