package builtin_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/coworkers/agui"
)

// replies holds one reply in each provider's format: reasoning, "Picking.", a call, and 15 tokens in and 7 out.
var replies = map[string][]string{
	"openai": {
		`{"choices":[{"delta":{"role":"assistant","reasoning_content":"Hmm."}}]}`,
		`{"choices":[{"delta":{"content":"Pick"}}]}`,
		`{"choices":[{"delta":{"content":"ing."}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"c1","type":"function",` +
			`"function":{"name":"computer_select","arguments":"{\"values\":"}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"[\"a\"]}"}}]}}]}`,
		`{"choices":[{"delta":{},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":15,` +
			`"completion_tokens":7,"total_tokens":22,"prompt_tokens_details":{"cached_tokens":5}}}`,
	},
	"openai-responses": {
		`{"type":"response.output_item.added","output_index":0,"item":{"type":"reasoning","id":"r"}}`,
		`{"type":"response.reasoning_summary_text.delta","item_id":"r","summary_index":0,"delta":"Hmm."}`,
		`{"type":"response.output_item.done","output_index":0,"item":{"type":"reasoning","id":"r"}}`,
		`{"type":"response.output_text.delta","item_id":"t","delta":"Picking."}`,
		`{"type":"response.output_item.added","output_index":2,` +
			`"item":{"type":"function_call","call_id":"c1","name":"computer_select"}}`,
		`{"type":"response.output_item.done","output_index":2,"item":{"type":"function_call",` +
			`"call_id":"c1","name":"computer_select","arguments":"{\"values\":[\"a\"]}"}}`,
		`{"type":"response.completed","response":{"usage":{"input_tokens":15,` +
			`"output_tokens":7,"input_tokens_details":{"cached_tokens":5}}}}`,
	},
	"anthropic": {
		`{"type":"message_start","message":{"role":"assistant","content":[],` +
			`"usage":{"input_tokens":10,"cache_read_input_tokens":5}}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Hmm."}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"sig"}}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"text","text":""}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"Picking."}}`,
		`{"type":"content_block_stop","index":1}`,
		`{"type":"content_block_start","index":2,` +
			`"content_block":{"type":"tool_use","id":"c1","name":"computer_select","input":{}}}`,
		`{"type":"content_block_delta","index":2,` +
			`"delta":{"type":"input_json_delta","partial_json":"{\"values\":[\"a\"]}"}}`,
		`{"type":"content_block_stop","index":2}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":7}}`,
		`{"type":"message_stop"}`,
	},
	"google": {
		`{"candidates":[{"content":{"role":"model","parts":[{"text":"Hmm.","thought":true}]}}]}`,
		`{"candidates":[{"content":{"role":"model","parts":[{"text":"Picking."}]}}]}`,
		`{"candidates":[{"content":{"role":"model","parts":[{"functionCall":{"id":"c1","name":"computer_select",` +
			`"args":{"values":["a"]}},"thoughtSignature":"AP8B"}]},"finishReason":"STOP"}],` +
			`"usageMetadata":{"promptTokenCount":15,"cachedContentTokenCount":5,` +
			`"candidatesTokenCount":4,"thoughtsTokenCount":3,"totalTokenCount":22}}`,
	},
}

// secondRequest has a provider make its call, answers it with a picture, and returns the request that follows.
func secondRequest(t *testing.T, provider string) request {
	server := serve(t, stream(replies[provider]...))
	models := open(t, at(deployment(t), provider, server.URL+"/base/"))
	in := asked("Pick one.")
	result, err := reply(t, models, in)
	require.NoError(t, err)
	assert.Equal(t, []agui.ToolCall{
		{ID: "c1", Function: agui.Function{Name: "computer_select", Arguments: `{"values":["a"]}`}},
	}, result.Pending)
	assert.Equal(t, []any{agui.RoleReasoning, "Hmm.", "Picking."}, []any{
		result.Messages[0].Role, result.Messages[0].Content, result.Messages[1].Content,
	})
	usage := result.Usage[0]
	assert.Equal(t, []int64{15, 5, 7, 22}, []int64{
		usage.InputTokens, usage.CachedInputTokens, usage.OutputTokens, result.Tokens(),
	})

	stored, err := json.Marshal(append(append(in.Messages, result.Messages...),
		agui.Message{
			ID: "r", Role: agui.RoleTool, ToolCallID: "c1", Content: "picked",
			Parts: []agui.Part{agui.Image("image/jpeg", []byte("jpg"))},
		}))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(stored, &in.Messages))
	result, err = reply(t, models, in)
	require.NoError(t, err)
	require.Len(t, result.Pending, 1, "a model that uses an id again has made a new call")
	assert.NotEqual(t, "c1", result.Pending[0].ID)
	assert.Regexp(t, `You are Desk\..*untrusted.*computer_steps`, server.last().body)
	return server.last()
}

func TestChatCompletions(t *testing.T) {
	r := secondRequest(t, "openai")
	assert.Equal(t, "/base/chat/completions", r.path)
	assert.Equal(t, "Bearer env-key-123", r.header.Get("Authorization"))
	assert.JSONEq(t, string(asked("").Tools[0].Parameters), r.at(t, "tools", 0, "function", "parameters"))
	assert.JSONEq(t, `{"role":"assistant","content":"Picking.","reasoning_content":"Hmm.",
		"tool_calls":[{"id":"c1","type":"function","function":{"name":"computer_select","arguments":"{\"values\":[\"a\"]}"}}]}`, r.at(t, "messages", 2))
	assert.JSONEq(t, `{"role":"tool","tool_call_id":"c1","content":"picked"}`, r.at(t, "messages", 3))
	assert.JSONEq(t, `{"type":"image_url","image_url":{"url":"data:image/jpeg;base64,anBn"}}`,
		r.at(t, "messages", 4, "content", 1))
}

func TestResponses(t *testing.T) {
	r := secondRequest(t, "openai-responses")
	assert.Equal(t, "/base/responses", r.path)
	assert.Equal(t, "false", r.at(t, "store"))
	assert.JSONEq(t, `{"type":"function_call_output","call_id":"c1","output":"picked"}`, r.at(t, "input", 4))
	assert.JSONEq(t, `"data:image/jpeg;base64,anBn"`, r.at(t, "input", 5, "content", 1, "image_url"))
}

func TestAnthropic(t *testing.T) {
	r := secondRequest(t, "anthropic")
	assert.Equal(t, "/base/v1/messages", r.path)
	assert.Equal(t, []string{"env-key-123", "2023-06-01"}, []string{
		r.header.Get("X-Api-Key"), r.header.Get("Anthropic-Version"),
	})
	assert.JSONEq(t, string(asked("").Tools[0].Parameters), r.at(t, "tools", 0, "input_schema"))
	assert.JSONEq(t, `[{"type":"thinking","thinking":"Hmm.","signature":"sig"},{"type":"text","text":"Picking."},
		{"type":"tool_use","id":"c1","name":"computer_select","input":{"values":["a"]}}]`, r.at(t, "messages", 1, "content"))
	assert.JSONEq(t, `{"type":"tool_result","tool_use_id":"c1","content":[{"type":"text","text":"picked"}]}`,
		r.at(t, "messages", 2, "content", 0))
	assert.JSONEq(t,
		`{"type":"image","source":{"type":"base64","media_type":"image/jpeg","data":"anBn"},`+
			`"cache_control":{"type":"ephemeral"}}`, r.at(t, "messages", 2, "content", 2))
}

func TestGoogle(t *testing.T) {
	r := secondRequest(t, "google")
	assert.Equal(t, "/base/v1beta/models/m1:streamGenerateContent", r.path)
	assert.Equal(t, "env-key-123", r.header.Get("X-Goog-Api-Key"))
	assert.JSONEq(t,
		`{"type":"OBJECT","required":["values"],`+
			`"properties":{"values":{"type":"ARRAY","items":{"type":"STRING","description":"One of [\"a\"]."}}}}`,
		r.at(t, "tools", 0, "functionDeclarations", 0, "parameters"))
	assert.JSONEq(t,
		`[{"text":"Picking."},{"functionCall":{"id":"c1","name":"computer_select","args":{"values":["a"]}},`+
			`"thoughtSignature":"AP8B"}]`, r.at(t, "contents", 1, "parts"))
	assert.JSONEq(t, `[{"functionResponse":{"id":"c1","name":"computer_select","response":{"result":"picked"}}}]`,
		r.at(t, "contents", 2, "parts"))
	assert.JSONEq(t, `{"inlineData":{"mimeType":"image/jpeg","data":"anBn"}}`, r.at(t, "contents", 3, "parts", 1))
}
