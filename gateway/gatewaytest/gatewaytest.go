// Package gatewaytest wires a real gateway for tests.
package gatewaytest

import (
	"encoding/json"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/audit/audittest"
	"openbot/gateway/base/calls"
	"openbot/gateway/ops/replicas"
	"openbot/gateway/pause"
	"openbot/gateway/policy"
	"openbot/gateway/vault"
)

// Gateway is a gateway together with the parts that it calls.
type Gateway struct {
	*gateway.Gateway
	gateway.Config
}

// New returns a gateway with the shipped policy and no tools.
func New(t testing.TB, store *db.Store) *Gateway {
	t.Helper()
	g := &Gateway{Config: gateway.Config{Store: store, Audit: audittest.New(t, store)}}
	var err error
	g.Vault, err = vault.New(t.Context(), store, g.Audit, vault.Key{1})
	require.NoError(t, err)
	g.Policy, err = policy.Open(t.Context(), policy.Config{Store: store, Audit: g.Audit})
	require.NoError(t, err)
	g.Pauses, err = pause.New(t.Context(), store, g.Audit)
	require.NoError(t, err)
	g.Approvals = approvals.New(store, g.Audit, g.Vault)
	g.Replicas, err = replicas.New(t.Context(), replicas.Config{
		Store:  store,
		Secret: []byte("replicas"),
		Seat:   uuid.NewString(),
	})
	require.NoError(t, err)
	g.Gateway = gateway.New(g.Config)
	require.NoError(t, g.Replicas.Join(t.Context()))
	t.Cleanup(g.Replicas.Close)
	return g
}

// SetPolicy puts in force a policy that allows all that the given lists, such as `"deny": ["true"]`, do not hold back.
func SetPolicy(t testing.TB, g *Gateway, lists string) {
	t.Helper()
	fields := map[string]any{"mode": "enforce", "allow": []string{"true"}}
	require.NoError(t, json.Unmarshal([]byte("{"+lists+"}"), &fields))
	merged, err := json.Marshal(fields)
	require.NoError(t, err)
	document, err := policy.Parse(merged)
	require.NoError(t, err)
	_, err = g.Policy.Save(t.Context(), policy.Edit{Document: document, Author: db.LocalAdmin, Base: policy.AnyVersion})
	require.NoError(t, err)
}

// Caller makes a thread of the administrator's with the coworker, which it creates if need be.
func Caller(t testing.TB, store *db.Store, coworker string) calls.Caller {
	t.Helper()
	caller := calls.Caller{Thread: uuid.NewString(), Coworker: db.Coworker{ID: coworker, Name: coworker}}
	_, err := store.Pool.Exec(t.Context(), `
		WITH b AS (INSERT INTO bots (id, name, title, role_description, avatar_seed)
		           VALUES ($1, $1, $1, $1, $1) ON CONFLICT DO NOTHING),
		     c AS (INSERT INTO channels (id, name, owner_id) VALUES ($2, $1, $3))
		INSERT INTO threads (id, channel_id, person_id, bot_id) VALUES ($2, $2, $3, $1)`,
		coworker, caller.Thread, db.LocalAdmin)
	require.NoError(t, err)
	caller.Person, err = store.PersonGet(t.Context(), db.LocalAdmin)
	require.NoError(t, err)
	return caller
}
