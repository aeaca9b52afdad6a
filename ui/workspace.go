package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"alcove/agent"
	"alcove/ui/dialog"
	"alcove/ui/intent"
	"alcove/ui/panes"
	"alcove/ui/prompt"
)

const (
	historySize = 100
	// stopTimeout is how long closing waits for a cancelled turn. The journal has the rest for the next run.
	stopTimeout = 5 * time.Second
)

// A workspace is all that the screen holds of one profile. A switch replaces it whole.
type workspace struct {
	profile agent.Profile
	ctx     context.Context
	cancel  context.CancelFunc
	opening *opening
	core    *agent.Workspace // nil until it is open, as is panes
	panes   *panes.Set

	modelName    string          // chosen in place of the profile's own
	pickedActor  bool            // it looks at another actor than the profile's
	firstSession agent.SessionID // to reopen after the switch to it
	working      sync.WaitGroup  // what fills the sheets
	remote       remote
	servers      []toolServer
	serverSheet  *dialog.Sheet

	session   *session
	loading   *session   // being read, to replace session
	turn      *turn      // nil between turns
	queue     []outgoing // sent by the user, and not yet to the model
	approvals *dialog.Approvals

	files   []*attachment // of the message in the prompt
	prompt  *prompt.Model
	focus   focus
	dialogs []dialog.Dialog // the last has the keyboard
	flash   intent.Flash
	drawn   drawn

	info        agent.ModelInfo
	problem     error // why the model cannot be used
	problemTold bool  // the transcript shows it
	describing  int   // counts the questions about the model; only the last one's answer holds
	activity    agent.Activity
}

// An opening holds its result once done is closed.
type opening struct {
	done chan struct{}
	core *agent.Workspace
	err  error
}

// openWorkspace returns at once, with a prompt that already takes input.
func (m *model) openWorkspace(profile agent.Profile, modelName string, open func(context.Context, string) (*agent.Workspace, error)) *workspace {
	w := &workspace{
		profile: profile, modelName: modelName, opening: &opening{done: make(chan struct{})}, session: newSession(m.look.Theme),
		prompt: prompt.New(m.look.Theme), approvals: dialog.NewApprovals(profile),
	}
	w.ctx, w.cancel = context.WithCancel(m.root)
	go func(o *opening) {
		defer close(o.done)
		o.err = agent.Contain(func() error {
			core, err := open(w.ctx, profile.Name)
			if err != nil {
				return err
			}
			if o.core = core; modelName != "" {
				core.UseModel(modelName)
			}
			return core.Recover(w.ctx)
		})
	}(w.opening)
	return w
}

func (*model) whenOpen(w *workspace, then func(error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		<-w.opening.done
		return followUp(func() tea.Cmd { return then(w.opening.err) })
	}
}

// attach starts to use the current workspace's ports, now that they are open.
func (m *model) attach() tea.Cmd {
	m.core, m.profile, m.drawn = m.opening.core, m.opening.core.Profile, drawn{}
	m.panes = panes.New(m.ctx, m.core, m.opts.Profiles, m.look.Theme)
	m.setFocus(m.focus)
	activity := newLatest[agent.Activity]()
	m.core.StartBackground(activity.put)
	var polling tea.Cmd
	if m.profile.Watch && m.core.Remote != nil {
		polling = m.watchMemory()
	}
	return tea.Batch(
		polling, m.panes.SetSession(m.session.id), m.refresh(), m.describeModel(), m.seedHistory(), m.watchServers(),
		watch(m.ctx, m.core.Memory.Changed(), func(struct{}) tea.Cmd { return m.refresh() }),
		watch(m.ctx, activity, func(a agent.Activity) tea.Cmd {
			if m.activity = a; m.core.Remote != nil {
				m.activity.Err = nil // The server extracts, and the panes say when it cannot be read.
			}
			return nil
		}),
	)
}

func (m *model) seedHistory() tea.Cmd {
	ctx, memory := m.ctx, m.core.Memory
	return func() tea.Msg {
		page, err := memory.Events(ctx, agent.EventQuery{Paging: agent.Paging{Limit: historySize}, Role: agent.RoleUser})
		if err != nil {
			return nil // The panes show why the memory cannot be read.
		}
		var messages []string
		for _, e := range slices.Backward(page.Items) {
			messages = append(messages, e.Text())
		}
		return followUp(func() tea.Cmd {
			m.prompt.Seed(messages)
			return nil
		})
	}
}

// close may run on any goroutine, once the interface has let go of the workspace.
func (w *workspace) close() error {
	w.cancel()
	w.working.Wait()
	if <-w.opening.done; w.opening.core == nil {
		return nil
	}
	var stuck error
	if w.turn != nil {
		select {
		case <-w.turn.done:
		case <-time.After(stopTimeout):
			stuck = fmt.Errorf("a turn of profile %q did not stop in %v; the next run keeps what it had said", w.profile.Name, stopTimeout)
		}
	}
	return errors.Join(stuck, w.opening.core.Close())
}
