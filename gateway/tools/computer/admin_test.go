package computer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/desktop"
)

func TestStopAndResetRefuseAKeyThatNamesNoComputer(t *testing.T) {
	d := newFixture(t)
	shared := desktop.Key{Coworker: "clerk"}
	personal := desktop.Key{Coworker: "clerk", Person: db.LocalAdmin}
	refused := func(key desktop.Key) {
		t.Helper()
		assert.Equal(t, fault.Invalid, fault.CodeOf(d.Admin.Reset(t.Context(), d.caller.Person, key)))
		assert.Equal(t, fault.Invalid, fault.CodeOf(d.Admin.Stop(t.Context(), d.caller.Person, key)))
	}
	refused(shared)
	_, err := d.gateway.Store.Pool.Exec(t.Context(), "UPDATE bots SET shared_computer = true")
	require.NoError(t, err)
	refused(personal)

	d.must("list_files", `{}`) // on the personal computer, which is left from before
	assert.NotContains(t, d.auditRows("event_type"), "computer.reset")
	assert.NoError(t, d.Admin.Reset(t.Context(), d.caller.Person, personal))
	assert.NoError(t, d.Admin.Reset(t.Context(), d.caller.Person, shared))
}
