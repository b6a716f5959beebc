package browser_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/link"
)

func TestAnEntryIsNotMadeOnceItsFactsHaveChanged(t *testing.T) {
	changes := map[string]string{
		"name":    `field.ariaLabel = "Card number"`,
		"form":    `field.form.action = "/elsewhere"`,
		"address": `history.pushState(null, "", "/admin")`,
		"element": `field.replaceWith(field.cloneNode())`,
	}
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			b, _ := visit(t, pages{"/": `<form><input id=field aria-label=Note onfocus="out.append('Focused')"></form>
				<p id=out></p><button onmousedown="event.preventDefault()" onclick='` + change + `'>Change</button>`})
			typing := action{Kind: browser.Type, Ref: b.ref("Note"), Text: "Hello"}
			click := action{Kind: browser.Click, Ref: b.ref("Change")}
			clicking := b.inspect(click)
			judged := b.inspect(typing)
			_, err := b.perform(click, clicking.Effects)
			require.NoError(t, err)

			_, err = b.perform(typing, judged.Effects)
			want := link.Stale
			if name == "address" {
				want = link.Overtaken
			}
			assert.Equal(t, want, link.CodeOf(err), "%v", err)
			assert.NotContains(t, b.read().Text, "Hello")
		})
	}
}

func TestADialogOnFocusStopsAnEntryForGood(t *testing.T) {
	b, _ := visit(t, pages{"/": `<input aria-label=Note onfocus="this.onfocus = null; confirm('Edit this?')">`})
	assert.Contains(t, b.fails(link.Invalid, action{Kind: browser.Type, Ref: b.ref("Note"), Text: "Hello"}), "dialog")
	b.do(action{Kind: browser.Answer, Accept: true})
	assert.NotContains(t, b.read().Text, "Hello")
	assert.Contains(t, b.write("Note", "Hello").Text, `value="Hello"`)
}

func TestAnEntryThatOpensADialogIsMadeOnce(t *testing.T) {
	b, _ := visit(t, pages{"/": `<input aria-label=Note oninput="confirm('Keep this?')">`})
	out := b.do(action{Kind: browser.Type, Ref: b.ref("Note"), Text: "Hello", Mode: browser.Append})
	require.NotNil(t, out.Dialog)
	b.do(action{Kind: browser.Answer, Accept: true})
	assert.Contains(t, b.read().Text, `value="Hello"`)
}

func TestASecretThatIsNamedBetweenTwoPartsIsHiddenInTheSecond(t *testing.T) {
	b, first := visit(t, pages{"/": strings.Repeat("<p>Some words to fill the page", 700) + "<p>open sesame"})
	rest := action{Kind: browser.Read, Offset: first.NextOffset}
	text, err := call(b, browser.UnscreenedText, b.request(rest, nil))
	require.NoError(t, err)
	require.Contains(t, text, "open sesame")
	_, err = call(b, browser.Conceal, []string{"open sesame"})
	require.NoError(t, err)
	assert.True(t, strings.HasSuffix(b.do(rest).Text, "page\n•••"))

	rest.Query = "sesame"
	text, err = call(b, browser.UnscreenedText, b.request(rest, nil))
	require.NoError(t, err)
	assert.Contains(t, text, "open sesame", "a search is always screened")
}
