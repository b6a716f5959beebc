package turns

import (
	"context"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
)

// notSent is the Reason of a kept message, and the error of the turn that would have answered it.
const notSent = "The turn before it was stopped, so this message was kept and not sent."

var errNotWaiting = fault.New(fault.Conflict, "That message is no longer waiting: it has been sent or removed.")

// keepQueued ends the turn queued behind a thread's current one. Its messages stay until the person
// sends or removes them, since they were written for a turn that was expected to finish.
func keepQueued(ctx context.Context, q *db.Queries, thread string) error {
	return q.TurnKeepQueued(ctx, db.TurnKeepQueuedParams{ThreadID: thread, Reason: notSent})
}

// passQueue sends or keeps the queued messages when a turn ends.
func passQueue(ctx context.Context, q *db.Queries, thread, status, reason string) error {
	// Stop has already kept what was queued when it was pressed. Anything queued now was written after it.
	if status == Stopped && reason != stoppedByPerson && reason != wroteAgain {
		return keepQueued(ctx, q, thread)
	}
	return advance(ctx, q, thread)
}

// SendKept sends a message that was kept when the turn before it was stopped.
func (s *Service) SendKept(ctx context.Context, person, channel, itemID string) (db.Turn, error) {
	queue, err := s.channels.Queue(ctx, person, channel)
	if err != nil {
		return db.Turn{}, err
	}
	for _, item := range queue {
		if item.ID != itemID {
			continue
		}
		if !channels.IsKept(item) {
			return db.Turn{}, fault.New(fault.Conflict, "That message is sent when the turn under way ends.")
		}
		message := Message{
			Text: item.Text, Attachments: item.Attachments, CoworkerID: item.CoworkerID, replaces: item.ID,
		}
		return s.Send(ctx, person, channel, message)
	}
	return db.Turn{}, errNotWaiting
}

// unqueue takes one of the person's messages out of the queue, and returns its turn.
func unqueue(ctx context.Context, q *db.Queries, person, channel, itemID string) (turn string, err error) {
	turn, err = q.ItemUnqueue(ctx, db.ItemUnqueueParams{
		ID: channels.Clean(itemID), ChannelID: channel, PersonID: person,
	})
	if db.Missing(err) {
		return "", errNotWaiting
	}
	return turn, err
}

// takeReplaced removes the kept message that m sends, if there is one, so that it is sent only once.
func (m Message) takeReplaced(ctx context.Context, q *db.Queries, person, channel string) error {
	if m.replaces == "" {
		return nil
	}
	_, err := unqueue(ctx, q, person, channel, m.replaces)
	return err
}
