package builtin_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"openbot/db/dbtest"
	"openbot/gateway/audit/audittest"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/coworkers/tenant"
	"openbot/gateway/egress"
	"openbot/gateway/vault"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const admin = "dev-local-user"

// deployment returns a Config with a database of its own, and no model settings.
func deployment(t *testing.T) builtin.Config {
	store := dbtest.New(t)
	auditLog := audittest.New(t, store)
	keys, err := vault.New(t.Context(), store, auditLog, vault.Key{1})
	require.NoError(t, err)
	guard, err := egress.New(t.Context(), store, auditLog, egress.Config{})
	require.NoError(t, err)
	return builtin.Config{
		Store: store, Audit: auditLog, Vault: keys, Client: guard.ProviderClient(),
		Package: tenant.Model{Provider: "openai", CredentialSecretRef: "main-key", DefaultModel: "package-model"},
	}
}

func open(t *testing.T, config builtin.Config) *builtin.Models {
	models, err := builtin.New(config)
	require.NoError(t, err)
	return models
}

// at points the environment's settings for a provider at a server.
func at(config builtin.Config, provider, url string) builtin.Config {
	account := builtin.Account{Key: "env-key-123", BaseURL: url}
	config.Provider, config.ResponsesAPI = strings.CutSuffix(provider, "-responses")
	config.Model = "m1"
	config.OpenAI = account
	config.Anthropic = account
	config.Google = account
	return config
}

func reply(t *testing.T, models *builtin.Models, in agui.Input) (agui.Result, error) {
	run := agui.NewReducer(in)
	for event, err := range models.Run(t.Context(), in) {
		if err != nil {
			result, _ := run.Result()
			return result, err
		}
		_, err = run.Apply(event)
		require.NoError(t, err)
	}
	return run.Result()
}

func asked(text string) agui.Input {
	return agui.Input{
		Messages: []agui.Message{
			{ID: "s", Role: agui.RoleSystem, Content: "You are Desk."}, {ID: "u", Role: agui.RoleUser, Content: text},
		},
		Tools: []agui.Tool{{Name: "computer_select", Description: "Selects.", Parameters: json.RawMessage(
			`{"type":"object","properties":{"values":{"type":["null","array"],` +
				`"items":{"type":"string","enum":["a"]}}},"required":["values"]}`)}},
	}
}

type request struct {
	path   string
	header http.Header
	body   string
}

// at returns the JSON at a path of keys and indexes in the request's body.
func (r request) at(t *testing.T, path ...any) string {
	raw := json.RawMessage(r.body)
	for _, step := range path {
		if key, ok := step.(string); ok {
			var object map[string]json.RawMessage
			require.NoError(t, json.Unmarshal(raw, &object))
			raw = object[key]
		} else {
			var list []json.RawMessage
			require.NoError(t, json.Unmarshal(raw, &list))
			require.Less(t, step, len(list), "%s", raw)
			raw = list[step.(int)]
		}
	}
	return string(raw)
}

// vendor is a server that gives its answers in turn, and then the last one again.
type vendor struct {
	*httptest.Server
	mu       sync.Mutex
	requests []request
}

func serve(t *testing.T, answers ...http.HandlerFunc) *vendor {
	v := &vendor{}
	v.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		v.mu.Lock()
		answer := answers[min(len(v.requests), len(answers)-1)]
		v.requests = append(v.requests, request{r.URL.Path, r.Header, string(body)})
		v.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(v.Close)
	return v
}

func (v *vendor) seen() []request {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.requests
}

func (v *vendor) last() request { return v.seen()[len(v.seen())-1] }

// stream answers with server-sent events, each named after its type if it has one.
func stream(events ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range events {
			var named struct{ Type string }
			_ = json.Unmarshal([]byte(event), &named)
			if named.Type != "" {
				fmt.Fprintf(w, "event: %s\n", named.Type)
			}
			fmt.Fprintf(w, "data: %s\n\n", event)
		}
		w.(http.Flusher).Flush()
	}
}

func status(code int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(code)
		fmt.Fprint(w, body)
	}
}

// stored returns messages as they come back from the database.
func stored(t *testing.T, messages []agui.Message) (back []agui.Message) {
	require.NoError(t, json.Unmarshal(storedJSON(t, messages), &back))
	return back
}

func storedJSON(t *testing.T, messages []agui.Message) []byte {
	data, err := json.Marshal(messages)
	require.NoError(t, err)
	return data
}

// chosen returns models with this choice saved.
func chosen(t *testing.T, choice builtin.Choice) *builtin.Models {
	models := open(t, deployment(t))
	require.NoError(t, models.Save(t.Context(), admin, choice))
	return models
}

// afterCall has the model make its calls, and returns the input that follows their results.
func afterCall(t *testing.T, models *builtin.Models) agui.Input {
	in := asked("Pick one.")
	result, err := reply(t, models, in)
	require.NoError(t, err)
	require.NotEmpty(t, result.Pending)
	in.Messages = append(in.Messages, result.Messages...)
	for _, call := range result.Pending {
		in.Messages = append(in.Messages, agui.Message{Role: agui.RoleTool, ToolCallID: call.ID, Content: "picked"})
	}
	in.Messages = stored(t, in.Messages)
	return in
}
