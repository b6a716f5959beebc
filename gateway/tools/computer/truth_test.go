package computer_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/desktop"
	"openbot/gateway/vault"
)

func TestNeitherQueriesNorTypedKeysReachTheAuditLog(t *testing.T) {
	d := newFixture(t)
	d.site("shop.test", map[string]string{"/": `<input aria-label="Note"><a href="/?q=(a);diary">Search</a>`})
	page := d.open("http://shop.test/?q=my diary's (diary)")
	d.must("key", `{"ref": %q, "key": "shift+q"}`, page.ref("Note"))
	d.must("click", `{"ref": %q}`, page.ref("Search"))
	require.NoError(t, d.Wheels.Take(t.Context(), d.caller))
	assert.Equal(t, calls.Held, d.call("key", `{"key": "my diary"}`).Status)
	require.NoError(t, d.Inputs.Drive(t.Context(), d.caller, []desktop.Input{{Type: "open", Text: "http://shop.test/?q=my diary"}}))
	assert.Contains(t, d.auditRows("payload"), "Opened http://shop.test/?q=")
	assert.NotRegexp(t, `diary|(?i)shift\+q`, d.auditRows("payload"))
}

func TestAFileListHidesStoredSecrets(t *testing.T) {
	d := newFixture(t)
	d.must("write_file", `{"path": "tr0ub4dor.txt", "contents": ""}`)
	_, err := d.gateway.Vault.Create(t.Context(), db.LocalAdmin, vault.Draft{Kind: "mcp", Provider: "p", KeyID: "k", Values: vault.One("tr0ub4dor")})
	require.NoError(t, err)
	assert.Regexp(t, `"\[REDACTED\].txt".*"untrusted"`, string(d.must("list_files", `{}`).Body))
}

func TestAPageThatFailsIsNotBlamedOnARuleThatRefusedSomethingElse(t *testing.T) {
	d := newFixture(t)
	asked := make(chan struct{})
	refused := make(chan struct{})
	d.serve("news.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			_, _ = w.Write([]byte(`<!doctype html><script>new EventSource('/go').onmessage = () => fetch('http://tracker.test/', {mode: 'no-cors'}).finally(() => fetch('/refused'))</script>`))
		case "/go":
			w.Header().Set("Content-Type", "text/event-stream")
			w.(http.Flusher).Flush()
			<-asked
			_, _ = w.Write([]byte("retry: 600000\ndata: go\n\n"))
		case "/refused":
			close(refused)
		case "/broken":
			close(asked)
			<-refused
			http.Redirect(w, r, "/loop", http.StatusFound)
		default:
			http.Redirect(w, r, "/loop", http.StatusFound)
		}
	}))
	d.rules(`"deny": ["page.host == 'tracker.test'"]`)
	d.open("http://news.test/")
	failed := d.call("navigate", `{"url": "http://news.test/broken", "newTab": true}`)
	assert.Equal(t, calls.Failed, failed.Status, "%s", failed.Body)
}

func TestACardSaysWhenAFormGoesToAnotherSiteAndLapsesWithItsPage(t *testing.T) {
	d := newFixture(t)
	d.site("shop.test", map[string]string{"/": `<form action="http://other.test/"><button>Send</button></form>`})
	d.rules(`"ask": ["form.submits"]`)
	waiting := d.call("click", `{"ref": %q}`, d.open("http://shop.test").ref("Send"))
	approval, err := d.gateway.Approvals.Get(t.Context(), d.caller.Person, waiting.Approval)
	require.NoError(t, err)
	assert.Equal(t, []calls.Field{{Label: "Sent to another site", Value: "other.test"}}, approval.Fields)
	require.NoError(t, d.Admin.Stop(t.Context(), d.caller.Person, desktop.Key{Coworker: "clerk", Person: db.LocalAdmin}))
	assert.Contains(t, d.approve(waiting, "").Reason, "the approval has lapsed")
}

func TestTheTitleOfAnotherTabCountsAsRead(t *testing.T) {
	d := newFixture(t)
	d.site("shop.test", map[string]string{"/": "Welcome"})
	d.site("payroll.test", map[string]string{"/": "<title>Salaries</title>"})
	d.open("http://payroll.test")
	d.must("navigate", `{"url": "http://shop.test", "newTab": true}`)
	_, err := d.gateway.Store.Pool.Exec(t.Context(), "UPDATE thread_marks SET hosts = '{}'") // as if the person had opened it
	require.NoError(t, err)
	d.must("tabs", `{}`)
	marks, err := d.gateway.Store.MarksGet(t.Context(), d.caller.Thread)
	require.NoError(t, err)
	assert.Contains(t, marks.Hosts, "payroll.test")
}

func TestPipAndNpmInstallThroughTheRulesAndTheGuard(t *testing.T) {
	d := newFixture(t)
	d.must("run_command", `{"command": %q}`, `set -e; mkdir -p package g-1.dist-info
		echo '{"name": "g", "version": "1.0.0"}' >package/package.json; echo 'console.log("from npm")' >package/index.js; tar czf g.tgz package
		echo 'print("from pip")' >g.py; cd g-1.dist-info; touch RECORD; printf 'Metadata-Version: 2.1\nName: g\nVersion: 1\n' >METADATA
		printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' >WHEEL; cd; python3 -m zipfile -c g-1-py3-none-any.whl g.py g-1.dist-info; rm -r g.py g-1.dist-info`)
	d.serve("packages.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if file, _, err := d.Files.Download(r.Context(), d.caller, r.URL.Path[1:]); assert.NoError(t, err) {
			defer file.Close()
			_, _ = io.Copy(w, file)
		}
	}))
	d.rules(`"deny": ["!(page.host in ['', 'packages.test'])"]`)
	installed := d.must("run_command", `{"command": %q, "timeoutMs": 600000}`,
		`pip install -q http://packages.test/g-1-py3-none-any.whl && npm install -g --no-audit http://packages.test/g.tgz >&2 && python3 -m g && node -r g -e ''`)
	assert.Equal(t, "from pip\nfrom npm\n", installed.Stdout, "%s", installed.Body)
}

func TestAWaitUnderWayShowsNothingOfWhatAPersonThenDoes(t *testing.T) {
	d := newFixture(t)
	d.site("shop.test", map[string]string{"/": `<input autofocus aria-label="Note" oninput="document.querySelector('p').textContent = this.value"><p>`})
	d.must("click", `{"ref": %q}`, d.open("http://shop.test").ref("Note"))
	waited := make(chan answer)
	go func() { waited <- d.call("wait", `{"text": "diary", "timeoutMs": 120000}`) }()
	require.Eventually(t, func() bool { return strings.Contains(d.auditRows("tool"), "computer_wait") }, time.Minute, 10*time.Millisecond)
	require.NoError(t, d.Wheels.Take(t.Context(), d.caller))
	require.NoError(t, d.Inputs.Drive(t.Context(), d.caller, []desktop.Input{{Type: "text", Text: "my diary"}}))
	assert.Equal(t, calls.Held, (<-waited).Status)
}

func TestOnASharedComputerASecretsCardWarnsAndEachDriverHasTheirOwnRows(t *testing.T) {
	d := newFixture(t)
	d.caller.Coworker.SharedComputer = true
	d.site("shop.test", map[string]string{"/": echoingForm})
	asked := d.call("request_secret", `{"label": "Password", "ref": %q}`, d.open("http://shop.test").ref("Password"))
	approval, err := d.gateway.Approvals.Get(t.Context(), d.caller.Person, asked.Approval)
	require.NoError(t, err)
	assert.Equal(t, "Shared computer", approval.Fields[2].Label)

	_, err = d.gateway.Store.Pool.Exec(t.Context(), `INSERT INTO people (id, email, name, role) VALUES ('other', 'other@example.com', 'Other', 'user')`)
	require.NoError(t, err)
	colleague := d.caller
	colleague.Person = db.Person{ID: "other"}
	for _, driver := range []calls.Caller{d.caller, colleague} {
		require.NoError(t, d.Wheels.Take(t.Context(), driver))
		require.NoError(t, d.Inputs.Drive(t.Context(), driver, []desktop.Input{{Type: "text", Text: "abc"}}))
	}
	require.NoError(t, d.Wheels.Release(t.Context(), colleague))
	assert.Regexp(t, `(?s)dev-local-user Typed 3.*other Typed 3`, d.auditRows("actor_id, payload->>'says'"))
}

func TestEnteringASecretStandsForThePersonsApprovalOnly(t *testing.T) {
	d := newFixture(t)
	d.site("shop.test", map[string]string{"/": echoingForm})
	field := d.open("http://shop.test").ref("Password")
	for rule, want := range map[string]calls.Status{`"intent == 'sign_in'"`: calls.Done, `{"when": "intent == 'sign_in'", "approver": "admin"}`: calls.Refused} {
		d.rules(`"ask": [` + rule + `]`)
		assert.Equal(t, want, d.approve(d.call("request_secret", `{"label": "Password", "ref": %q}`, field), "open sesame").Status, rule)
	}
}

func TestAPersonWhoMeetsAnAskIsToldWhatTheyCanDo(t *testing.T) {
	d := newFixture(t)
	bank := d.site("bank.test", nil)
	d.rules(`"ask": ["page.host == 'bank.test'"]`)
	require.NoError(t, d.Wheels.Take(t.Context(), d.caller))
	require.NoError(t, d.Inputs.Drive(t.Context(), d.caller, []desktop.Input{{Type: "open", Text: "http://bank.test"}}))
	var notice string
	for screen := range d.Screens.Watch(t.Context(), d.caller) {
		notice = screen.Notice
		if notice != "" {
			break
		}
	}
	assert.Contains(t, notice, "Hand the wheel back")
	assert.Empty(t, bank.got())
}
