package builtin_test

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/coworkers/agui"
)

const googleSaysDone = `{"candidates":[{"content":{"role":"model","parts":[{"text":"Done."}]},` +
	`"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":1,"totalTokenCount":2}}`

func TestGoogleCarriesOnFromAnotherModelsCall(t *testing.T) {
	v := serve(t,
		status(http.StatusBadRequest,
			`{"error":{"message":"Function call is missing a thought_signature in functionCall parts."}}`),
		stream(googleSaysDone))
	in := asked("Pick.")
	in.Messages = append(in.Messages,
		agui.Message{
			ID: "a", Role: agui.RoleAssistant, Content: "Picking.",
			ToolCalls: []agui.ToolCall{{ID: "c1", Function: agui.Function{Name: "computer_select", Arguments: "{}"}}},
		},
		agui.Message{ID: "r", Role: agui.RoleTool, ToolCallID: "c1", Content: "picked"})
	_, err := reply(t, open(t, at(deployment(t), "google", v.URL)), in)
	require.NoError(t, err)
	assert.NotContains(t, v.seen()[0].body, "thoughtSignature")
	assert.Equal(t, `"`+base64.StdEncoding.EncodeToString([]byte("skip_thought_signature_validator"))+`"`,
		v.last().at(t, "contents", 1, "parts", 1, "thoughtSignature"))
}

func TestGoogleLearnsTheTypesBehindChoicesAndReferences(t *testing.T) {
	v := serve(t, stream(googleSaysDone))
	in := asked("Pick.")
	in.Tools[0].Parameters = json.RawMessage(`{"type":"object","$defs":{"Place":{"type":"object","properties":{"floor":{"type":"number"}}},"Loop":{"$ref":"#/$defs/Loop"}},
		"properties":{"limit":{"description":"At most.","anyOf":[{"type":"null"},{"type":"integer"}]},"place":{"$ref":"#/$defs/Place"},"loop":{"$ref":"#/$defs/Loop"}}}`)
	_, err := reply(t, open(t, at(deployment(t), "google", v.URL)), in)
	require.NoError(t, err)
	assert.JSONEq(t,
		`{"limit":{"type":"INTEGER","description":"At most."},`+
			`"place":{"type":"OBJECT","properties":{"floor":{"type":"NUMBER"}}},"loop":{"type":"STRING"}}`,
		v.last().at(t, "tools", 0, "functionDeclarations", 0, "parameters", "properties"))
}
