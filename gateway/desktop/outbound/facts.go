package outbound

import (
	"slices"
	"strings"
	"time"

	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/policy"
	"openbot/gateway/policy/consequence"
)

// judged is a request with all that has been established of it.
type judged struct {
	Request
	identity, shape string
	gesture         *Gesture // nil if none caused it
	facts           policy.Facts
	// own are the consequences that it names by itself.
	own  []string
	pass *pass
}

// attribute finds the gesture that caused a request, and gives the request its facts.
func (t *thread) attribute(request Request) *judged {
	if request.Command != nil {
		return fromCommand(request)
	}
	j := &judged{Request: request, identity: request.HTTP.Identity(), shape: request.HTTP.Shape()}
	j.own = j.factsWith(nil).Consequences
	causes := t.likelyCauses(j)
	if len(causes) == 0 {
		remember(t.polls, j.shape, t.polls[j.shape]+1)
		causes = []*Gesture{nil}
	}
	for i, g := range causes {
		facts := j.factsWith(g)
		if i == 0 || len(facts.Consequences) > 0 {
			j.gesture = g
			j.facts = facts
		}
		if len(facts.Consequences) > 0 || g != nil && g.Manual {
			break
		}
	}
	return j
}

// likelyCauses returns the gestures that may have caused a request, the likeliest first.
func (t *thread) likelyCauses(j *judged) (causes []*Gesture) {
	at := slices.IndexFunc(t.gestures, func(g *Gesture) bool { return g.Number == j.Gesture })
	isPoll := t.polls[j.shape] > 1 && !j.During && !j.Form
	if at >= 0 && !isPoll {
		causes = append(causes, t.gestures[at])
		// A page may send only after a pause for Undo, by when another control has been used.
		for ; at > 0 && !j.During; at-- {
			next, before := t.gestures[at], t.gestures[at-1]
			movedOn := next.Facts.Intent != "activate" || next.Control.Dialog != ""
			if movedOn || before.sent || before.declined || time.Since(before.at) > delayLimit {
				break
			}
			causes = append(causes, before)
		}
	}
	if earlier := t.stopped[j.identity].gesture; earlier != nil {
		causes = append(causes, earlier)
	}
	return causes
}

// factsWith returns the request's facts, had g caused it. With no gesture it is a part of having its page open.
func (j *judged) factsWith(g *Gesture) policy.Facts {
	facts := policy.Facts{Tool: string(toolname.Navigate), Intent: "navigate", Page: j.Page}
	evidence := j.HTTP.Evidence()
	if g != nil {
		if g.Manual {
			facts.Element = g.Facts.Element
		} else {
			facts = g.Facts
		}
		// A person who signs in is not submitting anything for the coworker.
		submits := (j.HTTP.Facts.Writes || j.Form) && (!g.Manual || !j.SignsIn)
		facts.Form = policy.Form{
			Submits: submits, Action: j.HTTP.Facts.URL, Method: strings.ToLower(j.HTTP.Facts.Method),
		}
		evidence.Role = g.Control.Role
		evidence.Name = g.Control.Name
		evidence.Icon = g.Control.Icon
		evidence.Dialog = g.Control.Dialog
		evidence.Key = g.Control.Key
	}
	facts.Request = j.HTTP.Facts
	facts.Request.Manual = g != nil && g.Manual
	facts.Request.Login = j.SignsIn
	facts.DataKinds = j.Kinds
	facts.Evidence = nil
	if facts.Request.Writes {
		facts.Evidence = slices.DeleteFunc(consequence.Of(evidence), func(found consequence.Finding) bool {
			return j.SignsIn && found.Kind == consequence.Credentials
		})
	}
	facts.Consequences = consequence.Names(facts.Evidence)
	return facts
}

// planFor returns the plan of sending some requests of one gesture, as that gesture now stands.
func (s *Service) planFor(batch ...*judged) calls.Plan {
	plan := calls.Plan{ForRequest: true}
	plan.Do, plan.Did = describe(batch)
	var tests []func(policy.Rule) bool
	for _, j := range batch {
		facts := j.facts
		switch {
		case j.pass != nil:
			facts.Counted = policy.Tallies(&facts) // the step that left the pass was counted
		case j.gesture != nil:
			facts.Counted = j.gesture.Counted
		}
		plan.Effects = append(plan.Effects, facts)
		tests = append(tests, j.covers(s.config.Policy.Current()))
	}
	plan.Covered = func(rule policy.Rule) bool {
		return !slices.ContainsFunc(tests, func(covers func(policy.Rule) bool) bool { return !covers(rule) })
	}
	return plan
}

// covers returns the test of which ask rules have been answered for a request already: one question for one deed.
func (j *judged) covers(rules *policy.Policy) func(policy.Rule) bool {
	var g Gesture
	if j.gesture != nil {
		g = *j.gesture
	}
	// A person who approved a form's submission has seen this very deed, with its values.
	shown := g.Answered && g.Facts.Form.Submits && !g.sent &&
		(policy.PageAt(g.Facts.Form.Action).URL == j.facts.Request.URL ||
			within(j.own, consequence.Names(consequence.Of(g.Control))))
	return func(rule policy.Rule) bool {
		switch {
		case j.pass != nil && slices.Contains(j.pass.rules, rule):
			return true
		case (g.Manual || shown) && rule.Approver != "admin":
			return true
		case !slices.Contains(g.Approved, rule) || rules.Reads(rule, "request."):
			return false
		}
		// A further request that names a deed of its own is a further deed.
		return !rules.Reads(rule, "consequences") || within(j.own, g.agreed)
	}
}

// noteSent notes on a request's gesture that the request has been permitted and counted.
func (j *judged) noteSent(approved []policy.Rule) {
	g := j.gesture
	if g == nil || !j.facts.Request.Writes && !j.Form {
		return
	}
	g.sent = true
	g.Counted = policy.Union(g.Counted, policy.Tallies(&j.facts))
	for _, rule := range approved {
		if !slices.Contains(g.Approved, rule) {
			g.Approved = append(slices.Clip(g.Approved), rule)
		}
	}
}
