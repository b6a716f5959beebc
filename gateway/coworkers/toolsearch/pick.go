package toolsearch

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"openbot/gateway"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/agui"
)

const (
	// maxLoaded is how many tools are sent beside the core. Past it, the half that were wanted longest ago go.
	maxLoaded = 40
	// maxIndexed is how many tools the index names.
	maxIndexed = 60
)

// core are the tools that every request has. computer_steps does all that the other browser tools do.
var core = []toolname.Name{
	toolname.Steps, toolname.RunCommand, toolname.ReadFile, toolname.AskPerson, toolname.FindTools,
}

// Pick returns the tools to send, and a briefing on the others. With no find_tools on offer, it sends all.
// Beside the core are those that the instructions or the history have named, found or called. The choice follows from
// these alone and keeps the offer's order, so a provider's cache holds until another tool is loaded.
func Pick(offered []*gateway.Tool, instructions string, history []agui.Message) (sent []*gateway.Tool, index string) {
	if gateway.Named(toolname.FindTools, offered...) == nil {
		return offered, ""
	}
	loaded := loadedTools{loadable: map[toolname.Name]bool{}}
	for _, tool := range offered {
		loaded.loadable[tool.Name] = !slices.Contains(core, tool.Name)
	}
	loaded.replay(history)
	standing := namePattern.FindAllString(instructions, -1)
	for _, tool := range offered {
		if !loaded.loadable[tool.Name] || slices.Contains(loaded.names, tool.Name) ||
			slices.Contains(standing, string(tool.Name)) {
			sent = append(sent, tool)
		}
	}
	return sent, indexOf(offered)
}

// loadedTools are the tools that a thread has wanted, the most recent last.
type loadedTools struct {
	loadable map[toolname.Name]bool
	names    []toolname.Name
}

func (l *loadedTools) replay(history []agui.Message) {
	searches := map[string]bool{}
	for _, m := range history {
		for _, call := range m.ToolCalls {
			name := toolname.Name(call.Function.Name)
			searches[call.ID] = name == toolname.FindTools
			l.add(name)
		}
		switch {
		case m.Role == agui.RoleUser || m.Role == agui.RoleSystem:
			for _, name := range namePattern.FindAllString(m.Content, -1) {
				l.add(toolname.Name(name))
			}
		case m.Role == agui.RoleTool && searches[m.ToolCallID]:
			var result struct{ Tools []match }
			_ = json.Unmarshal([]byte(m.Content), &result) // a search that failed loads nothing
			for _, found := range result.Tools {
				l.add(found.Name)
			}
		}
	}
}

func (l *loadedTools) add(name toolname.Name) {
	if !l.loadable[name] {
		return
	}
	l.names = append(slices.DeleteFunc(l.names, func(other toolname.Name) bool { return other == name }), name)
	if len(l.names) > maxLoaded {
		l.names = l.names[len(l.names)-maxLoaded/2:]
	}
}

// sharedPrefixes are written once in the index, as in computer_{click type}.
var sharedPrefixes = []string{"computer_", "knowledge_", "memory_", "show"}

// indexOf names the tools outside the core, and counts those of connectors.
func indexOf(offered []*gateway.Tool) string {
	var listed []string
	more := 0
	for _, tool := range offered {
		switch {
		case slices.Contains(core, tool.Name):
		case tool.Connector || len(listed) == maxIndexed:
			more++
		default:
			listed = append(listed, string(tool.Name))
		}
	}
	names := withSharedPrefixes(listed)
	if more > 0 {
		names = append(names, fmt.Sprintf("and %d more, such as connectors'", more))
	}
	if len(names) == 0 {
		return ""
	}
	return "find_tools loads: " + strings.Join(names, " ")
}

func withSharedPrefixes(names []string) (short []string) {
	for _, prefix := range sharedPrefixes {
		var ends, others []string
		for _, name := range names {
			if end, ok := strings.CutPrefix(name, prefix); ok {
				ends = append(ends, end)
			} else {
				others = append(others, name)
			}
		}
		if len(ends) > 1 {
			short = append(short, prefix+"{"+strings.Join(ends, " ")+"}")
			names = others
		}
	}
	return append(short, names...)
}
