package agent

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// An Assembler builds a reply's blocks from its deltas. The zero value is ready to use.
type Assembler struct {
	Stop  StopReason // empty until the provider's end marker
	Usage Usage

	parts map[int]*part
	size  int
}

type part struct {
	block Block
	text  strings.Builder
}

// Add takes the next delta. The first one with an index decides that block's kind.
func (a *Assembler) Add(d Delta) {
	if d.Stop != "" {
		a.Stop = d.Stop
	}
	if d.Usage != (Usage{}) {
		a.Usage = d.Usage
	}
	if d.Kind == "" {
		return
	}
	p := a.parts[d.Index]
	if p == nil {
		if a.parts == nil {
			a.parts = map[int]*part{}
		}
		p = &part{block: Block{Kind: d.Kind}}
		a.parts[d.Index] = p
	}
	a.size += len(d.Text) + len(d.Signature) + len(d.Redacted)
	p.text.WriteString(d.Text)
	p.block.Signature += d.Signature
	p.block.Redacted = append(p.block.Redacted, d.Redacted...)
	if d.CallID != "" {
		p.block.CallID = d.CallID
	}
	if d.Name != "" {
		p.block.Name = d.Name
	}
}

// Blocks returns the reply in index order, with reasoning marked as model's. Calls count only once the
// end marker has come; each then has an id of its own, and an Input if that is a JSON object.
func (a *Assembler) Blocks(model string) []Block {
	var blocks []Block
	ids := map[string]bool{"": true}
	for _, index := range slices.Sorted(maps.Keys(a.parts)) {
		b := a.parts[index].block
		b.Text = a.parts[index].text.String()
		switch {
		case b.Kind == BlockCall && a.Stop == "":
			continue
		case b.Kind == BlockCall:
			if ids[b.CallID] {
				b.CallID = "call_" + randomID(12)
			}
			ids[b.CallID] = true
			if b.Input = jsonObject(b.Text); b.Input != nil {
				b.Text = ""
			}
		case b.Text == "" && !b.sealed():
			continue
		case b.Kind == BlockReasoning:
			b.Model = model
		}
		blocks = append(blocks, b)
	}
	return blocks
}

// deltas returns one delta for each block of text or reasoning so far.
func (a *Assembler) deltas() (joined []Delta) {
	for index, p := range a.parts {
		joined = append(joined, Delta{
			Index: index, Kind: p.block.Kind, Text: p.text.String(), Signature: p.block.Signature, Redacted: p.block.Redacted,
		})
	}
	return joined
}

// sealed reports whether a block is reasoning that its provider wants back.
func (b Block) sealed() bool { return b.Signature != "" || len(b.Redacted) > 0 }

// jsonObject returns text compacted, or nil if it is not an object. No text means no arguments.
func jsonObject(text string) json.RawMessage {
	if blank(text) {
		text = "{}"
	}
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(text)) != nil || compact.Bytes()[0] != '{' {
		return nil
	}
	return compact.Bytes()
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }
