package decisions

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"openbot/gateway/base/calls"
	"openbot/gateway/policy"
)

// Decision is the verdict on all the effects of an action. Its methods return a new one, and change nothing.
// Its Asks are every ask rule that matched an effect and is not yet approved.
type Decision struct {
	policy.Decision
	// Guard is a refusal from beneath the policy, which a dry run does not lift.
	Guard *calls.Stop
	// ID is that of its audit row, once it is recorded.
	ID int64
	// Standing is the id of the standing approval by which it acts, if any.
	Standing string
	// Approved are the ask rules that matched and that people have approved.
	Approved []policy.Rule

	effect   int  // the index of the effect that settled it
	counted  bool // a rule called count()
	approved bool // people have approved all that the ask rules hold
}

// Judge decides each effect of an action, and returns the strictest decision.
func (l *Log) Judge(ctx context.Context, rules *policy.Policy, action Action) Decision {
	var d Decision
	if len(action.Effects) == 0 {
		return d.Overruled(calls.Stopf(calls.Refused, "What this would do could not be established."))
	}
	var asks []policy.Rule
	for i, facts := range action.Effects {
		facts.Count = func(name string, window time.Duration) (int64, error) {
			d.counted = true
			return l.audit.Count(ctx, action.Coworker.ID, name, window)
		}
		next := rules.Decide(ctx, &facts)
		if !next.CarriedOut {
			asks = append(asks, next.Asks...)
		}
		if i == 0 || strictness(next) > strictness(d.Decision) {
			d.Decision = next
			d.effect = i
		}
	}
	d.Asks = asks
	if d.Waits() && action.Covered != nil {
		return d.WithOpenAsks(slices.DeleteFunc(slices.Clone(asks), action.Covered), "")
	}
	return d
}

// strictness ranks any verdict that holds above those that a dry run lifts.
func strictness(d policy.Decision) int {
	rank := slices.Index([]string{policy.Allow, policy.Ask, policy.Deny}, d.Verdict)
	if !d.CarriedOut && d.Verdict != policy.Allow {
		rank += 2
	}
	return rank
}

// Acts reports whether the action goes ahead.
func (d Decision) Acts() bool { return d.Verdict == policy.Allow || d.CarriedOut }

// Waits reports whether the action needs a person's approval.
func (d Decision) Waits() bool { return d.Verdict == policy.Ask && !d.CarriedOut }

// Refuses reports whether the action is refused.
func (d Decision) Refuses() bool { return !d.Acts() && !d.Waits() }

// NeedsApproval reports whether the action is refused only because it could not wait for a person.
func (d Decision) NeedsApproval() bool { return d.Refuses() && d.Source == policy.Ask && d.Err == nil }

// Overruled is the decision after a refusal from beneath the policy. A nil stop changes nothing.
func (d Decision) Overruled(stop *calls.Stop) Decision {
	if stop != nil {
		d.Guard = stop
		d.Decision = policy.Decision{Verdict: policy.Deny, Mode: d.Mode, Source: "guard"}
	}
	return d
}

// WithOpenAsks is a waiting decision once only these of its ask rules are unapproved. With none it permits.
func (d Decision) WithOpenAsks(asks []policy.Rule, standing string) Decision {
	d.Standing = standing
	d.Approved = slices.Clip(d.Approved)
	for _, rule := range d.Asks {
		if !slices.Contains(asks, rule) && !slices.Contains(d.Approved, rule) {
			d.Approved = append(d.Approved, rule)
		}
	}
	d.Asks = asks
	if len(asks) == 0 {
		d.Verdict = policy.Allow
		d.approved = true
		return d
	}
	d.Rule = asks[0].When
	d.Name = asks[0].Name
	d.Message = asks[0].Message
	return d
}

// WithoutWaiting is the decision for an action that cannot wait for a person.
func (d Decision) WithoutWaiting() Decision {
	if d.Waits() {
		d.Verdict = policy.Deny
	}
	return d
}

// Refusal says why the action is refused. It is nil if it is not.
func (d Decision) Refusal() *calls.Stop {
	if d.Guard != nil || !d.Refuses() {
		return d.Guard
	}
	stop := &calls.Stop{Status: calls.Refused, Rule: d.Label()}
	switch {
	case d.Source == policy.Ask:
		stop.Reason = fmt.Sprintf("The rule “%s” wants a person's approval, which cannot be waited for here.",
			d.Label())
	case d.Rule == "":
		stop.Reason = cmp.Or(d.Message, "No rule permits this.")
	case d.Err != nil:
		stop.Reason = fmt.Sprintf("Refused, because the rule “%s” could not be evaluated.", d.Label())
	default:
		stop.Reason = strings.TrimSpace(fmt.Sprintf("Refused by the rule “%s”. %s", d.Label(), d.Message))
	}
	if d.Name != "" && d.Rule != "" {
		stop.More = calls.Fields{"when": d.Rule}
	}
	return stop
}
