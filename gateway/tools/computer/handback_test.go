package computer_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/desktop"
	"openbot/gateway/gatewaytest"
)

func (d *fixture) statusOf(waiting answer) string {
	d.t.Helper()
	card, err := d.gateway.Approvals.Get(d.t.Context(), d.caller.Person, waiting.Approval)
	require.NoError(d.t, err)
	return card.Status
}

func TestHandingBackAnswersOnlyTheRequestsThatWereDealtWith(t *testing.T) {
	d := newFixture(t)
	d.site("shop.test", map[string]string{"/": echoingForm})
	newThread := func() calls.Caller {
		d.caller = gatewaytest.Caller(t, d.gateway.Store, "clerk")
		return d.caller
	}
	help := func() answer { return d.call("request_help", `{"reason": "Please sign in."}`) }
	first, firstHelp := newThread(), help()
	second := newThread()
	secondHelp := help()
	newThread()
	secret := d.call("request_secret", `{"label": "Password", "ref": %q}`, d.open("http://shop.test").ref("Password"))

	require.NoError(t, d.Wheels.Take(t.Context(), first))
	require.NoError(t, d.Inputs.Drive(t.Context(), first, []desktop.Input{{Type: "open", Text: "http://shop.test"}}))
	newThread()
	require.Equal(t, calls.Held, d.call("read", `{}`).Status)
	forTheWheel := help()
	require.NoError(t, d.Wheels.Release(t.Context(), second))
	assert.Equal(t, approvals.Approved, d.statusOf(firstHelp))
	assert.Equal(t, approvals.Approved, d.statusOf(forTheWheel))
	assert.Equal(t, approvals.Pending, d.statusOf(secondHelp))
	assert.Equal(t, approvals.Pending, d.statusOf(secret))

	require.NoError(t, d.Wheels.Take(t.Context(), second))
	require.NoError(t, d.Wheels.Release(t.Context(), second))
	assert.Equal(t, approvals.Approved, d.statusOf(secondHelp))
}

func TestAnApprovalIsNotSpentWhileAPersonDrives(t *testing.T) {
	d := newFixture(t)
	shop := d.site("shop.test", map[string]string{"/": orderForm})
	d.rules(`"ask": ["form.submits", "intent == 'run_command'"]`)
	order := d.call("click", `{"ref": %q}`, d.open("http://shop.test").ref("Place order"))
	command := d.call("run_command", `{"command": "true"}`)
	require.NoError(t, d.Wheels.Take(t.Context(), d.caller))
	for _, waiting := range []answer{order, command} {
		_, err := d.gateway.Answer(t.Context(), d.caller.Person, waiting.Approval, approvals.Answer{Approve: true})
		assert.Equal(t, fault.Conflict, fault.CodeOf(err))
		assert.Equal(t, approvals.Pending, d.statusOf(waiting))
	}
	require.NoError(t, d.Wheels.Release(t.Context(), d.caller))
	assert.Equal(t, calls.Done, d.approve(order, "").Status)
	assert.Equal(t, calls.Done, d.approve(command, "").Status)
	assert.Equal(t, 1, strings.Count(shop.got(), "POST"))
}

func TestTheAnswerToATurnsApprovalSaysThatItsPageIsLost(t *testing.T) {
	d := newFixture(t)
	shop := d.site("shop.test", map[string]string{"/": orderForm})
	d.rules(`"ask": ["form.submits"]`)
	d.caller.Turn = "turn"
	waiting := d.call("click", `{"ref": %q}`, d.open("http://shop.test").ref("Place order"))
	require.NoError(t, d.Admin.Stop(t.Context(), d.caller.Person, desktop.Key{Coworker: "clerk", Person: db.LocalAdmin}))
	assert.Contains(t, d.approve(waiting, "").Reason, "nothing was done")
	assert.Equal(t, approvals.Lapsed, d.statusOf(waiting))
	assert.NotContains(t, shop.got(), "POST")
}
