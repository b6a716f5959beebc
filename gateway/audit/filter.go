package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"openbot/gateway/base/fault"
	"openbot/gateway/base/search"
)

const (
	maxValues = 50
	maxWords  = 8
)

// Filter selects rows. All that is set must hold.
type Filter struct {
	Types []string
	// Outcome is a key of Outcomes.
	Outcome                     string
	Actor, Coworker, Host, Rule string
	TargetType, TargetID        string
	Threads                     []string
	Turn                        string
	// From and To bound the time, both inclusive.
	From, To time.Time
	// Search holds words and quoted phrases that must all occur in the row.
	Search string
	// Unfold also lists successes and pictures, which otherwise appear only in their decision's Follows.
	Unfold bool

	// hostPorts are the other hosts that Host stands for.
	hostPorts []string
}

// Check says what is wrong with the filter, if anything.
func (f Filter) Check() error {
	_, err := planFor(f)
	return err
}

// storable gives the filter's values the form in which they would have been recorded.
func (f Filter) storable() Filter {
	f.Actor = indexable(f.Actor)
	f.Coworker = indexable(f.Coworker)
	f.Turn = indexable(f.Turn)
	f.TargetType = indexable(f.TargetType)
	f.TargetID = indexable(f.TargetID)
	f.Host = indexable(strings.ToLower(f.Host))
	f.Rule = clip(f.Rule, maxText)
	return f
}

func planFor(f Filter) (plan, error) {
	f = f.storable()
	outcome, known := Outcomes[f.Outcome]
	words := search.Parse(clip(f.Search, maxKey)).Patterns()
	switch {
	case !known && f.Outcome != "":
		return plan{}, fault.New(fault.Invalid, "The outcome must be permitted, refused, asked or failed.")
	case len(f.Types) > maxValues || len(f.Threads) > maxValues:
		return plan{}, fault.New(fault.Invalid, "A filter takes at most %d event types or threads.", maxValues)
	case len(words) > maxWords:
		return plan{}, fault.New(fault.Invalid, "A search takes at most %d words.", maxWords)
	}
	p := plan{conditions: []string{"true"}, args: pgx.NamedArgs{}, maxStride: 2000}
	if !f.Unfold {
		p.conditions = append(p.conditions, "NOT folded")
	}
	for _, by := range []indexScan{
		{"event_type", "true", keysOf(f.Types...)},
		{"event_type", "true", keysOf(outcome...)},
		{"actor_id", "actor_id <> ''", keysOf(f.Actor)},
		{"bot_id", "NOT folded AND bot_id <> ''", keysOf(f.Coworker)},
		{"thread_id", "NOT folded AND thread_id <> ''", keysOf(f.Threads...)},
		{"host", "NOT folded AND host <> ''", append(keysOf(f.Host), f.hostPorts...)},
		{"run_id", "", keysOf(f.Turn)},
		{"target_type", "", keysOf(f.TargetType)},
		{"target_id", "", keysOf(f.TargetID)},
	} {
		if len(by.values) > 0 {
			p.require(by.column+" = ANY(%s)", by.values)
			p.addIndex(by, f.Unfold)
		}
	}
	if f.Rule != "" {
		p.require("rule = %s", f.Rule)
		prefix := fmt.Sprintf("%.200s", f.Rule)
		p.addIndex(indexScan{"left(rule, 200)", "NOT folded AND rule <> ''", []string{prefix}}, f.Unfold)
	}
	if len(words) > 0 {
		p.search(words)
	}
	if len(p.indexes) == 0 {
		p.indexes = []indexScan{{values: []string{""}}}
	}
	return p, nil
}

func keysOf[S ~string](texts ...S) (keys []string) {
	for _, text := range texts {
		if k := indexable(string(text)); k != "" && !slices.Contains(keys, k) {
			keys = append(keys, k)
		}
	}
	return keys
}

func (p *plan) require(condition string, value any) {
	name := fmt.Sprint("arg", len(p.args))
	p.args[name] = value
	p.conditions = append(p.conditions, fmt.Sprintf(condition, "@"+name))
}

// addIndex offers an index to the plan, if the index exists and holds every row that is wanted.
func (p *plan) addIndex(by indexScan, unfold bool) {
	if lacksFolded := strings.Contains(by.partial, "folded"); by.partial != "" && (!unfold || !lacksFolded) {
		p.indexes = append(p.indexes, by)
	}
}
