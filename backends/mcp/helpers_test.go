package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"alcove/agent"
	"alcove/agent/agenttest"
	"alcove/backends/mcp"
	"alcove/backends/mcp/mcptest"
	_ "alcove/internal/startup/hold" // so that the library starts as it does in the program
)

// roles are programs that the test binary can be, by its first argument.
var roles = map[string]func(args []string){}

func TestMain(m *testing.M) {
	mcptest.Main()
	if len(os.Args) > 1 && roles[os.Args[1]] != nil {
		roles[os.Args[1]](os.Args[2:])
		return
	}
	goleak.VerifyTestMain(m)
}

// A serve makes the server "s" from a script.
type serve func(testing.TB, mcptest.Script) (mcp.Server, mcptest.Log)

func overStdio(t testing.TB, script mcptest.Script) (mcp.Server, mcptest.Log) {
	p := mcptest.Stdio(t, script)
	return mcp.Server{Name: "s", Command: p.Command, Args: p.Args}, p.Log
}

func overHTTP(t testing.TB, script mcptest.Script) (mcp.Server, mcptest.Log) {
	s := mcptest.HTTP(t, script)
	return mcp.Server{Name: "s", URL: s.URL}, s.Log
}

// everyWay runs a test over both transports in both eras.
func everyWay(t *testing.T, test func(*testing.T, serve)) {
	for name, over := range map[string]serve{"stdio": overStdio, "http": overHTTP} {
		for era, modern := range map[string]bool{"older": false, "newer": true} {
			t.Run(name+" "+era, func(t *testing.T) {
				t.Parallel()
				test(t, func(t testing.TB, script mcptest.Script) (mcp.Server, mcptest.Log) {
					script.Modern = modern
					return over(t, script)
				})
			})
		}
	}
}

func script(tools ...mcptest.Tool) mcptest.Script { return mcptest.Script{Tools: tools} }

func numbered(n int) (tools []mcptest.Tool) {
	for i := range n {
		tools = append(tools, mcptest.Tool{Name: fmt.Sprint("orders___op", i)})
	}
	return tools
}

var echo = mcptest.Tool{Name: "echo"}

type box struct {
	*mcp.Toolbox
	t testing.TB
}

func open(t testing.TB, servers ...mcp.Server) box { return openWith(t, mcp.Options{}, servers...) }

func openWith(t testing.TB, o mcp.Options, servers ...mcp.Server) box {
	if o.Wait == 0 {
		o.Wait = time.Minute
	}
	b := mcp.New(servers, o)
	t.Cleanup(func() { _ = b.Close() })
	b.Start()
	return box{b, t}
}

func (b box) names() string {
	var names []string
	for _, tool := range b.Tools(b.t.Context()) {
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

func (b box) run(ctx context.Context, name, input string, report func(agent.CallProgress)) (agent.Output, error) {
	for _, tool := range b.Tools(ctx) {
		if tool.Name == name {
			return tool.Run(ctx, agent.Call{Input: json.RawMessage(input), Report: report})
		}
	}
	b.t.Errorf("there is no tool %s; the status is %+v", name, b.Status())
	return agent.Output{}, agent.ErrNotFound
}

func (b box) try(name string) (agent.Output, error) {
	return b.run(b.t.Context(), name, "{}", func(agent.CallProgress) {})
}

func (b box) call(name, input string) agent.Output {
	b.t.Helper()
	out, err := b.run(b.t.Context(), name, input, func(agent.CallProgress) {})
	if err != nil {
		b.t.Fatal(err)
	}
	return out
}

func (b box) await(name string, state agent.ServerState) agent.ToolServer {
	b.t.Helper()
	return agenttest.AwaitServer(b.t, b, name, func(s agent.ToolServer) bool { return s.State == state })
}

func eventually(t *testing.T, what string, met func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(time.Minute); !met(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatalf("never: %s", what)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func holds(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(got); !strings.Contains(text, part) {
			t.Errorf("%q is not in %.2000q", part, text)
		}
	}
}

func lacks(t *testing.T, got any, part string) {
	t.Helper()
	if text := fmt.Sprintf("%+v", got); strings.Contains(text, part) {
		t.Errorf("%q is in %.2000q", part, text)
	}
}
