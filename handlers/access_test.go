package handlers_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/handlers"
	"openbot/handlers/handlertest"
)

var parameter = regexp.MustCompile(`:\w+|\*`)

func TestEveryRouteHasTheRuleThatItsAddressImplies(t *testing.T) {
	p := newProduct(t)
	public := []string{"/sign", "/healthz", "/readyz", "/static/:version/*", "/worker.js", "/manifest.webmanifest"}
	forAdministrators := regexp.MustCompile(`^(/api)?/admin(/|$)|^/api/(pauses|computers/policy)`)
	require.Greater(t, len(p.Router.Table), 80)

	for _, route := range p.Router.Table {
		name := route.Method + " " + route.Path
		path := parameter.ReplaceAllString(route.Path, "x")
		if slices.Contains(public, route.Path) {
			assert.Equal(t, handlers.Public, route.Access, name)
			continue
		}
		assert.Equal(t, http.StatusUnauthorized,
			p.Nobody.With("Accept", "application/json").Do(route.Method, path, "").Status, name)
		if forAdministrators.MatchString(route.Path) {
			assert.Equal(t, http.StatusForbidden, p.User.Do(route.Method, path, "").Status, name)
		} else {
			assert.Contains(t, []handlers.Access{handlers.SignedIn, handlers.AnyRole}, route.Access, name)
		}
	}
}

func TestWhatBelongsToSomebodyElseIsNotFound(t *testing.T) {
	p := newProduct(t)
	channel := p.begin(p.User, "ask me Which one?")
	approval := p.waiting(p.User)
	run := p.User.Get("/api/approvals/" + approval).JSON()["runId"]
	p.exec(`UPDATE bots SET public = false WHERE id = 'inside'`)
	own := strings.NewReplacer(":channel", strings.TrimPrefix(channel, "/channel/"), ":run", fmt.Sprint(run),
		"approvals/:id", "approvals/"+approval, ":bot", "inside")

	tried := 0
	for _, route := range p.Router.Table {
		if route.Access != handlers.SignedIn || own.Replace(route.Path) == route.Path {
			continue
		}
		stranger := p.Admin
		path := parameter.ReplaceAllString(own.Replace(route.Path), "x")
		if strings.Contains(route.Path, ":bot") {
			stranger = p.User
		}
		var response handlertest.Response
		if route.Method == http.MethodPost && !strings.HasPrefix(path, "/api/") {
			response = stranger.Post(path, url.Values{"text": {"hello"}, "decision": {"declined"}})
		} else {
			response = stranger.Do(route.Method, path, `{"text": "hello", "decision": "declined"}`)
		}
		assert.Equal(t, http.StatusNotFound, response.Status, "%s %s", route.Method, route.Path)
		tried++
	}
	assert.Greater(t, tried, 25)
	assert.Equal(t, "pending", p.User.Get("/api/approvals/" + approval).JSON()["status"])
}

func TestEveryPageRendersAndKeepsTextAsText(t *testing.T) {
	p := newProduct(t)
	channel := p.begin(p.Admin, "say "+markup+"\nask me "+markup)
	p.waiting(p.Admin)
	p.Admin.Post("/admin/pauses", url.Values{"bot": {"inside"}, "reason": {markup}})
	p.Admin.Post("/admin/credentials", url.Values{
		"kind": {"mcp"}, "provider": {markup}, "keyId": {markup}, "plaintext": {"a secret"},
	})
	p.Admin.Post("/settings/logins", url.Values{
		"site": {"example.com"}, "label": {markup}, "password": {"a password"}, "bots": {"inside"},
	})
	desk := p.Admin.Post("/channel/open", url.Values{"id": {"desk"}}).Header.Get("Location")

	inline := regexp.MustCompile(`<script>|<style|<[^>]* (style|on\w+)="`)
	for _, path := range []string{
		"/", "/channel/new", channel, desk, "/inbox", "/settings/logins",
		"/admin", "/admin/model", "/admin/credentials", "/admin/computers", "/admin/computers/inside/view",
	} {
		page := p.Admin.Get(path)
		require.Equal(t, http.StatusOK, page.Status, path)
		assert.Contains(t, page.Body, "&lt;img src=x", path)
		assert.NotContains(t, page.Body, "<img src=x", path)
		assert.Empty(t, inline.FindString(page.Body), "%s holds what the Content-Security-Policy would block", path)
		assert.NotContains(t, page.Body, `<path d="">`, "%s names an icon that does not exist", path)
		assert.Contains(t, page.Body, "<title>(1) ", path)
		assert.Contains(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'", path)
	}
	assert.NotContains(t, p.User.Get("/").Body, `href="/admin`)
}

func TestErrorsComeInTheCallersForm(t *testing.T) {
	p := newProduct(t)
	channel := p.begin(p.User, "")
	api := strings.Replace(channel, "/channel/", "/api/channels/", 1) + "/messages"
	for _, c := range []struct {
		method, path, body string
		status             int
		says               string
	}{
		{"GET", "/api/nothing", "", 404, "nothing at this address"},
		{"DELETE", "/api/channels", "", 405, "DELETE"},
		{"POST", "/api/channels", `{"agentIds": [`, 400, "not valid JSON"},
		{"POST", "/api/channels", `{"agentIds": "demo"}`, 400, "cannot be a JSON string"},
		{"POST", "/api/channels", `[]`, 400, "cannot be a JSON array"},
		{"POST", "/api/channels", `null`, 400, "between 1 and"},
		{"POST", "/api/channels", `{"agentIds": ["../x\u0000"]}`, 404, "no coworker"},
		{"GET", "/api/runs/%00", "", 400, "NUL"},
		{"GET", "/api/bots/demo/files?path=%ff", "", 400, "UTF-8"},
		{"POST", api, `{"text": " "}`, 400, "empty"},
		{"POST", api, `{"text": "` + strings.Repeat("é", 200_001) + `"}`, 413, "200"},
		{"POST", api, strings.Repeat(" ", 4_000_001), 413, "4.0 MB"},
		{"POST", "/api/bots/demo/control", `{"holder": "me"}`, 400, "holder"},
		{"POST", "/api/bots/demo/tools/computer_fly", `{}`, 404, "no tool"},
		{"POST", "/api/bots/demo/tools/computer_click", `{"ref": 3}`, 400, "ref"},
		{"POST", "/api/approvals/x", `{"decision": "maybe"}`, 400, "decision"},
	} {
		response := p.User.Do(c.method, c.path, c.body)
		assert.Equal(t, c.status, response.Status, "%s %s %.40s", c.method, c.path, c.body)
		assert.Contains(t, response.JSON()["error"], c.says)
	}
	assert.Equal(t, http.StatusCreated, p.User.Do("POST", "/api/channels", "\ufeff"+`{"agentIds": ["demo"]}`).Status)

	page := p.User.Get("/no/such/page")
	assert.Equal(t, http.StatusNotFound, page.Status)
	assert.Contains(t, page.Body, `id="sidebar"`)
	assert.Equal(t, "/sign", p.Nobody.Get(channel).Header.Get("Location"))

	toast := byHTMX(p.User).Post(channel+"/messages", nil)
	assert.Equal(t, http.StatusBadRequest, toast.Status)
	assert.Equal(t, "none", toast.Header.Get("HX-Reswap"))
	assert.Contains(t, toast.Body, `hx-target="#toasts"`)

	assert.Equal(t, http.StatusRequestEntityTooLarge, p.User.Post("/channel/new", url.Values{
		"agent": {"demo"}, "text": {strings.Repeat("a", 200_001)},
	}).Status)
	assert.Len(t, p.User.Get("/api/channels").JSON()["channels"], 2, "a refused first message leaves no channel")

	p.exec(`ALTER TABLE logins RENAME TO hidden_cause`)
	broken := p.User.Get("/api/logins")
	assert.Equal(t, http.StatusInternalServerError, broken.Status)
	assert.NotContains(t, broken.Body, "logins")
}
