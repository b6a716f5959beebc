package browser_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"openbot/computers/browser"
	"openbot/computers/link"
)

func TestKeysAreHeldDuringAClick(t *testing.T) {
	b, _ := visit(t, pages{"/next": "Next page", "/": output + `<a href=/next>Next</a><script>let down = []
		onkeydown = (e) => down.push(e.key), onkeyup = (e) => down = down.filter((key) => key != e.key)</script>
		<button onclick="say(event.ctrlKey + ' ' + event.shiftKey + ' [' + down + ']')">Row</button>`})
	click := action{Kind: browser.Click, Ref: b.ref("Row"), Modifiers: []string{"shift", "ctrl"}}
	assert.Equal(t, "Control+Shift", b.inspect(click).Effects[0].Key)
	assert.Equal(t, "true true [Control,Shift]", b.do(click).Text)
	assert.Equal(t, "false false []", b.click("Row").Text)

	click.Modifiers = []string{"Hyper"}
	assert.Contains(t, b.fails(link.Invalid, click), "cannot be held")
	out := b.do(action{Kind: browser.Click, Ref: b.ref("Next"), Modifiers: []string{"Control"}})
	assert.Len(t, out.Tabs, 2)
	assert.Equal(t, "Next page", out.Text)
}

func TestDragAndHoverAtPoints(t *testing.T) {
	b, _ := visit(t, pages{"/": output + `<button draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</button>
		<canvas aria-label=Board style="position:absolute;left:300px;top:300px" onpointerdown="from = event.offsetX + ',' + event.offsetY"
		onpointermove="event.buttons || say('Over ' + event.offsetX)" onpointerup="say(from + ' to ' + event.offsetX + ',' + event.offsetY)"
		ondragover="return false" ondrop="say(event.dataTransfer.getData('text') + ' at ' + event.offsetX)"></canvas>`})
	hover := action{Kind: browser.Hover, At: &browser.Point{X: 340, Y: 310}}
	assert.Equal(t, "read", b.inspect(hover).Effects[0].Intent)
	assert.Equal(t, "Over 40", b.do(hover).Text)

	drag := action{Kind: browser.Drag, At: &browser.Point{X: 310, Y: 320}, ToAt: &browser.Point{X: 500, Y: 400}}
	for _, effect := range b.inspect(drag).Effects {
		assert.Equal(t, []string{"activate", "Board"}, []string{effect.Intent, effect.Element.Name})
	}
	assert.Equal(t, "10,20 to 200,100", b.do(drag).Text)
	drag.Ref = b.ref("Card")
	assert.Equal(t, "card at 200", b.do(drag).Text)
	drag.ToAt.X = 5000
	assert.Contains(t, b.fails(link.Invalid, drag), "outside")
}

func TestWaitForSomeTime(t *testing.T) {
	b, _ := visit(t, pages{"/": output + `<button onclick="setTimeout(say, 700, 'Later')">Run</button>`})
	b.click("Run")
	b.do(action{Kind: browser.Wait, Ms: 800})
	assert.Contains(t, b.seen, "Later")
	for _, bad := range []action{{}, {Ms: -1}, {Ms: 1 << 30}, {Ms: 5, Text: "Later"}} {
		bad.Kind = browser.Wait
		b.fails(link.Invalid, bad)
	}
}

func TestSelectText(t *testing.T) {
	b, _ := visit(t, pages{"/": `<p onmouseup="say('Selected: ' + getSelection())">One <b>bold</b>
		word and one word.</p><p hidden>bold word</p><input aria-label=Name value="Ada King">` + output})
	assert.Contains(t, b.fails(link.Invalid, action{Kind: browser.SelectText, Text: "word"}), "2 times")
	assert.Contains(t, b.fails(link.Invalid, action{Kind: browser.SelectText, Text: "Absent"}), "not there")
	assert.Equal(t, "Selected: old word a", b.do(action{Kind: browser.SelectText, Text: "old word a"}).Text)
	assert.Equal(t, "Selected: word", b.do(action{Kind: browser.SelectText, Text: "word", Nth: 2}).Text)

	b.do(action{Kind: browser.SelectText, Ref: b.ref("Name"), Text: "King"})
	assert.Contains(t, b.do(action{Kind: browser.Type, Text: "Lovelace"}).Text, `value="Ada Lovelace"`)
}

func TestClickFollowsAControlThatChangesUnderThePointer(t *testing.T) {
	b, _ := visit(t, pages{"/": output + `<style>div {height: 60px} #styled:hover button {margin-left: 300px}</style><script>
		onclick = ({target}) => target.matches("button,a") && say("Clicked " + target.textContent)
		const swap = (el) => { const twin = el.cloneNode(true); twin.removeAttribute("onmouseover"); el.replaceWith(twin) }</script>
		<div><button onmouseover="swap(this)">Swapped</button></div>
		<div><button onmouseover="setTimeout(swap, 0, this)">Swapped late</button></div>
		<div><button onmouseover="this.style.marginLeft = '300px'">Moved</button></div>
		<div id=styled><button>Moved by style</button></div>
		<div role=tablist><span role=tab><a href=#>Tab</a></span></div>
		<div><button onmouseover="this.outerHTML = '<button>Delete</button>'">Another</button></div>
		<div><button onmousedown="this.style.marginLeft = '300px'">Slips</button></div>`})
	for _, name := range []string{"Swapped", "Swapped late", "Moved", "Moved by style"} {
		assert.Contains(t, b.click(name).Text, "Clicked "+name)
	}
	tab := b.do(action{Kind: browser.Snapshot, Query: "tab"}).Elements[0]
	assert.Contains(t, b.do(action{Kind: browser.Click, Ref: tab.Ref}).Text, "Clicked Tab")
	b.fails(link.Stale, action{Kind: browser.Click, Ref: b.ref("Another")})
	assert.Contains(t, b.fails(link.Failed, action{Kind: browser.Click, Ref: b.ref("Slips")}), "got no click")
	assert.Contains(t, b.read().Text, "Clicked Tab")
}

func TestFieldsThatWorkByKeys(t *testing.T) {
	b, _ := visit(t, pages{"/": output + `
		<input aria-label=Card onkeypress="if (this.value.length % 5 == 4) this.value += ' '">
		<input aria-label=Wary onbeforeinput="return event.isTrusted">
		<input aria-label=Tags onkeyup="if (event.key == ',') out.append(this.value), this.value = ''">
		<input aria-label=Email type=email value=ada>
		<canvas aria-label=Sheet tabindex=0 onkeydown="out.append(event.key)"></canvas>`})
	assert.Contains(t, b.write("Card", "123456789012").Text, `value="1234 5678 9012"`)
	assert.Contains(t, b.write("Wary", "Real keys").Text, `value="Real keys"`)
	out := b.do(action{Kind: browser.Type, Ref: b.ref("Email"), Text: "@example.com", Mode: browser.Append})
	assert.Contains(t, out.Text, `value="ada@example.com"`)
	b.write("Tags", "red,")
	b.click("Sheet")
	assert.Contains(t, notes(b.do(action{Kind: browser.Type, Text: "=A1"})), "could not be checked")
	assert.Regexp(t, "^red,=A1\n", b.read().Text)
}

func TestAFieldThatAnotherStandsInFor(t *testing.T) {
	b, _ := visit(t, pages{"/": `<textarea aria-label=To id=to tabindex=-1 style="opacity:0" onfocus="entry.focus()"></textarea>
		<ul><li id=tags><li><input id=entry role=combobox onblur="tags.append(value), to.value += value, value = ''"></ul>`})
	out := b.set(browser.Fill, "To", "ada@example.com")
	assert.Empty(t, out.Notes)
	assert.Contains(t, out.Text, `"To" value="ada@example.com"`)
}

func TestAListBoxOfPlainLinks(t *testing.T) {
	b, _ := visit(t, pages{"/": `<div><div role=combobox aria-label=Milestone tabindex=0 onclick="list.hidden = !list.hidden">Choose
		<div role=listbox id=list hidden onclick="chosen.textContent = event.target.textContent"><a>Spring</a> <a>Autumn</a></div>
		</div><p id=chosen>None</p></div>`})
	assert.Contains(t, b.set(browser.Select, "Milestone", "Autumn").Text, "Autumn")
}

func TestWorkIsAwaitedInAPopup(t *testing.T) {
	b, _ := visit(t, pages{"/": `<button onclick="window.open('/popup')">Open</button>`,
		"/popup": output + `<button onclick="setTimeout(say, 300, 'Done')">Run</button>`})
	b.click("Open")
	assert.Equal(t, "Done", b.click("Run").Text)
}

func TestAFieldMayFormatAValueButNotChangeIt(t *testing.T) {
	b, _ := visit(t, pages{"/": `<input aria-label=Shown id=shown><input aria-label=Field oninput="this.value = shown.value">`})
	for _, c := range []struct {
		typed, shown string
		same         bool
	}{
		{"1234.5", "$1,234.50", true}, {"1234,5", "1.234,50 €", true}, {"sw1a1aa", "SW1A 1AA", true},
		{"555-010-0123", "+1 (555) 010 0123", true}, {"03022031", "03.02.2031", true}, {"15", "15 %", true},
		{"1250", "12.50", false}, {"12.50", "1250", false}, {"-5", "5", false}, {"007", "7", false}, {"0.5", "5", false},
		{"a@b.example", "ab.example", false}, {"O'Brien", "OBrien", false}, {"Zoë", "Zo", false}, {"12", "120", false},
		{"", "0", false}, {"5 kg", "5", false},
	} {
		b.write("Shown", c.shown)
		_, err := b.try(action{Kind: browser.Type, Ref: b.ref("Field"), Text: c.typed})
		assert.Equal(t, c.same, err == nil, "%q shown as %q: %v", c.typed, c.shown, err)
	}
}

func TestAValueThatDoesNotStickIsNotSubmitted(t *testing.T) {
	b, _ := visit(t, pages{"/sent": echo, "/": `<form action=/sent><input aria-label=Code maxlength=3></form>`})
	b.fails(link.Failed, action{Kind: browser.Type, Ref: b.ref("Code"), Text: "12345", Submit: true})
	assert.Zero(t, b.hits("/sent"))
}
