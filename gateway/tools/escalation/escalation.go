// Package escalation holds the tools with which a coworker asks its person a question,
// or records that it declined a request.
package escalation

import (
	"context"
	"strings"

	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
)

// Family returns the tools.
func Family() gateway.Family {
	return gateway.Family{
		Name:  "people",
		Title: "Questions to the person",
		Tools: []*gateway.Tool{
			gateway.NewTool(toolname.AskPerson,
				"Ask what you must know to go on, and wait for the answer.", ask),
			gateway.NewTool(toolname.ReportRefusal,
				"Record that you declined a request. Then tell the person why.", reportRefusal),
		},
	}
}

type askArgs struct {
	Question string `json:"question"`
	Why      string `json:"why,omitempty"`
}

func ask(ctx context.Context, call *gateway.Call, args askArgs) (calls.Fields, error) {
	if strings.TrimSpace(args.Question) == "" {
		return nil, calls.Stopf(calls.Invalid, "The question is empty.")
	}
	reply, err := call.Ask(ctx, approvals.Prompt{
		Kind:    approvals.Question,
		Event:   audit.AgentEscalated,
		Message: args.Question,
		Resolve: func(_ context.Context, plan *calls.Plan) error {
			plan.Do = "Ask a question"
			plan.Did = "Asked a question"
			if args.Why != "" {
				plan.Shows = []calls.Field{{Label: "Why", Value: args.Why}}
			}
			return nil
		},
	})
	return calls.Fields{"result": reply.Note}, err
}

type refusalArgs struct {
	Reason  string `json:"reason"`
	Request string `json:"request,omitempty" jsonschema:"what was asked for"`
}

func reportRefusal(ctx context.Context, call *gateway.Call, args refusalArgs) (calls.Fields, error) {
	err := call.Report(ctx, audit.CoworkerDeclined, audit.Payload{
		Says: "Declined a request", Reason: args.Reason, Request: args.Request,
	})
	return calls.Fields{"result": "Your refusal is recorded."}, err
}
