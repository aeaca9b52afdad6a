package ui

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"alcove/agent"
)

func TestMergedDeltasAssembleToTheSameReply(t *testing.T) {
	t.Parallel()
	delta := rapid.Custom(func(t *rapid.T) agent.Update {
		index := rapid.IntRange(0, 2).Draw(t, "index")
		return agent.Delta{
			Index: index, Kind: []agent.BlockKind{agent.BlockText, agent.BlockReasoning, agent.BlockCall}[index],
			Text:      rapid.StringN(0, 3, -1).Draw(t, "text"),
			Signature: rapid.SampledFrom([]string{"", "", "", "s"}).Draw(t, "signature"),
		}
	})
	assemble := func(updates []agent.Update) []agent.Block {
		var a agent.Assembler
		for _, u := range updates {
			a.Add(u.(agent.Delta))
		}
		return a.Blocks("model")
	}
	rapid.Check(t, func(t *rapid.T) {
		updates := rapid.SliceOf(delta).Draw(t, "deltas")
		s := newStream()
		var taken []agent.Update
		for _, u := range updates {
			if s.put(u); rapid.IntRange(0, 5).Draw(t, "frame") == 0 {
				taken = append(taken, s.take().updates...)
			}
		}
		if got, want := assemble(append(taken, s.take().updates...)), assemble(updates); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func TestOnlyTheMiddleOfAReplyWaitsForAFrame(t *testing.T) {
	t.Parallel()
	s, word := newStream(), agent.Delta{Kind: agent.BlockText, Text: "a"}
	wakes := func(u agent.Update) bool {
		s.put(u)
		select {
		case <-s.urgent:
			return true
		default:
			return false
		}
	}
	if !wakes(word) {
		t.Error("the first words wait")
	}
	s.take()
	for range 1000 {
		if wakes(word) {
			t.Fatal("the middle of a reply wakes the screen")
		}
	}
	if !wakes(agent.Answered{}) {
		t.Error("the end waits")
	}
	if updates := s.take().updates; len(updates) != 2 {
		t.Errorf("1,000 words and the end came as %d updates", len(updates))
	}
}
