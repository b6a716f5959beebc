package browser_test

import (
	"fmt"
	"net/http"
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

// visitChanging opens a form, and returns a way to have its own script run a statement.
func visitChanging(t *testing.T) (b *coworker, change func(script string)) {
	scripts := make(chan string)
	ran := make(chan bool, 1)
	b, _ = visit(t, pages{
		"/": `<form><input id=first aria-label=First><input id=second aria-label=Second><input id=third aria-label=Third>
			<select aria-label=Size><option>Small<option>Large</select></form>
			<script>new EventSource("/scripts").onmessage = (e) => eval("(async () => {" + e.data + "})()").then(() => fetch("/ran"))</script>`,
		"/scripts": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			for {
				w.(http.Flusher).Flush()
				select {
				case script := <-scripts:
					fmt.Fprintf(w, "data: %s\n\n", script)
				case <-r.Context().Done():
					return
				}
			}
		},
		"/ran": func(http.ResponseWriter, *http.Request) { ran <- true },
	})
	return b, func(script string) {
		scripts <- script
		<-ran
	}
}

func TestAnEntryOnCachedFactsIsNotMadeIfAScriptHasChangedThemUnseen(t *testing.T) {
	b, change := visitChanging(t)
	b.do(action{Kind: browser.Fill, Ref: b.ref("First"), Values: []string{"4242"}, Quiet: true})
	change(`third.value = "4242 4242"`)
	next := action{Kind: browser.Fill, Ref: b.ref("Second"), Values: []string{"1111"}}
	judged := b.inspect(next)
	require.Equal(t, []string{"4242", "", ""}, judged.Inputs.Values, "the last entry brought the next one's facts")

	_, err := b.perform(next, judged.Effects)
	assert.Equal(t, link.Overtaken, link.CodeOf(err), "%v", err)
	assert.Equal(t, []string{"4242", "", "4242 4242"}, b.inspect(next).Inputs.Values)
	assert.Contains(t, b.do(next).Text, `"Second" value="1111"`)
}

func TestAPageAtRestSendsItsFieldsFactsAhead(t *testing.T) {
	b, change := visitChanging(t)
	// This timer is set after the one with which the page script waits for rest.
	change(`await new Promise((done) => setTimeout(done, 100)); second.value = "unseen"`)
	typing := action{Kind: browser.Type, Ref: b.ref("First"), Text: "Hello"}
	assert.Equal(t, []string{"", "", ""}, b.inspect(typing).Inputs.Values)
}

func TestCachedFactsAreTakenBackWhenThePageChanges(t *testing.T) {
	b, change := visitChanging(t)
	b.do(action{Kind: browser.Fill, Ref: b.ref("First"), Values: []string{"1"}, Quiet: true})
	change(`second.ariaLabel = "Card number"`)
	// An answer of the page follows all that it has sent before.
	_, err := call(b, browser.ShownText, b.thread)
	require.NoError(t, err)
	next := action{Kind: browser.Type, Ref: b.ref("Second"), Text: "2"}
	assert.Equal(t, "Card number", b.inspect(next).Effects[0].Element.Name)
}

func TestAValueThatAFieldCannotTakeIsRefusedBeforeItIsJudged(t *testing.T) {
	b, _ := visitChanging(t)
	b.do(action{Kind: browser.Fill, Ref: b.ref("Third"), Values: []string{"3"}, Quiet: true})
	choice := action{Kind: browser.Fill, Ref: b.ref("Size"), Values: []string{"Huge"}}
	_, err := call(b, browser.Inspect, b.request(choice, nil))
	assert.ErrorContains(t, err, "Small | Large")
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
