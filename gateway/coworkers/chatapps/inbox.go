package chatapps

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"openbot/db"
	"openbot/gateway/base/fault"
)

const (
	maxID = 400
	// maxTries is how often an event is worked on before its sender is told that it failed.
	maxTries = 5
)

// errHandled means that another replica has dealt with the event meanwhile.
var errHandled = errors.New("the event has been handled")

// appService is the service as one app's adapter and workers use it.
type appService struct {
	*Service
	app App
}

// Inbox returns the inbox of an app whose vendor calls us, and so may reach any replica.
func (s *Service) Inbox(name string) (Inbox, error) {
	app, err := s.App(name)
	return appService{s, app}, err
}

// Receive stores an event durably. Of an unlinked sender's, it keeps nothing.
func (a appService) Receive(ctx context.Context, event Event) error {
	if event.ID == "" || event.Account == "" {
		return nil
	}
	defer a.store.Publish(workTopic)
	event.Account = db.Text(event.Account, maxID)
	row := db.ChatEventAddParams{ID: digest(a.app.Name, event.ID), App: a.app.Name}
	return a.store.Tx(ctx, func(q *db.Queries) error {
		if HasLinkCode(event.Text) {
			reply, err := a.link(ctx, q, event)
			if err != nil {
				return err
			}
			if reply != "" {
				_, err := q.ChatEventAdd(ctx, row)
				answer := Outgoing{Key: "link/" + row.ID, To: event.ReplyTo, Text: reply}
				return cmp.Or(err, a.queue(ctx, q, "", answer))
			}
		}
		link, err := q.ChatLinkFind(ctx, db.ChatLinkFindParams{App: a.app.Name, Account: event.Account})
		if db.Missing(err) {
			return a.explainLinking(ctx, q, event)
		} else if err != nil {
			return err
		}
		plain, _ := json.Marshal(event) // plain data
		row.PersonID = &link.PersonID
		row.Sealed = a.config.Vault.Seal(plain, "chat event "+row.ID)
		_, err = q.ChatEventAdd(ctx, row)
		return err
	})
}

// explainLinking answers an unlinked sender, at most once in an hour.
func (a appService) explainLinking(ctx context.Context, q *db.Queries, event Event) error {
	if !a.app.Interactive || event.Press != nil {
		return nil
	}
	return a.queue(ctx, q, "", Outgoing{
		Key:  "unlinked/" + digest(event.Account, time.Now().UTC().Format("2006-01-02 15")),
		To:   event.ReplyTo,
		Text: "Coworkers work only for people who have linked their account. Sign in to link yours.",
		Link: a.config.PublicURL + "/settings/chat-apps",
	})
}

func digest(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// received is a stored event of a linked person's.
type received struct {
	Event
	id     string
	person db.Person
	// private is an address that only the person reads.
	private string
}

// handle deals with a stored event. A refusal goes to its sender alone, and any other failure is tried again.
func (c *connection) handle(ctx context.Context, id string) error {
	row, err := c.store.ChatEventTry(ctx, id)
	if db.Missing(err) {
		return nil
	} else if err != nil {
		return err
	}
	event := received{id: id, person: row.Person, private: row.Direct}
	plain, err := c.config.Vault.Open(row.Sealed, "chat event "+id)
	if err == nil {
		err = json.Unmarshal(plain, &event.Event)
	}
	if event.Room == "" && event.ReplyTo != "" {
		event.private = event.ReplyTo
	}
	if err == nil {
		err = c.act(ctx, event)
	}
	reply := ""
	switch {
	case errors.Is(err, errHandled), ctx.Err() != nil:
		return nil //nolint:nilerr // an event that was broken off is still stored, and is taken again
	case err == nil:
	case fault.CodeOf(err) != fault.Internal:
		reply = err.Error()
	case row.Tries < maxTries:
		return err
	default:
		slog.Error("gave up on a message from a chat app", "app", c.app.Name, "error", err)
		reply = "Something went wrong on the server, and your message was not taken. Send it again."
	}
	return c.store.Tx(ctx, func(q *db.Queries) error {
		if closed, err := q.ChatEventClose(ctx, id); err != nil || closed == 0 || reply == "" {
			return err
		}
		return c.queue(ctx, q, event.person.ID, Outgoing{Key: "refusal/" + id, To: event.private, Text: reply})
	})
}

// reply answers an event where it came from.
func (c *connection) reply(ctx context.Context, event received, text string) error {
	message := Outgoing{Key: "reply/" + event.id, To: event.ReplyTo, Text: text}
	return c.queue(ctx, c.store.Queries, event.person.ID, message)
}
