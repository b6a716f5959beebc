// Package turns runs the work that a message starts: it calls the coworker's agent, streams the answer
// to the channel, runs the agent's tool calls through the gateway and calls the agent again, until it
// is done. A turn is stored in PostgreSQL, so any replica can continue it after a crash.
package turns

import (
	"context"
	"iter"
	"net/http"
	"time"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/ops/disk"
	"openbot/gateway/ops/telemetry"
	"openbot/gateway/pause"
	"openbot/gateway/vault"
)

// The statuses of a turn.
const (
	Queued    = "queued"
	Running   = "running"
	Waiting   = "waiting"
	Succeeded = "succeeded"
	Failed    = "failed"
	Stopped   = "stopped"
)

// dueTopic is published when a turn may be claimed, or has been asked to stop.
const dueTopic = "turns"

// stopTimeout is how long Stop waits for the turn to end.
const stopTimeout = 5 * time.Second

// Config is what turns need.
type Config struct {
	Store     *db.Store
	Channels  *channels.Service
	Gateway   *gateway.Gateway
	Audit     *audit.Log
	Vault     *vault.Vault
	Approvals *approvals.Service
	Pauses    *pause.Service
	Disk      disk.Reserve
	Telemetry *telemetry.Recorder

	// Builtin answers for the coworkers that have no endpoint.
	Builtin func(context.Context, agui.Input) iter.Seq2[agui.Event, error]
	// StartBrowser, if set, is told that a caller is likely to use their browser soon.
	StartBrowser func(context.Context, calls.Caller)
	// Client calls the others. It should dial through the address guard.
	Client *http.Client
	// Stall is the longest silence allowed of a remote agent. Zero is no limit.
	Stall time.Duration
	// ManagedToken is sent to the endpoint ManagedURL and to no other.
	ManagedURL, ManagedToken string
	// Secret is the deployment's encryption key. A key derived from it signs run assertions.
	Secret []byte
	// Now, if set, replaces the clock from which a coworker is told the date.
	Now func() time.Time
}

// Service takes messages and runs their turns. Methods take the id of the
// person who asks; a turn or channel of somebody else's is NotFound.
type Service struct {
	config   Config
	store    *db.Store
	channels *channels.Service
	ended    map[string]EndHook
	script   Script

	draining context.Context
	drain    func()
	drained  chan struct{}
}

// New returns a service that takes messages at once, and works on them while Run runs.
func New(config Config) *Service {
	if config.Now == nil {
		config.Now = time.Now
	}
	s := &Service{
		config: config, store: config.Store, channels: config.Channels,
		ended: map[string]EndHook{}, drained: make(chan struct{}),
	}
	s.draining, s.drain = context.WithCancel(context.Background())
	return s
}

// Changes is signalled when anybody's turn has been queued, has begun to wait or has ended.
func (s *Service) Changes() (<-chan struct{}, func()) { return s.store.Subscribe(dueTopic) }

// Get returns one of the person's turns.
func (s *Service) Get(ctx context.Context, person, id string) (db.Turn, error) {
	turn, err := s.store.TurnGet(ctx, db.TurnGetParams{ID: channels.Clean(id), PersonID: person})
	if db.Missing(err) {
		err = fault.New(fault.NotFound, "There is no such run.")
	}
	return turn, err
}

// Stop ends a turn, wherever it is and whether it is queued, running or waiting. Messages
// queued behind it are kept unsent. It returns the turn once it has ended, or as it stands after a few seconds.
func (s *Service) Stop(ctx context.Context, person, id string) (db.Turn, error) {
	changed, unsubscribe := s.store.Subscribe(channels.ListTopic(person))
	defer unsubscribe()
	turn, err := s.Get(ctx, person, id)
	if err != nil {
		return turn, err
	}
	err = s.change(ctx, turn.ChannelID, person, func(q *db.Queries) error {
		turn, err := q.TurnGet(ctx, db.TurnGetParams{ID: id, PersonID: person})
		if err != nil || turn.EndedAt != nil {
			return err
		}
		if turn.Behind {
			return discard(ctx, q, id, stoppedByPerson)
		}
		if err := requeueSteering(ctx, q, turn); err != nil {
			return err
		}
		if err := keepQueued(ctx, q, turn.ThreadID); err != nil {
			return err
		}
		return q.TurnAskStop(ctx, db.TurnAskStopParams{ID: id, Reason: stoppedByPerson})
	})
	timeout := time.After(stopTimeout)
	for err == nil {
		if turn, err = s.Get(ctx, person, id); err != nil || turn.EndedAt != nil {
			break
		}
		select {
		case <-changed:
		case <-timeout:
			return turn, nil
		case <-ctx.Done():
			return turn, ctx.Err()
		}
	}
	return turn, err
}

// change alters a channel's turns in a transaction, then wakes viewers and runners.
func (s *Service) change(ctx context.Context, channel, person string, f func(*db.Queries) error) error {
	defer s.store.Publish(channels.ListTopic(person))
	defer s.store.Publish(dueTopic)
	return s.channels.Change(ctx, channel, f)
}
