package transcript

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"alcove/agent"
	"alcove/ui/cells"
	"alcove/ui/draw"
)

// A turn is what the transcript holds only while a turn runs.
type turn struct {
	reply   *message
	drafts  []*draft // the reply's blocks, by index
	writing *item    // the block that grew last
	waiting *item
}

// Apply takes the next update of the running turn. It draws nothing.
func (m *Model) Apply(u agent.Update) {
	m.frame = nil
	switch u := u.(type) {
	case agent.Delta:
		m.grow(u)
	case agent.Stored:
		m.store(u.Event)
	case agent.Recalled:
		m.recall(u.Hits)
	case agent.Notice:
		m.Notice(u.Text)
	case agent.Asking:
		m.dropDrafts()
		m.wait(askingText(u))
	case agent.Retrying:
		m.turn.writing = nil
		m.wait(retryingText(u))
	case agent.ApprovalNeeded:
		m.setPhase(u.Call.CallID, asking)
	case agent.CallStarted:
		m.setPhase(u.Call.CallID, running)
	case agent.CallProgress:
		if it := m.calls[u.CallID]; it != nil {
			it.card.progress = u
		}
	case agent.CallEnded:
		if it := m.calls[u.Result.CallID]; it != nil {
			it.setResult(&u.Result, nil)
			m.changed()
		}
	}
}

// EndTurn ends the running turn. Any error but [context.Canceled] is shown, with its fix if it has one.
func (m *Model) EndTurn(err error) {
	m.stopWaiting()
	m.keepUnsaved()
	m.turn = turn{}
	for _, it := range m.calls {
		it.card.phase = idle
	}
	switch {
	case err == nil:
	case !errors.Is(err, context.Canceled):
		if it := m.last; it != nil && it.kind == kindFooter && strings.Contains(err.Error(), it.message.event.Reply.Error) {
			it.message.event.Reply.Error = "" // It is said below, with its fix.
		}
		what, fix := draw.Explain(err)
		m.add(&item{kind: kindError, texts: []string{what, fix}})
	case m.last == nil || m.last.kind != kindFooter:
		m.Notice("Stopped.")
	}
	m.changed()
}

// Tick advances spinners and running timers.
func (m *Model) Tick(now time.Time) {
	m.now = now
	start := func(it *item) {
		if it != nil && it.since.IsZero() {
			it.since = now
		}
	}
	start(m.turn.waiting)
	for _, it := range m.calls {
		if it.card.phase == running {
			start(it)
		}
	}
	if m.animated {
		m.frame = nil
	}
}

// store shows a committed event. A reply is built from its event alone, so it looks as it will when it is reopened.
func (m *Model) store(e agent.Event) {
	if m.messages[e.ID] == nil {
		msg := m.register(e)
		next := cmp.Or(firstLinked(m.turn.drafts), m.turn.waiting)
		for _, it := range msg.items {
			m.link(it, next)
		}
		if e.Role == agent.RoleAssistant {
			m.inherit(msg.items)
		}
		m.joinForward(msg)
	}
	switch e.Role {
	case agent.RoleAssistant:
		m.dropDrafts()
		m.stopWaiting()
	case agent.RoleUser:
		m.room.offer(m.messages[e.ID].items)
		m.wait("Preparing")
	}
	m.changed()
}

func (m *Model) recall(hits []agent.Hit) {
	if len(hits) == 0 {
		return
	}
	it := &item{kind: kindRecall, hits: hits, since: time.Now()}
	for _, hit := range hits {
		it.texts = append(it.texts, hit.Text)
	}
	m.add(it)
}

func (m *Model) setPhase(callID string, p phase) {
	if it := m.calls[callID]; it != nil {
		it.card.phase = p
	}
}

func (m *Model) wait(text string) {
	if m.turn.waiting == nil {
		m.turn.waiting = &item{kind: kindWaiting}
		m.link(m.turn.waiting, nil)
	}
	m.turn.waiting.texts, m.turn.waiting.since = []string{text}, time.Time{}
}

func (m *Model) stopWaiting() {
	if m.turn.waiting != nil {
		m.drop(m.turn.waiting)
		m.turn.waiting = nil
	}
}

func askingText(a agent.Asking) string {
	text := "Waiting for " + cmp.Or(a.Model, "the model")
	if a.Step > 1 {
		text += fmt.Sprintf(" · step %d of %d", a.Step, a.MaxSteps)
	}
	return text
}

func retryingText(r agent.Retrying) string {
	text := fmt.Sprintf("Retrying in %s · attempt %d of %d", cells.Duration(r.Wait), r.Attempt, r.MaxAttempts)
	if r.Err != nil {
		what, _ := draw.Explain(r.Err)
		text += " · " + what
	}
	return text
}
