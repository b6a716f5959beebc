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

const parentEnded = "The turn that asked for this has ended."

// Task describes a turn that is started by something other than a person's message, such as a routine.
type Task struct {
	// Key, if set, makes Begin idempotent. It is unique within one kind of initiator.
	Key                       string
	Person, Coworker, Channel string
	Initiator                 policy.Initiator
	// Parent is the id of the turn that asked for the task, if any. The task is stopped when that turn ends.
	Parent string
	// Aside gives it a new thread with no history. Otherwise it needs the person's own thread to be idle.
	Aside bool
	// Seen is added to the thread's seen.* facts.
	Seen policy.Seen
	// Notice is shown in the channel when the task starts, and Prompt is sent to the agent.
	Notice, Prompt string
	// Background, if set, is a message that the agent gets before the prompt.
	Background string
	// Skills are the slugs that the prompt invokes.
	Skills []string
}

// TurnID returns the id of the turn that Begin creates for an initiator's kind and a task's key.
func TurnID(kind, key string) string {
	return uuid.NewSHA1(uuid.NameSpaceOID, []byte(kind+"/"+key)).String()
}

// Begin stores a task's turn in the caller's transaction, or returns the turn that already has its key.
// Call Wake after the commit. A fault leaves the transaction usable.
func Begin(ctx context.Context, q *db.Queries, task Task) (db.Turn, error) {
	if _, err := q.ChannelGet(ctx, db.ChannelGetParams{ID: task.Channel, PersonID: task.Person}); db.Missing(err) {
		return db.Turn{}, channels.ErrMissing
	} else if err != nil {
		return db.Turn{}, err
	}
	if err := q.ChannelLock(ctx, task.Channel); err != nil {
		return db.Turn{}, err
	}
	id := TurnID(task.Initiator.Kind, cmp.Or(task.Key, uuid.NewString()))
	if turn, err := q.TurnGet(ctx, db.TurnGetParams{ID: id, PersonID: task.Person}); !db.Missing(err) {
		return turn, err
	}
	thread, err := q.ThreadCreate(ctx, db.ThreadCreateParams{
		ID: uuid.NewString(), PersonID: task.Person,
		CoworkerID: task.Coworker, ChannelID: task.Channel, Aside: task.Aside,
	})
	if err != nil {
		return db.Turn{}, err
	}
	turn, err := q.TurnBegin(ctx, db.TurnBeginParams{
		ID: id, ChannelID: task.Channel, ThreadID: thread.ID, PersonID: task.Person, CoworkerID: task.Coworker,
		InitiatorKind: task.Initiator.Kind, InitiatorID: task.Initiator.ID, ParentID: task.Parent,
	})
	if db.Missing(err) {
		return turn, fault.New(fault.Conflict, "This coworker is busy here. Wait for its turn to end.")
	} else if err != nil {
		return turn, err
	}
	params := db.MarksAddParams{
		ThreadID: thread.ID, Hosts: task.Seen.Hosts, Servers: task.Seen.Servers, Kinds: task.Seen.Kinds,
	}
	if err := q.MarksAdd(ctx, params); err != nil {
		return turn, err
	}
	if _, err := q.ItemsLiftLimit(ctx, thread.ID); err != nil {
		return turn, err
	}
	if err := PostNotice(ctx, q, turn, channels.Done, task.Notice); err != nil {
		return turn, err
	}
	id = uuid.NewString()
	_, messages, err := skills.Invoke(ctx, q, turn, id, task.Skills)
	if err != nil {
		return turn, err
	}
	if task.Background != "" {
		messages = slices.Insert(messages, 0, agui.Message{
			ID: uuid.NewString(), Role: agui.RoleUser, Content: channels.Clean(task.Background),
		})
	}
	if task.Prompt != "" {
		messages = append(messages, agui.Message{ID: id, Role: agui.RoleUser, Content: channels.Clean(task.Prompt)})
	}
	return turn, channels.AppendHistory(ctx, q, thread.ID, messages...)
}

// Wake tells runners and viewers about a turn that Begin stored.
func (s *Service) Wake(turn db.Turn) {
	s.channels.Announce(turn)
	s.store.Publish(dueTopic)
}

// PostNotice posts a notice from a turn's coworker. status is an item status, such as channels.Done.
func PostNotice(ctx context.Context, q *db.Queries, turn db.Turn, status, text string) error {
	return channels.PutItem(ctx, q, db.Item{
		ID: uuid.NewString(), TurnID: turn.ID, Kind: channels.Notice, Status: status, Text: text,
	})
}

// EndHook is called with a turn's final Status and Error, in the transaction that ends it.
type EndHook func(ctx context.Context, q *db.Queries, turn db.Turn) error

// OnEnd sets the hook for the turns of one kind of initiator, or with "" for all turns. Call it before Run.
func (s *Service) OnEnd(kind string, f EndHook) { s.ended[kind] = f }

// notifyEnd stops the turn's children and calls the end hooks.
func (t *activeTurn) notifyEnd(ctx context.Context, q *db.Queries, status, reason string) error {
	params := db.TurnsStopChildrenParams{ParentID: t.row.ID, Reason: parentEnded}
	if err := q.TurnsStopChildren(ctx, params); err != nil {
		return err
	}
	turn := t.row
	turn.Status = status
	turn.Error = channels.Clean(reason)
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
