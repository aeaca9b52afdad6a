package markdown

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	columnGap = 3 // " │ "
	minColumn = 6 // a table whose columns would be squeezed further is drawn as a list
)

// drawTable takes the widths of the columns from the table's first piece, so that all its pieces line up.
func (r *Renderer) drawTable(p *piece, width int) []string {
	head := p.tableHead()
	headRows := r.rows(head)
	widths := columnWidths(headRows, width, head.tableIsFull())
	var lines []string
	for i, row := range r.rows(p) {
		isHeader := i == 0 && p == head
		switch {
		case widths == nil && isHeader:
			lines = r.appendRecord(lines, row.cells, nil, width)
		case widths == nil:
			lines = r.appendRecord(append(lines, ""), row.cells, headRows[0].cells, width)
		default:
			lines = r.appendRow(lines, row.cells, widths, p.aligns)
			if isHeader {
				lines = append(lines, r.headerRule(widths))
			}
		}
	}
	return lines
}

// rows styles the rows that are new since the piece was last drawn.
func (r *Renderer) rows(p *piece) []part {
	rows := p.cache.reuse(p.lines)
	for _, source := range p.lines[len(rows):] {
		var base face
		if len(rows) == 0 && p.head == nil {
			base = r.style.tableHeader
		}
		cells := splitCells(source)
		// GitHub drops surplus cells, but they are most often a "|" that the writer meant as text.
		if last := len(p.aligns) - 1; len(cells) > last {
			cells = append(cells[:last], strings.Join(cells[last:], " | "))
		}
		row := part{source: source}
		for _, cell := range cells {
			row.cells = append(row.cells, r.prose.draw(cellBreaks(cell), base))
		}
		rows = append(rows, row)
	}
	p.cache.parts = rows
	return rows
}

// cellBreaks turns <br>, the only way to break a line in a cell, into a line feed, except in code spans.
func cellBreaks(cell string) string {
	if !strings.Contains(cell, "<br") {
		return cell
	}
	parts := strings.Split(cell, "`")
	for i := 0; i < len(parts); i += 2 {
		for _, tag := range []string{"<br>", "<br/>", "<br />"} {
			parts[i] = strings.ReplaceAll(parts[i], tag, "&#10;")
		}
	}
	return strings.Join(parts, "`")
}

// columnWidths returns nil if the columns do not fit. With more rows to come, it leaves them room to be longer.
func columnWidths(rows []part, width int, moreRows bool) []int {
	widths := slices.Repeat([]int{1}, len(rows[0].cells))
	for _, row := range rows {
		for i, cell := range row.cells {
			for _, line := range cell.wrap(width) {
				widths[i] = max(widths[i], line.width)
			}
		}
	}
	spare := width + columnGap
	for _, w := range widths {
		spare -= w + columnGap
	}
	for ; spare < 0; spare++ {
		widest := slices.Max(widths)
		if widest <= minColumn {
			return nil
		}
		widths[slices.Index(widths, widest)]--
	}
	if moreRows {
		for i, w := range widths {
			widths[i] += min(spare/len(widths), max(w/2, minColumn))
		}
	}
	return widths
}

func (r *Renderer) appendRow(lines []string, cells []styled, widths []int, aligns []alignment) []string {
	wrapped := make([][]span, len(widths))
	height := 1
	for i, cell := range cells {
		wrapped[i] = cell.wrap(widths[i])
		height = max(height, len(wrapped[i]))
	}
	separator := " " + r.style.border.paint("│") + " "
	var b []byte
	for y := range height {
		b = b[:0]
		for i, room := range widths {
			if i > 0 {
				b = append(b, separator...)
			}
			text := ""
			if y < len(wrapped[i]) {
				text, room = cells[i].paint(wrapped[i][y]), room-wrapped[i][y].width
			}
			left := [...]int{alignLeft: 0, alignCentre: room / 2, alignRight: room}[aligns[i]]
			b = append(append(append(b, spaces(left)...), text...), spaces(room-left)...)
		}
		lines = append(lines, strings.TrimRight(string(b), " "))
	}
	return lines
}

func (r *Renderer) headerRule(widths []int) string {
	rules := make([]string, len(widths))
	for i, w := range widths {
		rules[i] = strings.Repeat("─", w)
	}
	return r.style.border.paint(strings.Join(rules, "─┼─"))
}

// appendRecord draws a row with each cell on lines of its own, after the name of its column.
func (r *Renderer) appendRecord(lines []string, cells, header []styled, width int) []string {
	for i, cell := range cells {
		if cell.text == "" {
			continue
		}
		var b styledBuilder
		if i < len(header) && header[i].text != "" {
			b.add(r.style.label, ansi.Truncate(header[i].text, width/2, "…")+": ")
		}
		from := 0
		for _, run := range cell.runs {
			b.add(run.pen, cell.text[from:run.end])
			from = run.end
		}
		lines = append(lines, b.styled().lines(width)...)
	}
	return lines
}
