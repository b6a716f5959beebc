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

// Errand is a turn that something other than a person's message begins.
type Errand struct {
	// Key, if set, names the errand among those of its kind of initiator, so that it is begun only once.
	Key                  string
	Person, Bot, Channel string
	By                   policy.Initiator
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

// RunID is the id of the run of the errand with a key.
func RunID(kind, key string) string {
	return uuid.NewSHA1(uuid.NameSpaceOID, []byte(kind+"/"+key)).String()
}

// Begin stores an errand's turn in the caller's transaction, or returns the one that its key began
// before. Call Wake after the commit. A fault leaves the transaction usable.
func Begin(ctx context.Context, q *db.Queries, e Errand) (db.Run, error) {
	if _, err := q.ChannelGet(ctx, db.ChannelGetParams{ID: e.Channel, PersonID: e.Person}); db.Missing(err) {
		return db.Run{}, channels.ErrMissing
	} else if err != nil {
		return db.Run{}, err
	}
	if err := q.ChannelLock(ctx, e.Channel); err != nil {
		return db.Run{}, err
	}
	id := RunID(e.By.Kind, cmp.Or(e.Key, uuid.NewString()))
	if run, err := q.RunGet(ctx, db.RunGetParams{ID: id, PersonID: e.Person}); !db.Missing(err) {
		return run, err
	}
	thread, err := q.ThreadCreate(ctx, db.ThreadCreateParams{ID: uuid.NewString(), PersonID: e.Person, BotID: e.Bot, ChannelID: e.Channel, Aside: e.Aside})
	if err != nil {
		return db.Run{}, err
	}
	run, err := q.RunBegin(ctx, db.RunBeginParams{
		ID: id, ChannelID: e.Channel, ThreadID: thread.ID, PersonID: e.Person, BotID: e.Bot, InitiatorKind: e.By.Kind, InitiatorID: e.By.ID, ParentID: e.Parent,
	})
	if db.Missing(err) {
		return run, fault.New(fault.Conflict, "This coworker is busy here. Wait for its turn to end.")
	} else if err != nil {
		return run, err
	}
	if err := q.MarksAdd(ctx, db.MarksAddParams{ThreadID: thread.ID, Hosts: e.Seen.Hosts, Servers: e.Seen.Servers, Kinds: e.Seen.Kinds}); err != nil {
		return run, err
	}
	if _, err := q.ItemsLiftLimit(ctx, thread.ID); err != nil {
		return run, err
	}
	if err := Say(ctx, q, run, channels.Done, e.Notice); err != nil {
		return run, err
	}
	id = uuid.NewString()
	_, messages, err := skills.Invoke(ctx, q, run, id, e.Skills)
	if err != nil {
		return run, err
	}
	if e.Background != "" {
		messages = slices.Insert(messages, 0, agui.Message{ID: uuid.NewString(), Role: agui.RoleUser, Content: channels.Clean(e.Background)})
	}
	if e.Prompt != "" {
		messages = append(messages, agui.Message{ID: id, Role: agui.RoleUser, Content: channels.Clean(e.Prompt)})
	}
	return run, channels.Remember(ctx, q, thread.ID, messages...)
}

// Wake has a run that Begin stored taken up and shown at once.
func (s *Service) Wake(run db.Run) {
	s.channels.Announce(run)
	s.store.Publish(dueTopic)
}

// Say posts a notice as a run's Bot, with the status of an item.
func Say(ctx context.Context, q *db.Queries, run db.Run, status, text string) error {
	return channels.Put(ctx, q, db.Item{ID: uuid.NewString(), RunID: run.ID, Kind: channels.Notice, Status: status, Text: text})
}

// Ended learns of a run's end, with its Status and Error, in the transaction that ends it.
type Ended func(ctx context.Context, q *db.Queries, run db.Run) error

// OnEnd has f told of the end of each run of a kind of initiator, or with "" of every kind. Call it before Run.
func (s *Service) OnEnd(kind string, f Ended) { s.ended[kind] = f }

// report passes the turn's end on to the runs that it asked for, and to whoever began it.
func (t *turn) report(ctx context.Context, q *db.Queries, status, reason string) error {
	if err := q.RunsStopChildren(ctx, db.RunsStopChildrenParams{ParentID: t.run.ID, Reason: askerEnded}); err != nil {
		return err
	}
	run := t.run
	run.Status, run.Error = status, channels.Clean(reason)
	for _, f := range []Ended{t.ended[run.InitiatorKind], t.ended[""]} {
		if f == nil {
			continue
		}
		if err := f(ctx, q, run); err != nil {
			return err
		}
	}
	return nil
}
