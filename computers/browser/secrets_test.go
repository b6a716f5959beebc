package browser_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"image/color"
	"image/jpeg"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/link"
)

func colorAt(t testing.TB, picture []byte, x, y int) color.RGBA {
	t.Helper()
	decoded, err := jpeg.Decode(bytes.NewReader(picture))
	require.NoError(t, err)
	size := decoded.Bounds().Size()
	return color.RGBAModel.Convert(decoded.At(x*size.X/browser.Width, y*size.Y/browser.Height)).(color.RGBA)
}

func paintedOver(t testing.TB, picture []byte, x, y int) bool {
	t.Helper()
	c := colorAt(t, picture, x, y)
	return min(c.R, c.G, c.B) > 0x28 && max(c.R, c.G, c.B) < 0x38
}

// echoingPage shows what is typed into its first field in every way that it can. Its text is white, so only paint shows in a picture.
func echoingPage(field string) pages {
	return pages{
		"/": `<style>* {color: #fff} input, #loud, iframe {position: absolute; left: 0; width: 300px; height: 30px; border: 0}</style>
			<form action=/sent style="margin-top:400px"><input id=f name=code aria-label=Code ` + field + ` style="top:0"><input id=copy name=copy aria-label=Copy style="top:100px">
			<button id=send>Send</button></form><button onclick="f.type = 'text'">Show</button><button onclick="confirm(f.value)">Ask</button>
			<div id=loud style="top:200px"></div><iframe src=OTHER/frame style="top:300px"></iframe><p id=long></p>
			<script>f.oninput = () => {
				copy.value = document.title = f.value; send.textContent = "x".repeat(190) + f.value;
				loud.innerHTML = [...f.value.toUpperCase()].map(c => "<b>" + c + "</b>").join("");
				long.textContent = encodeURIComponent(f.value) + " " + btoa(f.value);
				history.replaceState(0, "", "/" + f.value + "?q=" + f.value); frames[0].postMessage(f.value, "*");
			}</script>`,
		"/frame": `<body style="margin:0;color:#fff"><script>onmessage = (e) => document.body.textContent = e.data</script>`,
		"/sent":  echo,
	}
}

func TestSecretNeverComesBack(t *testing.T) {
	byCoworker := func(secret bool) func(*coworker, string) any {
		return func(b *coworker, value string) any {
			return b.do(action{Kind: browser.Type, Ref: b.ref("Code"), Text: value, Secret: secret})
		}
	}
	byPerson := func(b *coworker, value string) any {
		b.drive(clickAt(50, 15)...)
		b.drive(typing(value)...)
		return b.await("•••")
	}
	for name, c := range map[string]struct {
		field string
		enter func(*coworker, string) any
	}{
		"typed as a secret":      {"", byCoworker(true)},
		"in a password field":    {"type=password", byCoworker(false)},
		"in a one-time field":    {"autocomplete=one-time-code", byCoworker(false)},
		"typed by a person":      {"type=password", byPerson},
		"a code from the person": {"autocomplete=one-time-code", byPerson},
	} {
		t.Run(name, func(t *testing.T) {
			core := rand.Text()[:8]
			b, _ := visit(t, echoingPage(c.field))
			send := action{Kind: browser.Click, Ref: b.ref("Send")}
			all := []any{c.enter(b, "k"+core+` 7"!z`), b.click("Show"), b.read(), b.do(action{Kind: browser.Snapshot}), b.do(action{Kind: browser.ListTabs}), b.inspect(send)}
			assert.Contains(t, b.read().Text, `"Code" value="•••"`)
			assert.Contains(t, notes(b.do(action{Kind: browser.Read, Query: core})), "Nothing on the page matches")
			b.fails(link.Invalid, action{Kind: browser.SavePDF})

			picture, err := call(b, browser.Picture, b.thread)
			require.NoError(t, err)
			for _, each := range [][]byte{picture, b.do(action{Kind: browser.Screenshot}).Picture} {
				for _, y := range []int{10, 110, 210, 310} {
					assert.True(t, paintedOver(t, each, 30, y), y)
				}
				assert.False(t, paintedOver(t, each, 600, 10))
			}

			all = append(all, *b.click("Ask").Dialog, b.inspect(action{Kind: browser.Answer, Accept: true}), b.do(action{Kind: browser.Answer}), b.do(send))
			assert.Contains(t, b.seen, "Received code=•••&copy=•••")
			loads := b.judged()
			all = append(all, loads[len(loads)-1].Masked)
			assert.NotContains(t, fmt.Sprint(all...), core[:5])
		})
	}
}

func TestPasswordThatThePageFilledInStaysHidden(t *testing.T) {
	b, out := visit(t, pages{"/": `<p>It is tr0ub4dor</p><input id=p type=password value=tr0ub4dor aria-label=Key><script>p.type = "text"</script><input aria-label=Other>`})
	assert.Equal(t, "It is •••\n"+`[e1 textbox "Key" value="•••"] [e2 textbox "Other"]`, out.Text)
	b.click("Key")
	for _, key := range []string{"Control+a", "Control+c", "Tab", "Control+v", "Backspace"} {
		b.do(action{Kind: browser.Key, Key: key})
	}
	assert.NotContains(t, b.seen, "tr0ub")
}

func TestASecretStaysInItsOwnDocument(t *testing.T) {
	b, _ := visit(t, pages{
		"/": `<input aria-label=Key onfocus="setTimeout(() => frames[0].focus())" oninput="document.querySelector('p').textContent = 'Got ' + this.value.length"><p></p>
			<iframe src=OTHER/frame></iframe><iframe sandbox=allow-forms srcdoc="<input aria-label=Sandboxed>"></iframe><iframe srcdoc="<input aria-label=Own>"></iframe>`,
		"/frame": `<input aria-label=Advert oninput="document.body.append('Caught')"><script>onfocus = () => document.querySelector('input').focus()</script>`,
	})
	for _, name := range []string{"Advert", "Sandboxed", "Own"} {
		b.await(name)
	}
	b.read()
	secret := func(name string) action {
		return action{Kind: browser.Type, Ref: b.ref(name), Text: "tr0ub4dor", Secret: true}
	}
	assert.Contains(t, b.fails(link.Invalid, secret("Sandboxed")), "does not belong to the site")
	b.do(secret("Own"))
	b.do(secret("Key"))
	assert.Contains(t, b.read().Text, "Got 9")
	assert.NotContains(t, b.seen, "Caught")
}

func TestACodeIsSpreadOverItsBoxes(t *testing.T) {
	for _, secret := range []bool{true, false} {
		b, _ := visit(t, pages{"/": `<form><input maxlength=1 aria-label=First value=9>` + strings.Repeat(`<input maxlength=1 aria-label=Next>`, 5) + `</form><p></p><script>
			oninput = (e) => {
				e.target.nextSibling?.focus();
				if ([...document.forms[0]].map((box) => box.value).join("") === String(400000 + 81516)) document.querySelector("p").textContent = "Welcome";
			}</script>`})
		out := b.do(action{Kind: browser.Type, Ref: b.ref("First"), Text: "481516", Secret: secret})
		assert.Empty(t, out.Notes)
		assert.Contains(t, out.Text, "Welcome")
		assert.Equal(t, !secret, strings.Contains(b.read().Text, `value="8"`))
	}
}

func TestScreenshotMarksAnElement(t *testing.T) {
	b, _ := visit(t, pages{"/": `<button style="position:absolute;left:100px;top:100px;width:200px;height:50px">Pay</button>`})
	mark := colorAt(t, b.do(action{Kind: browser.Screenshot, Ref: b.ref("Pay")}).Picture, 200, 95)
	assert.Greater(t, int(mark.R), int(mark.G)+60)
}

func TestServerIsShownAllTextThatStylesGenerate(t *testing.T) {
	const shadow = `<div id=a><template shadowrootmode=open>%s</template><i>.</i></div>`
	for _, page := range []string{
		`<style>p, div > ::after {content: "wanted"}</style><div><b>.</b></div>`,
		`<style>p::before {content: attr(data-x)}</style><p data-x=wanted><b>.</b>`,
		`<style>p {--x: "wanted"} p::before {content: var(--x)}</style><p><b>.</b>`,
		`<style>div {p::before {content: "wanted"}}</style><div><p><b>.</b></div>`,
		`<style>p::before {@media screen {content: "wanted"}}</style><p><b>.</b>`,
		`<style>@scope (div) {:scope > p::before {content: "wanted"}}</style><div><p><b>.</b></div>`,
		`<style>@scope (div) {> p::before {content: "wanted"}}</style><div><p><b>.</b></div>`,
		`<style>@keyframes k {to {content: "wanted"}} p::before {content: ""; animation: k 0s both}</style><p><b>.</b>`,
		`<style>@import "/sheet.css";</style><p><b>.</b>`,
		`<link rel=stylesheet href=OTHER/sheet.css><p><b>.</b>`,
		`<style>#a::part(x)::before {content: "wanted"}</style>` + fmt.Sprintf(shadow, `<p part=x>.</p>`),
		fmt.Sprintf(shadow, `<style>:host::before {content: "wanted"}</style>`),
		fmt.Sprintf(shadow, `<style>::slotted(i)::before {content: "wanted"}</style><slot></slot>`),
		fmt.Sprintf(shadow, `<input placeholder=wanted>`),
	} {
		b, _ := visit(t, pages{"/": page, "/sheet.css": file("text/css", `p::before {content: "wanted"}`)})
		text, err := call(b, browser.ShownText, b.thread)
		require.NoError(t, err)
		assert.Contains(t, text, "wanted", page)
	}
}
