package e2e

import (
	"encoding/json"
	"maps"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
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
