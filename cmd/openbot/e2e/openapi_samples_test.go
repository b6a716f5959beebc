package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"

	"openbot/examples/scripted/modeltest"
	"openbot/gateway/tools/connectors/mcptest"
	"openbot/handlers"
)

// call is a request that is ready to be sent. A body that is not a string goes as JSON.
type call struct {
	method, path string
	header       http.Header
	body         any
	// rows are the keys of the fixtures in its path.
	rows          []string
	needsPgvector bool
	// then cleans up after it.
	then func()
}

func (c call) text() string {
	text, isText := c.body.(string)
	if encoded, _ := json.Marshal(c.body); !isText && c.body != nil {
		return string(encoded)
	}
	return text
}

// with replaces a field of the example.
func (c *call) with(field string, value any) {
	body := maps.Clone(c.body.(object))
	body[field], c.body = value, body
}

// sampleCall prepares a call that succeeds: the operation's example, on the fixtures' rows.
func (w *world) sampleCall(api openAPI, route handlers.Route) call {
	c := call{method: route.Method, header: http.Header{"Authorization": {"Bearer " + w.token}}}
	c.path, c.rows = w.address(route.Path)
	for _, content := range api.operations[nameOf(route)].RequestBody.Content {
		if content.Example != nil {
			c.body = content.Example
		}
	}
	if prepare := apiSamples[nameOf(route)]; prepare != nil {
		prepare(w, &c)
	}
	return c
}

// send follows no redirect, and of an event stream reads the start.
func (w *world) send(c call) (*http.Response, string) {
	request, err := http.NewRequestWithContext(w.t.Context(), c.method, w.url+c.path, strings.NewReader(c.text()))
	require.NoError(w.t, err)
	maps.Copy(request.Header, c.header)
	client := http.Client{Timeout: patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	require.NoError(w.t, err)
	defer response.Body.Close()
	content := io.Reader(response.Body)
	if response.Header.Get("Content-Type") == "text/event-stream" {
		content = io.LimitReader(content, 8)
	}
	text, err := io.ReadAll(content)
	require.NoError(w.t, err)
	return response, string(text)
}

// used has the rows that a call may have changed made again.
func (w *world) used(c call) {
	if c.then != nil {
		c.then()
	}
	for _, key := range c.rows {
		if c.method != http.MethodGet {
			delete(w.rows, key)
		}
	}
}

// endless starts a turn that runs until it is stopped.
func (w *world) endless() (turn string) {
	turn = w.say(w.channel(remoteCoworker), "run sleep 600")
	eventually(w.t, "the command", func() bool {
		return w.value("SELECT count(*)::text FROM items WHERE run_id = $1 AND kind = 'call'", turn) != "0"
	})
	return turn
}

func (w *world) stop(turn string) {
	w.must("POST", "/api/runs/"+turn+"/stop", nil)
	w.await(turn, "stopped")
}

// idle ends every turn.
func (w *world) idle() {
	eventually(w.t, "the end of every turn", func() bool {
		turn := w.value("SELECT coalesce(min(id), '') FROM runs WHERE ended_at IS NULL")
		if turn != "" {
			w.api("POST", "/api/runs/"+turn+"/stop", nil)
		}
		return turn == ""
	})
}

func query(text string) func(*world, *call) {
	return func(_ *world, c *call) { c.path += "?" + text }
}

// after first posts the call's body to its address, with the suffix in place of the last segment.
func after(suffix string) func(*world, *call) {
	return func(w *world, c *call) { w.must("POST", c.path[:strings.LastIndex(c.path, "/")]+suffix, c.body) }
}

// onNotes turns a call on a vendor's connector into one on a server of the test's.
func onNotes(w *world, c *call) {
	if w.api("POST", "/api/admin/plugins/notes/refresh", nil).Status == http.StatusNotFound {
		w.notes()
	}
	c.path = strings.NewReplacer("google-drive", "notes", "search_files", "note").Replace(c.path)
}

func onAModel(w *world, c *call) {
	c.with("baseUrl", modeltest.Start(w.t, ""))
	c.with("model", modeltest.Model)
}

func onAComputer(w *world, c *call) {
	w.file(w.row(":bot"))
	c.path += "?person=" + w.me("id")
}

// apiSamples complete the calls that need more than their example and the fixtures.
var apiSamples = map[string]func(*world, *call){
	"GET /api/search": query("q=owner"),
	"POST /api/channels/:channel/members/remove": after(""),
	"POST /api/channels/:channel/continue": func(w *world, _ *call) {
		w.value("UPDATE items SET status = 'limited' WHERE channel_id = $1 AND kind = 'reply' RETURNING id", w.row(":channel"))
	},
	"POST /api/channels/:channel/messages/:item/send": func(w *world, _ *call) {
		w.stop(w.value("SELECT id FROM runs WHERE channel_id = $1 AND ended_at IS NULL AND NOT behind", w.row(":channel")))
	},
	"POST /api/runs/:run/retry": func(w *world, c *call) {
		turn := w.endless()
		w.stop(turn)
		c.path = "/api/runs/" + turn + "/retry"
	},
	"POST /api/playbooks/:playbook/batches/:batch/retry": func(w *world, c *call) {
		playbook := w.playbook(w.fresh(), object{"do": "run", "value": "false {{text}}"})
		batch := "/api/playbooks/" + playbook + "/batches/" + w.batch(playbook, "text\nx")
		w.must("POST", batch+"/start", nil)
		eventually(w.t, "the row's end", func() bool { return w.must("GET", batch, nil).Fields["going"] == false })
		c.path = batch + "/retry?line=2"
	},
	"GET /api/runs/:run/playbook": func(w *world, c *call) {
		turn := w.say(w.channel(remoteCoworker), "run true")
		w.await(turn, "succeeded")
		c.path = "/api/runs/" + turn + "/playbook"
	},
	"POST /api/bots/:bot/file": func(_ *world, c *call) { c.body = "Hello" },
	"POST /api/bots/:bot/file/rename": func(w *world, _ *call) {
		w.must("POST", "/api/bots/"+w.row(":bot")+"/file?path=draft.txt", "Hello")
	},
	"POST /api/agent-tools/call": func(w *world, c *call) {
		onNotes(w, c)
		w.must("PATCH", notesTool, object{"effect": "read"})
		w.must("PUT", notesTool+"/grants/"+remoteCoworker, nil)
		w.idle() // so that the next request to the agent is this turn's
		before := len(w.sent.String())
		turn := w.endless()
		assertions := regexp.MustCompile(`"openbotRun":"([^"]+)"`).FindAllStringSubmatch(w.sent.String()[before:], -1)
		c.header = http.Header{"X-Openbot-Agent-Token": {w.must("POST", "/api/agents/"+remoteCoworker+"/callback-token", nil).text("token")}}
		c.body, c.then = object{"name": "mcp__notes__note", "args": object{"text": "x"}, "run": assertions[len(assertions)-1][1]}, func() { w.stop(turn) }
	},
	"POST /api/agents/test-connection": func(w *world, c *call) {
		c.with("endpoint", w.value("SELECT endpoint FROM bots WHERE id = $1", remoteCoworker))
	},
	"POST /api/standing-approvals": func(w *world, c *call) {
		c.with("routine", w.row("routines/:id"))
		c.with("rule", "key == 'Tab'")
	},
	"GET /api/routines/:id/history": func(w *world, _ *call) { w.runNow(w.row("routines/:id")) },
	"POST /api/hooks/:routine": func(w *world, c *call) {
		delete(w.rows, "routines/:id")
		c.path = "/api/hooks/" + w.row("routines/:id")
		mac := hmac.New(sha256.New, []byte(w.must("POST", "/api/routines/"+w.row("routines/:id")+"/webhook", nil).text("secret")))
		mac.Write([]byte(c.text()))
		c.header, c.rows = http.Header{"X-Hub-Signature-256": {fmt.Sprintf("sha256=%x", mac.Sum(nil))}}, []string{"routines/:id"}
	},
	"GET /api/playbooks/:playbook/runs": func(w *world, _ *call) {
		w.await(w.must("POST", "/api/playbooks/"+w.row(":playbook")+"/run", object{"values": object{"text": "x"}}).text("runId"), "succeeded")
	},
	"DELETE /api/pauses": func(w *world, c *call) {
		w.must("POST", c.path, object{"bot": "knowledge"})
		c.path += "?bot=knowledge"
	},
	"GET /api/admin/audit-checkpoint": func(w *world, c *call) {
		eventually(w.t, "a seal", func() bool { return w.api("GET", c.path, nil).Status == http.StatusOK })
	},
	"POST /api/admin/people/:person/restore": after("/remove"),
	"POST /api/admin/identity-providers":     func(w *world, c *call) { c.with("issuer", w.issuer) },
	"POST /api/admin/computers/:bot/stop":    onAComputer,
	"POST /api/admin/computers/:bot/reset":   onAComputer,
	"PUT /api/admin/model":                   onAModel,
	"PUT /api/admin/model/others":            onAModel,
	"POST /api/admin/model/others/remove": func(w *world, c *call) {
		c.with("model", modeltest.Model)
		w.must("PUT", "/api/admin/model/others",
			object{"provider": "compatible", "baseUrl": modeltest.Start(w.t, ""), "model": modeltest.Model})
	},
	"POST /api/admin/plugins":                                func(w *world, c *call) { c.with("url", mcptest.New(w.t).URL) },
	"POST /api/admin/plugins/:key/refresh":                   onNotes,
	"PATCH /api/admin/plugins/:key/tools/:name":              onNotes,
	"PUT /api/admin/plugins/:key/tools/:name/grants/:bot":    onNotes,
	"DELETE /api/admin/plugins/:key/tools/:name/grants/:bot": onNotes,
	"POST /api/admin/connectors/:source/files":               func(_ *world, c *call) { c.path, c.body = c.path+"?name=hello.txt", "Hello" },
	"GET /api/admin/connectors/:source":                      onItsSource,
	"DELETE /api/admin/connectors/:source/files/:document":   onItsSource,
	"PUT /api/admin/embedding-model": func(w *world, c *call) {
		c.needsPgvector = true
		c.with("baseUrl", serve(w.t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `{"data": [{"index": 0, "embedding": [1, 0]}]}`)
		})))
	},
}

// onItsSource turns a call to the source that holds the fixtures' document.
func onItsSource(w *world, c *call) {
	c.path = strings.Replace(c.path, w.row(":source"), w.value("SELECT source_id FROM knowledge_documents WHERE id = $1", w.row("files/:document")), 1)
}
