package transcript

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"alcove/agent"
	"alcove/internal/safe"
	"alcove/ui/keys"
	"alcove/ui/theme"
)

var fragments = []string{
	"order", "Order 1042 ", "well-known ", " ", "  ", "\n", "\n\n", "\r\n", "\t", "# ", "- ", "> ", "**", "`", "```go\n", "```\n",
	"| a | b |\n|---|---|\n", "日本語の文章。", "👩‍👩‍👧", "1️⃣", "❤️", "🇩🇪", "é", "\u0301", "\u200d", "\u0600", "İß", "\u00a0", "\u3000",
	"\x1b[2J", "\x1b]0;x\a", "\x1b[31m", "\r", "\u009b", "\xff", "&#27;[1m", "\u202e", "\u2028",
	strings.Repeat("x", 90), strings.Repeat("long line ", 500), strings.Repeat("row\n", 30),
}

func anyText() *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 12), func(parts []string) string { return strings.Join(parts, "") })
}

// anyTurn returns the updates of a turn as the core would send them, with the replies cut anywhere.
func anyTurn(t *rapid.T, turn int) (updates []agent.Update) {
	text := func() string { return anyText().Draw(t, "text") }
	chance := func(name string) bool { return rapid.Bool().Draw(t, name) }
	id := func(role string, step int) string { return fmt.Sprint(role, turn, ".", step) }
	user := said(id("u", 0), text())
	if chance("attachment") {
		user.Blocks = append(user.Blocks, agent.Block{Kind: agent.BlockAttachment, Name: text(), MediaType: text()})
	}
	updates = append(updates, agent.Stored{Event: user})
	for step := range rapid.IntRange(1, 3).Draw(t, "steps") {
		if chance("failed attempt") {
			updates = append(updates, agent.Asking{}, words(text()), agent.Retrying{Err: errors.New(text())})
		}
		updates = append(updates, agent.Asking{Model: text()})
		var a agent.Assembler
		for _, d := range anyDeltas(t) {
			a.Add(d)
			updates = append(updates, d)
		}
		a.Stop = rapid.SampledFrom([]agent.StopReason{"", agent.StopEndTurn, agent.StopMaxTokens, "odd\x1b[2J"}).Draw(t, "stop")
		e := reply(id("a", step), a.Blocks("m")...)
		e.Reply.Model, e.Reply.Stop, e.Interrupted, e.Reply.Error = text(), a.Stop, a.Stop == "", text()
		if chance("retry") {
			e.Reply.Replaces = agent.EventID(id("a", step-1))
		}
		updates = append(updates, agent.Stored{Event: e})
		if chance("state") {
			updates = append(updates, agent.Stored{Event: event(id("s", step), agent.RoleOther, agent.Block{Kind: agent.BlockRaw, Raw: []byte(text())})})
		}
		results, answered := event(id("t", step), agent.RoleTool), chance("answered")
		for _, c := range e.BlocksOf(agent.BlockCall) {
			updates = append(updates, agent.ApprovalNeeded{Call: c}, agent.CallStarted{Call: c})
			if answered {
				r := result(c.CallID, rapid.SampledFrom([]agent.Outcome{agent.OutcomeOK, agent.OutcomeFailed}).Draw(t, "outcome"), text())
				results.Blocks, updates = append(results.Blocks, r), append(updates, agent.CallEnded{Result: r})
			}
		}
		if results.Blocks != nil {
			updates = append(updates, agent.Stored{Event: results})
		}
	}
	return updates
}

// anyDeltas cuts some blocks at any byte and interleaves the parts. Every reply uses the same call ids.
func anyDeltas(t *rapid.T) (deltas []agent.Delta) {
	var pending []agent.Delta
	for i := range rapid.IntRange(0, 4).Draw(t, "blocks") {
		kind := rapid.SampledFrom([]agent.BlockKind{agent.BlockText, agent.BlockReasoning, agent.BlockCall}).Draw(t, "kind")
		d := agent.Delta{Index: i, Kind: kind, Text: anyText().Draw(t, "text")}
		if kind == agent.BlockCall {
			d.CallID, d.Name = fmt.Sprint("call", i), anyText().Draw(t, "name")
			d.Text = rapid.SampledFrom([]string{d.Text, `{"order": [1042, "\u009b"]}`}).Draw(t, "input")
		}
		pending = append(pending, d)
	}
	for len(pending) > 0 {
		i := rapid.IntRange(0, len(pending)-1).Draw(t, "block")
		d := pending[i]
		cut := rapid.IntRange(0, len(d.Text)).Draw(t, "cut")
		if len(deltas) > 12 || cut == len(d.Text) {
			pending = slices.Delete(pending, i, i+1)
		} else {
			d.Text, pending[i].Text = d.Text[:cut], d.Text[cut:]
		}
		deltas = append(deltas, d)
	}
	return deltas
}

func storedIn(updates []agent.Update) (events []agent.Event) {
	for _, u := range updates {
		if s, ok := u.(agent.Stored); ok {
			events = append(events, s.Event)
		}
	}
	return events
}

func TestAStreamedSessionLooksAsItDoesReopened(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(20, 100).Draw(t, "width")
		live, reopened := open(width, 20), open(width, 20)
		var events []agent.Event
		for turn := range rapid.IntRange(1, 2).Draw(t, "turns") {
			updates := anyTurn(t, turn)
			for _, u := range updates {
				if live.Apply(u); rapid.Bool().Draw(t, "frame") {
					live.Lines()
				}
			}
			live.EndTurn(nil)
			events = append(events, storedIn(updates)...)
		}
		for len(events) > 0 {
			cut := rapid.IntRange(0, len(events)-1).Draw(t, "page")
			reopened.Prepend(events[cut:], cut > 0)
			reopened.Lines()
			events = events[:cut]
		}
		for more := true; more; {
			if got, want := live.Lines(), reopened.Lines(); !slices.Equal(got, want) {
				t.Fatalf("streamed:\n%s\nreopened:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
			top := live.top
			live.Do(keys.PageUp)
			reopened.Do(keys.PageUp)
			more = live.top != top
		}
	})
}

var sgr = regexp.MustCompile(`\x1b\[[0-9;]*m`)

func checkFrame(t *rapid.T, m *Model, w, h int) {
	lines := m.Lines()
	if len(lines) != h {
		t.Fatalf("%d lines, want %d", len(lines), h)
	}
	for _, line := range lines {
		plain := sgr.ReplaceAllString(line, "")
		styles := sgr.FindAllString(line, -1)
		switch {
		case ansi.StringWidth(line) != w:
			t.Fatalf("%q is %d cells wide, want %d", line, ansi.StringWidth(line), w)
		case !utf8.ValidString(plain) || strings.ContainsFunc(plain, unicode.IsControl) || strings.ContainsRune(plain, '\u202e'):
			t.Fatalf("%q holds a control character", line)
		case slices.Contains(styles, "\x1b[31m"):
			t.Fatalf("%q obeys a colour from outside", line)
		case len(styles) > 0 && styles[len(styles)-1] != reset:
			t.Fatalf("%q leaves a style on", line)
		}
	}
}

func TestEveryFrameIsExactAndInert(t *testing.T) {
	actions := []keys.Action{
		keys.Up, keys.Down, keys.PageUp, keys.PageDown, keys.Top, keys.Bottom, keys.Previous, keys.Next, keys.Toggle, keys.Open,
		keys.Copy, keys.CopyCode, keys.Filter, keys.NextMatch, keys.PreviousMatch, keys.Back,
	}
	rapid.Check(t, func(t *rapid.T) {
		older, updates := storedIn(anyTurn(t, 0)), anyTurn(t, 1)
		all := slices.Concat(older, storedIn(updates))
		m, w, h := New(theme.New(true)), 0, 0
		resize := func(t *rapid.T) {
			w, h = rapid.IntRange(0, 100).Draw(t, "w"), rapid.IntRange(0, 30).Draw(t, "h")
			m.Resize(w, h)
		}
		resize(t)
		m.SetFocused(true)
		text := func(t *rapid.T) string { return anyText().Draw(t, "text") }
		t.Repeat(map[string]func(*rapid.T){
			"": func(t *rapid.T) {
				if rapid.IntRange(0, 3).Draw(t, "frame") < 3 {
					checkFrame(t, m, w, h)
				}
			},
			"resize": resize,
			"update": func(t *rapid.T) {
				n := min(rapid.IntRange(1, 8).Draw(t, "updates"), len(updates))
				for _, u := range updates[:n] {
					m.Apply(u)
				}
				updates = updates[n:]
				m.Tick(time.Unix(int64(n), 0))
			},
			"page": func(t *rapid.T) {
				cut := rapid.IntRange(0, len(older)).Draw(t, "cut")
				m.Prepend(older[cut:], cut > 0)
				older = older[:cut]
			},
			"keys": func(t *rapid.T) {
				for _, action := range rapid.SliceOfN(rapid.SampledFrom(actions), 1, 5).Draw(t, "actions") {
					if cmd := m.Do(action); cmd != nil {
						cmd()
					}
				}
				m.Hints()
				m.WantsOlder()
			},
			"search": func(t *rapid.T) { m.Search(rapid.SampledFrom(fragments).Draw(t, "query")) },
			"type": func(t *rapid.T) {
				m.Do(keys.Filter)
				m.Type(tea.PasteMsg{Content: text(t)})
				m.Type(tea.KeyPressMsg{Code: tea.KeyLeft})
			},
			"other": func(t *rapid.T) {
				rapid.SampledFrom([]func(){
					func() { m.Reveal(rapid.SampledFrom(all).Draw(t, "event").ID) },
					func() { m.Remove(rapid.SampledFrom(all).Draw(t, "event").ID) },
					func() { m.SetFocused(!m.focused) },
					m.MakeRoom,
					func() { m.SetTheme(theme.New(false)) },
					func() { m.Notice(text(t)) },
					func() { m.EndTurn(&agent.Fault{What: text(t), Fix: text(t)}) },
					func() { m.EndTurn(context.Canceled) },
					func() { m.Apply(agent.Recalled{Hits: []agent.Hit{{Kind: agent.HitKind(text(t)), Text: text(t)}}}) },
				}).Draw(t, "call")()
			},
		})
	})
}

func TestWrappingLosesNothing(t *testing.T) {
	unspaced := func(s string) string { return strings.Join(strings.Fields(s), "") }
	rapid.Check(t, func(t *rapid.T) {
		text, width := anyText().Draw(t, "text"), rapid.IntRange(2, 60).Draw(t, "width")
		m := open(0, 0)
		var lines []string
		for i := range chunks(text) {
			lines = append(lines, m.wrap(chunk(text, i), width)...)
		}
		for _, line := range lines {
			if ansi.StringWidth(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
		if got, want := unspaced(strings.Join(lines, "")), unspaced(safe.Text(text)); got != want {
			t.Fatalf("wrapped to %q, want %q", got, want)
		}
	})
}

func TestFindAgreesWithARegularExpression(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letters := rapid.SampledFrom([]rune(rapid.SampledFrom([]string{"aAéÉςσΣ日 ", "aAzZ@`[{"}).Draw(t, "alphabet")))
		query := rapid.StringOfN(letters, 1, 3, -1).Draw(t, "query")
		text := strings.Repeat(".", findWindow-rapid.IntRange(0, 20).Draw(t, "edge")) + rapid.StringOf(letters).Draw(t, "text")
		var want []int
		for _, at := range regexp.MustCompile("(?i)"+regexp.QuoteMeta(query)).FindAllStringIndex(text, -1) {
			want = append(want, at[0])
		}
		f := finder{query: foldCase(nil, query)}
		if got := f.find(text, maxMatches); !slices.Equal(got, want) {
			t.Fatalf("found %v, want %v", got, want)
		}
	})
}
