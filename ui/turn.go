package ui

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"alcove/agent"
)

// The time between frames of a turn in which no words flow.
const (
	spinnerRest  = 100 * time.Millisecond
	approvalRest = time.Second
)

// A turn is the running one.
type turn struct {
	*agent.Turn
	stream *stream
	cancel context.CancelFunc
	done   chan struct{}

	unsent   outgoing  // the user's message, until it is stored
	lastWord time.Time // when the reply last grew; zero outside a reply
	stopping bool
	then     func() tea.Cmd // what the turn was stopped for
}

// send takes the prompt's text: a command, or a message.
func (m *model) send() tea.Cmd {
	if m.prompt.Continue() {
		return nil
	}
	text := m.prompt.Text()
	if strings.TrimSpace(text) == "" && len(m.files) == 0 {
		return nil
	}
	if strings.HasPrefix(text, "/") {
		if parts := regexp.MustCompile(`^/([a-z_-]+)(?: +(.*))?\n?$`).FindStringSubmatch(text); parts != nil {
			return m.runWritten(parts[1], strings.TrimSpace(parts[2]))
		}
	}
	if m.turn == nil && len(m.queue) == 0 {
		m.session.transcript.MakeRoom()
	}
	m.queue, m.files = append(m.queue, outgoing{m.prompt.Take(), m.files}), nil
	m.session.transcript.Follow()
	return m.sendQueued()
}

func (m *model) sendQueued() tea.Cmd {
	if len(m.queue) == 0 || m.turn != nil || m.core == nil || m.loading != nil || slices.ContainsFunc(m.queue[0].files, (*attachment).reading) {
		return nil
	}
	if !m.session.own {
		return m.makeOwn(m.sendQueued)
	}
	message := m.queue[0]
	m.queue = m.queue[1:]
	return m.startTurn(m.core.NewTurn(m.session.id, message.blocks()...), message)
}

func (m *model) retry() tea.Cmd {
	if m.turn != nil || m.loading != nil {
		return m.say("A turn is running; stop it first")
	}
	if !m.session.own {
		return m.makeOwn(m.retry)
	}
	m.session.transcript.Follow()
	return m.startTurn(m.core.RetryTurn(m.session.id), outgoing{})
}

func (m *model) startTurn(core *agent.Turn, message outgoing) tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	t := &turn{Turn: core, stream: newStream(), cancel: cancel, done: make(chan struct{}), unsent: message}
	m.turn, m.problem, m.activity = t, nil, agent.Activity{}
	go func() {
		defer close(t.done)
		defer cancel()
		_, err := core.Run(ctx, t.stream.put)
		t.stream.end(err)
	}()
	return m.awaitTurn(t)
}

func (m *model) awaitTurn(t *turn) tea.Cmd {
	if m.turn != t {
		return nil
	}
	pace, rest := pace(m.width, m.height), spinnerRest
	if m.approvals.Waiting() {
		rest = approvalRest
	}
	return func() tea.Msg {
		t.stream.wait(pace, rest)
		return followUp(func() tea.Cmd { return tea.Batch(m.readTurn(), m.awaitTurn(t)) })
	}
}

// readTurn shows what the running turn, if there is one, has reported.
func (m *model) readTurn() tea.Cmd {
	if m.turn == nil {
		return nil
	}
	batch, now := m.turn.stream.take(), time.Now()
	if n := len(batch.updates); n > 0 && midReply(batch.updates[n-1]) {
		m.turn.NoteNow()
	}
	m.session.transcript.Tick(now)
	for _, u := range batch.updates {
		m.session.transcript.Apply(u)
		m.panes.Apply(u)
		m.apply(u)
		if m.turn.lastWord = (time.Time{}); midReply(u) {
			m.turn.lastWord = now
		}
	}
	if batch.ended {
		return m.endTurn(batch.err)
	}
	return nil
}

func (m *model) apply(u agent.Update) {
	switch u := u.(type) {
	case agent.Stored:
		m.turn.unsent, m.session.stored = outgoing{}, true
		m.session.count(u.Event)
	case agent.Asking:
		m.info.Name, m.session.tokens, m.session.window = u.Model, u.Tokens, u.Window
	case agent.ApprovalNeeded:
		m.approvals.Add(u.Call)
	case agent.CallEnded:
		m.dropApproval(u.Result.CallID)
	}
}

func (m *model) endTurn(err error) tea.Cmd {
	t := m.turn
	m.turn, m.session.failed = nil, err != nil && !t.stopping && t.unsent.text == "" && len(t.unsent.files) == 0
	m.session.transcript.EndTurn(err)
	m.panes.EndTurn()
	for call, ok := m.approvals.First(); ok; call, ok = m.approvals.First() {
		m.dropApproval(call.CallID)
	}
	if err != nil && !t.stopping {
		m.handBackQueue()
	}
	m.restore(t.unsent)
	m.diagnose(err)
	var cmd tea.Cmd
	if t.then != nil {
		cmd = t.then()
	}
	return tea.Batch(cmd, m.sendQueued())
}

// stop cancels the turn and hands back what waited for it. It reports whether there was anything to stop.
func (m *model) stop() bool {
	running := m.turn != nil && !m.turn.stopping
	if running {
		m.turn.stopping = true
		m.turn.cancel()
	}
	return m.handBackQueue() || running
}

// afterTurn does something at once, or else stops the turn and does it when the partial reply is stored.
func (m *model) afterTurn(do func() tea.Cmd) tea.Cmd {
	if m.stop(); m.turn == nil {
		return do()
	}
	m.turn.then = do
	return nil
}

func (m *model) handBackQueue() bool {
	queue := m.queue
	for _, message := range slices.Backward(queue) {
		m.restore(message)
	}
	m.queue = nil
	return len(queue) > 0
}
