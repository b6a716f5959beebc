package admin

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"openbot/gateway/base/fault"
	"openbot/gateway/policy"
	"openbot/handlers"
	pages "openbot/views/admin"
)

var errEditorForm = fault.New(fault.Invalid, "The form is not one that the editor made. Reload the page.")

// documentIn reads the editor's rules, less the blank ones and the one whose Remove button was pressed.
func documentIn(form url.Values) (policy.Document, error) {
	doc := policy.Document{Mode: form.Get("mode")}
	for i := range form["rule-when"] {
		if pages.NthValue(form, "rule-effect", i) == pages.Carried {
			carried, err := policy.Parse([]byte(form["rule-when"][i]))
			if err != nil {
				return doc, errEditorForm
			}
			for _, name := range policy.Lists {
				*doc.List(name) = append(*doc.List(name), *carried.List(name)...)
			}
			continue
		}
		row := ruleAt(form, i)
		list := doc.List(row.List)
		if list == nil {
			return doc, errEditorForm
		}
		if strings.TrimSpace(row.Name+row.When+row.Message) != "" && form.Get("do") != fmt.Sprint("remove:", i) {
			*list = append(*list, row.Rule)
		}
	}
	return doc, nil
}

// ruleAt reads the form's nth rule.
func ruleAt(form url.Values, n int) pages.PolicyRule {
	rule := pages.WithEffect(pages.NthValue(form, "rule-effect", n))
	rule.Name = strings.TrimSpace(pages.NthValue(form, "rule-name", n))
	rule.When = handlers.FormText(pages.NthValue(form, "rule-when", n))
	rule.Message = strings.TrimSpace(pages.NthValue(form, "rule-message", n))
	return rule
}

func (d *ruleDraft) addPreset(id string) error {
	preset, found := policy.PresetByID(id)
	if !found {
		return errEditorForm
	}
	given := map[string]string{}
	for _, param := range preset.Params {
		given[param.Name] = d.Form.Get(id + "-" + param.Name)
	}
	rule, err := preset.Rule(given)
	if err == nil {
		d.add(preset.List, rule)
	}
	return err
}

func (d *ruleDraft) addBuilt() error {
	var clauses []policy.Clause
	for i, field := range d.Form["build-field"] {
		clauses = append(clauses, policy.Clause{
			Field: field, Operator: pages.NthValue(d.Form, "build-test", i),
			Value: pages.NthValue(d.Form, "build-value", i),
		})
	}
	when, err := d.Names.Build(clauses, d.Form.Get("build-join") != "any")
	if err != nil {
		return err
	}
	built := pages.WithEffect(d.Form.Get("build-effect"))
	list := built.List
	if d.doc.List(list) == nil {
		return errEditorForm
	}
	rule := built.Rule
	rule.Name = strings.TrimSpace(d.Form.Get("build-name"))
	rule.When = when
	if mistake, _ := d.checker.Check(list, rule); mistake != nil {
		return fault.New(fault.Invalid, "%s", mistake.Message)
	}
	d.add(list, rule)
	return nil
}

// try judges the action that the form describes by the draft's rules. Nothing is done or recorded.
func (d *ruleDraft) try(ctx context.Context) error {
	intent := d.Form.Get("try-intent")
	action := map[string]any{"intent": intent}
	for _, input := range pages.TrialInputs {
		value := strings.TrimSpace(d.Form.Get("try-" + input.Field))
		switch {
		case value == "" || !slices.Contains(input.Intents, intent):
		case input.Field == "form.submits":
			action[input.Field] = true
		case input.Field == "args":
			action[input.Field] = map[string]string{"text": value}
		case input.Field == "page.url" && !strings.Contains(value, "://"):
			action[input.Field] = "https://" + value
		default:
			action[input.Field] = value
		}
	}
	described, err := json.Marshal(action)
	if err != nil {
		return err
	}
	objects := [][]byte{described}
	if more := strings.TrimSpace(d.Form.Get("try-more")); more != "" {
		objects = append(objects, []byte(more))
	}
	facts, err := policy.ParseFacts(objects...)
	if err != nil {
		return err
	}
	compiled, err := d.current.Recompile(d.doc)
	if err != nil {
		return err
	}
	d.Trial = new(compiled.Decide(ctx, facts))
	d.Why = compiled.Why(facts, d.Trial.Label())
	return nil
}
