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
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/policy"
)

const maxCopies = 4

const copyBackground = `You are copy %d of %d. You split a job for this person, and the next message is your part, ` +
	`in your own words and not the person's. The other copies work at the same time, in tabs of their own but with ` +
	`the same files and sign-ins, so keep to your part. Your last message goes back as its result.`

type split struct {
	Tasks []string `json:"tasks" jsonschema:"2 to 4, each complete in itself: a copy does not see this conversation"`
}

// part is how one copy's task ended.
type part struct {
	OK     bool   `json:"ok"`
	Text   string `json:"text,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// CopiesFamily returns split_work, with which a coworker hands tasks to copies of itself. It needs no grant,
// since a copy can do only what the coworker could.
func (s *Service) CopiesFamily() gateway.Family {
	tool := gateway.NewTool(toolname.SplitWork,
		"Have copies of yourself do independent tasks at the same time, each in its own tabs, "+
			"and wait for their answers.", s.split)
	tool.Events = decisions.Events{Allowed: audit.HandoffOffered, Refused: audit.HandoffRefused, TargetType: "agent"}
	tool.Follow = s.followCopies
	return gateway.Family{
		Name:  "copies",
		Title: "Splitting work among copies",
		Offer: func(ctx context.Context, caller calls.Caller) ([]*gateway.Tool, string, error) {
			if refusal, err := s.checkSplit(ctx, caller); refusal != nil || err != nil {
				return nil, "", err
			}
			return []*gateway.Tool{tool}, "", nil
		},
		Find: func(_ context.Context, _ calls.Caller, name toolname.Name) (*gateway.Tool, error) {
			return gateway.Named(name, tool), nil
		},
	}
}

// checkSplit returns a refusal if the caller may not split its work.
func (s *Service) checkSplit(ctx context.Context, caller calls.Caller) (*calls.Stop, error) {
	if s.MaxDepth == 0 || s.MaxPerTurn == 0 {
		return calls.Stopf(calls.Refused, "Handoff is switched off here."), nil
	}
	if caller.Turn == "" {
		return calls.Stopf(calls.Refused, "Work can be split only within a turn."), nil
	}
	spent, err := s.Store.HandoffSpent(ctx, caller.Turn)
	if err == nil && spent.Depth > 0 {
		const reason = "This work was handed to you, so it cannot be split again. Do it yourself."
		return &calls.Stop{Status: calls.Refused, Mendable: true, Reason: reason}, nil
	}
	return nil, err
}

func (s *Service) split(ctx context.Context, call *gateway.Call, args split) (calls.Fields, error) {
	unfit := func(task string) bool { return strings.TrimSpace(task) == "" || utf8.RuneCountInString(task) > maxTask }
	if len(args.Tasks) < 2 || len(args.Tasks) > maxCopies || slices.ContainsFunc(args.Tasks, unfit) {
		return nil, calls.Stopf(calls.Invalid, "Give from 2 to %d tasks, each of 1 to 20,000 characters.", maxCopies)
	}
	var first db.Turn
	err := call.Step(ctx, gateway.Step{
		Resolve: func(ctx context.Context, plan *calls.Plan) error {
			plan.Do = fmt.Sprintf("Split the work among %d copies", len(args.Tasks))
			plan.Did = fmt.Sprintf("Waiting for %d copies", len(args.Tasks))
			plan.Effects = []policy.Facts{{Intent: "handoff", Handoff: call.Coworker.ID}}
			plan.Payload = audit.Payload{To: call.Coworker.ID}
			for i, task := range args.Tasks {
				plan.Shows = append(plan.Shows, calls.Field{Label: fmt.Sprint("Task ", i+1), Value: task})
			}
			refusal, err := s.checkSplit(ctx, call.Caller)
			if refusal != nil {
				return refusal
			}
			return err
		},
		Act: func(ctx context.Context) (err error) {
			first, err = s.beginCopies(ctx, call, args.Tasks)
			return err
		},
	})
	if err != nil {
		return nil, err
	}
	return nil, calls.Await(first.ID)
}

// copyKey names one copy's task within the turn. Queries tell a copy from another handoff by its form.
func copyKey(call *gateway.Call, i int) string { return fmt.Sprint(call.ID, "/copy/", i) }

// beginCopies starts all the copies' turns or none, in the caller's own channel, and returns the first.
func (s *Service) beginCopies(ctx context.Context, call *gateway.Call, tasks []string) (first db.Turn, err error) {
	own, err := s.Turns.Get(ctx, call.Person.ID, call.Turn)
	if err != nil {
		return first, err
	}
	err = s.Store.Tx(ctx, func(q *db.Queries) error {
		for i, task := range tasks {
			turn, err := turns.Begin(ctx, q, turns.Task{
				Key:        call.Turn + "/" + copyKey(call, i),
				Person:     call.Person.ID,
				Coworker:   call.Coworker.ID,
				Channel:    own.ChannelID,
				Initiator:  policy.Initiator{Kind: Initiator, ID: call.Coworker.ID},
				Parent:     call.Turn,
				Aside:      true,
				Seen:       call.Seen(),
				Skills:     call.Skills,
				Notice:     fmt.Sprintf("Copy %d of %d takes: %s", i+1, len(tasks), task),
				Background: fmt.Sprintf(copyBackground, i+1, len(tasks)),
				Prompt:     task,
			})
			if err != nil {
				return err
			}
			if i == 0 {
				first = turn
			}
			row := db.HandoffPutParams{AskerTurn: call.Turn, CallID: copyKey(call, i), TurnID: turn.ID, Attempt: 1}
			if err := q.HandoffPut(ctx, row); err != nil {
				return err
			}
		}
		return nil
	})
	s.Turns.Wake(first)
	return first, err
}

func (s *Service) followCopies(ctx context.Context, call *gateway.Call) (func() (calls.Fields, error), error) {
	var copies []db.HandoffGetRow
	for i := range maxCopies {
		h, err := s.Store.HandoffGet(ctx, db.HandoffGetParams{AskerTurn: call.Turn, CallID: copyKey(call, i)})
		if db.Missing(err) {
			break
		} else if err != nil {
			return nil, err
		}
		copies = append(copies, h)
	}
	if copies == nil {
		return nil, nil
	}
	call.Line = fmt.Sprintf("Split the work among %d copies", len(copies))
	return func() (calls.Fields, error) { return s.collectCopies(ctx, call, copies) }, nil
}

// collectCopies returns each copy's answer once all have ended. The call succeeds only if every copy did.
func (s *Service) collectCopies(
	ctx context.Context, call *gateway.Call, copies []db.HandoffGetRow,
) (calls.Fields, error) {
	for _, h := range copies {
		if h.Turn.EndedAt == nil {
			call.Line = fmt.Sprintf("Waiting for %d copies", len(copies))
			return nil, calls.Await(h.Turn.ID)
		}
	}
	parts := make([]part, len(copies))
	unfinished := 0
	for i, h := range copies {
		answer, err := s.Store.TurnAnswer(ctx, h.Turn.ID)
		if err != nil {
			return nil, err
		}
		if err := call.ReadFrom(ctx, h.Turn.ThreadID, &answer, &h.Turn.Error); err != nil {
			return nil, err
		}
		parts[i] = part{OK: h.Turn.Status == turns.Succeeded, Text: answer, Reason: h.Turn.Error}
		if !parts[i].OK {
			unfinished++
		}
	}
	fields := calls.Fields{"results": parts, "untrusted": calls.Untrusted}
	if unfinished > 0 {
		const reason = "%d of the %d copies did not finish, and may have done a part of their tasks."
		return nil, &calls.Stop{Status: calls.Failed, Reason: fmt.Sprintf(reason, unfinished, len(parts)), More: fields}
	}
	return fields, nil
}
