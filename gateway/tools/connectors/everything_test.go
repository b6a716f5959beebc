package connectors

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/base/calls"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/tools/connectors/mcptest"
)

func TestTheReferenceServer(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	server := w.add(Draft{ID: "all", Title: "Everything", URL: mcptest.Everything(t)})
	require.Greater(t, len(server.Tools), 10, server.Problem)
	for _, tool := range server.Tools {
		assert.Equal(t, Write, tool.Effect, "whatever %s claims", tool.Name)
	}
	w.grant("echo", "get-sum", "get-tiny-image", "get-structured-content",
		"get-resource-links", "get-resource-reference")

	echoed := w.expect(calls.Done, "mcp__all__echo", `{"message":"héllo <b>"}`)
	assert.Equal(t, "Echo: héllo <b>", echoed.Text)
	assert.Equal(t, calls.Untrusted, echoed.Untrusted)
	assert.Equal(t, "Called echo on Everything", echoed.Line)
	assert.Contains(t, w.expect(calls.Done, "mcp__all__get-sum", `{"a":2,"b":40}`).Text, "42")
	assert.Contains(t, w.expect(calls.Invalid, "mcp__all__get-sum", `{"a":"two","b":40}`).Reason, "do not fit")
	pictured := w.expect(calls.Done, "mcp__all__get-tiny-image", ``)
	assert.Contains(t, pictured.Text, "\n[image]\n")
	assert.Equal(t, "image/jpeg", http.DetectContentType(pictured.Image))
	assert.Contains(t,
		w.expect(calls.Done, "mcp__all__get-structured-content", `{"location":"Chicago"}`).Text, "temperature")
	assert.Contains(t, w.expect(calls.Done, "mcp__all__get-resource-links", `{"count":2}`).Text, "[resource_link]")
	assert.Contains(t, w.expect(calls.Done, "mcp__all__get-resource-reference", `{}`).Text, "[resource]\nResource 1")
	w.expect(calls.Refused, "mcp__all__get-env", `{}`)

	gatewaytest.SetPolicy(t, w.gateway, `"deny": ["'all' in seen.servers && mcp.effect == 'write'", "command == 'ls'"]`)
	w.expect(calls.Refused, "mcp__all__echo", `{"message":"again"}`)
	w.markRead("echo")
	w.expect(calls.Done, "mcp__all__echo", `{"message":"ls"}`)
}

func TestAServerOfTheSessionlessProtocolIsHeard(t *testing.T) {
	t.Parallel()
	remote := sdk.NewServer(&sdk.Implementation{Name: "new"}, nil)
	offer := func(description string) {
		remote.AddTool(&sdk.Tool{Name: "note", Description: description, InputSchema: anyArguments},
			func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				return &sdk.CallToolResult{
					StructuredContent: object{"version": request.Extra.Header.Get("Mcp-Protocol-Version")},
				}, nil
			})
	}
	offer("first")
	server := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return remote },
		&sdk.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(server.Close)
	w := newWorld(t)
	w.add(Draft{ID: "notes", URL: server.URL})
	w.grant("note")
	assert.JSONEq(t, `{"version":"2026-07-28"}`, w.note(calls.Done).Text)

	w.eventually(func() bool {
		if w.tool("note").Description == "second" {
			return true
		}
		offer("second")
		return false
	})
	w.note(calls.Refused)
}

// BenchmarkCall shows what governing adds: the same call to the reference server, direct and through the gateway.
func BenchmarkCall(b *testing.B) {
	address := mcptest.Everything(b)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "direct"},
		nil).Connect(b.Context(), &sdk.StreamableClientTransport{Endpoint: address}, nil)
	require.NoError(b, err)
	defer session.Close()
	direct := func() {
		_, err := session.CallTool(b.Context(), &sdk.CallToolParams{
			Name: "echo", Arguments: object{"message": "hello"},
		})
		require.NoError(b, err)
	}
	for range 1000 { // until Node has compiled its hot paths
		direct()
	}
	b.Run("direct", func(b *testing.B) {
		for b.Loop() {
			direct()
		}
	})
	b.Run("governed", func(b *testing.B) {
		w := newWorld(b)
		w.add(Draft{ID: "all", URL: address, Access: Access{Token: "a-deployment-token"}})
		w.grant("echo")
		for b.Loop() {
			w.expect(calls.Done, "mcp__all__echo", `{"message":"hello"}`)
		}
	})
}
