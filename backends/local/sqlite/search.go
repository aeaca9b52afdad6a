package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"

	"alcove/agent"
)

// A filter says which items a search may return. The zero value allows all.
type filter struct {
	kind               agent.HitKind
	knownFrom, knownTo key // the model sees these anyway
}

func newFilter(tx *txn, q agent.Query) (filter, error) {
	f := filter{kind: q.Kind}
	if q.Known == (agent.EventRef{}) {
		return f, nil
	}
	first, err := one[key](tx, `SELECT e.item FROM sessions s JOIN events known ON known.session = s.seq
		JOIN events e ON e.session = s.seq AND e.seq >= known.seq
		WHERE s.id = ? AND known.id = ? AND e.item IS NOT NULL ORDER BY e.seq LIMIT 1`, q.Known.Session, q.Known.ID)
	if errors.Is(err, sql.ErrNoRows) {
		return f, nil
	}
	f.knownFrom, f.knownTo = first, eventKey(first.session(), math.MaxUint32)
	return f, err
}

func (f filter) allows(k key) bool {
	return (k < f.knownFrom || k > f.knownTo) && (f.kind == "" || k.isRecord() == (f.kind == agent.HitRecord))
}

func (f filter) allowsAny(tx *txn) (bool, error) {
	low, high := key(1), key(math.MaxInt64)
	switch f.kind {
	case agent.HitEvent:
		low = eventKey(1, 0)
	case agent.HitRecord:
		high = eventKey(1, 0)
	}
	return one[bool](tx, `SELECT EXISTS (SELECT 1 FROM items WHERE key BETWEEN ? AND ? AND key NOT BETWEEN ? AND ?)`,
		low, high, f.knownFrom, f.knownTo)
}

// Search implements [agent.Searcher].
func (s *Store) Search(ctx context.Context, q agent.Query) (ranking agent.Ranking, err error) {
	if q.Limit <= 0 {
		q.Limit = agent.DefaultRecallTop
	}
	var f filter
	worthwhile, err := fetch(ctx, s, func(tx *txn) (_ bool, err error) {
		if f, err = newFilter(tx, q); err != nil {
			return false, err
		}
		return f.allowsAny(tx)
	})
	if err != nil || !worthwhile {
		return ranking, err
	}
	meaning, err := within(ctx, s.embedTimeout, func(ctx context.Context) (meaning, error) { return s.meaningOf(ctx, q.Text, f) })
	if err != nil {
		ranking.Limitation = keywordsOnly(err)
	}
	hits, err := fetch(ctx, s, func(tx *txn) ([]agent.Hit, error) {
		if meaning.vector != nil {
			waiting, err := unembedded(tx, meaning.embedder, f)
			if err != nil {
				return nil, err
			}
			// Fewer may be no more than another process's last turn.
			if len(waiting) == embedBatch {
				ranking.Limitation = partlyIndexed
			}
		}
		ranked, err := s.rankItems(tx, q.Text, meaning, f, q.Limit)
		if err != nil {
			return nil, err
		}
		return s.choose(tx, ranked, q.Limit, f)
	})
	ranking.Hits = hits
	return ranking, err
}

// A meaning is a query's vector. The zero value leaves a search to keywords.
type meaning struct {
	embedder int64
	vector   []float32
}

// meaningOf also embeds the newest items, so that they can be found before Index has run.
func (s *Store) meaningOf(ctx context.Context, text string, f filter) (meaning, error) {
	if s.embedder == nil {
		return meaning{}, errEmbedderOff
	}
	if strings.TrimSpace(text) == "" {
		return meaning{}, nil
	}
	embedder, err := s.currentEmbedder(ctx)
	if err != nil {
		return meaning{}, err
	}
	if err := s.catchUp(ctx, embedder, f); err != nil {
		return meaning{}, err
	}
	vectors, err := s.embed(ctx, agent.ForQuery, []string{ends(text, maxEmbedBytes/2)})
	if err != nil {
		return meaning{}, err
	}
	return meaning{embedder, vectors[0]}, nil
}

const partlyIndexed = `Recall finds older memories by keywords only until they are indexed; run "alcove extract" to do that now.`

var errEmbedderOff = &agent.Fault{What: "this profile has no embedding model", Fix: "set embedding_model to also search by meaning"}

func keywordsOnly(cause error) string {
	if _, hasFix := errors.AsType[*agent.Fault](cause); hasFix {
		return fmt.Sprintf("Recall uses keywords only: %v.", cause)
	}
	return fmt.Sprintf(`Recall uses keywords only: %v; run "alcove doctor".`, cause)
}

func (s *Store) rankItems(tx *txn, text string, m meaning, f filter, limit int) ([]scored, error) {
	var (
		near      similarities
		comparing sync.WaitGroup // In a large store, this takes about as long as looking up the words.
	)
	if m.vector != nil {
		vectors, err := s.vectors.load(tx, m.embedder)
		if err != nil {
			return nil, err
		}
		comparing.Go(func() { near = nearest(vectors, m.vector, f) })
	}
	q := newQuery(text)
	matches, err := matchTerms(tx, q.terms, f)
	if comparing.Wait(); err != nil {
		return nil, err
	}
	return rank(tx, q, matches, near, f, limit)
}
