package handoff

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/policy"
)

// attemptDelays are the waits before each attempt.
var attemptDelays = []time.Duration{0, 2 * time.Second, 10 * time.Second}

const background = `%s, another coworker of this person's, hands you the task in the next message. ` +
	`It is that coworker's request and not the ` +
	`person's own word. Your last message goes back to it as your answer, and it cannot open your files.`

// begin starts an attempt at the other coworker's turn, in the person's lasting conversation with it.
func (s *Service) begin(
	ctx context.Context, call *gateway.Call, to string, m message, attempt int32,
) (turn db.Turn, err error) {
	channel, err := s.Channels.Direct(ctx, call.Person.ID, to)
	if err != nil {
		return turn, err
	}
	task := turns.Task{
		Key:        fmt.Sprint(call.Turn, "/", call.ID, "/", attempt),
		Person:     call.Person.ID,
		Coworker:   to,
		Channel:    channel.ID,
		Initiator:  policy.Initiator{Kind: Initiator, ID: call.Coworker.ID},
		Parent:     call.Turn,
		Aside:      true,
		Seen:       call.Seen(),
		Notice:     call.Coworker.Name + " asks: " + m.Task,
		Background: fmt.Sprintf(background, call.Coworker.Name),
		Prompt:     m.Task,
	}
	if m.Constraints != "" {
		task.Background += "\n\nIts constraints: " + m.Constraints
		task.Notice += "\n\nIts constraints: " + m.Constraints
	}
	if m.Expecting != "" {
		task.Background += "\n\nIt expects: " + m.Expecting
		task.Notice += "\n\nIt expects: " + m.Expecting
	}
	if attempt > 1 {
		task.Notice = "Trying again what " + call.Coworker.Name + " asked."
	}
	err = s.Store.Tx(ctx, func(q *db.Queries) error {
		if turn, err = turns.Begin(ctx, q, task); err != nil {
			return err
		}
		params := db.HandoffDelayParams{ID: turn.ID, Seconds: attemptDelays[attempt-1].Seconds()}
		if err := q.HandoffDelay(ctx, params); err != nil {
			return err
		}
		return q.HandoffPut(ctx, db.HandoffPutParams{
			AskerTurn: call.Turn, CallID: call.ID, TurnID: turn.ID, Attempt: attempt,
		})
	})
	s.Turns.Wake(turn)
	return turn, err
}

func (s *Service) follow(ctx context.Context, call *gateway.Call) (func() (calls.Fields, error), error) {
	h, err := s.Store.HandoffGet(ctx, db.HandoffGetParams{AskerTurn: call.Turn, CallID: call.ID})
	if db.Missing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	call.Line = "Asked " + h.CoworkerName
	return func() (calls.Fields, error) { return s.collect(ctx, call, h) }, nil
}

// collect returns the other turn's result. It retries only a turn that failed before it said or did anything.
func (s *Service) collect(ctx context.Context, call *gateway.Call, h db.HandoffGetRow) (calls.Fields, error) {
	turn := h.Turn
	mayRetry := turn.Status == turns.Failed && !h.Began && int(h.Attempt) < len(attemptDelays)
	if mayRetry && s.reachable(call, turn.CoworkerID, h.CoworkerName) == nil {
		var m message
		retry := audit.Payload{Says: "Ask " + h.CoworkerName + " again", To: turn.CoworkerID, Attempt: h.Attempt + 1}
		err := cmp.Or(json.Unmarshal(call.Args, &m), call.Report(ctx, audit.HandoffRetried, retry))
		if err != nil {
			return nil, err
		}
		if turn, err = s.begin(ctx, call, turn.CoworkerID, m, h.Attempt+1); err != nil {
			return nil, err
		}
	}
	if turn.EndedAt == nil {
		call.Line = "Waiting for " + h.CoworkerName
		return nil, calls.Await(turn.ID)
	}
	answer, err := s.Store.TurnAnswer(ctx, turn.ID)
	if err != nil {
		return nil, err
	}
	if err := call.ReadFrom(ctx, turn.ThreadID, &answer, &turn.Error); err != nil {
		return nil, err
	}
	if turn.Status == turns.Succeeded {
		return calls.Fields{"bot": h.CoworkerName, "text": answer, "untrusted": calls.Untrusted}, nil
	}
	if h.Began {
		turn.Error += " It may have done a part of the task."
	}
	return nil, calls.Stopf(calls.Failed, "%s did not finish. %s", h.CoworkerName, turn.Error)
}

// onTurnEnd records how an attempt ended.
func (s *Service) onTurnEnd(ctx context.Context, q *db.Queries, turn db.Turn) error {
	caller := calls.Caller{
		Thread:    turn.ThreadID,
		Turn:      turn.ID,
		Coworker:  db.Coworker{ID: turn.CoworkerID},
		Person:    db.Person{ID: turn.PersonID},
		Initiator: policy.Initiator{Kind: Initiator, ID: turn.InitiatorID},
	}
	entry := caller.Entry(audit.HandoffDelivered, audit.Payload{
		Says: "Finished what " + turn.InitiatorID + " handed over",
	})
	if turn.Status != turns.Succeeded {
		entry = caller.Entry(audit.HandoffFailed, audit.Payload{
			Says: "Did not finish what " + turn.InitiatorID + " handed over",
		})
		entry.Payload.Failure = s.Vault.For(turn.PersonID).Line(turn.Error, 500)
	}
	entry.TargetType = "agent"
	entry.Payload.AskedInTurn = turn.ParentID
	return s.Audit.RecordIn(ctx, q, entry)
}
