// Package transcript shows a conversation, at a cost that depends on the size of the view and not on its length.
//
// The conversation is a list of items, and an item is a row of pieces of bounded size. The view is anchored to a line
// of a piece and draws outward from there, so nothing is ever measured as a whole.
package transcript

import (
	"time"

	"alcove/agent"
	"alcove/ui/markdown"
	"alcove/ui/theme"
)

// A Model is the transcript of one session. It does no I/O and must be used from one goroutine.
type Model struct {
	list
	messages map[agent.EventID]*message
	replaced map[agent.EventID]bool
	calls    map[string]*item // cards that no stored result has answered, by call id
	orphans  map[string]*item // cards whose call is not held, by call id
	more     bool             // older events exist
	complete bool             // the oldest page has arrived
	turn     turn
	now      time.Time

	width, height int
	top           position // of the view; while following, as it was last drawn
	following     bool
	room          room
	upward        bool // the last scroll was toward older messages
	bookmark      *bookmark
	goal          goal

	focused  bool
	selected *item
	search   search
	copied   codeCursor

	ink       inks
	renderer  *markdown.Renderer
	documents map[*item]*markdown.Document
	wrapped   map[wrapKey][]string
	fitted    map[fitKey]string
	frame     []string // nil once anything has changed
	animated  bool     // the frame shows a spinner
}

// New returns an empty transcript that follows the newest message.
func New(t theme.Theme) *Model {
	m := &Model{
		messages: map[agent.EventID]*message{}, replaced: map[agent.EventID]bool{},
		calls: map[string]*item{}, orphans: map[string]*item{},
		documents: map[*item]*markdown.Document{}, wrapped: map[wrapKey][]string{},
		fitted: map[fitKey]string{}, following: true,
	}
	m.SetTheme(t)
	return m
}

// SetTheme changes the colours.
func (m *Model) SetTheme(t theme.Theme) {
	m.ink, m.renderer, m.frame = newInks(t), markdown.New(t), nil
	clear(m.documents)
}

// SetFocused says whether the transcript has the keyboard. Only then is a message selected.
func (m *Model) SetFocused(focused bool) {
	if focused != m.focused {
		m.focused, m.frame = focused, nil
		m.search.typing = m.search.typing && focused
	}
}

// Empty reports whether there is nothing to show, not even a notice.
func (m *Model) Empty() bool { return m.first == nil }

// Notice adds a remark that is not part of the stored conversation.
func (m *Model) Notice(text string) { m.add(&item{kind: kindNotice, texts: []string{text}}) }
