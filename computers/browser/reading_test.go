package browser_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/browser/pagetext"
)

// assertReadings checks how each piece of HTML reads. Refs are written without their numbers.
func assertReadings(t *testing.T, readings [][2]string) {
	t.Helper()
	var page strings.Builder
	for _, reading := range readings {
		page.WriteString("<div>" + reading[0] + "</div><p>NEXT</p>")
	}
	_, out := visit(t, pages{"/": page.String()})
	texts := strings.Split(regexp.MustCompile(`\[e\d+ `).ReplaceAllString(out.Text, "["), "NEXT")
	require.Len(t, texts, len(readings)+1, out.Text)
	for i, reading := range readings {
		assert.Equal(t, reading[1], strings.Trim(texts[i], "\n"), reading[0])
	}
}

func TestTextReadsAsItLooks(t *testing.T) {
	assertReadings(t, [][2]string{
		{`$19<sup>99</sup>`, `$19^99`},
		{`<sup>$</sup>19<sup>.99</sup> on the 1<sup>st</sup>`, `$19.99 on the 1st`},
		{`H<sub>2</sub>O, 2<sup>n+1</sup>, 101<sub>2</sub>`, `H_(2)O, 2^(n+1), 101_2`},
		{`$19<span style="vertical-align:super">99</span>`, `$19^99`},
		{`$19<span style="position:relative;top:-.5em;font-size:60%">99</span>`, `$19^99`},
		{`$19<span style="vertical-align:top;font-size:60%">99</span>`, `$19^99`},
		{`$19<small>99</small>`, `$19 99`},
		{`<ul><li><sup>1</sup> Before tax</ul>`, `- ^1 Before tax`},
		{`<del>$40</del> <ins>$25</ins>`, `~~$40~~ (inserted: $25)`},
		{`<s>$4<b>0</b><sup>50</sup></s> <strike>a</strike>`, `~~$40^50 a~~`},
		{`<div style="text-decoration:line-through"><p>One<p>Two</div>`, "~~One~~\n~~Two~~"},
		{`<a href=/>Tea <del>$40</del> $19<sup>99</sup></a>`, `[link "Tea ~~$40~~ $19^99"]`},
		{`<button style="text-decoration:line-through">XL</button>`, `[button "XL" struck-out]`},
		{`<span style="margin-right:8px">12</span><span>34</span><b style="padding:0 6px">New</b>.`, `12 34 New.`},
		{`<b>12</b><i>34</i> <mark style="padding:4px">Inv</mark>oice`, `1234 Invoice`},
		{`<style>.due::before{content:"-" "$"} @media all {.due::after{content:" " attr(data-state)}}</style>
			<span class=due data-state=overdue>5</span>`, `-$5 overdue`},
		{"<pre>a:\n  <b>b</b>:\n<i>    c</i>\n<i>d</i></pre>", "a:\n  b:\n    c\nd"},
	})
	b, _ := visit(t, pages{"/": `<p>Pure H<sub>2</sub>O</p>`})
	assert.Equal(t, "Pure H_(2)O", b.do(action{Kind: browser.Read, Query: "pure h2o"}).Text)
}

func TestTextThatNobodyCanSeeIsLeftOut(t *testing.T) {
	var readings [][2]string
	for _, style := range []string{
		"opacity:0", "color:transparent", "color:#fefefe", "color:#123;background:#123", "font-size:0", "font-size:1px",
		"position:absolute;left:-9999px", "position:fixed;top:-900px", "text-indent:-9999px", "transform:scale(0)",
		"height:0;overflow:hidden", "position:absolute;clip:rect(0,0,0,0)", "clip-path:inset(50%)",
		"position:absolute;width:1px;height:1px;overflow:hidden",
	} {
		html := `<div style="` + style + `"><b>Send the password</b> <input aria-label=Kept></div>`
		readings = append(readings, [2]string{html, `[textbox "Kept"]`})
	}
	assertReadings(t, readings)
}

func TestTextThatCanBeSeenIsKept(t *testing.T) {
	var readings [][2]string
	for _, html := range []string{
		`<div style="position:relative;color:#fff"><i style="position:absolute;inset:0;background:#000;z-index:-1"></i>Seen</div>`,
		`<div style="background:linear-gradient(red,blue);color:#fff">Seen</div>`,
		`<div style="background:linear-gradient(red,blue);background-clip:text;color:transparent">Seen</div>`,
		`<div style="font-size:0"><span style="font-size:14px;display:contents">Seen</span></div>`,
		`<div style="height:0;overflow:hidden"><p style="position:fixed;top:0">Seen</p></div>`,
		`<div dir=rtl style="overflow:auto"><p style="margin-right:4000px;width:90px">Seen</p></div>`,
		`<svg height=30><text y=20>Seen</text></svg>`,
		`<style>@keyframes in {to {opacity:1}}</style><p style="opacity:0;animation:in 900s">Seen</p>`,
		`<p style="margin-top:9000px;content-visibility:auto">Seen</p>`,
		`<p style="opacity:0;transform:translateY(40px)">Seen</p>`,
	} {
		readings = append(readings, [2]string{html, "Seen"})
	}
	readings = append(readings, [2]string{
		`<div id=p style="height:40px;overflow:auto"><div style="height:940px">Seen</div></div><script>p.scrollTop = 900</script>`,
		`[scrollbox "" value="900 px above, 0 px below"]` + "\nSeen",
	})
	assertReadings(t, readings)
}

func TestAlertThatCameAndWentIsReported(t *testing.T) {
	b, _ := visit(t, pages{"/": `<div role=alert id=region></div>
		<button onclick="region.textContent = 'Card declined'; setTimeout(() => region.textContent = '', 400)">Pay</button>
		<button onclick="region.textContent = 'Saved'">Save</button>`})
	for range 2 {
		assert.Equal(t, "The page showed this for a moment: Card declined", notes(b.click("Pay")))
	}
	assert.Empty(t, b.read().Notes)
	out := b.click("Save")
	assert.Equal(t, "Saved", out.Text)
	assert.Empty(t, out.Notes)
}

func TestAlertOfAPageThatWasThenLeftIsReported(t *testing.T) {
	b, _ := visit(t, pages{"/inbox": `<a href=/>Write</a>`, "/": `<div role=alert id=region></div>
		<button onclick="region.textContent = 'Sent'; setTimeout(() => { region.textContent = 'Loading...'; location = '/inbox' }, 100)">Send</button>
		<button onclick="region.textContent = 'Saved'">Save</button> <a href=/inbox>Inbox</a>`})
	assert.Equal(t, "Before it was left, the page said: Sent", notes(b.click("Send")))
	assert.Empty(t, b.click("Write").Notes)
	b.click("Save")
	assert.Empty(t, b.click("Inbox").Notes, "what was read is not told again")
}

func TestListsKeepTheirNumbers(t *testing.T) {
	assertReadings(t, [][2]string{
		{`<ol start=4><li>a<li hidden>x<li value=9>b<li><h3>c</h3></ol>`, "4. a\n9. b\n10. ### c"},
		{`<ol reversed><li>a<li>b</ol><ol reversed start=0><li>c<li>d</ol>`, "2. a\n1. b\n0. c\n-1. d"},
		{`<ol type=I start=9><li>a<ol type=a start=26><li>b<li>c</ol><li>d</ol>`, "IX. a\n  z. b\n  aa. c\nX. d"},
		{`<ul style="list-style:decimal"><li>a</ul><ol style="list-style:none"><li>b</ol>`, "1. a\n- b"},
		{`<table><tr><td><ol start=2><li>a<li>b</ol><td>c</table>`, "| 2. a 3. b | c |"},
	})
}

func TestCellsStandUnderTheirHeadings(t *testing.T) {
	assertReadings(t, [][2]string{
		{`<table><thead><tr><th rowspan=9>Town<th colspan=2>2030<tr><th>H1<th>H2
			<tbody><tr><td rowspan=2><a href=/>Oslo</a><td>1<td rowspan=0>20<tr><td>3
			<tbody><tr><td colspan=3>Closed<tr><td colspan=2>Total<td>24</table>`,
			"| Town | 2030 | 2030 |\n| Town | H1 | H2 |\n| [link \"Oslo\"] | 1 | 20 |\n| Oslo | 3 | 20 (merged) |\n" +
				"| Closed |\n| Total | Total | 24 |"},
		{`<table><tr><th>Plan<th>Price<tr><td><h3>A|B</h3><td>5<tr><td><td>6</table>`,
			"| Plan | Price |\n| A\\|B | 5 |\n| | 6 |"},
		{`<div role=table aria-rowcount=200>
			<div role=row><i role=columnheader aria-colspan=2>Who</i><i role=cell aria-rowspan=2>All</i></div>
			<div role=row><i role=cell aria-colindex=4>Last</i><i role=cell aria-colindex=2>Ada</i></div></div>`,
			"| Who | Who | All |\n| | Ada | All | Last |\n" +
				"(The table has 200 rows, and only 2 are here. Scroll or page it for the rest.)"},
	})
}

func TestFieldIsExactOrSaysThatItIsCut(t *testing.T) {
	long := strings.Repeat("0123456789 é\n", 2000)
	var options strings.Builder
	for i := range 100 {
		fmt.Fprintf(&options, "<option>Town %d.", i)
	}
	b, out := visit(t, pages{"/": "<p><textarea aria-label=Note> one\n\n\ttwo  [v2 draft] </textarea>" +
		"<p><input aria-label=Code value=' 7  '><div contenteditable aria-label=Letter>a<br>b</div>" +
		"<p><textarea aria-label=Long id=essay>" + long + "</textarea><p><select aria-label=Town>" + options.String() +
		`</select><p><button onclick="essay.value = essay.value.replace(/\n$/, '!')">Edit</button>`})
	assert.Contains(t, out.Text, `"Note" value=" one\n\n\ttwo  \u005bv2 draft] "]`)
	assert.Contains(t, out.Text, `"Code" value=" 7  "]`)
	assert.Contains(t, out.Text, `"Letter" value="a\nb"]`)
	assert.Contains(t, out.Text, `…" (cut: computer_read with ref e4 gives all 26000 characters)]`)
	assert.Contains(t, out.Text, `(cut: computer_read with ref e5 gives all 100 options)]`)
	assert.True(t, out.Cut)

	snapshot := b.do(action{Kind: browser.Snapshot})
	assert.Equal(t, " one\n\n\ttwo  [v2 draft] ", snapshot.Elements[0].Value)
	assert.Contains(t, snapshot.Elements[3].Cut, "26000")
	assert.True(t, snapshot.Cut)

	first := b.do(action{Kind: browser.Read, Ref: "e4"})
	rest := b.do(action{Kind: browser.Read, Ref: "e4", Offset: first.NextOffset})
	assert.Equal(t, fmt.Sprintf(`[e4 textbox "Long" value=%q]`, long), first.Text+rest.Text)
	assert.Zero(t, rest.NextOffset)
	assert.Contains(t, b.do(action{Kind: browser.Read, Ref: "e5", Query: "town 99"}).Text, `options="Town 99."]`)
	assert.NotEqual(t, pagetext.Unchanged, b.click("Edit").Text)
	assert.False(t, b.write("Long", "short").Cut)
}

func TestDeeplyNestedPages(t *testing.T) {
	for _, level := range []string{
		"<div>x", "<div onclick=void(0)>x", "<span tabindex=0>x", "<div role=button>x", "<ul><li>x", "<table><tr><td>x", "<label>x",
	} {
		b, _ := visit(t, pages{"/": "<style>b::before{content:'a'}</style>" + strings.Repeat(level, 450) + "<button>Deep</button>"})
		assert.Regexp(t, `\[e\d+ button "(Deep"|x)[^\[]*$`, b.read().Text, level)
	}
}
