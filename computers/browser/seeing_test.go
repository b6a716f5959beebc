package browser_test

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/browser/pagetext"
)

func TestCardsAreReadOnce(t *testing.T) {
	long := strings.TrimSpace(strings.Repeat("Boils fast. ", 20))
	assertReadings(t, [][2]string{
		{`<div onclick=f()><h3>Blue <b>kettle</b></h3><p>$25</p><button>Add</button></div>`,
			"### [button \"Blue kettle\"]\n$25\n[button \"Add\"]"},
		{`<a href=/><h3>Kettle</h3><p>` + long + `</p></a>`, "### [link \"Kettle\"]\n" + long},
		{`<div onclick=f()>` + long + `</div>`, `[button "` + long[:199] + `…"] …` + long[198:]},
		{`<table><tr onclick=f()><td>Invoice 7<td>12</table>`, `| [button "Invoice 7"] | 12 |`},
		{`<div onclick=f()><button>Watch</button> <a href=/>1</a></div>`, `[button "Watch"] [link "1"]`},
		{`<ul role=menu style="display:table"><li role=menuitem style="display:table-row"><button>Reply</button>
			<li role=menuitem></ul>`, `[button "Reply"]`},
		{`<div onclick=f()><p>Short<p>card</div>`, `[button "Short card"]`},
	})
}

func TestIconsGoByTheBestNameThatThePageOffers(t *testing.T) {
	assertReadings(t, [][2]string{
		{`<button class="btn btn-sm"><i class="ui ui-lg ui-trash-can"></i></button>`, `[button "trash can"]`},
		{`<button><svg aria-hidden=true><use href="/all.svg#icon-pencil"/></svg></button>`, `[button "pencil"]`},
		{`<button data-tooltip-content="Archive it"><i class=icon-box></i></button>`, `[button "Archive it"]`},
		{`<button><span aria-hidden=true>settings</span></button>`, `[button "settings"]`},
		{`<div onclick=f()><i class=icon-caret></i><div hidden>` + strings.Repeat("<p>Merge now", 9) + `</div>&nbsp;</div>`, `[button "caret"]`},
		{`<button><svg aria-hidden=true><title>Close</title></svg></button>`, `[button "Close"]`},
		{`<a href=/><img src=/img/print-icon.png width=9></a>`, `[link "print"]`},
		{`<span onclick=f() class="p-2 x9f" data-action=deleteRow style="padding:4px"></span>`, `[button "delete row"]`},
		{`<style>.wide::after{content:"Code";visibility:hidden}</style><a href=/ class=wide>Code</a>`, `[link "Code"]`},
		{`<label for=x>Body</label><input id=x hidden><div><div contenteditable></div></div>`, "Body\n[textbox \"Body\"]"},
		{`<canvas height=9><table role=grid><tr><td>Drawn<td>7</table>Planted</canvas>`, `| Drawn | 7 |`},
		{`<table><tr><td>Paid<td><svg role=img aria-label=Yes height=9 width=9></svg></table>`, `| Paid | (image: Yes) |`},
	})
}

func TestShapesAndCellsHaveRefs(t *testing.T) {
	b, _ := visit(t, pages{"/": output + `<svg width=400 height=90><g><rect class=port width=20 height=20 /><text x=30 y=15>Mail</text></g>
		<g style="cursor:move"><rect y=40 width=90 height=30 onclick="say('Node')" />
		<g style="cursor:pointer;pointer-events:none"><text y=60>Step</text></g></g>
		<circle cx=200 cy=40 r=20><title>North</title></circle><rect x=300 width=20 height=20 /></svg>
		<table role=grid ondblclick="say('Edit ' + event.target.cellIndex)"><tr><td>Tea<td width=40></table>
		<script>document.querySelector(".port").addEventListener("mousedown", () => say("Port"));
		document.querySelector("circle").onclick = () => say("Circle")</script>`})
	assert.Equal(t, "Port", b.click("port of Mail").Text)
	assert.Equal(t, "Node", b.click("Step").Text)
	assert.Equal(t, "Circle", b.click("North").Text)
	assert.Equal(t, "Edit 1", b.do(action{Kind: browser.Click, Ref: `gridcell ""`, Clicks: 2}).Text)
	assert.Equal(t, "gridcell", b.inspect(action{Kind: browser.Click, Ref: b.ref("Tea")}).Effects[0].Element.Role)
}

func TestPlaybooksFindControlsByTheirFormerNames(t *testing.T) {
	b, _ := visit(t, pages{"/": output + `<i class="set set-bin" onclick="say('Icon')" style="padding:9px"></i>
		<div onclick="say('Card')"><h3>Kettle</h3>$25 <button>Add</button></div>`})
	assert.Contains(t, b.do(action{Kind: browser.Click, Ref: `button "set set-bin"`}).Text, "Icon")
	assert.Equal(t, "Card", b.do(action{Kind: browser.Click, Ref: `button "Kettle $25 Add"`}).Text)
}

func TestBoxThatScrollsInAPageThatScrolls(t *testing.T) {
	b, out := visit(t, pages{"/": `<div aria-label=Terms style="height:100px;overflow:auto" onscroll="say('At ' + scrollTop)">
		<div style="height:600px">Delete all</div></div><div style="height:3000px"></div>` + output})
	assert.Contains(t, out.Text, `scrollbox "Terms" value="0 px above, 500 px below"]`)
	assert.Empty(t, out.Notes)
	assert.Equal(t, "Delete all", b.inspect(action{Kind: browser.Click, At: &browser.Point{X: 20, Y: 20}}).Effects[0].Element.Name)
	assert.Equal(t, "At 200", b.do(action{Kind: browser.Scroll, Ref: b.ref("Terms"), DeltaY: 200}).Text)
	assert.Contains(t, b.read().Text, "200 px above, 300 px below")
	assert.Equal(t, "Delete all", b.do(action{Kind: browser.Read, Ref: b.ref("Terms")}).Text)
}

func TestChangesThatAreNotInTheText(t *testing.T) {
	b, out := visit(t, pages{"/": `<style>.on{color:red}</style><button onclick="this.classList.toggle('on')">Star</button>
		<button onclick="chart.getContext('2d').fillRect(0, 0, 9, 9)">Plot</button>
		<button onfocus="this.className = 'is-focused'">Idle</button><canvas id=chart aria-label=Sales width=900 height=500></canvas>`})
	assert.Contains(t, out.Text, `canvas "Sales"]`)
	assert.Contains(t, notes(out), "Much of this page is pictures")
	assert.Contains(t, b.click("Star").Text, "colours or shapes")
	assert.Contains(t, b.click("Plot").Text, "a canvas was drawn on")
	out = b.click("Idle")
	assert.Equal(t, pagetext.Unchanged, out.Text)
	assert.Empty(t, out.Notes)
}

func TestFadeByScriptIsAwaited(t *testing.T) {
	b, out := visit(t, pages{"/": `<p id=p>Old</p><button onclick="fade(1, 0, () => { p.textContent = 'New'; fade(0, 1) })">Swap</button>
		<script>function fade(from, to, then) {
			let frame = 0;
			(function step() {
				p.style.opacity = from + (to - from) * (frame / 12) ** 4;
				frame++ < 12 ? requestAnimationFrame(step) : then?.();
			})();
		}
		fade(0, 1)</script>`})
	assert.Contains(t, out.Text, "Old")
	assert.Equal(t, "New", b.click("Swap").Text)
}

func sizeOfPicture(t *testing.T, out browser.Outcome) image.Point {
	config, err := jpeg.DecodeConfig(bytes.NewReader(out.Picture))
	require.NoError(t, err)
	return image.Pt(config.Width, config.Height)
}

func pixelAt(t *testing.T, picture []byte, x, y int) color.RGBA {
	decoded, err := jpeg.Decode(bytes.NewReader(picture))
	require.NoError(t, err)
	return color.RGBAModel.Convert(decoded.At(x, y)).(color.RGBA)
}

func TestScreenshotsOfAnElementAndOfThePage(t *testing.T) {
	b, _ := visit(t, pages{
		"/": `<body style="margin:0"><div style="position:fixed;top:0;width:100%;height:60px;background:#00f"></div>
		<div style="height:2000px"></div><p style="margin:0;height:40px;font:40px/1 monospace">tr0ub4dor</p>
		<canvas aria-label=Chart width=300 height=1000 style="display:block;background:#0f0"></canvas>
		<iframe src=OTHER/inner style="display:block;border:0;height:200px"></iframe>
		<div style="height:760px"><input type=password value=tr0ub4dor></div>`,
		"/inner": `<button style="width:120px;height:50px;border:0;background:#00f">Pay</button>`,
	})
	out := b.do(action{Kind: browser.Screenshot, Area: browser.WholePage})
	assert.Equal(t, 3200, sizeOfPicture(t, out).Y)
	assert.Equal(t, 3200, out.NextOffset)
	assert.Less(t, pixelAt(t, out.Picture, 600, 30).R, uint8(40), "the bar is at the top")
	assert.Greater(t, pixelAt(t, out.Picture, 600, 830).R, uint8(220), "and not in the next tile")
	assert.InDelta(t, 0x30, pixelAt(t, out.Picture, 100, 2020).G, 12, "the secret is painted over")
	assert.Less(t, pixelAt(t, out.Picture, 100, 2500).R, uint8(40))
	out = b.do(action{Kind: browser.Screenshot, Area: browser.WholePage, Offset: out.NextOffset})
	assert.Equal(t, 800, sizeOfPicture(t, out).Y)
	assert.Zero(t, out.NextOffset)
	assert.Less(t, colorAt(t, b.do(action{Kind: browser.Screenshot}).Picture, 600, 30).R, uint8(40), "the bar is back")

	out = b.do(action{Kind: browser.Screenshot, Area: browser.OneElement, Ref: b.ref("Chart")})
	assert.Equal(t, image.Pt(300, 1000), sizeOfPicture(t, out))
	assert.Less(t, pixelAt(t, out.Picture, 150, 10).B, uint8(40), "the bar does not cover it")
	assert.Less(t, pixelAt(t, out.Picture, 150, 990).R, uint8(40))
	assert.False(t, out.Cut)
	out = b.do(action{Kind: browser.Screenshot, Area: browser.OneElement, Ref: b.ref("Pay")})
	assert.Equal(t, image.Pt(120, 50), sizeOfPicture(t, out))
	assert.Less(t, pixelAt(t, out.Picture, 8, 8).R, uint8(40))
}

func TestScreenshotCanCarryTheRefs(t *testing.T) {
	b, _ := visit(t, pages{"/": `<style>body > * {position:absolute;top:100px;width:200px;height:50px;background:#fff}</style>
		<button style="left:100px">Pay</button><button style="left:500px">Covered</button><div style="left:500px"></div>`})
	shot := b.do(action{Kind: browser.Screenshot, Labels: true}).Picture
	redness := func(x int) int { return int(colorAt(t, shot, x, 93).R) - int(colorAt(t, shot, x, 93).G) }
	assert.Greater(t, redness(291), 60)
	assert.Less(t, redness(691), 20)
}
