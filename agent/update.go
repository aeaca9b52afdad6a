package agent

import "time"

// An Update is news from a running turn: a [Delta], or one of the types in this file.
type Update interface{ update() }

// Stored says that an event is committed: the user's message, a reply, or the results of a reply's calls.
// A reply's event holds all that its deltas did.
type Stored struct{ Event Event }

// Recalled lists what memory added to the user's message. A later one in a turn replaces the earlier.
type Recalled struct{ Hits []Hit }

// Asking says that the model is being called. The deltas that follow make one reply. If Asking comes
// again before that reply is stored, the attempt failed and its deltas are void.
type Asking struct {
	Step, MaxSteps int // Step counts from 1
	Model          string
	Tokens, Window int // Tokens is an estimate of the prompt
}

// Answered says that the model has sent all of a reply. [Stored] follows, which takes a while for a long one.
type Answered struct{}

// Retrying says that the model will be asked again after a pause.
type Retrying struct {
	Attempt, MaxAttempts int
	Wait                 time.Duration
	Err                  error
}

// ApprovalNeeded says that a call waits for [Turn.Answer]. Several can wait at once.
type ApprovalNeeded struct{ Call Block }

// CallStarted says that a tool is running.
type CallStarted struct{ Call Block }

// CallProgress is news from a running tool.
type CallProgress struct {
	CallID string // filled in by the turn
	Progress
	Link string // a page that the user must visit before the call can go on
}

// CallEnded gives a call's result, also if the call never started.
type CallEnded struct{ Result Block }

// A Notice tells the user, in a sentence, what alcove did or could not do.
type Notice struct{ Text string }

func (Delta) update()          {}
func (Stored) update()         {}
func (Recalled) update()       {}
func (Asking) update()         {}
func (Answered) update()       {}
func (Retrying) update()       {}
func (ApprovalNeeded) update() {}
func (CallStarted) update()    {}
func (CallProgress) update()   {}
func (CallEnded) update()      {}
func (Notice) update()         {}

// An Approval is the user's answer to [ApprovalNeeded].
type Approval struct {
	CallID     string
	Allow      bool
	ForSession bool   // allow this tool without asking for the rest of the session
	Reason     string // why it is denied, for the model
}

// A Result is how a turn ended, with or without an error.
type Result struct {
	Events []Event // what the turn stored, in order
	Stop   StopReason
	Usage  Usage // summed over the steps
}
