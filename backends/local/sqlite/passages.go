package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"alcove/agent"
)

// This file serves a store that holds documents as sessions, with a passage to an event.

// ReplaceSession swaps a session's events for others in one step, or with none removes it. The time that it
// takes does not depend on the store's size, and the old text may stay in the file until [Store.Scrub].
func (s *Store) ReplaceSession(ctx context.Context, id agent.SessionID, events []agent.Event) (existed bool, err error) {
	rows := make([]eventRow, len(events))
	for i, e := range events {
		if rows[i], err = newEventRow(e); err != nil {
			return false, err
		}
	}
	err = s.write(ctx, func(tx *txn) error {
		old, err := findSession(tx, id)
		if existed = err == nil; existed {
			err = dropSession(tx, old.seq)
		}
		if err != nil && !errors.Is(err, agent.ErrNotFound) {
			return err
		}
		_, err = appendRows(tx, rows)
		return err
	})
	return existed, err
}

func dropSession(tx *txn, seq int64) error {
	if err := tx.exec(`DELETE FROM events WHERE session = ?`, seq); err != nil {
		return err
	}
	// A secure delete from the index is slow, and Scrub builds it again anyway.
	err := tx.exec(`INSERT INTO words (words, rank) VALUES ('secure-delete', 0);` + unindexStale + `;
		INSERT INTO words (words, rank) VALUES ('secure-delete', 1)`)
	if err != nil {
		return err
	}
	return tx.exec(`DELETE FROM sessions WHERE seq = ?`, seq)
}

// Scrub removes the text that [Store.ReplaceSession] has left in the files.
func (s *Store) Scrub(ctx context.Context) error {
	return s.erase(ctx, rebuildWords)
}

// Passages are the answer to [Store.SearchPassages], best first.
type Passages struct {
	Events []agent.Event
	Scores []float64
	// NoMeaning is why the search went by words alone, if it did.
	NoMeaning error
	// Unindexed reports that some events have no vector of the current embedder.
	Unindexed bool
}

// SearchPassages judges each event by its own words and meaning. What ranks a conversation would mislead
// here: a passage that asks a question also answers it, and the day on which it was stored means nothing.
func (s *Store) SearchPassages(ctx context.Context, text string, limit int) (found Passages, _ error) {
	m, err := within(ctx, s.embedTimeout, func(ctx context.Context) (meaning, error) { return s.meaningOf(ctx, text, filter{}) })
	found.NoMeaning = err
	err = s.read(ctx, func(tx *txn) error {
		scores, err := passageWordScores(tx, text)
		if err != nil {
			return err
		}
		if m.vector != nil {
			vectors, err := s.vectors.load(tx, m.embedder)
			if err != nil {
				return err
			}
			for k, closeness := range nearest(vectors, m.vector, filter{}) {
				scores[k] += meaningWeight * closeness
			}
			waiting, err := unembedded(tx, m.embedder, filter{})
			if found.Unindexed = len(waiting) > 0; err != nil {
				return err
			}
		}
		list := shortlist{size: min(limit, maxPageSize)}
		for k, score := range scores {
			list.add(scored{k, score / (1 + meaningWeight)})
		}
		for _, best := range list.best() {
			p, err := tx.scanEvent(tx.row(selectEvents+`WHERE e.seq = (SELECT owner FROM items WHERE key = ?)`, best.key))
			if errors.Is(err, sql.ErrNoRows) {
				continue // The cache of vectors is ahead of this snapshot.
			}
			if err != nil {
				return err
			}
			found.Events, found.Scores = append(found.Events, p.value), append(found.Scores, best.score)
		}
		return nil
	})
	return found, err
}

// passageWordScores gives the best match 1.
func passageWordScores(tx *txn, text string) (map[key]float64, error) {
	words := slices.DeleteFunc(newQuery(text).terms, func(term string) bool { return strings.HasPrefix(term, dateMark) })
	matches, err := matchTerms(tx, words, filter{})
	scores, top := map[key]float64{}, 0.0
	for _, m := range matches {
		for _, p := range m.postings {
			scores[p.key] += m.weight * p.worthTo(p.key)
			top = max(top, scores[p.key])
		}
	}
	for k := range scores {
		scores[k] /= top
	}
	return scores, err
}
