package approvals

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/policy"
)

// Draft is an approval that is about to be opened for a step.
type Draft struct {
	Step int
	Says string
	// Earlier is kept as Details.Earlier.
	Earlier any

	row     db.ApprovalOpenParams
	details Details
}

// ForRules drafts the approval of an action that ask rules hold.
func ForRules(asks []policy.Rule, host string, effects []policy.Facts) Draft {
	row := db.ApprovalOpenParams{Kind: Action, Host: host, Message: asks[0].Message}
	details := Details{Evidence: evidenceOf(effects), Likeness: likeness(effects)}
	for _, rule := range asks {
		row.Rules = policy.Union(row.Rules, []string{rule.Label()})
		row.AdminOnly = row.AdminOnly || rule.Approver == "admin"
		details.Conditions = append(details.Conditions, rule.When)
	}
	if slices.ContainsFunc(asks, func(rule policy.Rule) bool { return rule.EveryTime }) {
		details.Conditions = nil
	}
	return Draft{row: row, details: details}
}

// Prompt is something that a coworker asks of a person.
type Prompt struct {
	Kind string
	// Event and Payload are recorded before the person is asked.
	Event   audit.Type
	Payload audit.Payload
	// Message is the coworker's own words. Schema, About and Options are as in Details.
	Message string
	Schema  json.RawMessage
	About   string
	Options []Option
	// Resolve fills in the plan. The answer counts only if Resolve gives the same effects when it arrives.
	Resolve func(ctx context.Context, plan *calls.Plan) error
}

// Reply is a person's answer to a Prompt.
type Reply struct{ Note, Secret string }

// Draft returns the approval that shows the prompt to the person.
func (p Prompt) Draft(plan calls.Plan) Draft {
	row := db.ApprovalOpenParams{Kind: p.Kind, Message: p.Message}
	if len(plan.Effects) > 0 {
		row.Host = plan.Effects[0].Page.Host
	}
	return Draft{row: row, details: Details{Schema: p.Schema, About: p.About, Options: p.Options}}
}

// Open stores the approval of a step, unless it has one, and returns the stop that ends its call as Pending.
func (s *Service) Open(
	ctx context.Context, request calls.Request, args calls.Args, plan calls.Plan, draft Draft,
) error {
	row := draft.row
	row.ID = uuid.NewString()
	row.ThreadID = request.Thread
	row.PersonID = request.Person.ID
	row.CoworkerID = request.Coworker.ID
	row.TurnID = request.Turn
	row.CallID = cmp.Or(request.ID, uuid.NewString())
	row.Step = int32(draft.Step)
	row.Tool = request.Tool
	row.HeldRequest = plan.ForRequest
	row.Says = db.Text(draft.Says, 4000)
	row.Message = db.Text(row.Message, 4000)
	row.Rules = append([]string{}, row.Rules...)
	row.LastsMs = lifetime(row, request.StartedBy().Kind).Milliseconds()

	if draft.Earlier != nil {
		draft.details.Earlier, _ = json.Marshal(draft.Earlier) // plain data
	}
	details, err := s.encodeDetails(request, args, plan, draft.details)
	if err != nil {
		return err
	}
	row.Sealed = s.vault.Seal(details, "approval "+row.ID)
	if plan.Picture != nil {
		if picture := plan.Picture(ctx); picture != nil {
			row.Picture = s.vault.Seal(picture, "approval picture "+row.ID)
		}
	}
	defer s.changed(row.PersonID, row.AdminOnly)
	id, err := s.store.ApprovalOpen(ctx, row)
	if err != nil {
		return calls.StorageFailed(err)
	}
	return pending(id, row.Kind, row.Rules)
}

func (s *Service) encodeDetails(
	request calls.Request, args calls.Args, plan calls.Plan, d Details,
) (_ []byte, err error) {
	d.Args = args.JSON()
	d.Initiator = request.StartedBy()
	d.Spent = request.Spent
	d.Binding = plan.Binding(request.Tool, args)
	for _, field := range plan.Shows {
		field.Value = s.vault.For(request.Person.ID).Scrub(field.Value)
		d.Fields = append(d.Fields, field)
	}
	if plan.Rest != nil {
		if d.Rest, err = json.Marshal(plan.Rest); err != nil {
			return nil, err
		}
	}
	return json.Marshal(d)
}

func pending(id, kind string, rules []string) *calls.Stop {
	reason := "This waits for a person's answer."
	if kind == Action {
		reason = "This waits for a person's approval, and runs when it is given. Do not send it again."
	}
	return &calls.Stop{Status: calls.Pending, Reason: reason, Rule: cmp.Or(rules...), Approval: id}
}
