// Package sqlite keeps one scope's sessions, events, records, search index and journal in one SQLite file.
package sqlite

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"alcove/agent"
)

// busyTimeout is how long a write waits for another process's. It outlasts a large import.
const busyTimeout = 2 * time.Minute

// A Store is one scope's memory and journal. Any number of processes may have its file open.
type Store struct {
	db       *sql.DB
	pool     pool
	path     string
	scope    agent.Scope
	embedder agent.Embedder
	// embedTimeout is how long a search waits for the embedder.
	embedTimeout time.Duration
	// A large import waits in spoolDir, which a scratch store lacks.
	spoolDir        string
	spoolBatchBytes int

	writing    chan struct{} // holds a token during a write, so that this process's writers queue and do not poll
	catchingUp chan struct{} // holds a token while a search embeds
	locks      locker
	changes    *changes
	vectors    vectorCache
	decoded    decodedEvents
	statements statements
	anchor     *sql.Conn // keeps a scratch database alive
}

var (
	_ agent.Memory  = (*Store)(nil)
	_ agent.Journal = (*Store)(nil)
)

// Open opens or creates the scope's database at path. With a nil embedder, search works on keywords.
func Open(ctx context.Context, path string, scope agent.Scope, embedder agent.Embedder) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// Closing any descriptor of a database drops SQLite's locks on it, so other signalling has its own folder.
	signals := path + "-locks"
	if err := os.MkdirAll(signals, 0o700); err != nil {
		return nil, cannotWrite(path, err)
	}
	locks := fileLocks(signals)
	// SQLite does not wait for other processes when it turns a new file to WAL.
	unlock, err := await(ctx, locks, "open", time.Millisecond)
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	defer unlock()
	if err := createPrivate(path); err != nil {
		return nil, cannotWrite(path, err)
	}
	s, err := connect(path, url.Values{}, scope)
	if err != nil {
		return nil, err
	}
	s.embedder, s.locks, s.changes = embedder, locks, newChanges(filepath.Join(signals, "changed"))
	s.spoolDir, s.spoolBatchBytes = signals, spoolBatchBytes
	return s.ready(ctx)
}

// OpenScratch opens an empty store that lives in memory until it is closed.
func OpenScratch(ctx context.Context, scope agent.Scope) (*Store, error) {
	s, err := connect(rand.Text(), url.Values{"vfs": {"memdb"}}, scope)
	if err != nil {
		return nil, err
	}
	s.locks, s.changes = &memoryLocks{}, newChanges("")
	// Without WAL, readers and writers block each other, so one connection does all of the work.
	s.db.SetMaxOpenConns(2)
	if s.anchor, err = s.db.Conn(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s.ready(ctx)
}

// createPrivate sets the mode that SQLite then gives to the WAL too.
func createPrivate(path string) error {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return f.Close()
}

func connect(path string, options url.Values, scope agent.Scope) (*Store, error) {
	options.Set("_txlock", "immediate")
	options.Set("_busy_timeout", fmt.Sprint(busyTimeout.Milliseconds()))
	options["_pragma"] = []string{
		"secure_delete(1)", "synchronous(NORMAL)", "temp_store(MEMORY)", "cache_size(-16000)", "journal_size_limit(8000000)",
		fmt.Sprintf("max_page_count(%d)", maxPages),
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	return &Store{
		db: db, pool: newPool(db), path: path, scope: scope, embedTimeout: searchEmbedTimeout,
		writing: make(chan struct{}, 1), catchingUp: make(chan struct{}, 1),
		statements: statements{seen: map[string]*sql.Stmt{}},
	}, nil
}

func (s *Store) ready(ctx context.Context) (*Store, error) {
	if err := s.migrate(ctx, migrations); err != nil {
		return nil, errors.Join(s.explain(ctx, err), s.Close())
	}
	return s, nil
}

// Close releases the file. Session locks end with their own unlock functions.
func (s *Store) Close() error {
	s.pool.stop()
	err := s.changes.close()
	if s.anchor != nil {
		err = errors.Join(err, s.anchor.Close())
	}
	return errors.Join(err, s.db.Close())
}

// Check reads the whole database to see that it is sound, and that it can be written.
func (s *Store) Check(ctx context.Context) error {
	err := s.read(ctx, func(tx *txn) error {
		verdict, err := one[string](tx, `PRAGMA quick_check(1)`)
		if err == nil && verdict != "ok" {
			return damaged(s.path, errors.New(strings.Join(strings.Fields(verdict), " ")))
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.writeQuietly(ctx, func(tx *txn) error { return tx.exec(`UPDATE counters SET items = items`) })
}
