package sqlite

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"alcove/agent"
	"alcove/backends/local/sqlite/terms"
)

const selectRecords = `SELECT r.seq, r.id, r.strategy, r.namespace, r.text, r.time, r.successor,
	(SELECT json_group_array(json_object('session_id', session_id, 'id', event_id) ORDER BY sources.seq) FROM sources WHERE record = r.seq)
	FROM records r `

func scanRecord(row scanner) (p placed[agent.Record], err error) {
	var (
		r       = &p.value
		sources string
	)
	if err := row.Scan(&p.seq, &r.ID, &r.Strategy, &r.Namespace, &r.Text, &p.time, &r.Successor, &sources); err != nil {
		return p, err
	}
	if r.Time = time.UnixMicro(p.time).UTC(); sources != "[]" {
		err = json.Unmarshal([]byte(sources), &r.Sources)
	}
	return p, err
}

func recordAt(tx *txn, seq int64) (agent.Record, error) {
	p, err := scanRecord(tx.row(selectRecords+`WHERE r.seq = ?`, seq))
	return p.value, err
}

// Namespaces implements [agent.Records]. Each session's summaries are in a namespace below the last.
func (s *Store) Namespaces(context.Context) ([]string, error) {
	return []string{
		s.scope.Namespace(agent.StrategyFacts),
		s.scope.Namespace(agent.StrategyPreferences),
		s.scope.Namespace(agent.StrategySummaries),
	}, nil
}

func (s *Store) summaryNamespace(id agent.SessionID) string {
	return s.scope.Namespace(agent.StrategySummaries) + agent.Segment(string(id)) + "/"
}

// Records implements [agent.Records].
func (s *Store) Records(ctx context.Context, q agent.RecordQuery) (agent.Page[agent.Record], error) {
	query := selectRecords + `WHERE (r.time, r.seq) < (:time, :seq) AND (:superseded OR r.successor = '')
		AND (:text = '' OR instr(r.folded, :text) OR instr(r.strategy, :text) OR instr(r.id, :text))`
	if isRecordID(q.Text) {
		query += ` AND r.id = :text`
	}
	if q.Source != (agent.EventRef{}) {
		query += ` AND r.seq IN (SELECT record FROM sources WHERE session_id = :session AND event_id = :event)`
	}
	return fetch(ctx, s, func(tx *txn) (agent.Page[agent.Record], error) {
		return listPage(tx, q.Paging, scanRecord, query+` ORDER BY r.time DESC, r.seq DESC`,
			sql.Named("superseded", q.Superseded), sql.Named("text", terms.Fold(q.Text)),
			sql.Named("session", q.Source.Session), sql.Named("event", q.Source.ID))
	})
}

// isRecordID reports whether a text has the form that [agent.NewRecordID] gives.
func isRecordID(text string) bool {
	rest, isID := strings.CutPrefix(text, "mem-")
	return isID && len(text) == len(agent.NewRecordID()) && strings.Trim(rest, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

// Remember implements [agent.Records]. If the text is a live record already, that one gains the sources.
func (s *Store) Remember(ctx context.Context, r agent.Record) (stored agent.Record, err error) {
	r.Strategy = cmp.Or(r.Strategy, agent.StrategyFacts)
	if r.Strategy != agent.StrategyFacts && r.Strategy != agent.StrategyPreferences {
		return stored, fmt.Errorf("cannot remember under %q; use %q or %q", r.Strategy, agent.StrategyFacts, agent.StrategyPreferences)
	}
	if strings.TrimSpace(r.Text) == "" {
		return stored, errors.New("there is no text to remember")
	}
	r.Namespace, r.Time = s.scope.Namespace(r.Strategy), time.Now()
	err = s.write(ctx, func(tx *txn) error {
		seq, _, err := putRecord(tx, r)
		if err == nil {
			stored, err = recordAt(tx, seq)
		}
		return err
	})
	return stored, err
}

// putRecord adds a record, or only its sources if a live one says the same.
func putRecord(tx *txn, r agent.Record) (seq int64, isNew bool, err error) {
	r.Text = strings.ToValidUTF8(r.Text, "\uFFFD")
	gist := strings.TrimRight(strings.Join(strings.Fields(terms.Fold(r.Text)), " "), ".!。")
	if r.Strategy == agent.StrategySummaries {
		gist = r.Namespace + gist
	}
	digest := sha256.Sum256([]byte(gist))
	seq, err = one[int64](tx, `SELECT seq FROM records WHERE digest = ? AND successor = ''`, digest[:])
	if isNew = errors.Is(err, sql.ErrNoRows); isNew {
		seq, err = tx.insert(`INSERT INTO records (id, strategy, namespace, time, digest, folded, text) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			agent.NewRecordID(), r.Strategy, r.Namespace, r.Time.UnixMicro(), digest[:], terms.Fold(r.Text), r.Text)
		if err == nil {
			err = addItems(tx, []item{{key(seq), seq, newEntry(r.Text, r.Time)}})
		}
	}
	if err != nil {
		return 0, false, err
	}
	if len(r.Sources) == 0 {
		return seq, isNew, tx.exec(`UPDATE records SET unsourced = 1 WHERE seq = ?`, seq)
	}
	for _, source := range r.Sources {
		if err := tx.exec(`INSERT OR IGNORE INTO sources (record, session_id, event_id) VALUES (?, ?, ?)`, seq, source.Session, source.ID); err != nil {
			return 0, false, err
		}
	}
	return seq, isNew, nil
}

// DeleteRecord implements [agent.Records]. The records that it superseded stay superseded.
func (s *Store) DeleteRecord(ctx context.Context, id agent.RecordID) error {
	return s.erase(ctx, func(tx *txn) error {
		_, err := one[int64](tx, `DELETE FROM records WHERE id = ? RETURNING seq`, id)
		return orNotFound(err, "record", id)
	})
}
