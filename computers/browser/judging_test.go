package browser_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/browser/chromium"
	"openbot/computers/link"
)

const private = `<title>Payroll</title><button>Payroll</button>`

func TestRefusedDocumentIsNeverRequested(t *testing.T) {
	ways := map[string]string{
		"link":        `<a href="OTHER/denied">NAME</a>`,
		"redirect":    `<a href="/redirect">NAME</a>`,
		"script":      `<button onclick="setTimeout(() => location = '/denied', 50)">NAME</button>`,
		"post":        `<form method=post action=/denied><button>NAME</button></form>`,
		"popup":       `<button onclick="window.open('/denied')">NAME</button>`,
		"new tab":     `<a href="OTHER/denied" target=_blank rel=noopener>NAME</a>`,
		"frame":       `<button onclick="document.body.append(Object.assign(document.createElement('iframe'), {src: 'OTHER/denied'}))">NAME</button>`,
		"download":    `<a href="/denied" download>NAME</a>`,
		"download by": `<a href="/redirect" download>NAME</a>`,
		"object":      `<button onclick="document.body.append(Object.assign(document.createElement('object'), {data: '/denied', type: 'text/html'}))">NAME</button>`,
	}
	var page strings.Builder
	for name, html := range ways {
		page.WriteString(strings.ReplaceAll(html, "NAME", name))
	}
	b, _ := visit(t, pages{"/": page.String(), "/redirect": redirect("/denied"), "/denied": private})
	b.deny("/denied")
	for name := range ways {
		out := b.click(name)
		assert.Contains(t, notes(out), refusal, name)
		assert.Equal(t, b.url+"/", out.URL, name)
		assert.Zero(t, b.hits("/denied"), name)
	}
	assert.Contains(t, notes(b.do(action{Kind: browser.Click, Ref: b.ref("link"), Button: "middle"})), refusal)
	assert.Equal(t, refusal, b.fails(link.Refused, action{Kind: browser.Navigate, URL: b.url + "/redirect"}))
	out := b.do(action{Kind: browser.ListTabs})
	assert.Equal(t, []browser.Tab{{ID: 1, URL: b.url + "/", Active: true}}, out.Tabs)
	assert.Empty(t, out.Notes)
	assert.Zero(t, b.hits("/denied"))
}

func TestEachDocumentIsJudgedOnceInAnEpoch(t *testing.T) {
	b := shared.coworker(t, newSite(t, pages{"/": `<a href="/next?x=1#top">Next</a>`, "/next": "Next page"}))
	b.do(action{Kind: browser.Navigate, URL: strings.Replace(b.url, "shop", "SHOP", 1)})
	b.read()
	assert.Empty(t, b.judged())

	b.click("Next")
	b.read()
	load := browser.Load{Thread: b.thread, URL: b.url + "/next?x=1#top"}
	assert.Equal(t, []browser.Load{load}, b.judged())

	b.deny("/next")
	assert.Equal(t, refusal, b.fails(link.Refused, action{Kind: browser.Read}))
	load.Shown = true
	assert.Equal(t, load, b.judged()[1])
}

// assertClosedToTheCoworker checks that nothing of the private page can be read or used.
func assertClosedToTheCoworker(t *testing.T, b *coworker) {
	t.Helper()
	for _, a := range []action{
		{Kind: browser.Read}, {Kind: browser.Snapshot}, {Kind: browser.Screenshot}, {Kind: browser.SavePDF}, {Kind: browser.Scroll},
		{Kind: browser.Wait, Text: "Payroll"}, {Kind: browser.Key, Key: "Enter"}, {Kind: browser.Click, At: &browser.Point{X: 20, Y: 20}},
	} {
		assert.Equal(t, refusal, b.fails(link.Refused, a), a.Kind)
	}
	_, err := call(b, browser.Picture, b.thread)
	assert.Equal(t, link.Refused, link.CodeOf(err))
	out := b.do(action{Kind: browser.ListTabs})
	assert.Empty(t, out.Title+out.Tabs[0].Title)
	assert.NotContains(t, b.seen, "Payroll")
}

func TestDeniedPathReachedByPushStateOrBack(t *testing.T) {
	b, _ := visit(t, pages{
		"/":       `<button onclick="history.pushState(0, '', '/denied'); document.title = this.textContent = 'Payroll'">Go</button>`,
		"/safe":   `<button onclick="history.back()">Return</button>`,
		"/denied": private,
	})
	b.deny("/denied")
	assert.Equal(t, "This was done, but the page cannot be shown. "+refusal, b.fails(link.Refused, action{Kind: browser.Click, Ref: b.ref("Go")}))
	assertClosedToTheCoworker(t, b)
	b.fails(link.Refused, action{Kind: browser.Click, Ref: b.ref("Go")})

	b.open("/safe")
	assert.Equal(t, b.url+"/denied", b.inspect(action{Kind: browser.Back}).Effects[0].URL)
	out := b.click("Return")
	assert.Contains(t, notes(out), refusal)
	assert.Equal(t, b.url+"/safe", out.URL)
	assert.Zero(t, b.hits("/denied"))
}

func TestDeniedPathReachedByPrefetchOrServiceWorker(t *testing.T) {
	s := newSite(t, pages{
		"/prefetch": `<script type=speculationrules>{"prefetch": [{"urls": ["/denied"]}], "prerender": [{"urls": ["/denied"]}]}</script><a href=/denied>Go</a>`,
		"/worker": output + `<a href=/denied>Go</a><script>navigator.serviceWorker.register("/worker.js");
			navigator.serviceWorker.ready.then(() => say("Ready"))</script>`,
		"/worker.js": file("text/javascript", `onfetch = (e) => e.respondWith(new Response("`+private+`", {headers: {"content-type": "text/html"}}))`),
		"/denied":    private,
	})
	s.url = "http://localhost:" + s.port // both need a secure context
	for _, path := range []string{"/prefetch", "/worker"} {
		b := shared.coworker(t, s)
		b.deny("/denied")
		b.open(path)
		if path == "/worker" {
			b.await("Ready")
		}
		// Whether a prefetch is used in time is up to Chromium.
		if out, err := b.try(action{Kind: browser.Click, Ref: b.ref("Go")}); err != nil {
			assertClosedToTheCoworker(t, b)
		} else {
			assert.Contains(t, notes(out), refusal, path)
			assert.NotContains(t, b.read().Text, "Payroll", path)
		}
	}
}

func TestServiceWorkerAnswersInNoTabAndAfterNoRestart(t *testing.T) {
	s := newSite(t, pages{
		"/register": output + `<script>navigator.serviceWorker.register("/worker.js");
			navigator.serviceWorker.ready.then(() => say("Ready"))</script>`,
		"/worker.js": file("text/javascript", `onfetch = (e) => e.respondWith(new Response("From the worker"))`),
		"/page":      "From the site",
	})
	s.url = "http://localhost:" + s.port
	for _, full := range []bool{false, true} {
		executable, err := browser.Find("", full)
		require.NoError(t, err)
		config := browser.Config{Profile: t.TempDir(), Executable: executable}
		r := ownRig(t, config)
		earlier := r.coworker(t, s)
		earlier.open("/page")
		assert.False(t, chromium.HasServiceWorkers(config.Profile), executable)

		b := r.coworker(t, s)
		b.open("/register")
		b.await("Ready")
		for i, each := range []*coworker{b, earlier, r.coworker(t, s)} {
			assert.Equal(t, "From the site", each.open(fmt.Sprint("/page?", i)).Text, executable)
		}

		require.NoError(t, r.stop())
		r = ownRig(t, config)
		assert.Equal(t, "From the site", r.coworker(t, s).open("/page?later").Text, executable)
		require.NoError(t, r.stop())
	}
}

func TestRefusedFrameIsLeftOut(t *testing.T) {
	b, _ := visit(t, pages{
		"/":      `<body style="margin:0"><iframe src=OTHER/inner style="border:0"></iframe><p>Public</p>`,
		"/inner": `<button>Inside</button><iframe srcdoc="Nested"></iframe>`,
	})
	require.Contains(t, b.seen, "Nested")
	b.deny("/inner")
	out := b.read()
	assert.Equal(t, "(A frame that the rules refuse is left out here.)\nPublic", out.Text)
	assert.Contains(t, notes(out), refusal)
	assert.Equal(t, []string{b.url + "/"}, out.Sources)
	b.fails(link.Refused, action{Kind: browser.Click, Ref: b.ref("Inside")})
	b.fails(link.Refused, action{Kind: browser.Click, At: &browser.Point{X: 20, Y: 20}})
	b.fails(link.Invalid, action{Kind: browser.SavePDF})
	assert.True(t, paintedOver(t, b.do(action{Kind: browser.Screenshot}).Picture, 250, 100))
}

func TestOnlyWebAddressesAreOpened(t *testing.T) {
	b, _ := visit(t, pages{"/": `<button onclick="location = window.URL.createObjectURL(new Blob(['Made here'], {type: 'text/html'}))">Blob</button>
		<iframe src="data:text/html,Inline"></iframe>`})
	assert.Contains(t, b.seen, "Inline")
	for _, address := range []string{"file:///", "chrome://version", "javascript:1", "data:text/html,x", "view-source:" + b.url, "about:blank"} {
		_, err := b.perform(action{Kind: browser.Navigate, URL: address}, nil)
		assert.Equal(t, link.Refused, link.CodeOf(err), address)
	}
	out := b.click("Blob")
	assert.Equal(t, "Made here", out.Text)
	assert.Equal(t, b.url+"/", out.URL)
	b.deny(b.url)
	b.fails(link.Refused, action{Kind: browser.Read})
}

func TestLoadIsRefusedIfItCannotBeJudged(t *testing.T) {
	b, _ := visit(t, pages{"/": `<a href=/next>Next</a>`})
	b.rules.Lock()
	b.broken = true
	b.rules.Unlock()
	assert.Contains(t, notes(b.click("Next")), "could not be checked")
	assert.Zero(t, b.hits("/next"))
}
