package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"alcove/agent"
	"alcove/backends/local/sqlite/terms"
)

const selectEvents = `SELECT e.seq, s.id, e.id, coalesce(o.state, e.state), coalesce(o.reason, e.reason), e.body
	FROM events e JOIN sessions s ON s.seq = e.session LEFT JOIN events o ON o.seq = e.origin `

func (t *txn) scanEvent(row scanner) (p placed[agent.Event], err error) {
	var (
		ref        agent.EventRef
		extraction agent.Extraction
		body       string
	)
	if err := row.Scan(&p.seq, &ref.Session, &ref.ID, &extraction.State, &extraction.Reason, &body); err != nil {
		return p, err
	}
	if p.value, err = t.decoded.decode(body); err != nil {
		return p, fmt.Errorf("stored event %q is damaged: %w", ref.ID, err)
	}
	p.value.Session, p.value.ID, p.value.Extraction = ref.Session, ref.ID, extraction
	return p, nil
}

func findEvent(tx *txn, ref agent.EventRef) (placed[agent.Event], error) {
	p, err := tx.scanEvent(tx.row(selectEvents+`WHERE s.id = ? AND e.id = ?`, ref.Session, ref.ID))
	return p, orNotFound(err, "event", ref.ID)
}

// Events implements [agent.Events].
func (s *Store) Events(ctx context.Context, q agent.EventQuery) (agent.Page[agent.Event], error) {
	query := selectEvents + `WHERE e.seq < :seq AND (:role = '' OR e.role = :role)
		AND (:text = '' OR instr(e.folded, :text) OR instr(lower(e.id), :text))`
	if q.Session != "" {
		query += ` AND s.id = :session`
	}
	return fetch(ctx, s, func(tx *txn) (agent.Page[agent.Event], error) {
		return listPage(tx, q.Paging, tx.scanEvent, query+` ORDER BY e.seq DESC`,
			sql.Named("session", q.Session), sql.Named("role", q.Role), sql.Named("text", terms.Fold(q.Text)))
	})
}

// Event implements [agent.Events].
func (s *Store) Event(ctx context.Context, ref agent.EventRef) (agent.Event, error) {
	p, err := fetch(ctx, s, func(tx *txn) (placed[agent.Event], error) { return findEvent(tx, ref) })
	return p.value, err
}

// DeleteEvent implements [agent.Events].
func (s *Store) DeleteEvent(ctx context.Context, ref agent.EventRef) error {
	return s.erase(ctx, func(tx *txn) error {
		session, err := one[int64](tx, `DELETE FROM events WHERE session = (SELECT seq FROM sessions WHERE id = ?) AND id = ?
			RETURNING session`, ref.Session, ref.ID)
		if err != nil {
			return orNotFound(err, "event", ref.ID)
		}
		// Notes left by a crash may hold the event's text too.
		if err := tx.exec(`DELETE FROM notes WHERE session_id = ? AND body ->> '$.event.id' = ?`, ref.Session, ref.ID); err != nil {
			return err
		}
		first, err := tx.scanEvent(tx.row(selectEvents+`WHERE e.session = ? AND coalesce(e.item, e.withheld) IS NOT NULL ORDER BY e.seq LIMIT 1`, session))
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		return tx.exec(`UPDATE sessions SET event_count = event_count - 1, opening = ? WHERE seq = ?`, agent.TitleOf(spoken(first.value)), session)
	})
}
