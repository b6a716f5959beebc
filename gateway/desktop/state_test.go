package desktop

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db/dbtest"
	"openbot/gateway/audit/decisions"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/policy"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestAConnectionsRowOutlastsItsCallerAndIsForgottenInTime(t *testing.T) {
	store := dbtest.New(t)
	g := gatewaytest.New(t, store)
	caller := gatewaytest.Caller(t, store, "clerk")
	s, err := New(t.Context(), Config{Gateway: g.Gateway, Store: store, Replicas: g.Replicas})
	require.NoError(t, err)
	m := s.Sessions.states.of(keyOf(caller))

	gone, cancel := context.WithCancel(t.Context())
	cancel()
	ruling := g.Judge(t.Context(), decisions.Access{
		Caller: caller, Page: policy.PageOn("shop.test:80"), Source: "shell",
	})
	require.NoError(t, m.recordOnce(gone, "shell shop.test:80", ruling))

	m.rows["old"] = &connectionRow{at: time.Now().Add(-2 * rowCovers)}
	m.thread(caller.Thread)
	m.thread("deleted")
	require.NoError(t, s.Janitor.Tidy(t.Context()))
	assert.Len(t, m.rows, 1)
	assert.Len(t, m.threads, 1, "with no browser running too")
}
