// Package notes is the tool with which a coworker keeps its plan and its findings during a long turn. The calls
// in the thread's history are the only copy: the channel draws the plan from them, and a fold keeps what they say.
package notes

import (
	"context"
	"strings"
	"unicode/utf8"

	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/policy"
)

const (
	maxNote     = 2000
	maxSteps    = 30
	maxStepText = 200
)

// Family returns update_notes, which is offered only within a turn.
func Family() gateway.Family {
	tool := gateway.NewTool(toolname.UpdateNotes,
		"On a long job, show a plan, and note what you will need: old results fade.",
		update)
	tool.Drawn = true
	return gateway.Family{
		Name: "notes", Title: "Plan and notes",
		Offer: func(_ context.Context, caller calls.Caller) ([]*gateway.Tool, string, error) {
			if caller.Turn == "" {
				return nil, "", nil
			}
			return []*gateway.Tool{tool}, "", nil
		},
		Find: func(_ context.Context, _ calls.Caller, name toolname.Name) (*gateway.Tool, error) {
			return gateway.Named(name, tool), nil
		},
	}
}

func update(ctx context.Context, call *gateway.Call, args agui.Notes) (calls.Fields, error) {
	if err := check(args); err != nil {
		return nil, err
	}
	if call.Turn == "" {
		return nil, calls.Stopf(calls.Invalid, "Notes are kept only within a turn.")
	}
	plan := calls.Plan{Do: "Take a note", Did: "Took a note", Effects: []policy.Facts{{Intent: "show"}}}
	if len(args.Plan) > 0 {
		plan.Do = "Update the plan"
		plan.Did = "Updated the plan"
	}
	return nil, call.Simply(ctx, plan, func(context.Context) error { return nil })
}

func check(args agui.Notes) error {
	switch {
	case strings.TrimSpace(args.Note) == "" && len(args.Plan) == 0:
		return calls.Stopf(calls.Invalid, "Give a note, a plan or both.")
	case utf8.RuneCountInString(args.Note) > maxNote:
		return calls.Stopf(calls.Invalid, "A note has at most %d characters. Put longer text in a file.", maxNote)
	case len(args.Plan) > maxSteps:
		return calls.Stopf(calls.Invalid, "A plan has at most %d steps.", maxSteps)
	}
	for _, step := range args.Plan {
		if strings.TrimSpace(step.Step) == "" || utf8.RuneCountInString(step.Step) > maxStepText {
			return calls.Stopf(calls.Invalid, "Each step of a plan has from 1 to %d characters.", maxStepText)
		}
	}
	return nil
}
