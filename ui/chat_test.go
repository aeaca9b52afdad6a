package ui

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/vt"

	"alcove/agent"
	"alcove/agent/agenttest"
)

func TestReplyStreamsAndIsStoredOnce(t *testing.T) {
	t.Parallel()
	gate := make(chan struct{})
	w := newWorld(t, stall(gate, "Neap ").Then(agenttest.Say("tide.")))
	term := w.start(80, 24)
	term.sees("See what it remembers", "tenant acme", "local", "scripted")
	term.send("Name a tide")
	term.sees("Neap", "esc stop")
	close(gate)
	term.sees("Neap tide.", "21/8.1k tokens")
	term.idle()
	term.press(ctrl('d'))
	exit, err := term.quits()
	events := w.acme.stored()
	if err != nil || len(events) != 2 || len(w.acme.model.Requests()) != 1 || exit != (Exit{"acme-dev", events[0].Session}) {
		t.Fatalf("exit %+v, error %v, events %+v", exit, err, events)
	}
	if w.acme.open.Load() != 0 {
		t.Error("the workspace was left open")
	}
}

func TestStalledReplySaysSo(t *testing.T) {
	t.Parallel()
	term := newWorld(t, stall(nil, "Half")).start(80, 24)
	term.send("go")
	term.sees("Half", "silent for")
	term.press(esc)
	term.seesNo("silent for")
}

func TestPromptWorksBeforeTheWorkspaceOpens(t *testing.T) {
	t.Parallel()
	w, gate := newWorld(t, agenttest.Say("At last.")), make(chan struct{})
	w.acme.opening = func(ctx context.Context) error { return agenttest.WaitFor(gate)(ctx, agent.Request{}, nil) }
	term := w.launch(vt.NewEmulator(120, 40))
	term.press(tab, ctrl('n'), ctrl('l'), "early", enter)
	term.sees("tenant acme", "queued early")
	close(gate)
	term.sees("At last.")
}

func TestFailureToStartIsReturned(t *testing.T) {
	t.Parallel()
	broken := errors.New("the database is from a newer release")
	w := newWorld(t)
	w.acme.opening = func(context.Context) error { return broken }
	if _, err := w.launch(vt.NewEmulator(80, 24)).quits(); !errors.Is(err, broken) {
		t.Errorf("a profile that cannot open: %v", err)
	}
	w = newWorld(t)
	w.acme.opening = func(context.Context) error { panic("boom") }
	if _, err := w.launch(vt.NewEmulator(80, 24)).quits(); err == nil || !strings.Contains(err.Error(), "has a bug: boom") {
		t.Errorf("a panic while it opens: %v", err)
	}
	w = newWorld(t)
	w.opts.Session = "nowhere"
	if _, err := w.launch(vt.NewEmulator(80, 24)).quits(); !errors.Is(err, agent.ErrNotFound) {
		t.Errorf("an unknown session: %v", err)
	}
}

func TestMessagesQueueDuringAReply(t *testing.T) {
	t.Parallel()
	gate := make(chan struct{})
	w := newWorld(t, stall(gate, "First").Then(agenttest.Say(".")), agenttest.Say("Second."), agenttest.Say("Third."))
	term := w.start(80, 30)
	term.press("one", enter, "two", enter, "three", enter)
	term.sees("First", "queued two", "queued three")
	close(gate)
	term.sees("Third.")
	w.acme.wantSaid("one", "two", "three")
}

func TestQueueIsHandedBack(t *testing.T) {
	t.Parallel()
	for name, key := range map[string]string{"esc": esc, "ctrl+c": ctrl('c'), "a failure": ""} {
		t.Run(name, func(t *testing.T) {
			gate := make(chan struct{})
			w := newWorld(t, stall(gate, "Half a").Then(agenttest.FailWith(errors.New("the server fell over"))))
			term := w.start(80, 30)
			term.press("one", enter, "two", enter, "draft")
			term.sees("Half a", "queued two", "draft")
			if term.press(key); key == "" {
				close(gate)
			}
			term.seesInPrompt("two", "draft")
			term.seesNo("esc stop")
			w.acme.wantSaid("one")
			if reply := w.acme.stored()[1]; !reply.Interrupted || reply.Text() != "Half a" {
				t.Errorf("stored %+v", reply)
			}
		})
	}
}

func TestMessageThatWasNotStoredReturnsToThePrompt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, stall(nil, "Busy"))
	w.acme.had("shared", "hello", "hi")
	w.opts.Session = "shared"
	first, second := w.start(80, 24), w.start(80, 24)
	first.send("mine")
	first.sees("Busy")
	second.send("precious words")
	second.sees("turn is running")
	second.seesInPrompt("precious words")
}

func TestCutReplyIsMarkedAndCanBeRetried(t *testing.T) {
	t.Parallel()
	w := newWorld(t, agenttest.Begin("Two ", "chunks"), agenttest.Say("The whole answer."))
	term := w.start(80, 24)
	term.send("go")
	term.sees("Two chunks", "cut off")
	term.sees("/retry ask again")
	term.send("/retry")
	term.sees("The whole answer.")
	term.idle()
	term.lacks("ask again")
	w.acme.wantSaid("go")
}

func TestLeavingStoresThePartialReply(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*terminal){
		"quit":    func(term *terminal) { term.send("/quit") },
		"hang up": func(term *terminal) { term.hangUp() },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, stall(nil, "So far"))
			term := w.start(80, 24)
			term.send("go")
			term.sees("So far")
			leave(term)
			exit, err := term.quits()
			events := w.acme.stored()
			if err != nil || exit.Session == "" || len(events) != 2 || !events[1].Interrupted || events[1].Text() != "So far" {
				t.Fatalf("exit %+v, error %v, events %+v", exit, err, events)
			}
			if locked(term, term.emulator.IsAltScreen) {
				t.Error("the terminal was left on the alternate screen")
			}
		})
	}
}

func TestCtrlCStopsThenClearsThenQuits(t *testing.T) {
	t.Parallel()
	term := newWorld(t, stall(nil, "Talking")).start(80, 24)
	term.press("go", enter, "draft")
	term.sees("Talking", "draft")
	term.press(ctrl('c'))
	term.seesNo("esc stop")
	term.press(ctrl('a'), ctrl('d'))
	term.seesInPrompt("› raft")
	term.press(ctrl('c'))
	term.idle()
	term.press(ctrl('c'))
	if _, err := term.quits(); err != nil {
		t.Fatal(err)
	}
}

func TestScrolledViewStaysPutWhileAReplyStreams(t *testing.T) {
	t.Parallel()
	lines := func(from, to int) (pieces []string) {
		for i := from; i <= to; i++ {
			pieces = append(pieces, fmt.Sprintf("- line %03d\n", i))
		}
		return pieces
	}
	gate := make(chan struct{})
	term := newWorld(t, stall(gate, lines(1, 100)...).Then(agenttest.Say(lines(101, 200)...))).start(80, 24)
	term.send("count")
	term.sees("line 100")
	term.press(pageUp, pageUp)
	term.sees("line 060")
	close(gate)
	term.idle()
	term.sees("line 060")
	term.lacks("line 200")
	term.press(strings.Repeat(pageDown, 15))
	term.sees("line 200")
}

func TestOutsideTextNeverControlsTheTerminal(t *testing.T) {
	t.Parallel()
	const hostile = "a\x1b[2;77Jb\x1b]0;owned\ac\rd\u009be"
	call := agenttest.Call{Name: "shop__refund", Input: "{\"note\":\"x\u009b2;77Jy\"}"}
	w := newWorld(t, agenttest.Begin(hostile[:3], hostile[3:]).Then(agenttest.Calls(call)), agenttest.FailWith(errors.New(hostile)))
	w.acme.profile.Backend, w.acme.model.Info.Name = hostile, hostile
	term := w.start(200, 50)
	term.paste(hostile)
	term.press(enter)
	term.sees("Allow this tool call?", "77Jy")
	term.press(tab, "y")
	term.idle()
	term.press(ctrl('l'))
	term.sees("Choose the model", "✓")
	term.press(esc, "/events", enter, enter)
	term.sees("esc close")

	w.opts.Continue = true
	reopened := w.start(200, 50)
	reopened.sees("a␛[2;77Jb")
	for _, sequence := range []string{"\x1b[2;77J", "\x1b]0;owned", "\u009b"} {
		if strings.Contains(term.written()+reopened.written(), sequence) {
			t.Errorf("%q reached the terminal", sequence)
		}
	}
}
