package chatapps

import (
	"context"
	"fmt"
	"slices"
	"time"

	"openbot/db"
	"openbot/gateway/coworkers/turns"
)

// progressEvery keeps the edits of a progress message within the vendors' rate limits.
const progressEvery = 3 * time.Second

// Delivers reports whether a turn's answer, and what waits for its person, go to a chat app.
func (s *Service) Delivers(ctx context.Context, turn string) (bool, error) {
	if len(s.configured.Get()) == 0 {
		return false, nil
	}
	_, err := s.store.ChatTurnGet(ctx, turn)
	return found(err)
}

// followed is a turn whose answer goes to a chat app and has not been queued yet.
type followed db.ChatTurnsOpenRow

// private is an address that only the turn's person reads.
func (f followed) private() string {
	if f.ChatTurn.Shared {
		return f.Direct
	}
	return f.ChatTurn.Address
}

// progress says what a turn is doing. A room is not told of single calls, since their lines hold arguments.
func (f followed) progress() string {
	switch {
	case len(f.Approvals) > 0 && f.ChatTurn.Shared:
		return f.CoworkerName + " waits for an answer to a direct message."
	case len(f.Approvals) > 0:
		return f.CoworkerName + " waits for an answer."
	case f.LastCall == "" || f.ChatTurn.Shared:
		return f.CoworkerName + " is working…"
	}
	return f.CoworkerName + " is working… " + f.LastCall
}

// update queues what is new of a turn under way: its cards, and its progress.
func (c *connection) update(ctx context.Context, f followed) error {
	shown := c.shown[f.Turn.ID]
	if shown == nil {
		shown = &shownOfTurn{}
		c.shown[f.Turn.ID] = shown
	}
	for _, id := range f.Approvals {
		if slices.Contains(shown.cards, id) {
			continue
		}
		if err := c.queueCard(ctx, f.Turn.PersonID, f.private(), id); err != nil {
			return err
		}
	}
	shown.cards = f.Approvals
	text := f.progress()
	// A routine's room hears only of its result.
	silent := !c.app.Interactive || f.Turn.InitiatorKind != "person" || f.Turn.Behind
	young := time.Since(f.Turn.CreatedAt) < poll
	if silent || young || text == shown.text || time.Since(shown.at) < progressEvery {
		return nil
	}
	err := c.queueReplacement(ctx, c.store.Queries, f.Turn.PersonID, Outgoing{
		Key: "progress/" + f.Turn.ID, To: f.ChatTurn.Address, Text: text,
		Buttons: []Button{{Label: "Stop", Value: pressStop + " " + f.Turn.ID}},
	})
	if err == nil {
		shown.text, shown.at = text, time.Now()
	}
	return err
}

// shownOfTurn is what has been queued of a turn under way.
type shownOfTurn struct {
	cards []string
	text  string
	at    time.Time
}

// finish queues the answer of a turn that has ended, and its files. Each message has a key, so it can be repeated.
func (c *connection) finish(ctx context.Context, f followed) error {
	// The round that found the turn may have looked just before an earlier job finished it.
	if now, err := c.store.ChatTurnGet(ctx, f.Turn.ID); err != nil || now.Done {
		return err
	}
	messages, err := c.answer(ctx, f)
	if err != nil {
		return err
	}
	given, err := c.config.Channels.GivenInTurn(ctx, f.Turn.ID)
	if err != nil {
		return err
	}
	var shares []db.GivenFile
	for _, file := range given {
		message := Outgoing{Key: "file/" + file.ID, To: f.private(), Files: []File{c.fileOf(file)}}
		switch {
		case f.ChatTurn.Shared && c.app.FilesInRooms:
			shares = append(shares, file)
		case !c.app.Interactive:
			messages[0].Files = append(messages[0].Files, message.Files...)
		default:
			messages = append(messages, message)
		}
	}
	err = c.store.Tx(ctx, func(q *db.Queries) error {
		if c.app.Interactive {
			gone := Outgoing{Key: "progress/" + f.Turn.ID, To: f.ChatTurn.Address, Remove: true}
			if err := c.queueReplacement(ctx, q, f.Turn.PersonID, gone); err != nil {
				return err
			}
		}
		return c.queue(ctx, q, f.Turn.PersonID, messages...)
	})
	if err != nil {
		return err
	}
	for _, file := range shares {
		if err := c.share(ctx, f, file); err != nil {
			return err
		}
	}
	return c.store.ChatTurnDone(ctx, f.Turn.ID)
}

// answer returns the messages that end a turn, of which there is at least one.
func (c *connection) answer(ctx context.Context, f followed) (messages []Outgoing, err error) {
	add := func(to string, message Outgoing) {
		message.Key = fmt.Sprint("answer/", f.Turn.ID, "/", len(messages))
		message.To = to
		messages = append(messages, message)
	}
	link := c.channelLink(f.Turn.ChannelID)
	if f.Turn.Status != turns.Succeeded {
		ending := f.CoworkerName + " could not finish."
		if f.Turn.Status == turns.Stopped {
			ending = f.CoworkerName + " has stopped."
		}
		// The reason may quote a page or an argument.
		if !f.ChatTurn.Shared {
			ending += " " + db.Text(f.Turn.Error, 2000)
		}
		add(f.ChatTurn.Address, Outgoing{Text: ending, Link: link})
		return messages, nil
	}
	text, err := c.store.TurnAnswer(ctx, f.Turn.ID)
	if err != nil {
		return nil, err
	}
	parts := Split(c.config.Vault.For(f.Turn.PersonID).Scrub(text), c.app.MaxText)
	for _, part := range parts[:min(len(parts), maxParts)] {
		add(f.ChatTurn.Address, Outgoing{Markdown: part})
	}
	switch {
	case len(parts) > maxParts:
		add(f.ChatTurn.Address, Outgoing{Text: "That is only the start. The whole answer is on its page.", Link: link})
	case f.Drew:
		add(f.ChatTurn.Address, Outgoing{Text: "A table, chart or card goes with this answer.", Link: link})
	case len(parts) == 0:
		add(f.ChatTurn.Address, Outgoing{Text: f.CoworkerName + " has finished.", Link: link})
	}
	return messages, nil
}

// maxParts is how many messages one answer may take.
const maxParts = 10

func (s *Service) fileOf(file db.GivenFile) File {
	return File{
		ID: file.ID, Name: file.Name, MediaType: file.MediaType, Bytes: file.Bytes,
		Link: s.config.PublicURL + "/given/" + file.ID,
	}
}
