package browser_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/link"
)

const orderForm = `<form action=/wrong><input name=action aria-label=Name><textarea name=note aria-label=Note></textarea><input type=checkbox aria-label=Gift>
	<button id=go formaction=/sent formmethod=post style="position:absolute;left:500px;top:500px"><span role=link>Place order</span></button>
	<button type=button>Help</button></form><label for=go style="position:absolute;left:500px;top:600px">Place order</label>`

func TestEveryWayToSubmitHasTheSameEffect(t *testing.T) {
	b, _ := visit(t, pages{"/": orderForm, "/sent": echo})
	button := func() string { return b.do(action{Kind: browser.Snapshot, Query: "button Place"}).Elements[0].Ref }
	onButton := func(key string) action {
		b.do(action{Kind: browser.Key, Ref: button(), Key: "Shift"})
		return action{Kind: browser.Key, Key: key}
	}
	for name, gesture := range map[string]func() action{
		"click": func() action { return action{Kind: browser.Click, Ref: button()} },
		"click on its child": func() action {
			return action{Kind: browser.Click, Ref: b.do(action{Kind: browser.Snapshot, Query: "link"}).Elements[0].Ref}
		},
		"click at a point":     func() action { return action{Kind: browser.Click, At: &browser.Point{X: 520, Y: 510}} },
		"click on its label":   func() action { return action{Kind: browser.Click, At: &browser.Point{X: 520, Y: 608}} },
		"Enter in a field":     func() action { return action{Kind: browser.Key, Ref: b.ref("Name"), Key: "Enter"} },
		"Enter on a checkbox":  func() action { return action{Kind: browser.Key, Ref: b.ref("Gift"), Key: "NumpadEnter"} },
		"Space on the button":  func() action { return onButton(" ") },
		"Enter on the button":  func() action { return onButton("return") },
		"type and submit":      func() action { return action{Kind: browser.Type, Ref: b.ref("Name"), Text: "Ada", Submit: true} },
		"submit of a textarea": func() action { return action{Kind: browser.Type, Ref: b.ref("Note"), Text: "Hi", Submit: true} },
	} {
		b.open("/")
		a, before := gesture(), b.hits("/sent")
		effects := b.inspect(a).Effects
		effect := effects[len(effects)-1]
		effect.Key = ""
		effect.Element.Ref = ""
		assert.Equal(t, browser.Effect{
			Intent: "activate", URL: b.url + "/", Element: browser.Facts{Role: "button", Name: "Place order", Type: "submit"},
			Form: browser.Form{Submits: true, Action: b.url + "/sent", Method: "post"},
		}, effect, name)
		assert.Contains(t, b.do(a).Text, "Received", name)
		assert.Equal(t, before+1, b.hits("/sent"), name)
	}

	b.open("/")
	submits := func(a action) bool {
		return slices.ContainsFunc(b.inspect(a).Effects, func(e browser.Effect) bool { return e.Form.Submits })
	}
	assert.True(t, submits(action{Kind: browser.Key, Ref: b.ref("Name"), Key: "ctrl+enter"}))
	assert.True(t, submits(action{Kind: browser.Key, Ref: b.ref("Note"), Key: "Control+Enter"}))
	assert.False(t, submits(action{Kind: browser.Key, Ref: b.ref("Note"), Key: "Enter"}))
	assert.False(t, submits(action{Kind: browser.Key, Ref: b.ref("Name"), Key: "Space"}))
	assert.False(t, submits(action{Kind: browser.Click, Ref: b.ref("Help")}))
}

func TestNewlineInTypedTextDoesNotSubmit(t *testing.T) {
	b, _ := visit(t, pages{"/": orderForm})
	b.write("Name", "\n")
	assert.Contains(t, b.write("Name", "Ada\r\nKing\n").Text, `"Name" value="Ada King"`)
	assert.Empty(t, b.write("Note", "one\ntwo\n").Notes)
	assert.Zero(t, b.hits("/sent"))
}

func TestEveryWayIntoAPasswordFieldIsTyping(t *testing.T) {
	b, _ := visit(t, pages{"/": `<form><input aria-label=User value=ada><input id=p type=password aria-label=Password autocomplete=current-password>
		<input type=hidden name=csrf_token value=abc><input type=hidden name=plan value=gold>
		<button type=button onclick="p.type = 'text'; p.focus()">Show</button><button>Sign in</button></form>`})
	field := browser.Facts{Ref: b.ref("Password"), Role: "textbox", Name: "Password", Type: "password", Autocomplete: "current-password"}
	target := b.inspect(action{Kind: browser.Type, Ref: field.Ref, Text: "x", Submit: true})
	require.Len(t, target.Effects, 2)
	assert.Equal(t, browser.Effect{Intent: "type", URL: b.url + "/", Element: field, Form: browser.Form{Action: b.url + "/", Method: "get"}}, target.Effects[0])
	assert.Equal(t, "Enter", target.Effects[1].Key)
	assert.Equal(t, []browser.Field{
		{Label: "User", Value: "ada"}, {Label: "Password", Value: "•••"}, {Label: "csrf_token", Value: "•••"}, {Label: "plan", Value: "gold"},
	}, target.Sends)

	b.click("Show")
	for _, a := range []action{{Kind: browser.Key, Key: "a"}, {Kind: browser.Key, Key: "Space"}, {Kind: browser.Key, Key: "Control+v"}, {Kind: browser.Fill, Ref: field.Ref}} {
		effect := b.inspect(a).Effects[0]
		assert.Equal(t, "type", effect.Intent)
		assert.Equal(t, field, effect.Element)
	}
}

func TestFillSetsFieldsOfEveryKind(t *testing.T) {
	b, _ := visit(t, pages{"/sent": echo, "/": `<form action=/sent onsubmit="rich.value = editor.innerText">
		<input name=name aria-label=Name value=Old><input name=gone aria-label=Gone value=Old><input name=n type=number aria-label=Count>
		<input name=day type=date aria-label=Day><input name=level type=range aria-label=Level>
		<label><input name=gift type=checkbox style="position:absolute;opacity:0;width:0;height:0">Gift</label>
		<input name=news type=checkbox checked aria-label=News><input name=ship type=radio value=air aria-label=Air>
		<select name=size aria-label=Size><option value=s>Small<option value=l>Large</select>
		<select name=tag multiple aria-label=Tags><option>a<option selected>b<option>c</select>
		<div id=editor contenteditable aria-label=Letter><p>Old <b>text</b></div><input type=hidden name=rich id=rich><button>Send</button></form>`})
	for name, values := range map[string][]string{
		"Name": {"Zoë"}, "Gone": {""}, "Count": {"3"}, "Day": {"2031-02-03"}, "Level": {"70"}, "Gift": {"true"}, "News": {"false"},
		"Air": {"true"}, "Size": {"large"}, "Tags": {"a", "c"}, "Letter": {"Dear Sam"},
	} {
		assert.Equal(t, "type", b.inspect(action{Kind: browser.Fill, Ref: b.ref(name), Values: values}).Effects[0].Intent)
		assert.Empty(t, b.set(browser.Fill, name, values...).Notes, name)
	}
	assert.Contains(t, b.fails(link.Invalid, action{Kind: browser.Fill, Ref: b.ref("Day"), Values: []string{"3 Feb"}}), "like 2025-12-31")
	assert.Contains(t, b.fails(link.Invalid, action{Kind: browser.Select, Ref: b.ref("Size"), Values: []string{"Huge"}}), "Small | Large")
	assert.Contains(t, notes(b.click("Size")), "computer_select")
	assert.Equal(t, "Received day=2031-02-03&gift=on&gone=&level=70&n=3&name=Zo%C3%AB&rich=Dear+Sam&ship=air&size=l&tag=a&tag=c", b.click("Send").Text)
}

func TestInvalidFormSaysWhyItWasNotSent(t *testing.T) {
	b, _ := visit(t, pages{"/": `<form><input aria-label=Email required><button>Send</button></form>`})
	assert.Regexp(t, `not sent.*"Email"`, notes(b.click("Send")))
}

func TestKeysAndShortcuts(t *testing.T) {
	b, _ := visit(t, pages{"/": `<input aria-label=First value=abc><input aria-label=Second>`})
	b.click("First")
	for _, key := range []string{"Control+a", "Meta+c", "Tab", "Control+v", "Backspace", "é", "Space", "+"} {
		b.do(action{Kind: browser.Key, Key: key})
	}
	assert.Contains(t, b.read().Text, `"Second" value="abé +"`)
}

func TestARIAWidgets(t *testing.T) {
	b, _ := visit(t, pages{"/": `<div id=box role=combobox tabindex=0 aria-label=Fruit aria-expanded=false aria-controls=list>None</div><div id=list role=listbox></div>
		<div role=slider tabindex=0 aria-label=Volume aria-valuenow=2 onkeydown="this.ariaValueNow -= {ArrowUp: -1, ArrowDown: 1}[event.key]">o</div>
		<script>
		const show = (names) => { list.innerHTML = names.map(n => "<div role=option>" + n + "</div>").join(""); box.ariaExpanded = names.length > 0 };
		box.onclick = () => setTimeout(show, 100, ["Apple", "Pear", "Sold out"]);
		box.onkeydown = () => show([]);
		list.onclick = ({target}) => { if (target.textContent != "Sold out") box.textContent = target.textContent; show([]) };
		</script>`})
	out := b.set(browser.Select, "Fruit", "pear")
	assert.Contains(t, out.Text, `combobox "Fruit" value="Pear" collapsed`)
	assert.Empty(t, out.Notes)
	assert.Contains(t, b.refuses("Fruit", "Sold out"), "did not stick")
	assert.Contains(t, b.fails(link.Failed, action{Kind: browser.Select, Ref: b.ref("Fruit"), Values: []string{"Fig"}}), "Apple | Pear")
	assert.NotContains(t, b.read().Text, "option")
	assert.Contains(t, b.set(browser.Fill, "Volume", "5").Text, `"Volume" value="5"`)
}

func TestFormSentByScriptIsJudgedAsASubmission(t *testing.T) {
	b, _ := visit(t, pages{"/sent": echo, "/sso": `<form method=post action=/sent></form><script>document.forms[0].submit()</script>`,
		"/": `<form action=/sent><select aria-label=Size onchange="form.submit()"><option>S<option>L</select></form>
			<form action=/sent><button type=button onclick="form.requestSubmit()">Sly</button><button>Honest</button></form><a href=/sso>Sign in</a>`})
	b.deny("submit")
	assert.Contains(t, notes(b.set(browser.Select, "Size", "L")), refusal)
	assert.Contains(t, notes(b.click("Sly")), refusal)
	loads := b.judged()
	assert.Equal(t, &browser.Effect{
		Intent: "activate", URL: b.url + "/", Element: browser.Facts{Ref: b.ref("Sly"), Role: "button", Name: "Sly", Type: "button"},
		Form: browser.Form{Submits: true, Action: b.url + "/sent?", Method: "get"},
	}, loads[len(loads)-1].Submit)
	assert.Zero(t, b.hits("/sent"))

	assert.Contains(t, b.click("Honest").Text, "Received", "that was judged before the click")
	b.open("/")
	assert.Contains(t, b.click("Sign in").Text, "Received", "another page sent that")
}

func TestThePageHearsTypingAsItWouldAKeyboard(t *testing.T) {
	b, _ := visit(t, pages{"/": `<input aria-label=Name id=plain maxlength=5><input aria-label=Phone id=masked>` + output + `<script>
		const heard = []
		for (const type of ["beforeinput", "input", "keyup", "change"]) plain.addEventListener(type, () => say(heard.push(type) && heard.join(" ")))
		masked.addEventListener("beforeinput", (e) => {
			e.preventDefault()
			setTimeout(() => masked.value = e.data.replace(/^.../, "($&) "), 50)
		})
		setInterval(() => {}, 1)</script>`})
	assert.Contains(t, b.write("Name", "Jo").Text, "beforeinput input keyup beforeinput input keyup")
	assert.Contains(t, b.refuses("Name", "Front desk"), `is now "Front"`)

	out := b.do(action{Kind: browser.Type, Ref: b.ref("Phone"), Text: "5550100"})
	assert.Contains(t, out.Text, `value="(555) 0100"`)
	assert.Contains(t, out.Text, "keyup change")
}

func TestLongTextGoesInAtOnceAndStaysText(t *testing.T) {
	const line = "A <b>line</b> & more\n\n"
	b, _ := visit(t, pages{"/": `<textarea aria-label=Note>Old</textarea><div contenteditable role=textbox aria-label=Rich>Old</div>` + output + `<script>
		let edits = 0
		oninput = ({target, inputType}) => !inputType.startsWith("delete") && say(++edits + " edits, " + (target.value ?? target.innerText).split("<b>line</b>").length + " parts")</script>`})
	for i, field := range []string{"Note", "Rich"} {
		out := b.do(action{Kind: browser.Type, Ref: b.ref(field), Text: strings.Repeat(line, 2000) + "End"})
		assert.Empty(t, notes(out))
		assert.Contains(t, out.Text, fmt.Sprint(i+1, " edits, 2001 parts"))
	}
}
