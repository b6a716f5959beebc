package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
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

// inspect opens a page, and checks it in the light theme on a desktop and in the dark one on a phone.
func (b *tab) inspect(path, checks string) {
	b.open(path)
	b.do(evaluate(checks, new(any)))
	for _, form := range []struct {
		width int64
		dark  bool
	}{{360, true}, {1440, false}} {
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
