package admin

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"openbot/gateway/base/search"
	"openbot/gateway/policy"
)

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
