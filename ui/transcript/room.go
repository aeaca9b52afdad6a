package transcript

// A room is blank space below the newest message. A sent message rises to make it, so that the reply is written
// into text that stands still. That is easier to read, and a frame then changes a row or two, not all of them.
type room struct {
	asked bool  // for the user's next message
	sent  *item // that message, until it has been placed
	kept  bool
}

// minRoomyHeight is the lowest view that has rows to spare.
const minRoomyHeight = 12

// MakeRoom has the user's next message rise, if it is near the bottom. It is for one that is sent at once:
// above a queued one is a reply that the user has yet to read.
func (m *Model) MakeRoom() { m.room.asked = m.height >= minRoomyHeight }

func (r *room) offer(sent []*item) {
	if r.asked && len(sent) > 0 {
		r.sent = sent[0]
	}
	r.asked = false
}

// aboveRoom returns what is in a view that follows, or nil once the conversation has reached its bottom again.
func (m *Model) aboveRoom(height int) []span {
	if sent := m.room.sent; sent != nil && sent.linked {
		start := position{item: sent}
		if upper, _ := m.forward(m.top, height*2/3); !covers(upper, m.back(start, 1)) {
			m.top = m.back(start, height/3)
		}
		m.room.kept = true
	}
	if m.room.sent = nil; !m.room.kept {
		return nil
	}
	spans, more := m.forward(m.top, height)
	if _, filled := m.forward(m.top, height/4); more || !filled {
		m.room.kept = false
		return nil
	}
	return spans
}
