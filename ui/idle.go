package ui

import (
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	// idleAfter is how long nothing must happen before memory is given back.
	idleAfter = 400 * time.Millisecond
	// worthFreeing is how much must have been allocated since the last time, so that a pause in typing costs nothing.
	worthFreeing = 3 << 20
)

// An idler gives unused memory back to the system once after each spell of work. Go would keep it for minutes,
// and a chat is left open all day.
type idler struct {
	timer *time.Timer
	freed atomic.Uint64 // the bytes ever allocated, at the last time
}

func newIdler() *idler {
	i := &idler{}
	i.timer = time.AfterFunc(idleAfter, i.free)
	return i
}

func (i *idler) busy() { i.timer.Reset(idleAfter) }

func (i *idler) stop() { i.timer.Stop() }

func (i *idler) free() {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	allocated, live := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	// A collection costs as much as is live, so a large session waits for more garbage.
	if allocated-i.freed.Load() >= max(worthFreeing, live/2) {
		i.freed.Store(allocated)
		debug.FreeOSMemory()
	}
}
