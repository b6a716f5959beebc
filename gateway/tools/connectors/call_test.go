package connectors

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"openbot/gateway/base/calls"
	"openbot/gateway/tools/connectors/mcptest"
)

func closeLinks(http.ResponseWriter, mcptest.Request) { panic(http.ErrAbortHandler) }

func stream(events string) mcptest.Fault {
	return func(w http.ResponseWriter, _ mcptest.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, events)
	}
}

func TestAFailedWriteIsNeverSentAgainAndTheNextCallWorks(t *testing.T) {
	t.Parallel()
	w, server := withNotes(t)
	huge := strings.Repeat("x", maxAnswer)
	for name, c := range map[string]struct {
		fault  mcptest.Fault
		status calls.Status
		says   string
	}{
		"503": {
			mcptest.Status(503), calls.Unknown, "503 Service Unavailable. It may or may not have happened",
		},
		"hung up":        {closeLinks, calls.Unknown, "was not repeated"},
		"empty stream":   {stream(": nothing\n\n"), calls.Unknown, "was not repeated"},
		"not JSON":       {mcptest.Answer("<html>"), calls.Unknown, "was not repeated"},
		"too large":      {mcptest.Says(huge), calls.Unknown, "limit of 16 MiB"},
		"a large stream": {stream("data: " + huge + "\n\n"), calls.Unknown, "limit of 16 MiB"},
		"429":            {mcptest.Status(429), calls.Failed, "nothing was done"},
		"forgotten":      {mcptest.Status(404), calls.Failed, "did not run this"},
		"protocol error": {
			mcptest.Answer(`"error":{"code":-32602,"message":"no a private thought"}`),
			calls.Failed, `"text":"no a private thought"`,
		},
		"tool error": {
			mcptest.Answer(`"result":{"isError":true,"content":[{"type":"text","text":"a private thought?"}]}`),
			calls.Failed, `"text":"a private thought?"`,
		},
	} {
		before := len(server.Received("tools/call"))
		server.Next("tools/call", c.fault)
		assert.Contains(t, string(w.note(c.status).Body), c.says, name)
		assert.Len(t, server.Received("tools/call"), before+1, name)
		w.note(calls.Done)
	}
	assert.Len(t, w.auditEvents("mcp.call_failed"), 10)
	assert.NotContains(t, fmt.Sprint(w.auditEvents("")), "private thought")
}

func TestAReadIsTriedOnceMore(t *testing.T) {
	t.Parallel()
	w, server := withNotes(t)
	w.markRead("note")
	server.Forget()
	w.note(calls.Done)
	server.Next("tools/call", mcptest.Status(503))
	w.note(calls.Done)
	server.Next("tools/call", closeLinks, mcptest.Status(503))
	assert.Contains(t, w.note(calls.Failed).Reason, "503")
	server.Next("tools/call", func(w http.ResponseWriter, _ mcptest.Request) {
		w.Header().Set("Retry-After", "30")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	assert.Contains(t, w.note(calls.Failed).Reason, "Retry-After: 30")
	assert.Len(t, server.Received("tools/call"), 7)
}

func TestAnIdleSessionIsTriedBeforeAWriteIsStakedOnIt(t *testing.T) {
	t.Parallel()
	w, server := withNotes(t)
	server.Forget()
	w.links[w.Servers()[0].keyFor("")].usedAt.Store(0)
	w.note(calls.Done)
	assert.Len(t, server.Received("tools/call"), 1)
}

func TestAServerThatIsDownKeepsItsGrants(t *testing.T) {
	t.Parallel()
	w, server := withNotes(t)
	server.Forget()
	server.Next("initialize", mcptest.Status(503), mcptest.Status(503), mcptest.Status(503))
	require.ErrorContains(t, w.Refresh(t.Context(), admin, "notes"), "503")
	assert.Contains(t, w.Servers()[0].Problem, "could not be listed: it answered 503")
	assert.Contains(t, w.note(calls.Failed).Reason, "could not be reached, so nothing was done")
	w.note(calls.Done)
}

func TestOddToolsDoNotSpoilAListing(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t), mcptest.New(t)
	long := strings.Repeat("files.search/é", 10)
	server.List(false, "null", `{"name":""}`, `{"name":"a\u0000b"}`,
		mcptest.Note, reworded, `{"name":"bare","description":"a\u0000"}`,
		`{"name":"`+long+`1","inputSchema":{"$ref":"#"}}`, `{"name":"`+long+`2","inputSchema":true}`)
	server.Next(http.MethodGet, mcptest.Silence)
	require.Len(t, w.add(Draft{ID: "notes", URL: server.URL}).Tools, 4)
	w.grant("note", "bare", long+"1", long+"2")
	names, _ := w.offered()
	require.Len(t, names, 5)
	for _, name := range names[:4] {
		assert.Regexp(t, `^mcp__notes__[A-Za-z0-9_-]{1,52}$`, name)
		w.expect(calls.Done, name, `{"text":"x"}`)
	}
}

func TestShutdownEndsThoughAServerAnswersNothing(t *testing.T) {
	t.Parallel()
	w, server := withNotes(t)
	server.Next("tools/call", mcptest.Silence)
	server.Next(http.MethodDelete, mcptest.Silence)
	ctx, stop := context.WithCancel(t.Context())
	results := make(chan calls.Result)
	go func() {
		results <- w.gateway.Do(ctx, calls.Request{Caller: w.caller, Tool: note, Args: json.RawMessage(`{"text":"x"}`)})
	}()
	w.eventually(func() bool { return len(server.Received("tools/call")) == 1 })
	stop()
	assert.Contains(t, (<-results).Reason, "may have taken effect")

	w.Close()
	require.Error(t, w.life.Err())
	assert.Contains(t, w.note(calls.Failed).Reason, "shutting down")
}

func TestCallsAtOnceShareOneSession(t *testing.T) {
	t.Parallel()
	w, server := withNotes(t)
	var group errgroup.Group
	for i := range 20 {
		group.Go(func() error {
			result := w.gateway.Do(t.Context(), calls.Request{
				Caller: w.caller, Tool: note, Args: fmt.Appendf(nil, `{"text":"call %d."}`, i),
			})
			assert.Contains(t, string(result.Body), fmt.Sprintf("call %d.", i))
			return nil
		})
	}
	require.NoError(t, group.Wait())
	assert.Len(t, server.Received("initialize"), 1)
}

func TestALongResultIsReadInPartsWithoutCallingAgain(t *testing.T) {
	t.Parallel()
	w, server := withNotes(t)
	long := strings.Repeat("é \"quoted\"\n\x01<\u2028", 4000)
	server.Next("tools/call", mcptest.Says(long), mcptest.Says(" "))
	first := w.note(calls.Done)
	part := func(n int) string { return fmt.Sprintf(`{"resultId":%q,"part":%d}`, first.ResultID, n) }
	whole := first.Text
	for n := 2; n <= first.Parts; n++ {
		next := w.expect(calls.Done, partTool, part(n))
		assert.LessOrEqual(t, utf8.RuneCount(next.Body), 20_000)
		whole += next.Text
	}
	assert.Equal(t, long, whole)
	assert.Len(t, server.Received("tools/call"), 1)
	w.expect(calls.Invalid, partTool, part(first.Parts+1))
	w.as("ann").expect(calls.Invalid, partTool, part(2))

	assert.Contains(t, w.note(calls.Done).Text, "nothing was found")
	require.NoError(t, w.SetGrants(t.Context(), admin, w.Servers()[0], w.caller.Coworker, nil, []string{"note"}))
	w.expect(calls.Refused, partTool, part(2))
}

func TestANumberIsPassedOnExactlyOrNotAtAll(t *testing.T) {
	t.Parallel()
	w, _ := withNotes(t)
	assert.Contains(t, w.expect(calls.Done, note, `{"text":"","id":9007199254740991}`).Text, "9007199254740991")
	assert.Contains(t, w.expect(calls.Done, note, `{"text":"","ids":[1234567890123456789]}`).Text,
		"1234567890123456789")
	assert.Contains(t,
		w.expect(calls.Invalid, note, `{"text":"","ids":[12345678901234567890123]}`).Reason, "as a string")
}
