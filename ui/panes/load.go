package panes

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"alcove/agent"
)

const pageSize = 50

// load asks for the page that the view lacks, if there is one.
func (l *list[T]) load() tea.Cmd {
	l.Lines() // Drawing settles which rows are in view.
	f := l.feed()
	cursor, ok := f.wanted()
	if !ok {
		return nil
	}
	ctx, cancel := context.WithCancel(l.ctx)
	f.cancel = cancel
	fetch, epoch, paging := f.fetch, f.epoch, agent.Paging{Cursor: cursor, Limit: l.h + 2*lookahead}
	// A short list is read whole, so that its count is exact. Of a long one, a change needs only the top in view.
	if cursor != "" || f.top > 0 || !f.answered || len(f.rows) <= pageSize {
		paging.Limit = max(paging.Limit, pageSize)
	}
	return func() tea.Msg {
		page, err := fetch.filled(ctx, paging)
		return answer(func() tea.Cmd {
			if ctx.Err() != nil {
				return nil // The query has changed since.
			}
			cancel()
			f.cancel = nil
			if err != nil {
				f.fail(err, epoch)
			} else {
				l.take(f, cursor, page, epoch)
			}
			l.redraw()
			return l.load()
		})
	}
}

// take adds a page and keeps the user's place. A selection under the user's hands never moves to another row.
// A list that was left at its top stays there, so that new rows are seen, even if they push the selection out.
func (l *list[T]) take(f *feed[T], cursor string, page agent.Page[row[T]], epoch int) {
	live := f.top == 0 && !f.held && !l.focused && l.rest == ""
	key := ""
	if r := f.current(); r != nil && f.answered && (!live || f.selected > 0) {
		key = r.key
	}
	f.splice(cursor, page, epoch)
	switch {
	case f.goal > 0:
		f.selectRow(f.goal)
		if f.complete || f.goal < len(f.rows) {
			f.goal = 0
		}
	case key == "":
		f.selected, f.top = 0, 0
	default:
		f.selectKey(key)
		l.redraw()
		if l.Lines(); live && f.top > 0 {
			f.selected, f.top = 0, 0
		}
	}
}
