package turns

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
)

func TestATurnPausesAtItsCallLimitAndContinues(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Buy a lot")
	w.asked().order(slices.Repeat([]string{"nail"}, maxCalls+1)...).finish()
	assert.Contains(t, w.reaches(turn, Stopped).Error, "200 tool calls")
	assert.Len(t, w.orders(), maxCalls)
	assert.Equal(t, channels.Limited, w.lastItem().Status)

	next, err := w.Continue(t.Context(), me, w.channel)
	require.NoError(t, err)
	_, err = w.Continue(t.Context(), me, w.channel)
	assert.Equal(t, fault.Conflict, fault.CodeOf(err))
	r := w.asked()
	assert.Contains(t, r.last().Content, "This call was not run")
	r.order("nail").finish()
	w.asked().finish()
	w.reaches(next, Succeeded)
	assert.Len(t, w.orders(), maxCalls+1)
}

func TestATurnPausesAfterFiveIdenticalFailuresInARow(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Buy")
	w.asked().order("pink", "pink", "pink", "pink", "blue", "pink", "pink", "pink", "pink").finish()
	w.asked()
	w.restart()
	w.asked().order("pink").finish()
	assert.Contains(t, w.reaches(turn, Stopped).Error, "5 times in a row")

	w.send("Leave it")
	_, err := w.Continue(t.Context(), me, w.channel)
	assert.Equal(t, fault.Conflict, fault.CodeOf(err))
}

func TestALongResultIsCutForTheAgentOnly(t *testing.T) {
	w := newWorld(t)
	w.send("Read")
	w.asked().order("book").finish()
	result := w.asked().last().Content
	assert.InDelta(t, maxResult-5, utf8.RuneCountInString(result), 5)
	var fields map[string]any
	require.NoError(t, json.Unmarshal([]byte(result), &fields))
	assert.Equal(t, "book", fields["ordered"])
	assert.Equal(t, true, fields["truncated"])
	assert.Contains(t, w.lastItem().Result, strings.Repeat("é", 50_000))
}

func TestCutAlwaysFitsAndSaysSo(t *testing.T) {
	const limit = 400
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringN(0, 600, -1)
		object, err := json.Marshal(map[string]any{
			"text": text.Draw(t, "text"), "list": rapid.SliceOf(text).Draw(t, "list"),
		})
		require.NoError(t, err)
		for _, result := range []string{string(object), strings.Repeat(text.Draw(t, "plain"), 3)} {
			short := cut(result, limit)
			require.LessOrEqual(t, utf8.RuneCountInString(short), limit)
			require.True(t, short == result || strings.Contains(short, "was cut"))
		}
		require.True(t, json.Valid([]byte(cut(string(object), limit))))
	})
}
