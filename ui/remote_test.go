package ui

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"alcove/agent"
	"alcove/agent/agenttest"
	"alcove/backends/local/sqlite"
)

// A server stands for the remote side of a tenant's memory. Another agent writes the session "foreign".
type server struct {
	agent.Remote
	memory  agent.Memory
	backlog agent.Backlog
	denied  atomic.Bool
	rerun   atomic.Bool
}

func (n *tenant) onServer(backlog agent.Backlog) *server {
	s := &server{backlog: backlog}
	n.adjust = func(ports *agent.Ports) { s.memory, ports.Remote, ports.Directory = ports.Memory, s, s }
	return s
}

func (s *server) Backlog(context.Context) (agent.Backlog, error) { return s.backlog, nil }

func (s *server) Continue(ctx context.Context, id agent.SessionID) (agent.SessionID, error) {
	if id != "foreign" {
		return id, nil
	}
	fork, err := s.memory.ForkSession(ctx, id, "")
	return fork.ID, err
}

func (s *server) FailedJobs(context.Context) ([]agent.FailedJob, error) {
	switch {
	case s.denied.Load():
		return nil, &agent.Fault{What: "AWS denied access", Fix: "allow the action", Err: agent.ErrDenied}
	case s.rerun.Load():
		return nil, nil
	}
	return []agent.FailedJob{{ID: "job-1", Session: "s1", Strategy: "facts", Reason: "LTM_RATE_EXCEEDED"}}, nil
}

func (s *server) RerunJob(_ context.Context, id string) error {
	s.rerun.Store(id == "job-1")
	return nil
}

func (*server) Actors(_ context.Context, p agent.Paging) (agent.Page[agent.ActorID], error) {
	if p.Cursor == "" {
		return agent.Page[agent.ActorID]{Items: []agent.ActorID{"customer-41"}, Next: "2"}, nil
	}
	return agent.Page[agent.ActorID]{Items: []agent.ActorID{"customer-42"}}, nil
}

func TestTheBacklogShowsWithItsReason(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.onServer(agent.Backlog{
		Queued: 3, Err: &agent.Fault{What: "throttled", Fix: "wait"},
		Refused: []agent.Refusal{{Event: agent.EventRef{Session: "s1", ID: "evt-1"}, Reason: "the payload is invalid"}},
	})
	term := w.start(80, 24)
	term.sees("3 queued: throttled", "1 refused")
	term.send("/queue")
	term.sees("3 events queued", "→ wait", "evt-1 in session s1", "the payload is invalid")
}

func TestFailedJobsRunAgainAndADenialIsNoEmptyList(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	server := w.acme.onServer(agent.Backlog{})
	term := w.start(120, 40)
	term.sees("1 failed extraction /jobs")
	term.send("/jobs")
	term.sees("LTM_RATE_EXCEEDED")
	term.press("r")
	term.sees("started job-1", "lists no failed extraction")
	term.press(esc)
	term.seesNo("1 failed extraction")
	server.denied.Store(true)
	term.send("/jobs")
	term.sees("⊘ AWS denied access", "→ allow the action")
	term.lacks("lists no failed")
}

func TestAReadOnlyProfileListsJobsAndOffersNoRerun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.profile.ReadOnly = true
	w.acme.onServer(agent.Backlog{})
	term := w.start(80, 24)
	term.send("/jobs")
	term.sees("LTM_RATE_EXCEEDED", "only a profile that may write")
	term.lacks("r run again")
}

// downMemory cannot reach its server for a stored session.
type downMemory struct{ agent.Memory }

func (downMemory) Session(context.Context, agent.SessionID) (agent.Session, error) {
	return agent.Session{}, &agent.Fault{What: "login expired", Fix: "log in", Err: agent.ErrUnreachable}
}

func TestASessionOutOfReachDoesNotEndTheStart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.had("s1", "a question")
	w.acme.adjust = func(ports *agent.Ports) { ports.Memory = downMemory{ports.Memory} }
	w.opts.Session = "s1"
	term := w.start(200, 40)
	term.sees("This is a new session", "login expired", "/resume s1")
}

func TestTheModelsAddressDoesNotPassForTheMemorys(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.profile.Backend, w.acme.profile.Location = "local with aws memory", "http://127.0.0.1:11434"
	w.acme.onServer(agent.Backlog{})
	w.start(120, 40).sees("· local 127.0.0.1:11434 with aws memory ·", "backend    local 127.0.0.1:11434")
}

func TestAnotherAgentsStateShowsInTheEventsPane(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.withStore(func(store *sqlite.Store) error {
		state := agent.Message{Role: agent.RoleOther, Blocks: []agent.Block{agent.TextBlock("Strands state")}}
		return store.Append(t.Context(), agent.Event{ID: "e1", Session: "s1", Message: state})
	})
	w.opts.Session = "s1"
	w.start(120, 30).sees("misc Strands state")
}

func TestAServerIsOnlySaidToHaveNoRecordYet(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.onServer(agent.Backlog{})
	w.acme.withStore(func(store *sqlite.Store) error {
		said := agent.Message{Role: agent.RoleUser, Blocks: []agent.Block{agent.TextBlock("email me")}}
		return store.Append(t.Context(), agent.Event{ID: "e1", Session: "s1", Time: time.Now().Add(-3 * time.Hour), Message: said})
	})
	w.opts.Continue = true
	term := w.start(120, 40)
	term.sees("no record after 3h")
	w.acme.withStore(func(store *sqlite.Store) error {
		_, err := store.Remember(t.Context(), agent.Record{Strategy: agent.StrategyPreferences, Text: "wants email"})
		return err
	})
	term.sees("wants email")
	term.seesNo("no record after")
}

func TestAnotherAgentsSessionIsContinuedInAFork(t *testing.T) {
	t.Parallel()
	gate := make(chan struct{})
	w := newWorld(t, agenttest.WaitFor(gate).Then(agenttest.Say("Once.")), agenttest.Say("Twice."))
	w.acme.onServer(agent.Backlog{})
	w.acme.had("foreign", "a question", "an answer")
	w.opts.Session = "foreign"
	term := w.start(80, 24)
	term.press("go on", enter, "again", enter)
	term.sees("queued again")
	close(gate)
	term.sees("you continue in a fork", "Twice.") // A queued message does not rise, so the notice stays in view.
	counts := map[agent.SessionID]int{}
	for _, e := range w.acme.stored() {
		counts[e.Session]++
	}
	if len(counts) != 2 || counts["foreign"] != 2 {
		t.Errorf("events by session: %v", counts)
	}
}

func TestPickingAnActorReplacesTheWorkspace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.onServer(agent.Backlog{})
	w.acme.had("s1", "the first actor's words")
	w.opts.Custody = &custody{}
	w.opts.OpenActor = func(ctx context.Context, _ string, actor agent.ActorID) (*agent.Workspace, error) {
		ws, err := w.globex.workspace(ctx)
		if err == nil {
			ws.Profile = w.acme.profile
			ws.Profile.Actor = actor
		}
		return ws, err
	}
	term := w.start(120, 40)
	term.sees("the first actor's words")
	term.send("/actor")
	term.sees("customer-41", "customer-42")
	term.press("42", enter)
	term.sees("actor customer-42", "No sessions yet")
	term.lacks("the first actor's words")
	term.sees("No records under this tenant")
	term.send("/forget all")
	term.sees("not on one picked with /actor")
	term.send("/profile acme-dev")
	term.sees("the first actor's words")
}
