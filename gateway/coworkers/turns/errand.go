package turns

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/skills"
	"openbot/gateway/policy"
)

const askerEnded = "The turn that asked for this has ended."

// Task is a turn that something other than a person's message begins.
type Task struct {
	// Key, if set, names the errand among those of its kind of initiator, so that it is begun only once.
	Key                       string
	Person, Coworker, Channel string
	Initiator                 policy.Initiator
	// Parent is the run that asks for it, if one does. It is stopped when that run ends.
	Parent string
	// Aside gives it a new thread with no history. Otherwise it needs the person's own thread to be idle.
	Aside bool
	// Seen is added to what its thread has seen.
	Seen policy.Seen
	// Notice is what the channel shows of its start, and Prompt what the agent gets.
	Notice, Prompt string
	// Background, if set, is a message that the agent gets before the prompt.
	Background string
	// Skills are the slugs that the prompt invokes.
	Skills []string
}

// TurnID is the id of the run of the errand with a key.
func TurnID(kind, key string) string {
	return uuid.NewSHA1(uuid.NameSpaceOID, []byte(kind+"/"+key)).String()
}

// Begin stores an errand's turn in the caller's transaction, or returns the one that its key began
// before. Call Wake after the commit. A fault leaves the transaction usable.
func Begin(ctx context.Context, q *db.Queries, e Task) (db.Turn, error) {
	if _, err := q.ChannelGet(ctx, db.ChannelGetParams{ID: e.Channel, PersonID: e.Person}); db.Missing(err) {
		return db.Turn{}, channels.ErrMissing
	} else if err != nil {
		return db.Turn{}, err
	}
	if err := q.ChannelLock(ctx, e.Channel); err != nil {
		return db.Turn{}, err
	}
	id := TurnID(e.Initiator.Kind, cmp.Or(e.Key, uuid.NewString()))
	if turn, err := q.TurnGet(ctx, db.TurnGetParams{ID: id, PersonID: e.Person}); !db.Missing(err) {
		return turn, err
	}
	thread, err := q.ThreadCreate(ctx, db.ThreadCreateParams{ID: uuid.NewString(), PersonID: e.Person, CoworkerID: e.Coworker, ChannelID: e.Channel, Aside: e.Aside})
	if err != nil {
		return db.Turn{}, err
	}
	turn, err := q.TurnBegin(ctx, db.TurnBeginParams{
		ID: id, ChannelID: e.Channel, ThreadID: thread.ID, PersonID: e.Person, CoworkerID: e.Coworker, InitiatorKind: e.Initiator.Kind, InitiatorID: e.Initiator.ID, ParentID: e.Parent,
	})
	if db.Missing(err) {
		return turn, fault.New(fault.Conflict, "This coworker is busy here. Wait for its turn to end.")
	} else if err != nil {
		return turn, err
	}
	if err := q.MarksAdd(ctx, db.MarksAddParams{ThreadID: thread.ID, Hosts: e.Seen.Hosts, Servers: e.Seen.Servers, Kinds: e.Seen.Kinds}); err != nil {
		return turn, err
	}
	if _, err := q.ItemsLiftLimit(ctx, thread.ID); err != nil {
		return turn, err
	}
	if err := PostNotice(ctx, q, turn, channels.Done, e.Notice); err != nil {
		return turn, err
	}
	id = uuid.NewString()
	_, messages, err := skills.Invoke(ctx, q, turn, id, e.Skills)
	if err != nil {
		return turn, err
	}
	if e.Background != "" {
		messages = slices.Insert(messages, 0, agui.Message{ID: uuid.NewString(), Role: agui.RoleUser, Content: channels.Clean(e.Background)})
	}
	if e.Prompt != "" {
		messages = append(messages, agui.Message{ID: id, Role: agui.RoleUser, Content: channels.Clean(e.Prompt)})
	}
	return turn, channels.AppendHistory(ctx, q, thread.ID, messages...)
}

// Wake has a run that Begin stored taken up and shown at once.
func (s *Service) Wake(turn db.Turn) {
	s.channels.Announce(turn)
	s.store.Publish(dueTopic)
}

// PostNotice posts a notice as a run's Bot, with the status of an item.
func PostNotice(ctx context.Context, q *db.Queries, turn db.Turn, status, text string) error {
	return channels.PutItem(ctx, q, db.Item{ID: uuid.NewString(), TurnID: turn.ID, Kind: channels.Notice, Status: status, Text: text})
}

// EndHook learns of a run's end, with its Status and Error, in the transaction that ends it.
type EndHook func(ctx context.Context, q *db.Queries, turn db.Turn) error

// OnEnd has f told of the end of each run of a kind of initiator, or with "" of every kind. Call it before Run.
func (s *Service) OnEnd(kind string, f EndHook) { s.ended[kind] = f }

// report passes the turn's end on to the runs that it asked for, and to whoever began it.
func (t *activeTurn) report(ctx context.Context, q *db.Queries, status, reason string) error {
	if err := q.TurnsStopChildren(ctx, db.TurnsStopChildrenParams{ParentID: t.row.ID, Reason: askerEnded}); err != nil {
		return err
	}
	turn := t.row
	turn.Status, turn.Error = status, channels.Clean(reason)
	for _, f := range []EndHook{t.ended[turn.InitiatorKind], t.ended[""]} {
		if f == nil {
			continue
		}
		if err := f(ctx, q, turn); err != nil {
			return err
		}
	}
	return nil
}
