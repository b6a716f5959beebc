package computer_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/desktop"
)

// app is a site whose pages send by script. It keeps what it is sent.
type app struct {
	mu   sync.Mutex
	sent []string
}

const sendScript = `<output id=out></output><script>
	const say = (text) => out.append(text + ". ")
	const send = (method, url, body, more) => fetch(url, {method, body: body && JSON.stringify(body), ...more})
		.then((answer) => answer.text()).then(say, () => say("Saved offline"))
</script>`

func (d *fixture) app(host string, pages map[string]string) *app {
	a := &app{}
	d.serve(host, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		switch {
		case r.Method != http.MethodGet:
			body, _ := io.ReadAll(r.Body)
			a.mu.Lock()
			a.sent = append(a.sent, strings.TrimSpace(fmt.Sprintf("%s %s %.200s", r.Method, r.URL.Path, body)))
			a.mu.Unlock()
			fmt.Fprint(w, "Got ", r.URL.Path)
		case strings.HasSuffix(r.URL.Path, ".js"):
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, pages[r.URL.Path])
		default:
			fmt.Fprint(w, "<!doctype html>", sendScript, pages[r.URL.Path])
		}
	}))
	return a
}

func (a *app) got() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return append([]string{}, a.sent...)
}

func (d *fixture) click(page answer, name string) answer {
	d.t.Helper()
	return d.call("click", `{"ref": %q}`, page.ref(name))
}

// card is what the person is shown of a call that waits.
func (d *fixture) card(waiting answer) string {
	d.t.Helper()
	require.Equal(d.t, calls.Pending, waiting.Status, "%s", waiting.Body)
	approval, err := d.gateway.Approvals.Get(d.t.Context(), d.caller.Person, waiting.Approval)
	require.NoError(d.t, err)
	lines := []string{approval.Says}
	for _, field := range approval.Fields {
		lines = append(lines, field.Label+": "+field.Value)
	}
	return strings.Join(lines, "\n")
}

func (d *fixture) decline(waiting answer) {
	d.t.Helper()
	require.Equal(d.t, calls.Pending, waiting.Status, "%s", waiting.Body)
	_, err := d.gateway.Answer(d.t.Context(), d.caller.Person, waiting.Approval, approvals.Answer{Note: "Not that one."})
	require.NoError(d.t, err)
}

func (d *fixture) inbox() []string {
	ids, err := d.gateway.Approvals.InboxIDs(d.t.Context(), d.caller.Person)
	require.NoError(d.t, err)
	return ids
}

func (d *fixture) eventually(condition func() bool) {
	d.t.Helper()
	require.Eventually(d.t, condition, time.Minute, 5*time.Millisecond)
}

// asked waits for the one approval that a request has opened, by itself or in a call.
func (d *fixture) asked() answer {
	d.t.Helper()
	d.eventually(func() bool { return len(d.inbox()) > 0 })
	require.Len(d.t, d.inbox(), 1)
	return answer{t: d.t, Result: calls.Result{Status: calls.Pending, Approval: d.inbox()[0]}}
}

func TestAScriptedOrderIsHeldAndThatVeryRequestIsReleased(t *testing.T) {
	d := newFixture(t)
	shop := d.app("shop.test", map[string]string{"/": `<script>let clicks = 0</script>
		<button onclick="send('POST', '/api/orders', {item: 'Blue lamp', total: 49.5, click: ++clicks, csrf: 'x'})">Place order</button>
		<button onclick="send('POST', '/api/search', {q: 'pay'}); send('PUT', '/api/drafts/4', {text: 'pay me'})">Save draft</button>`})
	page := d.open("http://shop.test/")
	waiting := d.click(page, "Place order")
	assert.Equal(t, "Pay or order on shop.test, by “Place order”\nAfter: Clicked “Place order” on shop.test\n"+
		"Request: POST http://shop.test/api/orders\nitem: Blue lamp\ntotal: 49.5\nclick: 1", d.card(waiting))
	picture, err := d.gateway.Approvals.Picture(t.Context(), d.caller.Person, waiting.Approval)
	require.NoError(t, err)
	assert.NotEmpty(t, picture)
	assert.Empty(t, shop.got())

	result := d.approve(waiting, "")
	require.Equal(t, calls.Done, result.Status, "%s", result.Body)
	assert.Contains(t, string(result.Body), "Got /api/orders")
	assert.NotContains(t, string(result.Body), "setback")
	assert.Equal(t, []string{`POST /api/orders {"item":"Blue lamp","total":49.5,"click":1,"csrf":"x"}`}, shop.got())
	assert.Contains(t, d.auditRows("verdict, once <> '', payload::json->>'cause'"), "allow t request")

	assert.Contains(t, d.click(page, "Save draft").Text, "Got /api/drafts/4")
	rows := d.auditRows("payload")
	assert.Contains(t, rows, "/api/drafts/4")
	assert.Contains(t, rows, "/api/search")
	assert.NotContains(t, rows, "Blue lamp")
}

func TestADeclineSendsNothingAndWarnsThatThePageMayPretend(t *testing.T) {
	d := newFixture(t)
	mail := d.app("mail.test", map[string]string{"/": `<script>
		const drop = (tries) => fetch("/api/mails/7", {method: "DELETE"}).catch(() => tries ? drop(tries - 1) : say("Gone"))
		</script><button onclick="drop(2)"><svg class="icon-trash" width=9 height=9></svg>Bin</button>`})
	page := d.open("http://mail.test/")
	request := calls.Request{Caller: d.caller, ID: "call-1", Tool: toolname.Click}
	request.Turn = "turn-1"
	request.Args = json.RawMessage(fmt.Sprintf(`{"ref": %q}`, page.ref("Bin")))
	d.decline(answer{Result: d.gateway.Do(t.Context(), request)})
	request.Again = true
	result := d.gateway.Do(t.Context(), request)
	assert.Equal(t, calls.Refused, result.Status)
	assert.Contains(t, result.Reason, "its request was not sent. The page may show it as done")
	assert.Contains(t, result.Reason, "Not that one.")

	assert.NotContains(t, string(d.must("wait", `{"text": "Gone"}`).Body), "is not known")
	assert.Empty(t, d.inbox(), "the page's retries do not ask again")
	assert.Equal(t, calls.Done, d.approve(d.click(page, "Bin"), "").Status, "a new gesture does")
	assert.Equal(t, []string{"DELETE /api/mails/7"}, mail.got())
}

func TestEveryWayOfSendingIsHeld(t *testing.T) {
	d := newFixture(t)
	const worker = `fetch("/things/1", {method: "DELETE"})`
	ways := map[string]string{
		"XHR":           `const x = new XMLHttpRequest(); x.open('DELETE', '/things/1'); x.send()`,
		"blocking XHR":  `const x = new XMLHttpRequest(); x.open('DELETE', '/things/1', false); x.send()`,
		"beacon":        `navigator.sendBeacon('/things/1/delete')`,
		"keepalive":     `fetch('/things/1', {method: 'DELETE', keepalive: true}); location = '/next'`,
		"override":      `fetch('/things/1', {method: 'POST', headers: {'X-HTTP-Method-Override': 'DELETE'}})`,
		"GraphQL":       `send('POST', '/graphql', {query: 'mutation { deleteThing(id: 1) }'})`,
		"large body":    `fetch('/things/1', {method: 'DELETE', body: new Blob(['x'.repeat(9e6)])})`,
		"timer":         `setTimeout(() => send('DELETE', '/things/1'), 1100)`,
		"worker":        `new Worker('/worker.js')`,
		"shared worker": `new SharedWorker('/worker.js')`,
		"frame":         `frames[0].postMessage('go', '*')`,
		"form":          `document.forms[0].submit()`,
		"popup form":    `document.forms[0].target = '_blank'; document.forms[0].submit()`,
	}
	pages := map[string]string{"/worker.js": worker, "/inner": `<script>onmessage = () => ` + worker + `</script>`}
	for way, script := range ways {
		pages["/"+way] = `<button onclick="` + script + `">Go</button><iframe src="http://other.test/inner"></iframe>
			<form method=post action=/things/1><input type=hidden name=_method value=delete></form>`
	}
	site, other := d.app("shop.test", pages), d.app("other.test", pages)
	count := func() int { return len(site.got()) + len(other.got()) }
	for way := range ways {
		before := count()
		clicked := d.click(d.open("http://shop.test/"+way), "Go")
		require.Contains(t, []calls.Status{calls.Done, calls.Pending}, clicked.Status, "%s: %s", way, clicked.Body)
		waiting := d.asked()
		assert.Contains(t, d.card(waiting), "Delete something on", way)
		require.Equal(t, before, count(), way)
		result := d.approve(waiting, "")
		require.Equal(t, calls.Done, result.Status, "%s: %s", way, result.Body)
		d.eventually(func() bool { return count() == before+1 })
	}
}

func TestRulesAboutSubmittingHoldOnScriptedSites(t *testing.T) {
	d := newFixture(t)
	shop := d.app("shop.test", map[string]string{"/": `<script>send("POST", "/visit")</script>
		<button onclick="send('POST', '/a').then(() => send('POST', '/b'))">Twice</button>
		<button onclick="send('POST', '/graphql', {query: '{ items }'})">Look</button>
		<form method=post action=/orders><input name=item value=lamp aria-label=Item><button>Buy now</button></form>`})
	d.rules(`"deny": ["form.submits"], "allow": ["page.host == 'shop.test' && tool.name in ['computer_navigate', 'computer_click']"]`)
	page := d.open("http://shop.test/")
	refused := d.click(page, "Twice")
	assert.Equal(t, calls.Refused, refused.Status, "%s", refused.Body)
	assert.Contains(t, refused.Reason, "may show it as done")
	assert.Contains(t, d.click(page, "Look").Text, "Got /graphql")
	assert.Equal(t, []string{"POST /visit", `POST /graphql {"query":"{ items }"}`}, shop.got())

	d.rules(`"ask": ["form.submits", "size(consequences) > 0"]`)
	assert.Contains(t, string(d.approve(d.click(page, "Twice"), "").Body), "Got /b", "one question for the gesture")
	assert.Contains(t, string(d.approve(d.click(page, "Buy now"), "").Body), "Got /orders", "and one for a form")
	assert.Len(t, shop.got(), 5)

	d.rules(`"deny": ["form.submits && count('submit@shop.test', duration('24h')) >= 4"]`)
	page = d.open("http://shop.test/")
	assert.Contains(t, d.click(page, "Twice").Text, "Got /b")
	assert.Contains(t, d.click(page, "Buy now").Text, "Got /orders", "the fourth is not held back by itself")
	assert.Equal(t, calls.Refused, d.click(d.open("http://shop.test/"), "Twice").Status)
}

func TestOneQuestionForOneDeed(t *testing.T) {
	d := newFixture(t)
	crm := d.app("crm.test", map[string]string{"/": `
		<button onclick="ask.showModal()">Delete contact</button>
		<dialog id=ask><p>Delete Zoë for good?</p><button onclick="ask.close(); send('POST', '/rpc/17')">Confirm</button></dialog>
		<button onclick="confirm('Publish this page?') && send('POST', '/rpc/18')">Go on</button>
		<button onclick="for (const id of [1, 2, 3]) send('DELETE', '/notes/' + id)">Clear</button>
		<button onclick="send('DELETE', '/notes/4').then(() => send('POST', '/payments', {amount: 5}))">Tidy</button>
		<form method=post action=/notes/5/delete><button>Remove</button></form>`})
	page := d.open("http://crm.test/")
	waiting := d.click(d.click(page, "Delete contact"), "Confirm")
	assert.Contains(t, d.card(waiting), "The page asks: Delete Zoë for good?")
	assert.Equal(t, calls.Done, d.approve(waiting, "").Status)

	assert.Equal(t, calls.Done, d.click(page, "Go on").Status)
	waiting = d.call("dialog", `{"accept": true}`)
	assert.Contains(t, d.card(waiting), "Publish something")
	assert.Equal(t, calls.Done, d.approve(waiting, "").Status)

	waiting = d.click(page, "Clear")
	assert.Contains(t, d.card(waiting), "in 3 requests")
	assert.Equal(t, calls.Done, d.approve(waiting, "").Status)
	assert.Len(t, crm.got(), 5)

	second := answer{Result: d.approve(d.click(page, "Tidy"), "")}
	assert.Contains(t, d.card(second), "amount: 5", "a second deed is a second question")
	d.decline(second)

	d.decline(d.click(page, "Remove"))
	assert.Contains(t, d.must("read", "{}").Text, "Remove", "the page stays")
	assert.Contains(t, string(d.approve(d.click(page, "Remove"), "").Body), "Got /notes/5/delete")
	assert.Len(t, crm.got(), 7)
}

func TestRetriesJoinTheHoldAndAnAbandonedRequestLeavesOnePass(t *testing.T) {
	d := newFixture(t)
	bank := d.app("bank.test", map[string]string{"/": `<script>
		let sending = new AbortController()
		const pay = () => send("POST", "/payments", {amount: amount.value, csrf: Math.random()}, {signal: (sending = new AbortController()).signal})
		</script><input id=amount aria-label=Amount value=5>
		<button onclick="pay()">Pay</button><button onclick="sending.abort()">Stop</button>`})
	page := d.open("http://bank.test/")
	waiting := d.click(page, "Pay")
	d.click(page, "Stop")
	for range 2 {
		assert.Contains(t, string(d.click(page, "Pay").Body), "waits for a person's approval")
	}
	assert.Equal(t, []string{waiting.Approval}, d.inbox())
	assert.Equal(t, calls.Done, d.approve(waiting, "").Status)
	assert.Len(t, bank.got(), 1)

	waiting = d.click(page, "Pay")
	d.click(page, "Stop")
	result := d.approve(waiting, "")
	assert.Equal(t, calls.Failed, result.Status)
	assert.Contains(t, result.Reason, "gave up")
	d.must("type", `{"ref": %q, "text": "500"}`, page.ref("Amount"))
	d.decline(d.click(page, "Pay"))
	d.must("type", `{"ref": %q, "text": "5"}`, page.ref("Amount"))
	assert.Contains(t, d.click(page, "Pay").Text, "Got /payments")
	assert.Equal(t, calls.Pending, d.click(page, "Pay").Status, "the pass is spent")
	assert.Len(t, bank.got(), 2)
}

func TestAHeldRequestLapsesWithItsBrowserOrTheWheel(t *testing.T) {
	d := newFixture(t)
	shop := d.app("shop.test", map[string]string{"/": `<button onclick="send('DELETE', '/things/1')">Delete</button>`})
	for _, end := range []func() error{
		func() error {
			return d.Admin.Stop(t.Context(), d.caller.Person, desktop.Key{Coworker: "clerk", Person: d.caller.Person.ID})
		},
		func() error { return d.Wheels.Take(t.Context(), d.caller) },
	} {
		waiting := d.click(d.open("http://shop.test/"), "Delete")
		require.NoError(t, end())
		approval, err := d.gateway.Approvals.Await(t.Context(), d.caller.Person, waiting.Approval, time.Minute)
		require.NoError(t, err)
		assert.Equal(t, approvals.Lapsed, approval.Status)
	}
	assert.Empty(t, shop.got())
}

func TestAnExpiredApprovalIsNotExtendedByAStatementThatBeganEarlier(t *testing.T) {
	d := newFixture(t)
	d.app("shop.test", map[string]string{"/": `<button onclick="send('DELETE', '/things/1')">Delete</button>`})
	id := d.click(d.open("http://shop.test/"), "Delete").Approval
	require.NoError(t, d.gateway.Store.Tx(t.Context(), func(earlier *db.Queries) error {
		require.NoError(t, d.gateway.Store.ApprovalExpire(t.Context(), db.ApprovalExpireParams{ID: id}))
		return earlier.ApprovalExtend(t.Context(), id)
	}))
	approval, err := d.gateway.Approvals.Get(t.Context(), d.caller.Person, id)
	require.NoError(t, err)
	assert.False(t, approval.ExpiresAt.After(time.Now()))
}

func TestAtTheWheelAGestureIsApprovalButNotAnAdministrators(t *testing.T) {
	d := newFixture(t)
	shop := d.app("shop.test", map[string]string{"/": `<script>let n = 0</script>
		<button style="position: fixed; inset: 0" onclick="send('DELETE', '/things/' + ++n)">Delete</button>`})
	d.open("http://shop.test/")
	require.NoError(t, d.Wheels.Take(t.Context(), d.caller))
	click := func() {
		require.NoError(t, d.Inputs.Drive(t.Context(), d.caller, []desktop.Input{{Type: "down", X: 5, Y: 5}, {Type: "up", X: 5, Y: 5}}))
	}
	click()
	d.eventually(func() bool { return len(shop.got()) == 1 })

	d.rules(`"deny": ["'delete' in consequences && request.manual"]`)
	click()
	d.eventually(func() bool { return strings.Contains(d.auditRows("verdict, payload::json->>'cause'"), "deny request") })

	d.rules(`"ask": [{"when": "'delete' in consequences", "approver": "admin"}]`)
	click()
	waiting := d.asked()
	assert.Len(t, shop.got(), 1)
	assert.Equal(t, calls.Done, d.approve(waiting, "").Status)
	d.eventually(func() bool { return len(shop.got()) == 2 })
	assert.Equal(t, []string{"DELETE /things/1", "DELETE /things/3"}, shop.got())
}

func TestWhatCannotBeHeldIsAskedAboutBeforeTheGesture(t *testing.T) {
	d := newFixture(t)
	chat := d.app("chat.test", map[string]string{
		"/": `<script>new WebSocket("ws://chat.test/socket")</script><button onclick="say('Looked')">Details</button>
			<button onclick="ask.showModal()">Delete channel</button>
			<dialog id=ask><p>Delete it?</p><button onclick="send('DELETE', '/channels/4')">Yes</button></dialog>`,
		"/links": `<a href="/things/4/delete?token=abc">Delete</a>`,
	})
	page := d.open("http://chat.test/")
	assert.Equal(t, calls.Done, d.click(page, "Details").Status)
	waiting := d.click(page, "Delete channel")
	assert.Contains(t, d.card(waiting), "Click “Delete channel”")
	assert.NotContains(t, d.must("read", "{}").Text, "Delete it?")
	assert.Equal(t, calls.Done, d.approve(waiting, "").Status)
	assert.Equal(t, calls.Done, d.click(d.must("read", "{}"), "Yes").Status, "that only confirms what was approved")
	assert.Equal(t, []string{"DELETE /channels/4"}, chat.got())

	assert.Equal(t, calls.Pending, d.click(d.open("http://chat.test/links"), "Delete").Status)
	assert.Equal(t, calls.Pending, d.call("navigate", `{"url": "http://chat.test/things/4/delete?token=abc"}`).Status)
}

func TestBodiesHaveKindsAndALoginGoesOnlyToItsOwnSite(t *testing.T) {
	d := newFixture(t)
	const password = "plum-Orchard-4471"
	pages := map[string]string{"/": `<input type=password id=secret aria-label=Password>
		<button onclick="send('POST', '/api/user', {password: secret.value})">Continue</button>
		<button onclick="send('POST', 'http://api.shop.test/user', {password: secret.value})">Elsewhere</button>
		<button onclick="send('POST', 'http://other.test/user', {note: btoa(secret.value)})">Abroad</button>
		<button onclick="send('POST', '/api/user', {password: secret.value, new_password: 'another one'})">Save</button>
		<button onclick="send('POST', '/notes', {text: 'Card 4242 4242 4242 4242'})">Note</button>`}
	shop, api, other := d.app("shop.test", pages), d.app("api.shop.test", nil), d.app("other.test", nil)
	login := desktop.NewLogin{Site: "http://shop.test", Password: password, Coworkers: []string{"clerk"}}
	_, err := d.Logins.Save(t.Context(), d.caller.Person, login)
	require.NoError(t, err)
	page := d.open("http://shop.test/")
	d.must("sign_in", `{"passwordRef": %q}`, page.ref("Password"))
	assert.Equal(t, calls.Done, d.click(page, "Continue").Status)
	assert.Equal(t, calls.Done, d.click(page, "Elsewhere").Status)
	assert.Equal(t, "Stored secrets stay here", d.click(page, "Abroad").Rule)
	waiting := d.click(page, "Save")
	assert.Contains(t, d.card(waiting), "password: •••\nnew_password: •••")
	d.decline(waiting)

	d.rules(`"deny": ["'card' in data.kinds"]`)
	assert.Equal(t, calls.Refused, d.click(page, "Note").Status)
	assert.Equal(t, []int{1, 1, 0}, []int{len(shop.got()), len(api.got()), len(other.got())})
	assert.NotRegexp(t, "4242|"+password, d.auditRows("payload"))
}
