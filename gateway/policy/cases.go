package policy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"openbot/gateway/base/fault"
	"openbot/gateway/policy/detect"
)

// Case is an example action and the verdict that it should get.
type Case struct {
	Name   string
	Facts  *Facts
	Expect string
	// Rule, if set, is the name or expression of the rule that should decide.
	Rule string
}

// ParseCases reads a JSON list of {name, action, expect, rule?}.
func ParseCases(file []byte) ([]Case, error) {
	var items []json.RawMessage
	data, err := readJSON(file)
	if err == nil && (json.Unmarshal(data, &items) != nil || len(items) == 0) {
		err = errors.New(`they must be a list of at least one {"name", "action", "expect"}`)
	}
	cases := make([]Case, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		if cases[i], err = readCase(items[i]); err != nil {
			err = fmt.Errorf("case %d: %w", i+1, err)
		}
		cases[i].Name = cmp.Or(cases[i].Name, fmt.Sprint("case ", i+1))
	}
	if err != nil {
		return nil, fault.New(fault.Invalid, "The cases cannot be read: %v.", err)
	}
	return cases, nil
}

func readCase(data []byte) (c Case, err error) {
	members, err := readObject(data, "name", "action", "expect", "rule")
	if err != nil {
		return c, err
	}
	if json.Unmarshal(data, &c) != nil {
		return c, errors.New(`"name", "expect" and "rule" must be strings`)
	}
	if !slices.Contains(Lists, c.Expect) {
		return c, errors.New(`"expect" must be "allow", "deny" or "ask"`)
	}
	if members["action"] == nil {
		return c, errors.New(`it has no "action"`)
	}
	c.Facts, err = readAction(members["action"])
	return c, err
}

// Failure says how the policy's verdict differs from the expected one, or returns "" if it does not.
func (c Case) Failure(ctx context.Context, p *Policy) string {
	d := p.Decide(ctx, c.Facts)
	if d.Verdict == c.Expect && (c.Rule == "" || c.Rule == d.Name || c.Rule == d.Rule) {
		return ""
	}
	want := c.Expect
	got := fmt.Sprintf("%s by “%s”", d.Verdict, d.Label())
	if c.Rule != "" {
		want += fmt.Sprintf(" by “%s”", c.Rule)
	}
	if d.Source == ByDefault {
		got = "deny, since no allow rule matches"
	}
	if d.Err != nil {
		got += fmt.Sprintf(", which failed: %v", d.Err)
	}
	return fmt.Sprintf("expected %s, got %s", want, got)
}

// ParseFacts returns the facts of an action that is described by JSON objects of fields, such as
// {"intent": "navigate", "page.url": "https://shop.example"}. Later objects add to earlier ones.
func ParseFacts(objects ...[]byte) (*Facts, error) {
	facts, err := readAction(objects...)
	if err != nil {
		return nil, fault.New(fault.Invalid, "The action cannot be read: %v.", err)
	}
	return facts, nil
}

// givenFields are what an example may set: all but what is derived, and what count() should answer.
var givenFields = append(slices.DeleteFunc(slices.Clone(fieldNames), func(name string) bool {
	return fieldNamed(name).derived()
}), "counts")

func readAction(objects ...[]byte) (*Facts, error) {
	facts := &Facts{Now: time.Now(), Initiator: Initiator{Kind: "person"}, Actor: Actor{Role: "user"}}
	var counts map[string]int64
	for _, written := range objects {
		data, err := readJSON(written)
		if err != nil {
			return nil, err
		}
		members, err := readObject(data, givenFields...)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(members)) {
			into, kind := any(&counts), Map
			if index, isField := fieldIndex[name]; isField {
				into = Fields[index].get(facts)
				kind = Fields[index].Type
			}
			if json.Unmarshal(members[name], into) != nil {
				return nil, fmt.Errorf("%s must be like %s", name, samples[kind])
			}
		}
	}
	if !slices.Contains(Intents, facts.Intent) {
		return nil, fmt.Errorf(`the action needs an "intent" (%s)`, suggest(facts.Intent, Intents))
	}
	facts.Count = fixedCounts(counts)
	return facts, facts.derive()
}

var samples = map[string]string{
	Text: `"text"`, List: `["a", "b"]`, Flag: "true", Number: "3", Time: `"2027-01-04T09:30:00Z"`, Map: `{"name": 3}`,
}

func fixedCounts(counts map[string]int64) func(string, time.Duration) (int64, error) {
	return func(name string, _ time.Duration) (int64, error) { return counts[name], nil }
}

// derive fills in what the gateway would work out from the facts that were given.
func (f *Facts) derive() error {
	if f.Page.URL != "" {
		page := PageAt(f.Page.URL)
		if page.Host == "" && !strings.Contains(page.URL, ":") {
			return fmt.Errorf("page.url must be a whole address, such as https://%s", page.URL)
		}
		f.Page = Page{URL: page.URL, Host: cmp.Or(f.Page.Host, page.Host)}
	}
	if f.File.Path != "" {
		f.File = FileAt(f.File.Path)
	}
	if effect, isMCP := strings.CutSuffix(f.Intent, "_tool"); isMCP {
		f.MCP.Effect = cmp.Or(f.MCP.Effect, effect)
		f.Tool = cmp.Or(f.Tool, "mcp__"+f.MCP.Server+"__"+f.MCP.Tool)
	}
	if f.Tool == "" {
		f.Tool = "computer_" + strings.Replace(f.Intent, "activate", "click", 1)
	}
	if f.DataKinds == nil {
		args, _ := marshal(f.Args)
		f.DataKinds = detect.Kinds(string(args) + f.Command + "\n" + f.Page.URL)
	}
	return nil
}
