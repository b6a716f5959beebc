package browser_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
)

// readUntil reads the page again and again, until an outcome passes a test.
func (b *coworker) readUntil(passes func(browser.Outcome) bool) browser.Outcome {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; {
		out := b.read()
		if passes(out) {
			return out
		}
		require.True(b.t, time.Now().Before(deadline), "%+v", out)
	}
}

func withStatus(status int, body string) func(http.ResponseWriter, *http.Request) {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// breaksOff sends the start of a page, and then drops the connection.
func breaksOff(w http.ResponseWriter, r *http.Request) {
	file("text/html", "<p>Row 1</p>"+strings.Repeat(" ", 8000))(w, r)
	w.(http.Flusher).Flush()
	panic(http.ErrAbortHandler)
}

func TestFailedRequestIsInTheResultOfItsAction(t *testing.T) {
	b, out := visit(t, pages{
		"/": `<script>const post = (to, body) => fetch(to, {method: "POST", body}); setInterval(() => fetch("/poll"), 30)</script>
			<button onclick="post('/broken?token=abc')">Fetch</button>
			<button onclick="const x = new XMLHttpRequest(); x.open('PUT', '/invalid'); x.send()">XHR</button>
			<button onclick="const x = new XMLHttpRequest(); x.open('GET', '/missing', false); x.send()">Synchronous</button>
			<button onclick="post('/dropped')">Dropped</button>
			<button onclick="fetch('/partial').then((r) => r.text())">Partial</button>
			<button onclick="post('/api', 'check').then(() => post('/api', 'save'))">Second</button>
			<button onclick="post('/broken').then(() => location = '/')">Reload</button>
			<button onclick="post('/fine'); const c = new AbortController(); fetch('/never', c); c.abort()">Fine</button>
			<button onclick="post('OTHER/dropped')">Counted</button>`,
		"/broken": withStatus(500, "no"), "/invalid": withStatus(422, ""), "/fine": withStatus(204, ""),
		"/partial": breaksOff, "/never": never,
		"/dropped": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"/api": func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); string(body) == "save" {
				w.WriteHeader(http.StatusConflict)
			}
		},
	})
	assert.Empty(t, out.Notes)
	for name, want := range map[string]string{
		"Fetch":       "POST " + b.url + "/broken failed with status 500",
		"XHR":         "PUT " + b.url + "/invalid failed with status 422",
		"Synchronous": "/missing failed with status 404",
		"Dropped":     "/dropped failed with no answer (the connection ended before the site answered)",
		"Partial":     "/partial got status 200, but its answer broke off",
		"Second":      "/api failed with status 409",
		"Reload":      "/broken failed with status 500",
	} {
		out := b.click(name)
		assert.Contains(t, notes(out), want, name)
		assert.Len(t, out.Notes, 1, name)
		assert.Equal(t, browser.Miscarried, out.Setback, name)
	}
	assert.Empty(t, b.click("Fine").Notes)
	out = b.click("Counted")
	assert.Contains(t, notes(out), "failed with no answer")
	assert.Zero(t, out.Setback)
}

func TestRequestThatIsStillOutIsReportedAgainWhenItEnds(t *testing.T) {
	answer := make(chan struct{})
	b, _ := visit(t, pages{
		"/": output + `<button onclick="fetch('/pay', {method: 'POST'}).then(() => say('Over'))">Pay</button>`,
		"/pay": func(w http.ResponseWriter, r *http.Request) {
			select {
			case <-answer:
				w.WriteHeader(http.StatusBadGateway)
			case <-r.Context().Done():
			}
		},
	})
	out := b.click("Pay")
	assert.Contains(t, notes(out), "/pay has no answer yet")
	assert.Equal(t, browser.Unanswered, out.Setback)
	close(answer)
	assert.Contains(t, notes(b.await("Over")), "/pay failed with status 502")
	assert.Empty(t, b.read().Notes)
}

func TestLateAutosaveThatFailsIsReported(t *testing.T) {
	b, _ := visit(t, pages{
		"/":     `<input aria-label=Note oninput="setTimeout(() => fetch('/save', {method: 'POST'}), 700)">`,
		"/save": withStatus(503, ""),
	})
	if out := b.write("Note", "text"); out.Notes == nil {
		b.readUntil(func(out browser.Outcome) bool { return strings.Contains(notes(out), "/save failed with status 503") })
	}
}

func TestPageThatDidNotArriveWholeSaysSo(t *testing.T) {
	b, _ := visit(t, pages{
		"/":        `<a href=/bare>Bare</a><iframe src=/down></iframe>`,
		"/partial": breaksOff, "/bare": withStatus(500, ""), "/down": withStatus(503, "Down"), "/none": withStatus(204, ""),
	})
	assert.Contains(t, b.seen, "(The frame here was answered with status 503.)\nDown")
	assert.Contains(t, notes(b.open("/none")), "brought no page")
	assert.Contains(t, notes(b.click("Bare")), "status 500")
	out, err := b.try(action{Kind: browser.Navigate, URL: b.other + "/bare"})
	assert.Contains(t, fmt.Sprint(out.Notes, err), "status 500")

	for _, out := range []browser.Outcome{b.open("/partial"), b.read()} {
		assert.Contains(t, notes(out), "was cut off")
		assert.True(t, out.Cut)
		assert.Equal(t, "Row 1", out.Text)
	}
	assert.Empty(t, b.open("/").Notes)
}
