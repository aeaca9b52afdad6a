package sqlite

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"alcove/agent"
)

const (
	// maxDecodedBytes is about the history that fills a window of 200,000 tokens.
	maxDecodedBytes = 1 << 20
	maxDecodedBody  = maxDecodedBytes / 16
)

// decodedEvents spares each turn, and each refresh of a pane, from parsing the same history again.
// The key is the stored JSON itself, so no write by any process can make an entry wrong.
type decodedEvents struct {
	mu     sync.Mutex
	events map[string]agent.Event
	size   int
}

// decode returns an event whose blocks and metadata the caller may change, but not the bytes in a block.
func (d *decodedEvents) decode(body string) (agent.Event, error) {
	d.mu.Lock()
	e, known := d.events[body]
	d.mu.Unlock()
	if !known {
		if err := json.Unmarshal([]byte(body), &e); err != nil || len(body) > maxDecodedBody {
			return e, err
		}
		d.keep(body, e)
	}
	e.Blocks, e.Metadata = slices.Clone(e.Blocks), maps.Clone(e.Metadata)
	for i := range e.Blocks {
		e.Blocks[i].Attachments = slices.Clone(e.Blocks[i].Attachments)
	}
	return e, nil
}

func (d *decodedEvents) keep(body string, e agent.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.events == nil || d.size+len(body) > maxDecodedBytes {
		d.events, d.size = map[string]agent.Event{}, 0
	}
	d.events[body] = e
	d.size += len(body)
}

func (d *decodedEvents) forget() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.events = nil
}
