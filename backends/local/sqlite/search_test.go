package sqlite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"alcove/agent"
)

func TestKeywordsInManyLanguages(t *testing.T) {
	s := open(t, newPath(t), nil)
	texts := map[string]string{
		"Who went running?": "She runs daily",
		"CAFE":              "un café noir",
		"我的猫叫什么":            "我养了一只猫",
		"ラーメンは好きですか":        "昨日ﾗｰﾒﾝを食べた",
		"서울":                "저는 서울에서 살아요",
		"กาแฟ":              "ฉันชอบดื่มกาแฟมาก",
		"किताब":             "यह किताब है",
		"МОСКВА":            "город Москва",
		"the who":           "I saw The Who",
		"INV-2041":          "invoice inv_2041.pdf",
	}
	for _, text := range texts {
		sayApart(t, s, text)
	}
	for query, want := range texts {
		wantFound(t, s, query, want)
	}
	wantFound(t, s, "nothing like it")
}

func TestAnswerIsFoundByItsQuestion(t *testing.T) {
	s := open(t, newPath(t), nil)
	say(t, s, "s", "What is your locker code?")
	say(t, s, "other", "Unrelated")
	say(t, s, "s", "4417")
	wantFound(t, s, "locker code", "4417", "What is your locker code?")
}

func TestDateInQueryFavoursThatTime(t *testing.T) {
	s := open(t, newPath(t), nil)
	for _, at := range []time.Time{time.Date(2023, 5, 8, 12, 0, 0, 0, time.UTC), time.Date(2023, 5, 20, 12, 0, 0, 0, time.UTC), time.Now().AddDate(0, 0, -1), time.Now()} {
		e := said(agent.NewSessionID(), fmt.Sprint("dinner number", at.Unix()/3600))
		e.Time = at
		ok(t, s.Append(t.Context(), e))
	}
	newestFirst := found(t, s, agent.Query{Text: "dinner"})
	for query, want := range map[string]int{"on 8 May, 2023": 3, "May 20th 2023": 2, "2023-05-08": 3, "yesterday": 1, "may I ask": 0} {
		if got := found(t, s, agent.Query{Text: "dinner " + query})[0]; got != newestFirst[want] {
			t.Errorf("%s: got %q, want %q", query, got, newestFirst[want])
		}
	}
}

func TestTraitsDecideBetweenEqualMatches(t *testing.T) {
	for _, tt := range []struct{ query, better, worse string }{
		{"kayak", "the kayak leaks", "the kayak leaks?"},
		{"kayak", "my kayak leaks", "the kayak leaks"},
		{"kayak", "the kayak is in Oslo", "The kayak is wet. Very wet"},
		{"When was the kayak sold?", "sold the kayak last week", "I sold my 2 kayaks"},
		{"Where is Ana's kayak?", "Ana: the kayak is here", "Bo: my kayak is here, Ana"},
	} {
		s := open(t, newPath(t), nil)
		sayApart(t, s, tt.better, tt.worse) // A tie would go to the newer.
		wantFound(t, s, tt.query, tt.better, tt.worse)
	}
}

func TestLongPasteDoesNotOutrankAStatement(t *testing.T) {
	s := open(t, newPath(t), nil)
	sayApart(t, s, "my kayak is red", "kayak red "+strings.Repeat("log line ", 5000))
	if got := found(t, s, agent.Query{Text: "red kayak"}); len(got) != 2 || got[0] != "my kayak is red" {
		t.Errorf("got %.30q", got)
	}
}

func TestRecordsKeepTheirPlacesAtAnyLimit(t *testing.T) {
	s := open(t, newPath(t), nil)
	must(s.Remember(t.Context(), agent.Record{Text: "Owns a kayak"}))
	for i := range 5 {
		must(s.Remember(t.Context(), agent.Record{Strategy: agent.StrategyPreferences, Text: fmt.Sprint("Preference ", i)}))
	}
	must(s.Import(t.Context(), generate(40, func(int) agent.Event { return said("s", "kayak") })))
	want := []string{"kayak", "Owns a kayak", "Preference 4", "kayak", "kayak", "Preference 3", "kayak", "kayak", "Preference 2", "kayak"}
	for _, limit := range []int{10, 20} {
		if got := found(t, s, agent.Query{Text: "kayak", Limit: limit}); !slices.Equal(got[:10], want) {
			t.Errorf("limit %d: got %q", limit, got)
		}
	}
	wantFound(t, s, "unmatched", "Preference 4", "Preference 3", "Preference 2")
}

func TestMeaningFindsWhatAnotherProcessJustSaid(t *testing.T) {
	embedder := newEmbedder()
	s := open(t, newPath(t), embedder)
	other := open(t, s.path, nil)
	must(other.Import(t.Context(), generate(3*embedBatch, func(int) agent.Event { return said("old", "hello") })))
	sayApart(t, other, "kayak")
	wantFound(t, s, "canoe", "kayak")
	if embedder.embedded != embedBatch {
		t.Errorf("one search embedded %d items, want %d", embedder.embedded, embedBatch)
	}
	e := say(t, other, "new", "kayak trip")
	wantFound(t, s, "canoe", "kayak", "kayak trip")
	ok(t, other.DeleteEvent(t.Context(), e.Ref()))
	wantFound(t, s, "canoe", "kayak")
}

func TestForkKeepsItsVectors(t *testing.T) {
	embedder := newEmbedder()
	s := open(t, newPath(t), embedder)
	say(t, s, "s", "kayak")
	wantFound(t, s, "canoe", "kayak")
	must(s.ForkSession(t.Context(), "s", ""))
	ok(t, s.DeleteSession(t.Context(), "s"))
	if wantFound(t, s, "canoe", "kayak"); embedder.embedded != 1 || len(s.vectors.vectors) != 1 {
		t.Errorf("embedded %d items and holds %d, want 1 and 1", embedder.embedded, len(s.vectors.vectors))
	}
}

func TestEmbedderRestsWhenThereIsNothingToSearch(t *testing.T) {
	embedder := newEmbedder()
	embedder.before = func(context.Context) error { return errors.New("called") }
	s := open(t, newPath(t), embedder)
	if got := must(s.Search(t.Context(), agent.Query{Text: "hello", Known: say(t, s, "s", "hello").Ref()})); got.Limitation != "" {
		t.Errorf("got %+v", got)
	}
}

func TestVectorsOfAnotherEmbedderAreNotComparedAndAreMadeAgain(t *testing.T) {
	for _, size := range []int{384, 768} {
		s := open(t, newPath(t), newEmbedder())
		sayApart(t, s, "kayak")
		must(s.Import(t.Context(), generate(3*embedBatch, func(int) agent.Event { return said("s", "hello") })))
		ok(t, s.Index(t.Context(), nil))
		wantFound(t, s, "canoe", "kayak")

		next := newEmbedder()
		next.name, next.size, s.embedder = "next", size, next
		if got := must(s.Search(t.Context(), agent.Query{Text: "canoe"})); len(got.Hits) > 0 || got.Limitation != partlyIndexed {
			t.Errorf("got %+v, want no hit, and to be told why", got)
		}
		var last agent.Progress
		ok(t, s.Index(t.Context(), func(p agent.Progress) { last = p }))
		wantFound(t, s, "canoe", "kayak")
		if next.embedded != 3*embedBatch+1 || last.Total == 0 || last.Done != last.Total {
			t.Errorf("embedded %d items, and last reported %+v", next.embedded, last)
		}
	}
}

func TestCancelledIndexGoesOnWhereItStopped(t *testing.T) {
	embedder := newEmbedder()
	s := open(t, newPath(t), embedder)
	must(s.Import(t.Context(), generate(3*embedBatch, func(int) agent.Event { return said("s", "hello") })))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := s.Index(ctx, func(p agent.Progress) {
		if p.Done > 0 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want it cancelled", err)
	}
	if ok(t, s.Index(t.Context(), nil)); embedder.embedded != 3*embedBatch {
		t.Errorf("embedded %d items, want each once", embedder.embedded)
	}
}

func TestSearchFallsBackToKeywordsAndSaysWhy(t *testing.T) {
	failing := func(before func(context.Context) error) agent.Embedder {
		e := newEmbedder()
		e.before = before
		return e
	}
	for want, embedder := range map[string]agent.Embedder{
		"this profile has no": nil,
		"down; start it":      failing(func(context.Context) error { return &agent.Fault{What: "down", Fix: "start it"} }),
		"did not answer":      failing(func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }),
	} {
		s := open(t, newPath(t), embedder)
		if want == "did not answer" {
			s.embedTimeout = 10 * time.Millisecond
		}
		sayApart(t, s, "kayak")
		got := must(s.Search(t.Context(), agent.Query{Text: "kayak"}))
		if len(got.Hits) != 1 || !strings.Contains(got.Limitation, "keywords only") || !strings.Contains(got.Limitation, want) {
			t.Errorf("got %+v, want one hit and %q", got, want)
		}
	}
}

func TestSearchesAtOnceEmbedEachItemOnce(t *testing.T) {
	embedder := &countingEmbedder{}
	s := open(t, newPath(t), embedder)
	sayApart(t, s, "a kayak", "a bicycle", "a tent")
	var searches sync.WaitGroup
	for range 8 {
		searches.Go(func() {
			if r, err := s.Search(t.Context(), agent.Query{Text: "kayak"}); err != nil || r.Limitation != "" || len(r.Hits) != 3 {
				t.Errorf("got %+v, %v", r, err)
			}
		})
	}
	searches.Wait()
	if got := embedder.documents.Load(); got != 3 {
		t.Errorf("three items were embedded %d times", got)
	}
}

func TestASearchThatWaitsForAnotherStillFindsWhatWasJustSaid(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, newPath(t), &countingEmbedder{})
		sayApart(t, s, "a kayak")
		var first sync.WaitGroup
		first.Go(func() { _, _ = s.Search(t.Context(), agent.Query{Text: "kayak"}) })
		synctest.Wait()
		say(t, s, "later", "a canoe")
		if got := found(t, s, agent.Query{Text: "boat"}); len(got) != 2 {
			t.Errorf("found %q", got)
		}
		first.Wait()
	})
}

// A countingEmbedder is slow enough for searches to overlap, and finds all texts alike.
type countingEmbedder struct{ documents atomic.Int64 }

func (*countingEmbedder) Name(context.Context) (string, error) { return "counting", nil }

func (e *countingEmbedder) Embed(_ context.Context, purpose agent.Purpose, texts []string) ([][]float32, error) {
	if purpose == agent.ForDocument {
		e.documents.Add(int64(len(texts)))
		time.Sleep(20 * time.Millisecond)
	}
	return slices.Repeat([][]float32{{1, 0}}, len(texts)), nil
}
