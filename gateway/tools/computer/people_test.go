package computer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/desktop"
)

func TestWhileAPersonDrivesEveryCallIsRefusedAndTheirDeedsAreRecorded(t *testing.T) {
	d := newFixture(t)
	d.site("shop.test", map[string]string{"/": `<input aria-label="Note" style="position: fixed; inset: 0; height: 100px">`})
	note := d.open("http://shop.test").ref("Note")
	press := []desktop.Input{{Type: "down", X: 20, Y: 20, Button: "left", Clicks: 1}, {Type: "up", X: 20, Y: 20, Button: "left", Clicks: 1}, {Type: "text", Text: "my diary"}}
	assert.Equal(t, fault.Conflict, fault.CodeOf(d.Inputs.Drive(t.Context(), d.caller, press)))

	help := d.call("request_help", `{"reason": "Please write the note."}`)
	require.NoError(t, d.Wheels.Take(t.Context(), d.caller))
	for _, a := range []answer{
		d.call("click", `{"ref": %q}`, note), d.call("click", `{"ref": "e999"}`), d.call("read", `{}`), d.call("navigate", `{"url": "http://shop.test"}`),
		d.call("run_command", `{"command": "true"}`), d.call("list_files", `{}`),
	} {
		assert.Contains(t, string(a.Body), `"humanHasControl":true`)
	}
	require.NoError(t, d.Inputs.Drive(t.Context(), d.caller, press))
	require.NoError(t, d.Wheels.Release(t.Context(), d.caller))

	approval, err := d.gateway.Approvals.Get(t.Context(), d.caller.Person, help.Approval)
	require.NoError(t, err)
	result, _ := calls.ResultOf(approval.Approval)
	assert.Contains(t, string(result.Body), "my diary")
	assert.Regexp(t, `(?s)help_requested.*control_taken.*Clicked “Note” on shop.test.*Typed 8 characters.*control_released`, d.auditRows("event_type, payload->>'says'"))
	assert.NotContains(t, d.auditRows("payload"), "my diary")
}

const echoingForm = `<form method="post" action="/in"><input aria-label="User" name="u">
	<input aria-label="Password" type="password" name="p" oninput="document.title = document.querySelector('p').textContent = 'You typed ' + this.value">
	<textarea aria-label="Comment"></textarea><button>Sign in</button></form><p>`

func TestASecretGoesOnlyIntoTheFieldThatWasShownAndNeverComesBack(t *testing.T) {
	d := newFixture(t)
	d.site("shop.test", map[string]string{"/": echoingForm})
	field := d.open("http://shop.test").ref("Password")
	asked := d.call("request_secret", `{"label": "Your password", "ref": %q}`, field)
	approval, err := d.gateway.Approvals.Get(t.Context(), d.caller.Person, asked.Approval)
	require.NoError(t, err)
	assert.Equal(t, []calls.Field{{Label: "Site", Value: "http://shop.test"}, {Label: "Field", Value: "Password"}}, approval.Fields)

	entered := d.approve(asked, "open sesame")
	require.Equal(t, calls.Done, entered.Status, "%s", entered.Body)
	page := d.must("read", `{}`)
	assert.Contains(t, page.Text, "You typed")
	assert.NotContains(t, string(entered.Body)+string(page.Body)+string(d.must("snapshot", `{}`).Body)+d.auditRows("payload"), "sesame")
	assert.Contains(t, d.auditRows("event_type, payload->>'characters'"), "computer.secret_supplied 11")

	asked = d.call("request_secret", `{"label": "Your password", "ref": %q}`, field)
	d.open("http://shop.test")
	assert.Equal(t, calls.Stale, d.approve(asked, "open sesame").Status)
	assert.NotContains(t, d.must("read", `{}`).Text, "You typed")
}

func TestASavedLoginIsFilledOnlyWhereItBelongs(t *testing.T) {
	d := newFixture(t)
	shop := d.site("shop.test", map[string]string{"/": echoingForm, "/framing": `<iframe src="http://other.test"></iframe>`})
	d.site("other.test", map[string]string{"/": echoingForm})
	id, err := d.Logins.Save(t.Context(), d.caller.Person, desktop.NewLogin{Site: "http://Shop.test/login", Username: "frontdesk", Password: "open sesame"})
	require.NoError(t, err)
	refused := func(page answer, field string) {
		t.Helper()
		assert.Equal(t, calls.Refused, d.call("sign_in", `{"passwordRef": %q}`, page.ref(field)).Status)
	}
	refused(d.open("http://shop.test"), "Password")

	assert.Equal(t, fault.NotFound, fault.CodeOf(d.Logins.Grant(t.Context(), db.Person{ID: "other"}, id, []string{"clerk"})))
	require.NoError(t, d.Logins.Grant(t.Context(), d.caller.Person, id, []string{"clerk"}))
	refused(d.open("http://other.test"), "Password")
	refused(d.open("http://shop.test"), "Comment")
	d.open("http://shop.test/framing")
	d.must("wait", `{"text": "Sign in"}`)
	refused(d.must("read", `{}`), "Password")

	page := d.open("http://shop.test")
	filled := d.must("sign_in", `{"usernameRef": %q, "passwordRef": %q}`, page.ref("User"), page.ref("Password"))
	assert.NotContains(t, string(filled.Body)+string(d.must("read", `{}`).Body), "sesame")
	assert.NotRegexp(t, "sesame|frontdesk", d.auditRows("payload"))
	d.must("sign_in", `{"passwordRef": %q, "submit": true}`, page.ref("Password"))
	assert.Contains(t, shop.got(), "POST /in")

	require.NoError(t, d.Logins.Delete(t.Context(), d.caller.Person, id))
	refused(d.open("http://shop.test"), "Password")
}

func TestACardShowsWhatAFormWouldSendAndTheApprovalIsBoundToIt(t *testing.T) {
	d := newFixture(t)
	shop := d.site("shop.test", map[string]string{"/": orderForm})
	d.rules(`"ask": ["form.submits"]`)
	page := d.open("http://shop.test")
	order := func() answer {
		return d.call("fill_form", `{"fields": [{"ref": %q, "value": "Front fixture"}], "submitRef": %q}`, page.ref("Name"), page.ref("Place order"))
	}
	waiting := order()
	approval, err := d.gateway.Approvals.Get(t.Context(), d.caller.Person, waiting.Approval)
	require.NoError(t, err)
	assert.Equal(t, "Click “Place order” on shop.test", approval.Says)
	assert.Contains(t, approval.Fields, calls.Field{Label: "Name", Value: "Front fixture"})
	assert.True(t, approval.HasPicture())

	d.must("type", `{"ref": %q, "text": "Somebody else"}`, page.ref("Name"))
	assert.Equal(t, calls.Stale, d.approve(waiting, "").Status)
	assert.NotContains(t, shop.got(), "POST")
	assert.Equal(t, calls.Done, d.approve(order(), "").Status)
	assert.Contains(t, shop.got(), "POST /orders")
}

func TestTheScreenFollowsTheBrowserFromBeforeItsStart(t *testing.T) {
	d := newFixture(t)
	d.site("shop.test", map[string]string{"/": orderForm})
	var pictured, stopped bool
	for screen := range d.Screens.Watch(t.Context(), d.caller) {
		switch {
		case !screen.Running && !pictured:
			d.open("http://shop.test")
		case len(screen.JPEG) > 0 && !pictured:
			pictured = true
			require.NoError(t, d.Admin.Stop(t.Context(), d.caller.Person, desktop.Key{Coworker: "clerk", Person: db.LocalAdmin}))
		}
		stopped = pictured && !screen.Running
		if stopped {
			break
		}
	}
	assert.True(t, stopped)
}
