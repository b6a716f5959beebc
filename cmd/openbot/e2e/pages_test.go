package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/handlers"
)

// longNames give lists and headings words that no phone's line can hold.
const longNames = `
UPDATE bots SET name = name || repeat('W', 40), title = repeat('W', 100) WHERE origin = 'person';
UPDATE channels SET title = repeat('W', 100);
UPDATE skills SET title = repeat('W', 100), summary = repeat('W', 100);
UPDATE playbooks SET name = repeat('W', 80);
UPDATE people SET name = repeat('W', 80)`

// pages returns an address for each route that answers with a whole page.
func (w *world) pages(routes []handlers.Route) (paths []string) {
	neverPages := regexp.MustCompile(`^/api/|/(live|file|image|picture|export[.\w]*)$`)
	for _, route := range routes {
		forPeople := route.Access != handlers.Public && barred(route, nil, "admin") == nil
		if route.Method != "GET" || !forPeople || neverPages.MatchString(route.Path) {
			continue
		}
		path, _ := w.address(route.Path)
		if status, answer := w.try(w.token, "GET", path); status == http.StatusOK && strings.Contains(answer, "<main") {
			paths = append(paths, path)
		}
	}
	return paths
}

// inspect opens a page, and checks it on a phone in one theme and on a desktop in the other. Which way round
// depends on the length of its path, so that what pages share is seen in all four.
func (b *tab) inspect(path, checks string) {
	b.open(path)
	b.do(evaluate(checks, new(any)))
	dark := len(path)%2 == 0
	for _, form := range []struct {
		width int64
		dark  bool
	}{{360, dark}, {1440, !dark}} {
		var faults []string
		b.do(chromedp.EmulateViewport(form.width, 800), evaluate(fmt.Sprintf("faults(%t)", form.dark), &faults))
		assert.Empty(b.t, faults, "%s at a width of %d", path, form.width)
	}
}

func evaluate[T any](expression string, value *T) chromedp.Action[chromedp.Void] {
	return func(ctx context.Context, target *chromedp.Target) (_ chromedp.Void, err error) {
		*value, err = chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise)(ctx, target)
		return chromedp.Void{}, err
	}
}

func TestEveryPageIsAccessibleFitsAPhoneAndLogsNoError(t *testing.T) {
	t.Parallel()
	axe, err := os.ReadFile("testdata/pages/node_modules/axe-core/axe.min.js")
	require.NoError(t, err, "`make test` installs axe-core")
	own, err := os.ReadFile("testdata/pages/faults.js")
	require.NoError(t, err)
	checks := string(axe) + "\n" + string(own) + "\ntrue"

	s := newServer(t, "NO_PROXY=127.0.0.1,localhost", "HTTPS_PROXY="+serve(t, http.NotFoundHandler()))
	routes := routeTable(s)
	s.start()
	s.rules(`"deny": [{"name": "No shell", "when": "intent == 'run_command'"}], "ask": [{"name": "Ask first", "when": "form.submits"}]`)
	w := &world{server: s, owner: s, db: s.database(), rows: map[string]string{}, secrets: []string{"a-secret-that-is-sent"}}
	s.notes()
	w.row("memory/:id")
	w.row("logins/:id")
	w.row("api-keys/:id")
	w.row("credentials/:id")
	paths := w.pages(routes)
	require.Greater(t, len(paths), 50)

	// One channel has a refusal, a file and an approval that waits.
	channel := s.channel(remoteCoworker)
	s.converse(channel, "write Hello to "+strings.Repeat("W", 80)+"\nrun ls")
	s.await(s.say(channel, s.order()), "waiting")
	for _, tab := range []string{"chat", "activity", "files", "profile"} {
		paths = append(paths, "/channel/"+channel+"?tab="+tab)
	}
	_, err = w.db.Exec(t.Context(), longNames)
	require.NoError(t, err)

	b := s.visitor()
	// With no transitions, colours have settled as soon as the theme has changed.
	b.do(func(ctx context.Context, target *chromedp.Target) (chromedp.Void, error) {
		still := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-reduced-motion", Value: "reduce"}}}
		_, err := cdp.Call(ctx, target, emulation.SetEmulatedMedia, still)
		return chromedp.Void{}, err
	})
	console := chromedp.Console(b.ctx)
	b.inspect("/sign", checks)
	b.do(chromedp.Navigate(s.link))
	b.until("location.pathname == '/'")
	for _, path := range paths {
		b.inspect(path, checks)
	}

	b.script("console.error('the end')")
	for message, err := range console {
		require.NoError(t, err)
		if message.Text == "the end" {
			break
		}
		assert.NotContains(t, []chromedp.ConsoleType{chromedp.ConsoleError, chromedp.ConsoleException}, message.Type, "%s: %s", message.URL, message.Text)
	}
}

func TestALongListComesInPartsWithEachRowOnce(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	w := &world{server: s, db: s.database()}
	w.fillWorkplace(3)
	batch := s.batch("pb1", "text\n"+strings.Join(numbered(250, "Row %d"), "\n"))
	for _, list := range []struct{ path, field, count string }{
		{"/api/channels", "channels", "channel_members WHERE person_id = '" + s.me("id") + "'"},
		{"/api/bots", "bots", "bots"}, {"/api/agents", "agents", "bots"}, {"/api/admin/people", "people", "people"}, {"/api/memories", "memories", "memories"},
		{"/api/routines/r1/history", "entries", "routine_entries WHERE routine_id = 'r1'"},
		{"/api/playbooks/pb1/runs", "runs", "plays"}, {"/api/playbooks/pb1/batches/" + batch, "rows", "batch_rows"},
	} {
		rows, parts := map[string]bool{}, 0
		for cursor := ""; parts == 0 || cursor != ""; parts++ {
			part := s.must("GET", list.path+"?cursor="+url.QueryEscape(cursor), nil)
			for _, row := range part.Fields[list.field].([]any) {
				text, _ := json.Marshal(row)
				require.False(t, rows[string(text)], "%s repeats %s", list.path, text)
				rows[string(text)] = true
			}
			cursor = part.text("nextCursor")
		}
		assert.Greater(t, parts, 1, list.path)
		assert.Equal(t, w.value("SELECT count(*)::text FROM "+list.count), strconv.Itoa(len(rows)), list.path)
	}

	facts, pages := 0, 0
	for path := "/settings/memory"; path != ""; pages++ {
		page := s.must("GET", path, nil).Body
		facts, path = facts+strings.Count(page, "<textarea"), regexp.MustCompile(`/settings/memory\?from=[\w-]+`).FindString(page)
	}
	assert.Equal(t, 600, facts)
	assert.Greater(t, pages, 1)
}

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
