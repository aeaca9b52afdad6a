package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// MaxInput is the most that one message of the user's may hold, in bytes.
const MaxInput = 32 << 20

// A Turn answers one message of the user's, calling the model and tools until the model is done.
type Turn struct {
	w       *Workspace
	session SessionID
	input   []Block
	retry   bool

	report    func(Update)
	witness   *witness
	approvals approvals
	result    Result

	latestDraft atomic.Pointer[draft]

	model    Model
	info     ModelInfo
	tools    map[string]Tool
	specs    []ToolSpec
	budget   budget
	history  history
	replaces EventID
	known    EventRef // what the search for hits left out
	hits     []Hit
	sent     []plan // the last attempt of each step
	timeline timeline
	trace    Trace
}

// NewTurn prepares to send a message. A session that does not exist yet starts with it.
func (w *Workspace) NewTurn(session SessionID, input ...Block) *Turn {
	t := &Turn{w: w, session: session, input: input}
	t.witness = t.newWitness()
	return t
}

// RetryTurn prepares to answer a session's last message again. The model keeps the results of the tools
// that have run, so none has to run twice; only its last words are replaced.
func (w *Workspace) RetryTurn(session SessionID) *Turn {
	t := w.NewTurn(session)
	t.retry = true
	return t
}

// Run does the turn, once, and calls report with one update at a time. The error is nil if the turn ended
// by itself; Result.Stop then says whether it is whole. Whatever was said is stored, also after an error.
func (t *Turn) Run(ctx context.Context, report func(Update)) (Result, error) {
	var reporting sync.Mutex
	t.report = func(u Update) {
		reporting.Lock()
		defer reporting.Unlock()
		t.witness.see(u)
		report(u)
	}
	t.timeline.began = time.Now()
	t.witness.begin(t.retry)
	err := Contain(func() error { return t.run(ctx) })
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	t.result.Stop = stopReasonOf(t.result.Stop, err)
	t.witness.end(t.result, err)
	t.tellLosses()
	return t.result, err
}

func stopReasonOf(stop StopReason, err error) StopReason {
	switch {
	case errors.Is(err, context.Canceled):
		return StopCancelled
	case err != nil:
		return StopError
	}
	return stop
}

func (t *Turn) run(ctx context.Context) error {
	if err := t.checkInput(); err != nil {
		return err
	}
	defer t.w.background.pause()()
	unlock, err := t.w.lock(t.session)
	if err != nil {
		return err
	}
	defer unlock()
	if t.w.Runner != nil {
		return t.runElsewhere(ctx)
	}
	if err := t.w.recoverSession(context.WithoutCancel(ctx), t.session); err != nil {
		return err
	}
	if !t.retry {
		if err := t.store(ctx, t.newEvent(RoleUser, t.input)); err != nil {
			return err
		}
	}

	t.w.mu.Lock()
	t.model, t.budget.bytesPerToken = t.w.model, t.w.bytesPerToken
	t.w.mu.Unlock()
	if err := t.prepare(ctx); err != nil {
		return err
	}
	err = t.loop(ctx)
	if traceErr := t.saveTrace(ctx, stopReasonOf(t.result.Stop, err)); err == nil {
		return traceErr
	}
	return err
}

func (t *Turn) checkInput() error {
	size := 0
	for _, b := range t.input {
		size += len(b.Text) + len(b.Data)
	}
	if size > MaxInput {
		return &Fault{What: fmt.Sprintf("the message is over the limit of %d MiB", MaxInput>>20), Fix: "send a part of it", Err: ErrTooLong}
	}
	if !t.retry && !slices.ContainsFunc(t.input, func(b Block) bool { return !blank(b.Text) || len(b.Data) > 0 }) {
		return &Fault{What: "the message is empty", Fix: "type something to send"}
	}
	return nil
}

func (t *Turn) loop(ctx context.Context) error {
	for step := 1; step <= t.w.settings.MaxSteps; step++ {
		reply, err := t.answer(ctx, step)
		if err != nil {
			return err
		}
		t.result.Stop = reply.Reply.Stop
		calls := reply.BlocksOf(BlockCall)
		if len(calls) > 0 {
			if err := t.runCalls(ctx, calls, reply.Reply.Stop); err != nil {
				return err
			}
		}
		if !reply.Reply.Stop.Whole() {
			t.report(Notice{reply.Reply.Stop.Explanation()})
			return nil
		}
		if len(calls) == 0 {
			if blank(reply.Text()) {
				t.report(Notice{"The model finished without an answer. Retry, or ask in other words."})
			}
			return nil
		}
	}
	t.result.Stop = StopStepLimit
	t.report(Notice{fmt.Sprintf("The turn stopped after %d steps with the model still calling tools. "+
		"Send a message to go on, or raise max_steps in the profile.", t.w.settings.MaxSteps)})
	return nil
}

// Explanation says why a reply that is not whole ended, and what to do.
func (r StopReason) Explanation() string {
	switch r {
	case StopMaxTokens:
		return "The reply was cut short at the model's limit of tokens. Ask it to go on."
	case StopWindow:
		return "The reply was cut short by the context window. Ask it to go on, or raise context_window in the profile."
	case StopGuardrail:
		return "A guardrail blocked this exchange. It is left out of later requests."
	case StopFiltered:
		return "The provider's content filter stopped the reply. Ask in other words."
	default:
		return fmt.Sprintf("The model stopped early, with the reason %q. Retry, or ask in other words.", r)
	}
}

func (t *Turn) newEvent(role Role, blocks []Block) Event {
	return Event{ID: NewEventID(), Session: t.session, Time: now(), Message: Message{role, blocks}}
}

// store commits an event even if the turn is cancelled.
func (t *Turn) store(ctx context.Context, e Event) error {
	end := t.timeline.begin(PhaseWrite, string(e.Role))
	err := t.w.Memory.Append(context.WithoutCancel(ctx), e)
	if end(); err != nil {
		return err
	}
	t.result.Events = append(t.result.Events, e)
	t.history.current = append(t.history.current, e)
	t.report(Stored{e})
	return nil
}

// tellOnce gives a notice unless this workspace has given it before, about the same subject.
func (t *Turn) tellOnce(subject, notice string) {
	if notice != "" && t.w.isNews(subject, notice) {
		t.report(Notice{notice})
	}
}

// now is as precise as every store.
func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
