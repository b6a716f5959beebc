package browser_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/browser/pagetext"
	"openbot/computers/link"
)

// output is a paragraph, and a function by which a page's script writes in it.
const output = `<p id=out></p><script>const say = (text) => out.textContent = text</script>`

func TestActionWaitsForItsOwnConsequences(t *testing.T) {
	b, _ := visit(t, pages{
		"/": output + `<button onclick="fetch('/slow').then(r => r.text()).then(t => say('fetch ' + t))">fetch</button>
			<button onclick="const x = new XMLHttpRequest(); x.open('GET', '/slow'); x.onload = () => setTimeout(say, 50, 'xhr ' + x.response); x.send()">xhr</button>
			<button onclick="setTimeout(() => requestAnimationFrame(() => say('timer done')), 300)">timer</button>
			<button onclick="import('/module.js')">module</button>
			<button onclick="(function poll() { fetch('/poll?' + Date.now()).then(() => setTimeout(poll, 20)) })(); say('polling done')">polling</button>
			<input aria-label=Search oninput="clearTimeout(this.t); this.t = setTimeout(() => say('Found ' + this.value), 250)">
			<script>setInterval(() => fetch('/poll'), 50)</script>`,
		"/slow":      slowly(file("text/plain", "done")),
		"/module.js": slowly(file("text/javascript", "say('module done')")),
	})
	for _, name := range []string{"fetch", "xhr", "timer", "module", "polling"} {
		assert.Equal(t, name+" done", b.click(name).Text)
	}
	assert.Contains(t, b.write("Search", "tea").Text, "Found tea")
}

func TestNewPageIsShownOnceItHasFetchedItsContent(t *testing.T) {
	b, _ := visit(t, pages{
		"/":     `<a href=/hop>Next</a>`,
		"/hop":  `<script>location.replace("/app")</script>`,
		"/app":  output + `<script>fetch("/data").then(r => r.text()).then(say)</script>`,
		"/data": slowly(file("text/plain", "Three orders")),
	})
	out := b.click("Next")
	assert.Equal(t, "Three orders", out.Text)
	assert.True(t, out.NewPage)

	assert.Equal(t, []browser.Effect{{Intent: "navigate", URL: b.url + "/"}}, b.inspect(action{Kind: browser.Back}).Effects)
	assert.Contains(t, b.do(action{Kind: browser.Back}).Text, `link "Next"`)
	assert.Contains(t, b.fails(link.Invalid, action{Kind: browser.Back}), "no earlier page")
}

func TestCoveredAndOffScreenButtons(t *testing.T) {
	b, _ := visit(t, pages{"/": output + `<button style="position:fixed;bottom:10px" onclick="say('Bought')">Buy</button>
		<div style="height:5000px"></div><button onclick="say('Reached')">Far</button><div style="height:10px"></div>
		<div id=banner style="position:fixed;bottom:0;left:0;right:0;height:60px;background:#fff" onmousedown="say('Hit')"></div>
		<script>banner.innerHTML = 'We use cookies <button onclick="banner.remove()">Accept</button>'</script>`})
	assert.Regexp(t, `"Buy" is covered.*e3 button "Accept".*We use cookies`, b.fails(link.Invalid, action{Kind: browser.Click, Ref: b.ref("Buy")}))
	assert.NotRegexp(t, "Hit|Bought", b.read().Text)
	assert.Contains(t, b.click("Accept").Text, "(Gone: We use cookies")
	assert.Equal(t, "Bought", b.click("Buy").Text)
	assert.Equal(t, "Reached", b.click("Far").Text)
}

func TestAClickWaitsForACoverThatIsLeaving(t *testing.T) {
	// The backdrop goes only after the first attempt at the click, which scrolls.
	b, _ := visit(t, pages{"/": output + `<div style="height:5000px"></div><button onclick="say('Saved')">Save</button>
		<div id=backdrop style="position:fixed;inset:0"></div><script>onscroll = () => backdrop.hidden = true</script>`})
	assert.Contains(t, b.click("Save").Text, "Saved")
}

func TestAClickWaitsForAButtonThatIsAboutToBeEnabled(t *testing.T) {
	// An interval is not waited for, so the check ends after its own click has settled.
	b, _ := visit(t, pages{"/": output + `<button id=save disabled onclick="say('Saved')">Save</button>
		<button onclick="setInterval(() => save.disabled = false, 300)">Check</button>`})
	b.click("Check")
	assert.Contains(t, b.click("Save").Text, "Saved")
}

func TestActionIsStaleUnlessItIsStillWhatWasJudged(t *testing.T) {
	b, _ := visit(t, pages{"/": output + `<button id=target onclick="say('Clicked')">Save</button>
		<button onclick="target.textContent = 'Delete'">Swap</button>
		<form action=/sent><button type=button onmouseover="this.type = 'submit'">Hover trap</button>
		<button type=button onmousedown="this.type = 'submit'">Press trap</button></form>`})
	click := action{Kind: browser.Click, Ref: b.ref("Save")}
	judged := b.inspect(click).Effects
	b.click("Swap")
	_, err := b.perform(click, judged)
	assert.Equal(t, link.Stale, link.CodeOf(err))
	_, err = b.perform(click, nil)
	assert.Equal(t, link.Stale, link.CodeOf(err))

	b.fails(link.Stale, action{Kind: browser.Click, Ref: b.ref("Hover trap")})
	b.fails(link.Failed, action{Kind: browser.Click, Ref: b.ref("Press trap")})
	assert.NotContains(t, b.read().Text, "Clicked")
	assert.Zero(t, b.hits("/sent"))
}

func TestPointerGestures(t *testing.T) {
	b, _ := visit(t, pages{"/": `<style>nav a{display:none} nav:hover a{display:block}</style>
		<canvas aria-label=Map style="position:absolute;left:600px;top:300px" onclick="say('At ' + event.offsetX + ',' + event.offsetY)"></canvas>
		<button ondblclick="say('Double')" oncontextmenu="say('Right'); return false">File</button>
		<nav><button>Account</button><a href=/out>Sign out</a></nav>` + output})
	assert.Equal(t, "Double", b.do(action{Kind: browser.Click, Ref: b.ref("File"), Clicks: 2}).Text)
	assert.Equal(t, "Right", b.do(action{Kind: browser.Click, Ref: b.ref("File"), Button: "right"}).Text)

	at := action{Kind: browser.Click, At: &browser.Point{X: 610, Y: 320}}
	assert.Equal(t, "Map", b.inspect(at).Effects[0].Element.Name)
	assert.Equal(t, "At 10,20", b.do(at).Text)

	assert.Contains(t, b.do(action{Kind: browser.Hover, Ref: b.ref("Account")}).Text, `link "Sign out"`)
	assert.Equal(t, pagetext.Unchanged, b.click("Account").Text)
}

func TestDrag(t *testing.T) {
	b, _ := visit(t, pages{"/": output + `<div draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'card 7')">Card</div>
		<div id=knob onpointerdown="window.held = true" style="user-select:none">Knob</div>
		<button onpointerup="window.held && say('Moved')">Slot</button><div style="height:2000px"></div>
		<div ondragover="return false" ondrop="say('Dropped ' + event.dataTransfer.getData('text/plain')); return false" style="height:90px">Done</div>
		<script>knob.addEventListener("pointerdown", () => {})</script>`})
	drag := action{Kind: browser.Drag, Ref: b.ref("Card"), ToRef: b.ref("Done")}
	effects := b.inspect(drag).Effects
	require.Len(t, effects, 2)
	assert.Equal(t, []string{"Card", "Done"}, []string{effects[0].Element.Name, effects[1].Element.Name})
	assert.Equal(t, "Dropped card 7", b.do(drag).Text)
	assert.Equal(t, "Moved", b.do(action{Kind: browser.Drag, Ref: b.ref("Knob"), ToRef: b.ref("Slot")}).Text)
}

func TestScrollBringsMore(t *testing.T) {
	b, _ := visit(t, pages{"/": output + `<div style="height:400px;overflow:auto" id=pane><button>Top</button><div style="height:900px"></div><hr id=end></div>
		<script>new IntersectionObserver(([e]) => e.isIntersecting && setTimeout(say, 100, "More rows")).observe(end)</script>`})
	out := b.do(action{Kind: browser.Scroll, DeltaY: 2000})
	assert.Equal(t, "More rows", out.Text)
	assert.Equal(t, "Scrolled to the bottom.", notes(out))
	assert.Equal(t, "Scrolled to the top.", notes(b.do(action{Kind: browser.Scroll, Ref: b.ref("Top"), DeltaY: -2000})))
}

func TestWaitForTextToComeAndGo(t *testing.T) {
	b, _ := visit(t, pages{"/": output + `<button onclick="say('Working'); setTimeout(say, 1200, 'Report ready')">Run</button>`})
	b.click("Run")
	b.do(action{Kind: browser.Wait, Text: "working", Gone: true})
	b.await("report  READY")
	assert.Contains(t, b.seen, "Report ready")
	assert.Contains(t, b.fails(link.Failed, action{Kind: browser.Wait, Text: "Never", TimeoutMs: 100}), "is still not on the page")
}

func TestWaitSeesTextThatOnlyAStyleReveals(t *testing.T) {
	b, _ := visit(t, pages{"/": `<style>p {display: none}</style><p>Revealed</p><button onclick="setTimeout(() => document.styleSheets[0].deleteRule(0), 1200)">Run</button>`})
	b.click("Run")
	b.await("Revealed")
	assert.Contains(t, b.read().Text, "Revealed")
}

func TestQuietActionsAreReportedWithTheNext(t *testing.T) {
	b, _ := visit(t, pages{"/": `<h1>Form</h1><p><input aria-label=First><p><input aria-label=Second>`})
	assert.Empty(t, b.do(action{Kind: browser.Type, Ref: b.ref("First"), Text: "a", Quiet: true}).Text)
	assert.Equal(t, "[e1 textbox \"First\" value=\"a\"]\n[e2 textbox \"Second\" value=\"b\"]", b.write("Second", "b").Text)
}

func TestAFrameWhoseWindowWasUsedBeforeItLoadedIsFollowedLikeAnyOther(t *testing.T) {
	b, _ := visit(t, pages{
		"/": `<iframe id=f src=/inner></iframe><script>f.contentWindow.location.href</script>`,
		"/inner": `<div id=d>Open</div>
			<script>d.addEventListener("click", () => setTimeout(() => d.after("Opened"), 100))</script>`,
	})
	assert.Contains(t, b.click("Open").Text, "Opened")
}

func TestBadActionsAreExplained(t *testing.T) {
	b := shared.coworker(t, newSite(t, pages{"/": `<button disabled>Off</button><a href=/>Link</a>`}))
	assert.Contains(t, b.fails(link.Invalid, action{Kind: browser.Read}), "No page is open")
	assert.Contains(t, notes(b.open("/missing")), "status 404")
	assert.Contains(t, b.fails(link.Failed, action{Kind: browser.Navigate, URL: "http://nowhere.test/"}), "could not be opened")
	b.open("/")
	for want, a := range map[string]action{
		"does not know":  {Kind: "dance"},
		"needs the ref":  {Kind: browser.Click},
		"outside":        {Kind: browser.Click, At: &browser.Point{X: 5000}},
		"is not a key":   {Kind: browser.Key, Key: "hello"},
		"is disabled":    {Kind: browser.Click, Ref: b.ref("Off")},
		"takes no text":  {Kind: browser.Type, Ref: b.ref("Link"), Text: "x"},
		"has no options": {Kind: browser.Select, Ref: b.ref("Link"), Values: []string{"x"}},
		"no tab 9":       {Kind: browser.SwitchTab, Tab: 9},
		"No dialog":      {Kind: browser.Answer},
	} {
		assert.Contains(t, b.fails(link.Invalid, a), want)
	}
}
