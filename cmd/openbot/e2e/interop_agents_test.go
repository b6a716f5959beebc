//go:build interop

package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

const exampleAgents = "../../../examples/agents"

// framework is an agent in examples/agents, with the packages whose versions the table names.
type framework struct {
	name, folder, library, adapter string
}

var frameworks = []framework{
	{"LangGraph", "langgraph", "langgraph", "ag-ui-langgraph"},
	{"CrewAI", "crewai", "crewai", "ag-ui-crewai"},
	{"Pydantic AI", "pydantic-ai", "pydantic-ai-slim", "ag-ui-protocol"},
	{"Google ADK", "google-adk", "google-adk", "ag-ui-adk"},
	{"Mastra", "mastra", "@mastra/core", "@ag-ui/mastra"},
}

// files returns the file that pins the agent's packages, and the command that starts it.
func (f framework) files() (pins string, command []string) {
	if f.folder == "mastra" {
		return "package.json", []string{"npm", "start", "--no-update-notifier"}
	}
	return "agent.py", []string{"uv", "run", "--offline", "agent.py"}
}

func (f framework) pinned(t *testing.T, name string) string {
	pins, _ := f.files()
	text, err := os.ReadFile(filepath.Join(exampleAgents, f.folder, pins))
	require.NoError(t, err)
	match := regexp.MustCompile(`"` + name + `(?:\[.*\])?(?:==|": ")([\d.]+)"`).FindSubmatch(text)
	require.NotNil(t, match, "%s is not pinned", name)
	return "`" + name + "` " + string(match[1])
}

// start runs the agent on the model server. Its proxy leads nowhere, and fails the test if it is used.
func (f framework) start(t *testing.T, model *modelServer) (url string) {
	proxy := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("the agent tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	_, command := f.files()
	return listening(t, f.folder, command,
		"PORT=0", "OPENAI_API_KEY=test-model-key", "OPENAI_BASE_URL="+model.url+"/v1", "XDG_DATA_HOME="+t.TempDir(),
		"HTTP_PROXY="+proxy, "HTTPS_PROXY="+proxy, "NO_PROXY=127.0.0.1")
}

var loopbackURL = regexp.MustCompile(`(http://127\.0\.0\.1:[1-9]\d*)\s`)

// listening runs a server in a folder of examples/agents until the test ends, and returns the address that it prints.
func listening(t *testing.T, folder string, command []string, env ...string) string {
	var log transcript
	cmd, ended := exec.Command(command[0], command[1:]...), make(chan struct{})
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = filepath.Join(exampleAgents, folder), &log, &log, &syscall.SysProcAttr{Setpgid: true}
	cmd.Env = append(env, "PATH="+os.Getenv("PATH"), "HOME="+t.TempDir(), "UV_CACHE_DIR="+os.Getenv("UV_CACHE_DIR"), "PYENV_ROOT="+os.Getenv("PYENV_ROOT"))
	require.NoError(t, cmd.Start())
	go func() { _ = cmd.Wait(); close(ended) }()
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		if <-ended; t.Failed() {
			t.Log(log.String())
		}
	})
	eventually(t, "the address of "+folder, func() bool {
		select {
		case <-ended:
			require.FailNow(t, folder+" ended")
		default:
		}
		return loopbackURL.MatchString(log.String())
	})
	return loopbackURL.FindStringSubmatch(log.String())[1]
}

// modelServer is aimock, which answers from fixtures and refuses a request that matches none.
type modelServer struct{ url string }

func startModelServer(t *testing.T) *modelServer {
	return &modelServer{listening(t, "aimock", []string{"node", "node_modules/@copilotkit/aimock/dist/cli.js", "--port", "0", "--strict", "--fixtures", "fixtures.json"})}
}

// script replaces what the model answers. The first fixture that matches a request is used.
func (m *modelServer) script(t testing.TB, fixtures ...object) {
	control := &server{t: t, url: m.url}
	control.must("DELETE", "/__aimock/fixtures", nil)
	control.must("POST", "/__aimock/fixtures", object{"fixtures": fixtures})
}

// modelRequest is a Chat Completions request in the model server's log.
type modelRequest struct {
	Messages []struct {
		Role       string
		Content    json.RawMessage
		ToolCallID string                `json:"tool_call_id"`
		ToolCalls  []struct{ ID string } `json:"tool_calls"`
	}
}

func (m *modelServer) log(t testing.TB) (requests []modelRequest) {
	var journal []struct{ Body modelRequest }
	require.NoError(t, json.Unmarshal([]byte((&server{t: t, url: m.url}).must("GET", "/__aimock/journal", nil).Body), &journal))
	for _, entry := range journal {
		require.NotEmpty(t, entry.Body.Messages, "the log cut a request short")
		requests = append(requests, entry.Body)
	}
	require.NotEmpty(t, requests)
	return requests
}

func (m *modelServer) latest(t testing.TB) modelRequest {
	requests := m.log(t)
	return requests[len(requests)-1]
}

// text is what the model read, a message to a line.
func (r modelRequest) text() string {
	var text strings.Builder
	for _, m := range r.Messages {
		text.WriteString(m.Role + ": " + string(m.Content) + "\n")
	}
	return text.String()
}

// check holds a request to what real providers demand and the model server does not:
// each call once, followed at once by one result.
func (r modelRequest) check(t testing.TB) {
	t.Helper()
	var open []string
	seen := map[string]bool{}
	for i, m := range r.Messages {
		if m.Role == "tool" {
			require.Contains(t, open, m.ToolCallID, "message %d answers no open call in\n%s", i, r.text())
			open = slices.DeleteFunc(open, func(id string) bool { return id == m.ToolCallID })
			continue
		}
		require.Empty(t, open, "calls have no result before message %d in\n%s", i, r.text())
		for _, call := range m.ToolCalls {
			require.False(t, seen[call.ID], "%s is there twice in\n%s", call.ID, r.text())
			seen[call.ID], open = true, append(open, call.ID)
		}
	}
	require.Empty(t, open, "calls have no result in\n%s", r.text())
}
