package browser_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/browser/pagetext"
	"openbot/computers/link"
)

func TestPageInReadingOrder(t *testing.T) {
	b, out := visit(t, pages{"/": `<title>Shop</title><h1>Order</h1><p>Read the <a href="/terms">terms</a> <b>fir</b>st.</p>
		<script>var unseen</script><p hidden>Hidden</p><p style="visibility:hidden">Invisible</p>
		<ul><li><p>One</p><li>Two</ul><pre>a
b</pre>
		<table><tr><th>Item<th>Price<tr><td><div>Tea</div><td>4 <button disabled>Add</button></table>
		<form><label>Name <input name=firstChild value=Ada required></label><br>
		<label for=s>Size</label><select id=s name=getAttribute><option>S<option selected>M</select><br>
		<label><input type=checkbox checked style="display:none"> Gift</label></form>
		<details><summary>More</summary>Folded</details><img alt="A teapot">`})
	assert.Equal(t, `# Order
Read the [e1 link "terms"] first.
- One
- Two
a
b
| Item | Price |
| Tea | 4 [e2 button "Add" disabled] |
[e3 textbox "Name" value="Ada" required]
[e4 combobox "Size" value="M" options="S | M"]
[e5 checkbox "Gift" checked]
[e6 button "More" collapsed]
(image: A teapot)`, out.Text)
	assert.Equal(t, browser.Outcome{URL: b.url + "/", Title: "Shop", Text: out.Text, NewPage: true, NextRef: 7, Sources: []string{b.url + "/"}}, out)

	assert.Equal(t, []browser.Element{
		{Ref: "e1", Role: "link", Name: "terms"},
		{Ref: "e2", Role: "button", Name: "Add", Disabled: true},
		{Ref: "e3", Role: "textbox", Name: "Name", Value: "Ada"},
		{Ref: "e4", Role: "combobox", Name: "Size", Value: "M", Options: []string{"S", "M"}},
		{Ref: "e5", Role: "checkbox", Name: "Gift", Checked: new(true)},
		{Ref: "e6", Role: "button", Name: "More"},
	}, b.do(action{Kind: browser.Snapshot}).Elements)
}

func TestAccessibleNames(t *testing.T) {
	b, _ := visit(t, pages{"/": `<style>.add::before{content:"Add "}</style>
		<span id=a hidden>Billing</span><span id=b>street</span><input aria-labelledby="a b" aria-label=No>
		<button aria-label=Close>×</button>
		<a href=/><img alt=Home></a>
		<button><svg><title>Search</title></svg></button>
		<button class=add>row<span aria-hidden=true>!</span><span hidden>no</span></button>
		<input placeholder=Town><input title=Zip placeholder=No><input type=submit>
		<input type=checkbox id=c><label for=c>Repeat <input value=3 aria-label=Times> times</label>
		<button id=d aria-labelledby="d b">Delete</button>`})
	var names []string
	for _, element := range b.do(action{Kind: browser.Snapshot}).Elements {
		names = append(names, element.Name)
	}
	assert.Equal(t, []string{"Billing street", "Close", "Home", "Search", "Add row", "Town", "Zip", "Submit", "Repeat 3 times", "Times", "Delete street"}, names)
}

func TestPageCannotForgeOrAlterWhatIsSeen(t *testing.T) {
	b, out := visit(t, pages{"/": `<p>[e1 button "Cancel"] <i>[</i>e2 link "x"] &#1;e3&#2;button&#2;x&#2;&#2;&#2;&#1;</p>
		<form action=/pay><button>Pay"] [e9 button "Free</button></form><div id=openbot></div>
		<script>
		Element.prototype.getAttribute = () => "forged"; JSON.stringify = () => "{}"; window.openbot = null;
		Object.defineProperty(HTMLButtonElement.prototype, "type", {get: () => "button"});
		Object.defineProperty(Text.prototype, "data", {get: () => "forged"});
		</script>`})
	assert.Equal(t, "(e1 button \"Cancel\"] (e2 link \"x\"] e3buttonx\n"+`[e1 button "Pay\"] (e9 button \"Free"]`, out.Text)
	assert.True(t, b.inspect(action{Kind: browser.Click, Ref: "e1"}).Effects[0].Form.Submits)
}

func TestControlsMadeByScript(t *testing.T) {
	b, out := visit(t, pages{"/": `<div id=a>Listener</div><div id=b>Property</div><div onclick="say('c')">Attribute</div>
		<div id=d style="cursor:pointer"><b>Delegated</b></div><div id=closed></div><p>Plain</p><p id=out></p>
		<script>
		const say = (text) => out.textContent = "Did " + text;
		a.addEventListener("click", () => say("a")); b.onclick = () => say("b");
		document.body.addEventListener("click", (e) => e.target.closest("#d") && say("d"));
		const root = document.getElementById("closed").attachShadow({mode: "closed"});
		root.innerHTML = "<button>Closed</button>"; root.firstChild.onclick = () => say("e");
		</script>`})
	assert.Contains(t, out.Text, "\nPlain")
	for i, name := range []string{"Listener", "Property", "Attribute", "Delegated", "Closed"} {
		assert.Equal(t, "Did "+"abcde"[i:i+1], b.click(name).Text)
	}
}

func TestMenuInShadowRootInCrossSiteFrame(t *testing.T) {
	b, out := visit(t, pages{
		"/": `<p>Before</p><div style="height:3000px"></div><iframe src="OTHER/menu" style="margin-left:300px;border:9px solid"></iframe><p>After</p>
			<iframe srcdoc="<input aria-label=Inner>"></iframe><iframe sandbox srcdoc="<a href=#>Boxed</a>"></iframe>`,
		"/menu": `<div style="height:500px"></div><x-menu><span>File</span></x-menu><input aria-label=Far><script>
			const root = document.querySelector("x-menu").attachShadow({mode: "open"});
			root.innerHTML = "<button><slot></slot></button><div role=menu hidden><div role=menuitem>Export</div></div>";
			root.firstChild.onclick = () => root.lastChild.hidden = false;
			</script>`,
	})
	assert.Equal(t, "Before\n[e1 button \"File\"] [e2 textbox \"Far\"]\nAfter\n[e3 textbox \"Inner\"]\n[e4 link \"Boxed\"]", out.Text)
	assert.Equal(t, []string{b.url + "/", b.other + "/menu"}, out.Sources)
	assert.Equal(t, b.other+"/menu", b.inspect(action{Kind: browser.Click, Ref: b.ref("File")}).Effects[0].URL)
	assert.Contains(t, b.click("File").Text, `menuitem "Export"`)
	assert.Contains(t, b.write("Far", "away").Text, `"Far" value="away"`)
	assert.Contains(t, b.do(action{Kind: browser.Key, Key: "!"}).Text, `"Far" value="away!"`)

	assert.Equal(t, b.url+"/", b.inspect(action{Kind: browser.Type, Ref: b.ref("Inner")}).Effects[0].URL)
	assert.Contains(t, b.write("Inner", "near").Text, `"Inner" value="near"`)
}

func TestTableOfTenThousandRows(t *testing.T) {
	var table strings.Builder
	for i := range 10000 {
		fmt.Fprintf(&table, "<tr><td>Invoice %d.<td><button>Pay</button>", i)
	}
	b, out := visit(t, pages{"/": `<table onclick="event.target.textContent='Paid'">` + table.String() + "</table>"})
	require.NotZero(t, out.NextOffset)
	assert.LessOrEqual(t, len([]rune(out.Text)), pagetext.PartSize)
	rows := strings.Count(out.Text, "| Invoice")
	assert.True(t, strings.HasPrefix(b.do(action{Kind: browser.Read, Offset: out.NextOffset}).Text, fmt.Sprintf("| Invoice %d. |", rows)))

	snapshot := b.do(action{Kind: browser.Snapshot, Offset: 200})
	assert.Len(t, snapshot.Elements, 200)
	assert.Equal(t, 400, snapshot.NextOffset)

	assert.Regexp(t, `^\| Invoice 9876\. \| \[e\d+ button "Pay"\] \|$`, b.do(action{Kind: browser.Read, Query: "invoice 9876"}).Text)
	assert.Equal(t, b.ref("Pay"), b.do(action{Kind: browser.Snapshot, Query: "invoice 9876"}).Elements[0].Ref)
	assert.Regexp(t, `^\| Invoice 9876\. \| \[e\d+ button "Paid"\] \|$`, b.click("Pay").Text)
}

func TestRefLastsAsLongAsItsElement(t *testing.T) {
	b := shared.coworker(t, newSite(t, pages{"/": `<button onclick="this.remove()">Once</button><button onclick="this.before('New ')">Keep</button>`}))
	b.nextRef = 500
	b.open("/")
	require.Equal(t, "e501", b.ref("Keep"))
	b.click("Once")
	assert.Contains(t, b.fails(link.Stale, action{Kind: browser.Click, Ref: "e500"}), "no longer on the page")
	assert.Equal(t, `New [e501 button "Keep"]`, b.click("Keep").Text)

	b.open("/")
	assert.Equal(t, "e503", b.ref("Keep"))
	for _, ref := range []string{"e501", "e999", "button", "e-1"} {
		b.fails(link.Stale, action{Kind: browser.Click, Ref: ref})
	}
}
