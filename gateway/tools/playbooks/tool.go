package playbooks

import (
	"context"
	"fmt"
	"strings"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/audit"
	"openbot/gateway/audit/decisions"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/policy"
)

type runArgs struct {
	Playbook string `json:"playbook"`
	Values   []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"values,omitempty"`
}

var started = calls.Fields{"started": true, "result": "The playbook runs now. The next message says how it ended."}

// Family returns run_playbook, which is offered to a coworker for which the person has saved a playbook.
func (s *Service) Family() gateway.Family {
	tool := gateway.NewTool(toolname.RunPlaybook,
		"Run one of the person's playbooks: saved steps that need no model. Call it alone.", s.runTool)
	tool.Events = decisions.Events{TargetType: "playbook"}
	tool.Follow = func(ctx context.Context, call *gateway.Call) (func() (calls.Fields, error), error) {
		if playing, err := s.playing(ctx, call); !playing {
			return nil, err
		}
		return func() (calls.Fields, error) { return started, nil }, nil
	}
	return gateway.Family{
		Name:  "playbooks",
		Title: "Playbooks",
		Offer: func(ctx context.Context, caller calls.Caller) ([]*gateway.Tool, string, error) {
			all, err := s.List(ctx, caller.Person.ID)
			var lines []string
			for _, p := range all {
				if p.Coworker == caller.Coworker.ID {
					lines = append(lines, fmt.Sprintf("- %s (%s)", p.Slug, p.names()))
				}
			}
			if lines == nil || caller.Initiator.Kind == Initiator {
				return nil, "", err
			}
			return []*gateway.Tool{tool},
				"The playbooks that run_playbook can run, with their parameters:\n" + strings.Join(lines, "\n"), err
		},
		Find: func(_ context.Context, _ calls.Caller, name toolname.Name) (*gateway.Tool, error) {
			return gateway.Named(name, tool), nil
		},
	}
}

func (s *Service) playing(ctx context.Context, call *gateway.Call) (bool, error) {
	p, err := playOf(ctx, s.Store.Queries, call.Turn)
	if db.Missing(err) {
		return false, nil
	}
	return p.Status == Playing, err
}

// runTool only begins a play. In a turn the steps follow in that turn; elsewhere they get one of their own.
func (s *Service) runTool(ctx context.Context, call *gateway.Call, a runArgs) (calls.Fields, error) {
	var (
		p      Playbook
		recipe Recipe
	)
	result := started
	values := map[string]string{}
	for _, v := range a.Values {
		values[v.Name] = v.Value
	}
	err := call.Step(ctx, gateway.Step{
		Resolve: func(ctx context.Context, plan *calls.Plan) (err error) {
			if p, err = s.Get(ctx, call.Person.ID, a.Playbook); err == nil && p.Coworker != call.Coworker.ID {
				err = errMissing
			}
			if err == nil {
				recipe, err = s.bind(p, values)
			}
			if err != nil {
				return calls.Unfit(err)
			}
			plan.Do = "Start the playbook “" + p.Name + "”"
			plan.Did = "Started the playbook “" + p.Name + "”"
			plan.Effects = []policy.Facts{{Intent: "playbook"}}
			plan.Payload = audit.Payload{Playbook: p.ID}
			plan.Shows = []calls.Field{{Label: "Steps", Value: recipe.list(0, len(recipe.Steps))}}
			return s.mayPlay(ctx, call, p)
		},
		Act: func(ctx context.Context) error {
			if call.Turn != "" {
				_, err := s.Store.PlayAdd(ctx, db.PlayAddParams{
					PlaybookID: p.ID, TurnID: call.Turn, Cause: ByCoworker, Recipe: encode(recipe),
				})
				return err
			}
			turn, err := s.runAside(ctx, p, values, call.Seen())
			result = calls.Fields{"started": true, "runId": turn.ID}
			return err
		},
	})
	return result, err
}

// mayPlay keeps a coworker that was handed the rest of a playbook from starting it over.
func (s *Service) mayPlay(ctx context.Context, call *gateway.Call, wanted Playbook) error {
	p, err := playOf(ctx, s.Store.Queries, call.Turn)
	switch {
	case db.Missing(err):
		return nil
	case p.Status == Playing:
		return calls.Stopf(calls.Invalid, "One playbook runs at a time. Call this again when the first has ended.")
	case p.Status == HandedOver && (p.PlaybookID == wanted.ID || p.Cause != ByCoworker):
		return calls.Stopf(calls.Invalid,
			"Starting a playbook now could repeat what was done. Do the remaining steps yourself.")
	}
	return err
}
