package turns

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/skills"
)

// MaxMessage is the most characters in a message, or in those that wait together.
const MaxMessage = 200_000

const (
	maxQueued      = 100
	maxAttachments = 50
	titleLength    = 80
)

const (
	stoppedByPerson = "The person stopped this turn."
	wroteAgain      = "The person wrote again instead of answering."
	allRemoved      = "Its messages were removed before they were sent."
)

var errCoworkerGone = fault.New(fault.Conflict,
	"This coworker is no longer available, so the channel can only be read.")

// Message is what a person writes.
type Message struct {
	Text string
	// Attachments are the paths of files that are already in the workspace.
	Attachments []string
	// AgentID, if set, is the coworker to address, unless the text addresses another with @.
	CoworkerID string `json:"agentId"`
	// Steer gives the message to the turn under way, at its next step, in place of queueing it for the next turn.
	Steer bool
	// With, if set, runs in the transaction that stores the message, which then always goes to a coworker.
	With func(q *db.Queries, turn db.Turn) error `json:"-"`

	// replaces is the id of the kept message that this one sends.
	replaces string
}

// Send stores a message and returns the turn that will answer it. Messages sent during a turn are
// queued and share the next one, unless they steer. A turn that is waiting for a person is stopped by the message.
func (s *Service) Send(ctx context.Context, person, channel string, message Message) (turn db.Turn, err error) {
	message.Text = s.config.Vault.For(person).Scrub(message.Text)
	item := db.Item{ID: uuid.NewString(), Kind: channels.User, Status: channels.Done, Text: message.Text}
	for _, path := range message.Attachments {
		item.Attachments = append(item.Attachments, channels.Clean(path))
	}
	if strings.TrimSpace(item.Text) == "" && len(item.Attachments) == 0 {
		return turn, fault.New(fault.Invalid, "The message is empty.")
	}
	if err := checkSize(item, "The message is"); err != nil {
		return turn, err
	}
	in, err := s.channels.Get(ctx, person, channel)
	if err == nil {
		in, err = in.Address(message.Text, message.CoworkerID)
	}
	if err != nil {
		return turn, err
	}
	if message.With == nil && in.ForColleagues(person, message.Text, message.CoworkerID) {
		return s.sendToColleagues(ctx, person, in, item, message)
	}
	thread, err := s.thread(ctx, person, in)
	if err != nil {
		return turn, err
	}
	err = s.change(ctx, channel, person, func(q *db.Queries) error {
		address := db.ChannelSetAddresseeParams{ChannelID: channel, PersonID: person, Addressee: thread.CoworkerID}
		if member, err := q.ChannelSetAddressee(ctx, address); member == 0 {
			return cmp.Or(err, channels.ErrMissing)
		}
		if err := message.takeReplaced(ctx, q, person, channel); err != nil {
			return err
		}
		open, err := q.TurnsOpen(ctx, thread.ID)
		if err != nil {
			return err
		}
		if len(open) == 0 {
			turn, err = begin(ctx, q, thread, item)
		} else {
			turn, err = queueIn(ctx, q, open, item, message.Steer)
		}
		if err != nil || message.With == nil {
			return err
		}
		return message.With(q, turn)
	})
	return turn, err
}

// sendToColleagues posts a message that no coworker answers.
// It gets a thread and a finished turn of its own, so that every other thread catches up on it.
func (s *Service) sendToColleagues(
	ctx context.Context, person string, in channels.Channel, item db.Item, message Message,
) (turn db.Turn, err error) {
	if _, err := s.channels.Thread(ctx, person, in); err != nil {
		return turn, err
	}
	err = s.change(ctx, in.ID, person, func(q *db.Queries) error {
		if err := message.takeReplaced(ctx, q, person, in.ID); err != nil {
			return err
		}
		thread, err := q.ThreadCreate(ctx, db.ThreadCreateParams{
			ID: uuid.NewString(), PersonID: person, CoworkerID: in.Coworkers[0].ID, ChannelID: in.ID, Aside: true,
		})
		if err != nil {
			return err
		}
		if turn, err = create(ctx, q, thread, false); err != nil {
			return err
		}
		if err := post(ctx, q, turn, item); err != nil {
			return err
		}
		return q.TurnEnd(ctx, db.TurnEndParams{ID: turn.ID, Status: Succeeded})
	})
	return turn, err
}

// Remove takes back a message that is still queued.
func (s *Service) Remove(ctx context.Context, person, channel, itemID string) error {
	if _, err := s.channels.Get(ctx, person, channel); err != nil {
		return err
	}
	return s.change(ctx, channel, person, func(q *db.Queries) error {
		turn, err := unqueue(ctx, q, person, channel, itemID)
		if err != nil {
			return err
		}
		if left, err := q.ItemsQueued(ctx, turn); err != nil || len(left) > 0 {
			return err
		}
		// A message that steers was waiting in the turn under way, which goes on.
		if row, err := q.TurnGet(ctx, db.TurnGetParams{ID: turn, PersonID: person}); err != nil ||
			!row.Behind && row.EndedAt == nil {
			return err
		}
		return discard(ctx, q, turn, allRemoved)
	})
}

// thread returns the thread in which the person may begin a turn.
func (s *Service) thread(ctx context.Context, person string, channel channels.Channel) (db.Thread, error) {
	coworker := channel.Coworkers[0]
	if channel.Closed[coworker.ID] && coworker.DeletedAt == nil && len(channel.People) > 1 {
		return db.Thread{}, fault.New(fault.Conflict, "%s is private, so it does not work for you.", coworker.Name)
	}
	if err := s.Check(ctx, person, coworker.ID, Message{}); err != nil {
		return db.Thread{}, err
	}
	return s.channels.Thread(ctx, person, channel)
}

// Check returns the error that Send would give for the coworker, so that files need not be stored first.
func (s *Service) Check(ctx context.Context, person, coworker string, message Message) error {
	if err := checkSize(db.Item{Text: message.Text, Attachments: message.Attachments}, "The message is"); err != nil {
		return err
	}
	if _, err := s.coworker(ctx, coworker, person); err != nil {
		return err
	}
	if s.config.Pauses.Covers(coworker, person) {
		return calls.ErrPaused
	}
	return nil
}

func (s *Service) coworker(ctx context.Context, id, person string) (db.Coworker, error) {
	coworker, err := s.store.CoworkerGetFor(ctx, db.CoworkerGetForParams{ID: id, PersonID: person})
	if db.Missing(err) {
		return coworker, errCoworkerGone
	} else if err != nil {
		return coworker, err
	}
	return coworker, roster.CheckTrust(ctx, s.store.Queries, person, coworker)
}

func create(ctx context.Context, q *db.Queries, thread db.Thread, behind bool) (db.Turn, error) {
	return q.TurnCreate(ctx, db.TurnCreateParams{
		ID: uuid.NewString(), ChannelID: *thread.ChannelID, ThreadID: thread.ID,
		PersonID: thread.PersonID, CoworkerID: thread.CoworkerID, Behind: behind,
	})
}

func begin(ctx context.Context, q *db.Queries, thread db.Thread, item db.Item) (db.Turn, error) {
	turn, err := create(ctx, q, thread, false)
	if err != nil {
		return turn, err
	}
	// A title may be shown to others later, so it never names a file.
	title := channels.Clean(channels.Shorten(item.Text, titleLength))
	if err := q.ChannelSetFirstTitle(ctx, db.ChannelSetFirstTitleParams{ID: turn.ChannelID, Title: title}); err != nil {
		return turn, err
	}
	return turn, deliver(ctx, q, turn, item, skills.InvokedSlug(item.Text))
}

// deliver makes item the message that a turn answers. Its Tool lists the skills that it invoked.
func deliver(ctx context.Context, q *db.Queries, turn db.Turn, item db.Item, slugs []string) error {
	if _, err := q.ItemsLiftLimit(ctx, turn.ThreadID); err != nil {
		return err
	}
	if err := channels.CatchUp(ctx, q, turn); err != nil {
		return err
	}
	if err := channels.TellRestores(ctx, q, turn); err != nil {
		return err
	}
	invoked, messages, err := skills.Invoke(ctx, q, turn, item.ID, slugs)
	if err != nil {
		return err
	}
	item.Tool = strings.Join(invoked, " ")
	return post(ctx, q, turn, item, messages...)
}

// post shows a person's message, and adds it to its thread's history after those before.
func post(ctx context.Context, q *db.Queries, turn db.Turn, item db.Item, before ...agui.Message) error {
	item.TurnID = turn.ID
	if err := channels.PutItem(ctx, q, item); err != nil {
		return err
	}
	text := channels.Clean(item.Text)
	if len(item.Attachments) > 0 {
		files := "\n\n" + attachmentsHeading + strings.Join(item.Attachments, "\n- ")
		text = strings.TrimLeft(text+files, "\n")
	}
	message := agui.Message{ID: item.ID, Role: agui.RoleUser, Content: text}
	return channels.AppendHistory(ctx, q, turn.ThreadID, append(before, message)...)
}

// advance starts a thread's queued turn, with its messages joined into one.
func advance(ctx context.Context, q *db.Queries, thread string) error {
	next, err := q.TurnAdvance(ctx, thread)
	if db.Missing(err) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = deliverQueued(ctx, q, next)
	return err
}

func enqueue(ctx context.Context, q *db.Queries, item db.Item) error {
	queued, err := q.ItemsQueued(ctx, item.TurnID)
	if err != nil {
		return err
	}
	if len(queued) >= maxQueued {
		return fault.New(fault.TooLarge,
			"%d messages are already waiting. Remove some, or wait for the turn to end.", maxQueued)
	}
	if err := checkSize(join(append(queued, item)), "Together, the waiting messages are"); err != nil {
		return err
	}
	return channels.PutItem(ctx, q, item)
}

func join(queued []db.Item) db.Item {
	one := db.Item{ID: uuid.NewString(), Kind: channels.User, Status: channels.Done}
	var texts []string
	for _, item := range queued {
		texts = append(texts, item.Text)
		one.Attachments = append(one.Attachments, item.Attachments...)
	}
	one.Text = strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
	return one
}

func checkSize(item db.Item, subject string) error {
	if utf8.RuneCountInString(item.Text) > MaxMessage {
		return fault.New(fault.TooLarge,
			"%s over the limit of 200,000 characters. Attach long text as a file.", subject)
	}
	if len(item.Attachments) > maxAttachments {
		return fault.New(fault.TooLarge, "%s over the limit of %d attachments.", subject, maxAttachments)
	}
	return nil
}

// discard ends a queued turn without sending its messages.
func discard(ctx context.Context, q *db.Queries, turn, reason string) error {
	if err := q.ItemsUnqueue(ctx, turn); err != nil {
		return err
	}
	return q.TurnEnd(ctx, db.TurnEndParams{ID: turn, Status: Stopped, Error: reason})
}
