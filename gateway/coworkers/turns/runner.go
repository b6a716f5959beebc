package turns

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/ops/replicas"
	"openbot/gateway/ops/telemetry"
)

const (
	// lease plus poll is the longest that a turn stands still after its process is killed.
	lease   = 10 * time.Second
	renewal = 2 * time.Second
	poll    = time.Second
	// maxTurns is how many turns one process works on at once. Others stay queued.
	maxTurns = 1000
)

// errLeaseLost means that another runner has claimed the turn, so this one must store nothing.
var errLeaseLost = errors.New("the turn's lease was lost")

// claim is one runner's hold on a turn.
type claim struct {
	row   string
	lease int64
}

type runner struct {
	*Service
	working sync.WaitGroup
	// renewed is when the last renewal was sent. Each turn that it did not cancel has a lease from then or later.
	renewed atomic.Pointer[time.Time]

	mu   sync.Mutex
	held map[claim]context.CancelCauseFunc
}

// Run claims turns and works on them until ctx ends. It then hands
// them back, for another replica or the next start, and returns.
func (s *Service) Run(ctx context.Context) error {
	r := &runner{Service: s, held: map[claim]context.CancelCauseFunc{}}
	defer r.working.Wait()
	wake, unsubscribe := s.store.Subscribe(dueTopic, approvals.Topic)
	defer unsubscribe()
	polls := time.Tick(poll)
	draining := s.draining.Done()
	r.renewed.Store(new(time.Now()))
	for ctx.Err() == nil {
		var err error
		// Renewal comes first: a runner that cannot keep its turns takes on no more.
		if now := time.Now(); now.Sub(*r.renewed.Load()) >= renewal {
			if err = r.renew(ctx, r.holding()); err == nil {
				r.renewed.Store(&now)
			}
		}
		if err == nil {
			err = errors.Join(r.claim(ctx), r.cancelStopped(ctx))
		}
		if err != nil && ctx.Err() == nil {
			slog.Warn("could not look for turns", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-draining:
			draining = nil
			go func() {
				r.working.Wait()
				close(s.drained)
			}()
		case <-wake:
		case <-polls:
		}
	}
	return nil
}

// Drain makes Run stop claiming turns, and release each of its own once it is not in a call.
// The returned channel is closed when none is left.
func (s *Service) Drain() <-chan struct{} {
	s.drain()
	return s.drained
}

func (r *runner) holding() map[claim]context.CancelCauseFunc {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.held)
}

func (r *runner) claim(ctx context.Context) error {
	if r.draining.Err() != nil {
		return nil
	}
	// A claim that a shutdown cut off would leave its turns idle for a whole lease.
	claiming, done := detached(ctx)
	defer done()
	var held []string
	for c := range r.holding() {
		held = append(held, c.row)
	}
	runs, err := db.New(r.store.Urgent).TurnsClaim(claiming, db.TurnsClaimParams{
		Most: int32(maxTurns - len(held)), Held: held, LeaseSeconds: lease.Seconds(),
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, turn := range runs {
		ctx, cancel := context.WithCancelCause(ctx)
		r.held[claim{turn.ID, turn.Lease}] = cancel
		r.working.Go(func() { r.work(ctx, &activeTurn{Service: r.Service, row: turn, cancel: cancel}) })
	}
	return err
}

// work runs one turn. A turn that breaks off is claimed again when its lease expires.
func (r *runner) work(ctx context.Context, t *activeTurn) {
	ctx, span := r.config.Telemetry.Start(ctx, telemetry.Turn, telemetry.Subject{
		Turn: t.row.ID, Coworker: t.row.CoworkerID,
	})
	defer func() {
		if t.released {
			span.End(t.releasedAs, t.releasedAs == Failed)
		} else {
			span.End("broken", true)
		}
		if problem := recover(); problem != nil {
			slog.Error("a turn panicked", "run", t.row.ID, "panic", problem, "stack", string(debug.Stack()))
		}
		t.cancel(nil)
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.held, claim{t.row.ID, t.row.Lease})
	}()
	if err := t.work(replicas.Behind(ctx, r.fence(t))); err != nil {
		slog.Warn("a turn broke off, and will be taken up again", "run", t.row.ID, "error", err)
	}
}

// fence keeps a turn from acting once another runner may have claimed it.
func (r *runner) fence(t *activeTurn) replicas.Fence {
	return func(ctx context.Context) error {
		if time.Since(*r.renewed.Load()) > lease-renewal {
			own := map[claim]context.CancelCauseFunc{{t.row.ID, t.row.Lease}: t.cancel}
			if err := r.renew(ctx, own); err != nil {
				t.cancel(errLeaseLost)
			}
		}
		return ctx.Err()
	}
}

// renew extends the claims, and cancels the turns of those that are lost.
func (r *runner) renew(ctx context.Context, held map[claim]context.CancelCauseFunc) error {
	if len(held) == 0 {
		return nil
	}
	params := db.TurnsRenewParams{LeaseSeconds: lease.Seconds()}
	for c := range held {
		params.Ids = append(params.Ids, c.row)
		params.Leases = append(params.Leases, c.lease)
	}
	kept, err := db.New(r.store.Urgent).TurnsRenew(ctx, params)
	if err != nil {
		return err
	}
	for _, row := range kept {
		delete(held, claim{row.ID, row.Lease})
	}
	for _, cancel := range held {
		cancel(errLeaseLost)
	}
	return nil
}

func (r *runner) cancelStopped(ctx context.Context) error {
	stops, err := db.New(r.store.Urgent).TurnsToStop(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, row := range stops {
		if cancel, ok := r.held[claim{row.ID, row.Lease}]; ok {
			cancel(stopped(row.StopReason))
		}
	}
	return err
}

// detached returns a context for a write that must be tried even if the work was cancelled.
func detached(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
}
