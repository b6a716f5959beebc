package builtin_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/coworkers/agui"
)

// The model here summarises by copying each code that it is shown, so a code lasts only if every summary is
// handed on and every folded result is shown whole.
func TestAFactFromStep5IsThereAtStep500(t *testing.T) {
	var mu sync.Mutex
	var last string
	summaries, down := 0, false
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		answer := "Going on."
		switch {
		case !strings.Contains(string(body), "You keep the running summary"):
			last = string(body)
		case down:
			status(http.StatusForbidden, `{"error":{"message":"no"}}`)(w, r)
			return
		default:
			summaries++
			answer = "Codes: " + strings.Join(regexp.MustCompile(`CODE-\d+`).FindAllString(string(body), -1), " ")
		}
		text, _ := json.Marshal(answer)
		stream(`{"choices":[{"index":0,"delta":{"content":`+string(text)+`},"finish_reason":"stop"}]}`, "[DONE]")(w, r)
	}))
	t.Cleanup(model.Close)
	config := at(deployment(t), "openai", model.URL)
	require.NoError(t, open(t, config).SetContext(t.Context(), admin, "m1", 32_000))
	_, err := config.Store.Pool.Exec(t.Context(), `
		INSERT INTO bots (id, name, title, role_description, avatar_seed, origin)
		VALUES ('b', 'B', '', '', '', 'package');
		INSERT INTO threads (id, person_id, bot_id) VALUES ('t', '`+admin+`', 'b')`)
	require.NoError(t, err)

	in := asked("Check every order.")
	in.ThreadID = "t"
	filler := strings.Repeat("a line of the page, as it is read. ", 30)
	for step := 1; step <= 500; step++ {
		call := agui.Function{Name: "computer_read", Arguments: "{}"}
		text := filler + filler
		switch {
		case step%100 == 5:
			text = fmt.Sprintf("%s CODE-%d %s", filler, step, filler)
		case step == 7:
			call = agui.Function{Name: "update_notes", Arguments: `{"note":"The till is 88.","plan":[{"step":"Old"}]}`}
		case step == 9:
			call = agui.Function{Name: "update_notes", Arguments: `{"plan":[{"step":"Count","done":true}]}`}
		}
		result := `{"ok":true,"text":"` + text + `"}`
		id := fmt.Sprint("c", step)
		in.Messages = append(in.Messages,
			agui.Message{ID: "a" + id, Role: agui.RoleAssistant, ToolCalls: []agui.ToolCall{{ID: id, Function: call}}},
			agui.Message{ID: "r" + id, Role: agui.RoleTool, ToolCallID: id, Content: result})
		if step%10 == 0 {
			mu.Lock()
			down = slices.Contains([]int{120, 130, 140}, step)
			mu.Unlock()
			_, err := reply(t, open(t, config), in)
			require.NoError(t, err)
		}
	}
	for _, kept := range []string{"CODE-5 CODE-105 CODE-205 CODE-305 CODE-405", "The till is 88.", "[x] Count"} {
		assert.Contains(t, last, kept)
	}
	assert.NotContains(t, last, "[ ] Old")
	assert.Less(t, len(last), 32_000*4)
	assert.Less(t, summaries, 50)

	before, made := last, summaries
	_, err = reply(t, open(t, config), in)
	require.NoError(t, err)
	assert.Equal(t, before, last)
	assert.Equal(t, made, summaries, "a stored summary is not made again")

	in.Messages = asked("And now?").Messages
	in.Earlier = &agui.Notebook{Notes: []string{"The safe is 99."}}
	_, err = reply(t, open(t, config), in)
	require.NoError(t, err)
	assert.Contains(t, last, "CODE-5 ", "the summary outlasts the messages that it covers")
	assert.Contains(t, last, "The safe is 99.")
}
