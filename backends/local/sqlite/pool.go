package sqlite

import (
	"database/sql"
	"time"
)

const (
	// maxConnections serve a turn and the panes at once. No work may wait for one while it holds another.
	maxConnections = 8
	poolRest       = 500 * time.Millisecond
)

// A pool keeps its connections through a spell of work, as a new one reads the schema and prepares every query again.
// After that it keeps one, as each has a page cache. The last must stay: [Seize] looks for its lock.
type pool struct{ rest *time.Timer }

func newPool(db *sql.DB) pool {
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	return pool{time.AfterFunc(poolRest, func() {
		db.SetMaxIdleConns(1)
		db.SetMaxIdleConns(maxConnections)
	})}
}

func (p pool) used() { p.rest.Reset(poolRest) }

func (p pool) stop() { p.rest.Stop() }
