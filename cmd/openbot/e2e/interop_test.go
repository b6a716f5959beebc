//go:build interop

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// interop is one framework's agent as the coworker of one channel, which all the stages share.
type interop struct {
	*server
	model *modelServer
	room  string
}

var interopStages = []struct {
	name string
	try  func(*interop) (finding string)
}{
	{"Fills the order form", (*interop).fill},
	{"Meets a refusal", (*interop).refusal},
	{"Waits for an approval", (*interop).approval},
	{"Shows a component", (*interop).component},
	{"Runs a tool of its own", (*interop).ownTool},
	{"Calls its own tool and ours in one reply", (*interop).bothTools},
	{"Is stopped while it writes", (*interop).stopWriting},
	{"Is stopped while it waits", (*interop).stopWaiting},
	{"Carries on with the whole history", (*interop).carryOn},
	{"The model gets the role and briefings", (*interop).role},
	{"The model gets an invoked skill", (*interop).skill},
	{"The model gets a changed role", (*interop).changedRole},
	{"The model gets a screenshot", (*interop).screenshot},
	{"Every model request is well formed", (*interop).wellFormed},
	{"The model's reasoning is shown", (*interop).reasoning},
}

const (
	firstRole      = "Tests transactions, vendors and controls against policy"
	personalRule   = "Give prices in euros."
	firstRequest   = "Open the order form."
	refusingRule   = "No orders today"
	shippingResult = "6.90 EUR"
)

func TestFrameworksGoThroughTheSameJourney(t *testing.T) {
	rows := []string{"| |", "|---|", "| Framework |", "| AG-UI package |"}
	for _, stage := range interopStages {
		rows = append(rows, "| "+stage.name+" |")
	}
	for _, f := range frameworks {
		t.Run(f.name, func(t *testing.T) {
			column := []string{f.name, "---", f.pinned(t, f.library), f.pinned(t, f.adapter)}
			defer func() {
				for i := range rows {
					rows[i] += " " + append(column, "not tried")[min(i, len(column))] + " |"
				}
			}()
			model := startModelServer(t)
			s := startServer(t, "MANAGED_AGENT_AG_UI_URL="+f.start(t, model))
			s.must("PATCH", "/api/me", object{"instructions": personalRule})
			j := &interop{s, model, s.channel(remoteCoworker)}
			for _, stage := range interopStages {
				finding := "not tried"
				if !t.Run(stage.name, func(t *testing.T) { s.t = t; finding = stage.try(j) }) {
					finding = "**failed**"
				}
				s.t, column = t, append(column, finding)
			}
		})
	}
	rows[1] = strings.ReplaceAll(rows[1], " ", "")
	require.NoError(t, os.WriteFile(os.Getenv("INTEROP_TABLE"), []byte(strings.Join(rows, "\n")+"\n"), 0o644))
}

func modelCall(id, tool string, args object) object {
	return object{"id": id, "name": tool, "arguments": args}
}

// whenAsked is a fixture for the model's first reply to a message.
func whenAsked(message string, response object) object {
	return object{"match": object{"userMessage": message}, "response": response}
}

// begin sends a message that the model answers with one call, and then, if the call's result holds expected, with a closing line.
func (j *interop) begin(message string, call object, expected string) (turn string) {
	j.model.script(j.t,
		object{"match": object{"toolCallId": call["id"], "toolResultContains": expected}, "response": object{"content": fmt.Sprint("Finished ", call["id"], ".")}},
		object{"match": object{"userMessage": message, "sequenceIndex": 0}, "response": object{"toolCalls": []object{call}}})
	return j.say(j.room, message)
}

// finishes waits for the closing line of a turn that begin began.
func (j *interop) finishes(turn, call string) {
	j.await(turn, "succeeded")
	assert.Equal(j.t, 1, j.shown("reply", "done", "Finished "+call+"."))
}

func (j *interop) exchange(message string, call object, expected string) {
	j.finishes(j.begin(message, call, expected), call["id"].(string))
}

// chat sends a message that the model answers in words, and returns what the model read.
func (j *interop) chat(message string) string {
	j.model.script(j.t, whenAsked(message, object{"content": "Noted: " + message, "reasoning": "This needs no tool."}))
	j.converse(j.room, message)
	assert.Equal(j.t, 1, j.shown("reply", "done", "Noted: "+message))
	return j.model.latest(j.t).text()
}

// shown counts the channel's items of a kind and status that hold a text.
func (j *interop) shown(kind, status, text string) (n int) {
	conn := j.database()
	defer conn.Close(j.t.Context())
	require.NoError(j.t, conn.QueryRow(j.t.Context(),
		"SELECT count(*) FROM items WHERE kind = $1 AND status = $2 AND strpos(text || args || result, $3) > 0", kind, status, text).Scan(&n))
	return n
}

// ref finds a control of the order form in what the model has read.
func (j *interop) ref(name string) string {
	refs := regexp.MustCompile(`\[(\w+) \w+ \\+"`+name+`\\+"`).FindAllStringSubmatch(j.model.latest(j.t).text(), -1)
	require.NotEmpty(j.t, refs, "the model has not read of %s", name)
	return refs[len(refs)-1][1]
}

func (j *interop) fill() string {
	j.exchange(firstRequest, modelCall("call_open", "computer_navigate", object{"url": j.siteURL + "/order"}), "Place order")
	var fields []object
	for name, value := range map[string]string{"Name": "Front desk", "Email": "desk@example.com", "Product": "Desk lamp", "Quantity": "2"} {
		fields = append(fields, object{"ref": j.ref(name), "value": value})
	}
	j.exchange("Fill it in.", modelCall("call_fill", "computer_fill_form", object{"fields": fields}), `"ok"`)
	assert.Equal(j.t, 1, j.shown("call", "done", `"fields"`))
	return "yes"
}

func (j *interop) refusal() string {
	j.rules(`"deny": [{"name": "` + refusingRule + `", "when": "form.submits"}]`)
	j.exchange("Place the order.", modelCall("call_refused", "computer_click", object{"ref": j.ref("Place order")}), refusingRule)
	assert.Equal(j.t, 1, j.shown("call", "refused", refusingRule))
	assert.Empty(j.t, j.site.Orders())
	return "yes"
}

func (j *interop) approval() string {
	j.rules(`"ask": ["form.submits"]`)
	turn := j.begin("Try again.", modelCall("call_approved", "computer_click", object{"ref": j.ref("Place order")}), "is confirmed")
	j.await(turn, "waiting")
	assert.Empty(j.t, j.site.Orders())
	j.must("POST", "/api/approvals/"+j.waiting(), object{"decision": "approved"})
	j.finishes(turn, "call_approved")
	require.Len(j.t, j.site.Orders(), 1)
	order := j.site.Orders()[0]
	assert.Equal(j.t, "Front desk, 2, Desk lamp", fmt.Sprintf("%s, %v, %s", order.Name, order.Quantity, order.Product))
	return "yes"
}

func (j *interop) component() string {
	j.exchange("Chart it.", modelCall("call_chart", "showBarChart", object{"title": "Lamps ordered", "points": []object{{"label": "Today", "value": 2}}}), `"ok"`)
	assert.Equal(j.t, 1, j.shown("call", "done", "Lamps ordered"))
	assert.True(j.t, regexp.MustCompile(`(?s)<figure class="card shown.*Lamps ordered.*plot.*</figure>`).MatchString(j.must("GET", "/channel/"+j.room, nil).Body), "no chart is drawn")
	return "yes"
}

func (j *interop) ownTool() string {
	j.exchange("What does shipping cost?", modelCall("call_own", "shipping_cost", object{"kilograms": 2}), shippingResult)
	assert.Equal(j.t, 1, j.shown("call", "own", shippingResult))
	return "yes"
}

func (j *interop) bothTools() string {
	const message = "Price three kilograms and read the page."
	calls := []object{modelCall("call_price", "shipping_cost", object{"kilograms": 3}), modelCall("call_read", "computer_read", object{})}
	j.model.script(j.t,
		object{"match": object{"userMessage": message, "hasToolResult": true}, "response": object{"content": "Finished both."}},
		whenAsked(message, object{"content": "I will do both.", "toolCalls": calls}))
	j.finishes(j.say(j.room, message), "both")
	assert.Equal(j.t, 1, j.shown("reply", "done", "I will do both."))
	_, results, _ := strings.Cut(j.model.latest(j.t).text(), message)
	assert.Contains(j.t, results, "8.10 EUR")
	assert.Contains(j.t, results, "is confirmed")
	if j.shown("call", "own", "8.10 EUR") == 0 {
		return "yes, but its own is not announced"
	}
	return "yes"
}

func (j *interop) stop(turn string) {
	j.must("POST", "/api/runs/"+turn+"/stop", nil)
	j.await(turn, "stopped")
}

func (j *interop) stopWriting() string {
	endless := whenAsked("Tell a long story.", object{"content": "Once upon a time" + strings.Repeat(" and then", 2000)})
	endless["latency"] = 500
	j.model.script(j.t, endless)
	turn := j.say(j.room, "Tell a long story.")
	eventually(j.t, "the story's start", func() bool { return j.shown("reply", "streaming", "Once upon a time") == 1 })
	j.stop(turn)
	assert.Equal(j.t, 1, j.shown("reply", "done", "Once upon a time"))
	j.chat("Never mind the story.")
	return "yes"
}

func (j *interop) stopWaiting() string {
	j.rules(`"ask": ["intent == 'run_command'"]`)
	turn := j.begin("Print the date.", modelCall("call_stopped", "computer_run_command", object{"command": "date"}), "stdout")
	j.await(turn, "waiting")
	j.stop(turn)
	assert.Equal(j.t, 1, j.shown("call", "stopped", "date"))
	return "yes"
}

func (j *interop) carryOn() string {
	read := j.chat("Where were we?")
	for _, earlier := range []string{firstRequest, "Finished call_approved.", shippingResult, "Tell a long story.", "Where were we?"} {
		assert.Equal(j.t, 1, strings.Count(read, earlier), "%q in\n%s", earlier, read)
	}
	assert.Regexp(j.t, `Print the date.*\nassistant.*\ntool: .*(?i:stopped)`, read)
	assert.Len(j.t, j.site.Orders(), 1)
	return "yes"
}

func (j *interop) role() string {
	requests := j.model.log(j.t)
	opening, _, _ := strings.Cut(requests[0].text(), firstRequest)
	copies := strings.Count(opening, firstRole)
	require.Contains(j.t, []int{1, 2}, copies, opening)
	for _, request := range requests {
		require.True(j.t, strings.HasPrefix(request.text(), opening), "the prompt's start changed:\n%s", request.text())
		assert.Equal(j.t, copies, strings.Count(request.text(), firstRole))
		assert.Equal(j.t, copies, strings.Count(request.text(), personalRule))
	}
	return []string{"yes, once", "yes, twice"}[copies-1]
}

func (j *interop) skill() string {
	const instructions = "List each {supplier} with its risk, worst first."
	j.must("POST", "/api/skills", object{"slug": "vendors", "title": "Vendor review", "summary": "Ranks suppliers.", "instructions": instructions, "global": true})
	assert.Equal(j.t, 1, strings.Count(j.chat("/vendors for March"), instructions))
	assert.Equal(j.t, 1, strings.Count(j.chat("And for April?"), instructions))
	return "yes, once"
}

func (j *interop) changedRole() string {
	for i, role := range []string{"Greets each {customer} by name.", "Audits expense claims."} {
		_, err := j.database().Exec(j.t.Context(), "UPDATE bots SET role_description = $1 WHERE id = $2", role, remoteCoworker)
		require.NoError(j.t, err)
		message := fmt.Sprintf("Look at the page again, take %d.", i)
		j.exchange(message, modelCall(fmt.Sprint("call_again", i), "computer_read", object{}), "is confirmed")
		read := j.model.latest(j.t).text()
		assert.Contains(j.t, read, role[:12])
		assert.Equal(j.t, 1, strings.Count(read, message))
		assert.Contains(j.t, read, firstRequest)
	}
	return "yes"
}

// screenshot uses a new channel and a plain page, since the model server's log keeps 64 KB of a request.
func (j *interop) screenshot() string {
	j.room = j.channel(remoteCoworker)
	plain := serve(j.t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<p>Plain") }))
	j.exchange("Open the plain page.", modelCall("call_plain", "computer_navigate", object{"url": plain}), "Plain")
	j.model.script(j.t,
		object{"match": object{"userMessage": "Look at it.", "sequenceIndex": 0}, "response": object{"toolCalls": []object{modelCall("call_look", "computer_screenshot", object{})}}},
		object{"match": object{}, "response": object{"content": "Finished looking."}})
	j.finishes(j.say(j.room, "Look at it."), "looking")
	switch read := j.model.latest(j.t).text(); {
	case regexp.MustCompile(`\nuser: .*"url":"data:image/jpeg;base64,`).MatchString(read):
		return "as an image"
	case strings.Contains(read, "/9j/"): // a JPEG's first bytes
		return "as base64 text"
	default:
		assert.Contains(j.t, read, "cannot be sent to you")
		return "no, and is told so"
	}
}

func (j *interop) wellFormed() string {
	for _, request := range j.model.log(j.t) {
		request.check(j.t)
	}
	assert.Equal(j.t, j.shown("progress", "done", "Save as a playbook"), j.shown("progress", "done", ""), "a framework's own workings are on show")
	return "yes"
}

// reasoning is a finding and not a demand: a framework may leave it out of its events.
func (j *interop) reasoning() string {
	if j.shown("reasoning", "done", "This needs no tool.") == 0 {
		return "none is sent"
	}
	return "yes"
}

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
	var journal []struct {
		Path string
		Body modelRequest
	}
	require.NoError(t, json.Unmarshal([]byte((&server{t: t, url: m.url}).must("GET", "/__aimock/journal", nil).Body), &journal))
	for _, entry := range journal {
		if strings.HasPrefix(entry.Path, "/api/") {
			continue // Ollama is asked for its context size
		}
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

// TestProviders puts a built-in coworker through a turn in each wire format, against a server that we did not write.
func TestProviders(t *testing.T) {
	model := startModelServer(t)
	s := startServer(t, "BOT_RESPONSES_API=true")
	for provider, path := range map[string]string{"openai": "/v1", "anthropic": "", "google": "", "xai": "/v1", "ollama": "/v1", "compatible": "/v1"} {
		t.Run(provider, func(t *testing.T) {
			s := &server{t: t, url: s.url, token: s.token}
			calling := func(name string, arguments object) object {
				return object{"toolCalls": []object{{"name": name, "arguments": arguments}}}
			}
			failing := func(status int, message string) object {
				return object{"status": status, "error": object{"message": message}}
			}
			refusal := "content_filter"
			failures := map[string]string{"Wrong key": "did not accept the key", "Wrong model": "has no model", "Refuse": "declined to answer"}
			switch provider {
			case "anthropic":
				refusal = "refusal"
			case "openai":
				delete(failures, "Refuse") // the model server cannot send the Responses API's refusal
			}
			model.script(t,
				object{"match": object{"userMessage": "check_connection"}, "response": calling("check_connection", object{"word": "ready"})},
				object{"match": object{"userMessage": "Keep a note", "toolResultContains": "note.txt"}, "response": object{"content": "The note is kept.", "usage": object{"prompt_tokens": 7_000_000, "completion_tokens": 3000}}},
				object{"match": object{"userMessage": "Keep a note"}, "response": calling("computer_write_file", object{"path": "note.txt", "contents": provider})},
				object{"match": object{"userMessage": "Are you busy", "sequenceIndex": 0}, "response": failing(429, "Slow down")},
				object{"match": object{"userMessage": "Are you busy"}, "response": object{"content": "Not any more."}},
				object{"match": object{"userMessage": "Wrong key"}, "response": failing(401, "Bad key")},
				object{"match": object{"userMessage": "Wrong model"}, "response": failing(404, "No such model")},
				object{"match": object{"userMessage": "Refuse"}, "response": object{"content": "I", "finishReason": refusal}},
			)
			s.must("PUT", "/api/admin/model", object{"provider": provider, "baseUrl": model.url + path, "key": "test-model-key", "model": "model-" + provider})

			channel := s.channel("general-assistant")
			assert.Contains(t, s.converse(channel, "Keep a note"), "The note is kept.")
			request := model.latest(t)
			request.check(t)
			assert.Regexp(t, `(?s)^system: .*You are General Assistant.*untrusted.*\ntool: .*note\.txt`, request.text())
			assert.Equal(t, provider, s.must("POST", "/api/bots/general-assistant/tools/computer_read_file", object{"path": "note.txt"}).text("text"))

			assert.Contains(t, s.converse(channel, "Are you busy?"), "Not any more.")
			assert.Contains(t, s.must("GET", "/channel/"+channel, nil).Body, "was busy. Waited")
			for message, want := range failures {
				turn := s.say(s.channel("general-assistant"), message)
				s.await(turn, "failed")
				require.Contains(t, s.must("GET", "/api/runs/"+turn, nil).text("error"), want)
			}
			// Where a fixture gives no usage, the model server may estimate some.
			used := s.usageOf("models", "model-"+provider)
			assert.InDelta(t, 7_000_000, used["inputTokens"], 50_000)
			assert.InDelta(t, 3000, used["outputTokens"], 100)
		})
	}
}
