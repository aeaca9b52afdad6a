package agent

import (
	"context"
	"sync"
	"time"
)

// noteInterval is the most of a reply that the death of the process can lose.
const noteInterval = 200 * time.Millisecond

// A draft writes a reply in progress to the journal, in batches and off the stream's path.
type draft struct {
	ctx     context.Context
	journal Journal
	event   Event

	writing sync.Mutex // held across a write, so that batches stay in order
	noted   bool

	mu      sync.Mutex
	pending Assembler
	timer   *time.Timer
}

func newDraft(ctx context.Context, journal Journal, reply Event) *draft {
	return &draft{ctx: context.WithoutCancel(ctx), journal: journal, event: reply}
}

func (d *draft) add(delta Delta) {
	if delta.Kind == BlockCall {
		return // An unfinished reply's calls never count.
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pending.Add(delta); d.timer == nil {
		d.timer = time.AfterFunc(noteInterval, d.flush)
	}
}

// NoteNow has the reply so far written to the journal at once, and does not wait for that. A screen calls it as it
// starts to draw those words, which takes longer, so that a crash does not lose what the user has seen.
func (t *Turn) NoteNow() {
	d := t.latestDraft.Load()
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.timer != nil && d.timer.Stop() {
		d.timer.Reset(0)
	}
}

func (d *draft) take() []Delta {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.timer != nil {
		d.timer.Stop()
	}
	pending := d.pending.deltas()
	d.pending, d.timer = Assembler{}, nil
	return pending
}

func (d *draft) flush() {
	d.writing.Lock()
	defer d.writing.Unlock()
	pending := d.take()
	if len(pending) == 0 {
		return
	}
	if Contain(func() error { return d.journal.Note(d.ctx, Note{d.event, pending}) }) != nil {
		// The next batch tries again. If the fault lasts, storing the reply reports it.
		d.mu.Lock()
		defer d.mu.Unlock()
		pending, d.pending = append(pending, d.pending.deltas()...), Assembler{}
		for _, delta := range pending {
			d.pending.Add(delta)
		}
		return
	}
	d.noted = true
}

// discard takes the reply out of the journal.
func (d *draft) discard() error {
	d.writing.Lock()
	defer d.writing.Unlock()
	if d.take(); !d.noted {
		return nil
	}
	return d.journal.ClearNotes(d.ctx, d.event.Session)
}
