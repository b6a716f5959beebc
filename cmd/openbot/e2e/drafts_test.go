package e2e

import (
	"context"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const storedDrafts = `Object.entries(localStorage).filter(([key]) => key.startsWith('draft:')).join()`

func (b *tab) holds(selector, value string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.readyState == 'complete' && document.querySelector(%q).value == %q", selector, value))
}

// clickAt presses and releases the mouse. A count of 2 is the second half of a double click.
func (b *tab) clickAt(x, y float64, count int64) {
	b.t.Helper()
	b.do(func(ctx context.Context, target *chromedp.Target) (_ chromedp.Void, err error) {
		event := input.DispatchMouseEventParams{Type: "mousePressed", X: x, Y: y, Button: "left", ClickCount: count}
		if _, err = cdp.Call(ctx, target, input.DispatchMouseEvent, event); err == nil {
			event.Type = "mouseReleased"
			_, err = cdp.Call(ctx, target, input.DispatchMouseEvent, event)
		}
		return chromedp.Void{}, err
	})
}

func TestWhatIsHalfWrittenIsKeptUntilTheServerHasIt(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	const composer = "textarea[name=text]"
	channel := "/channel/" + s.channel(remoteCoworker)
	b := s.tab()

	b.open(channel)
	b.write(composer, "say Half")
	b.open("/")
	b.holds(composer, "")
	b.open(channel)
	b.holds(composer, "say Half")

	// The server is away when the message is sent.
	s.signal(syscall.SIGINT)
	b.send(" done")
	b.see("could not be reached")
	s.start()
	b.open(channel)
	b.holds(composer, "say Half done")
	b.send("")
	b.until("document.querySelector('.reply') && !" + storedDrafts)

	// A form that is refused keeps its draft, and so does one sent after the sign-in has expired.
	b.open("/skill/new")
	b.write("[name=title]", "Haiku")
	b.write("[name=slug]", "-")
	b.write("[name=instructions]", "Three lines.")
	b.press("Save skill")
	b.see("2 to 40")
	b.open("/skill/new")
	b.see("is restored")
	b.script("document.querySelector('[name=slug]').value = ''")
	b.write("[name=slug]", "haiku")
	_, err := s.database().Exec(t.Context(), "DELETE FROM sessions")
	require.NoError(t, err)
	b.press("Save skill")
	b.until("location.pathname == '/sign' && document.readyState == 'complete'")
	b.do(chromedp.Navigate(strings.TrimSpace(s.run("login"))))
	b.until("location.pathname == '/'")
	b.open("/skill/new")
	b.holds("[name=instructions]", "Three lines.")
	b.press("Save skill")
	b.until("location.pathname != '/skill/new' && document.readyState == 'complete' && !" + storedDrafts)

	b.open("/agents/new")
	b.write("[name=name]", "Travel")
	b.script("document.querySelector('[name=type]:not(:checked)').click()")
	b.write("[name=key]", "hunter2")
	assert.Contains(t, b.eval(storedDrafts), "Travel")
	assert.NotContains(t, b.eval(storedDrafts), "hunter2")
	b.script("document.querySelector('[action=\"/sign/out\"]').requestSubmit()")
	b.until("location.pathname == '/sign' && !" + storedDrafts)
}

func TestADoubleClickActsOnlyOnWhatWasSeen(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.rules(`"ask": ["intent == 'run_command'"]`)
	channel := s.channel(remoteCoworker)
	first := s.say(channel, "run echo one")
	s.await(first, "waiting")
	second := s.say(s.channel(remoteCoworker), "run echo two")
	s.await(second, "waiting")

	b := s.tab()
	b.open("/inbox")
	const approve = "document.querySelector('.request .primary')"
	x, y := b.point(approve)
	b.script("(window.sent = 0), document.addEventListener('htmx:before:request', () => sent++)")
	// The shield is seen as it is added, since it may be gone by the time that the test looks.
	b.script(fmt.Sprintf(`new MutationObserver(() => window.covered ||= document.elementFromPoint(%f, %f).matches('.click-shield'))
		.observe(document.body, {childList: true})`, x, y))
	b.clickAt(x, y, 1)
	b.until("window.covered && document.querySelectorAll('.request').length == 1")
	nextX, nextY := b.point(approve)
	require.Equal(t, []float64{x, y}, []float64{nextX, nextY})
	b.clickAt(x, y, 2)
	assert.Equal(t, "1", b.eval("sent"))
	s.await(first, "succeeded")
	assert.Equal(t, "waiting", s.must("GET", "/api/runs/"+second, nil).text("status"))

	// From the keyboard, a form that is under way is not sent again.
	b.script("[1, 2].map(() => " + approve + ".form.requestSubmit(" + approve + "))")
	b.see("Nothing waits for you")
	assert.Equal(t, "2", b.eval("sent"))
}
