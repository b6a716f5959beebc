//go:build vendors

package connectors

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db/dbtest"
	"openbot/gateway/base/calls"
	"openbot/gateway/egress"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/people/accounts/accountstest"
)

// clientScenarios leave out what OpenBot does not offer: elicitation, client ID metadata documents, asking for more
// scopes in mid-call, servers with no metadata at all, and the extensions. sse-retry judges by the clock.
var clientScenarios = strings.Fields(`initialize tools_call
	auth/metadata-default auth/metadata-var1 auth/metadata-var2 auth/metadata-var3
	auth/scope-from-www-authenticate auth/scope-from-scopes-supported auth/scope-omitted-when-undefined
	auth/token-endpoint-auth-basic auth/token-endpoint-auth-post auth/token-endpoint-auth-none
	auth/pre-registration auth/2025-03-26-oauth-metadata-backcompat auth/resource-mismatch
	auth/offline-access-scope auth/offline-access-not-supported`)

func TestVendorConformanceOfTheClient(t *testing.T) {
	for _, scenario := range clientScenarios {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			w := worldOn(t, dbtest.New(t), egress.Config{EndpointHosts: []string{"localhost"}})
			gatewaytest.SetPolicy(t, w.gateway, "")

			// The suite runs a command with its server's address. This one hands that over, and waits for the test.
			drafts := make(chan Draft, 1)
			finished := make(chan struct{})
			relay := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				var client struct {
					ID     string `json:"client_id"`
					Secret string `json:"client_secret"`
				}
				_ = json.Unmarshal([]byte(r.FormValue("context")), &client) // Most scenarios have none.
				access := Access{ClientID: client.ID, ClientSecret: client.Secret}
				drafts <- Draft{ID: "suite", URL: r.FormValue("url"), Access: access}
				select {
				case <-finished:
				case <-t.Context().Done():
				}
			}))
			t.Cleanup(relay.Close)
			command := `handover() { curl -fsS --noproxy '*' --data-urlencode "context=$MCP_CONFORMANCE_CONTEXT" ` +
				`--data-urlencode "url=$1" ` + relay.URL + `; }; handover`
			var report []byte
			verdict := make(chan error, 1)
			go func() {
				var err error
				report, err = exec.CommandContext(t.Context(), "conformance", "client",
					"--scenario", scenario, "--command", command, "--timeout", "120000").CombinedOutput()
				verdict <- err
			}()

			select {
			case draft := <-drafts:
				w.playScenario(scenario, draft)
				close(finished)
			case err := <-verdict:
				require.FailNow(t, "the suite ended before it called", "%v: %s", err, report)
			}
			err := <-verdict
			require.NoError(t, err, "%s", report)
			assert.Regexp(t, `Passed: [1-9]\d*/\d+, 0 failed, 0 warnings`, string(report))
		})
	}
}

// playScenario adds the suite's server as an administrator would, and calls its tool.
func (w *world) playScenario(scenario string, draft Draft) {
	if strings.HasPrefix(scenario, "auth/") {
		draft.Auth = AuthOAuth
	}
	if scenario == "auth/resource-mismatch" {
		_, err := w.Add(w.t.Context(), admin, draft)
		require.ErrorContains(w.t, err, "did not say how people sign in")
		return
	}
	w.add(draft)
	if draft.Auth == AuthOAuth {
		// The suite's server, like this one, consents at once.
		new(accountstest.Server).Connect(w.t, w.config.Accounts, admin, draft.ID)
	}
	w.refresh()
	switch scenario {
	case "initialize":
	case "tools_call":
		w.grant("add_numbers")
		assert.Contains(w.t, w.expect(calls.Done, "mcp__suite__add_numbers", `{"a":2,"b":40}`).Text, "42")
	default:
		w.grant("test-tool")
		assert.Equal(w.t, "test", w.expect(calls.Done, "mcp__suite__test-tool", `{}`).Text)
	}
}
