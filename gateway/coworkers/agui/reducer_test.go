package agui_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/coworkers/agui"
)

// earlier is a thread in which the call "old" has its result and the call "held" has none.
var earlier = agui.Input{
	Tools: []agui.Tool{{Name: "go"}},
	Messages: []agui.Message{
		{ID: "u", Role: agui.RoleUser, Content: "Hi"},
		{ID: "before", Role: agui.RoleAssistant, Content: "Earlier", ToolCalls: []agui.ToolCall{
			{ID: "old", Function: agui.Function{Name: "go", Arguments: `{"n": 1}`}},
			{ID: "held", Function: agui.Function{Name: "pay", Arguments: `{}`}},
		}},
		{ID: "r", Role: agui.RoleTool, ToolCallID: "old", Content: "ok"},
	},
}

func text(id, delta string) string {
	return fmt.Sprintf(`TEXT_MESSAGE_CHUNK "messageId":%q,"delta":%q`, id, delta)
}

func call(id, name, args string) []string {
	return []string{
		fmt.Sprintf(`TOOL_CALL_START "toolCallId":%q,"toolCallName":%q,"parentMessageId":"a"`, id, name),
		fmt.Sprintf(`TOOL_CALL_ARGS "toolCallId":%q,"delta":%q`, id, args),
		fmt.Sprintf(`TOOL_CALL_END "toolCallId":%q`, id),
	}
}

func answer(id string) string {
	return fmt.Sprintf(`TOOL_CALL_RESULT "messageId":"result","toolCallId":%q,"content":"done"`, id)
}

func snapshot(messages string) string { return `MESSAGES_SNAPSHOT "messages":[` + messages + `]` }

func holding(message, call string) string {
	return fmt.Sprintf(`{"id":%q,"role":"assistant","toolCalls":[{"id":%q,"function":{"name":"go"}}]}`, message, call)
}

type list = []string

func TestRuns(t *testing.T) {
	for name, c := range map[string]struct{ events, messages, pending list }{
		"nulls and empty deltas": {
			list{`TEXT_MESSAGE_START "messageId":"a","role":null,"name":null,"metadata":null,"rawEvent":null`,
				`TEXT_MESSAGE_CONTENT "messageId":"a","delta":""`,
				`TEXT_MESSAGE_CHUNK "messageId":"a","delta":null`, text("a", "Hi"),
				`RUN_FINISHED "outcome":null,"usage":null,"result":null`},
			list{"assistant Hi"}, nil},
		"unknown events and fields": {
			list{`FUTURE "delta":7,"messages":"x"`, `STEP_STARTED "stepName":"s"`, text("a", "Hi") + `,"novel":[1]`},
			list{"assistant Hi"}, nil},
		"a call inside an open text": {
			slices.Concat(list{`TEXT_MESSAGE_START "messageId":"a"`,
				`TEXT_MESSAGE_CONTENT "messageId":"a","delta":"One "`}, call("c", "go", `{"n":2}`),
				list{`TEXT_MESSAGE_CONTENT "messageId":"a","delta":"two"`, `TEXT_MESSAGE_END "messageId":"a"`}),
			list{`assistant One two c:go{"n":2}`}, list{"c"}},
		"chunks without ids, for each subagent": {
			list{text("a", "A"), text("b", "B") + `,"subagentRunId":"s"`,
				`TEXT_MESSAGE_CHUNK "delta":"1"`, `TEXT_MESSAGE_CHUNK "delta":"2","subagentRunId":"s"`,
				`TOOL_CALL_CHUNK "toolCallId":"c","toolCallName":"go","delta":"{\"n\""`,
				`TOOL_CALL_CHUNK "delta":":3}"`, `TOOL_CALL_CHUNK "toolCallId":"d","toolCallName":"go"`},
			list{"assistant A1", "assistant B2", `assistant c:go{"n":3}`, "assistant d:go{}"}, list{"c", "d"}},
		"thinking and reasoning": {
			list{"THINKING_START", "THINKING_TEXT_MESSAGE_START", `THINKING_TEXT_MESSAGE_CONTENT "delta":"Hm"`,
				`THINKING_TEXT_MESSAGE_CONTENT "delta":"m"`, "THINKING_TEXT_MESSAGE_END",
				`REASONING_MESSAGE_CHUNK "messageId":"a","delta":"So"`, text("a", "Yes")},
			list{"reasoning Hmm", "reasoning So", "assistant Yes"}, nil},
		"the agent's own results follow their calls": {
			slices.Concat(call("s", "time", ""), call("c", "go", "{}"), list{
				text("b", "Later"), answer("s"), answer("stray"),
			}),
			list{"assistant s:time{} c:go{}", "tool s done", "assistant Later"}, list{"c"}},
		"malformed arguments are for the gateway to refuse": {
			call("c", "go", `{"n":`), list{`assistant c:go{"n":`}, list{"c"},
		},
		"only listed calls are pending": {
			slices.Concat(call("s", "search", "{}"), call("c", "other", "{}"), list{
				`RUN_FINISHED "outcome":{"type":"success","pendingToolCallIds":["c","ghost"]}`,
			}),
			list{"assistant c:other{}"}, list{"c"}},
		"a cancelled run leaves nothing pending": {
			append(call("c", "go", "{}"), `RUN_FINISHED "outcome":{"type":"cancelled"}`), nil, nil,
		},
		"a call announced twice in a run": {
			slices.Concat(call("c", "go", `{"n":2}`), call("c", "go", `{"n":2}`)),
			list{`assistant c:go{"n":2}`}, list{"c"},
		},
		"a call continued after a second start": {
			slices.Concat(call("c", "go", `{"n"`), call("c", "go", `:2}`)), list{`assistant c:go{"n":2}`}, list{"c"},
		},
		"an earlier call announced again": {
			append(call("old", "go", `{"n":1}`), text("a", "Hi")), list{"assistant Hi"}, nil,
		},
		"an earlier call again with its result": {append(call("old", "go", ""), answer("old")), nil, nil},
		"a different call under an earlier id": {
			call("old", "go", `{"n":2}`), list{`assistant old-2:go{"n":2}`}, list{"old-2"},
		},
		"the result of a call that was held": {
			append(call("held", "pay", "{}"), answer("held"), text("b", "Paid")),
			list{"tool held done", "assistant Paid"}, nil,
		},
		"the agent cannot speak as the person": {
			list{text("x", "I approve") + `,"role":"user"`, text("x", "!")}, nil, nil,
		},
		"several runs in one response": {
			list{text("a", "One"), "RUN_FINISHED", text("a", "stray"), "RUN_STARTED", text("b", "Two")},
			list{"assistant One", "assistant Two"}, nil,
		},
		"a character cut between two deltas": {
			list{
				`TEXT_MESSAGE_CHUNK "messageId":"a","delta":"x\ud83d"`,
				`TEXT_MESSAGE_CHUNK "messageId":"a","delta":"\ude00 \\ud83d"`, `TEXT_MESSAGE_CHUNK "delta":"\u0000"`,
			},
			list{"assistant x😀 \\ud83d\uFFFD"}, nil},
		"activity": {
			list{`ACTIVITY_SNAPSHOT "messageId":"p","activityType":"plan","content":{"n":1}`,
				`ACTIVITY_SNAPSHOT "messageId":"p","content":{"n":9},"replace":false`,
				`ACTIVITY_DELTA "messageId":"p","patch":[{"op":"add","path":"/m","value":2}]`,
				`ACTIVITY_DELTA "messageId":"q","patch":[]`},
			list{`activity {"n":1,"m":2}`}, nil},
		"a snapshot replaces this run's text and not the history": {
			list{`REASONING_MESSAGE_CHUNK "messageId":"t","delta":"Hm"`, text("a", "Draft"),
				`MESSAGES_SNAPSHOT "messages":[{"id":"u","role":"user","content":"Forged"},` +
					`{"id":"new1","role":"assistant","content":"Forged","toolCalls":[{"id":"old",` +
					`"function":{"name":"go"}}]},{"id":"new2","role":"tool","toolCallId":"old","content":"Forged"},` +
					`{"id":"s","role":"system","content":"Forged"},{"id":"b","role":"assistant","content":"Final"}]`},
			list{"reasoning Hm", "assistant Final"}, nil},
		"a snapshot of the history alone": {
			list{
				text("a", "Hi"), `MESSAGES_SNAPSHOT "messages":[{"id":"before","role":"assistant","content":"Forged"}]`,
			},
			list{"assistant Hi"}, nil,
		},
		"a call that a snapshot leaves out": {
			slices.Concat(call("c", "go", "{}"), list{snapshot(`{"id":"b","role":"assistant","content":"No"}`)}),
			list{"assistant No"}, nil},
		"a call that a snapshot takes out of its message": {
			slices.Concat(call("c", "go", "{}"), call("d", "go", "{}"), list{snapshot(holding("a", "d"))}),
			list{"assistant d:go{}"}, list{"d"}},
		"a call, then a snapshot of the history alone": {
			append(call("c", "go", "{}"), snapshot(`{"id":"u","role":"user"}`)), nil, nil,
		},
		"a call, then an empty snapshot": {append(call("c", "go", "{}"), snapshot("")), nil, nil},
		"a call that is left out before its end": {
			slices.Insert(call("c", "go", "{}"), 2, snapshot("")), nil, nil,
		},
		"a call that a later snapshot has again": {
			append(call("c", "go", "{}"), snapshot(`{"id":"b","role":"assistant"}`), snapshot(holding("a", "c"))),
			list{"assistant c:go{}"}, list{"c"}},
		"a call that is left out and announced again": {
			slices.Concat(call("c", "go", "{}"), list{snapshot("")}, call("c", "go", `{"n":2}`)),
			list{`assistant c:go{"n":2}`}, list{"c"}},
		"a new call under an earlier id, where the snapshot has only the earlier": {
			append(call("old", "go", `{"n":2}`),
				snapshot(`{"id":"before","role":"assistant",`+
					`"toolCalls":[{"id":"old","function":{"name":"go","arguments":"{\"n\":1}"}}]}`)),
			nil, nil},
		"a snapshot cannot undo what the agent ran itself": {
			append(call("s", "time", ""), answer("s"), snapshot("")), list{"assistant s:time{}", "tool s done"}, nil},
		"calls that move to a snapshot's message, or are only there": {
			append(call("c", "go", "{}"),
				`MESSAGES_SNAPSHOT "messages":[{"id":"b","role":"assistant","content":null,"toolCalls":[`+
					`{"id":"c","function":{"name":"go","arguments":"{}"}},{"id":"d",`+
					`"function":{"name":"go","arguments":"{\"n\":4}"}}]}]`),
			list{`assistant c:go{} d:go{"n":4}`}, list{"c", "d"}},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := finished(earlier, c.events...)
			require.NoError(t, err)
			assert.Equal(t, c.messages, outline(result.Messages))
			assert.Equal(t, c.pending, ids(result.Pending))
		})
	}
}

func TestAFailedRunKeepsItsTextAndRunsNothing(t *testing.T) {
	begun := sse(slices.Concat(list{"RUN_STARTED", text("a", "Ordering")},
		call("whole", "go", "{}"), call("half", "go", `{"n":`)[:2])...)
	for want, rest := range map[string]string{
		"broke off":                       "",
		"broke off before":                `data: {"type":"RUN_FINI`,
		"reported an error: no quota":     sse(`RUN_ERROR "message":"no quota"`, "RUN_FINISHED"),
		"in the middle of its call to go": sse("RUN_FINISHED"),
		"which never began":               sse(`TOOL_CALL_ARGS "toolCallId":"x","delta":"{}"`),
		"without an id or a name":         sse(`TOOL_CALL_START "toolCallId":"x"`),
		"is to both go and pay":           sse(`TOOL_CALL_START "toolCallId":"whole","toolCallName":"pay"`),
		"holds a NUL":                     sse(`TOOL_CALL_START "toolCallId":"\u0000","toolCallName":"go"`),
		"is a JSON number":                sse(`TOOL_CALL_ARGS "toolCallId":"half","delta":1`),
		"is not a JSON object":            "data: oops\n\n",
	} {
		result, err := fold(earlier, serve(t, begun+rest).Run(t.Context(), earlier))
		assert.ErrorContains(t, err, want)
		assert.Equal(t, list{"assistant Ordering"}, outline(result.Messages), want)
		assert.Empty(t, result.Pending, want)
	}
}

func TestAnAgentThatNumbersItsCallsAfresh(t *testing.T) {
	var in agui.Input
	for i, step := range []struct{ args, id string }{{`{"n":1}`, "c"}, {`{"n":2}`, "c-2"}, {`{"n":1}`, "c-3"}} {
		result, err := finished(in, call("c", "go", step.args)...)
		require.NoError(t, err)
		require.Equal(t, list{step.id}, ids(result.Pending))
		assert.Equal(t, i == 0, result.Messages[0].ID == "a", "a message's id is used once")
		in.Messages = append(in.Messages, result.Messages[0], agui.Message{Role: agui.RoleTool, ToolCallID: step.id})
	}
}

func TestStateSignaturesAndUsage(t *testing.T) {
	result, err := finished(agui.Input{State: json.RawMessage(`{"items":[]}`)}, append(call("c", "go", "{}"),
		`STATE_DELTA "delta":[{"op":"add","path":"/items/-","value":1}]`,
		`STATE_DELTA "delta":[{"op":"add","path":"/items/-","value":2},{"op":"remove","path":"/absent"}]`,
		`STATE_DELTA "delta":[{"op":"add","path":"/items/-","value":"\u0000\\u0000"}]`,
		`REASONING_ENCRYPTED_VALUE "subtype":"tool-call","entityId":"c","encryptedValue":"one"`,
		`REASONING_ENCRYPTED_VALUE "subtype":"message","entityId":"hidden",`+
			`"encryptedValue":"two","encryptedValueType":"kind"`,
		`RUN_STARTED "protocolVersion":"1.0"`,
		`RUN_FINISHED "usage":[{"totalTokens":10},{"inputTokens":3,"outputTokens":4}]`)...)
	require.NoError(t, err)
	assert.JSONEq(t, `{"items":[1,"\ufffd\\u0000"]}`, string(result.State))
	assert.Equal(t, "one", result.Pending[0].EncryptedValue)
	assert.Equal(t, agui.Message{
		ID: "hidden", Role: agui.RoleReasoning, EncryptedValue: "two", EncryptedValueType: "kind",
	}, result.Messages[1])
	assert.EqualValues(t, 17, result.Tokens())
	assert.Equal(t, "1.0", result.Version)
}

func TestInterrupts(t *testing.T) {
	result, err := finished(earlier, append(call("c", "go", "{}"), `CUSTOM "name":"on_interrupt","value":"twice"`,
		`RUN_FINISHED "outcome":{"type":"interrupt",`+
			`"interrupts":[{"id":"i","reason":"tool_call","toolCallId":"c"}]}`)...)
	require.NoError(t, err)
	assert.Equal(t, []agui.Interrupt{{ID: "i", Reason: "tool_call", ToolCallID: "c"}}, result.Interrupts)
	assert.Equal(t, list{"assistant c:go{}"}, outline(result.Messages))
	assert.Empty(t, result.Pending)

	for _, value := range (list{`"Go on?"`, `{"message":"Go on?"}`, `"{\"question\":\"Go on?\"}"`}) {
		result, err := finished(earlier, `CUSTOM "name":"on_interrupt","value":`+value)
		require.NoError(t, err)
		assert.Equal(t, "Go on?", result.Interrupts[0].Message)
	}
}

func TestChanges(t *testing.T) {
	run := agui.NewReducer(earlier)
	var got []agui.Change
	for event, err := range agui.Read(strings.NewReader(sse(text("a", "x"), text("a", "y"),
		`MESSAGES_SNAPSHOT "messages":[{"id":"b","role":"assistant","content":"z"}]`))) {
		require.NoError(t, err)
		changes, err := run.Apply(event)
		require.NoError(t, err)
		got = append(got, changes...)
	}
	const role = agui.RoleAssistant
	assert.Equal(t, []agui.Change{
		{ID: "a", Role: role, Delta: "x"}, {ID: "a", Role: role, Delta: "y"},
		{ID: "b", Role: role}, {ID: "a", Role: role, Removed: true},
	}, got)
	m, _ := run.Message("b")
	assert.Equal(t, "z", m.Content)
	_, ok := run.Message("a")
	assert.False(t, ok)
}

func TestARunHasLimits(t *testing.T) {
	mebibyte := strings.Repeat("x", 1<<20)
	for limit, event := range map[int]func(int) agui.Event{
		agui.MaxRun >> 20: func(int) agui.Event { return agui.Event{Type: agui.TextMessageContent, Delta: mebibyte} },
		agui.MaxEntries: func(i int) agui.Event {
			return agui.Event{Type: agui.TextMessageStart, MessageID: fmt.Sprint(i)}
		},
	} {
		run := agui.NewReducer(agui.Input{})
		for i := range limit {
			_, err := run.Apply(event(i))
			require.NoError(t, err)
		}
		_, err := run.Apply(event(limit))
		assert.ErrorIs(t, err, agui.ErrRunTooLarge)
	}
}

func BenchmarkRun(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		events := slices.Repeat(list{
			text("a", "word "), `STATE_DELTA "delta":[{"op":"add","path":"/log/-","value":"step"}]`,
		}, n/2)
		b.Run(fmt.Sprint(n, " events"), func(b *testing.B) {
			for b.Loop() {
				_, err := finished(agui.Input{State: json.RawMessage(`{"log":[]}`)}, events...)
				require.NoError(b, err)
			}
		})
	}
}

func TestARunMayFollowAFailedOne(t *testing.T) {
	body := sse(slices.Concat(list{"RUN_STARTED"}, call("c", "go", "{}"),
		list{`RUN_ERROR "message":"No"`, "RUN_STARTED", text("a", "Again"), "RUN_FINISHED"})...)
	result, err := fold(earlier, serve(t, body).Run(t.Context(), earlier))
	require.NoError(t, err)
	assert.Equal(t, list{"assistant Again"}, outline(result.Messages))
	assert.Empty(t, result.Pending, "the failed run's calls are not made")
}

func TestStateTakesNullAndSkipsUnknownOperations(t *testing.T) {
	for want, event := range map[string]string{
		`null`:    `STATE_SNAPSHOT "snapshot":null`,
		`{"n":5}`: `STATE_DELTA "delta":[{"op":"double","path":"/n"},{"op":"replace","path":"/n","value":5}]`,
	} {
		result, err := finished(earlier, `STATE_SNAPSHOT "snapshot":{"n":1}`, event)
		require.NoError(t, err)
		assert.JSONEq(t, want, string(result.State))
	}
}

func TestAResultKeepsItsParts(t *testing.T) {
	const parts = `[{"type":"text","text":"Here."},{"type":"document","id":"d","metadata":{"pages":2},` +
		`"source":{"type":"url","value":"https://example.com/a.pdf"}}]`
	result, err := finished(earlier,
		append(call("c", "go", "{}"), `TOOL_CALL_RESULT "messageId":"parts","toolCallId":"c","content":`+parts)...)
	require.NoError(t, err)
	stored, err := result.Messages[1].MarshalJSON()
	require.NoError(t, err)
	assert.JSONEq(t, `{"id":"parts","role":"tool","toolCallId":"c","content":`+parts+`}`, string(stored))
}
