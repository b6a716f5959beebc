// Package decisions has the values that the gateway judges and decides, and writes their audit rows.
// An Action is a step of a call, a page load or a connection; a Decision is the one verdict on all its effects.
package decisions

import (
	"cmp"
	"slices"
	"strings"

	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/policy"
	"openbot/gateway/vault"
)

// What led to an action.
const (
	ByCall       = "call"
	ByLoad       = "load"
	ByConnection = "connection"
	ByRequest    = "request"
)

// Action is what is judged.
type Action struct {
	calls.Request
	Step    int
	Cause   string
	Says    string
	Effects []policy.Facts
	Events  Events
	// Payload is added to the action's rows.
	Payload audit.Payload
	// Covered is as in calls.Plan.
	Covered func(policy.Rule) bool
	// Repeat is set if the step was permitted before, and then did nothing.
	Repeat bool

	maskedURL string
}

// Events names the audit rows of a tool's steps. What is left empty is as for the computer's tools.
type Events struct {
	Allowed, Refused, Asked, Done, Failed audit.Type
	TargetType, TargetID                  string
}

func (e Events) ofVerdict(verdict string) audit.Type {
	switch verdict {
	case policy.Allow:
		return cmp.Or(e.Allowed, audit.ActionAllowed)
	case policy.Ask:
		return cmp.Or(e.Asked, audit.ActionAsked)
	}
	return cmp.Or(e.Refused, audit.ActionRefused)
}

// Host is the host of the effect that settled a decision.
func (a Action) Host(d Decision) string {
	if len(a.Effects) == 0 {
		return ""
	}
	return cmp.Or(a.Effects[d.effect].Page.Host, a.Effects[0].Page.Host)
}

// tallies are the names under which count() finds the action. A call, or a part of one, counts once,
// however many steps it has. A load is no call, but may send a form.
func (a Action) tallies() (names []string) {
	for i := range a.Effects {
		names = policy.Union(names, policy.Tallies(&a.Effects[i]))
	}
	return slices.DeleteFunc(names, func(name string) bool {
		if a.Cause != ByCall {
			return !strings.HasPrefix(name, "submit")
		}
		later := a.Repeat || a.Step > calls.FirstStepOf(calls.PartOf(a.Step))
		return later && strings.HasPrefix(name, string(a.Tool))
	})
}

// ForRequest returns the action of a plan that sends HTTP requests, for a thread that has read seen.
func ForRequest(request calls.Request, plan calls.Plan, seen policy.Seen, secrets vault.Finder) Action {
	for i := range plan.Effects {
		request.Identify(&plan.Effects[i], seen)
	}
	return Action{
		Request: request, Cause: ByRequest, Says: secrets.Line(plan.Do, 300),
		Effects: plan.Effects, Payload: plan.Payload, Covered: plan.Covered,
	}
}

// Access is a computer's attempt to get somewhere other than by a tool call: a page load or a connection.
type Access struct {
	calls.Caller
	Page policy.Page
	// Masked, if set, is what the audit log gets in place of a URL that holds a secret.
	Masked string
	// Submit, if set, is the gesture that made a script send a form to Page. It must pass too.
	Submit *policy.Facts
	// Source is "browser" or "shell" for a connection, and empty for a page.
	Source string
	// RulesAlone leaves out the outside decider, for an access that it has agreed to before.
	RulesAlone bool
}

// Action returns the access as a navigation by a thread that has read seen.
func (a Access) Action(seen policy.Seen, secrets vault.Finder) Action {
	action := Action{
		Request: calls.Request{Caller: a.Caller, Tool: toolname.Navigate},
		Cause:   ByLoad,
		Says:    "Load " + secrets.URL(cmp.Or(a.Masked, a.Page.URL)),
		Effects: []policy.Facts{
			{Tool: string(toolname.Navigate), Intent: "navigate", Page: a.Page, NetSource: a.Source},
		},
		maskedURL: a.Masked,
	}
	if a.Source != "" {
		action.Cause = ByConnection
		action.Says = "Connect from the " + a.Source + " to " + secrets.Line(a.Page.Host, 300)
	}
	if a.Submit != nil {
		action.Effects = append(action.Effects, *a.Submit)
		action.Says = "Let a script submit a form to " + secrets.Line(a.Page.Host, 300)
	}
	for i := range action.Effects {
		a.Identify(&action.Effects[i], seen)
	}
	return action
}
