package ollama

import (
	"crypto/rand"

	"github.com/ollama/ollama/api"

	"alcove/agent"
)

// A stream turns the chunks of one reply into deltas.
type stream struct {
	window int
	yield  func(agent.Delta, error) bool

	blocks             int
	kind               agent.BlockKind // of the last block
	called, done, left bool
}

func (s *stream) chunk(c chunk) error {
	if s.done {
		return errLeft
	}
	if c.Message.Thinking != "" {
		s.piece(agent.Delta{Kind: agent.BlockReasoning, Text: c.Message.Thinking})
	}
	if c.Message.Content != "" {
		s.piece(agent.Delta{Kind: agent.BlockText, Text: c.Message.Content})
	}
	for _, call := range c.Message.ToolCalls {
		if call.ID == "" { // Older servers give none.
			call.ID = "call_" + rand.Text()
		}
		s.called = true
		s.piece(agent.Delta{Kind: agent.BlockCall, CallID: call.ID, Name: call.Function.Name, Text: call.Function.Arguments.String()})
	}
	if c.Done {
		s.done = true
		used := usage(c.Metrics)
		s.send(agent.Delta{Stop: s.stopReason(c.DoneReason, used), Usage: used})
	}
	if s.left {
		return errLeft
	}
	return nil
}

// piece starts a block at each call, and wherever the kind changes.
func (s *stream) piece(d agent.Delta) {
	if d.Kind != s.kind || d.Kind == agent.BlockCall {
		s.kind = d.Kind
		s.blocks++
	}
	d.Index = s.blocks - 1
	s.send(d)
}

func (s *stream) send(d agent.Delta) { s.left = s.left || !s.yield(d, nil) }

func (s *stream) stopReason(reason string, used agent.Usage) agent.StopReason {
	switch {
	case reason == "length" && used.Total() >= s.window:
		return agent.StopWindow
	case reason == "length":
		return agent.StopMaxTokens
	case reason != "stop" && reason != "":
		return agent.StopReason(reason)
	case s.called:
		return agent.StopToolUse
	}
	return agent.StopEndTurn
}

// usage splits the prompt's count, which includes the cached tokens. Only newer servers say how many those are.
func usage(m api.Metrics) agent.Usage {
	cached := 0
	if m.PromptEvalCachedCount != nil {
		cached = min(*m.PromptEvalCachedCount, m.PromptEvalCount)
	}
	return agent.Usage{Input: m.PromptEvalCount - cached, CacheRead: cached, Output: m.EvalCount}
}
