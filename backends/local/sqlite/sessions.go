package sqlite

import (
	"context"
	"database/sql"
	"math"
	"time"

	"alcove/agent"
	"alcove/backends/local/sqlite/terms"
)

const (
	selectSessions = `SELECT seq, id, iif(name = '', opening, name), created, updated, event_count, parent FROM sessions `
)

func scanSession(row scanner) (p placed[agent.Session], err error) {
	var created int64
	s := &p.value
	err = row.Scan(&p.seq, &s.ID, &s.Title, &created, &p.time, &s.Events, &s.Parent)
	s.Created, s.Updated = time.UnixMicro(created).UTC(), time.UnixMicro(p.time).UTC()
	return p, err
}

func findSession(tx *txn, id agent.SessionID) (placed[agent.Session], error) {
	p, err := scanSession(tx.row(selectSessions+`WHERE id = ?`, id))
	return p, orNotFound(err, "session", id)
}

// Sessions implements [agent.Events].
func (s *Store) Sessions(ctx context.Context, q agent.SessionQuery) (agent.Page[agent.Session], error) {
	return fetch(ctx, s, func(tx *txn) (agent.Page[agent.Session], error) {
		return listPage(tx, q.Paging, scanSession, selectSessions+`WHERE (updated, seq) < (:time, :seq)
			AND (:text = '' OR instr(lower(id), :text) OR instr(folded_name, :text)
				OR EXISTS (SELECT 1 FROM events WHERE session = sessions.seq AND instr(folded, :text)))
			ORDER BY updated DESC, seq DESC`, sql.Named("text", terms.Fold(q.Text)))
	})
}

// Session implements [agent.Events].
func (s *Store) Session(ctx context.Context, id agent.SessionID) (agent.Session, error) {
	p, err := fetch(ctx, s, func(tx *txn) (placed[agent.Session], error) { return findSession(tx, id) })
	return p.value, err
}

// RenameSession implements [agent.Events]. An empty title brings back the start of the first message.
func (s *Store) RenameSession(ctx context.Context, id agent.SessionID, title string) error {
	return s.write(ctx, func(tx *txn) error {
		_, err := one[int64](tx, `UPDATE sessions SET name = ?, folded_name = ? WHERE id = ? RETURNING seq`, title, terms.Fold(title), id)
		return orNotFound(err, "session", id)
	})
}

// ForkSession implements [agent.Events].
func (s *Store) ForkSession(ctx context.Context, id agent.SessionID, through agent.EventID) (agent.Session, error) {
	var fork placed[agent.Session]
	err := s.write(ctx, func(tx *txn) error {
		if _, err := findSession(tx, id); err != nil {
			return err
		}
		last := int64(math.MaxInt64)
		if through != "" {
			e, err := findEvent(tx, agent.EventRef{Session: id, ID: through})
			if err != nil {
				return err
			}
			last = e.seq
		}
		forkID, now := agent.NewSessionID(), time.Now().UnixMicro()
		err := tx.exec(`INSERT INTO sessions (id, parent, name, folded_name, created, updated)
			SELECT ?1, id, name, folded_name, ?2, ?2 FROM sessions WHERE id = ?3`, forkID, now, id)
		if err != nil {
			return err
		}
		if err := copyEvents(tx, id, forkID, last); err != nil {
			return err
		}
		if fork, err = findSession(tx, forkID); err != nil {
			return err
		}
		return copyVectors(tx, fork.seq)
	})
	return fork.value, err
}

func copyEvents(tx *txn, from, to agent.SessionID, last int64) error {
	events, err := all(tx, tx.scanEvent, selectEvents+`WHERE s.id = ? AND e.seq <= ? ORDER BY e.seq`, from, last)
	if err != nil {
		return err
	}
	rows := make([]eventRow, len(events))
	for i, e := range events {
		e.value.Session = to
		if rows[i], err = newEventRow(e.value); err != nil {
			return err
		}
		if rows[i].Origin, err = one[sql.NullInt64](tx, `SELECT coalesce(origin, seq) FROM events WHERE seq = ?`, e.seq); err != nil {
			return err
		}
		if rows[i].State == agent.ExtractionPending {
			rows[i].State = agent.ExtractionEmpty // A copy shows its origin's state for as long as that exists.
		}
	}
	_, err = appendRows(tx, rows)
	return err
}

// DeleteSession implements [agent.Events].
func (s *Store) DeleteSession(ctx context.Context, id agent.SessionID) error {
	return s.erase(ctx, func(tx *txn) error {
		if _, err := findSession(tx, id); err != nil {
			return err
		}
		for _, statement := range []string{
			`DELETE FROM records WHERE seq IN (SELECT record FROM sources WHERE session_id = ?1) AND NOT unsourced
				AND NOT EXISTS (SELECT 1 FROM sources WHERE record = records.seq AND session_id != ?1)`,
			`DELETE FROM sources WHERE session_id = ?`,
			`DELETE FROM events WHERE session = (SELECT seq FROM sessions WHERE id = ?)`,
			`DELETE FROM notes WHERE session_id = ?`,
			`DELETE FROM traces WHERE session_id = ?`,
			`DELETE FROM sessions WHERE id = ?`,
		} {
			if err := tx.exec(statement, id); err != nil {
				return err
			}
		}
		return nil
	})
}
