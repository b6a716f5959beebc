package computer_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/desktop"
	"openbot/gateway/egress"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/pause"
)

const orderForm = `<form method="post" action="/orders">
	<label>Name <input name="name"></label> <label>PIN <input type="password" name="pin"></label>
	<button>Place order</button></form>`

func TestEveryWayToSubmitGetsOneVerdict(t *testing.T) {
	d := newFixture(t)
	shop := d.site("shop.test", map[string]string{"/": orderForm})
	for _, rule := range []string{"form.submits", "intent == 'activate' && contains(element.name, 'place order')"} {
		d.rules(fmt.Sprintf(`"deny": [%q]`, rule))
		page := d.open("http://shop.test")
		name := page.ref("Name")
		button := page.ref("Place order")
		refused := func(a answer) { t.Helper(); assert.Equal(t, rule, a.Rule, "%s", a.Body) }

		refused(d.call("click", `{"ref": %q}`, button))
		refused(d.call("type", `{"ref": %q, "text": "x", "submit": true}`, name))
		refused(d.call("fill_form", `{"fields": [{"ref": %q, "value": "x"}], "submitRef": %q}`, name, button))
		for _, key := range []string{"Enter", "NumpadEnter", "Control+Enter"} {
			refused(d.call("key", `{"ref": %q, "key": %q}`, name, key))
		}
		d.must("key", `{"ref": %q, "key": "Tab"}`, page.ref("PIN"))
		refused(d.call("key", `{"key": "Space"}`))
		refused(d.call("key", `{"key": " "}`))
		d.call("type", `{"ref": %q, "text": "x\n"}`, name)
	}
	assert.NotContains(t, shop.got(), "POST")
}

func TestAFormThatAScriptSendsMeetsTheSameRules(t *testing.T) {
	d := newFixture(t)
	shop := d.site("shop.test", map[string]string{"/": `<form method="post" action="/orders"><button type="button" onclick="form.submit()">Buy</button></form>`})
	d.rules(`"deny": [{"name": "One a day", "when": "form.submits && count('submit@shop.test', '24h') >= 1"}]`)
	for _, rule := range []string{"", "One a day"} {
		assert.Equal(t, rule, d.call("click", `{"ref": %q}`, d.open("http://shop.test").ref("Buy")).Rule)
	}
	assert.Equal(t, 1, strings.Count(shop.got(), "POST"))
}

func TestTheShippedPolicyKeepsACoworkerOutOfPasswordFields(t *testing.T) {
	d := newFixture(t)
	d.site("shop.test", map[string]string{"/": orderForm})
	page := d.open("http://shop.test")
	pin := page.ref("PIN")
	assert.Equal(t, calls.Refused, d.call("type", `{"ref": %q, "text": "1234", "submit": true}`, pin).Status)
	assert.Equal(t, calls.Refused, d.call("key", `{"ref": %q, "key": "1"}`, pin).Status)
	filled := d.call("fill_form", `{"fields": [{"ref": %q, "value": "my diary"}, {"ref": %q, "value": 1234}]}`, page.ref("Name"), pin)
	assert.Contains(t, string(filled.Body), `"filled":1`)
	assert.Equal(t, calls.Pending, d.call("type", `{"ref": %q, "text": "4242 4242 4242 4242"}`, page.ref("Name")).Status)
	assert.NotRegexp(t, "my diary|4242 4242", d.auditRows("payload"))
}

func TestADeniedHostReceivesNothingByAnyRoute(t *testing.T) {
	d := newFixture(t)
	denied := d.site("denied.test", nil)
	d.site("shop.test", map[string]string{
		"/away": "->http://denied.test/",
		"/": `<a href="http://denied.test/">Link</a> <a href="http://denied.test/" target="_blank">Popup</a>
			<form method="post" action="http://denied.test/"><button>Post</button></form>
			<button onclick="fetch('http://denied.test/').then(r => r.text(), e => e).then(() => this.append(' done'))">Fetch</button>
			<img src="http://denied.test/i"><iframe src="http://denied.test/f"></iframe>`,
	})
	d.rules(`"deny": [{"name": "Not there", "when": "under(page.host, 'denied.test')"}]`)

	for _, url := range []string{"http://denied.test", "HTTP://Denied.Test.:80/x", "http://shop.test@denied.test/", "http://shop.test/away"} {
		refused := d.call("navigate", `{"url": %q}`, url)
		assert.Equal(t, calls.Refused, refused.Status, url)
		assert.Equal(t, "Not there", refused.Rule, url)
	}
	for _, control := range []string{"Link", "Popup", "Post", "Fetch"} {
		clicked := d.call("click", `{"ref": %q}`, d.open("http://shop.test/").ref(control))
		assert.Contains(t, string(clicked.Body), `"host":"denied.test"`, control)
	}
	curl := d.must("run_command", `{"command": "curl -s http://denied.test/; curl -s --noproxy '*' %s"}`, denied.URL)
	assert.Contains(t, curl.Stdout, "Not there")
	assert.Equal(t, "Not there", curl.Rule)
	assert.Empty(t, denied.got())
	assert.Equal(t, 1, strings.Count(d.auditRows("payload->>'says'"), "Connect from the browser to denied.test"))
}

func TestADeniedPathCannotBeReadOrUsed(t *testing.T) {
	d := newFixture(t)
	d.site("app.test", map[string]string{
		"/": `<button onclick="history.pushState(0, '', '/admin'); document.querySelector('p').textContent = 'Salaries'">Admin</button><p>`,
	})
	d.rules(`"deny": ["intent == 'navigate' && contains(page.url, '/admin')"]`)
	assert.Equal(t, calls.Refused, d.call("navigate", `{"url": "http://app.test/x/../%%61dmin"}`).Status)
	button := d.open("http://app.test").ref("Admin")
	for _, a := range []answer{d.call("click", `{"ref": %q}`, button), d.call("read", `{}`), d.call("screenshot", `{}`), d.call("click", `{"ref": %q}`, button)} {
		assert.NotContains(t, string(a.Body), "Salaries")
		assert.Empty(t, a.Image)
	}
	assert.Equal(t, calls.Refused, d.call("read", `{}`).Status)
	assert.Regexp(t, "^This was done.*Refused by the rule", d.call("click", `{"ref": %q}`, d.open("http://app.test").ref("Admin")).Reason)
}

func TestOnlyWebAddressesAndAllowedPrivateHostsOpen(t *testing.T) {
	d := newFixture(t)
	private := d.site("unused.test", map[string]string{"/": "Intranet"})
	for _, url := range []string{"file:///etc/passwd", "javascript:alert(1)", "chrome://version", "data:text/html,x", "view-source:http://unused.test"} {
		assert.Equal(t, calls.Refused, d.call("navigate", `{"url": %q}`, url).Status, url)
	}
	d.rules(`"mode": "dry-run"`)
	refused := d.call("navigate", `{"url": %q}`, private.URL)
	require.Equal(t, private.Listener.Addr().String(), refused.AllowHost)
	assert.Equal(t, refused.AllowHost, d.must("run_command", `{"command": "curl -s %s"}`, private.URL).AllowHost)
	assert.Empty(t, private.got())

	require.NoError(t, d.guard.Allow(t.Context(), db.LocalAdmin, egress.Caller{Computer: true}, refused.AllowHost))
	assert.Contains(t, d.open(private.URL).Text, "Intranet")
}

func TestALoadThatMeetsAnAskSaysToNavigate(t *testing.T) {
	d := newFixture(t)
	bank := d.site("bank.test", map[string]string{"/": "Balance"})
	d.site("shop.test", map[string]string{"/": `<a href="http://bank.test">Bank</a>`})
	d.rules(`"ask": ["intent == 'navigate' && page.host == 'bank.test'"]`)
	assert.Contains(t, string(d.call("click", `{"ref": %q}`, d.open("http://shop.test").ref("Bank")).Body), "computer_navigate")
	waiting := d.call("navigate", `{"url": "http://bank.test"}`)
	assert.Empty(t, bank.got())
	assert.Contains(t, string(d.approve(waiting, "").Body), "Balance")
}

func TestAChangeOfPolicyOrAPauseCutsOpenConnections(t *testing.T) {
	for name, change := range map[string]func(d *fixture){
		"policy": func(d *fixture) { d.rules(`"deny": ["page.host == 'feed.test'"]`) },
		"pause": func(d *fixture) {
			require.NoError(t, d.gateway.Pauses.Start(t.Context(), db.LocalAdmin, pause.Scope{}, ""))
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newFixture(t)
			opened := make(chan bool, 9)
			cut := make(chan bool, 9)
			d.serve("feed.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.(http.Flusher).Flush()
				opened <- true
				<-r.Context().Done()
				cut <- true
			}))
			d.site("shop.test", map[string]string{"/": `<script>fetch('http://feed.test/', {mode: 'no-cors'}).then(r => window.feed = r)</script>`})
			d.open("http://shop.test")
			<-opened
			change(d)
			assert.True(t, <-cut)
		})
	}
}

func TestWhatWasReadInTheBrowserOrTheShellLimitsWhatFollows(t *testing.T) {
	d := newFixture(t)
	d.site("payroll.test", map[string]string{"/": "Salaries"})
	d.site("news.test", map[string]string{"/": `<iframe src="http://payroll.test"></iframe>`})
	d.serve("files.payroll.test", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment")
		fmt.Fprint(w, "Salaries")
	}))
	d.rules(`"ask": ["seen.hosts.exists(h, under(h, 'payroll.test')) && file.path == 'a'"]`)
	for _, read := range []func(){
		func() { d.open("http://news.test"); d.must("wait", `{"text": "Salaries"}`); d.must("read", `{}`) },
		func() { d.must("run_command", `{"command": "curl -s http://payroll.test"}`) },
		func() { d.open("http://files.payroll.test/all.csv") },
	} {
		d.caller = gatewaytest.Caller(t, d.gateway.Store, "clerk")
		d.must("write_file", `{"path": "a", "contents": ""}`)
		read()
		assert.Equal(t, calls.Pending, d.call("write_file", `{"path": "a", "contents": ""}`).Status)
	}
}

func TestRefsFromBeforeAResetAreStale(t *testing.T) {
	d := newFixture(t)
	d.site("shop.test", map[string]string{"/": orderForm})
	old := d.open("http://shop.test").ref("Name")
	require.NoError(t, d.Admin.Reset(t.Context(), d.caller.Person, desktop.Key{Coworker: "clerk", Person: db.LocalAdmin}))
	fresh := d.open("http://shop.test").ref("Name")
	assert.Contains(t, string(d.call("type", `{"ref": %q, "snapshotId": 1, "text": "x"}`, old).Body), `"staleRefs":true`)
	assert.Equal(t, "Typed into “Name” on shop.test", d.must("type", `{"ref": %q, "text": "x"}`, fresh).Line)
	assert.Contains(t, d.auditRows("event_type"), "computer.reset")
}
