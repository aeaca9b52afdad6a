package sqlite

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
)

// A txn is a transaction that prepares each statement once.
type txn struct {
	ctx      context.Context
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
	kept     *statements
	decoded  *decodedEvents
}

type scanner interface{ Scan(into ...any) error }

type failedRow struct{ err error }

func (r failedRow) Scan(...any) error { return r.err }

func (s *Store) transact(ctx context.Context, options *sql.TxOptions, work func(*txn) error) error {
	tx, err := s.db.BeginTx(ctx, options)
	if err != nil {
		return s.explain(ctx, err)
	}
	defer s.pool.used()
	defer tx.Rollback()
	// Cancelling ctx ends the transaction; watching it in every statement too would cost a goroutine each.
	t := &txn{context.WithoutCancel(ctx), tx, map[string]*sql.Stmt{}, &s.statements, &s.decoded}
	if err := work(t); err != nil {
		return s.explain(ctx, err)
	}
	if err := tx.Commit(); err != nil {
		return s.explain(ctx, err)
	}
	for query := range t.prepared {
		s.statements.note(ctx, s.db, query)
	}
	return nil
}

// read gives work one snapshot of the database.
func (s *Store) read(ctx context.Context, work func(*txn) error) error {
	return s.transact(ctx, &sql.TxOptions{ReadOnly: true}, work)
}

// fetch is read for work that has a result.
func fetch[T any](ctx context.Context, s *Store, work func(*txn) (T, error)) (result T, err error) {
	err = s.read(ctx, func(tx *txn) (err error) {
		result, err = work(tx)
		return err
	})
	return result, err
}

func (s *Store) writeQuietly(ctx context.Context, work func(*txn) error) error {
	select {
	case s.writing <- struct{}{}:
		defer func() { <-s.writing }()
		return s.transact(ctx, nil, work)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Store) write(ctx context.Context, work func(*txn) error) error {
	err := s.writeQuietly(ctx, work)
	if err == nil {
		s.changes.announce()
	}
	return err
}

func (t *txn) prepare(query string) (stmt *sql.Stmt, err error) {
	if stmt = t.prepared[query]; stmt != nil {
		return stmt, nil
	}
	if kept := t.kept.get(query); kept != nil {
		stmt = t.tx.StmtContext(t.ctx, kept)
	} else {
		stmt, err = t.tx.PrepareContext(t.ctx, query)
	}
	t.prepared[query] = stmt
	return stmt, err
}

func (t *txn) result(query string, args ...any) (sql.Result, error) {
	stmt, err := t.prepare(query)
	if err != nil {
		return nil, err
	}
	return stmt.ExecContext(t.ctx, args...)
}

func (t *txn) exec(query string, args ...any) error {
	_, err := t.result(query, args...)
	return err
}

// change returns how many rows a statement changed.
func (t *txn) change(query string, args ...any) (int64, error) {
	result, err := t.result(query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// insert returns the new row's number, or 0 if a conflict clause left it out.
func (t *txn) insert(query string, args ...any) (int64, error) {
	result, err := t.result(query, args...)
	if err != nil {
		return 0, err
	}
	if added, err := result.RowsAffected(); added == 0 {
		return 0, err
	}
	return result.LastInsertId()
}

func (t *txn) row(query string, args ...any) scanner {
	stmt, err := t.prepare(query)
	if err != nil {
		return failedRow{err}
	}
	return stmt.QueryRowContext(t.ctx, args...)
}

// each calls visit on every row until it returns false or an error.
func (t *txn) each(visit func(scanner) (more bool, err error), query string, args ...any) error {
	stmt, err := t.prepare(query)
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(t.ctx, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if more, err := visit(rows); err != nil || !more {
			return err
		}
	}
	return rows.Err()
}

func scanValue[T any](row scanner) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

func scanJSON[T any](row scanner) (value T, err error) {
	body, err := scanValue[[]byte](row)
	if err == nil {
		err = json.Unmarshal(body, &value)
	}
	return value, err
}

func one[T any](t *txn, query string, args ...any) (T, error) {
	return scanValue[T](t.row(query, args...))
}

func all[T any](t *txn, scan func(scanner) (T, error), query string, args ...any) (values []T, err error) {
	err = t.each(func(row scanner) (bool, error) {
		value, err := scan(row)
		values = append(values, value)
		return true, err
	}, query, args...)
	return values, err
}

// encode leaves <, > and & alone, so that raw payloads come back as they went in.
func encode(value any) (string, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return body.String(), err
}
