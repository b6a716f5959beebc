package e2e

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

// plainBrowser is a browser with no script.
type plainBrowser struct {
	*server
	client *http.Client
}

// visit is where a request has led, after its redirects.
type visit struct {
	status       int
	method, path string
	body         string
}

func (s *server) plainBrowser() plainBrowser {
	jar, err := cookiejar.New(nil)
	require.NoError(s.t, err)
	stayHere := func(next *http.Request, earlier []*http.Request) error {
		if next.URL.Host != earlier[0].URL.Host {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return plainBrowser{s, &http.Client{Jar: jar, CheckRedirect: stayHere}}
}

func (b plainBrowser) get(path string) visit { return b.request("GET", "", path, nil) }

func (b plainBrowser) submit(from, action string, values url.Values) visit {
	return b.request("POST", from, action, values)
}

func (b plainBrowser) request(method, from, path string, values url.Values) visit {
	b.t.Helper()
	request, err := http.NewRequestWithContext(b.t.Context(), method, b.url+path, strings.NewReader(values.Encode()))
	require.NoError(b.t, err)
	request.Header = http.Header{
		"Accept": {"text/html"}, "Authorization": {"Bearer " + b.token}, "Referer": {b.url + from},
		"Content-Type": {"application/x-www-form-urlencoded"},
	}
	response, err := b.client.Do(request)
	require.NoError(b.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(b.t, err)
	return visit{response.StatusCode, response.Request.Method, response.Request.URL.RequestURI(), string(body)}
}

func attribute(n *html.Node, name string) (value string, ok bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

// filledForm is a form with nonsense in each field that takes text.
type filledForm struct {
	action string
	values url.Values
	// shown says that a field which is no secret has the nonsense.
	shown, hasFields bool
}

// nonsense is too long for most fields, and no address, number or name.
var nonsense = "%% <b>nonsense" + strings.Repeat(" ?", 1500)

const typedSecret = "a typed secret"

func filledForms(t testing.TB, page string) (forms []filledForm) {
	document, err := html.Parse(strings.NewReader(page))
	require.NoError(t, err)
	for n := range document.Descendants() {
		if method, _ := attribute(n, "method"); n.Data != "form" || method != "post" {
			continue
		}
		form := filledForm{values: url.Values{}}
		form.action, _ = attribute(n, "action")
		for control := range n.Descendants() {
			form.fill(control)
		}
		forms = append(forms, form)
	}
	return forms
}

func (f *filledForm) fill(control *html.Node) {
	name, _ := attribute(control, "name")
	kind, _ := attribute(control, "type")
	value, _ := attribute(control, "value")
	_, checked := attribute(control, "checked")
	_, secret := attribute(control, "data-secret")
	_, fixed := attribute(control, "readonly")
	switch {
	case name == "" || control.Data == "button" || kind == "file":
	case control.Data == "select":
		for option := range control.Descendants() {
			if _, selected := attribute(option, "selected"); option.Data == "option" && (selected || !f.values.Has(name)) {
				value, _ = attribute(option, "value")
				f.values.Set(name, value)
			}
		}
	case kind == "hidden" || checked || fixed:
		f.values.Add(name, value)
	case kind == "password" || secret:
		f.values.Add(name, typedSecret)
		f.hasFields = true
	case kind != "checkbox" && kind != "radio":
		f.values.Add(name, nonsense)
		f.shown, f.hasFields = true, true
	}
}

// formsWithNoFieldAtFault are refused as a whole when they are full of nonsense.
var formsWithNoFieldAtFault = []string{"/admin/boundaries"}

// Each form of each page is sent twice: with what no route takes, and with nonsense for its own handler to refuse.
func TestEveryFormComesBackWithItsInputAndCanBeReloaded(t *testing.T) {
	t.Parallel()
	s := newServer(t, "NO_PROXY=127.0.0.1,localhost", "HTTPS_PROXY="+serve(t, http.NotFoundHandler()))
	routes := routeTable(s)
	s.start()
	w := &world{server: s, owner: s, db: s.database(), rows: map[string]string{}, secrets: []string{"a-secret-that-is-sent"}}
	for _, key := range []string{"memory/:id", "logins/:id", "api-keys/:id", "credentials/:id"} {
		w.row(key)
	}
	b := s.plainBrowser()
	type placed struct {
		page string
		filledForm
	}
	var forms []placed
	for _, page := range w.pages(routes) {
		for _, form := range filledForms(t, b.get(page).body) {
			if !slices.ContainsFunc(forms, func(f placed) bool { return f.action == form.action }) {
				forms = append(forms, placed{page, form})
			}
		}
	}
	require.Greater(t, len(forms), 60)

	cameBack := func(form placed, got visit) bool {
		return assert.Equal(t, "GET "+form.page, got.method+" "+got.path, "where %s leads", form.action) &&
			assert.True(t, strings.Contains(got.body, "data-problem"), "%s shows no message", form.action) &&
			assert.True(t, !form.shown || strings.Contains(got.body, "%% &lt;b&gt;nonsense"), "%s loses its input", form.action) &&
			assert.False(t, strings.Contains(got.body, typedSecret), "%s shows a secret", form.action)
	}
	for _, form := range forms {
		values := url.Values{"unreadable": {"\x00"}}
		for name, list := range form.values {
			values[name] = list
		}
		cameBack(form, b.submit(form.page, form.action, values))
		assert.False(t, strings.Contains(b.get(form.page).body, "data-problem"), "a reload repeats %s", form.action)
	}
	for _, form := range forms {
		if !form.hasFields {
			continue
		}
		got := b.submit(form.page, form.action, form.values)
		assert.Equal(t, "GET", got.method, "a reload would send %s again", form.action)
		assert.NotEqual(t, http.StatusInternalServerError, got.status, form.action)
		if got.status != http.StatusBadRequest || !cameBack(form, got) || slices.Contains(formsWithNoFieldAtFault, form.action) {
			continue
		}
		message := regexp.MustCompile(`(?s)data-problem.*?<span class="lines">(.{0,200}?)<`).FindStringSubmatch(got.body)
		assert.True(t, strings.Contains(got.body, `aria-invalid="true"`), "%s names no field: use fault.Field for %q", form.action, message[min(1, len(message)):])
	}
}

func TestATokenIsShownOnceAndAReloadMakesNoOther(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := s.tab()
	b.open("/settings")
	b.write("[action='/settings/tokens'] [name=name]", "Reports")
	b.script("document.querySelector('[action=\"/settings/tokens\"]').requestSubmit()")
	b.see("Copy this token now")
	assert.Equal(t, "/settings", b.eval("location.pathname"))
	b.script("window.earlier = true, location.reload()")
	b.until("!window.earlier && document.readyState == 'complete' && !document.getElementById('secret')")
	w := &world{server: s, db: s.database()}
	assert.Equal(t, "1 0", w.value(`SELECT count(*) || ' ' || (SELECT count(*) FROM idempotency_keys) FROM sessions WHERE label = 'Reports'`))

	// A form that htmx sends stays as it is, and gets its message beside the field too.
	b.open("/admin/usage")
	b.write("[action='/admin/usage/cap'] [name=tokens]", "-4")
	b.script("Object.assign(document.querySelector('[action=\"/admin/usage/cap\"]'), {noValidate: true}).requestSubmit()")
	b.until("document.querySelector('[name=tokens][aria-invalid]') && document.getElementById('problem').textContent")
}

func TestTryAgainCarriesOnAndAFailedAnswerSaysSo(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.rules(`"ask": ["intent == 'run_command'"]`)
	channel := s.channel(remoteCoworker)
	turn := s.say(channel, "run echo carried$((1+1))\nsay Finished")
	s.await(turn, "waiting")
	s.must("POST", "/api/runs/"+turn+"/stop", nil)
	s.await(turn, "stopped")
	s.neverAsk()
	b := s.tab()
	b.open("/channel/" + channel)
	b.see("You stopped this turn.")
	b.press("Try again")
	b.see("carried2")

	// The card is gone by the time that the refusal of its answer arrives.
	s.rules(`"ask": ["intent == 'run_command'"]`)
	s.await(s.say(channel, "run echo again"), "waiting")
	b.until("document.querySelector('.request .primary')")
	b.script(`(() => {
		const button = document.querySelector('.request .primary');
		button.value = 'neither';
		document.addEventListener('htmx:before:request', () => button.closest('.request').remove());
		button.form.requestSubmit(button);
	})()`)
	b.until("document.querySelector('.toast.bad')?.textContent.includes('The decision is')")
}

func TestWhatTheAuditPageExportsIsVerifiedElsewhere(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.converse(s.channel(remoteCoworker), "run echo hello")
	key, receiver := strings.TrimSpace(s.run("audit", "key")), s.elsewhere()
	page := s.must("GET", "/admin/audit?hours=today&q=echo", nil).Body
	assert.Contains(t, page, "echo hello")
	for kind, want := range map[string]string{"zip": `filter q "echo"`, "bundle": "The audit log is intact"} {
		link := regexp.MustCompile(`/admin/audit/export\.` + kind + `[^"]*`).FindString(page)
		file := filepath.Join(receiver.dir, "audit."+kind)
		require.NoError(t, os.WriteFile(file, []byte(s.must("GET", html.UnescapeString(link), nil).Body), 0o600))
		assert.Contains(t, receiver.run("audit", "verify", file, "--key", key), want)
	}
}
