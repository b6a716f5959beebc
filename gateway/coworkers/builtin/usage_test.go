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

	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/coworkers/usage"
)

// hundredTokens is a chunk of an answer, with 400 characters of prose.
var hundredTokens = `{"choices":[{"delta":{"content":"` + strings.Repeat("the ", 100) + `"}}]}`

func TestWhatTheProviderDoesNotCountIsEstimated(t *testing.T) {
	config := deployment(t)
	const stop = `{"choices":[{"delta":{},"finish_reason":"stop"}]`
	for name, answer := range map[string]http.HandlerFunc{
		"no usage":    stream(hundredTokens, stop+`}`),
		"zeros":       stream(hundredTokens, stop+`,"usage":{"prompt_tokens":0,"completion_tokens":0,"total_tokens":0}}`),
		"input alone": stream(hundredTokens, stop+`,"usage":{"prompt_tokens":2000,"total_tokens":2000}}`),
		"broken off":  stream(hundredTokens),
	} {
		models := open(t, at(config, "openai", serve(t, answer).URL))
		result, _ := reply(t, models, asked(strings.Repeat("the ", 1000)))
		require.Len(t, result.Usage, 1, name)
		assert.True(t, result.Usage[0].Estimated, name)
		assert.Greater(t, result.Usage[0].InputTokens, int64(1000), name)
		assert.EqualValues(t, 100, result.Usage[0].OutputTokens, name)
	}

	busy := serve(t, status(http.StatusTooManyRequests, `{}`), stream(replies["openai"]...))
	result, err := reply(t, open(t, at(config, "openai", busy.URL)), asked("Hi"))
	require.NoError(t, err)
	require.Len(t, result.Usage, 1, "a refused request costs nothing")
	assert.False(t, result.Usage[0].Estimated)
}

func TestGooglesRunningTotalsAreNotAddedUp(t *testing.T) {
	const chunk = `{"candidates":[{"content":{"role":"model","parts":[{"text":"Word. "}]}%s}],
		"usageMetadata":{"promptTokenCount":15,"candidatesTokenCount":%d,"thoughtsTokenCount":3,"totalTokenCount":%d}}`
	line := strings.ReplaceAll(chunk, "\n", "")
	server := serve(t, stream(fmt.Sprintf(line, "", 2, 20), fmt.Sprintf(line, `,"finishReason":"STOP"`, 4, 22)))
	result, err := reply(t, open(t, at(deployment(t), "google", server.URL)), asked("Hi"))
	require.NoError(t, err)
	assert.EqualValues(t, 22, result.Tokens())
}

func TestAStoppedOrAbandonedAnswerIsCounted(t *testing.T) {
	endless := serve(t, func(w http.ResponseWriter, r *http.Request) {
		stream(hundredTokens)(w, r)
		<-r.Context().Done()
	})
	config := at(deployment(t), "openai", endless.URL)
	models := open(t, config)

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var used []agui.Usage
	for event := range models.Run(ctx, asked("Hi")) { //nolint:errcheck // it ends with the cancellation
		used = append(used, event.Usage...)
		if event.Delta != "" {
			stop()
		}
	}
	require.Len(t, used, 1)
	assert.True(t, used[0].Estimated)
	assert.EqualValues(t, 100, used[0].OutputTokens)

	for event, err := range models.Run(t.Context(), asked("Hi")) {
		require.NoError(t, err)
		if event.Delta != "" {
			break
		}
	}
	report, err := usage.Service{Store: config.Store}.Report(t.Context(), time.Now())
	require.NoError(t, err)
	assert.EqualValues(t, 1, report.Total.EstimatedCalls)
	assert.EqualValues(t, 100, report.Total.Output)
}

func TestACapOfZeroStopsAllCalls(t *testing.T) {
	server := serve(t, stream(replies["openai"]...))
	config := at(deployment(t), "openai", server.URL)
	models := open(t, config)
	book := usage.Service{Store: config.Store, Audit: config.Audit}
	for _, limit := range [][2]*float64{{new(0.0), nil}, {nil, new(0.0)}, {new(1e6), new(0.0)}} {
		require.NoError(t, book.SetCap(t.Context(), admin, limit[0], limit[1]))
		_, err := reply(t, models, asked("Hi"))
		assert.ErrorContains(t, err, "cap on model use is 0")
		err = models.Test(t.Context(), builtin.Choice{Provider: "openai", Model: "m1"})
		assert.ErrorContains(t, err, "cap on model use is 0")
	}
	assert.Empty(t, server.seen())

	require.NoError(t, book.RemoveCap(t.Context(), admin))
	_, err := reply(t, models, asked("Hi"))
	assert.NoError(t, err)
}
