package mcpserver_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db/dbtest"
	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/coworkers/mcpserver"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/policy"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestARequestThatWaitsGetsWhatBecameOfItsApproval(t *testing.T) {
	ctx, store := t.Context(), dbtest.New(t)
	g := gatewaytest.New(t, store)
	caller := gatewaytest.Caller(t, store, "clerk")
	gatewaytest.SetPolicy(t, g, `"ask": ["true"]`)
	var rung atomic.Int32
	g.Register(gateway.Family{
		Name: "bell",
		Tools: []*gateway.Tool{gateway.NewTool("ring", "Rings.",
			func(ctx context.Context, call *gateway.Call, _ struct{}) (calls.Fields, error) {
				return nil, call.Step(ctx, gateway.Step{
					Resolve: func(_ context.Context, plan *calls.Plan) error {
						plan.Effects = []policy.Facts{{Intent: "activate"}}
						return nil
					},
					Act: func(context.Context) error { rung.Add(1); return nil },
				})
			})},
	})
	endpoint := mcpserver.New(mcpserver.Config{
		Gateway: g.Gateway, Store: g.Store, Approvals: g.Approvals, Patience: time.Hour,
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		endpoint.Serve(w, r, caller)
	}))
	t.Cleanup(server.Close)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"},
		nil).Connect(ctx, &mcp.StreamableClientTransport{Endpoint: server.URL}, nil)
	require.NoError(t, err)
	assert.Equal(t, "2026-07-28", session.InitializeResult().ProtocolVersion)
	listed, err := session.ListTools(ctx, nil)
	require.NoError(t, err)
	assert.Len(t, listed.Tools, 2)

	for want, settle := range map[string]func(id string) error{
		`{\"ok\":true}`: func(id string) error {
			_, err := g.Answer(ctx, caller.Person, id, approvals.Answer{Approve: true})
			return err
		},
		"was not carried out": func(id string) error { return g.Approvals.Expire(ctx, id, "Time is up.") },
	} {
		answers := make(chan []byte)
		go func() {
			result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "ring"})
			assert.NoError(t, err)
			encoded, _ := json.Marshal(result)
			answers <- encoded
		}()
		var waiting []string
		require.Eventually(t, func() bool {
			waiting, _ = g.Approvals.InboxIDs(ctx, caller.Person)
			return len(waiting) == 1
		}, time.Minute, 10*time.Millisecond)
		require.NoError(t, settle(waiting[0]))
		answer := string(<-answers)
		assert.Contains(t, answer, want)
		assert.Contains(t, answer, `"resultType":"complete"`)
	}
	assert.EqualValues(t, 1, rung.Load())
}
