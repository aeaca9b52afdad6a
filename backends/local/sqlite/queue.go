package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"alcove/agent"
	"alcove/backends/local/extract"
)

var _ extract.Queue = (*Store)(nil)

// Pending implements [extract.Queue].
func (s *Store) Pending(ctx context.Context) (int, error) {
	return fetch(ctx, s, func(tx *txn) (int, error) { return one[int](tx, `SELECT count(*) FROM events WHERE state = 'pending'`) })
}

// Claim implements [extract.Queue].
func (s *Store) Claim(ctx context.Context) (release func(), err error) {
	return await(ctx, s.locks, "extraction", 100*time.Millisecond)
}

// NextJob implements [extract.Queue].
func (s *Store) NextJob(ctx context.Context, limit int) (extract.Job, error) {
	return fetch(ctx, s, func(tx *txn) (job extract.Job, err error) {
		events, err := all(tx, tx.scanEvent, `WITH oldest AS (SELECT session, seq FROM events WHERE state = 'pending' ORDER BY seq LIMIT 1) `+
			selectEvents+`WHERE e.session = (SELECT session FROM oldest) AND e.seq >= (SELECT seq FROM oldest) AND +e.state = 'pending'
			ORDER BY e.seq LIMIT ?`, limit)
		if err != nil || len(events) == 0 {
			return job, err
		}
		for _, p := range events {
			done, err := one[int](tx, `SELECT done FROM events WHERE seq = ?`, p.seq)
			if err != nil {
				return job, err
			}
			e, text := p.value, spoken(p.value)
			job.Passages = append(job.Passages, extract.Passage{Event: e.Ref(), Role: e.Role, Time: e.Time, Text: text[min(done, len(text)):], Start: done})
		}
		summary, err := scanRecord(tx.row(selectRecords+`WHERE r.namespace = ? AND r.successor = '' ORDER BY r.time DESC LIMIT 1`,
			s.summaryNamespace(events[0].value.Session)))
		if errors.Is(err, sql.ErrNoRows) {
			return job, nil
		}
		job.Summary = summary.value
		return job, err
	})
}

// Related implements [extract.Queue].
func (s *Store) Related(ctx context.Context, text string, limit int) ([]agent.Record, error) {
	return fetch(ctx, s, func(tx *txn) (related []agent.Record, err error) {
		ranked, err := s.rankItems(tx, text, meaning{}, filter{kind: agent.HitRecord}, limit)
		if err != nil {
			return nil, err
		}
		// A change often shares no word with what it changes, so the newest fill the places that are left.
		newest, err := all(tx, scanValue[key], `SELECT seq FROM records WHERE namespace IN (?, ?) AND successor = '' ORDER BY time DESC LIMIT ?`,
			s.scope.Namespace(agent.StrategyFacts), s.scope.Namespace(agent.StrategyPreferences), limit)
		if err != nil {
			return nil, err
		}
		for _, k := range newest {
			ranked = append(ranked, scored{key: k})
		}
		for _, candidate := range ranked {
			if len(related) == limit {
				break
			}
			r, err := recordAt(tx, int64(candidate.key))
			if err != nil {
				return nil, err
			}
			if r.Strategy != agent.StrategySummaries && !slices.ContainsFunc(related, func(o agent.Record) bool { return o.ID == r.ID }) {
				related = append(related, r)
			}
		}
		return related, nil
	})
}

// Finish implements [extract.Queue].
func (s *Store) Finish(ctx context.Context, outcome extract.Outcome) (done agent.Extracted, err error) {
	err = s.write(ctx, func(tx *txn) error {
		seqs := make([]int64, len(outcome.Passages))
		for i, p := range outcome.Passages {
			seqs[i], err = one[int64](tx, `SELECT seq FROM events WHERE session = (SELECT seq FROM sessions WHERE id = ?) AND id = ?
				AND +state = 'pending' AND done = ?`, p.Event.Session, p.Event.ID, p.Start)
			if errors.Is(err, sql.ErrNoRows) {
				return nil
			}
			if err != nil {
				return err
			}
		}
		for _, id := range outcome.Shown {
			if exists, err := one[bool](tx, `SELECT EXISTS (SELECT 1 FROM records WHERE id = ?)`, id); err != nil || !exists {
				return err
			}
		}
		if done.Records, err = s.putFindings(tx, outcome.Findings); err != nil {
			return err
		}
		for i, p := range outcome.Passages {
			switch {
			case outcome.Failure != "":
				done.Failed++
				err = tx.exec(`UPDATE events SET state = 'failed', reason = ? WHERE seq = ?`, outcome.Failure, seqs[i])
			case p.More:
				err = tx.exec(`UPDATE events SET done = done + ? WHERE seq = ?`, len(p.Text), seqs[i])
			default:
				done.Events++
				err = tx.exec(`UPDATE events SET state = iif(EXISTS (SELECT 1 FROM sources WHERE session_id = ? AND event_id = events.id),
					'extracted', 'nothing_found') WHERE seq = ?`, p.Event.Session, seqs[i])
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return agent.Extracted{}, err
	}
	return done, nil
}

func (s *Store) putFindings(tx *txn, findings []extract.Finding) (added int, err error) {
	seqs := make([]int64, len(findings))
	for i, f := range findings {
		if f.Namespace = s.scope.Namespace(f.Strategy); f.Strategy == agent.StrategySummaries {
			f.Namespace = s.summaryNamespace(f.Sources[0].Session)
		}
		var isNew bool
		if seqs[i], isNew, err = putRecord(tx, f.Record); err != nil {
			return 0, err
		}
		if isNew {
			added++
		}
	}
	// This comes last, or a reply that repeats the old fact after its change would bring it back.
	for i, f := range findings {
		err := tx.exec(`UPDATE records SET successor = new.id FROM (SELECT id FROM records WHERE seq = ?1 AND successor = '') new
			WHERE records.id = ?2 AND seq != ?1 AND successor = ''`, seqs[i], f.Replaces)
		if err != nil {
			return 0, err
		}
	}
	return added, dropStaleWords(tx)
}

// Requeue implements [extract.Queue].
func (s *Store) Requeue(ctx context.Context) (int, error) {
	var count int64
	err := s.write(ctx, func(tx *txn) (err error) {
		count, err = tx.change(`UPDATE events SET state = 'pending', reason = '' WHERE state = 'failed' AND origin IS NULL`)
		return err
	})
	return int(count), err
}
