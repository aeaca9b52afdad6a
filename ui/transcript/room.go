package transcript

// A room is blank space below the newest message. A sent message rises to make it, so that the reply is written
// into text that stands still. That is easier to read, and a frame then changes a row or two, not all of them.
type room int

const (
	noRoom room = iota
	roomWanted
	roomKept
)

// minRoomyHeight is the lowest view that can spare half of its rows.
const minRoomyHeight = 12

// aboveRoom returns what is in a view that follows, or nil once the conversation has reached its bottom again.
func (m *Model) aboveRoom(height int) []span {
	if m.room == noRoom {
		return nil
	}
	spans, more := m.forward(m.top, height)
	shown := 0
	for _, s := range spans {
		shown += s.count
	}
	switch {
	case m.room == roomWanted && shown > height*2/3, !more && shown <= height/3:
		m.top = m.back(m.end(), (height+1)/2)
		spans, _ = m.forward(m.top, height)
	case more:
		m.room = noRoom
		return nil
	}
	m.room = roomKept
	return spans
}
