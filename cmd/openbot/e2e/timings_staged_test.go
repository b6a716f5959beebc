package e2e

import (
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples/scripted/modeltest"
)

// post times a form that must be taken. fields are names and values in turn.
func (w *stopwatch) post(route, path string, fields ...string) {
	values := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		values.Add(fields[i], fields[i+1])
	}
	w.postBody(route, path, "application/x-www-form-urlencoded", values.Encode())
}

func (w *stopwatch) postFile(route, path, name, contents string) {
	var body strings.Builder
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("file", name)
	require.NoError(w.t, err)
	fmt.Fprint(file, contents)
	require.NoError(w.t, form.Close())
	w.postBody(route, path, form.FormDataContentType(), body.String())
}

// postBody fills the route's parameters with fixtures if the path is empty.
func (w *stopwatch) postBody(route, path, kind, body string) {
	if path == "" {
		path, _ = w.address(route)
	}
	header := bearer(w.token)
	header.Set("Content-Type", kind)
	w.measure("POST "+route, 1, func() (int, int) {
		response, answer := w.send(call{method: "POST", path: path, header: header, body: body})
		assert.Less(w.t, response.StatusCode, http.StatusBadRequest, "%s: %s", route, answer[max(0, len(answer)-1500):])
		return response.StatusCode, len(answer)
	})
}

// timeStagedForms times the forms that need a file, a service or a state of their own.
func (w *stopwatch) timeStagedForms() {
	for _, stage := range []func(){
		w.timeAdminForms, w.timeServiceForms, w.timePushForms, w.timeChatAppForms, w.timeOwnForms, w.timeTurnForms, w.timeWheelForms,
	} {
		clear(w.rows)
		stage()
	}
	clear(w.rows)
}

func (w *stopwatch) timeAdminForms() {
	version := w.value("SELECT max(version)::text FROM policy_versions")
	w.rules(`"ask": ["key == 'Tab'", "key == 'F1'"]`)
	const restore = "/admin/boundaries/versions/:version/restore"
	w.post(restore, strings.Replace(restore, ":version", version, 1), "base", w.value("SELECT max(version)::text FROM policy_versions"))
	w.post("/admin/credentials", "", "kind", "mcp", "provider", "timed", "keyId", w.fresh(), "plaintext", w.secret())
	w.post("/admin/first-job", "", "bot", "general-assistant", "care", "ask-on-site", "site", "https://first.example", "username", "timed", "password", w.secret())
	w.post("/admin/identity-providers", "", "providerId", "staged", "domain", "staged.test", "issuer", w.issuer, "clientId", "openbot", "clientSecret", w.secret())
	w.post("/sign/email", "", "email", "somebody@staged.test")

	document := w.document()
	w.rows[":source"] = w.value("SELECT source_id FROM knowledge_documents WHERE id = $1", document)
	w.rows["files/:document"] = document
	w.post("/admin/connectors/sources/:source/files/:document/delete", "")
	w.post("/admin/connectors/sources/:source/client", "", "clientId", "timed", "clientSecret", w.secret())
	w.rows[":source"] = w.make("/api/admin/connectors", object{"name": "Drive", "type": "google-drive", "roots": []string{"Policies"}, "readers": []string{"all"}})
	w.post("/admin/connectors/sources/:source/account", "")
}

func (w *stopwatch) timeServiceForms() {
	model := []string{"provider", "compatible", "baseUrl", modeltest.Start(w.t, ""), "model", modeltest.Model}
	w.post("/admin/model", "", append(model, "do", "add")...)
	w.post("/admin/model/others", "", "model", modeltest.Model, "do", "remove")
	service := serve(w.t, http.HandlerFunc(func(answer http.ResponseWriter, _ *http.Request) {
		answer.Header().Set("Content-Type", "application/json")
		fmt.Fprint(answer, `{"text": "Hello"}`)
	}))
	w.post("/admin/speech", "", "baseUrl", service+"/v1", "model", "timed")
	w.postBody("/dictation", "", "audio/wav", "RIFF"+strings.Repeat("\x00", 320_000))
	w.post("/inbox/webhook", "", "url", service)
}

func (w *stopwatch) timeOwnForms() {
	w.exec("UPDATE routines SET enabled = false")
	w.post("/routines", "", "instruction", "say Hello", "place", remoteCoworker+"/", "schedule", "0 9 * * 1-5")
	w.post("/settings/approvals", "", "routine", w.row("routines/:id"), "rule", "key == 'Tab'", "site", "shop.example", "most", "3")
	w.postFile("/skill/import", "", "SKILL.md", "---\nname: timed\ndescription: A skill.\n---\nSay hello.\n")
	w.postFile("/playbooks/:playbook/batches", "", "rows.csv", "text\n"+strings.Join(numbered(500*w.scale, "Row %d"), "\n"))

	w.post("/group/new", "", "agents", remoteCoworker, "people", "3@example.test")
	w.rows[":channel"] = w.value("SELECT id FROM channels ORDER BY created_at DESC LIMIT 1")
	w.post("/channel/:channel/members/remove", "", "person", "p3")

	files := "/channel/" + w.channel(remoteCoworker) + "/files/"
	w.post("/channel/:channel/files/rename", files+"rename?"+w.file(remoteCoworker), "name", "renamed.txt")
	w.post("/channel/:channel/files/delete", files+"delete?path=renamed.txt")
}

func (w *stopwatch) timeTurnForms() {
	for route, twin := range map[string]string{
		"/channel/:channel/continue":            "/api/channels/:channel/continue",
		"/channel/:channel/messages/:item/send": "/api/channels/:channel/messages/:item/send",
		"/runs/:run/retry":                      "/api/runs/:run/retry",
	} {
		clear(w.rows)
		var c call
		c.path, _ = w.address(twin)
		apiSamples["POST "+twin](w.world, &c)
		w.post(route, strings.NewReplacer("/api/channels/", "/channel/", "/api/", "/").Replace(c.path))
	}
	turn := w.say(w.channel(remoteCoworker), "open "+w.siteURL+"\n"+calling("computer_key", object{"key": "Tab"}))
	w.await(turn, "waiting")
	lapsed := w.value("UPDATE approvals SET expires_at = now() WHERE run_id = $1 RETURNING id", turn)
	w.await(turn, "succeeded")
	w.post("/approvals/:id/again", "/approvals/"+lapsed+"/again")
}

func (w *stopwatch) timeWheelForms() {
	control := "/api/bots/" + remoteCoworker + "/control"
	w.tool(remoteCoworker, "computer_navigate", object{"url": w.siteURL})
	w.must("POST", control, object{"holder": "human"})
	for route, path := range map[string]string{
		"/channel/:channel":             "/channel/" + w.channel(remoteCoworker),
		"/settings/your-own-agent/:bot": "/settings/your-own-agent/" + remoteCoworker,
	} {
		w.postBody(route+"/input", path+"/input", "application/json", fmt.Sprintf(`{"inputs": [{"type": "open", "text": %q}]}`, w.siteURL))
		w.postBody(route+"/pick", path+"/pick?name=notes.txt", "text/plain", "Hello")
	}
	w.must("POST", control, object{"holder": "bot"})
}
