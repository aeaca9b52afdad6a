package sqlite

import (
	"maps"
	"slices"
	"strings"
	"time"

	"alcove/agent"
	"alcove/backends/local/sqlite/terms"
)

// A key names an item, which is something that search can find. An event's key is its session's number
// and then its turn, so neighbouring turns have neighbouring keys. A record's key is its own number.
type key int64

const turnBits = 32

func eventKey(session, turn int64) key { return key(session<<turnBits | turn) }

func (k key) session() int64 { return int64(k >> turnBits) }
func (k key) isRecord() bool { return k.session() == 0 }

// An entry is a text as the index takes it.
type entry struct {
	Terms  string
	Traits traits
	Label  string
}

func newEntry(text string, at time.Time) entry {
	count, distinct := 0, map[string]bool{}
	for word := range terms.Words(text) {
		count++
		distinct[word] = true
	}
	words := slices.Sorted(maps.Keys(distinct))
	return entry{strings.Join(append(words, dateTerms(at)...), " "), traitsOf(text, words, count), labelOf(text)}
}

type item struct {
	key   key
	owner int64
	entry
}

func addItems(tx *txn, items []item) error {
	var first int64
	for i, it := range items {
		seq, err := tx.insert(`INSERT INTO items (key, owner, traits, label, terms) VALUES (?, ?, ?, ?, ?)`,
			it.key, it.owner, it.Traits, it.Label, it.Terms)
		if err != nil {
			return err
		}
		if i == 0 {
			first = seq
		}
	}
	if first == 0 {
		return nil
	}
	if err := indexWords(tx, first); err != nil {
		return err
	}
	if err := tx.exec(`INSERT INTO embedded (item) SELECT seq FROM items WHERE seq >= ?`, first); err != nil {
		return err
	}
	return tx.exec(`UPDATE counters SET items = items + ?`, len(items))
}

// indexWords adds the items from first on. FTS5 writes a segment for each statement and each step back in
// row id, so all go in at once and in order.
func indexWords(tx *txn, first int64) error {
	return tx.exec(`INSERT INTO words (rowid, terms) SELECT key * ?1 + traits % ?1, terms FROM items WHERE seq >= ?2 ORDER BY 1`, postedTraits, first)
}

// unindexCost is about how many items can be indexed in the time that it takes to remove one.
const unindexCost = 400

const unindexStale = `INSERT INTO words (words, rowid, terms) SELECT 'delete', row, terms FROM stale_words ORDER BY row;
	DELETE FROM stale_words`

// dropStaleWords takes deleted items out of the index, or builds it again if that is quicker.
func dropStaleWords(tx *txn) error {
	var stale, live int64
	if err := tx.row(`SELECT (SELECT count(*) FROM stale_words), items FROM counters`).Scan(&stale, &live); err != nil || stale == 0 {
		return err
	}
	if stale*unindexCost <= live {
		return tx.exec(unindexStale)
	}
	return rebuildWords(tx)
}

func rebuildWords(tx *txn) error {
	if err := tx.exec(`INSERT INTO words (words) VALUES ('delete-all'); DELETE FROM stale_words`); err != nil {
		return err
	}
	return indexWords(tx, 0)
}

// loadItem fails with [sql.ErrNoRows] if no item has the key.
func loadItem(tx *txn, k key) (agent.Hit, error) {
	if k.isRecord() {
		r, err := recordAt(tx, int64(k))
		hit := agent.Hit{Kind: agent.HitRecord, ID: string(r.ID), Strategy: r.Strategy, Text: r.Text, Time: r.Time}
		if len(r.Sources) > 0 {
			hit.Session = r.Sources[len(r.Sources)-1].Session
		}
		return hit, err
	}
	p, err := tx.scanEvent(tx.row(selectEvents+`WHERE e.seq = (SELECT owner FROM items WHERE key = ?)`, k))
	e := p.value
	return agent.Hit{Kind: agent.HitEvent, ID: string(e.ID), Session: e.Session, Role: e.Role, Text: spoken(e), Time: e.Time}, err
}
