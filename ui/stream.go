package ui

import (
	"runtime"
	"strings"
	"sync"
	"time"

	"alcove/agent"
)

// A stream collects a turn's updates, and wakes the screen only when they are worth a frame.
type stream struct {
	urgent chan struct{}

	mu      sync.Mutex
	pending batch
	words   strings.Builder // that follow those of the last pending update
	flowing bool            // the last batch ended in the middle of a reply
	takenAt time.Time
	stored  bool
}

// A batch is what a turn has reported since the last one.
type batch struct {
	updates []agent.Update
	ended   bool
	err     error
}

func newStream() *stream { return &stream{urgent: make(chan struct{}, 1), takenAt: time.Now()} }

// put never blocks. All but the middle of a reply is urgent: its first words, its end, and any other news.
func (s *stream) put(u agent.Update) {
	s.add(u)
	if _, ok := u.(agent.Answered); ok {
		runtime.Gosched() // The end is drawn before the reply is indexed, even if no other core is free.
	}
}

func (s *stream) add(u agent.Update) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if words, ok := s.continuation(u); ok {
		s.words.WriteString(words)
	} else {
		s.joinWords()
		s.pending.updates = append(s.pending.updates, u)
	}
	if _, ok := u.(agent.Stored); ok {
		s.stored = true
	}
	// A tool may report progress very often, so that waits for the next frame.
	if _, progress := u.(agent.CallProgress); !progress && (!s.flowing || !midReply(u)) {
		s.wake()
	}
}

// continuation returns the words of an update that does no more than add to the last pending one.
func (s *stream) continuation(u agent.Update) (string, bool) {
	if len(s.pending.updates) == 0 {
		return "", false
	}
	last, lastOK := onlyWords(s.pending.updates[len(s.pending.updates)-1])
	next, nextOK := onlyWords(u)
	return next.Text, lastOK && nextOK && next.Index == last.Index && next.Kind == last.Kind
}

func (s *stream) joinWords() {
	if s.words.Len() == 0 {
		return
	}
	last := &s.pending.updates[len(s.pending.updates)-1]
	delta := (*last).(agent.Delta)
	delta.Text += s.words.String()
	*last = delta
	s.words.Reset()
}

func midReply(u agent.Update) bool {
	delta, ok := u.(agent.Delta)
	return ok && delta.Stop == ""
}

func (s *stream) end(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending.ended, s.pending.err = true, err
	s.wake()
}

func (s *stream) wake() {
	select {
	case s.urgent <- struct{}{}:
	default:
	}
}

// wait returns when something is urgent, or when the last batch is older than pace while words flow, or else rest.
func (s *stream) wait(pace, rest time.Duration) {
	for {
		s.mu.Lock()
		left := rest - time.Since(s.takenAt)
		if s.flowing {
			left += pace - rest
		}
		s.mu.Unlock()
		if left <= 0 {
			return
		}
		select {
		case <-s.urgent:
			return
		case <-time.After(left):
		}
	}
}

func (s *stream) take() batch {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.joinWords()
	b := s.pending
	s.pending, s.takenAt = batch{}, time.Now()
	s.flowing = len(b.updates) > 0 && midReply(b.updates[len(b.updates)-1])
	return b
}

func (s *stream) anyStored() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stored
}

func onlyWords(u agent.Update) (agent.Delta, bool) {
	d, ok := u.(agent.Delta)
	words := d.Kind == agent.BlockText || d.Kind == agent.BlockReasoning
	return d, ok && words && d.Signature == "" && d.Redacted == nil && d.Stop == "" && d.Usage == agent.Usage{}
}

// pace is the time between frames of a flowing reply. Bubble Tea parses and compares every cell of the rows
// that scroll, so a larger screen is drawn less often, for the same share of a core.
func pace(width, height int) time.Duration {
	const perCell = 12 * time.Microsecond
	return min(max(time.Duration(width*height)*perCell, time.Second/30), time.Second/15)
}
