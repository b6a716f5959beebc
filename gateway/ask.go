package gateway

import (
	"context"
	"encoding/json"

	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
)

// Ask is a step that only waits for a person, and that no rule judges.
// The first time it fails as Pending; when the call resumes it returns the reply.
func (c *Call) Ask(ctx context.Context, question approvals.Prompt) (approvals.Reply, error) {
	number, skip := c.advance()
	if skip {
		return approvals.Reply{}, nil
	}
	plan, err := c.resolve(ctx, number, question.Resolve)
	if err != nil {
		return approvals.Reply{}, c.recordRefusal(ctx, c.action(ctx, number, plan), err)
	}
	if !c.resume.At(number) {
		if err := c.Report(ctx, question.Event, question.Payload); err != nil {
			return approvals.Reply{}, err
		}
		return approvals.Reply{}, c.wait(ctx, number, plan, question.Draft(plan))
	}
	if c.resume.Binding != plan.Binding(c.Tool, c.args) {
		return approvals.Reply{}, approvals.ErrChanged
	}
	c.resume.Used = true
	c.gateway.config.Vault.MaskSupplied(c.Person.ID, c.resume.Secret)
	c.say(plan.Did)
	return approvals.Reply{Note: c.resume.Note, Secret: c.resume.Secret}, nil
}

// wait opens the approval for a step, and ends the call as Pending.
func (c *Call) wait(ctx context.Context, number int, plan calls.Plan, draft approvals.Draft) error {
	draft.Step = number
	draft.Says = c.Line
	draft.Earlier = c.earlier
	request := c.Request
	request.Tool = c.tool.Name
	return c.gateway.config.Approvals.Open(ctx, request, c.whole, plan, draft)
}

// Resumes reports whether the call resumes at a step that left a Plan.Rest, and reads that into rest.
// The tool's next step is then that one.
func (c *Call) Resumes(rest any) bool {
	if c.resume == nil || c.nextStep > int(c.resume.Step) || json.Unmarshal(c.resume.Rest, rest) != nil {
		return false
	}
	c.nextStep = int(c.resume.Step)
	return true
}

// Report records something that the coworker says, and that no rule judges.
func (c *Call) Report(ctx context.Context, event audit.Type, payload audit.Payload) error {
	c.say(payload.Says)
	payload.Says = c.Line
	return c.gateway.decisions.Report(ctx, c.Request, event, payload)
}

// Interrupt puts a remote agent's AG-UI interrupt to the person, as Do would a call. It needs only the request's
// Caller, ID and Again. An approval is Done with {"answer"}, and a decline is Refused with {"note"}.
func (g *Gateway) Interrupt(
	ctx context.Context, request calls.Request, message string, schema json.RawMessage,
) calls.Result {
	request.Tool = toolname.Interrupt
	request.Args = nil
	return g.Continue(ctx, request, func(ctx context.Context, call *Call) (calls.Fields, error) {
		reply, err := call.Ask(ctx, approvals.Prompt{
			Kind: approvals.Interrupt, Event: audit.AgentEscalated, Message: message, Schema: schema,
			Resolve: calls.Plan{Do: "Ask whether to go on", Did: "Asked whether to go on"}.AsIs,
		})
		return calls.Fields{"answer": reply.Note}, err
	})
}

// Answer gives a person's answer to an approval, and returns the approval as it then is. A turn resumes its
// call by itself. A call with no turn, and a secret, which is never stored, are carried out here.
func (g *Gateway) Answer(
	ctx context.Context, by db.Person, id string, answer approvals.Answer,
) (approvals.Approval, error) {
	approval, err := g.config.Approvals.Get(ctx, by, id)
	if err != nil {
		return approval, err
	}
	request := approval.Request()
	readiness := approvals.Ready
	// A held request has left the page already, so it needs neither the page nor the wheel.
	usesComputer := approval.WouldAct(answer) && !approval.HeldRequest
	if _, family := g.fixedTool(request.Tool); family.Readiness != nil && usesComputer {
		readiness = family.Readiness(ctx, request.Caller, request.Tool)
	}
	resume, err := g.config.Approvals.Decide(ctx, by, approval, answer, readiness)
	if err != nil {
		return approval, err
	}
	if resume != nil {
		defer g.config.Approvals.KeepActing(id)()
		g.route(context.WithoutCancel(ctx), attempt{Request: request, Resume: resume})
	}
	return g.config.Approvals.Get(ctx, by, id)
}
