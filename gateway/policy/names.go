package policy

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"openbot/gateway/base/spelling"
	"openbot/gateway/base/toolname"
)

// nameKind is a kind of thing that rules refer to by an id.
type nameKind string

// The kinds, as the query PolicyNames spells them.
const (
	toolNames          nameKind = "tool"
	coworkerNames      nameKind = "coworker"
	personNames        nameKind = "person"
	groupNames         nameKind = "group"
	connectorNames     nameKind = "connector"
	connectorToolNames nameKind = "connector tool"
)

// Tools are the names of the tools that every deployment has. A test holds the list to those that are registered.
var Tools = builtInTools()

func builtInTools() (names []string) {
	for _, name := range toolname.Judged {
		names = append(names, string(name))
	}
	return append(names, componentTools...)
}

// componentTools are named by the gallery of components.
var componentTools = strings.Fields(`
	showRecord showMetrics showChecklist showNotice showQuote showTable showProgress showActivityReport
	showBarChart showPieChart showLineChart showAreaChart askApproval askChoice`)

// addedTool matches the names of the tools that a deployment can add: connectors' and its own components.
var addedTool = regexp.MustCompile(`^(mcp__.+__|custom_).`)

// hashedTool matches the name under which a connector's tool is offered if its own would not do.
var hashedTool = regexp.MustCompile(`^mcp__.*_[0-9a-f]{8}$`)

// Choice is a value that a field can hold, and what people call it if that differs.
type Choice struct{ Value, Label string }

// Names are the coworkers, people, groups, connectors and tools of a deployment. Nil is no deployment in particular.
type Names map[nameKind][]Choice

// Names lists what rules can refer to at present.
func (s *Service) Names(ctx context.Context) (Names, error) {
	rows, err := s.store.PolicyNames(ctx)
	names := Names{}
	for _, row := range rows {
		names[nameKind(row.Kind)] = append(names[nameKind(row.Kind)], Choice{row.Value, row.Label})
	}
	return names, err
}

// Choices returns the values that the field can be seen to hold, or nil if it is free text.
func (n Names) Choices(field Field) (choices []Choice) {
	values := field.Values
	if field.Type == Flag {
		values = []string{"true", "false"}
	} else if field.names == toolNames {
		values = Tools
	}
	for _, value := range values {
		choices = append(choices, Choice{Value: value})
	}
	return append(choices, n[field.names]...)
}

func valuesOf(choices []Choice) []string {
	values := make([]string, len(choices))
	for i, choice := range choices {
		values[i] = choice.Value
	}
	return values
}

// matchingChoices returns the choices whose label or value equals the text, ignoring case.
func matchingChoices(written string, choices []Choice) []Choice {
	return slices.DeleteFunc(slices.Clone(choices), func(choice Choice) bool {
		return !strings.EqualFold(written, choice.Value) && !strings.EqualFold(written, choice.Label)
	})
}

var idPattern = regexp.MustCompile(`^[\w-]+$`)

// unknown says why no thing of the field's kind has that id. The flaw is certain unless one might yet be added.
func (n Names) unknown(field *Field, value string) flaw {
	choices := n.Choices(*field)
	values := valuesOf(choices)
	if slices.Contains(values, value) || field.names == toolNames && hashedTool.MatchString(value) {
		return flaw{}
	}
	never := fmt.Sprintf("%s is never %q", field.Name, clip(value, 60))
	if ids := matchingChoices(value, choices); len(ids) > 0 {
		return certain("%s: that %s is %q.", never, field.names, ids[0].Value)
	}
	near := nearest(value, values)
	isTool := field.names == toolNames
	switch {
	case isTool && value == "computer_steps":
		return certain("%s: each of its steps is judged under its own tool's name, such as computer_click.", never)
	case isTool && !addedTool.MatchString(value):
		if slices.Contains(Intents, value) {
			return certain("%s: that is an intent, as in intent == %q.", never, value)
		}
		near = cmp.Or(near, nearest("computer_"+value, Tools))
		if near == "" {
			return certain("%s: there is no such tool. The Builder lists them.", never)
		}
		return certain("%s; did you mean %s?", never, near)
	case (field.names == coworkerNames || field.names == connectorNames) && !idPattern.MatchString(value):
		return certain("%s: it holds the %s's id, not its name.", never, field.names)
	case n == nil:
		return flaw{}
	case isTypo(value, near) && field.names != groupNames:
		return certain("%s; did you mean %s?", never, near)
	}
	return doubtful(
		"There is no %s %q at present, so this matches nothing until there is.", field.names, clip(value, 60))
}

// isTypo reports whether a name is more likely a misspelling of near than its sibling, as team-2 is of team-1.
func isTypo(written, near string) bool {
	const shortest = 6
	return len(near) >= shortest && numbering.ReplaceAllString(written, "") != numbering.ReplaceAllString(near, "")
}

var numbering = regexp.MustCompile(`[-_]?\d+$|[-_][a-z]$`)

// suggest names the choice that the word resembles, or else all of them.
func suggest(word string, choices []string) string {
	if near := nearest(word, choices); near != "" {
		return "did you mean " + near + "?"
	}
	return "use one of " + strings.Join(choices, ", ")
}

// nearest returns the choice that is at most two slips of the hand from the word, or "".
func nearest(word string, choices []string) (best string) {
	least := 3
	for _, choice := range choices {
		if d := spelling.Distance(strings.ToLower(word), strings.ToLower(choice)); d < least {
			best = choice
			least = d
		}
	}
	return best
}
