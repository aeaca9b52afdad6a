package startup_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/schemas"

	"alcove/backends/aws/account"
	_ "alcove/internal/cli" // links all that the program does
	"alcove/internal/startup"
	_ "alcove/internal/startup/hold"
)

func TestEveryListedInitialiserExistsAndIsHeldInTime(t *testing.T) {
	if listed, linked, held := startup.Counts(); linked != listed || held != listed {
		t.Errorf("of %d initialisers, %d exist and %d were held; compare libraries.go and task.go with the new libraries or Go", listed, linked, held)
	}
}

var schemaAtStart = schemas.AccessDeniedException

func TestTheSDKStartsWithTheFirstAccountInUse(t *testing.T) {
	if schemaAtStart != nil {
		t.Fatal("the SDK was initialised at start-up")
	}
	if _, err := account.New(account.Config{}).WithKey("id", "secret").Config(t.Context()); err != nil {
		t.Fatal(err)
	}
	entry := bedrockruntime.TypeRegistry.Entries["com.amazonaws.bedrockruntime#AccessDeniedException"]
	if entry == nil || entry.Schema == nil || entry.Schema != schemas.AccessDeniedException {
		t.Errorf("the client's registry holds %+v, so it was not initialised after its schemas", entry)
	}
}

func TestNothingCanReachTheSchemaCheckerThatNeverStarts(t *testing.T) {
	const checker, server = "github.com/santhosh-tekuri/jsonschema/v6", "github.com/mark3labs/mcp-go/server"
	list, err := exec.Command("go", "list", "-deps", "-f", `{{range .Imports}}{{$.ImportPath}} {{.}}{{"\n"}}{{end}}`, "alcove").Output()
	if err != nil || !strings.Contains(string(list), checker) {
		t.Fatalf("the program does not link %s: %v", checker, err)
	}
	for line := range strings.Lines(string(list)) {
		from, to, _ := strings.Cut(strings.TrimSpace(line), " ")
		if to == checker && from != server || to == server && !strings.HasPrefix(from, "github.com/mark3labs/mcp-go/client") {
			t.Errorf("%s imports %s", from, to)
		}
	}
}
