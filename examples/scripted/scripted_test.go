package scripted_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/examples/scripted"
	"openbot/gateway/coworkers/agui"
)

const (
	attached = "\n\nAttached files, at these paths in your workspace:\n- a.txt"
	done     = `{"ok":true}`
	form     = `{"ok":true,"url":"http://practice.test/order","text":"[e1 link \"Place order\"]\n# New order\n[e2 textbox \"Name\" value=\"a]b\"] ` +
		`[e3 combobox \"Product\"] [e4 checkbox \"Express\" checked=false] [e5 button \"Place order\"] [e6 button \"Document\"]"}`
)

// converse sends a message to the agent and answers its calls with results, in order. It returns the calls and all that the agent said.
func converse(t *testing.T, message string, results ...string) (calls []string, said string) {
	server := httptest.NewServer(scripted.Agent{})
	defer server.Close()
	in := agui.Input{Messages: []agui.Message{
		{ID: "old", Role: agui.RoleTool, Content: `{"ok":false}`},
		{ID: "ask", Role: agui.RoleUser, Content: message},
	}}
	for {
		run := agui.NewReducer(in)
		for event, err := range (agui.Remote{Client: server.Client(), URL: server.URL}).Run(t.Context(), in) {
			require.NoError(t, err)
			_, err = run.Apply(event)
			require.NoError(t, err)
		}
		result, err := run.Result()
		require.NoError(t, err)
		said += result.Messages[0].Content
		if len(result.Pending) == 0 {
			return calls, said
		}
		call := result.Pending[0]
		require.Less(t, len(calls), len(results), "no result for %v", call)
		in.Messages = append(in.Messages, result.Messages[0], agui.Message{ID: fmt.Sprint(len(calls)), Role: agui.RoleTool, ToolCallID: call.ID, Content: results[len(calls)]})
		calls = append(calls, call.Function.Name+" "+call.Function.Arguments)
	}
}

func TestEachStep(t *testing.T) {
	for step, want := range map[string]string{
		`Type "fish then click" into name.`:                   `computer_type {"ref":"e2","text":"fish then click"}`,
		"type look into it into Name":                         `computer_type {"ref":"e2","text":"look into it"}`,
		"select Desk lamp in Product":                         `computer_select {"ref":"e3","values":["Desk lamp"]}`,
		"check Express":                                       `computer_fill_form {"fields":[{"ref":"e4","value":"true"}]}`,
		"uncheck Express":                                     `computer_fill_form {"fields":[{"ref":"e4","value":"false"}]}`,
		"fill Name = Desk; Express = true; click Place order": `computer_fill_form {"fields":[{"ref":"e2","value":"Desk"},{"ref":"e4","value":"true"}],"submitRef":"e5"}`,
		"click “Place order”":                                 `computer_click {"ref":"e5"}`,
		"press Enter":                                         `computer_key {"key":"Enter"}`,
		"read":                                                `computer_read {}`,
		"run if true; then ls .; fi":                          `computer_run_command {"command":"if true; then ls .; fi"}`,
		"write go to work to notes/a.txt":                     `computer_write_file {"contents":"go to work","path":"notes/a.txt"}`,
		"show a.txt":                                          `computer_read_file {"path":"a.txt"}`,
		"list files":                                          `computer_list_files {}`,
		"upload a.txt to Document":                            `computer_upload {"paths":["a.txt"],"ref":"e6"}`,
		"ask for help: a puzzle":                              `computer_request_help {"reason":"a puzzle"}`,
		"ask for secret into Name":                            `computer_request_secret {"label":"Name","ref":"e2"}`,
		"ask me Which one?":                                   `ask_person {"question":"Which one?"}`,
		`call computer_scroll {"deltaY": 5}`:                  `computer_scroll {"deltaY":5}`,
	} {
		for _, message := range []string{"Please open practice.test/order, and then " + step, "1. open practice.test/order\r\n\r\n2. " + step + attached} {
			calls, said := converse(t, message, form, done)
			assert.Equal(t, []string{`computer_navigate {"url":"http://practice.test/order"}`, want}, calls)
			assert.Contains(t, said, "**Done.**")
			assert.Contains(t, said, "I am scripted")
		}
	}
}

func TestReportsWhatItSaw(t *testing.T) {
	_, said := converse(t, "say Hello there\nread\nrun ls\nsay Bye", form, `{"ok":true,"stdout":"a `+"```"+` b\n"}`)
	assert.Equal(t, 1, strings.Count(said, "Hello there"))
	assert.Contains(t, said, "Bye\n\n**Done.**")
	assert.Contains(t, said, "```\n# New order\n```")
	assert.Contains(t, said, "````\na ``` b\n````")
}

func TestStopsAndExplains(t *testing.T) {
	for want, result := range map[string]string{
		"step 1 of 2**, `run ls`: it was refused by the rule `No shell`": `{"ok":false,"refused":true,"rule":"No shell","reason":"Not here."}`,
		"it was refused, and I will not try another way. Not here.":      `{"ok":false,"refused":true,"rule":null,"reason":"Not here."}`,
		`it failed. \[x\](y)`: `{"ok":false,"reason":"[x](y)"}`,
		"exit code 2":         `{"ok":true,"exitCode":2}`,
	} {
		calls, said := converse(t, "run ls then read", result)
		assert.Len(t, calls, 1)
		assert.Contains(t, said, want)
		assert.NotContains(t, said, "Done")
	}
}

func TestTakesUpLapsedWorkFromTheOpeningOfItsPage(t *testing.T) {
	history := []agui.Message{{Role: agui.RoleUser, Content: "run ls\nopen practice.test/order\nclick Place order"}}
	answer := func(result string) string {
		call := scripted.Next(history).Call
		history = append(history,
			agui.Message{Role: agui.RoleAssistant, ToolCalls: []agui.ToolCall{{Function: call}}},
			agui.Message{Role: agui.RoleTool, Content: result})
		return call.Name
	}
	answer(done)
	answer(form)
	answer(`{"ok":false,"lapsed":true}`)
	history = append(history, agui.Message{Role: agui.RoleUser, Content: agui.TakeUpAgain})
	assert.Equal(t, "computer_navigate", answer(form))
	assert.Equal(t, "computer_click", answer(done))
	assert.Contains(t, scripted.Next(history).Text, "**Done.**")
}

func TestLooksAgainForAControl(t *testing.T) {
	const snapshot = `{"ok":true,"url":"http://practice.test/order","elements":[{"ref":"e9","role":"button","name":"Place order now"}]}`
	calls, _ := converse(t, "read then click Place order", form, `{"ok":false,"staleRefs":true}`, snapshot, done)
	assert.Equal(t, []string{`computer_click {"ref":"e5"}`, `computer_snapshot {"query":"Place order"}`, `computer_click {"ref":"e9"}`}, calls[1:])

	_, said := converse(t, "click Cancel", snapshot)
	assert.Contains(t, said, "the page has nothing called `Cancel`")
}

func TestSignsInOverTwoPages(t *testing.T) {
	calls, _ := converse(t, "sign in",
		`{"ok":true,"url":"/signin","elements":[{"ref":"e1","role":"textbox","name":"Username"},{"ref":"e2","role":"textbox","name":"Password"}]}`,
		`{"ok":true,"url":"/signin/code","text":"[e3 textbox \"One-time code\"]"}`, done)
	assert.Equal(t, []string{
		`computer_sign_in {"passwordRef":"e2","submit":true,"usernameRef":"e1"}`,
		`computer_sign_in {"codeRef":"e3","submit":true}`,
	}, calls[1:])
}

func TestDoesNothingUnlessItUnderstandsAll(t *testing.T) {
	calls, said := converse(t, "open practice.test\nbuy me a lamp")
	assert.Empty(t, calls)
	assert.Contains(t, said, "I did not understand `buy me a lamp`")
	assert.Contains(t, said, "`type TEXT into FIELD`")

	for _, task := range scripted.Tasks {
		assert.Equal(t, "computer_navigate", scripted.Next([]agui.Message{{Role: agui.RoleUser, Content: task.Text}}).Call.Name, task.Title)
	}
}

func TestAnyMessageComesToAnEnd(t *testing.T) {
	words := rapid.SampledFrom([]string{"open ", "type ", " into ", " then ", "click ", "fill ", "=", ";", "Name", `"`, "`", "\n", "read", "sign in", "call x", "{", "say ", "."})
	rapid.Check(t, func(t *rapid.T) {
		history := []agui.Message{{Role: agui.RoleUser, Content: strings.Join(rapid.SliceOfN(words, 0, 12).Draw(t, "words"), "")}}
		for range 60 {
			reply := scripted.Next(history)
			if reply.Call.Name == "" {
				assert.NotEmpty(t, reply.Text)
				return
			}
			assert.Equal(t, reply.Call.Arguments, reply.Call.Object())
			result := rapid.SampledFrom([]string{form, done, "plain", `{"ok":false,"staleRefs":true}`}).Draw(t, "result")
			history = append(history, agui.Message{Role: agui.RoleTool, Content: result})
		}
		t.Fatal("the agent never finished")
	})
}
