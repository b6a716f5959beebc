package builtin

import (
	"cmp"
	"slices"
	"strings"

	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/agui"
)

// essentials are the tools that a small model gets first, in order of need.
var essentials = []toolname.Name{
	toolname.FindTools,
	toolname.Navigate, toolname.Read, toolname.Steps, toolname.Click, toolname.FillForm,
	toolname.AskPerson, toolname.RunCommand,
	toolname.UpdateNotes,
	toolname.SignIn, toolname.RequestHelp, toolname.RequestSecret, toolname.ReadFile, toolname.Upload,
	toolname.WriteFile, toolname.GiveFile, toolname.ListFiles, toolname.KnowledgeSearch,
	toolname.Type, toolname.Key, toolname.Dialog,
}

const fewerTools = "Some of your tools are left out, since you can read only so much. " +
	"If you lack one, say so: the person can name it in a message."

func weighTool(tool agui.Tool) int {
	return framing + weigh(tool.Name) + weigh(tool.Description) + weigh(string(tool.Parameters))
}

// pickTools returns the tools that fit in room, in their given order, and their weight.
// It prefers those that the text names, then the essentials, then connector tools.
func pickTools(tools []agui.Tool, text string, room int) (picked []agui.Tool, weight int) {
	ranks := map[string]int{}
	for _, tool := range tools {
		switch at := slices.Index(essentials, toolname.Name(tool.Name)); {
		case strings.Contains(text, tool.Name):
			ranks[tool.Name] = -1
		case at >= 0:
			ranks[tool.Name] = at
		case strings.HasPrefix(tool.Name, "mcp__"):
			ranks[tool.Name] = len(essentials)
		default:
			ranks[tool.Name] = len(essentials) + 1
		}
	}
	fits := map[string]bool{}
	byRank := func(a, b agui.Tool) int { return cmp.Compare(ranks[a.Name], ranks[b.Name]) }
	for _, tool := range slices.SortedStableFunc(slices.Values(tools), byRank) {
		if with := weight + weighTool(tool); with <= room {
			fits[tool.Name] = true
			weight = with
		}
	}
	return slices.DeleteFunc(slices.Clone(tools), func(tool agui.Tool) bool { return !fits[tool.Name] }), weight
}

// lastFound is the result of the latest find_tools, which names the tools that it loaded.
func lastFound(history []agui.Message) (result string) {
	search := ""
	for _, m := range history {
		for _, call := range m.ToolCalls {
			if toolname.Name(call.Function.Name) == toolname.FindTools {
				search = call.ID
			}
		}
		if search != "" && m.ToolCallID == search {
			result = m.Content
		}
	}
	return result
}
