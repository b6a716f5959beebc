package policy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"openbot/db"
)

// ReplayDepth is how many of the latest decisions a replay covers.
const ReplayDepth = 100_000

const (
	replayPage    = 2000
	replayers     = 4 // at most, since each holds a connection
	replayChanges = 50
)

// Replay is what a draft would have made of the recorded decisions.
type Replay struct {
	Scanned     int `json:"scanned"`
	Unchanged   int `json:"unchanged"`
	WouldRefuse int `json:"wouldRefuse"`
	WouldAsk    int `json:"wouldAsk"`
	WouldAllow  int `json:"wouldAllow"`
	// Unknown counts the decisions that turn on what the audit log does not keep, such as arguments.
	Unknown int `json:"unknown" doc:"Decisions that turn on arguments, which are not kept."`
	// Changes are the latest few of the decisions that would differ, newest first.
	Changes []Reversal `json:"changes" doc:"The latest few."`
	// Caveats say which rules need facts that the audit log does not keep.
	Caveats []string `json:"caveats"`
}

// Reversal is a recorded decision that a draft would decide otherwise.
type Reversal struct {
	ID       int64     `json:"id,string"`
	At       time.Time `json:"at"`
	Coworker string    `json:"bot"`
	Says     string    `json:"says"`
	Was      string    `json:"was"`
	WouldBe  string    `json:"wouldBe"`
	Rule     string    `json:"rule"`
}

// recorded is what the audit log holds of a decision.
type recorded struct {
	Says  string
	Cause string
	Facts []Facts
	// Judged stands in for Facts where an approval or a guard had the last word.
	Judged   []Facts
	Decision struct {
		Source   string
		Rule     string
		Approved bool
	}
}

// Replay judges the latest recorded decisions again by a draft's rules. It changes nothing.
func (s *Service) Replay(ctx context.Context, draft *Policy) (Replay, error) {
	r := replayer{
		draft: draft, total: Replay{Changes: []Reversal{}, Caveats: draft.caveats()},
		calls: map[[2]string][]time.Time{},
	}
	r.conditions = conditionsOf(draft.doc)
	ids, err := s.store.PolicyReplayIDs(ctx, ReplayDepth)
	if err != nil {
		return Replay{}, err
	}
	slices.Reverse(ids)
	if r.periods, err = s.periods(ctx, draft); err != nil {
		return Replay{}, err
	}
	judges, ctx := errgroup.WithContext(ctx)
	if draft.usesCount {
		judges.SetLimit(1) // each verdict depends on those before it
	} else {
		judges.SetLimit(min(runtime.GOMAXPROCS(0)+1, replayers))
	}
	for page := range slices.Chunk(ids, replayPage) {
		judges.Go(func() error {
			rows, err := s.store.PolicyReplayRows(ctx, page)
			r.page(rows)
			return err
		})
	}
	err = judges.Wait()
	return r.total, err
}

type replayer struct {
	draft      *Policy
	conditions conditionSet // the draft's
	periods    periods
	// calls holds the times of the calls that the draft would have let through, by coworker and tally.
	calls map[[2]string][]time.Time

	mu    sync.Mutex
	total Replay
}

func (r *replayer) page(rows []db.PolicyReplayRowsRow) {
	var changes []Reversal
	scanned, unknown := 0, 0
	for _, row := range rows {
		var was recorded
		if json.Unmarshal(row.Payload, &was) != nil || !was.byRules() {
			continue
		}
		if was.Decision.Approved && was.Facts == nil {
			was.Facts = was.Judged
		}
		if len(was.Facts) == 0 {
			continue
		}
		d, undecided := r.rejudge(row, was)
		// A call that was approved has two rows. It is compared once, and counted once.
		goesAhead := d.Verdict == Allow && !was.Decision.Approved || d.Verdict == Ask && row.Verdict == Allow
		if r.draft.usesCount && goesAhead {
			r.tally(was)
		}
		if was.Decision.Approved {
			continue
		}
		scanned++
		before := was.effective(row.Verdict)
		after := was.effective(d.Verdict)
		// A rule that could not be judged cannot undo what a stricter one did.
		certain := !undecided || d.Source != ByDefault && strictness[after] > strictness[before]
		if !certain {
			unknown++
		} else if after != before {
			change := Reversal{row.ID, row.CreatedAt, was.Facts[0].Coworker, was.Says, before, after, d.Label()}
			changes = append(changes, change)
		}
	}
	r.add(scanned, unknown, changes)
}

func (was recorded) byRules() bool {
	return was.Decision.Source == ByDefault || slices.Contains(Lists, was.Decision.Source)
}

// effective is what a verdict comes to: nobody can be asked in the middle of a load or a connection.
func (was recorded) effective(verdict string) string {
	if verdict == Ask && (was.Cause == "load" || was.Cause == "connection") {
		return Deny
	}
	return verdict
}

var strictness = map[string]int{Allow: 1, Ask: 2, Deny: 3}

// rejudge gives the draft's decision on a row. A row keeps only part of the facts, so the rules that the draft
// shares with the policy of that time are not run again where the row shows how they came out.
func (r *replayer) rejudge(row db.PolicyReplayRowsRow, was recorded) (d Decision, undecided bool) {
	source := was.Decision.Source
	then := r.periods.at(row.ID)
	if was.Decision.Approved {
		row.Verdict = Ask
	}
	stands := Decision{Verdict: row.Verdict, Source: source, Rule: was.Decision.Rule}
	sameRule := source != Allow && r.conditions[listed{source, was.Decision.Rule}]
	switch {
	case sameRule && source == Deny, source == ByDefault && then.allowsNoMore:
		return stands, false
	case source == Allow:
		return r.judge(then.afterAllow, was.Facts)
	case sameRule:
		d, undecided = r.judge(then.afterStandingAsk, was.Facts)
		if d.Verdict != Deny {
			d = stands
		}
		return d, undecided
	case source == Ask:
		return r.judge(then.afterAsk, was.Facts)
	}
	return r.judge(r.draft, was.Facts)
}

// judge returns the strictest decision on the effects, and whether a rule wanted what was not recorded.
func (r *replayer) judge(rules *Policy, effects []Facts) (strictest Decision, undecided bool) {
	for i := range effects {
		facts := &effects[i]
		facts.Count = func(name string, window time.Duration) (int64, error) {
			times := r.calls[[2]string{facts.Coworker, name}]
			older, _ := slices.BinarySearchFunc(times, facts.Now.Add(-window), time.Time.Compare)
			return int64(len(times) - older), nil
		}
		s := replayScope(facts)
		if d := rules.byRules(s); strictness[d.Verdict] > strictness[strictest.Verdict] {
			strictest = d
		}
		undecided = undecided || s.undecided
	}
	return strictest, undecided
}

func (r *replayer) tally(was recorded) {
	var names []string
	for i := range was.Facts {
		names = append(names, Tallies(&was.Facts[i])...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		// A load is no call, but may send a form.
		if was.Cause == "call" || strings.HasPrefix(name, "submit") {
			key := [2]string{was.Facts[0].Coworker, name}
			r.calls[key] = append(r.calls[key], was.Facts[0].Now)
		}
	}
}

func (r *replayer) add(scanned, unknown int, changes []Reversal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := &r.total
	t.Scanned += scanned
	t.Unknown += unknown
	t.Unchanged += scanned - unknown - len(changes)
	for _, change := range changes {
		switch change.WouldBe {
		case Deny:
			t.WouldRefuse++
		case Ask:
			t.WouldAsk++
		case Allow:
			t.WouldAllow++
		}
	}
	t.Changes = append(t.Changes, changes...)
	slices.SortFunc(t.Changes, func(a, b Reversal) int { return cmp.Compare(b.ID, a.ID) })
	t.Changes = t.Changes[:min(len(t.Changes), replayChanges)]
}

// caveats says what a replay lacks for the policy's rules.
func (p *Policy) caveats() []string {
	caveats := []string{}
	add := func(caveat string, needs func(read string) bool) {
		names := p.nameRules(func(rule compiled) bool { return slices.ContainsFunc(rule.reads, needs) })
		if names != "" && !slices.Contains(caveats, fmt.Sprintf(caveat, names)) {
			caveats = append(caveats, fmt.Sprintf(caveat, names))
		}
	}
	for _, field := range Fields {
		if field.redaction != nil && field.redaction.caveat != "" {
			add(field.redaction.caveat, func(read string) bool {
				return read != "count" && fieldNamed(read).redaction == field.redaction
			})
		}
	}
	add("For %s, count() starts from zero at the oldest decision replayed.", func(read string) bool {
		return read == "count"
	})
	return caveats
}
