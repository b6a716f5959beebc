package browser_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/link"
)

func TestSignInPopupThatClosesItself(t *testing.T) {
	b, _ := visit(t, pages{
		"/":      output + `<title>Shop</title><button onclick="window.open('OTHER/login', '', 'width=400,height=300')">Sign in</button><script>onmessage = (e) => say(e.data)</script>`,
		"/login": `<title>Login</title><button onclick="opener.postMessage('Welcome', '*'); window.close()">Allow</button>`,
	})
	out := b.click("Sign in")
	assert.Equal(t, []browser.Tab{{ID: 1, URL: b.url + "/", Title: "Shop"}, {ID: 2, URL: b.other + "/login", Title: "Login", Active: true}}, out.Tabs)
	assert.Equal(t, []browser.Load{{Thread: b.thread, URL: b.other + "/login"}}, b.judged())
	assert.Contains(t, b.fails(link.Stale, action{Kind: browser.Click, Ref: b.ref("Sign in")}), "is in tab 1")

	out = b.click("Allow")
	assert.Equal(t, b.url+"/", out.URL)
	assert.Len(t, out.Tabs, 1)
	b.await("Welcome")
}

func TestPopupsOfEveryKindAreFollowed(t *testing.T) {
	b, _ := visit(t, pages{
		"/": `<a href=/next target=_blank>Blank</a><button onclick="window.open('/next')">Same site</button>
			<button onclick="const w = window.open(); setTimeout(() => w.location = '/next', 100)">Late</button>
			<button onclick="window.open().document.write('<button onclick=this.textContent=2>1</button>')">Written</button>`,
		"/next": `<button onclick="this.textContent = 2">1</button>`,
	})
	for _, name := range []string{"Blank", "Same site", "Late", "Written"} {
		assert.Regexp(t, `^\[e\d+ button "1"\]$`, b.click(name).Text, name)
		assert.Contains(t, b.click("1").Text, `"2"`, name)
		assert.Equal(t, b.url+"/", b.do(action{Kind: browser.CloseTab}).URL, name)
	}
}

func TestClosingAnotherTabLeavesTheActiveOne(t *testing.T) {
	b, _ := visit(t, pages{"/": "One", "/2": "Two", "/3": "Three"})
	b.do(action{Kind: browser.Navigate, URL: b.url + "/2", NewTab: true})
	b.do(action{Kind: browser.Navigate, URL: b.url + "/3", NewTab: true})
	assert.Equal(t, "Two", b.do(action{Kind: browser.SwitchTab, Tab: 2}).Text)
	assert.Equal(t, []browser.Tab{{ID: 2, URL: b.url + "/2", Active: true}, {ID: 3, URL: b.url + "/3"}}, b.do(action{Kind: browser.CloseTab, Tab: 1}).Tabs)
	assert.Equal(t, "Two", b.read().Text)

	stranger := shared.coworker(t, b.site)
	assert.Empty(t, stranger.do(action{Kind: browser.ListTabs}).Tabs)
	stranger.fails(link.Invalid, action{Kind: browser.SwitchTab, Tab: 2})
}

func TestTabsAreBounded(t *testing.T) {
	r := ownRig(t, browser.Config{})
	s := newSite(t, pages{"/": `<button onclick="for (let i = 0; i < 12; i++) window.open()">Flood</button>`})
	var coworkers []*coworker
	for range 3 {
		b := r.coworker(t, s)
		b.open("/")
		out := b.click("Flood")
		require.Len(t, out.Tabs, 10)
		assert.Contains(t, notes(out), "limit")
		assert.Contains(t, b.fails(link.Invalid, action{Kind: browser.Navigate, URL: s.url, NewTab: true}), "limit")
		coworkers = append(coworkers, b)
	}
	out := coworkers[0].do(action{Kind: browser.ListTabs})
	assert.Empty(t, out.Tabs)
	assert.Contains(t, notes(out), "were closed")
	assert.Len(t, coworkers[1].do(action{Kind: browser.ListTabs}).Tabs, 10)
}

func TestTabOfAThreadThatWaitsIsKept(t *testing.T) {
	r := ownRig(t, browser.Config{})
	s := newSite(t, pages{"/": `<input aria-label=Note><button onclick="for (let i = 0; i < 7; i++) window.open()">Flood</button>`})
	waiter := r.coworker(t, s)
	waiter.open("/")
	waiter.write("Note", "half done")
	r.waiting.Store(waiter.thread, true)
	others := []*coworker{r.coworker(t, s), r.coworker(t, s), r.coworker(t, s)}
	for _, b := range others {
		b.open("/")
		b.click("Flood")
	}
	assert.Contains(t, waiter.read().Text, `value="half done"`)
	assert.Empty(t, others[0].do(action{Kind: browser.ListTabs}).Tabs)
}

func TestNavigatingLeavesAPageThatAsksToStay(t *testing.T) {
	b, _ := visit(t, pages{"/": `<button onclick="onbeforeunload = () => 'stay'">Edit</button>`, "/next": "Gone away"})
	for _, leave := range []action{
		{Kind: browser.Navigate, URL: b.url + "/next"}, {Kind: browser.Navigate, URL: b.other + "/next"}, {Kind: browser.Back},
	} {
		b.open("/")
		b.click("Edit")
		out := b.do(leave)
		assert.Equal(t, "Gone away", out.Text)
		assert.Contains(t, notes(out), "may not have been saved")
	}
}

func TestDialogsInALoopDoNotTrapATab(t *testing.T) {
	loops := map[string]string{
		"endless": "for (let i = 0; ; i++) alert('Virus ' + i)", "timer": "setInterval(alert, 20, 'Virus')",
		"confirm": "for (;;) confirm('Virus')",
	}
	for name, loop := range loops {
		b, _ := visit(t, pages{"/": `<h1>Prize</h1><button onclick="` + loop + `">Claim</button>`, "/next": "Gone away"})
		for _, address := range []string{b.url, b.other} {
			b.open("/")
			if b.click("Claim").Dialog == nil {
				b.readUntil(func(out browser.Outcome) bool { return out.Dialog != nil })
			}
			assert.Equal(t, "Gone away", b.do(action{Kind: browser.Navigate, URL: address + "/next"}).Text, name)
		}
		if name == "confirm" {
			continue
		}
		b.open("/")
		b.click("Claim")
		b.readUntil(func(out browser.Outcome) bool { return strings.Contains(notes(out), "keeps showing alerts") })
		assert.Contains(t, b.read().Text, "# Prize", name)
	}
}

func TestWorkersRun(t *testing.T) {
	b, _ := visit(t, pages{
		"/": output + `<script>
			const done = [], hear = (e) => say(done.push(e.data) === 7 ? done.sort().join(" ") : "");
			new Worker("/plain.js").onmessage = hear;
			new Worker("/module.js", {type: "module"}).onmessage = hear;
			new Worker(URL.createObjectURL(new Blob(["postMessage('blob')"]))).onmessage = hear;
			new Worker("/outer.js").onmessage = hear;
			new SharedWorker("/shared.js").port.onmessage = hear;
			new OfflineAudioContext(1, 128, 44100).audioWorklet.addModule("/empty.js").then(() => hear({data: "audio"}));
			CSS.paintWorklet.addModule("/empty.js").then(() => hear({data: "paint"}));
			</script>`,
		"/plain.js":  file("text/javascript", "postMessage(location.search ? 'nested' : 'plain')"),
		"/module.js": file("text/javascript", "import '/empty.js'; postMessage('module')"),
		"/outer.js":  file("text/javascript", "new Worker('/plain.js?inner').onmessage = (e) => postMessage(e.data)"),
		"/shared.js": file("text/javascript", "onconnect = (e) => e.ports[0].postMessage('shared')"),
		"/empty.js":  file("text/javascript", ""),
	})
	// Worklets need a secure context, which localhost is.
	b.do(action{Kind: browser.Navigate, URL: "http://localhost:" + b.port})
	b.await("audio blob module nested paint plain shared")
}

func TestDialogs(t *testing.T) {
	b, out := visit(t, pages{
		"/": output + `<script>alert("Hello")</script><button onclick="say('Sure: ' + confirm('Delete it?'))">Delete</button>
			<button onclick="say('Name: ' + prompt('Name?', 'Ada'))">Rename</button><button onclick="onbeforeunload = () => 'stay'">Edit</button>
			<a href=/next>Leave</a>`,
		"/next": "Gone away",
	})
	assert.Equal(t, &browser.Dialog{Type: "alert", Message: "Hello"}, out.Dialog)
	assert.Nil(t, b.read().Dialog)

	assert.Equal(t, &browser.Dialog{Type: "confirm", Message: "Delete it?"}, b.click("Delete").Dialog)
	assert.NotNil(t, b.read().Dialog)
	assert.Contains(t, b.fails(link.Invalid, action{Kind: browser.Click, Ref: b.ref("Rename")}), "dialog is open")
	accept := action{Kind: browser.Answer, Accept: true}
	assert.Equal(t, []browser.Effect{{Intent: "activate", URL: b.url + "/", Element: browser.Facts{Role: "dialog", Name: "Delete it?", Type: "confirm"}}}, b.inspect(accept).Effects)
	assert.Equal(t, "Sure: true", b.do(accept).Text)
	b.click("Delete")
	assert.Equal(t, "Sure: false", b.do(action{Kind: browser.Answer}).Text)
	assert.Equal(t, &browser.Dialog{Type: "prompt", Message: "Name?", Default: "Ada"}, b.click("Rename").Dialog)
	assert.Equal(t, "Name: Ada", b.do(accept).Text)
	b.click("Rename")
	assert.Equal(t, "Name: Sam", b.do(action{Kind: browser.Answer, Accept: true, Text: "Sam"}).Text)

	b.click("Edit")
	out = b.click("Leave")
	assert.Equal(t, "beforeunload", out.Dialog.Type)
	assert.Contains(t, notes(out), "has not been left")
	assert.Equal(t, b.url+"/", b.do(action{Kind: browser.Answer}).URL)
	b.click("Leave")
	assert.Equal(t, "Gone away", b.do(accept).Text)

	require.NotNil(t, b.open("/").Dialog)
	assert.Equal(t, "Gone away", b.open("/next").Text)
}

func TestRepeatingAnimationsRestWhileNobodyUsesTheirTab(t *testing.T) {
	b, _ := visit(t, pages{"/": `<style>@keyframes fade {to {opacity: 0.5}}</style>
		<p style="animation: fade 1s infinite">Endless<p style="animation: fade 900s">Slow</p>
		<button onclick="this.textContent = states()">Tell</button>
		<script>const states = () => document.getAnimations().map((each) => each.playState).join("-")
		setInterval(() => fetch("/" + states()), 100)</script>`})
	require.Eventually(t, func() bool { return b.hits("/paused-running") > 0 }, patience, 20*time.Millisecond)
	assert.Contains(t, b.click("Tell").Text, "running-running")
}
