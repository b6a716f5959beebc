package policy

import "slices"

// Change is one difference between two documents. A rule that was edited has both sides.
// A change of mode has "mode" as its list and the modes as its conditions.
type Change struct {
	List   string `json:"list"`
	Before *Rule  `json:"before,omitempty"`
	After  *Rule  `json:"after,omitempty"`
}

// Diff lists what changed. The order of rules decides no verdict, and is ignored.
func Diff(before, after Document) []Change {
	changes := []Change{}
	if before.Mode != after.Mode {
		changes = append(changes, Change{"mode", &Rule{When: before.Mode}, &Rule{When: after.Mode}})
	}
	for _, list := range Lists {
		was := *before.List(list)
		is := *after.List(list)
		removed := without(was, is)
		for _, rule := range without(is, was) {
			change := Change{List: list, After: &rule}
			sameRule := func(old Rule) bool { return old.Label() == rule.Label() || old.When == rule.When }
			if i := slices.IndexFunc(removed, sameRule); i >= 0 {
				change.Before = new(removed[i])
				removed = slices.Delete(removed, i, i+1)
			}
			changes = append(changes, change)
		}
		for _, rule := range removed {
			changes = append(changes, Change{List: list, Before: &rule})
		}
	}
	return changes
}

func without(rules, others []Rule) []Rule {
	spare := map[Rule]int{}
	for _, rule := range others {
		spare[rule]++
	}
	return slices.DeleteFunc(slices.Clone(rules), func(rule Rule) bool {
		spare[rule]--
		return spare[rule] >= 0
	})
}

// Apply returns the document with the changes made to it, as far as it has the rules that they name.
// It carries one editor's work over to the version that another has saved meanwhile.
func Apply(doc Document, changes []Change) Document {
	for _, change := range changes {
		list := doc.List(change.List)
		if list == nil {
			doc.Mode = change.After.When
			continue
		}
		at := len(*list)
		if change.Before != nil {
			if i := slices.Index(*list, *change.Before); i >= 0 {
				*list = slices.Concat((*list)[:i], (*list)[i+1:])
				at = i
			}
		}
		if change.After != nil && !slices.Contains(*list, *change.After) {
			*list = slices.Insert(slices.Clip(*list), at, *change.After)
		}
	}
	return doc
}
