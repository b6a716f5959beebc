package channels

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/coworkers/agui"
)

// Messages returns the person's threads in a channel as their agents get them, oldest
// first, with other people's messages and replies in between, named for who said them.
func (s *Service) Messages(ctx context.Context, person, id string) ([]agui.Message, error) {
	channel, err := s.Get(ctx, person, id)
	if err != nil {
		return nil, err
	}
	own, err := s.store.MessagesOfPerson(ctx, db.MessagesOfPersonParams{ChannelID: id, PersonID: person})
	if err != nil {
		return nil, err
	}
	others, err := s.store.ItemsOfOthers(ctx, db.ItemsOfOthersParams{ChannelID: id, PersonID: person})
	if err != nil {
		return nil, err
	}
	others = visibleTo(person, others)
	all := make(History, 0, len(own)+len(others))
	othersUpTo := func(position int64) {
		for ; len(others) > 0 && others[0].Position <= position; others = others[1:] {
			item, role := others[0], agui.RoleUser
			if item.Kind == Reply {
				role = agui.RoleAssistant
			}
			all.Add(agui.Message{ID: item.ID, Role: role, Name: channel.Speaker(item), Content: item.Text})
		}
	}
	for _, row := range own {
		var m agui.Message
		if err := m.UnmarshalJSON(row.Message); err != nil {
			return nil, fmt.Errorf("reading a message of channel %s: %w", id, err)
		}
		othersUpTo(row.Revision)
		if !strings.HasPrefix(m.ID, catchUpPrefix) {
			all.Add(m)
		}
	}
	othersUpTo(math.MaxInt64)
	return all, nil
}

// Speaker is the name of whoever an item is from.
func (c Channel) Speaker(item db.Item) string {
	if item.Kind == User {
		return c.Names[item.PersonID]
	}
	coworker, _ := c.Coworker(item.CoworkerID)
	return coworker.Name
}

// History is a thread's messages in the order that agents need: each result right after its call's message.
type History []agui.Message

// History reads a thread's history. It does not check who asks.
func (s *Service) History(ctx context.Context, thread string) (History, error) {
	rows, err := s.store.MessageList(ctx, thread)
	if err != nil {
		return nil, err
	}
	history := make(History, 0, len(rows))
	for _, row := range rows {
		var m agui.Message
		if err := m.UnmarshalJSON(row); err != nil {
			return nil, fmt.Errorf("reading a message of thread %s: %w", thread, err)
		}
		history.Add(m)
	}
	return history, nil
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
