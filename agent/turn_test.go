package agent_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"alcove/agent"
	"alcove/agent/agenttest"
)

func TestOneRequestAndOneReplyForATurn(t *testing.T) {
	f := newFixture(t, agent.Settings{})
	storedFirst := func(context.Context, agent.Request, func(agent.Delta) bool) error {
		equal(t, "events when the model is called", len(f.stored()), 1)
		return nil
	}
	result := f.send("hi", agenttest.Step(storedFirst).Then(agenttest.Say("Hel", "lo")))
	equal(t, "requests", len(f.model.Requests()), 1)
	equal(t, "stop", result.Stop, agent.StopEndTurn)
	equal(t, "usage", result.Usage, agent.Usage{Input: 20, Output: 2})
	equal(t, "events", len(f.stored()), 2)
	equal(t, "reply", f.stored()[1].Text(), "Hello")
}

func TestUnfinishedReplyIsKeptAndMarked(t *testing.T) {
	broken := errors.New("connection reset")
	halfCall := agenttest.Deltas(agent.Delta{Index: 1, Kind: agent.BlockCall, CallID: "a", Name: "refund", Text: "{}"})
	for name, tt := range map[string]struct {
		end  agenttest.Step
		want error
	}{
		"ends cleanly":         {agenttest.Deltas(), agent.ErrIncomplete},
		"ends after a call":    {halfCall, agent.ErrIncomplete},
		"breaks":               {agenttest.FailWith(broken), broken},
		"stalls":               {agenttest.WaitFor(nil), agent.ErrIncomplete},
		"is stopped by a user": {agenttest.Begin("").Then(agenttest.WaitFor(nil)), context.Canceled},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFixture(t, allowAll, tool("refund", func(context.Context, agent.Call) (string, error) {
					t.Error("a call of an unfinished reply ran")
					return "", nil
				}))
				f.on = func(u agent.Update) {
					if d, ok := u.(agent.Delta); ok && d.Text == "" {
						f.stop()
					}
				}
				if _, err := f.try("hi", agenttest.Begin("half").Then(tt.end)); !errors.Is(err, tt.want) {
					t.Fatalf("got %v, want %v", err, tt.want)
				}
				equal(t, "interrupted", f.stored()[1].Interrupted, true)
				f.send("go on", agenttest.Say("rest"))
				equal(t, "next request", f.sent(), "hi|half|go on")
			})
		})
	}
}

func TestSlowStreamIsLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pause := func(context.Context, agent.Request, func(agent.Delta) bool) error {
			time.Sleep(agent.DefaultIdleTimeout - time.Second)
			return nil
		}
		f := newFixture(t, agent.Settings{})
		f.send("hi", agenttest.Begin("a").Then(pause).Then(agenttest.Begin("b")).Then(pause).Then(agenttest.Say("c")))
		equal(t, "reply", f.stored()[1].Text(), "abc")
	})
}

func TestBusyServerIsAskedAgainWithoutDoublingText(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, agent.Settings{})
		busy := agenttest.FailWith(agent.ErrTransient)
		f.send("hi", busy, agenttest.Begin("Hel").Then(busy), agenttest.Say("Hello"))
		must(t, f.Recover(t.Context()))
		equal(t, "events", len(f.stored()), 2)
		equal(t, "reply", f.stored()[1].Text(), "Hello")

		f.model.Otherwise = busy
		_, err := f.try("again")
		equal(t, "gave up", errors.Is(err, agent.ErrTransient), true)
		equal(t, "requests", len(f.model.Requests()), 3+5)
	})
}

func TestRetryReplacesOnlyTheLastWords(t *testing.T) {
	f := newFixture(t, allowAll, returning("refund", "refunded"))
	f.send("refund it", agenttest.Calls(agenttest.Call{Name: "refund"}), agenttest.Say("first"))
	for _, words := range []string{"second", "third"} {
		_, err := f.run(f.RetryTurn(f.session), agenttest.Say(words))
		must(t, err)
		equal(t, "retry", f.sent(), "refund it||refunded")
	}
	f.send("thanks", agenttest.Say("welcome"))
	equal(t, "next request", f.sent(), "refund it||refunded|third|thanks")
}

func TestBadInputStoresNothing(t *testing.T) {
	f := newFixture(t, agent.Settings{})
	for _, turn := range []*agent.Turn{
		f.NewTurn(f.session, agent.TextBlock(" \n")),
		f.NewTurn(f.session, agent.TextBlock(strings.Repeat("x", agent.MaxInput+1))),
		f.RetryTurn(f.session),
	} {
		_, err := f.run(turn)
		if _, ok := errors.AsType[*agent.Fault](err); !ok {
			t.Errorf("got %v, want a fault with a fix", err)
		}
	}
	_, err := f.OpenSession(t.Context(), f.session)
	equal(t, "session is missing", errors.Is(err, agent.ErrNotFound), true)
}

func TestOneTurnAtATimeInASession(t *testing.T) {
	f := newFixture(t, agent.Settings{})
	f.on = func(u agent.Update) {
		if _, ok := u.(agent.Asking); ok {
			_, err := f.NewTurn(f.session, agent.TextBlock("me too")).Run(t.Context(), func(agent.Update) {})
			equal(t, "second turn is refused", errors.Is(err, agent.ErrBusy), true)
			equal(t, "deletion is refused", errors.Is(f.DeleteSession(t.Context(), f.session), agent.ErrBusy), true)
		}
	}
	f.send("hi", agenttest.Say("hello"))
	equal(t, "events", len(f.stored()), 2)
}

func TestModelWithoutToolsStillChats(t *testing.T) {
	f := newFixture(t, agent.Settings{})
	f.model.Info.Tools = false
	f.send("one", agenttest.Say("1"))
	f.send("two", agenttest.Say("2"))
	equal(t, "tools offered", len(f.lastRequest().Tools), 0)
	equal(t, "notices", f.noticed("cannot call tools"), 1)
	f.UseModel("another")
	f.send("three", agenttest.Say("3"))
	equal(t, "notices after a change of model", f.noticed("cannot call tools"), 2)
}

func TestEmptyReplyIsExplained(t *testing.T) {
	f := newFixture(t, agent.Settings{})
	f.send("hi", agenttest.Say())
	equal(t, "notices", f.noticed("without an answer"), 1)
}

func TestBlockedExchangeIsNotSentAgain(t *testing.T) {
	f := newFixture(t, agent.Settings{})
	f.send("forbidden", agenttest.Begin("Blocked.").Then(agenttest.Deltas(agent.Delta{Stop: agent.StopGuardrail})))
	f.send("hello there", agenttest.Say("hello"))
	equal(t, "next request", f.sent(), "hello there")
}

func TestAModelsNoticeIsToldOnceAndIsNoPartOfTheReply(t *testing.T) {
	f := newFixture(t, agent.Settings{})
	for range 2 {
		result := f.send("Read it.", agenttest.Deltas(agent.NoticeDelta("A file is left out.")).Then(agenttest.Say("No.")))
		equal(t, "reply", result.Events[1].Text(), "No.")
	}
	equal(t, "notices", f.noticed("A file is left out."), 1)
}

func TestEndOfAReplyIsToldBeforeItIsStored(t *testing.T) {
	f := newFixture(t, agent.Settings{})
	var storedThen []int
	f.on = func(u agent.Update) {
		if _, ok := u.(agent.Answered); ok {
			storedThen = append(storedThen, len(f.stored()))
		}
	}
	f.send("hi", agenttest.Say("Hel", "lo"))
	equal(t, "times told", len(storedThen), 1)
	equal(t, "events by then", storedThen[0], 1)
}

func TestWordsThatAreAboutToBeDrawnAreNotedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, agent.Settings{})
		noted := func() int {
			synctest.Wait()
			notes, err := f.Journal.Notes(t.Context(), f.session)
			equal(t, "error", err, nil)
			return len(notes)
		}
		draw := func(context.Context, agent.Request, func(agent.Delta) bool) error {
			equal(t, "notes before", noted(), 0)
			f.turn.NoteNow()
			equal(t, "notes after", noted(), 1)
			return nil
		}
		f.send("hi", agenttest.Begin("seen").Then(draw).Then(agenttest.Say(" and the rest")))
		f.turn.NoteNow()
		equal(t, "notes at the end", noted(), 0)
	})
}
