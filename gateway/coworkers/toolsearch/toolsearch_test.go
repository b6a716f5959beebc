package toolsearch

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/agui"
)

// offer has a thousand connector tools: ten verbs on twenty things in five systems.
func offer() (tools []*gateway.Tool, queries map[toolname.Name]string) {
	tools = []*gateway.Tool{
		{Name: toolname.Steps}, {Name: toolname.FindTools}, {Name: "showBarChart", Description: "Draws bars."},
	}
	queries = map[toolname.Name]string{}
	for _, system := range []string{"crm", "billing", "helpdesk", "wiki", "payroll"} {
		for _, verb := range words("list get add drop mark lock print send sort link") {
			for _, thing := range words("account contact lead deal ticket invoice refund plan team task " +
				"report form folder comment tag event order product coupon review") {
				name := toolname.Name(fmt.Sprintf("mcp__%s__%s_%s", system, verb, thing))
				tools = append(tools, &gateway.Tool{Name: name, Description: "Works on the data.", Connector: true})
				queries[name] = fmt.Sprintf("%s the %ss in %s", verb, thing, system)
			}
		}
	}
	return tools, queries
}

func namesOf(tools []*gateway.Tool) (names []toolname.Name) {
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	return names
}

func TestOneOfAThousandToolsIsFoundByItsWordsOrItsName(t *testing.T) {
	tools, queries := offer()
	require.Len(t, queries, 1000)
	for i := 3; i < len(tools); i += 13 {
		name := tools[i].Name
		best, _ := search(tools, queries[name])
		assert.Equal(t, name, best[0].Name)
		best, _ = search(tools, string(name)+", showBarChart")
		assert.ElementsMatch(t, []toolname.Name{name, "showBarChart"}, namesOf(best))
	}
	best, _ := search(tools, "Charts")
	assert.Equal(t, []toolname.Name{"showBarChart"}, namesOf(best))
	for _, query := range []string{"zebra", "?!"} {
		_, total := search(tools, query)
		assert.Zero(t, total)
	}
	_, err := findIn(tools, " ")
	assert.Error(t, err)
}

func TestOnlyWhatTheThreadHasWantedIsSentBesideTheCore(t *testing.T) {
	tools, _ := offer()
	called := func(name toolname.Name, result string) []agui.Message {
		call := agui.ToolCall{ID: "c", Function: agui.Function{Name: string(name)}}
		return []agui.Message{
			{Role: agui.RoleAssistant, ToolCalls: []agui.ToolCall{call}},
			{Role: agui.RoleTool, ToolCallID: "c", Content: result},
		}
	}
	sent, index := Pick(tools, "", called(toolname.Steps, `{"tools":[{"name":"showBarChart"}]}`))
	assert.Equal(t, []toolname.Name{toolname.Steps, toolname.FindTools}, namesOf(sent))
	assert.Contains(t, index, "showBarChart and 1000 more")

	history := called(toolname.FindTools, `{"tools":[{"name":"mcp__crm__add_lead"},{"name":"revoked"}]}`)
	history = append(history, agui.Message{Role: agui.RoleUser, Content: "Use mcp__wiki__add_tag."})
	sent, _ = Pick(tools, "Always use showBarChart.", history)
	assert.Equal(t, []toolname.Name{"showBarChart", "mcp__crm__add_lead", "mcp__wiki__add_tag"}, namesOf(sent)[2:])

	for _, tool := range tools {
		history = append(history, called(tool.Name, "{}")...)
	}
	sent, _ = Pick(tools, "", history)
	assert.LessOrEqual(t, len(sent), 2+maxLoaded)
	assert.Contains(t, sent, tools[len(tools)-1])

	sent, _ = Pick(tools[2:], "", nil)
	assert.Len(t, sent, 1001, "a coworker that cannot search gets all")
}
