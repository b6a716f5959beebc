package agui_test

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
)

// runs are the middles of runs, with most kinds of event between them.
var runs = []list{
	slices.Concat(list{text("a", "Hi")}, call("c", "go", `{"n":1}`), call("old", "go", `{"n":2}`), list{
		answer("c"), answer("held"),
	}),
	{
		`TEXT_MESSAGE_START "messageId":"a","role":"user","metadata":{"k":"\u0000"}`,
		`TEXT_MESSAGE_CONTENT "messageId":"b","delta":"\ud83d"`,
		`TEXT_MESSAGE_CONTENT "messageId":"b","delta":"\ude00"`,
	},
	{
		`TOOL_CALL_CHUNK "toolCallId":"c","toolCallName":"go","delta":"{"`, `TOOL_CALL_CHUNK "delta":"}"`,
		`REASONING_ENCRYPTED_VALUE "subtype":"tool-call","entityId":"c","encryptedValue":"x"`,
	},
	{
		`STATE_SNAPSHOT "snapshot":{"a":[1,null]}`,
		`STATE_DELTA "delta":[{"op":"copy","from":"/a","path":"/a/-"},{"op":"test",` +
			`"path":"/a/1","value":null},{"op":"move","from":"/a","path":""}]`,
	},
	{
		`STATE_SNAPSHOT "snapshot":[null]`,
		`STATE_DELTA "delta":[{"op":"test","path":"","value":[null]},{"op":"replace",` +
			`"path":"","value":null},{"op":"add","path":"/0","value":1}]`,
	},
	{
		`STATE_SNAPSHOT "snapshot":{"":{"a":{}}}`, `STATE_DELTA "delta":[{"op":"copy","from":"","path":"//a/b"}]`,
		`STATE_DELTA "delta":[{"op":"move","from":"//","path":"//a/c"}]`,
	},
	{
		`ACTIVITY_SNAPSHOT "messageId":"p","activityType":"plan","content":{"a":1}`,
		`ACTIVITY_DELTA "messageId":"p","patch":[{"op":"remove","path":"/a"}]`,
	},
	{
		text("a", "x"),
		`MESSAGES_SNAPSHOT "messages":[{"id":"u","role":"user"},{"id":"b","role":"assistant",` +
			`"toolCalls":[{"id":"c","function":{"name":"go"}}]},{"id":"b","role":"tool","toolCallId":"c"}]`,
	},
	{
		`TOOL_CALL_RESULT "toolCallId":"held",` +
			`"content":[{"type":"text","text":"x"},{"type":"image","source":{"type":"data","value":"\u0000"}}]`,
	},
	slices.Concat(call("c", "pay", "{}"), list{
		`RUN_FINISHED "outcome":{"type":"interrupt","interrupts":[{"id":"i","toolCallId":"c","responseSchema":{}}]},` +
			`"usage":[{"inputTokens":7}]`,
	}),
	{`RUN_FINISHED "usage":[{"inputTokens":9223372036854775807},{"totalTokens":9}]`},
	{
		`CUSTOM "name":"on_interrupt","value":"{\"question\":\"Go?\"}"`,
		`THINKING_TEXT_MESSAGE_START`, `THINKING_TEXT_MESSAGE_CONTENT "delta":"Hm"`,
	},
	{`RUN_ERROR "message":"No"`},
}

// Any bytes read the same however they are cut, and give a history that can be stored and sent again,
// or a fault to show.
func FuzzStream(f *testing.F) {
	for _, run := range runs {
		f.Add(sse("RUN_STARTED") + sse(run...) + sse("RUN_FINISHED"))
	}
	f.Add("\uFEFF: ping\r\n\r\nevent: x\rdata:{\rdata: \"type\":\"RUN_FINISHED\"}\r\rdata: [DONE]\n\ndata: {")
	f.Fuzz(func(t *testing.T, body string) {
		require.Equal(t, transcribe(strings.NewReader(body)), transcribe(iotest.OneByteReader(strings.NewReader(body))))

		result, err := fold(earlier, agui.Read(strings.NewReader(body)))
		if err != nil {
			require.NotEqual(t, fault.Internal, fault.CodeOf(err), "%v", err)
			require.True(t, utf8.ValidString(err.Error()) && !strings.Contains(err.Error(), "\x00"), "%q", err)
		}
		requireSound(t, result, err)
		require.GreaterOrEqual(t, result.Tokens(), int64(0))
		for _, m := range result.Messages {
			require.NotContains(t, []agui.Role{agui.RoleUser, agui.RoleSystem, agui.RoleDeveloper}, m.Role)
			stored, err := json.Marshal(m)
			require.NoError(t, err)
			var again agui.Message
			require.NoError(t, json.Unmarshal(stored, &again), "%s", stored)
			require.Equal(t, m.Content, again.Content)
		}
	})
}

// transcribe is each event of a stream, and then its error.
func transcribe(stream io.Reader) (all []any) {
	for event, err := range agui.Read(stream) {
		all = append(all, event, err)
	}
	return all
}
