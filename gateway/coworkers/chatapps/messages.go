package chatapps

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"log/slog"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/speech"
	"openbot/gateway/coworkers/turns"
)

// act does what an event asks for.
func (c *connection) act(ctx context.Context, event received) error {
	if event.Press != nil {
		return c.press(ctx, event)
	}
	where := db.ChatConversationGetParams{App: c.app.Name, PersonID: event.person.ID, Key: digest(event.Conversation)}
	known, err := c.store.ChatConversationGet(ctx, where)
	if err != nil && !db.Missing(err) {
		return err
	}
	command := strings.ToLower(strings.Trim(event.Text, " \n\t.!"))
	switch {
	case len(event.Attachments) > 0:
	case command == "stop":
		return c.stop(ctx, event, known)
	case command == "new":
		if err := c.store.ChatConversationDelete(ctx, db.ChatConversationDeleteParams(where)); err != nil {
			return err
		}
		return c.reply(ctx, event, "Your next message starts a new conversation.")
	case command == "" || command == "help":
		return c.reply(ctx, event, "Say what you want done, and attach any files. Name a coworker with @ to choose "+
			"one. “stop” ends the work under way, and “new” starts a new conversation.")
	}
	return c.send(ctx, event, known)
}

func (c *connection) stop(ctx context.Context, event received, channel string) error {
	turn, err := c.store.TurnCurrent(ctx, db.TurnCurrentParams{ChannelID: channel, PersonID: event.person.ID})
	if db.Missing(err) {
		return c.reply(ctx, event, "Nothing is under way here.")
	} else if err != nil {
		return err
	}
	_, err = c.config.Turns.Stop(ctx, event.person.ID, turn.ID)
	return err
}

// send starts a message's turn. The event is closed in the same commit, so it starts only one.
func (c *connection) send(ctx context.Context, event received, known string) (err error) {
	person := event.person.ID
	if err := c.config.Admit(person); err != nil {
		return err
	}
	if err := c.transcribe(ctx, &event); err != nil {
		return err
	}
	channel, err := c.channelFor(ctx, event, known)
	if err != nil {
		return err
	}
	to := calls.Caller{Coworker: channel.Coworkers[0], Person: event.person}
	message := turns.Message{Text: event.Text, CoworkerID: to.Coworker.ID}
	defer func() {
		if err != nil {
			c.undo(context.WithoutCancel(ctx), to, message.Attachments, channel.ID, channel.ID != known)
		}
	}()
	for _, attachment := range event.Attachments {
		soFar := turns.Message{Attachments: append([]string{attachment.Name}, message.Attachments...)}
		if err := c.config.Turns.Check(ctx, person, to.Coworker.ID, soFar); err != nil {
			return err
		}
		thread, err := c.config.Channels.Thread(ctx, person, channel)
		if err != nil {
			return err
		}
		to.Thread = thread.ID
		path, err := c.upload(ctx, to, attachment)
		if err != nil {
			return err
		}
		message.Attachments = append(message.Attachments, path)
	}
	message.With = func(q *db.Queries, turn db.Turn) error { return c.follow(ctx, q, event, turn) }
	_, err = c.config.Turns.Send(ctx, person, channel.ID, message)
	return err
}

// follow closes an event, and notes where its turn is answered.
func (c *connection) follow(ctx context.Context, q *db.Queries, event received, turn db.Turn) error {
	if closed, err := q.ChatEventClose(ctx, event.id); err != nil || closed == 0 {
		return cmp.Or(err, errHandled)
	}
	roomName := db.Text(event.RoomName, 200)
	err := q.ChatConversationPut(ctx, db.ChatConversationPutParams{
		App: c.app.Name, PersonID: turn.PersonID, Key: digest(event.Conversation), ChannelID: turn.ChannelID,
		Room: event.Room, RoomName: roomName,
	})
	if err != nil {
		return err
	}
	return q.ChatTurnAdd(ctx, db.ChatTurnAddParams{
		TurnID: turn.ID, App: c.app.Name, PersonID: turn.PersonID, Address: event.ReplyTo,
		Shared: event.Room != "", RoomName: roomName,
	})
}

// channelFor returns the person's channel for a message, with the coworker who answers first. It makes a new one
// if the conversation has none, or if the message addresses a coworker who is not in it.
func (c *connection) channelFor(ctx context.Context, event received, known string) (channels.Channel, error) {
	person := event.person.ID
	channel, err := c.config.Channels.Get(ctx, person, known)
	if err != nil && fault.CodeOf(err) != fault.NotFound {
		return channel, err
	}
	if err == nil && !channel.Closed[channel.Coworkers[0].ID] {
		all, err := c.config.Roster.ListForPicker(ctx, person)
		if err != nil {
			return channel, err
		}
		i := channels.Mentioned(event.Text, all, channels.CoworkerNames)
		if i < 0 || slices.ContainsFunc(channel.Coworkers, func(in db.Coworker) bool { return in.ID == all[i].ID }) {
			return channel.Address(event.Text, "")
		}
	}
	route, err := c.config.Router.Route(ctx, person, event.Text, "")
	if err != nil {
		return channel, err
	}
	return c.config.Channels.Create(ctx, person, []string{route.CoworkerID})
}

// transcribe turns a message's voice notes into its text. A recording that comes with words is only a file.
func (c *connection) transcribe(ctx context.Context, event *received) error {
	if c.config.Transcribe == nil || strings.TrimSpace(event.Text) != "" {
		return nil
	}
	var files []Attachment
	for _, attachment := range event.Attachments {
		if !speech.IsAudio(attachment.MediaType) {
			files = append(files, attachment)
			continue
		}
		audio, err := c.open(ctx, attachment)
		if err != nil {
			return err
		}
		text, err := c.config.Transcribe(ctx, attachment.Name, audio)
		audio.Close()
		if err != nil {
			return err
		}
		event.Text = strings.TrimSpace(event.Text + "\n" + text)
	}
	event.Attachments = files
	if event.Text == "" && len(files) == 0 {
		return fault.New(fault.Invalid, "No words could be heard in that voice note.")
	}
	return nil
}

func (c *connection) open(ctx context.Context, attachment Attachment) (io.ReadCloser, error) {
	if attachment.Ref == "" {
		return io.NopCloser(bytes.NewReader(attachment.Data)), nil
	}
	return c.adapter.Fetch(ctx, attachment)
}

func (c *connection) upload(ctx context.Context, to calls.Caller, attachment Attachment) (string, error) {
	content, err := c.open(ctx, attachment)
	if err != nil {
		return "", err
	}
	defer content.Close()
	return c.config.Upload(ctx, to, attachment.Name, content)
}

// undo takes back what a refused message has left.
func (c *connection) undo(ctx context.Context, to calls.Caller, paths []string, channel string, isNew bool) {
	for _, path := range paths {
		if err := c.config.UndoUpload(ctx, to, path); err != nil {
			slog.Warn("could not delete an attachment of a refused message", "bot", to.Coworker.ID, "error", err)
		}
	}
	if !isNew {
		return
	}
	if err := c.config.Channels.Delete(ctx, to.Person.ID, channel); err != nil {
		slog.Warn("could not delete the channel of a refused message", "error", err)
	}
}
