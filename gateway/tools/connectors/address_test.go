package connectors

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/tools/connectors/mcptest"
)

func TestAMovedServerKeepsItsGrantsAndIsNotSentTheOldToken(t *testing.T) {
	w, first := newWorld(t), mcptest.New(t)
	w.add(Draft{ID: "notes", URL: first.URL, Access: Access{Token: "first-token"}})
	w.grant("note")
	behind, err := url.Parse(mcptest.New(t).URL)
	require.NoError(t, err)
	var sent sync.Map
	second := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		sent.Store(r.In.Header.Get("Authorization"), r.In.Method == http.MethodPost)
		r.Out.URL, r.Out.Host = behind, behind.Host
	}})
	t.Cleanup(func() {
		second.CloseClientConnections()
		second.Close()
	})

	_, err = w.SetAddress(t.Context(), admin, "notes", "ftp://x", "")
	assert.Equal(t, "url", fault.FieldOf(err))
	_, err = w.SetAddress(t.Context(), admin, "notes", second.URL, "")
	assert.Equal(t, "token", fault.FieldOf(err))
	moved, err := w.SetAddress(t.Context(), admin, "notes", second.URL, "second-token")
	require.NoError(t, err)
	assert.Equal(t, second.URL, moved.URL)
	assert.Empty(t, moved.Problem)
	w.note(calls.Done)
	var tokens []any
	for token := range sent.Range {
		tokens = append(tokens, token)
	}
	assert.Equal(t, []any{"Bearer second-token"}, tokens)
}
