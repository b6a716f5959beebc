package policy

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"sort"
	"sync"

	"openbot/db"
)

// replayPeriods is how many of the latest saves and start-ups a replay looks at.
const replayPeriods = 200

// listed is a condition in one of the lists.
type listed struct{ list, when string }

type conditionSet map[listed]bool

func conditionsOf(doc Document) conditionSet {
	set := conditionSet{}
	for _, list := range Lists {
		for _, rule := range *doc.List(list) {
			set[listed{list, rule.When}] = true
		}
	}
	return set
}

// period is a span of the audit log under one policy, and what a draft must still judge of its decisions.
type period struct {
	// since is the id of the row that put the policy in force.
	since int64
	// afterAllow is the draft less the rules that are known to have let an allowed action through.
	// afterAsk is the same for an action that was asked about, and afterStandingAsk where that ask rule remains.
	afterAllow, afterAsk, afterStandingAsk *Policy
	// allowsNoMore is set if the draft has no allow rule that the policy lacked.
	allowsNoMore bool
}

// periods are in the order of time. The first is for the rows whose policy is not known.
type periods []period

func (all periods) at(id int64) period {
	later := sort.Search(len(all), func(i int) bool { return all[i].since > id })
	return all[max(later-1, 0)]
}

func (s *Service) periods(ctx context.Context, draft *Policy) (periods, error) {
	rows, err := s.store.PolicyHistory(ctx, db.PolicyHistoryParams{Before: math.MaxInt64, Most: replayPeriods})
	if err != nil {
		return nil, err
	}
	all := periods{periodUnder(Document{}, draft)}
	for _, row := range slices.Backward(rows) {
		next := periodUnder(recordedRules([]byte(row.Rules)), draft)
		next.since = row.ID
		all = append(all, next)
	}
	return all, nil
}

// recordedRules reads the lists of a saved version, or of the row that a start-up left.
// What cannot be read is left out.
func recordedRules(data []byte) (doc Document) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(data, &members)
	for _, name := range Lists {
		var items []json.RawMessage
		_ = json.Unmarshal(members[name], &items)
		for _, item := range items {
			if rule, err := readRule(item); err == nil {
				*doc.List(name) = append(*doc.List(name), rule)
			}
		}
	}
	return doc
}

func periodUnder(then Document, draft *Policy) period {
	had := conditionsOf(then)
	has := conditionsOf(draft.doc)
	added := func(list string, rules []compiled) []compiled {
		return slices.DeleteFunc(slices.Clone(rules), func(rule compiled) bool { return had[listed{list, rule.When}] })
	}
	allow := draft.allow
	dropped := func(rule Rule) bool { return !has[listed{Allow, rule.When}] }
	if len(then.Allow) > 0 && !slices.ContainsFunc(then.Allow, dropped) {
		allow = allowAll()
	}
	deny := added(Deny, draft.deny)
	return period{
		afterAllow:       &Policy{deny: deny, allow: allow, ask: added(Ask, draft.ask)},
		afterAsk:         &Policy{deny: deny, allow: allow, ask: draft.ask},
		afterStandingAsk: &Policy{deny: deny, allow: allow},
		allowsNoMore:     len(added(Allow, draft.allow)) == 0,
	}
}

var allowAll = sync.OnceValue(func() []compiled {
	always, _ := compile("true")
	return []compiled{{Rule{When: "true"}, always}}
})
