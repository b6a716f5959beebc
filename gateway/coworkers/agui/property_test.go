package agui_test

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/gateway/coworkers/agui"
)

func TestFramingAndChunkingChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want []agui.Event
		body := rapid.SampledFrom(list{"", "\uFEFF"}).Draw(t, "start")
		for _, delta := range rapid.SliceOfN(rapid.String(), 1, 6).Draw(t, "deltas") {
			event := agui.Event{Type: agui.TextMessageContent, MessageID: "a", Delta: delta}
			var frame strings.Builder
			_, err := event.WriteTo(&frame)
			require.NoError(t, err)
			opening := rapid.SampledFrom(list{
				"data:{", "data: {", ": ping\n\nevent: message\nid: 1\ndata: {", "data: {\n: note\ndata:",
			}).Draw(t, "opening")
			want = append(want, event)
			body += strings.Replace(frame.String(), "data: {", opening, 1)
		}
		body = body[:len(body)-rapid.IntRange(0, 2).Draw(t, "missing line ends")]
		body = strings.ReplaceAll(body, "\n", rapid.SampledFrom(list{"\n", "\r\n", "\r"}).Draw(t, "line end"))
		var pieces []io.Reader
		for piece := range slices.Chunk([]byte(body), rapid.IntRange(1, 90).Draw(t, "piece")) {
			pieces = append(pieces, strings.NewReader(string(piece)))
		}
		var got []agui.Event
		for event, err := range agui.Read(io.MultiReader(pieces...)) {
			require.NoError(t, err)
			got = append(got, event)
		}
		require.Equal(t, want, got)
	})
}

func TestNoPartOfARunSucceeds(t *testing.T) {
	body := strings.TrimSpace(sse(slices.Concat(list{"RUN_STARTED", text("a", "Hi")},
		call("c", "go", "{}"), list{"RUN_FINISHED"})...))
	for cut := range len(body) {
		result, err := fold(agui.Input{}, agui.Read(strings.NewReader(body[:cut])))
		require.ErrorIs(t, err, agui.ErrTruncated)
		require.Empty(t, result.Pending)
	}
}

// Whatever an agent sends, the history stays one that any agent and the database accept.
func TestAnyEventsLeaveASoundHistory(t *testing.T) {
	id := rapid.SampledFrom(list{"a", "b", "c", "before", "r", "old", "old-2", "held"})
	events := rapid.Custom(func(t *rapid.T) []string {
		one := id.Draw(t, "id")
		other := id.Draw(t, "other id")
		whole := call(one, "go", rapid.SampledFrom(list{"", `{"n":1}`, `{"n":2}`, `{"n`}).Draw(t, "arguments"))
		return rapid.SampledFrom([][]string{
			whole, whole[:2], {text(one, "x")}, {answer(one)}, {"RUN_FINISHED", "RUN_STARTED"},
			{`REASONING_MESSAGE_CHUNK "messageId":"` + one + `","delta":"\u0000"`},
			{
				`MESSAGES_SNAPSHOT "messages":[{"id":"` + one +
					`","role":"assistant","toolCalls":[{"id":"` + other + `","function":{"name":"go"}}]}]`,
			},
			{
				`MESSAGES_SNAPSHOT "messages":[{"id":"` + one + `","role":"assistant","content":"y"},{"id":"` +
					one + `","role":"tool","toolCallId":"` + other + `"}]`,
			},
		}).Draw(t, "events")
	})
	rapid.Check(t, func(t *rapid.T) {
		result, err := finished(earlier, slices.Concat(rapid.SliceOfN(events, 0, 12).Draw(t, "run")...)...)
		requireSound(t, result, err)
	})
}

// requireSound checks what a run adds to the history earlier.
func requireSound(t require.TestingT, result agui.Result, err error) {
	if err != nil {
		require.Empty(t, result.Pending)
	}
	messages := map[string]bool{}
	answered := map[string]bool{}
	for _, m := range slices.Concat(earlier.Messages, result.Messages) {
		require.NotContains(t, messages, m.ID)
		messages[m.ID] = true
		for _, c := range m.ToolCalls {
			require.NotContains(t, answered, c.ID)
			answered[c.ID] = false
		}
		if m.Role == agui.RoleTool {
			done, called := answered[m.ToolCallID]
			require.True(t, called && !done, "a result answers one open call")
			answered[m.ToolCallID] = true
		}
	}
	var open []string
	for id, done := range answered {
		if !done && id != "held" {
			open = append(open, id)
		}
	}
	require.Subset(t, open, ids(result.Pending))
	if len(result.Interrupts) == 0 {
		require.ElementsMatch(t, open, ids(result.Pending))
	}
	stored, err := json.Marshal(result)
	require.NoError(t, err)
	require.True(t, utf8.Valid(stored))
	require.NotContains(t, strings.ReplaceAll(string(stored), `\\`, ""), `\u0000`)
}
