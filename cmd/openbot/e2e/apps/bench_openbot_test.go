//go:build apps && bench

package apps

import (
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// ours is the built-in coworker of bin/openbot, with the shipped policy and all its tools. Each job is a turn in a
// new channel, whose model is the benchmark. Whatever the policy asks about is approved at once.
type ours struct {
	openbot  api
	requests chan []byte
	deltas   chan object
	last     modelRequest
}

// modelRequest is a request of Chat Completions.
type modelRequest struct {
	Messages []struct{ Content string }
	Tools    []struct {
		Function struct {
			Name, Description string
			Parameters        json.RawMessage
		}
	}
}

func startOurs(t *testing.T, chromium string) toolset {
	o := &ours{requests: make(chan []byte, 1), deltas: make(chan object)}
	provider := http.NewServeMux()
	provider.HandleFunc("POST /v1/chat/completions", o.complete)
	server := httptest.NewServer(provider)
	t.Cleanup(server.Close)
	o.openbot = startOpenBot(t, "COMPUTER_BROWSER="+chromium, "OPENAI_BASE_URL="+server.URL+"/v1", "BOT_MODEL=any",
		"TENANT_PACKAGE_DIR="+tenantPackage(t))
	return o
}

var browserOnly = flag.Bool("browser-only", false, "withhold from our coworker the tools that the peers lack")

// tenantPackage is a copy of the default one.
func tenantPackage(t *testing.T) string {
	dir := filepath.Join(openFolder(t), "tenant")
	require.NoError(t, os.CopyFS(dir, os.DirFS("../../../../examples/tenant")))
	if *browserOnly {
		const id = "- id: " + coworkerID
		const withheld = "\n    withheld_tools: [files, shell, components, routines, notes, knowledge, memory, copies]"
		path := filepath.Join(dir, "agents.yaml")
		require.NoError(t, os.WriteFile(path, []byte(strings.Replace(readFile(t, path), id, id+withheld, 1)), 0o644))
	}
	return dir
}

// complete passes on the coworker's request, and streams the answer once there is one.
func (o *ours) complete(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	o.requests <- body
	var delta object
	select {
	case delta = <-o.deltas:
	case <-r.Context().Done():
		return
	}
	reason := "stop"
	if delta["tool_calls"] != nil {
		reason = "tool_calls"
	}
	chunk, _ := json.Marshal(object{"choices": []object{{"delta": delta, "finish_reason": reason}}})
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", chunk)
}

// await waits for the coworker's next request, and approves whatever holds it up.
func (o *ours) await(t *testing.T) {
	type approvals struct{ Approvals []struct{ ID, Status string } }
	ticker := time.NewTicker(25 * time.Millisecond)
	defer ticker.Stop()
	for deadline := time.After(patience); ; {
		select {
		case body := <-o.requests:
			o.last = decode[modelRequest](t, body)
			return
		case <-deadline:
			t.Fatalf("%s has not called its model", coworkerID)
		case <-ticker.C:
		}
		for _, open := range decode[approvals](t, o.openbot.get(t, "/approvals")).Approvals {
			if open.Status == "pending" {
				o.openbot.post(t, "/approvals/"+open.ID, object{"decision": "approved"})
			}
		}
	}
}

// instructions are the whole system prompt and all the tools, also those that have nothing to do with the browser.
func (o *ours) instructions() string {
	var tools []object
	for _, tool := range o.last.Tools {
		tools = append(tools, declared(tool.Function.Name, tool.Function.Description, tool.Function.Parameters))
	}
	encoded, _ := json.Marshal(tools)
	return o.last.Messages[0].Content + string(encoded)
}

func (o *ours) signIn(t *testing.T, site string, form loginForm) {
	(&office{t: t, site: site, openbot: o.openbot}).signIn(form)
}

func (o *ours) begin(t *testing.T, ask string) {
	channel := decode[struct{ ID string }](t, o.openbot.post(t, "/channels", object{"agentIds": []string{coworkerID}}))
	o.openbot.post(t, "/channels/"+channel.ID+"/messages", object{"text": ask})
	o.await(t)
	t.Cleanup(func() {
		select {
		case o.deltas <- object{"content": "Done."}:
		case <-time.After(patience):
			t.Error("The turn could not be ended.")
		}
	})
}

// answer takes each line as a step of one call.
func (o *ours) answer(t *testing.T, lines []string) []exchange {
	var steps []json.RawMessage
	for _, line := range lines {
		steps = append(steps, json.RawMessage(line))
	}
	args, err := json.Marshal(object{"steps": steps})
	require.NoError(t, err)
	function := object{"name": "computer_steps", "arguments": string(args)}
	o.deltas <- object{"tool_calls": []object{{"id": rand.Text(), "type": "function", "function": function}}}
	o.await(t)
	result := o.last.Messages[len(o.last.Messages)-1].Content
	require.Regexp(t, `^\{"ok":true`, result, "%s", args)
	return []exchange{{"computer_steps " + string(args), result}}
}

func (*ours) refPattern(role, name string) string { return `\[(e\d+) ` + role + ` "` + name + `"` }
