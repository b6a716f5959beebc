package handoff

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/audit"
	"openbot/gateway/audit/decisions"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/policy"
)

const maxTask = 20_000

type message struct {
	Coworker    string `json:"bot" jsonschema:"its name"`
	Task        string `json:"task" jsonschema:"complete in itself: it sees neither this conversation nor your files"`
	Constraints string `json:"constraints,omitempty"`
	Expecting   string `json:"expecting,omitempty" jsonschema:"what its answer should hold"`
}

// Family returns message_bot. It is offered only where it can be used; elsewhere a call is refused and recorded.
func (s *Service) Family() gateway.Family {
	tool := gateway.NewTool(toolname.MessageCoworker,
		"Ask another coworker to do something, and wait for its answer.", s.send)
	tool.Events = decisions.Events{Allowed: audit.HandoffOffered, Refused: audit.HandoffRefused, TargetType: "agent"}
	tool.Follow = s.follow
	return gateway.Family{
		Name:  "handoff",
		Title: "Asking other coworkers",
		Offer: func(ctx context.Context, caller calls.Caller) ([]*gateway.Tool, string, error) {
			briefing, err := s.briefing(ctx, caller)
			if briefing == "" {
				return nil, "", err
			}
			return []*gateway.Tool{tool}, briefing, nil
		},
		Find: func(_ context.Context, _ calls.Caller, name toolname.Name) (*gateway.Tool, error) {
			return gateway.Named(name, tool), nil
		},
	}
}

// briefing lists the coworkers that the caller may ask, or is empty if there are none.
func (s *Service) briefing(ctx context.Context, caller calls.Caller) (string, error) {
	var granted []string
	for _, grant := range s.Grants() {
		if grant.FromCoworker == caller.Coworker.ID {
			granted = append(granted, grant.ToCoworker)
		}
	}
	if granted == nil {
		return "", nil
	}
	if refusal, err := s.checkLimits(ctx, caller); refusal != nil || err != nil {
		return "", err
	}
	coworkers, err := s.Roster.ListByID(ctx, caller.Person.ID, granted...)
	var lines []string
	for _, coworker := range coworkers {
		lines = append(lines, fmt.Sprintf("- %s (%s): %s", coworker.Name,
			coworker.Title, channels.Shorten(coworker.RoleDescription, 200)))
	}
	if lines == nil {
		return "", err
	}
	return "With message_bot you can ask:\n" + strings.Join(lines, "\n"), nil
}

// checkLimits returns a refusal if the caller may not hand over any more work.
func (s *Service) checkLimits(ctx context.Context, caller calls.Caller) (*calls.Stop, error) {
	if s.MaxDepth == 0 || s.MaxPerTurn == 0 {
		return calls.Stopf(calls.Refused, "Handoff is switched off here."), nil
	}
	spent, err := s.Store.HandoffSpent(ctx, caller.Turn)
	switch {
	case db.Missing(err):
		return calls.Stopf(calls.Refused,
			"Work can be handed over only within a turn. Send the other coworker a message instead."), nil
	case int(spent.Depth) >= s.MaxDepth:
		return calls.Stopf(calls.Refused,
			"This work was handed to you, and a chain of handoffs ends at a depth of %d.", s.MaxDepth), nil
	case int(spent.Handoffs) >= s.MaxPerTurn:
		return calls.Stopf(calls.Refused, "This turn has reached its limit of %d handoffs.", s.MaxPerTurn), nil
	}
	return nil, err
}

func (s *Service) send(ctx context.Context, call *gateway.Call, m message) (calls.Fields, error) {
	if strings.TrimSpace(m.Task) == "" || utf8.RuneCountInString(m.Task+m.Constraints+m.Expecting) > maxTask {
		return nil, calls.Stopf(calls.Invalid, "Give a task, of at most 20,000 characters.")
	}
	var to db.Coworker
	var turn db.Turn
	err := call.Step(ctx, gateway.Step{
		Resolve: func(ctx context.Context, plan *calls.Plan) (err error) {
			if to, err = s.find(ctx, call, m.Coworker); err != nil {
				return err
			}
			plan.Do = "Ask " + to.Name
			plan.Did = "Waiting for " + to.Name
			plan.Digest = to.ID
			plan.Effects = []policy.Facts{{Intent: "handoff", Handoff: to.ID}}
			plan.Payload = audit.Payload{To: to.ID}
			plan.Shows = []calls.Field{
				{Label: "Task", Value: m.Task}, {Label: "Constraints", Value: m.Constraints},
				{Label: "Expecting", Value: m.Expecting},
			}
			plan.Shows = slices.DeleteFunc(plan.Shows, func(field calls.Field) bool { return field.Value == "" })
			if refusal, err := s.checkLimits(ctx, call.Caller); refusal != nil {
				return refusal
			} else if err != nil {
				return err
			}
			return s.reachable(call, to.ID, to.Name)
		},
		Act: func(ctx context.Context) (err error) {
			turn, err = s.begin(ctx, call, to.ID, m, 1)
			return err
		},
	})
	if err != nil {
		return nil, err
	}
	return nil, calls.Await(turn.ID)
}

func (s *Service) reachable(call *gateway.Call, id, name string) error {
	switch {
	case !s.granted(call.Coworker.ID, id):
		return calls.Stopf(calls.Refused, "No administrator has let you hand work to %s.", name)
	case s.Pauses.Covers(id, call.Person.ID):
		return calls.Stopf(calls.Refused, "%s is paused.", name)
	}
	return nil
}

// find returns the one coworker of the person's that has a name or id, preferring those that are granted.
func (s *Service) find(ctx context.Context, call *gateway.Call, name string) (db.Coworker, error) {
	coworkers, err := s.Roster.List(ctx, call.Person.ID)
	if err != nil {
		return db.Coworker{}, err
	}
	name = strings.TrimPrefix(strings.TrimSpace(name), "@")
	var named, granted []db.Coworker
	for _, coworker := range coworkers {
		if coworker.ID != name && !strings.EqualFold(coworker.Name, name) {
			continue
		}
		named = append(named, coworker)
		if s.granted(call.Coworker.ID, coworker.ID) {
			granted = append(granted, coworker)
		}
	}
	switch {
	case len(granted) > 1:
		return db.Coworker{}, calls.Stopf(calls.Invalid,
			"Several coworkers have that name. Give an id, such as %s or %s.", granted[0].ID, granted[1].ID)
	case len(named) == 0:
		return db.Coworker{}, calls.Stopf(calls.Invalid, "The person has no coworker called %.100q.", name)
	}
	return append(granted, named...)[0], nil
}
