package ollama

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/ollama/ollama/api"
)

// maxLine is the api package's own limit.
const maxLine = 8 << 20

// A bodyReader in a request's context is given a successful response by the transport, which then returns errTaken.
type (
	bodyReader    func(io.Reader)
	bodyReaderKey struct{}
)

var errTaken = errors.New("the response has been read")

// A chunk is what alcove uses of an [api.ChatResponse], which takes twice as long to parse.
type chunk struct {
	Message struct {
		Content   string         `json:"content"`
		Thinking  string         `json:"thinking"`
		ToolCalls []api.ToolCall `json:"tool_calls"`
	} `json:"message"`
	Done       bool   `json:"done"`
	DoneReason string `json:"done_reason"`
	Error      string `json:"error"`
	api.Metrics
}

// chat has the api package send the request, and reads the reply in its stead. The package would allocate 8 MB
// for every reply and parse each line twice, which is a fifth of the cost of a turn and of the program's memory.
func (s *Server) chat(ctx context.Context, req *api.ChatRequest, each func(chunk) error) error {
	var readErr error
	read := bodyReader(func(body io.Reader) { readErr = readChunks(&gatherer{Reader: body}, each) })
	if err := s.client.Chat(context.WithValue(ctx, bodyReaderKey{}, read), req, nil); !errors.Is(err, errTaken) {
		return err
	}
	return readErr
}

func readChunks(body io.Reader, each func(chunk) error) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(make([]byte, 16<<10), maxLine)
	for lines.Scan() {
		var c chunk
		if json.Unmarshal(lines.Bytes(), &c) != nil {
			return errors.New(lines.Text()) // as the api package does, for explain to tell the causes apart
		}
		if c.Error != "" {
			return errors.New(c.Error)
		}
		if err := each(c); err != nil {
			return err
		}
	}
	return lines.Err()
}
