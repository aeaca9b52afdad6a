package sqlite

import (
	"context"
	"time"

	"alcove/agent"
)

// erase is a write that removes the deleted text from the files too. What it writes is in proportion to what
// is deleted, but it reads the file once.
func (s *Store) erase(ctx context.Context, work func(*txn) error) error {
	defer s.decoded.forget()
	isScratch := s.anchor != nil
	err := s.write(ctx, func(tx *txn) error {
		steps := []func(*txn) error{work, dropStaleWords}
		if !isScratch {
			steps = append(steps, flushWords, scrubSignposts, scrubGaps)
		}
		for _, step := range steps {
			if err := step(tx); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || isScratch {
		return err
	}
	// With the rows gone, the caller cannot ask again, so the rest is not cancelled.
	return s.emptyWAL(context.WithoutCancel(ctx))
}

// flushWords makes FTS5 write now what it would hold back until the commit.
func flushWords(tx *txn) error { return tx.exec(`SAVEPOINT flush; RELEASE flush`) }

// emptyWAL tries again because a checkpoint, which waits for readers, does not wait for another checkpoint.
func (s *Store) emptyWAL(ctx context.Context) error {
	for start := time.Now(); time.Since(start) < busyTimeout; time.Sleep(10 * time.Millisecond) {
		var blocked, frames, moved int
		err := s.db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&blocked, &frames, &moved)
		if err != nil || blocked == 0 {
			return s.explain(ctx, err)
		}
	}
	return &agent.Fault{
		What: "the text is deleted, but another process keeps a copy in " + s.path + "-wal",
		Fix:  "close every program that has the database open",
	}
}
