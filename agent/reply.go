package agent

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	maxAttempts  = 5
	firstBackOff = 500 * time.Millisecond
	// densest is the fewest bytes a token that a turn tries before it gives a request up as too long.
	densest  = 0.7
	maxReply = 8 << 20
)

// NoticeDelta is how a [Model] tells the user of something, such as a file that it had to leave out.
// It has no Kind, so it is no part of the reply.
func NoticeDelta(text string) Delta { return Delta{Text: text} }

// answer gets the model's next reply and stores it, whole or not.
func (t *Turn) answer(ctx context.Context, step int) (Event, error) {
	for attempt := 1; ; {
		p := t.plan(ctx)
		if err := ctx.Err(); err != nil {
			return Event{}, err
		}
		t.report(Asking{
			Step: step, MaxSteps: t.w.settings.MaxSteps, Model: t.info.Name,
			Tokens: t.budget.tokens(p.size), Window: t.budget.window,
		})
		reply, d, err := t.stream(ctx, p)
		p.recipe.Reply = reply.ID
		t.sent = append(t.sent[:step-1], p)
		tooLong := errors.Is(err, ErrTooLong)
		switch {
		case tooLong && t.budget.bytesPerToken > densest:
			t.budget.bytesPerToken /= 1.5
		case tooLong:
			return reply, errors.Join(t.tooLong(), d.discard())
		case errors.Is(err, ErrTransient) && attempt < maxAttempts:
			if stopped := t.backOff(ctx, attempt, err); stopped != nil {
				return reply, errors.Join(stopped, t.keep(ctx, reply, d))
			}
			attempt++
		default:
			t.learn(p, reply.Reply.Usage)
			if keepErr := t.keep(ctx, reply, d); keepErr != nil {
				return reply, errors.Join(err, keepErr)
			}
			return reply, err
		}
		if err := d.discard(); err != nil {
			return reply, err
		}
	}
}

// stream makes one request. The reply holds what came, and the error says why that is not all.
func (t *Turn) stream(parent context.Context, p plan) (Event, *draft, error) {
	reply := t.newEvent(RoleAssistant, nil)
	reply.Reply = Reply{Model: t.info.Name, Window: t.budget.window, Replaces: t.replaces}
	d := newDraft(parent, t.w.Journal, reply)
	t.latestDraft.Store(d)

	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	silence := time.AfterFunc(t.w.settings.StartTimeout, func() { cancel(errSilent) })
	defer silence.Stop()

	var a Assembler
	var failure error
	begun, endPhase := false, t.timeline.begin(PhaseFirstToken, "")
	defer func() { endPhase() }()
	for delta, err := range t.model.Reply(ctx, p.request) {
		if failure = err; err != nil {
			break
		}
		if !begun {
			endPhase()
			begun, endPhase = true, t.timeline.begin(PhaseReply, "")
			for _, notice := range p.notices {
				t.tellOnce(string(t.session)+string(t.trace.Oldest), notice)
			}
		}
		if a.Add(delta); a.size > maxReply {
			failure = &Fault{What: fmt.Sprintf("the reply passed the limit of %d MiB", maxReply>>20), Fix: "ask for less", Err: ErrIncomplete}
			break
		}
		if delta.Kind != "" {
			d.add(delta)
			silence.Stop() // A slow reader of the reply is not a silent model.
			t.report(delta)
		} else {
			t.tellOnce(string(t.session), delta.Text)
		}
		if delta.Stop != "" {
			t.report(Answered{})
		}
		silence.Reset(t.w.settings.IdleTimeout)
	}

	switch {
	case a.Stop != "":
		failure = nil // Only the usage can be missing.
	case parent.Err() != nil:
		failure = parent.Err()
	case errors.Is(context.Cause(ctx), errSilent):
		failure = t.silent(begun)
	case failure == nil:
		failure = &Fault{What: "the reply was cut off before the model had finished", Fix: "try again", Err: ErrIncomplete}
	}
	reply.Blocks, reply.Reply.Stop, reply.Reply.Usage = a.Blocks(t.info.Name), stopReasonOf(a.Stop, failure), a.Usage
	if reply.Interrupted = failure != nil; reply.Reply.Stop == StopError {
		reply.Reply.Error = failure.Error()
	}
	return reply, d, failure
}

var errSilent = errors.New("the model went silent")

func (t *Turn) silent(begun bool) error {
	limit, key := t.w.settings.StartTimeout, "start_timeout"
	if begun {
		limit, key = t.w.settings.IdleTimeout, "idle_timeout"
	}
	return &Fault{
		What: fmt.Sprintf("the reply stalled: %s sent nothing for %v", t.info.Name, limit),
		Fix:  "try again, or raise " + key + " in the profile",
		Err:  ErrIncomplete,
	}
}

func (t *Turn) tooLong() error {
	fix := "send less, or choose a model with a larger window"
	if t.info.Window == t.info.MaxWindow {
		fix = "send less, or use a larger window (context_window in the profile, or another model)"
	}
	return &Fault{
		What: fmt.Sprintf("the message does not fit the context window of %d tokens, even with no history", t.budget.window),
		Fix:  fix,
		Err:  ErrTooLong,
	}
}

func (t *Turn) backOff(ctx context.Context, attempt int, cause error) error {
	wait := firstBackOff << (attempt - 1)
	wait += rand.N(wait / 2)
	t.report(Retrying{Attempt: attempt + 1, MaxAttempts: maxAttempts, Wait: wait, Err: cause})
	return sleep(ctx, wait)
}

// learn carries what the model counted over to later requests.
func (t *Turn) learn(p plan, usage Usage) {
	t.result.Usage = t.result.Usage.Plus(usage)
	if usage.Prompt() == 0 {
		return
	}
	t.w.mu.Lock()
	defer t.w.mu.Unlock()
	if t.w.model == t.model {
		t.w.bytesPerToken = max(densest, min(usualBytesPerToken, float64(p.size)/float64(usage.Prompt())))
		t.w.window = t.budget.window
	}
}

// keep moves a reply from the journal to memory. If memory refuses it, the journal keeps it for recovery.
func (t *Turn) keep(ctx context.Context, reply Event, d *draft) error {
	if len(reply.Blocks) > 0 || reply.Reply.Stop == StopGuardrail {
		if err := t.store(ctx, reply); err != nil {
			d.flush()
			return err
		}
		t.replaces = ""
	}
	return d.discard()
}
