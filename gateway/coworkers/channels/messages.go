package channels

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
)

// MessagePage asks for the newest messages before a cursor. The zero value asks for all.
type MessagePage struct {
	Cursor string
	Limit  int
}

// messageCursor is a place among a person's own messages, and among the items of others.
type messageCursor struct{ own, others int64 }

const cursorFormat = "%d.%d"

func (p MessagePage) cursor() (messageCursor, error) {
	at := messageCursor{math.MaxInt64, math.MaxInt64}
	if p.Cursor == "" {
		return at, nil
	}
	if _, err := fmt.Sscanf(p.Cursor, cursorFormat, &at.own, &at.others); err != nil {
		return at, fault.New(fault.Invalid, "The cursor is not one that this list gave.")
	}
	return at, nil
}

// Messages returns the person's threads in a channel as their agents get them, oldest first, with other people's
// messages and replies in between, named for who said them. If there are older ones, it returns their cursor.
func (s *Service) Messages(
	ctx context.Context, person, id string, page MessagePage,
) (messages []agui.Message, older string, err error) {
	channel, err := s.Get(ctx, person, id)
	if err != nil {
		return nil, "", err
	}
	at, err := page.cursor()
	if err != nil {
		return nil, "", err
	}
	limit := cmp.Or(page.Limit, math.MaxInt32-1)
	own, others, err := s.messagesBefore(ctx, person, id, at, limit+1)
	if err != nil {
		return nil, "", err
	}
	var found []StoredMessage
	for len(found) < limit && len(own)+len(others) > 0 {
		if len(own) == 0 || len(others) > 0 && others[0].Position > own[0].Revision {
			found = append(found, StoredMessage{Message: channel.messageOf(others[0])})
			others = others[1:]
			continue
		}
		m, err := readMessage(own[0].Seq, own[0].Message)
		if err != nil {
			return nil, "", err
		}
		found = append(found, m)
		own = own[1:]
	}
	found = slices.DeleteFunc(found, func(m StoredMessage) bool { return strings.HasPrefix(m.ID, catchUpPrefix) })
	slices.Reverse(found)
	return Arrange(found), cursorOf(own, others), nil
}

// cursorOf names the place just after the newest of what a page has left over, or nothing if it has left nothing.
func cursorOf(own []db.MessagesOfPersonRow, others []db.Item) string {
	if len(own)+len(others) == 0 {
		return ""
	}
	var at messageCursor
	if len(own) > 0 {
		at = messageCursor{own[0].Seq + 1, own[0].Revision + 1}
	}
	if len(others) > 0 {
		at.others = max(at.others, others[0].Position+1)
	}
	return fmt.Sprintf(cursorFormat, at.own, at.others)
}

// messagesBefore reads the person's messages and those of others, newest first, and at most so many of each.
func (s *Service) messagesBefore(
	ctx context.Context, person, id string, at messageCursor, most int,
) ([]db.MessagesOfPersonRow, []db.Item, error) {
	own, err := s.store.MessagesOfPerson(ctx, db.MessagesOfPersonParams{
		ChannelID: id, PersonID: person, Before: at.own, Most: int32(most),
	})
	if err != nil {
		return nil, nil, err
	}
	query := db.ItemsOfOthersParams{ChannelID: id, PersonID: person, Before: at.others, Most: int32(most)}
	if len(own) == most {
		query.After = own[most-1].Revision
	}
	others, err := s.store.ItemsOfOthers(ctx, query)
	return own, visibleTo(person, others), err
}

func (c Channel) messageOf(item db.Item) agui.Message {
	role := agui.RoleUser
	if item.Kind != User {
		role = agui.RoleAssistant
	}
	return agui.Message{ID: item.ID, Role: role, Name: c.Speaker(item), Content: Words(item.Kind, item.Text)}
}

// Speaker is the name of whoever an item is from.
func (c Channel) Speaker(item db.Item) string {
	if item.Kind == User {
		return c.Names[item.PersonID]
	}
	coworker, _ := c.Coworker(item.CoworkerID)
	return coworker.Name
}
