package markdown

import (
	"slices"
	"strings"

	"alcove/ui/theme"
)

// A Renderer holds what its documents share. It and they must be used from one goroutine.
type Renderer struct {
	theme  theme.Theme
	style  *style
	prose  *prose
	lexers map[string]*lexer
}

// New returns a renderer that sets itself up when it first draws.
func New(t theme.Theme) *Renderer { return &Renderer{theme: t} }

// Document returns an empty document.
func (r *Renderer) Document() *Document { return &Document{renderer: r} }

// A cache holds a piece as it was last drawn.
type cache struct {
	key   cacheKey
	lines []string
	parts []part
}

// A cacheKey tells the states of a piece apart: lines are only ever added, and only the last one changes.
type cacheKey struct {
	width, count int
	kind         kind
	level        int
	last         string
	closed       bool
	aligns       string
}

// A part is a table row or a stretch of code, styled once and kept while its piece grows.
type part struct {
	source string
	cells  []styled // of a row, or one for each line of code
	state  []string // the lexer's, after the code
	width  int
	lines  []string // the code as drawn at width
}

// reuse returns the cached parts that are still the first of sources.
func (c *cache) reuse(sources []string) []part {
	n := 0
	for n < min(len(c.parts), len(sources)) && c.parts[n].source == sources[n] {
		n++
	}
	return c.parts[:n]
}

func (r *Renderer) draw(p *piece, width int) []string {
	key := cacheKey{width, len(p.lines), p.kind, p.level, p.lastLine(), p.closed && p.kind == fenced, string(p.aligns)}
	if p.cache.key == key {
		return p.cache.lines
	}
	if r.style == nil {
		r.style = newStyle(r.theme)
		r.prose = newProse(r.style)
		r.lexers = map[string]*lexer{}
	}
	m := r.margin(p, width)
	p.cache.key, p.cache.lines = key, m.apply(r.drawBlock(p, width-m.width))
	return p.cache.lines
}

func (r *Renderer) drawBlock(p *piece, width int) []string {
	var base face
	switch p.kind {
	case rule:
		return []string{r.style.border.paint(strings.Repeat("─", width))}
	case fenced, indented:
		return r.drawCode(p, width)
	case table:
		return r.drawTable(p, width)
	case heading:
		base = r.style.headings[p.level-1]
	default:
		if slices.ContainsFunc(p.containers, func(c container) bool { return c.quote }) {
			base = r.style.quote
		}
	}
	return r.prose.draw(strings.Join(p.lines, "\n"), base).lines(width)
}
