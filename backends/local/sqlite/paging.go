package sqlite

import (
	"database/sql"
	"fmt"
	"math"
	"slices"

	"alcove/agent"
)

const (
	defaultPageSize = 50
	maxPageSize     = 10_000
)

// A position is a row's place in a list that runs from high to low. Events are ordered by seq alone.
type position struct{ time, seq int64 }

// A placed value knows its position.
type placed[T any] struct {
	value T
	position
}

// listPage runs an ordered query that takes :time and :seq, the position to stay below.
func listPage[T any](tx *txn, p agent.Paging, scan func(scanner) (placed[T], error), query string, args ...any) (page agent.Page[T], err error) {
	below := position{math.MaxInt64, math.MaxInt64}
	if p.Cursor != "" {
		if _, err := fmt.Sscanf(p.Cursor, "%d.%d", &below.time, &below.seq); err != nil {
			return page, fmt.Errorf("%q is not a cursor of this store", p.Cursor)
		}
	}
	size := min(p.Limit, maxPageSize)
	if size <= 0 {
		size = defaultPageSize
	}
	args = append(args, sql.Named("time", below.time), sql.Named("seq", below.seq), sql.Named("limit", size+1))
	// For a bare parameter in a limit, SQLite prepares the query again at every run.
	var last position
	err = tx.each(func(row scanner) (bool, error) {
		if len(page.Items) == size {
			page.Next = fmt.Sprintf("%d.%d", last.time, last.seq)
			return false, nil
		}
		if len(page.Items) == 1 { // There are likely to be more.
			page.Items = slices.Grow(page.Items, min(size, defaultPageSize)-1)
		}
		next, err := scan(row)
		page.Items, last = append(page.Items, next.value), next.position
		return true, err
	}, query+` LIMIT :limit + 0`, args...)
	if err != nil {
		return agent.Page[T]{}, err
	}
	return page, nil
}
