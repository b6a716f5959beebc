// Package escalation holds the tools by which a Bot speaks to a person and touches
// nothing: asking a question, and saying that it declined a request.
package escalation

import (
	"context"
	"strings"

	"openbot/gateway"
	"openbot/gateway/approvals"
)

// Family returns the tools.
func Family() gateway.Family {
	return gateway.Family{Name: "people", Title: "Questions to the person", Tools: []*gateway.Tool{
		gateway.NewTool("ask_person", "Ask the person a question that you need answered to go on, and wait for the answer.", ask),
		gateway.NewTool("report_refusal", "Record that you declined a request. Then tell the person why.", reportRefusal),
	}}
}

type askArgs struct {
	Question string `json:"question"`
	Why      string `json:"why,omitempty"`
}

func ask(ctx context.Context, call *gateway.Call, args askArgs) (gateway.Fields, error) {
	if strings.TrimSpace(args.Question) == "" {
		return nil, gateway.Stopf(gateway.Invalid, "The question is empty.")
	}
	reply, err := call.Ask(ctx, gateway.Question{Kind: approvals.Question, Event: "agent.escalated", Message: args.Question,
		Resolve: func(_ context.Context, plan *gateway.Plan) error {
			plan.Do, plan.Did = "Ask a question", "Asked a question"
			if args.Why != "" {
				plan.Shows = []approvals.Field{{Label: "Why", Value: args.Why}}
			}
			return nil
		}})
	return gateway.Fields{"result": reply.Note}, err
}

type refusalArgs struct {
	Reason  string `json:"reason"`
	Request string `json:"request,omitempty" jsonschema:"what was asked for"`
}

func reportRefusal(ctx context.Context, call *gateway.Call, args refusalArgs) (gateway.Fields, error) {
	err := call.Report(ctx, "bot.declined", "Declined a request", gateway.Fields{"reason": args.Reason, "request": args.Request})
	return gateway.Fields{"result": "Your refusal is recorded."}, err
}
