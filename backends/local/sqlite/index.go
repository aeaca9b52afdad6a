package sqlite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"alcove/agent"
)

const (
	// A batch is small enough for a search to wait for it.
	embedBatch, embedBatchBytes = 32, 12_000
	// maxEmbedBytes is about what an embedding model reads.
	maxEmbedBytes = 2000

	searchEmbedTimeout = 10 * time.Second
	indexEmbedTimeout  = 5 * time.Minute
)

// Index implements [agent.Searcher]. It embeds every item that has no vector of the current embedder.
func (s *Store) Index(ctx context.Context, report func(agent.Progress)) error {
	items, err := fetch(ctx, s, func(tx *txn) (int64, error) { return one[int64](tx, `SELECT items FROM counters`) })
	if err != nil || items == 0 || s.embedder == nil {
		return err
	}
	embedder, err := within(ctx, indexEmbedTimeout, s.currentEmbedder)
	if errors.Is(err, agent.ErrNoEmbedder) {
		return nil
	}
	if err != nil {
		return err
	}
	progress := agent.Progress{Label: "indexing"}
	progress.Total, err = fetch(ctx, s, func(tx *txn) (int64, error) {
		return one[int64](tx, `SELECT count(*) FROM embedded WHERE embedder < ?1 OR embedder > ?1`, embedder)
	})
	for err == nil && progress.Total > 0 {
		if report != nil {
			report(progress)
		}
		var count int
		count, err = within(ctx, indexEmbedTimeout, func(ctx context.Context) (int, error) {
			return s.embedNewest(ctx, embedder, filter{}, func(key) bool { return true })
		})
		// The total bounds the run, so that two processes with different embedders do not undo each other for ever.
		if count == 0 || progress.Done == progress.Total {
			break
		}
		progress.Done = min(progress.Done+int64(count), progress.Total)
	}
	return err
}

// within gives work on the embedder a time limit.
func within[T any](ctx context.Context, limit time.Duration, work func(context.Context) (T, error)) (T, error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	result, err := work(limited)
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		err = &agent.Fault{What: fmt.Sprintf("the embedding model did not answer within %v", limit), Fix: `run "alcove doctor"`, Err: err}
	}
	return result, err
}

// currentEmbedder returns the number under which vectors record the embedder's name.
func (s *Store) currentEmbedder(ctx context.Context) (int64, error) {
	name, err := s.embedder.Name(ctx)
	if err != nil {
		return 0, err
	}
	seq, err := fetch(ctx, s, func(tx *txn) (int64, error) {
		return one[int64](tx, `SELECT coalesce(max(seq), 0) FROM embedders WHERE name = ?`, name)
	})
	if err != nil || seq != 0 {
		return seq, err
	}
	err = s.writeQuietly(ctx, func(tx *txn) (err error) {
		seq, err = one[int64](tx, `INSERT INTO embedders (name) VALUES (?) ON CONFLICT DO UPDATE SET name = name RETURNING seq`, name)
		return err
	})
	return seq, err
}

// catchUp embeds the newest batch for a search. Searches that run at once would each embed the same one, so they
// take turns, and one whose items have been done while it waited leaves the newer ones to the next.
func (s *Store) catchUp(ctx context.Context, embedder int64, f filter) error {
	needed, err := fetch(ctx, s, func(tx *txn) ([]key, error) { return unembedded(tx, embedder, f) })
	if err != nil || len(needed) == 0 {
		return err
	}
	select {
	case s.catchingUp <- struct{}{}:
		defer func() { <-s.catchingUp }()
	case <-ctx.Done():
		return ctx.Err()
	}
	_, err = s.embedNewest(ctx, embedder, f, func(k key) bool { return slices.Contains(needed, k) })
	return err
}

// embedNewest embeds one batch of the items that lack a vector of the embedder, if any of them is needed, and returns its size.
func (s *Store) embedNewest(ctx context.Context, embedder int64, f filter, needed func(key) bool) (int, error) {
	var (
		keys  []key
		texts []string
	)
	err := s.read(ctx, func(tx *txn) (err error) {
		if keys, err = unembedded(tx, embedder, f); err != nil || !slices.ContainsFunc(keys, needed) {
			keys = nil
			return err
		}
		room := embedBatchBytes
		for i, k := range keys {
			if room <= 0 {
				keys = keys[:i]
				break
			}
			hit, err := loadItem(tx, k)
			if err != nil {
				return err
			}
			texts = append(texts, agent.Prefix(hit.Text, maxEmbedBytes))
			room -= len(texts[i])
		}
		return nil
	})
	if err != nil || len(keys) == 0 {
		return 0, err
	}
	vectors, err := s.embed(ctx, agent.ForDocument, texts)
	if err != nil {
		return 0, err
	}
	return len(keys), s.write(ctx, func(tx *txn) error {
		for i, k := range keys {
			if err := putVector(tx, k, embedder, vectors[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func unembedded(tx *txn, embedder int64, f filter) ([]key, error) {
	others, err := all(tx, scanValue[int64], `SELECT 0 UNION ALL SELECT seq FROM embedders WHERE seq != ?`, embedder)
	if err != nil {
		return nil, err
	}
	var keys []key
	for _, other := range others {
		more, err := all(tx, scanValue[key], `SELECT key FROM embedded CROSS JOIN items ON items.seq = item
			WHERE embedder = ? AND key NOT BETWEEN ? AND ? ORDER BY item DESC LIMIT ?`, other, f.knownFrom, f.knownTo, embedBatch-len(keys))
		if err != nil {
			return nil, err
		}
		keys = append(keys, more...)
	}
	return keys, nil
}

// putVector does nothing if the item was deleted, or embedded by another process, in the meantime.
func putVector(tx *txn, k key, embedder int64, vector []float32) error {
	changed, err := tx.change(`UPDATE embedded SET embedder = ?1 WHERE item = (SELECT seq FROM items WHERE key = ?2) AND embedder != ?1`, embedder, k)
	if err != nil || changed == 0 {
		return err
	}
	if err := tx.exec(`DELETE FROM vectors WHERE key = ?`, k); err != nil {
		return err
	}
	return tx.exec(`INSERT INTO vectors (key, embedder, data) VALUES (?, ?, ?)`, k, embedder, quantize(vector))
}

// copyVectors gives the events of a fork their origins' vectors.
func copyVectors(tx *txn, fork int64) error {
	err := tx.exec(`INSERT INTO vectors (key, embedder, data) SELECT e.item, v.embedder, v.data
		FROM events e JOIN events o ON o.seq = e.origin JOIN vectors v ON v.key = o.item WHERE e.session = ? AND e.item IS NOT NULL`, fork)
	if err != nil {
		return err
	}
	return tx.exec(`UPDATE embedded SET embedder = v.embedder FROM items JOIN vectors v USING (key)
		WHERE items.seq = item AND key > ? AND key < ?`, eventKey(fork, 0), eventKey(fork+1, 0))
}

func (s *Store) embed(ctx context.Context, purpose agent.Purpose, texts []string) ([][]float32, error) {
	vectors, err := s.embedder.Embed(ctx, purpose, texts)
	if err == nil && len(vectors) != len(texts) {
		err = fmt.Errorf("the embedding model gave %d vectors for %d texts", len(vectors), len(texts))
	}
	return vectors, err
}
