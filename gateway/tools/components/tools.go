package components

import (
	"context"
	"encoding/json"
	"slices"

	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/audit/decisions"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/policy"
)

// maxArgs bounds what one component adds to a page.
const maxArgs = 200_000

// Family returns the tools.
func (s *Service) Family() gateway.Family {
	return gateway.Family{Name: "components", Title: "Charts, tables and cards", Offer: s.offer, Find: s.find}
}

func (s *Service) offer(_ context.Context, caller calls.Caller) (tools []*gateway.Tool, _ string, _ error) {
	for _, c := range s.List() {
		if c.Published && !slices.Contains(c.Withheld, caller.Coworker.ID) {
			tools = append(tools, c.Tool)
		}
	}
	return tools, "", nil
}

func (s *Service) find(_ context.Context, caller calls.Caller, called toolname.Name) (*gateway.Tool, error) {
	name := string(called)
	if s.shipped[name] == nil && !IsCustom(name) {
		return nil, nil
	}
	c, closed := s.open(name, caller.Coworker.ID)
	if closed == nil {
		return c.Tool, nil
	}
	// The call is refused and recorded, whatever its arguments are.
	refuse := func(ctx context.Context, call *gateway.Call, _ map[string]any) (calls.Fields, error) {
		refusal := calls.Stopf(calls.Refused, "%v", closed)
		if err := s.step(ctx, call, "the component "+name, "", refusal); err != nil {
			return nil, err
		}
		return nil, refusal // a question that resumes skips its step
	}
	tool, err := gateway.NewToolFromSchema(called, "", json.RawMessage(`{"type":"object"}`), refuse)
	if err == nil {
		tool.Events = auditEvents(name)
	}
	return tool, err
}

func auditEvents(name string) decisions.Events {
	return decisions.Events{Refused: audit.ComponentRefused, TargetType: "component", TargetID: name}
}

// step takes a call through the gateway. It has nothing to run, since the page draws the calls that are done.
func (s *Service) step(ctx context.Context, call *gateway.Call, what, function string, refusal *calls.Stop) error {
	resolve := func(_ context.Context, plan *calls.Plan) error {
		plan.Do = "Show " + what
		plan.Did = "Showed " + what
		plan.Effects = []policy.Facts{{Intent: "show"}}
		if refusal != nil {
			return refusal
		}
		if function != "" {
			plan.Payload = audit.Payload{Function: function}
		}
		if err := s.permits(string(call.Tool), call.Coworker.ID, function); err != nil {
			return calls.Stopf(calls.Refused, "%v", err)
		}
		return nil
	}
	return call.Step(ctx, gateway.Step{Resolve: resolve, Act: func(context.Context) error { return nil }})
}

// admit checks a call's arguments beyond their schema, and takes its step.
func (s *Service) admit(ctx context.Context, call *gateway.Call, what string, args any) error {
	if len(call.Args) > maxArgs {
		return calls.Stopf(calls.Invalid,
			"The arguments of %s are over the limit of %d KB. Show less, or write a file.", call.Tool, maxArgs/1000)
	}
	if checked, ok := args.(Args); ok {
		if err := checked.check(); err != nil {
			return calls.Stopf(calls.Invalid, "The arguments do not fit %s: %v.", call.Tool, err)
		}
	}
	report, _ := args.(Report)
	return s.step(ctx, call, what, report.Function(), nil)
}

func (s *Service) show(ctx context.Context, call *gateway.Call, what string, args any) (calls.Fields, error) {
	result := "The person sees it now. Do not repeat it in words."
	if _, ok := args.(Report); ok {
		result = "The person sees the report now. You are not given its data."
	}
	if call.Turn == "" {
		result = "The arguments fit, but nobody sees it: components are shown only in a channel."
	}
	return calls.Fields{"shown": call.Turn != "", "result": result}, s.admit(ctx, call, what, args)
}

func (s *Service) customTool(name string, revision int32, d Definition) (*gateway.Tool, error) {
	schema, err := d.schema()
	if err != nil {
		return nil, err
	}
	run := func(ctx context.Context, call *gateway.Call, args map[string]any) (calls.Fields, error) {
		result, err := s.show(ctx, call, "“"+d.Title+"”", args)
		result["revision"] = revision
		return result, err
	}
	tool, err := gateway.NewToolFromSchema(toolname.Name(name), d.Description, schema, run)
	if err == nil {
		tool.Events = auditEvents(name)
		tool.Drawn = true
	}
	return tool, err
}

func (s *Service) ask(
	ctx context.Context, call *gateway.Call, what string, args Args, question approvals.Prompt, shows []calls.Field,
) (string, error) {
	if err := s.admit(ctx, call, what, args); err != nil {
		return "", err
	}
	question.Event = audit.AgentEscalated
	question.Resolve = func(_ context.Context, plan *calls.Plan) error {
		plan.Do = "Ask for " + what
		plan.Did = "Asked for " + what
		plan.Shows = shows
		return nil
	}
	reply, err := call.Ask(ctx, question)
	return reply.Note, err
}

func (s *Service) askApproval(ctx context.Context, call *gateway.Call, args Approval) (calls.Fields, error) {
	yes, no := args.Labels()
	question := approvals.Prompt{
		Kind: approvals.Decision, Message: args.Title, About: args.Summary,
		Options: []approvals.Option{{ID: approvals.Approved, Label: yes}, {ID: approvals.Declined, Label: no}},
	}
	note, err := s.ask(ctx, call, "a decision", args, question, args.Details)
	return approvals.DecisionResult(approvals.Approved, note), err
}

func (s *Service) askChoice(ctx context.Context, call *gateway.Call, args Choice) (calls.Fields, error) {
	id, err := s.ask(ctx, call, "a choice", args, approvals.Prompt{
		Kind: approvals.Choice, Message: args.Title, About: args.Summary, Options: args.Options,
	}, nil)
	option, _ := approvals.FindOption(args.Options, id)
	return calls.Fields{"choice": option.ID, "label": option.Label}, err
}
