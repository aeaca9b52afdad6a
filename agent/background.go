package agent

import (
	"context"
	"sync"
	"time"
)

// quietPeriod is how long the user must have left the model alone before background work takes it.
const quietPeriod = time.Second

// Activity is the state of background work. The zero value means idle and well.
type Activity struct {
	Progress Progress // Label is empty when nothing runs
	Err      error    // why the last run stopped; it runs again after the next turn
}

// Extract runs pending extraction to its end, then indexes what is new.
func (w *Workspace) Extract(ctx context.Context, report func(Progress)) (done Extracted, err error) {
	if w.Extractor != nil {
		w.mu.Lock()
		model, window := w.model, w.window
		w.mu.Unlock()
		if name := w.settings.ExtractionModel; name != "" && name != w.settings.Model {
			model, window = w.Models.Model(name), 0
		}
		if done, err = w.Extractor.Extract(ctx, model, window, report); err != nil {
			return done, err
		}
	}
	return done, w.Memory.Index(ctx, report)
}

// StartBackground extracts and indexes from now on, whenever no turn is running. report is called from
// another goroutine and must not block.
func (w *Workspace) StartBackground(report func(Activity)) {
	w.background.start(func(ctx context.Context) {
		err := Contain(func() error {
			_, err := w.Extract(ctx, func(p Progress) { report(Activity{Progress: p}) })
			return err
		})
		if ctx.Err() != nil {
			err = nil
		}
		report(Activity{Err: err})
	})
}

// WakeBackground has background work run again soon, as after a download or [Extractor.Requeue].
func (w *Workspace) WakeBackground() { w.background.pause()() }

// background runs a job once after each spell of activity, and no timer in between.
type background struct {
	mu      sync.Mutex
	job     func(context.Context)
	paused  int
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (b *background) start(job func(context.Context)) {
	defer b.pause()()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.job = job
}

// pause cancels the job. It starts again when every pause has been resumed.
func (b *background) pause() (resume func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.paused++; b.cancel != nil {
		b.cancel()
	}
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.paused--; b.paused > 0 || b.job == nil {
			return
		}
		ctx, cancel := context.WithCancel(context.Background())
		b.cancel = cancel
		job := b.job
		b.running.Go(func() {
			if sleep(ctx, quietPeriod) == nil {
				job(ctx)
			}
		})
	}
}

func (b *background) stop() {
	b.pause()
	b.running.Wait()
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
