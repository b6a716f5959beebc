package turns

import (
	"context"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
)

var errNotPaused = fault.New(fault.Conflict, "There is no paused turn to continue.")

// Continue starts a new turn after one that paused at a limit.
func (s *Service) Continue(ctx context.Context, person, channel string) (db.Turn, error) {
	coworker, err := s.store.ItemLimitedCoworker(ctx, db.ItemLimitedCoworkerParams{
		ChannelID: channels.Clean(channel), PersonID: person,
	})
	if err != nil && !db.Missing(err) {
		return db.Turn{}, err
	}
	return s.restart(ctx, person, channel, coworker, func(q *db.Queries, thread db.Thread) error {
		lifted, err := q.ItemsLiftLimit(ctx, thread.ID)
		if err == nil && lifted == 0 {
			err = errNotPaused
		}
		return err
	})
}

// Retry starts a new turn after a thread's last one failed or was stopped.
// The agent gets the results of the calls already made, so it need not repeat them.
func (s *Service) Retry(ctx context.Context, person, id string) (db.Turn, error) {
	old, err := s.Get(ctx, person, id)
	if err != nil {
		return old, err
	}
	return s.restart(ctx, person, old.ChannelID, old.CoworkerID, func(q *db.Queries, thread db.Thread) error {
		latest, err := q.TurnLatest(ctx, thread.ID)
		if err != nil && !db.Missing(err) {
			return err
		}
		if latest != old.ID || old.Status != Failed && old.Status != Stopped {
			return fault.New(fault.Conflict,
				"Only your last message to a coworker can be tried again, and only if its turn failed or was stopped.")
		}
		if _, err := q.ItemsLiftLimit(ctx, thread.ID); err != nil {
			return err
		}
		return endWithPrompt(ctx, q, thread.ID)
	})
}

// endWithPrompt appends a user message if the history ends with the agent's, since models refuse such a history.
func endWithPrompt(ctx context.Context, q *db.Queries, thread string) error {
	var last agui.Message
	row, err := q.MessageLast(ctx, thread)
	if err == nil {
		err = last.UnmarshalJSON(row)
	}
	if err != nil || last.Role == agui.RoleUser || last.Role == agui.RoleTool {
		return err
	}
	return channels.AppendHistory(ctx, q, thread, agui.Message{
		ID: uuid.NewString(), Role: agui.RoleUser, Content: agui.AnswerAgain,
	})
}

// restart creates a turn with no new message in the person's thread with a coworker, unless prepare fails.
func (s *Service) restart(
	ctx context.Context, person, channel, coworker string, prepare func(*db.Queries, db.Thread) error,
) (turn db.Turn, err error) {
	in, err := s.channels.Get(ctx, person, channel)
	if err == nil {
		in, err = in.Address("", coworker)
	}
	if err != nil {
		return turn, err
	}
	thread, err := s.thread(ctx, person, in)
	if err != nil {
		return turn, err
	}
	err = s.change(ctx, channel, person, func(q *db.Queries) error {
		if err := prepare(q, thread); err != nil {
			return err
		}
		turn, err = create(ctx, q, thread, false)
		return err
	})
	return turn, err
}
