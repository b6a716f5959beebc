package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/handlers"
)

// openAPI is docs/openapi.yaml, with its operations by method and by path as the router writes it.
type openAPI struct {
	operations map[string]operation
	schemas    map[string]*jsonschema.Schema
	failure    payload
}

type operation struct {
	OperationID string
	Access      handlers.Access `json:"x-access"`
	Security    *[]object
	RequestBody payload
	Responses   map[string]payload
}

type payload struct {
	Content map[string]struct {
		Schema  *jsonschema.Schema
		Example any
	}
}

func loadOpenAPI(t testing.TB) openAPI {
	var tree any
	require.NoError(t, yaml.Unmarshal([]byte(readText(t, "../../../docs/openapi.yaml")), &tree))
	closeObjects(tree)
	encoded, err := json.Marshal(tree)
	require.NoError(t, err)
	var file struct {
		Paths      map[string]map[string]json.RawMessage
		Components struct {
			Schemas   map[string]*jsonschema.Schema
			Responses map[string]payload
		}
	}
	require.NoError(t, json.Unmarshal([]byte(strings.ReplaceAll(string(encoded), "#/components/schemas/", "#/$defs/")), &file))
	api := openAPI{map[string]operation{}, file.Components.Schemas, file.Components.Responses["Error"]}
	for path, item := range file.Paths {
		delete(item, "parameters")
		for method, text := range item {
			var op operation
			require.NoError(t, json.Unmarshal(text, &op))
			api.operations[strings.ToUpper(method)+" "+strings.NewReplacer("{", ":", "}", "").Replace(path)] = op
		}
	}
	return api
}

// closeObjects makes a field that the file does not describe a mistake. For clients it is none, so that fields can be added.
func closeObjects(node any) {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			closeObjects(child)
		}
	case object:
		if node["properties"] != nil && node["additionalProperties"] == nil {
			node["additionalProperties"] = false
		}
		closeObjects(slices.Collect(maps.Values(node)))
	}
}

// holds checks a body against its description.
func (api openAPI) holds(t testing.TB, what string, described payload, contentType, body string) {
	t.Helper()
	if len(described.Content) == 0 {
		assert.Empty(t, body, what)
		return
	}
	kind, _, _ := mime.ParseMediaType(contentType)
	content, known := described.Content[kind]
	if !assert.True(t, known, "%s is %s", what, kind) || content.Schema == nil {
		return
	}
	schema, err := (&jsonschema.Schema{AllOf: []*jsonschema.Schema{content.Schema}, Defs: api.schemas}).Resolve(nil)
	require.NoError(t, err, what)
	var value any
	require.NoError(t, json.Unmarshal([]byte(body), &value), what)
	assert.NoError(t, schema.Validate(value), "%s: %.300s", what, body)
}

func nameOf(route handlers.Route) string { return route.Method + " " + route.Path }

// inAPI leaves out the addresses to which a vendor sends a browser back.
func inAPI(route handlers.Route) bool {
	return regexp.MustCompile(`^/(api/|healthz$|readyz$)`).MatchString(route.Path) && !regexp.MustCompile(`^/api/(auth|plugins/oauth)/`).MatchString(route.Path)
}

func TestTheOpenAPIFileDescribesEveryRouteAndItsRealAnswers(t *testing.T) {
	t.Parallel()
	api, s := loadOpenAPI(t), newServer(t)
	routes := slices.DeleteFunc(routeTable(s), func(route handlers.Route) bool { return !inAPI(route) })
	served, described, ids := map[string]handlers.Access{}, map[string]handlers.Access{}, map[string]bool{}
	for _, route := range routes {
		served[nameOf(route)] = route.Access
	}
	for name, op := range api.operations {
		described[name], ids[op.OperationID] = op.Access, true
		assert.Equal(t, op.Access == handlers.Public, op.Security != nil && len(*op.Security) == 0, "the security of %s", name)
	}
	require.Equal(t, served, described, "docs/openapi.yaml must have the router's routes, each with its x-access")
	assert.Len(t, ids, len(routes), "each operation has an id of its own")
	for name := range apiSamples {
		assert.Contains(t, served, name)
	}

	w := startWorld(s)
	w.owner = w.server
	// Reading comes last, when the lists are full.
	for _, reading := range []bool{false, true} {
		for key := range fixtures() {
			if reading {
				w.row(key)
			}
		}
		for _, route := range routes {
			if (route.Method == http.MethodGet) == reading {
				w.checkOperation(api, route)
			}
		}
	}
}

func (w *world) checkOperation(api openAPI, route handlers.Route) {
	name := nameOf(route)
	op, c := api.operations[name], w.sampleCall(api, route)
	if content := op.RequestBody.Content["application/json"]; content.Schema != nil && c.body != nil {
		api.holds(w.t, "the request of "+name, op.RequestBody, "application/json", c.text())
	}
	if route.Access != handlers.Public {
		response, body := w.send(call{method: c.method, path: c.path})
		assert.Equal(w.t, http.StatusUnauthorized, response.StatusCode, name)
		api.holds(w.t, "the refusal of "+name, api.failure, response.Header.Get("Content-Type"), body)
	}
	response, body := w.send(c)
	w.used(c)
	answer, described := op.Responses[strconv.Itoa(response.StatusCode)]
	if c.needsPgvector && response.StatusCode == http.StatusConflict {
		answer, described = api.failure, true
	} else {
		assert.Less(w.t, response.StatusCode, 300, "%s: %s", name, body)
	}
	if assert.True(w.t, described, "%s does not describe the status %d", name, response.StatusCode) {
		api.holds(w.t, "the answer of "+name, answer, response.Header.Get("Content-Type"), body)
	}
}

func TestAMisspeltFieldLiftsNoLimit(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.must("PUT", "/api/admin/usage/cap", object{"tokens": 5})
	refused := s.api("PUT", "/api/admin/usage/cap", object{"token": 9})
	assert.Equal(t, http.StatusBadRequest, refused.Status)
	assert.Contains(t, refused.text("error"), `"token"`)
	assert.EqualValues(t, 5, s.must("GET", "/api/admin/usage", nil).Fields["cap"].(object)["tokens"])
	assert.Equal(t, http.StatusBadRequest, s.api("POST", "/api/admin/agent-hosts", object{"host": "agent.example.com:443", "approve": false}).Status)
	assert.Equal(t, http.StatusBadRequest, s.api("GET", "/api/channels?cursor=next", nil).Status)
}

// keyed posts with an Idempotency-Key.
func (s *server) keyed(key, path string, body any) (status int, answer string) {
	header := http.Header{"Authorization": {"Bearer " + s.token}, "Idempotency-Key": {key}}
	response, answer := (&world{server: s}).send(call{method: "POST", path: path, header: header, body: body})
	return response.StatusCode, answer
}

// again posts twice with a key, and returns the answer, which must be the same.
func (s *server) again(key, path string, body any, want int) string {
	s.t.Helper()
	status, first := s.keyed(key, path, body)
	require.Equal(s.t, want, status, first)
	status, second := s.keyed(key, path, body)
	require.Equal(s.t, want, status, second)
	require.Equal(s.t, first, second)
	return first
}

func TestARetryGetsTheFirstAnswerAndDoesNotActAgain(t *testing.T) {
	t.Parallel()
	w := startWorld(newServer(t, "OPENBOT_MESSAGES_PER_MINUTE=1"))
	rows := func(from string) string { return w.value("SELECT count(*)::text FROM " + from) }
	messages, hello := "/api/channels/"+w.channel(remoteCoworker)+"/messages", object{"text": "say Hello"}

	var senders sync.WaitGroup
	for range 8 {
		senders.Go(func() { w.again("message", messages, hello, http.StatusAccepted) })
	}
	senders.Wait()
	assert.Equal(t, "1", rows("items WHERE kind = 'user'"))
	w.again("message", messages, object{"text": "say Goodbye"}, http.StatusConflict)
	w.again("message", messages+"?a=b", hello, http.StatusConflict)
	w.again("message", "/api/route", hello, http.StatusConflict)
	w.again("", messages, hello, http.StatusBadRequest)
	w.again(strings.Repeat("k", 256), messages, hello, http.StatusBadRequest)
	w.again("too fast", messages, hello, http.StatusTooManyRequests)
	assert.Equal(t, "1", rows("idempotency_keys"), "a 429 frees its key")

	routine := w.routine("say Hello", "never")
	w.again("routine", "/api/routines/"+routine+"/run", nil, http.StatusAccepted)
	assert.Len(t, w.must("GET", "/api/routines/"+routine+"/history", nil).Fields["entries"], 1)
	w.again("nothing", "/api/agents/knowledge/hide", nil, http.StatusNoContent)

	file, large := "/api/bots/"+remoteCoworker+"/file?path=large.txt", strings.Repeat("x", 17<<20)
	w.again("file", file, large, http.StatusCreated)
	w.again("file", file, large+"y", http.StatusConflict)
	assert.Equal(t, 1, strings.Count(w.must("GET", "/api/bots/"+remoteCoworker+"/files", nil).Body, "large"))

	mine := w.again("token", "/api/tokens", object{"name": "Reports"}, http.StatusCreated)
	secret := mine[strings.LastIndex(mine, ":")+2 : strings.LastIndex(mine, `"`)]
	assert.NotContains(t, w.dump("-"), secret)
	w.as(secret).again("token", "/api/tokens", object{"name": "Reports"}, http.StatusForbidden)

	group := object{"agentIds": []string{remoteCoworker}}
	first := w.again("channel", "/api/channels", group, http.StatusCreated)
	colleague := w.person("colleague@first.test", "user")
	assert.NotEqual(t, first, colleague.again("channel", "/api/channels", group, http.StatusCreated))
	w.value("UPDATE idempotency_keys SET expires_at = now() RETURNING id")
	assert.NotEqual(t, first, w.again("channel", "/api/channels", group, http.StatusCreated), "a key lasts a day")
}

func TestARetryOfACallBackDoesNotActAgain(t *testing.T) {
	t.Parallel()
	w := startWorld(newServer(t))
	c := call{method: "POST", path: "/api/agent-tools/call"}
	apiSamples["POST /api/agent-tools/call"](w, &c)
	c.header.Set("Idempotency-Key", "call")
	_, first := w.send(c)
	response, second := w.send(c)
	assert.Equal(t, first, second)
	assert.Equal(t, "true", response.Header.Get("Idempotent-Replayed"))
	calls := "SELECT count(*)::text FROM audit_events WHERE tool = 'mcp__notes__note' AND verdict = 'allow'"
	assert.Equal(t, "1", w.value(calls))
}

func TestARetryDoesNotActAgainAfterAHangUpOrACrash(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	a := f.add()
	b := f.add().as(a.token)
	var visits atomic.Int32
	arrived, proceed := make(chan struct{}, 9), make(chan struct{})
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			return
		}
		visits.Add(1)
		arrived <- struct{}{}
		select {
		case <-proceed:
			fmt.Fprint(w, "<title>Ordered</title>")
		case <-r.Context().Done():
		}
	}))
	tool, args := "/api/bots/"+remoteCoworker+"/tools/computer_navigate", fmt.Sprintf(`{"url": %q}`, site)
	// abandon has a call reach the site through the first replica, and hangs up.
	abandon := func(key string) {
		ctx, hangUp := context.WithCancel(t.Context())
		defer hangUp()
		request, err := http.NewRequestWithContext(ctx, "POST", a.url+tool, strings.NewReader(args))
		require.NoError(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + a.token}, "Idempotency-Key": {key}}
		ended := make(chan error, 1)
		go func() {
			_, err := http.DefaultClient.Do(request)
			ended <- err
		}()
		select {
		case <-arrived:
		case err := <-ended:
			require.FailNow(t, "the call ended before it reached the site", err)
		}
		hangUp()
		require.ErrorIs(t, <-ended, context.Canceled)
	}

	abandon("hang-up")
	b.again("hang-up", tool, `{"url": "about:blank"}`, http.StatusConflict)
	go func() { proceed <- struct{}{} }()
	answer := b.again("hang-up", tool, args, http.StatusOK)
	assert.Contains(t, answer, "Ordered")

	abandon("crash")
	a.signal(syscall.SIGKILL)
	assert.Contains(t, b.again("crash", tool, args, http.StatusBadGateway), `"outcomeUnknown":true`)
	restarted := f.add().as(a.token)
	assert.Equal(t, answer, restarted.again("hang-up", tool, args, http.StatusOK))
	restarted.again("crash", tool, args, http.StatusBadGateway)
	assert.EqualValues(t, 2, visits.Load())
}
