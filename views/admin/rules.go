package admin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"openbot/db"
	"openbot/gateway/base/search"
	"openbot/gateway/policy"
	"openbot/views"
)

// PolicyEditor is a draft of the policy, and the answers to what was asked of it.
type PolicyEditor struct {
	InForce *policy.Policy
	// Base is the version that the draft began from.
	Base  int64
	Mode  string
	Lists []RuleList
	// rows counts the rows of Lists.
	rows int
	// Focus is the rule to open and scroll to, and Missing one that was asked for and is not there.
	Focus   *policy.Rule
	Missing string

	// Changes are the draft's; Theirs are what someone else saved meanwhile.
	Changes, Theirs []policy.Change
	Warnings        []string
	Problem         string
	Replay          *policy.Replay
	// OffersConsequences is set if no rule of the draft goes by what an action would do.
	OffersConsequences bool

	// Names are what the builder's values are chosen from, and Zone is the person's own, if they have set one.
	Names policy.Names
	Zone  string

	// Form holds what was entered in the tools beside the rules.
	Form url.Values
	// ToolProblem is about the open tool, or about this Preset of it.
	ToolProblem, Preset string
	Trial               *policy.Decision
	Why                 policy.Why
}

// ListsAsShown is the order of the lists in the editor's form.
var ListsAsShown = []string{policy.Deny, policy.Ask, policy.Allow}

// PolicyRule is a rule in the editor.
type PolicyRule struct {
	policy.Rule
	List string
	// Position is the rule's place in the form, from 0.
	Position int
	Hits     int64
	Unsaved  bool
	Mistake  *policy.RuleError
	Advice   []string
	// Carries, if set, makes this a hidden row that stands for these rules.
	Carries []policy.Rule
}

// PolicyVersions is a page of the policy's history, with one version shown.
type PolicyVersions struct {
	Rows           []db.PolicyListRow
	Current, Shown int64
	// Changes are what the shown version changed; Undoing is what going back to it would.
	Changes, Undoing []policy.Change
}

// PolicyHosts are the allowed private hosts, and the form that adds one.
type PolicyHosts struct {
	Allowed       []db.AllowedHost
	Host, Problem string
	Computer      bool
}

// TrialInput is a fact that "Try an action" asks for, with the intents that it applies to.
type TrialInput struct {
	Field, Label, Example string
	Intents               []string
}

var onControls = []string{"activate", "type", "upload", "sign_in"}

// TrialInputs are the usual facts; any other can be given as JSON.
var TrialInputs = []TrialInput{
	{"page.url", "Address", "https://shop.example/cart", append([]string{"navigate", "read"}, onControls...)},
	{"element.name", "The control's label", "Place order", onControls},
	{"element.role", "Its role", "button", []string{"activate"}},
	{"element.type", "Its type", "password", []string{"type"}},
	{"form.submits", "It sends a form", "", []string{"activate"}},
	{"file.path", "File", "reports/march.csv", []string{"upload", "list_files", "read_file", "write_file"}},
	{"command", "Command", "curl https://shop.example", []string{"run_command"}},
	{"handoff.to", "To the coworker", "knowledge", []string{"handoff"}},
	{"mcp.server", "Server", "notion", []string{"read_tool", "write_tool"}},
	{"mcp.tool", "Tool", "create-page", []string{"read_tool", "write_tool"}},
	{"args", "Text that it sends", "", []string{"type", "write_file", "read_tool", "write_tool"}},
}

var (
	ruleEffects = []views.Option{
		{Value: policy.Deny, Label: "Refuse"},
		{Value: policy.Ask, Label: "Ask the person"},
		{Value: policy.Ask + everyTime, Label: "Ask the person, every time"},
		{Value: policy.Ask + ":admin", Label: "Ask an administrator"},
		{Value: policy.Ask + ":admin" + everyTime, Label: "Ask an administrator, every time"},
		{Value: policy.Allow, Label: "Allow"},
	}
	ruleTools = []views.Option{
		{Value: "presets", Label: "Presets"},
		{Value: "describe", Label: "Describe"},
		{Value: "build", Label: "Builder"},
		{Value: "try", Label: "Try"},
		{Value: "fields", Label: "Fields"},
	}
	ruleModes = []views.Option{{Value: policy.Enforce, Label: "Enforce"}, {Value: policy.DryRun, Label: "Dry-run"}}

	trialIntents = []views.Option{
		{Value: "navigate", Label: "Open an address"}, {Value: "read", Label: "Read a page"},
		{Value: "activate", Label: "Click or press"}, {Value: "type", Label: "Type"},
		{Value: "upload", Label: "Upload a file"}, {Value: "sign_in", Label: "Sign in"},
		{Value: "list_files", Label: "List files"}, {Value: "read_file", Label: "Read a file"},
		{Value: "write_file", Label: "Write a file"}, {Value: "run_command", Label: "Run a command"},
		{Value: "read_tool", Label: "Read with a connector"}, {Value: "write_tool", Label: "Write with a connector"},
		{Value: "read_knowledge", Label: "Search or read knowledge"}, {Value: "remember", Label: "Remember a fact"},
		{Value: "recall", Label: "Recall facts"}, {Value: "forget", Label: "Forget a fact"},
		{Value: "show", Label: "Show a component"},
		{Value: "list_routines", Label: "List routines"}, {Value: "write_routine", Label: "Make or change a routine"},
		{Value: "delete_routine", Label: "Delete a routine"}, {Value: "handoff", Label: "Hand work over"},
		{Value: "playbook", Label: "Start a playbook"}, {Value: "read_setup", Label: "Read a skill or a coworker"},
		{Value: "write_setup", Label: "Save a skill or a coworker"},
	}
)

// ruleLists words each list, and the verdict of the same name.
var ruleLists = map[string]struct{ title, about, empty, verdict, tone, icon string }{
	policy.Deny: {
		"Deny", "Refused, whatever else matches.", "Nothing is denied. Add a preset, or a rule of your own.",
		"Refused", "bad", "ban",
	},
	policy.Ask: {
		"Ask", "Of what is allowed, this waits for a person.",
		"Nothing waits for approval. Add a rule to have a person look first.", "Asks first", "warn", "help",
	},
	policy.Allow: {
		"Allow", "What no rule here matches is refused.",
		"Nothing is allowed. A rule with the condition true allows all that is not denied.", "Allowed", "good", "check",
	},
}

// NthValue returns one of a form's repeated values, or "" if it has too few.
func NthValue(form url.Values, name string, n int) string {
	if n < len(form[name]) {
		return form[name][n]
	}
	return ""
}

// unsaved reports whether leaving would lose work: a change to the rules, or a rule begun in the builder.
func (e PolicyEditor) unsaved() bool {
	return len(e.Changes) > 0 || strings.Join(e.Form["build-value"], "") != ""
}

func (e PolicyEditor) tool() string { return cmp.Or(e.Form.Get("tool"), ruleTools[0].Value) }

func (e PolicyEditor) versionInForce() string {
	switch e.InForce.Origin() {
	case policy.FromEnvironment:
		return "The policy from AGENT_COMPUTER_POLICY is in force"
	case policy.Shipped:
		return "The shipped policy is in force"
	}
	return fmt.Sprintf("Version %d is in force", e.InForce.Version())
}

// everyTime ends the effect of a rule that takes no standing approvals.
const everyTime = "+every"

// effect is the rule's value in the select of ruleEffects.
func (r PolicyRule) effect() string {
	effect := strings.TrimSuffix(r.List+":"+r.Approver, ":")
	if r.EveryTime {
		effect += everyTime
	}
	return effect
}

// WithEffect returns an empty rule that has one of the editor's effects.
func WithEffect(effect string) (r PolicyRule) {
	effect, r.EveryTime = strings.CutSuffix(effect, everyTime)
	r.List, r.Approver, _ = strings.Cut(effect, ":")
	return r
}

// excerpt returns the mistake's line in three parts: before, the word at fault, and after.
func (r PolicyRule) excerpt() (before, fault, after string) {
	const context = 40
	lines := strings.Split(r.When, "\n")
	line := []rune(lines[min(r.Mistake.Line, len(lines))-1] + " ")
	start := min(max(r.Mistake.Column-1, 0), len(line)-1)
	end := start + 1
	for end < len(line) && !strings.ContainsRune(" ,()", line[end]) {
		end++
	}
	return string(line[max(start-context, 0):start]), string(line[start:end]), string(line[end:min(end+context,
		len(line))])
}

// testsFor names the builder's tests that suit a field, and those of them that take one of its choices.
func testsFor(field policy.Field) (all, exact []string) {
	for _, test := range policy.Operators {
		if test.Suits(field) {
			all = append(all, test.Name)
		}
		if test.Exact(field) {
			exact = append(exact, test.Name)
		}
	}
	return all, exact
}

// paramValue is what a preset's blank holds: what was entered, even if that is nothing, or else a suggestion.
func (e PolicyEditor) paramValue(name string, param policy.Param) string {
	if e.Form.Has(name) {
		return e.Form.Get(name)
	}
	if param.Name == "zone" {
		return cmp.Or(e.Zone, param.Default)
	}
	return param.Default
}

func choiceLabel(choice policy.Choice) string {
	if choice.Label == "" {
		return choice.Value
	}
	return choice.Label + " (" + choice.Value + ")"
}

// rulesShown is how many rules of one list the editor shows at a time.
const rulesShown = 50

// Carried is the effect of a row whose condition is a policy, as JSON, of rules that the editor does not show.
const Carried = "carried"

// RuleList is one of the policy's lists in the editor.
type RuleList struct {
	Name string
	// Rows hold every rule of the list, in order.
	Rows []PolicyRule
	// Total is how many rules it has, Found how many match the search, and From the first of those that is shown.
	Total, Found, From int
}

// AddList shows a page of the rules that match the form's search, and any that are pinned. The form carries the rest.
func (e *PolicyEditor) AddList(name string, rules []policy.Rule, pinned func(policy.Rule) bool) {
	list := RuleList{Name: name, Total: len(rules)}
	query := search.Parse(e.search())
	matches := make([]bool, len(rules))
	for i, rule := range rules {
		matches[i] = query.Matches(rule.Name + " " + rule.When + " " + rule.Message)
		if matches[i] {
			list.Found++
		}
	}
	if from, _ := strconv.Atoi(e.Form.Get("from-" + name)); from > 0 && from < list.Found {
		list.From = from
	}
	found := 0
	for i, rule := range rules {
		onPage := false
		if matches[i] {
			onPage = found >= list.From && found < list.To()
			found++
		}
		last := len(list.Rows) - 1
		if onPage || pinned(rule) {
			list.Rows = append(list.Rows, PolicyRule{Rule: rule, List: name, Position: e.rows + len(list.Rows)})
		} else if last >= 0 && list.Rows[last].Carries != nil {
			list.Rows[last].Carries = append(list.Rows[last].Carries, rule)
		} else {
			list.Rows = append(list.Rows, PolicyRule{List: name, Carries: []policy.Rule{rule}})
		}
	}
	e.rows += len(list.Rows)
	e.Lists = append(e.Lists, list)
}

func (e PolicyEditor) search() string { return strings.TrimSpace(e.Form.Get("find")) }

// searchable reports whether the editor has more rules than it shows, or is showing a search.
func (e PolicyEditor) searchable() bool {
	for _, list := range e.Lists {
		if list.Total > rulesShown {
			return true
		}
	}
	return e.search() != ""
}

// To is the place after the last of the found rules that is shown.
func (l RuleList) To() int { return min(l.From+rulesShown, l.Found) }

// turnTo is the value of the button that shows the list from another place.
func (l RuleList) turnTo(from int) string { return fmt.Sprintf("from:%s:%d", l.Name, max(from, 0)) }

func (r PolicyRule) carried() (string, error) {
	doc := policy.Document{Mode: policy.Enforce}
	*doc.List(r.List) = r.Carries
	encoded, err := json.Marshal(doc)
	return string(encoded), err
}
