package channels

import (
	"context"
	"fmt"
	"slices"

	"openbot/db"
	"openbot/gateway/coworkers/agui"
)

// History is a thread's messages in the order that agents need: each result right after its call's message.
type History []agui.Message

// StoredMessage is a message with its number, which rises in the order of storing.
type StoredMessage struct {
	agui.Message
	Number int64
}

// StoredMessages reads a thread's messages from a number on. It does not check who asks.
func (s *Service) StoredMessages(ctx context.Context, thread string, from int64) ([]StoredMessage, error) {
	rows, err := s.store.MessageList(ctx, db.MessageListParams{ThreadID: thread, Seq: from})
	if err != nil {
		return nil, err
	}
	stored := make([]StoredMessage, len(rows))
	for i, row := range rows {
		if stored[i], err = readMessage(row.Seq, row.Message); err != nil {
			return nil, err
		}
	}
	return stored, nil
}

func readMessage(number int64, encoded []byte) (StoredMessage, error) {
	m := StoredMessage{Number: number}
	if err := m.UnmarshalJSON(encoded); err != nil {
		return m, fmt.Errorf("reading message %d: %w", number, err)
	}
	return m, nil
}

// Arrange makes a history of stored messages.
func Arrange(stored []StoredMessage) History {
	history := make(History, 0, len(stored))
	for _, m := range stored {
		history.Add(m.Message)
	}
	return history
}

// AppendHistory stores messages in a thread's history. Call it inside Change.
func AppendHistory(ctx context.Context, q *db.Queries, thread string, messages ...agui.Message) error {
	for _, m := range messages {
		encoded, err := m.MarshalJSON()
		if err != nil {
			return err
		}
		if err := q.MessageAdd(ctx, db.MessageAddParams{ThreadID: thread, Message: encoded}); err != nil {
			return err
		}
	}
	return nil
}

// Add puts each message in its place.
func (h *History) Add(messages ...agui.Message) {
	for _, m := range messages {
		*h = slices.Insert(*h, h.place(m), m)
	}
}

func (h *History) place(m agui.Message) int {
	next := len(*h)
	if m.Role != agui.RoleTool {
		return next
	}
	for i, earlier := range slices.Backward(*h) {
		if slices.ContainsFunc(earlier.ToolCalls, func(c agui.ToolCall) bool { return c.ID == m.ToolCallID }) {
			return next
		}
		if earlier.Role != agui.RoleTool {
			next = i
		}
	}
	return len(*h)
}
