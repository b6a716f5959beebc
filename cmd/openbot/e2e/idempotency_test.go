package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// keyed posts with an Idempotency-Key.
func (s *server) keyed(key, path string, body any) (status int, answer string) {
	header := http.Header{"Authorization": {"Bearer " + s.token}, "Idempotency-Key": {key}}
	response, answer := (&world{server: s}).send(call{method: "POST", path: path, header: header, body: body})
	return response.StatusCode, answer
}

// again posts twice with a key, and returns the answer, which must be the same.
func (s *server) again(key, path string, body any, want int) string {
	s.t.Helper()
	status, first := s.keyed(key, path, body)
	require.Equal(s.t, want, status, first)
	status, second := s.keyed(key, path, body)
	require.Equal(s.t, want, status, second)
	require.Equal(s.t, first, second)
	return first
}

func TestARetryGetsTheFirstAnswerAndDoesNotActAgain(t *testing.T) {
	t.Parallel()
	w := startWorld(newServer(t, "OPENBOT_MESSAGES_PER_MINUTE=1"))
	rows := func(from string) string { return w.value("SELECT count(*)::text FROM " + from) }
	messages, hello := "/api/channels/"+w.channel(remoteCoworker)+"/messages", object{"text": "say Hello"}

	var senders sync.WaitGroup
	for range 8 {
		senders.Go(func() { w.again("message", messages, hello, http.StatusAccepted) })
	}
	senders.Wait()
	assert.Equal(t, "1", rows("items WHERE kind = 'user'"))
	w.again("message", messages, object{"text": "say Goodbye"}, http.StatusConflict)
	w.again("message", messages+"?a=b", hello, http.StatusConflict)
	w.again("message", "/api/route", hello, http.StatusConflict)
	w.again("", messages, hello, http.StatusBadRequest)
	w.again(strings.Repeat("k", 256), messages, hello, http.StatusBadRequest)
	w.again("too fast", messages, hello, http.StatusTooManyRequests)
	assert.Equal(t, "1", rows("idempotency_keys"), "a 429 frees its key")

	routine := w.routine("say Hello", "never")
	w.again("routine", "/api/routines/"+routine+"/run", nil, http.StatusAccepted)
	assert.Len(t, w.must("GET", "/api/routines/"+routine+"/history", nil).Fields["entries"], 1)
	w.again("nothing", "/api/agents/knowledge/hide", nil, http.StatusNoContent)

	file, large := "/api/bots/"+remoteCoworker+"/file?path=large.txt", strings.Repeat("x", 17<<20)
	w.again("file", file, large, http.StatusCreated)
	w.again("file", file, large+"y", http.StatusConflict)
	assert.Equal(t, 1, strings.Count(w.must("GET", "/api/bots/"+remoteCoworker+"/files", nil).Body, "large"))

	mine := w.again("token", "/api/tokens", object{"name": "Reports"}, http.StatusCreated)
	secret := mine[strings.LastIndex(mine, ":")+2 : strings.LastIndex(mine, `"`)]
	assert.NotContains(t, w.dump("-"), secret)
	w.as(secret).again("token", "/api/tokens", object{"name": "Reports"}, http.StatusForbidden)

	group := object{"agentIds": []string{remoteCoworker}}
	first := w.again("channel", "/api/channels", group, http.StatusCreated)
	colleague := w.person("colleague@first.test", "user")
	assert.NotEqual(t, first, colleague.again("channel", "/api/channels", group, http.StatusCreated))
	w.value("UPDATE idempotency_keys SET expires_at = now() RETURNING id")
	assert.NotEqual(t, first, w.again("channel", "/api/channels", group, http.StatusCreated), "a key lasts a day")
}

func TestARetryOfACallBackDoesNotActAgain(t *testing.T) {
	t.Parallel()
	w := startWorld(newServer(t))
	c := call{method: "POST", path: "/api/agent-tools/call"}
	apiSamples["POST /api/agent-tools/call"](w, &c)
	c.header.Set("Idempotency-Key", "call")
	_, first := w.send(c)
	response, second := w.send(c)
	assert.Equal(t, first, second)
	assert.Equal(t, "true", response.Header.Get("Idempotent-Replayed"))
	calls := "SELECT count(*)::text FROM audit_events WHERE tool = 'mcp__notes__note' AND verdict = 'allow'"
	assert.Equal(t, "1", w.value(calls))
}

func TestARetryDoesNotActAgainAfterAHangUpOrACrash(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	a := f.add()
	b := f.add().as(a.token)
	var visits atomic.Int32
	arrived, proceed := make(chan struct{}, 9), make(chan struct{})
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			return
		}
		visits.Add(1)
		arrived <- struct{}{}
		select {
		case <-proceed:
			fmt.Fprint(w, "<title>Ordered</title>")
		case <-r.Context().Done():
		}
	}))
	tool, args := "/api/bots/"+remoteCoworker+"/tools/computer_navigate", fmt.Sprintf(`{"url": %q}`, site)
	// abandon has a call reach the site through the first replica, and hangs up.
	abandon := func(key string) {
		ctx, hangUp := context.WithCancel(t.Context())
		defer hangUp()
		request, err := http.NewRequestWithContext(ctx, "POST", a.url+tool, strings.NewReader(args))
		require.NoError(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + a.token}, "Idempotency-Key": {key}}
		ended := make(chan error, 1)
		go func() {
			_, err := http.DefaultClient.Do(request)
			ended <- err
		}()
		select {
		case <-arrived:
		case err := <-ended:
			require.FailNow(t, "the call ended before it reached the site", err)
		}
		hangUp()
		require.ErrorIs(t, <-ended, context.Canceled)
	}

	abandon("hang-up")
	b.again("hang-up", tool, `{"url": "about:blank"}`, http.StatusConflict)
	go func() { proceed <- struct{}{} }()
	answer := b.again("hang-up", tool, args, http.StatusOK)
	assert.Contains(t, answer, "Ordered")

	abandon("crash")
	a.signal(syscall.SIGKILL)
	assert.Contains(t, b.again("crash", tool, args, http.StatusBadGateway), `"outcomeUnknown":true`)
	restarted := f.add().as(a.token)
	assert.Equal(t, answer, restarted.again("hang-up", tool, args, http.StatusOK))
	restarted.again("crash", tool, args, http.StatusBadGateway)
	assert.EqualValues(t, 2, visits.Load())
}
