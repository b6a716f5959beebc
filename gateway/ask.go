package gateway

import (
	"context"
	"encoding/json"

	"openbot/db"
	"openbot/gateway/approvals"
)

// Question is a step that only waits for a person. No rule judges it.
type Question struct {
	Kind string // one of the approvals' kinds
	// Event and Payload are recorded before the person is asked.
	Event   string
	Payload Fields
	// Message is the Bot's words on the card; Schema is the form of the answer, for an interrupt.
	Message string
	Schema  json.RawMessage
	// About and Options are as in approvals.Details.
	About   string
	Options []approvals.Option
	// Resolve says what is asked. The answer counts only if it still gives the same effects then.
	Resolve func(ctx context.Context, plan *Plan) error
}

// Reply is a person's answer to a Question.
type Reply struct{ Note, Secret string }

// Decided is the result of a question of the kind Decision.
func Decided(decision, note string) Fields {
	fields := Fields{"decision": decision}
	if note != "" {
		fields["note"] = note
	}
	return fields
}

// Ask puts a question to the person. The first time it fails as Pending; when the call resumes it returns the reply.
func (j *Call) Ask(ctx context.Context, question Question) (Reply, error) {
	number, skip := j.advance()
	if skip {
		return Reply{}, nil
	}
	var plan Plan
	if err := j.resolve(ctx, number, question.Resolve, &plan); err != nil {
		return Reply{}, err
	}
	if j.resumesAt(number) {
		if j.granted.Binding != j.binding(&plan) {
			return Reply{}, errChanged
		}
		j.granted.used = true
		j.say(plan.Did)
		j.gateway.Vault.Supplied(j.Person.ID, j.granted.Secret)
		return Reply{Note: j.granted.Note, Secret: j.granted.Secret}, nil
	}
	if err := j.Report(ctx, question.Event, plan.Do, question.Payload); err != nil {
		return Reply{}, err
	}
	row := db.ApprovalOpenParams{Kind: question.Kind, Message: question.Message}
	if len(plan.Effects) > 0 {
		row.Host = plan.Effects[0].Page.Host
	}
	return Reply{}, j.open(ctx, number, &plan, row, approvals.Details{Schema: question.Schema, About: question.About, Options: question.Options})
}

// Interrupt puts a remote agent's AG-UI interrupt to the person, as Do would a call; it needs only the
// call's Caller, ID and Again. An approval is Done with {"answer"}, and a decline is Refused with {"note"}.
func (g *Gateway) Interrupt(ctx context.Context, request Request, message string, schema json.RawMessage) Result {
	request.Tool, request.Args = "agent_interrupt", nil
	return g.do(ctx, NewTool(request.Tool, "", func(ctx context.Context, call *Call, _ struct{}) (Fields, error) {
		reply, err := call.Ask(ctx, Question{Kind: approvals.Interrupt, Event: "agent.escalated", Message: message, Schema: schema,
			Resolve: func(_ context.Context, plan *Plan) error {
				plan.Do, plan.Did = "Ask whether to go on", "Asked whether to go on"
				return nil
			}})
		return Fields{"answer": reply.Note}, err
	}), g.begin(ctx, errand{Call: request}))
}

// Answer gives a person's answer to a card, and returns the card as it then is. A turn takes its
// call up again by itself. A call with no turn, and a secret, which is never stored, are carried out here.
func (g *Gateway) Answer(ctx context.Context, by db.Person, id string, answer approvals.Answer) (approvals.Approval, error) {
	approval, err := g.Approvals.Get(ctx, by, id)
	if err != nil {
		return approval, err
	}
	if picked := answer.Approve && approval.Kind == approvals.Choice; !picked {
		answer.Note = g.Vault.For(by.ID).Scrub(answer.Note)
	}
	readiness := g.readiness(ctx, card, answer)
	if readiness == Driven {
		return card, errDriven
	}
	// A call that has lost its page ends here, so that the person learns of it from their answer.
	actHere := answer.Approve && (approval.TurnID == "" || approval.Kind == approvals.Secret || readiness == PageLost)
	if err := g.Approvals.Decide(ctx, by, approval, answer, actHere); err != nil {
		return approval, err
	}
	if actHere {
		approval.Status, approval.Note = approvals.Acting, answer.Note
		caller := Caller{Thread: approval.ThreadID, Coworker: approval.Coworker, Person: approval.Person, Initiator: approval.Initiator, Turn: approval.TurnID}
		done := g.Approvals.KeepActing(approval.ID)
		defer done()
		g.start(context.WithoutCancel(ctx), errand{
			Call:    Request{Caller: caller, ID: approval.CallID, Tool: approval.Tool, Args: approval.Args},
			Granted: &grant{Approval: approval.Approval, Binding: approval.Binding, Rest: approval.Rest, Secret: answer.Secret},
		})
	}
	return g.Approvals.Get(ctx, by, id)
}
