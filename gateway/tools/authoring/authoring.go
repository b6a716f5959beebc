// Package authoring holds the tools with which a coworker helps a person to write a skill or a coworker.
// A thread gets them only after the person invokes /skill-creator or /bot-creator in it. They change
// only what the person owns, and the person confirms each save.
package authoring

import (
	"context"
	"slices"

	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/skills"
	"openbot/gateway/policy"
)

type tools struct {
	library skills.Library
	editor  *roster.Editor
}

// Family returns the tools.
func Family(library skills.Library, editor *roster.Editor) gateway.Family {
	t := tools{library, editor}
	forSkills := t.forSkills()
	forCoworkers := t.forCoworkers()
	for _, tool := range slices.Concat(forSkills, forCoworkers) {
		tool.Events.TargetType = "setup"
	}
	offer := func(caller calls.Caller) (offered []*gateway.Tool) {
		if slices.Contains(caller.Skills, "skill-creator") {
			offered = append(offered, forSkills...)
		}
		if slices.Contains(caller.Skills, "bot-creator") {
			offered = append(offered, forCoworkers...)
		}
		return offered
	}
	return gateway.Family{
		Name:  "authoring",
		Title: "Writing skills and coworkers",
		Offer: func(_ context.Context, caller calls.Caller) ([]*gateway.Tool, string, error) {
			return offer(caller), "", nil
		},
		Find: func(_ context.Context, caller calls.Caller, name toolname.Name) (*gateway.Tool, error) {
			return gateway.Named(name, offer(caller)...), nil
		},
	}
}

// read runs a tool that changes nothing, as one step through the gateway.
func read(
	ctx context.Context, call *gateway.Call, what string, act func(context.Context) (calls.Fields, error),
) (result calls.Fields, err error) {
	plan := calls.Plan{Do: "Read " + what, Did: "Read " + what, Effects: []policy.Facts{{Intent: "read_setup"}}}
	err = call.Simply(ctx, plan, func(ctx context.Context) (err error) {
		result, err = act(ctx)
		return calls.Unfit(err)
	})
	return result, err
}

// save asks the person to confirm, then stores what they were shown.
func save(
	ctx context.Context, call *gateway.Call, what, about string, shows []calls.Field, act func(context.Context) error,
) error {
	shows = slices.DeleteFunc(shows, func(field calls.Field) bool { return field.Value == "" })
	_, err := call.Ask(ctx, approvals.Prompt{
		Kind: approvals.Decision, Event: audit.AgentEscalated, Message: "Save " + what + "?", About: about,
		Options: []approvals.Option{
			{ID: approvals.Approved, Label: "Save"}, {ID: approvals.Declined, Label: "Decline"},
		},
		Resolve: func(_ context.Context, plan *calls.Plan) error {
			plan.Do = "Ask to save " + what
			plan.Did = "Asked to save " + what
			plan.Shows = shows
			plan.Digest = about
			return nil
		},
	})
	if err != nil {
		return err
	}
	plan := calls.Plan{
		Do: "Save " + what, Did: "Saved " + what, Shows: shows,
		Agreed: true, Effects: []policy.Facts{{Intent: "write_setup"}},
	}
	return call.Simply(ctx, plan, func(ctx context.Context) error { return calls.Unfit(act(ctx)) })
}
