package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// cancelGrace is how long a cancelled tool has to say how far it got.
const cancelGrace = 500 * time.Millisecond

// offerTools collects the next step's tools. Denied ones are known, to be refused by name, but not offered.
// Of two with one name the first stands, so nothing replaces a built-in tool.
func (t *Turn) offerTools(ctx context.Context) {
	if !t.info.Tools {
		t.tellOnce("", fmt.Sprintf("%s cannot call tools, so they are off. Chat and recall still work.", t.info.Name))
		return
	}
	tools := t.w.memoryTools()
	for _, box := range t.w.Toolboxes {
		tools = append(tools, box.Tools(ctx)...)
	}
	t.tools, t.specs = make(map[string]Tool, len(tools)), nil
	for _, tool := range tools {
		if _, taken := t.tools[tool.Name]; taken {
			continue
		}
		if t.readsArtifacts(tool.Name) {
			continue // No other tool may take the name that needs no approval.
		}
		t.tools[tool.Name] = tool
		if t.w.settings.Policy.Verdict(tool.Name) != VerdictDeny {
			t.specs = append(t.specs, tool.ToolSpec)
		}
	}
	t.offerArtifactTool()
}

// runCalls runs a reply's calls at once and stores their results as one event, in call order.
// Throughout, the journal holds what is true of each call should the process die.
func (t *Turn) runCalls(ctx context.Context, calls []Block, stop StopReason) error {
	lasting := context.WithoutCancel(ctx)
	event := t.newEvent(RoleTool, nil)
	note := func(results ...Block) error {
		noted := event
		noted.Blocks = results
		return t.w.Journal.Note(lasting, Note{Event: noted})
	}
	results := make([]Block, len(calls))
	for i, call := range calls {
		results[i] = resultFor(call, OutcomeCancelled, "Not run: alcove stopped before this call started.")
	}
	if err := note(results...); err != nil {
		return err
	}

	var running sync.WaitGroup
	shown, bugs := make([]Block, len(calls)), make([]error, len(calls))
	for i, call := range calls {
		results[i] = resultFor(call, OutcomeUnknown, unknownOutcome) // It stands if there is a bug.
		running.Go(func() {
			bugs[i] = Contain(func() error {
				results[i], shown[i] = t.shelve(ctx, t.settle(ctx, call, stop, note), t.budget.share(len(calls)))
				if len(calls) > 1 {
					_ = note(results[i]) // The journal still says "unknown", and the event below has the result.
				}
				t.report(CallEnded{results[i]})
				return nil
			})
		})
	}
	running.Wait()

	event.Blocks = results
	if err := t.store(ctx, event); err != nil {
		return errors.Join(err, note(results...))
	}
	t.history.current[len(t.history.current)-1].Blocks = shown
	if err := cmp.Or(t.w.Journal.ClearNotes(lasting, t.session), cmp.Or(bugs...)); err != nil {
		return err
	}
	t.offerTools(ctx) // A call may have brought new tools, as a search for them does.
	return ctx.Err()
}

// settle gives one call its result, by running it if it may run.
func (t *Turn) settle(ctx context.Context, call Block, stop StopReason, note func(...Block) error) Block {
	tool, known := t.tools[call.Name]
	switch {
	case !stop.Whole():
		return resultFor(call, OutcomeFailed, fmt.Sprintf("Not run: the reply that made this call ended with %q.", stop))
	case !known:
		return resultFor(call, OutcomeFailed, fmt.Sprintf("Not run: there is no tool named %q.", call.Name))
	case call.Input == nil:
		return resultFor(call, OutcomeFailed, "Not run: the input is not a JSON object.")
	}
	var refusal string
	if !t.readsArtifacts(call.Name) {
		refusal = t.permit(ctx, call)
	}
	switch {
	case ctx.Err() != nil:
		return resultFor(call, OutcomeCancelled, "Not run: the user stopped the turn.")
	case refusal != "":
		return resultFor(call, OutcomeDenied, refusal)
	}
	if err := note(resultFor(call, OutcomeUnknown, unknownOutcome)); err != nil {
		return resultFor(call, OutcomeFailed, fmt.Sprintf("Not run: %v.", err))
	}
	t.report(CallStarted{call})
	start := time.Now()
	defer t.timeline.begin(PhaseTool, call.Name)()
	report, silence := t.progressOf(call)
	defer silence()
	outcome, out, err := runTool(ctx, tool, Call{Input: call.Input, Turn: t.trace.Input, Report: report})
	if failure, ok := errors.AsType[storeFailure](err); ok {
		t.tellOnce(string(t.trace.Input.ID), fmt.Sprintf("%s failed: %v.", call.Name, failure.cause))
	}
	result := resultFor(call, outcome, out.Text)
	result.Elapsed, result.Attachments = time.Since(start), out.Attachments
	return result
}

// progressOf passes on a call's progress until it is silenced, as a tool may outlive its call.
func (t *Turn) progressOf(call Block) (report func(CallProgress), silence func()) {
	var mu sync.Mutex
	ended := false
	report = func(p CallProgress) {
		mu.Lock()
		defer mu.Unlock()
		if p.CallID = call.CallID; !ended {
			t.report(p)
		}
	}
	return report, func() {
		mu.Lock()
		defer mu.Unlock()
		ended = true
	}
}

// runTool returns soon after ctx ends, even if the tool does not.
func runTool(ctx context.Context, tool Tool, call Call) (Outcome, Output, error) {
	var out Output
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the tool crashed: %v", cause)
			}
			done <- err
		}()
		out, err = tool.Run(ctx, call)
	}()

	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		select {
		case err = <-done:
		case <-time.After(cancelGrace):
			err = ctx.Err()
		}
	}
	switch {
	case err == nil:
		return OutcomeOK, out, nil
	case ctx.Err() != nil:
		return OutcomeCancelled, Output{Text: "Cancelled by the user while it ran. It may have taken effect."}, nil
	case errors.Is(err, ErrDenied):
		return OutcomeDenied, Output{Text: err.Error()}, err
	}
	return OutcomeFailed, Output{Text: err.Error()}, err
}
