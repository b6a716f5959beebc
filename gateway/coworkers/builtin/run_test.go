package builtin_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples/scripted/modeltest"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/builtin"
)

func TestFailuresInPlainWords(t *testing.T) {
	config := deployment(t)
	for provider, events := range replies {
		t.Run(provider, func(t *testing.T) {
			for want, answer := range map[string]http.HandlerFunc{
				"did not accept the key":           status(401, `{"error":{"message":"Incorrect key env-key-1**"}}`),
				"can replace it":                   status(400, `{"error":{"message":"API key not valid."}}`),
				`has no model "m1"`:                status(404, `{"error":"not found"}`),
				"no credit left":                   status(429, `{"error":{"code":"insufficient_quota"}}`),
				"is limiting how fast":             status(429, ``),
				"longer than the model can read":   status(400, `{"error":{"message":"prompt is too long"}}`),
				"(status 400). It said: bad [REDA": status(400, `{"message":"bad env-key-123"}`),
				"has no API at": func(w http.ResponseWriter, r *http.Request) {
					http.Redirect(w, r, "/other", http.StatusTemporaryRedirect)
				},
				"Could not reach": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
				"broke off":       stream(events[:len(events)-1]...),
			} {
				_, err := reply(t, open(t, at(config, provider, serve(t, answer).URL)), asked("Hi"))
				require.ErrorContains(t, err, want)
				assert.NotContains(t, err.Error(), "env-key")
				assert.Equal(t, fault.Unavailable, fault.CodeOf(err))
			}
		})
	}
}

func TestRateLimitsAreWaitedOut(t *testing.T) {
	config := deployment(t)
	for provider, events := range replies {
		server := serve(t, status(429, ""), status(529, ""), stream(events...))
		var shown []string
		for event, err := range open(t, at(config, provider, server.URL)).Run(t.Context(), asked("Hi")) {
			require.NoError(t, err, provider)
			if event.ActivityType == builtin.RetryActivity {
				shown = append(shown, fmt.Sprint(len(server.seen()), string(event.Content)))
			}
		}
		assert.Regexp(t,
			`^1.*is limiting how fast.*again in 0s \(1 of 6\).* 2.*is overloaded.*\(2 of 6\).* 2.*was busy`,
			strings.Join(shown, " "))
		assert.Equal(t, server.seen()[0].body, server.seen()[2].body)
	}
}

func TestFailuresInsideAStreamAreTriedAgain(t *testing.T) {
	config := deployment(t)
	for provider, first := range map[string]http.HandlerFunc{
		"anthropic": stream(replies["anthropic"][0],
			`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`),
		"google": stream(`{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}],` +
			`"usageMetadata":{"promptTokenCount":15,"totalTokenCount":15}}`),
	} {
		result, err := reply(t,
			open(t, at(config, provider, serve(t, first, stream(replies[provider]...)).URL)), asked("Hi"))
		require.NoError(t, err, provider)
		assert.Len(t, result.Pending, 1)
	}
}

func TestAWaitEndsWithItsTurnAndALongOneIsNotMade(t *testing.T) {
	config := deployment(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	server := serve(t, status(429, `{"error":{"details":[{"retryDelay":"100s"}]}}`),
		status(429, `{"error":{"details":[{"retryDelay":"4000s"}]}}`))
	models := open(t, at(config, "google", server.URL))
	var failure error
	var shown string
	for event, err := range models.Run(ctx, asked("Hi")) {
		failure, shown = err, shown+string(event.Content)
		if shown != "" {
			stop()
		}
	}
	assert.ErrorIs(t, failure, context.Canceled)
	assert.Contains(t, shown, "again in 1m40s")
	_, err := reply(t, models, asked("Hi"))
	assert.ErrorContains(t, err, "is limiting how fast")
	assert.Len(t, server.seen(), 2)
}

func TestAModelsRefusalInPlainWords(t *testing.T) {
	config := deployment(t)
	for _, c := range []struct {
		provider, want string
		events         []string
	}{
		{
			"openai", "declined to answer. It said: I will not.",
			[]string{
				`{"choices":[{"delta":{"refusal":"I will"}}]}`,
				`{"choices":[{"delta":{"refusal":" not."},"finish_reason":"stop"}]}`,
			},
		},
		{"openai-responses", "declined to answer. It said: I will not.",
			[]string{`{"type":"response.refusal.done","refusal":"I will not."}`,
				`{"type":"response.completed","response":{"output":[{"content":[{"refusal":"I will not."}]}]}}`}},
		{
			"anthropic", "under Anthropic's content rules",
			[]string{
				replies["anthropic"][0], `{"type":"message_delta","delta":{"stop_reason":"refusal"}}`,
				`{"type":"message_stop"}`,
			},
		},
		{"google", "under Google's content rules", []string{`{"candidates":[{"finishReason":"SAFETY"}]}`}},
		{"google", "would not read this request", []string{`{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}}`}},
	} {
		_, err := reply(t, open(t, at(config, c.provider, serve(t, stream(c.events...)).URL)), asked("Hi"))
		assert.ErrorContains(t, err, c.want)
	}
}

func TestMalformedArgumentsStillMakeACall(t *testing.T) {
	config := deployment(t)
	for _, provider := range []string{"openai", "openai-responses", "anthropic"} {
		var events []string
		for _, event := range replies[provider] {
			events = append(events, strings.Replace(event, `[\"a\"]}`, `[a`, 1))
		}
		result, err := reply(t, open(t, at(config, provider, serve(t, stream(events...)).URL)), asked("Hi"))
		if assert.NoError(t, err, provider) && assert.Len(t, result.Pending, 1, provider) {
			assert.Equal(t, `{"values":[a`, result.Pending[0].Function.Arguments,
				"the gateway answers it with what is wrong")
		}
	}
}

func TestASilentModelStalls(t *testing.T) {
	config := deployment(t)
	config.Stall = 100 * time.Millisecond
	for provider, events := range replies {
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			stream(events[0])(w, r)
			<-r.Context().Done()
		})
		_, err := reply(t, open(t, at(config, provider, server.URL)), asked("Hi"))
		assert.ErrorAs(t, err, new(*agui.StallError), provider)
	}
}

func TestLeavingARunHangsUp(t *testing.T) {
	gone := make(chan struct{})
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		stream(replies["openai"][:2]...)(w, r)
		<-r.Context().Done()
		close(gone)
	})
	for event, err := range open(t, at(deployment(t), "openai", server.URL)).Run(t.Context(), asked("Hi")) {
		require.NoError(t, err)
		if event.Delta != "" {
			break
		}
	}
	<-gone
}

func TestACallCutByTheOutputLimitIsNotMade(t *testing.T) {
	server := serve(t,
		stream(replies["openai"][3],
			`{"choices":[{"delta":{},"finish_reason":"length"}],`+
				`"usage":{"prompt_tokens":15,"completion_tokens":7,"total_tokens":22}}`))
	result, err := reply(t, open(t, at(deployment(t), "openai", server.URL)), asked("Hi"))
	assert.ErrorContains(t, err, "reached its limit for one answer")
	assert.Empty(t, result.Pending)
	assert.EqualValues(t, 22, result.Tokens())
}

// worked adds n calls to in, each with a result of 20,000 bytes and a picture.
func worked(in agui.Input, n int) agui.Input {
	for i := range n {
		id := fmt.Sprint("call", i)
		in.Messages = append(in.Messages,
			agui.Message{
				ID: "t" + id, Role: agui.RoleReasoning,
				Content: "another model's thought", EncryptedValueType: "openai/m0",
			},
			agui.Message{
				ID: "a" + id, Role: agui.RoleAssistant,
				ToolCalls: []agui.ToolCall{{ID: id, Function: agui.Function{Name: "computer_select"}}},
			},
			agui.Message{
				ID: "r" + id, Role: agui.RoleTool, ToolCallID: id, Content: strings.Repeat("x", 20_000) + id + "end",
				Parts: []agui.Part{agui.Image("image/png", []byte("png"))},
			})
	}
	return in
}

func TestAModelThatSeesNothingOrReadsLessIsAskedAgain(t *testing.T) {
	server := serve(t, status(500, `{"error":"this model takes no image"}`),
		status(400, `{"error":"exceeds the context size"}`), stream(replies["openai"]...))
	_, err := reply(t, open(t, at(deployment(t), "openai", server.URL)), worked(asked("Hi"), 100))
	require.NoError(t, err)
	seen := server.seen()
	require.Len(t, seen, 3)
	assert.Contains(t, seen[0].body, "data:image/png")
	assert.NotContains(t, seen[1].body, "data:image/png")
	assert.Less(t, len(seen[2].body), len(seen[1].body))
	assert.Contains(t, seen[2].body, "call99end")
	assert.NotContains(t, seen[0].body, "another model's thought")
}

func TestEachModelHasItsOwnContext(t *testing.T) {
	server := serve(t, stream(replies["anthropic"]...))
	models := open(t, at(deployment(t), "anthropic", server.URL))
	in := worked(asked("Hi"), 100)
	assert.ErrorContains(t, models.SetContext(t.Context(), admin, "small", 100), "from 4,000")
	require.NoError(t, models.SetContext(t.Context(), admin, "small", 8000))
	for model, want := range map[string][]string{"": {`"m1"`, "16000"}, "small": {`"small"`, "1000"}} {
		in.Model = model
		_, err := reply(t, models, in)
		require.NoError(t, err)
		sent := server.last()
		assert.Equal(t, want, []string{sent.at(t, "model"), sent.at(t, "max_tokens")})
		assert.Equal(t, model == "small", len(sent.body) < 28_000)
		assert.Equal(t, 3, strings.Count(sent.body, "cache_control"))
	}
}

func TestTheScriptedModelFollowsSteps(t *testing.T) {
	models := open(t, deployment(t))
	in := asked("open practice.test")
	_, err := reply(t, models, in)
	require.ErrorIs(t, err, builtin.ErrNoModel)

	require.NoError(t, models.Save(t.Context(), admin, builtin.Choice{
		Provider: "compatible", BaseURL: modeltest.Start(t, ""), Model: modeltest.Model,
	}))
	result, err := reply(t, models, in)
	require.NoError(t, err)
	require.Equal(t, agui.Function{Name: "computer_navigate", Arguments: `{"url":"http://practice.test"}`},
		result.Pending[0].Function)
	in.Messages = append(in.Messages, result.Messages[0], agui.Message{
		ID: "r", Role: agui.RoleTool, ToolCallID: result.Pending[0].ID, Content: `{"ok":true}`,
	})
	result, err = reply(t, models, in)
	require.NoError(t, err)
	assert.Contains(t, result.Messages[0].Content, "**Done.**")
	assert.Positive(t, result.Tokens())
}
