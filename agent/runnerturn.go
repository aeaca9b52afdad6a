package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A relay shows a remote agent's turn, and keeps a copy of it unless the agent shares the profile's memory.
type relay struct {
	*Turn
	ctx     context.Context
	remote  RunnerInfo
	answers chan Approval
	asking  sync.WaitGroup
	silence *time.Timer
	waiting atomic.Int32 // calls that are with the user

	open     []Block // the calls that have no stored result
	results  []Block // those of their results that are known
	reply    Event   // the one in progress
	parts    Assembler
	draft    *draft
	midReply bool
}

func (t *Turn) runElsewhere(parent context.Context) error {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	r := &relay{Turn: t, ctx: ctx, remote: t.w.Runner.Describe(), answers: make(chan Approval)}
	prompt, err := r.prompt()
	if err != nil {
		return err
	}
	if err := t.w.recoverSession(context.WithoutCancel(ctx), t.session); err != nil {
		return err
	}
	if err := r.record(t.newEvent(RoleUser, []Block{TextBlock(prompt)})); err != nil {
		return err
	}
	r.beginReply(r.remote.Name)
	t.report(Asking{Step: 1, MaxSteps: 1, Model: r.remote.Name})

	r.silence = time.AfterFunc(t.w.settings.StartTimeout, func() {
		if r.waiting.Load() == 0 {
			cancel(errSilent)
		}
	})
	defer r.silence.Stop()
	turn := RemoteTurn{Session: t.session, Prompt: prompt, Answers: r.answers}
	if t.witness != nil {
		turn.Span = t.witness.turn.Root()
	}
	t.result.Stop, err = t.w.Runner.Run(ctx, turn, r.take)
	cancel(nil)
	r.asking.Wait()
	switch {
	case err == nil:
	case parent.Err() != nil:
		err = parent.Err()
	case errors.Is(context.Cause(ctx), errSilent):
		t.info.Name = r.remote.Name
		err = t.silent(r.midReply)
	}
	if keepErr := r.keepRest(err); keepErr != nil {
		return errors.Join(err, keepErr)
	}
	return err
}

// prompt returns the words to send. A retry sends the last message again, as an agent has no other way to be asked.
func (r *relay) prompt() (string, error) {
	if slices.ContainsFunc(r.input, func(b Block) bool { return b.Kind != BlockText }) {
		return "", &Fault{What: "a remote agent takes only text", Fix: "send the message without its files"}
	}
	if !r.retry {
		return Message{Blocks: r.input}.Text(), nil
	}
	if last := r.w.Runner.LastPrompt(r.session); last != "" {
		return last, nil
	}
	for x, err := range exchanges(r.w.newestFirst(r.ctx, r.session)) {
		if err != nil {
			return "", err
		}
		return x[0].Text(), nil
	}
	return "", &Fault{What: "this session has no message to send again", Fix: "type something to send", Err: ErrNotFound}
}

func (r *relay) beginReply(model string) {
	r.reply, r.parts = r.newEvent(RoleAssistant, nil), Assembler{}
	r.reply.Reply.Model = cmp.Or(model, r.remote.Name)
	r.draft = newDraft(r.ctx, r.w.Journal, r.reply)
	r.latestDraft.Store(r.draft)
}

func (r *relay) take(u Update) error {
	r.silence.Stop() // A slow reader is not a silent agent.
	delta, isDelta := u.(Delta)
	r.midReply = isDelta && r.parts.Stop == "" && delta.Stop == ""
	defer func() {
		if r.midReply {
			r.silence.Reset(r.w.settings.IdleTimeout)
		} else {
			r.silence.Reset(r.w.settings.StartTimeout) // It may be running a tool.
		}
	}()

	switch u := u.(type) {
	case Delta:
		if r.parts.Add(u); r.parts.size > maxReply {
			return &Fault{What: fmt.Sprintf("the reply passed the limit of %d MiB", maxReply>>20), Fix: "ask for less", Err: ErrIncomplete}
		}
		if u.Kind == "" {
			return nil
		}
		if !r.remote.SharesMemory {
			r.draft.add(u)
		}
	case Asking:
		if err := r.draft.discard(); err != nil {
			return err
		}
		r.beginReply(u.Model)
	case Stored:
		return r.complete(u.Event)
	case ApprovalNeeded:
		r.asking.Go(func() { r.approve(u.Call) })
		return nil
	case CallEnded:
		r.results = append(r.results, u.Result)
	}
	r.report(u)
	return nil
}

// approve puts a remote call to the profile's policy and the user, like one of this process.
func (r *relay) approve(call Block) {
	if r.w.settings.Policy.Verdict(call.Name) == VerdictDeny {
		r.witness.forbade(call)
	}
	r.waiting.Add(1)
	refusal := r.permit(r.ctx, call)
	r.silence.Reset(r.w.settings.StartTimeout)
	r.waiting.Add(-1)
	if r.ctx.Err() != nil {
		return // No answer is not consent.
	}
	reason := strings.TrimLeft(strings.TrimPrefix(refusal, "Denied by the user"), ".: ") // The agent says that itself.
	select {
	case r.answers <- Approval{CallID: call.CallID, Allow: refusal == "", Reason: reason}:
	case <-r.ctx.Done():
	}
}

func (r *relay) complete(e Event) error {
	if e.Session, e.Time = r.session, cmp.Or(e.Time, now()); e.Role != RoleAssistant {
		r.open, r.results = nil, nil
		e.ID = cmp.Or(e.ID, NewEventID())
		return r.record(e)
	}
	if err := r.closeCalls(); err != nil {
		return err
	}
	if !r.remote.SharesMemory || e.ID == "" {
		e.ID = r.reply.ID // The journal's notes have this one.
	}
	e.Reply.Model = cmp.Or(e.Reply.Model, r.reply.Reply.Model)
	r.open, r.result.Usage = e.BlocksOf(BlockCall), r.result.Usage.Plus(e.Reply.Usage)
	if err := r.record(e); err != nil {
		return err
	}
	err := r.draft.discard()
	r.beginReply(e.Reply.Model)
	return err
}

func (r *relay) record(e Event) error {
	if !r.remote.SharesMemory {
		return r.store(r.ctx, e)
	}
	r.result.Events = append(r.result.Events, e)
	r.report(Stored{e})
	return nil
}

// closeCalls gives results to the calls for which the agent has stored none.
func (r *relay) closeCalls() error {
	if len(r.open) == 0 {
		return nil
	}
	results := make([]Block, len(r.open))
	for i, call := range r.open {
		if known := slices.IndexFunc(r.results, func(b Block) bool { return b.CallID == call.CallID }); known >= 0 {
			results[i] = r.results[known]
			continue
		}
		results[i] = resultFor(call, OutcomeUnknown, "The remote agent did not say how this call ended.")
		r.report(CallEnded{results[i]})
	}
	return r.complete(r.newEvent(RoleTool, results))
}

// keepRest records what the agent left unfinished.
func (r *relay) keepRest(failure error) error {
	if err := r.closeCalls(); err != nil {
		return err
	}
	r.parts.Stop = "" // Its calls never count.
	rest := r.reply
	if rest.Blocks = r.parts.Blocks(rest.Reply.Model); len(rest.Blocks) == 0 {
		return r.draft.discard()
	}
	if rest.Interrupted, rest.Reply.Stop = failure != nil, stopReasonOf(r.result.Stop, failure); rest.Reply.Stop == StopError && failure != nil {
		rest.Reply.Error = failure.Error()
	}
	err := r.complete(rest)
	if err != nil {
		r.draft.flush()
	}
	return err
}
