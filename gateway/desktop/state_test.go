package computer

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/db/dbtest"
	"openbot/gateway/audit/decisions"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/policy"
)

func TestAConnectionsRowOutlastsItsCallerAndIsForgottenInTime(t *testing.T) {
	store := dbtest.New(t)
	g, caller := gatewaytest.New(t, store), gatewaytest.Caller(t, store, "clerk")
	s, err := New(t.Context(), g.Gateway, g.Config, nil, computers.Config{}, computers.Settings{})
	require.NoError(t, err)
	m := s.machine(keyOf(caller))

	gone, cancel := context.WithCancel(t.Context())
	cancel()
	ruling := g.Judge(t.Context(), decisions.Access{Caller: caller, Page: policy.PageOn("shop.test:80"), Source: "shell"})
	require.NoError(t, m.recordOnce(gone, "shell shop.test:80", ruling))

	m.rows["old"] = &row{at: time.Now().Add(-2 * rowCovers)}
	m.thread(caller.Thread)
	m.thread("deleted")
	require.NoError(t, s.Tidy(t.Context()))
	assert.Len(t, m.rows, 1)
	assert.Len(t, m.threads, 1, "with no browser running too")
}
