package agui_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
)

func run(t *testing.T, agent agui.Remote) (agui.Result, error) {
	return fold(agui.Input{}, agent.Run(t.Context(), agui.Input{}))
}

func TestInputOnTheWire(t *testing.T) {
	in := agui.Input{
		ThreadID: "t",
		RunID:    "r",
		Tools:    []agui.Tool{{Name: "go"}},
		Messages: []agui.Message{
			{ID: "1", Role: agui.RoleActivity, Activity: json.RawMessage(`{}`)},
			{
				ID: "2", Role: agui.RoleAssistant,
				ToolCalls: []agui.ToolCall{{ID: "c", Function: agui.Function{Name: "go", Arguments: `{"n":`}}},
			},
			{ID: "3", Role: agui.RoleTool, ToolCallID: "c", Error: "bad"},
			{ID: "4", Role: agui.RoleUser, Content: "See", Parts: []agui.Part{agui.Image("image/png", []byte("png"))}},
		},
	}
	_, err := fold(in, remote(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.Equal(t, "text/event-stream", r.Header.Get("Accept"))
		assert.JSONEq(t, `{"threadId":"t","runId":"r","protocolVersion":"1.0","context":[],"state":{},"forwardedProps":{},
			"tools":[{"name":"go","description":"","parameters":{"type":"object","properties":{}}}],
			"messages":[
				{"id":"2","role":"assistant","content":"","toolCalls":[{"id":"c","type":"function","function":{"name":"go","arguments":"{}"}}]},
				{"id":"3","role":"tool","toolCallId":"c","content":"bad","error":"bad"},
				{"id":"4","role":"user","content":[{"type":"text","text":"See"},{"type":"image","source":{"type":"data","value":"cG5n","mimeType":"image/png"}}]}]}`, string(body))
		send(w, r, sse("RUN_STARTED", "RUN_FINISHED"))
	}).Run(t.Context(), in))
	require.NoError(t, err)

	stored, err := json.Marshal(in.Messages)
	require.NoError(t, err)
	var back []agui.Message
	require.NoError(t, json.Unmarshal(stored, &back))
	assert.Equal(t, in.Messages, back)
}

func TestFailuresInPlainWords(t *testing.T) {
	status := func(code int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(code)
			_, _ = io.WriteString(w, body)
		}
	}
	for want, handler := range map[string]http.HandlerFunc{
		"401 Unauthorized. Check the key that is stored for this coworker. It said: bad key …": status(401,
			"bad key s3cret-key"),
		"404 Not Found. Check that the address is the AG-UI endpoint.": status(404, "<html>"),
		`It said: {"detail":"no"}`:                                     status(422, `{"detail":"no"}`),
		"the address that it redirects to":                             status(301, ""),
		`answered with "text/html; charset=`:                           status(200, "<html>Welcome</html>"),
		"Could not reach the agent": func(http.ResponseWriter, *http.Request) {
			panic(http.ErrAbortHandler)
		},
		"broke off": func(w http.ResponseWriter, r *http.Request) {
			send(w, r, sse("RUN_STARTED"))
			panic(http.ErrAbortHandler)
		},
	} {
		agent := remote(t, handler)
		agent.URL += "?token=s3cret-key"
		agent.Header = http.Header{"Authorization": {"Bearer s3cret-key"}}
		_, err := run(t, agent)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "s3cret")
		assert.NotContains(t, err.Error(), "%!")
		assert.Equal(t, fault.Unavailable, fault.CodeOf(err))
	}
}

func TestCredentialsStayOnTheirOrigin(t *testing.T) {
	second := remote(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("X-Key")+r.Header.Get("Authorization")+r.Header.Get("Referer"))
		send(w, r, sse("RUN_STARTED", "RUN_FINISHED"))
	})
	first := remote(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "one", r.Header.Get("X-Key"))
		to := "/moved"
		if r.URL.Path == to {
			to = second.URL
		}
		http.Redirect(w, r, to, http.StatusTemporaryRedirect)
	})
	first.Header = http.Header{"X-Key": {"one"}, "Authorization": {"two"}}
	_, err := run(t, first)
	assert.NoError(t, err)
}

func TestEventSize(t *testing.T) {
	room := agui.MaxEvent - len(`{"type":"RAW","event":""}`)
	_, err := run(t, serve(t, sse(`RAW "event":"`+strings.Repeat("x", room)+`"`, "RUN_FINISHED")))
	assert.NoError(t, err)
	for _, body := range []string{sse(`RAW "event":"` + strings.Repeat("x", room+1) + `"`),
		strings.Repeat("x", agui.MaxEvent+100), strings.Repeat("data: "+strings.Repeat("x", 1<<20)+"\n", 17)} {
		_, err = run(t, serve(t, body))
		assert.ErrorIs(t, err, agui.ErrEventTooLarge)
	}
}

func TestSilenceBeforeHeaders(t *testing.T) {
	agent := remote(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	agent.Stall = 20 * time.Millisecond
	_, err := run(t, agent)
	assert.Equal(t, &agui.StallError{Silence: agent.Stall}, err)
}

// paced is an agent that waits a gap before each chunk and then keeps the response open, on a test's own clock.
type paced struct {
	gap    time.Duration
	chunks []string
}

func (p paced) RoundTrip(req *http.Request) (*http.Response, error) {
	body, w := io.Pipe()
	context.AfterFunc(req.Context(), func() { w.CloseWithError(req.Context().Err()) })
	go func() {
		for _, chunk := range p.chunks {
			<-time.After(p.gap)
			_, _ = io.WriteString(w, chunk)
		}
	}()
	resp := httptest.NewRecorder().Result()
	resp.Body = body
	return resp, nil
}

func (p paced) remote() agui.Remote {
	return agui.Remote{Client: &http.Client{Transport: p}, URL: "http://agent.test", Stall: time.Minute}
}

func TestWatchdog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := sse("RUN_STARTED")
		whole := sse("RUN_FINISHED")
		_, err := run(t, paced{time.Second, list{started, ": ping\n\n"}}.remote())
		assert.Equal(t, &agui.StallError{Silence: time.Minute, Chunks: 2}, err)
		assert.Equal(t, fault.Unavailable, fault.CodeOf(err))

		_, err = run(t, paced{
			59 * time.Second, slices.Concat(list{started}, slices.Repeat(list{": ping\n\n"}, 100), list{whole}),
		}.remote())
		assert.NoError(t, err, "a long, active run goes on, and ends although the response stays open")

		for _, err := range (paced{0, list{started, whole}}).remote().Run(t.Context(), agui.Input{}) {
			assert.NoError(t, err, "a slow reader is not a silent agent")
			<-time.After(time.Hour)
		}

		ctx, stop := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, stop)
		_, err = fold(agui.Input{}, paced{0, list{started}}.remote().Run(ctx, agui.Input{}))
		assert.Equal(t, context.Canceled, err)
	})
}

func BenchmarkInputOf1000Messages(b *testing.B) {
	in := agui.Input{Messages: slices.Repeat([]agui.Message{
		{
			ID: "a", Role: agui.RoleAssistant,
			ToolCalls: []agui.ToolCall{{ID: "c", Function: agui.Function{Name: "go", Arguments: `{"ref":"e12"}`}}},
		},
		{ID: "r", Role: agui.RoleTool, ToolCallID: "c", Content: strings.Repeat("Some text of a page. ", 100)},
	}, 500)}
	for b.Loop() {
		_, err := in.MarshalJSON()
		require.NoError(b, err)
	}
}
