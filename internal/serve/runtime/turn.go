package runtime

import (
	"context"
	"errors"
	"net/http"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"alcove/agent"
	"alcove/internal/invocation"
)

// historyPatience is how long a turn waits to learn whether its session has a history.
const historyPatience = 5 * time.Second

// A turn runs on its own goroutine, so that it can outlast a response. One response at a time takes its
// events; none does while it is paused.
type turn struct {
	conversation
	host   *Host
	ctx    context.Context
	cancel context.CancelFunc
	begun  chan error    // receives once: nil when the loop starts, or why it never will
	news   chan struct{} // receives, coalesced, when a reply has grown
	urgent chan struct{} // the same, for any other news
	done   chan struct{}
	core   *agent.Turn

	mu        sync.Mutex
	queue     []invocation.Event
	result    agent.Result
	undecided map[string]bool // the calls that have not yet started, ended or asked
	waiting   []agent.Block
	unpause   func() // not nil while it is paused
	ended     bool
	err       error
}

// start returns a turn that runs once those before it in its conversation have ended.
func (h *Host) start(c conversation, prompt string, parent agent.TraceParent) (*turn, error) {
	t := &turn{
		conversation: c, host: h, undecided: map[string]bool{},
		begun: make(chan error, 1), news: make(chan struct{}, 1), urgent: make(chan struct{}, 1), done: make(chan struct{}),
	}
	t.ctx, t.cancel = context.WithCancel(h.turns)
	h.status.add(1)
	err := h.lanes.join(c, &h.running, func(l *lane) {
		result, err := t.run(l, prompt, parent)
		// The caller hears of the end last, so that its next request finds the room free.
		h.lanes.leave(c, l)
		h.status.add(-1)
		t.end(result, err)
	})
	if err != nil {
		t.cancel()
		h.status.add(-1)
	}
	return t, err
}

func (t *turn) run(l *lane, prompt string, parent agent.TraceParent) (result agent.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil { // One turn must not take every tenant's with it.
			t.host.config.Log.Error("a turn crashed", "cause", cause, "stack", string(debug.Stack()))
			result.Stop, err = agent.StopError, errors.New("the turn crashed")
		}
	}()
	select {
	case l.token <- struct{}{}:
		defer func() { <-l.token }()
	case <-t.ctx.Done():
		return result, errDraining
	}
	seat, err := t.host.pool.take(t.ctx, t.scope)
	if err != nil {
		return result, err
	}
	defer t.host.pool.leave(seat)

	// The session is looked for in the caller's own memory alone, which on new compute also fetches its history.
	// One that is not there starts now, and the turn itself says if memory is out of reach.
	ctx, cancel := context.WithTimeout(t.ctx, historyPatience)
	_, _ = seat.ws.OpenSession(ctx, t.session)
	cancel()

	t.core = seat.ws.NewTurn(t.session, agent.TextBlock(prompt))
	t.core.Continue(parent)
	t.host.lanes.setCurrent(l, t)
	defer t.host.lanes.setCurrent(l, nil)
	t.begun <- nil
	result, err = t.core.Run(t.ctx, t.report)
	if err != nil && t.ctx.Err() == nil {
		t.host.config.Log.Warn("a turn failed", "actor", t.scope.Actor(), "session", t.session, "error", err)
	}
	return result, err
}

func (t *turn) end(result agent.Result, cause error) {
	err := cause
	if errors.Is(err, context.Canceled) {
		err = &agent.Fault{What: "the turn was cancelled", Fix: "send another message to go on"}
		if t.host.turns.Err() != nil {
			err = &agent.Fault{What: "the host stopped during the turn", Fix: "send another message to go on"}
		}
	} else if !t.host.config.Candid {
		err = discreetError(err)
	}
	t.mu.Lock()
	t.result, t.err, t.ended, t.waiting = result, err, true, nil
	t.wake()
	t.mu.Unlock()
	t.cancel()
	signal(t.begun, cause)
	signal(t.urgent, struct{}{})
	close(t.done)
}

func signal[T any](c chan<- T, value T) {
	select {
	case c <- value:
	default:
	}
}

func (t *turn) report(update agent.Update) {
	if !t.host.config.Candid {
		update = t.discreet(update)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch u := update.(type) {
	case agent.Stored:
		t.result.Events, t.result.Usage = append(t.result.Events, u.Event), t.result.Usage.Plus(u.Event.Reply.Usage)
		for _, call := range u.Event.BlocksOf(agent.BlockCall) {
			t.undecided[call.CallID] = true
		}
	case agent.ApprovalNeeded:
		delete(t.undecided, u.Call.CallID)
		t.waiting = append(t.waiting, u.Call)
	case agent.CallStarted:
		delete(t.undecided, u.Call.CallID)
	case agent.CallEnded:
		delete(t.undecided, u.Result.CallID)
	case agent.CallProgress:
		if t.unpause != nil && u.Link == "" {
			return // It would be stale, and there is no end to it.
		}
	}
	e := invocation.EventOf(update)
	if e.Type == "" {
		return
	}
	t.queue = append(t.queue, e)
	if _, words := update.(agent.Delta); words {
		signal(t.news, struct{}{})
	} else {
		signal(t.urgent, struct{}{})
	}
}

// take moves the news to events. If that ends the response, its last event is Paused or End, and result is the turn so far.
func (t *turn) take(events []invocation.Event) (_ []invocation.Event, result *agent.Result, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	events, t.queue = t.queue, events[:0]
	switch so := t.result; {
	case t.ended:
		return append(events, invocation.Event{Type: invocation.End, Stop: so.Stop, Usage: so.Usage, Failure: invocation.FailureOf(t.err)}), new(so), t.err
	case len(t.waiting) > 0 && len(t.undecided) == 0 && t.ctx.Err() == nil:
		t.pause()
		return append(events, invocation.Event{Type: invocation.Paused, Waiting: slices.Clone(t.waiting)}), new(so), nil
	}
	return events, nil, nil
}

// pause needs t.mu. A host that is stopping takes no answer.
func (t *turn) pause() {
	timeout := time.AfterFunc(t.host.config.Limits.ApprovalTimeout, t.cancel)
	forgetDrain := context.AfterFunc(t.host.draining, t.cancel)
	t.unpause = func() {
		timeout.Stop()
		forgetDrain()
	}
}

// wake needs t.mu.
func (t *turn) wake() {
	if t.unpause != nil {
		t.unpause()
		t.unpause = nil
	}
}

// supersede cancels a paused turn, whose caller has moved on, and reports whether it did.
func (t *turn) supersede() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	paused := t.unpause != nil && t.ctx.Err() == nil
	if paused {
		t.cancel()
	}
	return paused
}

var errNotPaused = refusal{http.StatusConflict, "no turn of this session is paused for an approval", "if it has timed out, send another message to go on"}

// resume gives all of the answers or none, and makes the caller the turn's reader.
func (t *turn) resume(answers []invocation.Approval) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.unpause == nil || t.ctx.Err() != nil {
		return errNotPaused
	}
	left := slices.Clone(t.waiting)
	for _, a := range answers {
		i := slices.IndexFunc(left, func(call agent.Block) bool { return call.CallID == a.CallID })
		if i < 0 {
			return refusal{http.StatusConflict, "an answer is for a call that is not waiting", "answer each call of the pause once"}
		}
		left = slices.Delete(left, i, i+1)
	}
	t.waiting = left
	t.wake()
	for _, a := range answers {
		t.undecided[a.CallID] = true
		t.core.Answer(agent.Approval{CallID: a.CallID, Allow: a.Allow, ForSession: a.ForSession, Reason: a.Reason})
	}
	return nil
}
