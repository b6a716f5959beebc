package computer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/base/calls"
	"openbot/gateway/gatewaytest"
)

func TestOnlyTheTabsOfAFinishedErrandAreClosed(t *testing.T) {
	d := newFixture(t)
	d.site("shop.test", map[string]string{"/": "Welcome"})
	store := d.gateway.Store
	callers := map[string]calls.Caller{}
	for _, name := range []string{"conversation", "working", "finished"} {
		d.caller = gatewaytest.Caller(t, store, "clerk")
		callers[name] = d.caller
		d.open("http://shop.test/")
		_, err := store.Pool.Exec(t.Context(), `WITH t AS (UPDATE threads SET aside = $2 <> 'conversation' WHERE id = $1 RETURNING *)
			INSERT INTO runs (id, channel_id, thread_id, person_id, bot_id, behind, ended_at)
			SELECT id, channel_id, id, person_id, bot_id, false, CASE WHEN $2 <> 'working' THEN now() - interval '2 minutes' END FROM t`, d.caller.Thread, name)
		require.NoError(t, err)
	}
	require.NoError(t, d.Janitor.Tidy(t.Context()))
	for name, caller := range callers {
		d.caller = caller
		assert.Equal(t, name != "finished", d.call("read", "{}").Status == calls.Done, name)
	}
}
