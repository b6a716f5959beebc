package builtin

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"charm.land/fantasy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/agui"
)

// thread is a conversation with sixty tools on offer.
type thread struct{ agui.Input }

func newThread() *thread {
	th := &thread{agui.Input{Messages: []agui.Message{{Role: agui.RoleSystem, Content: "You are Desk."}}}}
	names := slices.Clone(essentials)
	for i := len(names); i < 60; i++ {
		names = slices.Insert(names, 0, toolname.Name(fmt.Sprintf("other_%d_tool", i)))
	}
	for _, name := range names {
		th.Tools = append(th.Tools, agui.Tool{
			Name: string(name), Description: strings.Repeat("does a thing ", 8),
			Parameters: json.RawMessage(`{"type":"object","properties":{"ref":{"type":"string"}}}`),
		})
	}
	return th
}

func (th *thread) say(role agui.Role, text string) {
	th.Messages = append(th.Messages, agui.Message{Role: role, Content: text, EncryptedValueType: target{}.author()})
}

// step adds a reply that makes a call for each result.
func (th *thread) step(args string, results ...string) {
	reply := len(th.Messages)
	th.say(agui.RoleAssistant, "Looking.")
	for i, result := range results {
		id := fmt.Sprint("c", reply, "-", i)
		th.Messages[reply].ToolCalls = append(th.Messages[reply].ToolCalls, agui.ToolCall{
			ID: id, Function: agui.Function{Name: "computer_read", Arguments: args},
		})
		th.Messages = append(th.Messages, agui.Message{Role: agui.RoleTool, ToolCallID: id, Content: result})
	}
}

func page(text string) string {
	result, _ := json.Marshal(map[string]any{
		"ok": true, "text": text, "truncated": false, "url": "http://practice.test/",
	})
	return string(result)
}

// check holds a prompt to its context and to what providers demand, and returns its text.
func check(t require.TestingT, p prompt, context int) string {
	var text strings.Builder
	var open []string
	weight := 0
	require.Equal(t, fantasy.MessageRoleUser, p.messages[1].Role)
	for _, m := range p.messages {
		require.True(t, len(open) == 0 || m.Role == fantasy.MessageRoleTool, "calls %v have no result", open)
		for _, part := range m.Content {
			switch part := part.(type) {
			case fantasy.TextPart:
				text.WriteString(part.Text)
			case fantasy.ReasoningPart:
				text.WriteString(part.Text)
			case fantasy.FilePart:
				weight += pictureWeight - 100*token // its caption is in the text
			case fantasy.ToolCallPart:
				require.True(t, json.Valid([]byte(part.Input)))
				text.WriteString(part.ToolName + part.Input)
				open = append(open, part.ToolCallID)
			case fantasy.ToolResultPart:
				require.True(t, len(open) > 0 && open[0] == part.ToolCallID, "a result has no call")
				text.WriteString(part.Output.(fantasy.ToolResultOutputContentText).Text)
				open = open[1:]
			}
		}
	}
	for _, tool := range p.tools {
		weight += weighTool(tool)
	}
	require.Empty(t, open)
	require.LessOrEqual(t, weight+weigh(text.String()), p.weight+30*token*len(p.messages))
	require.LessOrEqual(t, p.weight/token+p.answer, context)
	return text.String()
}

func continues(next, previous prompt) bool {
	n := len(previous.messages)
	return n <= len(next.messages) && reflect.DeepEqual(previous.messages, next.messages[:n]) &&
		reflect.DeepEqual(previous.tools, next.tools)
}

func TestAnyThreadFitsAndKeepsItsPairs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.Custom(func(t *rapid.T) string {
			return strings.Repeat(rapid.SampledFrom([]string{"some words ", "12,50\n", "請求書", `"\`}).Draw(t, "kind"),
				rapid.SampledFrom([]int{1, 20, 400, 5000}).Draw(t, "times"))
		})
		th := newThread()
		context := rapid.SampledFrom([]int{MinContext, 8000, 16_000, 32_000, 200_000}).Draw(t, "context")
		th.Messages[0].Content = text.Draw(t, "role")
		task := ""
		for i := range rapid.IntRange(1, 60).Draw(t, "exchanges") {
			switch kind := rapid.IntRange(0, 9).Draw(t, "kind"); {
			case i == 0 || kind == 0:
				if i > 0 && rapid.Bool().Draw(t, "skill") {
					th.say(agui.RoleSystem, text.Draw(t, "skill"))
				}
				task = fmt.Sprintf("task %d.", i)
				th.say(agui.RoleUser, task+text.Draw(t, "request"))
			default:
				th.say(agui.RoleReasoning, text.Draw(t, "thought"))
				results := rapid.SliceOfN(rapid.Map(text, page), 1, 3).Draw(t, "results")
				th.step(page(text.Draw(t, "args")), results...)
				if kind == 1 {
					th.Messages[len(th.Messages)-1].Parts = []agui.Part{agui.Image("image/png", []byte("png"))}
				}
			}
		}
		require.True(t, strings.Contains(check(t, target{context: context}.prompt(th.Input, true), context), task),
			"the task is gone")
	})
}

func TestALongJobFoldsInSteps(t *testing.T) {
	for _, c := range []struct {
		context, pageLines,
		mostFolds int
	}{{8000, 10, 50}, {32_000, 100, 30}, {200_000, 400, 15}} {
		th, folds := newThread(), 0
		th.say(agui.RoleUser, "Check every order.")
		previous := target{context: c.context}.prompt(th.Input, true)
		for i := range 200 {
			th.step("{}",
				page(strings.Repeat("a line of the page, as it is read\n", c.pageLines)+fmt.Sprint("end of ", i)))
			p := target{context: c.context}.prompt(th.Input, true)
			text := check(t, p, c.context)
			require.True(t, strings.Contains(text, "Check every order.") &&
				strings.Contains(text, fmt.Sprint("end of ", i)))
			if !continues(p, previous) {
				folds++
			}
			previous = p
		}
		t.Logf("%d tokens: the prefix changed %d times in 200 steps", c.context, folds)
		assert.Positive(t, folds)
		assert.LessOrEqual(t, folds, c.mostFolds)
	}
}

func TestALongChannelFoldsInSteps(t *testing.T) {
	th := newThread()
	folds := 0
	small := target{context: 8000}
	var previous prompt
	for i := range 500 {
		th.say(agui.RoleUser, fmt.Sprintf("Question %d, about an order?", i))
		p := small.prompt(th.Input, true)
		check(t, p, 8000)
		if !continues(p, previous) {
			folds++
		}
		th.say(agui.RoleAssistant, "An answer that takes up a sentence or so.")
		previous = p
	}
	t.Logf("the prefix changed %d times in 1,000 messages", folds)
	assert.Less(t, folds, 30)
	assert.Regexp(t, `(?s)left out.*the person wrote:.*- Question 4\d\d.*Question 499`, check(t, previous, 8000))
}

func TestASmallModelReadsALongPageInParts(t *testing.T) {
	var lines []string
	for i := range 800 {
		lines = append(lines, fmt.Sprintf("línea %d of the page\n", i))
	}
	whole := []rune(strings.Join(lines, ""))
	read := ""
	th := newThread()
	th.say(agui.RoleUser, "Read it all.")
	for offset, more := 0, true; more; {
		th.step(fmt.Sprintf(`{"offset":%d}`, offset), page(string(whole[offset:])))
		p := target{context: 8000}.prompt(th.Input, true)
		check(t, p, 8000)
		var part struct {
			Text       string
			NextOffset int
		}
		result := p.messages[len(p.messages)-1].Content[0].(fantasy.ToolResultPart).Output.(fantasy.ToolResultOutputContentText)
		require.NoError(t, json.Unmarshal([]byte(result.Text), &part))
		read += part.Text
		offset = part.NextOffset
		more = part.NextOffset > 0
	}
	assert.Equal(t, string(whole), read)
	assert.Greater(t, len(th.Messages), 6)
}

func TestAPageThatStepsHaveReadComesInPartsToo(t *testing.T) {
	result := `{"ok":true,"text":"` + strings.Repeat(`a line\n`, 2000) + `"}`
	const steps = `{"steps":[{"do":"click","ref":"e1"},{"do":"%s","offset":100}]}`
	part := firstPart("computer_steps", fmt.Sprintf(steps, "read"), result, 500*token)
	assert.EqualValues(t, 100+len(gjson.Get(part, "text").Str), gjson.Get(part, "nextOffset").Int())

	changes := firstPart("computer_steps", fmt.Sprintf(steps, "click"), result, 500*token)
	assert.NotContains(t, changes, "nextOffset", "what has changed is no part of a page")
	assert.Contains(t, changes, cutMark)
}

func TestASmallModelGetsTheToolsThatMatter(t *testing.T) {
	th := newThread()
	th.say(agui.RoleUser, "Use other_27_tool.")
	var names []string
	for _, tool := range (target{context: 8000}).prompt(th.Input, true).tools {
		names = append(names, tool.Name)
	}
	assert.Contains(t, names, "other_27_tool")
	for _, name := range essentials {
		assert.Contains(t, names, string(name))
	}
	assert.NotContains(t, names, "other_28_tool")
	assert.Len(t, target{context: 32_000}.prompt(th.Input, true).tools, 60)
}

func BenchmarkPromptOf1000Messages(b *testing.B) {
	th := newThread()
	for range 250 {
		th.say(agui.RoleUser, "What does the page say?")
		th.step("{}", page(strings.Repeat("a line of the page, as it is read\n", 120)))
		th.say(agui.RoleAssistant, "It says the same on every line.")
	}
	for b.Loop() {
		target{context: 200_000}.prompt(th.Input, true)
	}
}
