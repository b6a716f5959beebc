package builtin_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/builtin"
)

func mustReply(t *testing.T, models *builtin.Models, in agui.Input) agui.Result {
	result, err := reply(t, models, in)
	require.NoError(t, err)
	return result
}

func TestAnthropicIsToldToDropThinkingWhoseHistoryChanged(t *testing.T) {
	answer := stream(replies["anthropic"]...)
	unbound := status(400, "{\"error\":{\"message\":\"messages.1.content.0: Invalid `signature` in `thinking` block. "+
		"Remove the block, or set `thinking.block_binding.prefix_mismatch_behavior`.\"}}")
	server := serve(t, answer, unbound, answer, unbound, answer)
	config := at(deployment(t), "anthropic", server.URL)
	config.AnthropicWorkspace = "wrkspc_1"
	models := open(t, config)
	in := afterCall(t, models)
	for range 3 {
		mustReply(t, models, in)
	}
	seen := server.seen()
	assert.Equal(t, "wrkspc_1", seen[0].header.Get("Anthropic-Workspace-Id"))
	for _, r := range seen[2:4] {
		assert.JSONEq(t, `{"type":"adaptive","block_binding":{"prefix_mismatch_behavior":"drop_block"}}`,
			r.at(t, "thinking"))
		assert.Equal(t, "thinking-binding-controls-2026-08-01", r.header.Get("Anthropic-Beta"))
	}
	assert.NotContains(t, seen[4].body, `"thinking"`, "behind a proxy that drops the header, the thinking is left out")
	assert.Contains(t, seen[5].body, `"signature":"sig"`, "but only that once")
}

func TestAServerThatRefusesReasoningIsSentNoMore(t *testing.T) {
	answer := stream(replies["openai"]...)
	server := serve(t, answer,
		status(400, `{"error":{"message":"property 'reasoning_content' is unsupported"}}`), answer)
	models := open(t, at(deployment(t), "openai", server.URL))
	in := afterCall(t, models)
	mustReply(t, models, in)
	mustReply(t, models, in)
	require.Len(t, server.seen(), 4)
	assert.NotContains(t, server.seen()[2].body+server.seen()[3].body, "reasoning_content")
}

func TestAProxyThatWantsTheResponsesAPIGetsIt(t *testing.T) {
	server := serve(t, status(400, `{"error":{"message":"To use function tools, use /v1/responses."}}`),
		stream(replies["openai-responses"]...))
	models := open(t, at(deployment(t), "openai", server.URL))
	mustReply(t, models, afterCall(t, models))
	var paths []string
	for _, r := range server.seen() {
		paths = append(paths, r.path)
	}
	assert.Equal(t, []string{"/chat/completions", "/responses", "/responses"}, paths)
}

func TestOpenAIGetsItsPhaseBackAndCacheWritesAreCounted(t *testing.T) {
	events := slices.Insert(slices.Clone(replies["openai-responses"]), 4,
		`{"type":"response.output_item.done","item":{"type":"message","id":"t","phase":"commentary"}}`)
	last := len(events) - 1
	events[last] = strings.Replace(events[last], `"cached_tokens":5`, `"cached_tokens":5,"cache_write_tokens":8`, 1)
	server := serve(t, stream(events...))
	models := open(t, at(deployment(t), "openai-responses", server.URL))
	used := mustReply(t, models, afterCall(t, models)).Usage[0]
	assert.Equal(t, `"commentary"`, server.last().at(t, "input", 2, "phase"))
	assert.Equal(t, []int64{15, 5, 8}, []int64{used.InputTokens, used.CachedInputTokens, used.CacheWriteInputTokens})
}

func TestGooglesSignatureGoesBackInChatCompletions(t *testing.T) {
	const content = `{"google":{"thought_signature":"sig"}}`
	answer := stream(`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"not portable","type":"function",` +
		`"function":{"name":"computer_select","arguments":"{}"},"extra_content":` + content + `}]},` +
		`"finish_reason":"tool_calls"}]}`)
	server := serve(t, answer, answer, status(400, `[{"error":{"message":"missing a thought_signature"}}]`), answer)
	models := open(t, at(deployment(t), "openai", server.URL))
	in := afterCall(t, models)
	mustReply(t, models, in)
	assert.JSONEq(t, content, server.last().at(t, "messages", 2, "tool_calls", 0, "extra_content"))

	in.Model = "another"
	mustReply(t, models, in)
	assert.NotContains(t, server.seen()[2].body, "extra_content")
	assert.Contains(t, server.last().body, `"thought_signature":"skip_thought_signature_validator"`)
}

func TestClaudeGetsCacheMarksThroughOpenRouter(t *testing.T) {
	server := serve(t, stream(replies["openai"]...))
	models := chosen(t, builtin.Choice{Provider: "openrouter", BaseURL: server.URL, Model: "anthropic/claude"})
	in := afterCall(t, models)
	mustReply(t, models, in)
	for _, message := range []int{0, 3} {
		assert.JSONEq(t, `{"type":"ephemeral"}`,
			server.last().at(t, "messages", message, "content", 0, "cache_control"))
	}
	in.Model = "x-ai/grok"
	mustReply(t, models, in)
	assert.NotContains(t, server.last().body, "cache_control")
}

func TestTooLongInsideAStreamIsTriedAgainShorter(t *testing.T) {
	config := deployment(t)
	const said = `{"code":"context_length_exceeded","message":"Your input exceeds the context window."}`
	for _, c := range []struct{ provider, event string }{
		{"openai", `{"error":` + said + `}`},
		{"openai-responses", `{"type":"error","error":` + said + `}`},
		{"openai-responses", `{"type":"response.failed","response":{"error":` + said + `}}`},
		{"anthropic", `{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long"}}`},
	} {
		server := serve(t, stream(c.event), stream(replies[c.provider]...))
		mustReply(t, open(t, at(config, c.provider, server.URL)), worked(asked("Hi"), 100))
		assert.Less(t, len(server.last().body), len(server.seen()[0].body), c.event)
	}
}

func TestAnthropicGetsASchemasDefinitionsAndNoOldTuple(t *testing.T) {
	server := serve(t, stream(replies["anthropic"]...))
	in := asked("Hi")
	in.Tools[0].Parameters = json.RawMessage(`{"properties":{"at":{"$ref":"#/$defs/point"}},
		"$defs":{"point":{"type":"array","items":[{"type":"number"}],"additionalItems":false}}}`)
	mustReply(t, open(t, at(deployment(t), "anthropic", server.URL)), in)
	assert.JSONEq(t, `{"point":{"type":"array","prefixItems":[{"type":"number"}],"items":{},"maxItems":1}}`,
		server.last().at(t, "tools", 0, "input_schema", "$defs"))
}

func TestAModelThatFailsOnAResultFailsTheTest(t *testing.T) {
	call := strings.ReplaceAll(strings.Join(replies["openai"], "\n"), "computer_select", "check_connection")
	server := serve(t, stream(strings.Split(call, "\n")...), status(http.StatusInternalServerError, "bad template"))
	choice := builtin.Choice{Provider: "compatible", BaseURL: server.URL, Model: "m"}
	err := open(t, deployment(t)).Test(t.Context(), choice)
	assert.ErrorContains(t, err, "failed when it got the result")
	assert.Len(t, server.seen(), 3, "a test does not keep a person waiting for six retries")
}
