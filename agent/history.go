package agent

import (
	"cmp"
	"context"
	"iter"
	"slices"
)

// An exchange is a message of the user's and all that followed until the next, oldest first.
type exchange []Event

func (x exchange) messages() []Message {
	messages := make([]Message, len(x))
	for i, e := range x {
		messages[i] = e.Message
	}
	return messages
}

// past returns the exchange as a later turn sends it: without the thinking that no provider wants back.
func (x exchange) past(resultLimit int) []Message {
	messages, _ := shortenResults(x.messages(), resultLimit)
	unwanted := func(b Block) bool { return b.Kind == BlockReasoning && !b.sealed() }
	for i, m := range messages {
		if slices.ContainsFunc(m.Blocks, unwanted) {
			messages[i].Blocks = slices.DeleteFunc(slices.Clone(m.Blocks), unwanted)
		}
	}
	return messages
}

// exchanges groups events that come newest first. It leaves out the replies that a retry replaced, and past
// exchanges that a guardrail blocked: it checks the whole request, so they would block every later turn.
func exchanges(events iter.Seq2[Event, error]) iter.Seq2[exchange, error] {
	return func(yield func(exchange, error) bool) {
		var x exchange
		replaced, past := map[EventID]bool{}, false
		for e, err := range events {
			if err != nil {
				yield(nil, err)
				return
			}
			if e.Reply.Replaces != "" {
				replaced[e.Reply.Replaces] = true
			}
			if replaced[e.ID] || e.Role == RoleOther {
				continue
			}
			if x = append(x, e); e.Role == RoleUser && len(e.BlocksOf(BlockResult)) == 0 {
				slices.Reverse(x)
				if blocked := past && x[len(x)-1].Reply.Stop == StopGuardrail; !blocked && !yield(x, nil) {
					return
				}
				x, past = nil, true
			}
		}
	}
}

// history is the part of a session that a turn may send.
type history struct {
	current exchange
	older   []exchange // newest first
	more    bool       // there are exchanges that were too many to read
	skipped []EventID  // messages that were too long to answer
}

// readHistory reads only as far back as the budget could reach.
func (w *Workspace) readHistory(ctx context.Context, id SessionID, b budget) (h history, _ error) {
	room := b.prompt() - b.recall()
	for x, err := range exchanges(w.newestFirst(ctx, id)) {
		if err != nil {
			return h, err
		}
		size := sizeOfMessages(x.past(b.result()))
		switch {
		case h.current == nil:
			h.current = x
		case len(x) == 1 && size > b.prompt():
			h.skipped = append(h.skipped, x[0].ID) // It must not take all that came before with it.
		case size > room:
			h.more = true
			return h, nil
		default:
			h.older, room = append(h.older, x), room-size
		}
	}
	return h, nil
}

// fit chooses the newest whole exchanges that fit in room bytes. Servers cache a prompt by its start, so a
// cut stays at lastCut for as long as it can, and leaves room to grow when it has to move.
func (h history) fit(b budget, room int, lastCut EventID) (kept []exchange, dropped bool) {
	var roomy, sticky, size int
	for i, x := range h.older {
		if size += sizeOfMessages(x.past(b.result())); size > room {
			dropped = true
			break
		}
		if size <= room*3/4 || i == 0 {
			roomy = i + 1
		}
		if x[0].ID == lastCut && size >= room/2 {
			sticky = i + 1
		}
	}
	if !dropped && !h.more {
		return h.older, false
	}
	return h.older[:cmp.Or(sticky, roomy)], true
}

// compose makes a request from a turn's own exchange, older ones newest first, and the recalled block.
func compose(r Recipe, setup Setup, model string, current exchange, older []exchange, recalled string) Request {
	var messages []Message
	for _, x := range slices.Backward(older) {
		messages = append(messages, x.past(r.PastResultLimit)...)
	}
	own, _ := shortenResults(current.messages(), r.ResultLimit)
	if recalled != "" {
		own[0].Blocks = slices.Concat([]Block{TextBlock(recalled)}, own[0].Blocks)
	}
	info := ModelInfo{Name: model, Tools: len(setup.Tools) > 0, Vision: setup.Vision}
	return Request{System: setup.System, Tools: setup.Tools, Window: r.Window, Messages: ValidHistory(append(messages, own...), info)}
}
