package e2e

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/gateway/coworkers/agui"
	chatviews "openbot/views/chat"
)

func TestAReplyLooksAsItWillWhileItStreams(t *testing.T) {
	t.Parallel()
	tokens := make(chan string)
	agent := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for event := (agui.Event{Type: agui.RunStarted}); ; {
			_, _ = event.WriteTo(w)
			_ = http.NewResponseController(w).Flush()
			select {
			case <-t.Context().Done():
				return
			case token, more := <-tokens:
				if event = (agui.Event{Type: agui.TextMessageChunk, MessageID: "m", Delta: token}); !more {
					_, _ = agui.Event{Type: agui.RunFinished}.WriteTo(w)
					return
				}
			}
		}
	}))
	s := startServer(t, "MANAGED_AGENT_AG_UI_URL="+agent)
	b, path := s.tab(), "/channel/"+s.channel(remoteCoworker)
	b.open(path)
	b.send("Compare the lamps")

	const reply = "document.querySelector('.reply .prose')"
	text := ""
	write := func(more ...string) {
		for _, token := range more {
			text += token
			tokens <- token
			var whole strings.Builder
			require.NoError(t, chatviews.Markdown(text).Render(t.Context(), &whole))
			b.until(fmt.Sprintf("%s?.innerHTML == Object.assign(document.createElement('div'), {innerHTML: %q}).innerHTML", reply, whole.String()))
		}
	}
	write("# Lamps 😀", "\n\nThe **sec", "ond** is <img src=x onerror=alert(1)> cheapest", "\n\n| a | b |", "\n|--:|---|\n| 1", " | é |\n")
	b.script("window.kept = [..." + reply + ".querySelectorAll('h1, td')]")
	write(strings.Repeat("| 2 | a longer row of the table |\n", 40), "| 3 |", " *end* |\n\n```sh\necho '<!---->", "'\n\nls")
	assert.Equal(t, "true", b.eval("kept.every(node => node.isConnected)"), "what has not changed is left alone")

	b.script("import(document.querySelector('script[src$=\"live.js\"]').src).then(live => live.restart())")
	write(" -l\n```\n\n- one", "\n- two")
	b.open(path)
	write("\n\nOrder from <Lumen>.")
	close(tokens)
	b.until("!document.querySelector('.reply[aria-busy]')")
	assert.Equal(t, "1", b.eval("document.querySelectorAll('.reply').length"))
	assert.Contains(t, b.eval(reply+".innerHTML"), html.EscapeString("Order from <Lumen>."))
}

const progressEvents = `{"type":"RUN_STARTED","threadId":"t","runId":"r","protocolVersion":"1.0"}
{"type":"STEP_STARTED","stepName":"load_suppliers"}
{"type":"STEP_FINISHED","stepName":"load_suppliers"}
{"type":"STEP_STARTED","stepName":"compare_quotes"}
{"type":"REASONING_MESSAGE_CHUNK","messageId":"think","delta":"Two quotes are close."}
{"type":"ACTIVITY_SNAPSHOT","messageId":"a","activityType":"WEB_SEARCH","content":{"title":"Desk lamps","status":"searching"}}
{"type":"STATE_SNAPSHOT","snapshot":{}}
{"type":"SUBAGENT_STARTED","subagentRunId":"s1","name":"<b>Reader</b>","description":"Reads the quotes."}
{"type":"TEXT_MESSAGE_CHUNK","messageId":"m1","subagentRunId":"s1","delta":"The **second** is cheapest."}
wait
{"type":"SUBAGENT_FINISHED","subagentRunId":"s1","result":{"quotes":3}}
{"type":"SUBAGENT_STARTED","subagentRunId":"s2","name":"Pricer"}
{"type":"SUBAGENT_ERROR","subagentRunId":"s2","message":"The price list is missing."}
{"type":"ACTIVITY_DELTA","messageId":"a","activityType":"WEB_SEARCH","patch":[{"op":"replace","path":"/status","value":"3 found"}]}
{"type":"STATE_DELTA","delta":[{"op":"add","path":"/shortlist","value":["Lumen"]}]}
{"type":"TEXT_MESSAGE_CHUNK","messageId":"m2","delta":"Order from Lumen."}
{"type":"STEP_FINISHED","stepName":"compare_quotes"}
{"type":"RUN_FINISHED","threadId":"t","runId":"r"}`

func TestAChannelShowsAnAgentsStepsSubagentsActivityAndState(t *testing.T) {
	t.Parallel()
	goOn := make(chan struct{})
	agent := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for event := range strings.SplitSeq(progressEvents, "\n") {
			if event != "wait" {
				fmt.Fprintf(w, "data: %s\n\n", event)
				_ = http.NewResponseController(w).Flush()
				continue
			}
			select {
			case <-goOn:
			case <-t.Context().Done():
			}
		}
	}))
	s := startServer(t, "MANAGED_AGENT_AG_UI_URL="+agent)
	b := s.tab()
	b.open("/channel/" + s.channel(remoteCoworker))
	b.send("Find a lamp")
	b.see("Step Compare quotes")
	b.see("Subagent <b>Reader</b> is working")
	b.see("Web search Desk lamps · searching")
	close(goOn)
	b.see("Updated its state: shortlist")
	assert.Equal(t, []string{
		"Went through 2 steps", "Thinking", "Web search Desk lamps · 3 found", "Subagent <b>Reader</b> finished",
		"Subagent <b>Reader</b> wrote", "Subagent Pricer failed", "Updated its state: shortlist",
	}, strings.Split(b.eval(`[...document.querySelectorAll('#items summary')].map(e => e.innerText.trim()).join('|')`), "|"))
	b.see("The price list is missing.")
	b.see("Order from Lumen.")
}

// tab is a person's own browser, showing the product's pages.
type tab struct {
	t     testing.TB
	ctx   context.Context
	close func()
	base  string
}

// visitor opens a browser that has not signed in.
func (s *server) visitor() *tab {
	executable, err := browser.Find("", false)
	require.NoError(s.t, err)
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(executable), chromedp.Headless, chromedp.DisableGPU, chromedp.WindowSize(1440, 900),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost")}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	b := &tab{t: s.t, ctx: ctx, close: func() { cancel(); stop() }, base: s.url}
	s.t.Cleanup(b.close)
	require.NoError(s.t, chromedp.Do(ctx))
	return b
}

// tab opens a browser and follows the sign-in link.
func (s *server) tab() *tab {
	b := s.visitor()
	b.do(chromedp.Navigate(s.link))
	b.until("location.pathname == '/'")
	return b
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, actions...))
}

func (b *tab) open(path string) {
	b.t.Helper()
	// Navigate can return at a late load event of the page that is being left.
	b.script("document.left = true")
	b.do(chromedp.Navigate(b.base + path))
	b.until("!document.left && document.readyState == 'complete'")
}

// script runs an expression for its effect, once the page has loaded and has what it names.
func (b *tab) script(expression string) {
	b.t.Helper()
	b.until("document.readyState == 'complete' && ((" + expression + "), true)")
}

// eval returns an expression's value as text, or "" while the page is being replaced.
func (b *tab) eval(expression string) string {
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("String(("+expression+") || '')"))
	return value
}

// until waits for an expression to be true, and returns its value.
func (b *tab) until(expression string) (value string) {
	b.t.Helper()
	defer func() {
		if value == "" {
			b.t.Log("The page says:\n", b.eval("document.body.innerText"))
		}
	}()
	eventually(b.t, expression, func() bool { value = b.eval(expression); return value != "" })
	return value
}

// see waits until the page shows the text.
func (b *tab) see(text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.readyState == 'complete' && document.body.innerText.includes(%q)", text))
}

// point waits for the element that an expression finds to be visible, uncovered and at rest, and returns its middle.
func (b *tab) point(element string) (x, y float64) {
	b.t.Helper()
	at := b.until(`document.readyState == 'complete' && (e => {
		if (!e || e.disabled) return
		e.scrollIntoView({block: 'nearest', behavior: 'instant'})
		const r = e.getClientRects()[0], x = r.x + r.width / 2, y = r.y + r.height / 2
		const at = x + ' ' + y
		if (e.restsAt != at) Object.assign(e, {restsAt: at, restsSince: performance.now()})
		return performance.now() - e.restsSince > 80 && e.contains(document.elementFromPoint(x, y)) && at
	})(` + element + `)`)
	_, err := fmt.Sscan(at, &x, &y)
	require.NoError(b.t, err)
	return x, y
}

// press clicks the visible button, link or summary whose label begins with the words.
func (b *tab) press(label string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.point(fmt.Sprintf(`[...document.querySelectorAll('button, a, summary, [role=tab]')]
		.find(e => e.checkVisibility() && [e.ariaLabel, e.innerText].some(name => (name?.trim().replace(/\s/g, ' ') + ' ').startsWith(%q)))`, label+" "))))
}

// write types into the visible field that the selector finds.
func (b *tab) write(selector, text string) {
	b.t.Helper()
	field := fmt.Sprintf("[...document.querySelectorAll(%q)].find(e => e.checkVisibility())", selector)
	eventually(b.t, "the focus in "+selector, func() bool {
		b.do(chromedp.MouseClickXY(b.point(field)))
		return b.eval("document.activeElement == "+field) != ""
	})
	b.keys(text)
}

// keys types as a keyboard does: \t is Tab, \r is Enter, and \n is Shift+Enter.
func (b *tab) keys(text string) {
	b.t.Helper()
	for _, r := range text {
		key := input.DispatchKeyEventParams{Key: string(r), Text: string(r), Code: "Key" + strings.ToUpper(string(r))}
		switch r {
		case '\t':
			key = input.DispatchKeyEventParams{Key: "Tab", Code: "Tab", WindowsVirtualKeyCode: 9}
		case '\r', '\n':
			key = input.DispatchKeyEventParams{Key: "Enter", Code: "Enter", Text: "\r", WindowsVirtualKeyCode: 13}
		}
		if r == '\n' {
			key.Modifiers = 8
		}
		b.do(func(ctx context.Context, target *chromedp.Target) (_ chromedp.Void, err error) {
			key.Type = "keyDown"
			if _, err = cdp.Call(ctx, target, input.DispatchKeyEvent, key); err == nil {
				key.Type = "keyUp"
				_, _ = cdp.Call(ctx, target, input.DispatchKeyEvent, key) // Enter may have left the page
			}
			return chromedp.Void{}, err
		})
	}
}

// send writes a message in the composer and presses Enter.
func (b *tab) send(text string) {
	b.t.Helper()
	b.write("textarea[name=text]", text+"\r")
}
