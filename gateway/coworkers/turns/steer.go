package turns

import (
	"context"

	"openbot/db"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/skills"
)

// A message that steers is queued in the turn under way, and not in the one behind it. Until the agent's next
// request it can be removed like any queued message.

// steerable reports whether a thread's turn under way will still take a message.
func steerable(ctx context.Context, q *db.Queries, turn db.Turn) (bool, error) {
	turn, err := q.TurnGet(ctx, db.TurnGetParams{ID: turn.ID, PersonID: turn.PersonID})
	return turn.StopReason == "" && turn.InitiatorKind == "person" && !turn.Behind, err
}

// deliverQueued joins a turn's queued messages into one, adds it to the history, and reports whether there were any.
func deliverQueued(ctx context.Context, q *db.Queries, turn db.Turn) (bool, error) {
	queued, err := q.ItemsQueued(ctx, turn.ID)
	if err != nil || len(queued) == 0 {
		return false, err
	}
	if err := q.ItemsUnqueue(ctx, turn.ID); err != nil {
		return false, err
	}
	var slugs []string
	for _, item := range queued {
		slugs = append(slugs, skills.InvokedSlug(item.Text)...)
	}
	return true, deliver(ctx, q, turn, join(queued), slugs)
}

// takeSteering adds to the history what the person has written since the agent's last request.
func (t *activeTurn) takeSteering(ctx context.Context) error {
	// An agent expects the answers to its interrupts before anything else.
	if len(t.agentState.resume) > 0 {
		return nil
	}
	ctx, done := detached(ctx)
	defer done()
	if queued, err := t.store.ItemsQueued(ctx, t.row.ID); err != nil || len(queued) == 0 {
		return err
	}
	err := t.write(ctx, func(ctx context.Context, q *db.Queries) error {
		_, err := deliverQueued(ctx, q, t.row)
		return err
	})
	if err != nil {
		return err
	}
	return t.loadHistory(ctx)
}

// succeed stores the agent's last answer and ends the turn, unless the person has steered it meanwhile.
func (t *activeTurn) succeed(ctx context.Context, answer writer) error {
	steered := false
	err := t.write(ctx, func(ctx context.Context, q *db.Queries) (err error) {
		if err := answer(ctx, q); err != nil {
			return err
		}
		if steered, err = deliverQueued(ctx, q, t.row); steered || err != nil {
			return err
		}
		return t.finish(Succeeded, "")(ctx, q)
	})
	if err != nil || !steered {
		return t.left(err)
	}
	ctx, done := detached(ctx)
	defer done()
	return t.loadHistory(ctx)
}

// requeueSteering moves the messages that a turn will no longer take to the turn behind it.
func requeueSteering(ctx context.Context, q *db.Queries, turn db.Turn) error {
	queued, err := q.ItemsQueued(ctx, turn.ID)
	if err != nil || len(queued) == 0 {
		return err
	}
	open, err := q.TurnsOpen(ctx, turn.ThreadID)
	if err != nil {
		return err
	}
	next, err := turnBehind(ctx, q, open)
	if err != nil {
		return err
	}
	return q.ItemsRequeue(ctx, db.ItemsRequeueParams{FromTurn: turn.ID, ToTurn: next.ID})
}

// turnBehind returns the turn that waits behind a thread's open one, and creates it if there is none.
func turnBehind(ctx context.Context, q *db.Queries, open []db.Turn) (db.Turn, error) {
	last := open[len(open)-1]
	if last.Behind {
		return last, nil
	}
	thread := db.Thread{
		ID: last.ThreadID, ChannelID: &last.ChannelID, PersonID: last.PersonID, CoworkerID: last.CoworkerID,
	}
	return create(ctx, q, thread, true)
}

// queueIn stores a message that was sent while a thread has open turns, and returns the turn that will answer it.
func queueIn(ctx context.Context, q *db.Queries, open []db.Turn, item db.Item, steer bool) (turn db.Turn, err error) {
	turn = open[0]
	if err := q.TurnGiveWay(ctx, db.TurnGiveWayParams{ID: turn.ID, Reason: wroteAgain}); err != nil {
		return turn, err
	}
	if steer {
		if steer, err = steerable(ctx, q, turn); err != nil {
			return turn, err
		}
	}
	if !steer {
		if turn, err = turnBehind(ctx, q, open); err != nil {
			return turn, err
		}
	}
	item.TurnID = turn.ID
	item.Status = channels.Queued
	item.Interrupt = steer
	return turn, enqueue(ctx, q, item)
}
