package agent

import (
	"fmt"
	"slices"
	"unicode/utf8"
)

// No tokenizer is at hand, so sizes are counted in bytes. The server has the last word: when it refuses a
// request, the turn assumes denser text and plans again.
const (
	usualBytesPerToken = 3.0 // cautious for English, about right for code and CJK
	messageOverhead    = 24  // bytes, for the role and the template's marks
	imageSize          = 4800
	packedPerByte      = 10 // bytes of a PDF or the like for each byte of its text
	smallestResult     = 200
)

// A budget shares out a context window.
type budget struct {
	window        int // tokens
	bytesPerToken float64
}

func (b budget) bytes(tokens int) int { return int(float64(tokens) * b.bytesPerToken) }
func (b budget) tokens(bytes int) int { return int(float64(bytes) / b.bytesPerToken) }

// prompt is the window less the room kept for the reply.
func (b budget) prompt() int { return b.bytes(b.window - min(b.window/4, 8192)) }
func (b budget) recall() int { return b.bytes(min(b.window/5, 3000)) }

// result is the most that one tool result may take.
func (b budget) result() int { return b.bytes(b.window / 4) }

func sizeOfMessages(messages []Message) (size int) {
	for _, m := range messages {
		size += messageOverhead
		for _, b := range m.Blocks {
			size += len(b.Text) + len(b.Name) + len(b.Input) + sizeOfFile(b)
			for _, file := range b.Attachments {
				size += sizeOfFile(file)
			}
		}
	}
	return size
}

func sizeOfFile(b Block) int {
	switch {
	case len(b.Data) == 0:
		return 0
	case b.IsImage():
		return imageSize
	case utf8.Valid(b.Data):
		return len(b.Data)
	}
	return len(b.Data) / packedPerByte
}

func sizeOfTools(tools []ToolSpec) (size int) {
	for _, t := range tools {
		size += 3*messageOverhead + len(t.Name) + len(t.Description) + len(t.Schema)
	}
	return size
}

// shortenResults returns the messages with no tool result over limit bytes, and whether any was.
// They may share their blocks with the ones given.
func shortenResults(messages []Message, limit int) (_ []Message, shortened bool) {
	tooLong := func(b Block) bool { return b.Kind == BlockResult && len(b.Text) > limit }
	messages = slices.Clone(messages)
	for i, m := range messages {
		if !slices.ContainsFunc(m.Blocks, tooLong) {
			continue
		}
		messages[i].Blocks = slices.Clone(m.Blocks)
		for j, b := range m.Blocks {
			if tooLong(b) {
				kept := Prefix(b.Text, limit)
				messages[i].Blocks[j].Text = fmt.Sprintf("%s\n[Shortened to fit: %d of %d bytes shown.]", kept, len(kept), len(b.Text))
				shortened = true
			}
		}
	}
	return messages, shortened
}

// resultLimit lowers a limit on tool results until the messages take at most room bytes, or the results
// cannot usefully be shorter.
func resultLimit(messages []Message, limit, room int) int {
	for ; limit > smallestResult; limit = limit * 3 / 4 {
		if fitted, _ := shortenResults(messages, limit); sizeOfMessages(fitted) <= room {
			return limit
		}
	}
	return smallestResult
}

// Prefix returns at most limit bytes of text, ending at a character boundary.
func Prefix(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}
