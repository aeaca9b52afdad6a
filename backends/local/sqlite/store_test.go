package sqlite

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"alcove/agent"
	"alcove/agent/agenttest"
)

func TestConformance(t *testing.T) {
	for name, start := range map[string]func(*testing.T) *Store{
		"file": func(t *testing.T) *Store { return open(t, newPath(t), newEmbedder()) },
		"scratch": func(t *testing.T) *Store {
			s := must(OpenScratch(t.Context(), alice()))
			t.Cleanup(func() { ok(t, s.Close()) })
			return s
		},
	} {
		t.Run(name, func(t *testing.T) {
			memory := func(t *testing.T) agent.Memory { return start(t) }
			agenttest.RunEvents(t, memory)
			agenttest.RunRecords(t, memory)
			agenttest.RunSearch(t, memory)
			agenttest.RunJournal(t, func(t *testing.T) agent.Journal { return start(t) })
		})
	}
}

func TestFilesArePrivateWhateverThePath(t *testing.T) {
	root := filepath.Join(t.TempDir(), "a b#c%41")
	if runtime.GOOS != "windows" {
		root += "?mode=ro"
	}
	s := open(t, filepath.Join(root, "memory.db"), nil)
	say(t, s, "s", "hello")
	defer must(s.Lock("s"))()
	ok(t, s.Check(t.Context()))
	must(os.Stat(filepath.Join(root, "memory.db-wal")))
	ok(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

// closedDatabase returns the path of a database with one event.
func closedDatabase(t *testing.T) string {
	s := open(t, newPath(t), nil)
	say(t, s, "s", "hello")
	ok(t, s.Close())
	return s.path
}

func overwrite(t *testing.T, path string, at int, data []byte) {
	content := must(os.ReadFile(path))
	copy(content[at:], data)
	ok(t, os.WriteFile(path, content, 0o600))
}

func TestOpenRefusesAndLeavesUntouched(t *testing.T) {
	run := func(statement string) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			db := must(sql.Open("sqlite", path))
			must(db.Exec(statement))
			ok(t, db.Close())
		}
	}
	for want, spoil := range map[string]func(*testing.T, string){
		"newer release":          run(`PRAGMA journal_mode = DELETE; PRAGMA user_version = 1000`),
		"another program":        run(`PRAGMA application_id = 0; PRAGMA user_version = 0`),
		"another tenant or user": run(`UPDATE owner SET actor = 'globex:alice'`),
		"damaged":                func(t *testing.T, path string) { overwrite(t, path, 0, []byte("not a database at all")) },
	} {
		t.Run(want, func(t *testing.T) {
			path := closedDatabase(t)
			spoil(t, path)
			before := must(os.ReadFile(path))
			_, err := Open(t.Context(), path, alice(), nil)
			if wantFault(t, err, want); err != nil && strings.Contains(err.Error(), "globex") {
				t.Errorf("the error names the other tenant: %v", err)
			}
			if !bytes.Equal(before, must(os.ReadFile(path))) {
				t.Error("the file changed")
			}
		})
	}
}

func TestDamagedPageIsAFault(t *testing.T) {
	path := closedDatabase(t)
	const pageSize = 4096
	page := bytes.Index(must(os.ReadFile(path)), []byte(`"text":"hello"`)) / pageSize
	overwrite(t, path, page*pageSize, bytes.Repeat([]byte{0xee}, pageSize))
	s := open(t, path, nil)
	wantFault(t, s.Check(t.Context()), "damaged")
	_, err := s.Events(t.Context(), agent.EventQuery{})
	wantFault(t, err, "damaged")
	before := must(os.ReadFile(path))
	wantFault(t, s.Append(t.Context(), said("s", "more")), "damaged")
	wantFault(t, s.DeleteSession(t.Context(), "s"), "damaged")
	if ok(t, s.Close()); !bytes.Equal(before, must(os.ReadFile(path))) {
		t.Error("the file changed")
	}
}

func TestReadOnlyFileCanBeReadAndWritesAreFaults(t *testing.T) {
	path := closedDatabase(t)
	// This header byte makes SQLite treat the file as read-only, which a file mode would not do for root.
	overwrite(t, path, 18, []byte{3})
	s := open(t, path, nil)
	wantFound(t, s, "hello", "hello")
	wantFault(t, s.Append(t.Context(), said("s", "more")), "cannot write")
	wantFault(t, s.DeleteSession(t.Context(), "s"), "cannot write")
	wantFault(t, s.Check(t.Context()), "cannot write")
	wantFound(t, s, "hello", "hello")
}

func TestAnyBytesRoundTrip(t *testing.T) {
	s := open(t, newPath(t), nil)
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) })).Draw(r, "text")
		e := say(t, s, agent.SessionID("s"+text), text)
		// Converting to runes replaces each invalid byte with U+FFFD.
		if got := must(s.Event(t.Context(), e.Ref())); got.Text() != string([]rune(text)) || got.Session != e.Session {
			r.Fatalf("got %+v", got)
		}
		if page := must(s.Events(t.Context(), agent.EventQuery{Session: e.Session, Text: text})); len(page.Items) != 1 {
			r.Fatalf("filtering by its own text gave %d events", len(page.Items))
		}
		found(t, s, agent.Query{Text: text})
		ok(t, s.DeleteEvent(t.Context(), e.Ref()))
	})
	ok(t, s.Check(t.Context()))
}

func TestRememberingAgainAddsOnlyTheSource(t *testing.T) {
	s := open(t, newPath(t), nil)
	remember := func(text string, sources ...agent.EventRef) agent.Record {
		return must(s.Remember(t.Context(), agent.Record{Text: text, Sources: sources}))
	}
	first, second := say(t, s, "s1", "a").Ref(), say(t, s, "s2", "b").Ref()
	r := remember("Has a dog.", first)
	if again := remember(" has a  DOG", second, first); again.ID != r.ID || len(again.Sources) != 2 || again.Namespace != "/acme/alice/facts/" {
		t.Errorf("got %+v, want %s with two sources", again, r.ID)
	}
	remember("Has a cat")
	remember("Has a cat", first)
	ok(t, errors.Join(s.DeleteSession(t.Context(), "s1"), s.DeleteSession(t.Context(), "s2")))
	wantFound(t, s, "dog cat", "Has a cat")
}

func TestEachSpokenEventHasAnExtractionState(t *testing.T) {
	s := open(t, newPath(t), nil)
	for role, want := range map[agent.Role]agent.ExtractionState{
		agent.RoleUser: agent.ExtractionPending, agent.RoleAssistant: agent.ExtractionPending, agent.RoleTool: "", agent.RoleOther: "",
	} {
		e := said("s", "hello")
		e.Role, e.Extraction.State = role, agent.ExtractionFailed
		ok(t, s.Append(t.Context(), e))
		if got := must(s.Event(t.Context(), e.Ref())).Extraction.State; got != want {
			t.Errorf("%s: got %q, want %q", role, got, want)
		}
	}
	must(s.ForkSession(t.Context(), "s", ""))
	if pending := must(s.Pending(t.Context())); pending != 2 {
		t.Errorf("after a fork %d events are pending, want 2", pending)
	}
}

func TestFullDiskLosesNothing(t *testing.T) {
	s := open(t, closedDatabase(t), nil)
	// At its page limit, SQLite fails as it does on a full disk.
	s.db.SetMaxOpenConns(1)
	must(s.db.Exec(`PRAGMA max_page_count = 1`))
	large := generate(50, func(int) agent.Event { return said("large", strings.Repeat("kayak ", 1000)) })
	_, err := s.Import(t.Context(), large)
	wantFault(t, err, "no room on the disk")
	wantFound(t, s, "hello kayak", "hello")
	ok(t, s.Check(t.Context()))
	must(s.db.Exec(`PRAGMA max_page_count = 100000`))
	if added := must(s.Import(t.Context(), large)); added != 50 {
		t.Errorf("with room again, %d events were added, want 50", added)
	}
}

func TestImportThatWaitsOnDiskIsWholeOrNothing(t *testing.T) {
	s := open(t, newPath(t), nil)
	s.spoolBatchBytes = 1000
	events := generate(50, func(i int) agent.Event { return said("s", fmt.Sprint("zqxjkvw ", i)) })
	bad := errors.New("bad line")
	_, err := s.Import(t.Context(), func(yield func(agent.Event, error) bool) {
		events(yield)
		yield(agent.Event{}, bad)
	})
	if left := onDisk(t, s, "zqxjkvw"); !errors.Is(err, bad) || len(left) > 0 {
		t.Errorf("got %v, and text in %q", err, left)
	}
	must(s.Import(t.Context(), events))
	stored := must(s.Events(t.Context(), agent.EventQuery{})).Items
	for i, e := range stored {
		if want := fmt.Sprint("zqxjkvw ", 49-i); e.Text() != want {
			t.Errorf("got %q, want %q", e.Text(), want)
		}
	}
	if session := must(s.Session(t.Context(), "s")); len(stored) != 50 || session.Events != 50 || found(t, s, agent.Query{Text: "7"})[0] != "zqxjkvw 7" {
		t.Errorf("stored %d events in %+v", len(stored), session)
	}
}

func TestEveryNewRecordIDIsLookedUpAndNotSearchedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for range 36 {
			if id := agent.NewRecordID(); !isRecordID(string(id)) {
				t.Errorf("%s is not taken for an id", id)
			}
			time.Sleep(time.Millisecond)
		}
	})
}
