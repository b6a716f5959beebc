package chatapps

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"openbot/db"
	"openbot/gateway/base/fault"
)

const (
	maxBackoff = 10 * time.Minute
	// maxAttempts spreads over about a day.
	maxAttempts = 150
)

// Tell sends a linked person a direct message, once for each key. link may be empty.
func (s *Service) Tell(ctx context.Context, person, name, key, text, link string) error {
	app, direct, err := s.directAddress(ctx, person, name)
	if direct == "" {
		return err
	}
	message := Outgoing{Key: "tell/" + digest(person, key), To: direct, Text: text, Link: link}
	return app.queue(ctx, s.store.Queries, person, message)
}

// directAddress returns where a person is written to in an app. It is empty unless they have linked an account.
func (s *Service) directAddress(ctx context.Context, person, name string) (appService, string, error) {
	app, err := s.App(name)
	if err != nil {
		return appService{}, "", err
	}
	link, err := s.store.ChatLinkGet(ctx, db.ChatLinkGetParams{App: name, PersonID: person})
	if db.Missing(err) {
		err = nil
	}
	return appService{s, app}, link.Direct, err
}

// queue stores messages to send, but for those whose key it has had. person is empty for an unlinked reader.
func (a appService) queue(ctx context.Context, q *db.Queries, person string, messages ...Outgoing) error {
	defer a.store.Publish(workTopic)
	for _, message := range messages {
		if err := q.ChatOutboxAdd(ctx, a.outboxRow(person, message)); err != nil {
			return err
		}
	}
	return nil
}

// queueReplacement stores a message in place of the one with its key, which may have been sent already.
func (a appService) queueReplacement(ctx context.Context, q *db.Queries, person string, message Outgoing) error {
	return q.ChatOutboxSet(ctx, db.ChatOutboxSetParams(a.outboxRow(person, message)))
}

func (a appService) outboxRow(person string, message Outgoing) db.ChatOutboxAddParams {
	message.Text = a.config.Vault.For(person).Scrub(message.Text)
	plain, _ := json.Marshal(message) // plain data
	row := db.ChatOutboxAddParams{
		App: a.app.Name, Key: message.Key, Address: message.To,
		Sealed: a.config.Vault.Seal(plain, "chat message "+message.Key),
	}
	if person != "" {
		row.PersonID = &person
	}
	return row
}

// deliver sends a stored message, and notes when to try again if that fails.
func (c *connection) deliver(ctx context.Context, id int64) error {
	row, err := c.store.ChatOutboxGet(ctx, id)
	if due, err := found(err); !due {
		return err
	}
	message := Outgoing{Key: row.Key, To: row.Address, Replaces: row.Ref}
	ref, err := c.transmit(ctx, row, &message)
	if err != nil && errors.Is(ctx.Err(), context.Canceled) {
		return nil
	}
	// What has gone out is noted even while the server stops.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	hopeless := fault.CodeOf(err) == fault.Invalid || fault.CodeOf(err) == fault.NotFound
	if err != nil && !hopeless && row.Attempts < maxAttempts {
		wait := min(time.Second<<min(row.Attempts, 10), maxBackoff)
		if limited, ok := errors.AsType[RateLimited](err); ok {
			wait = min(max(limited.Wait, time.Second), time.Hour)
		}
		return c.store.ChatOutboxRetry(ctx, db.ChatOutboxRetryParams{
			ID: id, Seconds: wait.Seconds(), Problem: c.problem(err),
		})
	}
	if err != nil {
		if err := c.reportUndelivered(ctx, row, message, err); err != nil {
			return err
		}
	}
	return c.store.ChatOutboxClose(ctx, db.ChatOutboxCloseParams{
		ID: id, Version: row.Version, Ref: ref, Problem: c.problem(err),
	})
}

func (c *connection) problem(err error) string {
	if err == nil {
		return ""
	}
	return c.config.Vault.Deployment().Line(err.Error(), 500)
}

func (c *connection) transmit(ctx context.Context, row db.ChatOutbox, message *Outgoing) (ref string, err error) {
	plain, err := c.config.Vault.Open(row.Sealed, "chat message "+row.Key)
	if err == nil {
		err = json.Unmarshal(plain, message)
	}
	if err != nil {
		return "", fault.New(fault.Invalid, "The stored message cannot be read.")
	}
	if message.Remove && (row.Ref == "" || !c.app.Interactive) {
		return "", nil
	}
	files := message.Files
	message.Files = nil
	for _, file := range files {
		_, file.Content, err = c.config.Channels.OpenGiven(ctx, *row.PersonID, file.ID)
		// A file that has been deleted meanwhile does not hold up the words that it came with.
		if fault.CodeOf(err) == fault.NotFound && message.Text+message.Markdown != "" {
			continue
		} else if err != nil {
			return "", err
		}
		message.Files = append(message.Files, file)
	}
	return c.adapter.Send(ctx, *message)
}

// reportUndelivered tells a person directly of an answer or a file that is given up on.
func (c *connection) reportUndelivered(ctx context.Context, row db.ChatOutbox, message Outgoing, why error) error {
	if row.PersonID == nil || message.Markdown == "" && len(message.Files) == 0 {
		return nil
	}
	what, link := "An answer", c.config.PublicURL+"/"
	if message.Markdown == "" {
		what, link = message.Files[0].Name, message.Files[0].Link
	}
	text := fmt.Sprintf("%s could not be delivered, and is on our pages. %s", what, c.problem(why))
	return c.Tell(ctx, *row.PersonID, c.app.Name, "undelivered/"+row.Key, text, link)
}
