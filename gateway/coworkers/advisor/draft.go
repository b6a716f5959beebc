package advisor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/policy"
)

const draftInstructions = `Write one rule of a policy that governs AI coworkers, from an administrator's sentence.
Reply with JSON alone: {"list": "deny" or "ask" or "allow", "name": "a few words", "when": "a condition in CEL"}.
"deny" refuses the actions that match, and "ask" makes them wait for a person. Add "approver": "admin" if the
sentence wants an administrator's approval. If the fields cannot express it, reply {"problem": "why, in a sentence"}.
`

// Draft turns a sentence into a rule that compiles and can match, and names its list.
// A model that makes a mistake is told of it, and tries twice more.
func (m Model) Draft(ctx context.Context, checker policy.Checker, sentence string) (string, policy.Rule, error) {
	if strings.TrimSpace(sentence) == "" {
		return "", policy.Rule{}, fault.New(fault.Invalid, "Say in a sentence what the rule should do.")
	}
	instructions := draftInstructions + reference(checker.Names)
	question := db.Text(sentence, 2000)
	var problem string
	for range 3 {
		var answer struct{ List, Name, When, Approver, Problem string }
		err := m.ask(ctx, time.Minute, instructions, question, &answer)
		if errors.Is(err, builtin.ErrNoModel) {
			return "", policy.Rule{}, fault.New(fault.Invalid, "This needs a model. Connect one on the Model page.")
		}
		if err != nil && !errors.Is(err, errNoJSON) {
			return "", policy.Rule{}, fault.New(fault.Invalid, "The model could not be asked. %v", err)
		}
		if answer.Problem != "" {
			return "", policy.Rule{}, fault.New(fault.Invalid, "The model wrote no rule: %s",
				db.Text(answer.Problem, 400))
		}
		rule := policy.Rule{Name: db.Text(answer.Name, 100), When: answer.When, Approver: answer.Approver}
		if !slices.Contains(policy.Lists, answer.List) {
			problem = `The answer must be a JSON object with "list", "name" and "when".`
		} else if mistake, _ := checker.Check(answer.List, rule); mistake != nil {
			problem = mistake.Message
		} else {
			return answer.List, rule, nil
		}
		question += fmt.Sprintf("\n\nThe draft %q was refused: %s", answer.When, problem)
	}
	return "", policy.Rule{}, fault.New(fault.Invalid, "The model's drafts did not hold. The last problem was: %s",
		problem)
}

// reference describes the fields and functions, with the ids that this deployment has.
func reference(names policy.Names) string {
	const mostChoices = 60
	var text strings.Builder
	text.WriteString("\nFields, which are empty where they do not apply:\n")
	for _, field := range policy.Fields {
		fmt.Fprintf(&text, "%s (%s): %s", field.Name, field.Type, field.Meaning)
		choices := names.Choices(field)
		for _, choice := range choices[:min(len(choices), mostChoices)] {
			fmt.Fprintf(&text, " %q", choice.Value)
			if choice.Label != "" && choice.Label != choice.Value {
				fmt.Fprintf(&text, " (%s)", choice.Label)
			}
		}
		text.WriteString("\n")
	}
	text.WriteString("\nFunctions:\n")
	for _, function := range policy.Functions {
		fmt.Fprintf(&text, "%s: %s For example, %s\n", function.Signature, function.Meaning, function.Example)
	}
	return text.String()
}
