package replicas

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"openbot/db"
)

const (
	// lease plus renewal is the longest that a dead member's computers are out of reach.
	lease      = 10 * time.Second
	renewEvery = time.Second
	// margin is how much sooner a member stops acting than the others may expel it.
	margin = time.Second
	// expelDelay is how long a member must have reached the database before it expels
	// another, so that after an outage all have had time to renew.
	expelDelay = lease/2 + 2*renewEvery
)

var errExpelled = errors.New("another server has taken this computer over")

// term is one membership, from joining to being expelled.
type term struct {
	id string
	// renewed is when the last successful renewal was sent, by a clock that runs on while the process is frozen.
	renewed time.Time
}

func (t *term) valid() bool { return time.Since(t.renewed) < lease-margin }

func (m *Member) renewLoop(ctx context.Context) {
	tick := time.Tick(renewEvery)
	failing := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		err := m.renew(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			slog.Warn("could not renew this replica's lease", "error", err)
		}
		failing = err != nil
	}
}

// follow makes up for lost notifications, and starts to listen when a second member appears.
func (m *Member) follow(ctx context.Context) {
	announced := m.config.Address != ""
	for {
		changed := m.list.Next()
		if !announced && !m.Alone() {
			err := m.announce(ctx)
			announced = err == nil
			if !announced && ctx.Err() == nil {
				slog.Error("cannot listen for other replicas", "error", err)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case changes := <-m.changes:
			_ = m.store.CatchUp(ctx, changes) // the next renewal brings it again
		}
	}
}

func (m *Member) announce(ctx context.Context) error {
	err := m.listen(ctx)
	if err == nil {
		err = m.renew(ctx)
	}
	if err != nil {
		return err
	}
	return m.list.Refresh(ctx)
}

// renew extends the term. A member that finds itself expelled lets go of everything and joins anew.
func (m *Member) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, lease/2)
	defer cancel()
	select {
	case m.renewing <- struct{}{}:
		defer func() { <-m.renewing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	old, sent := m.term.Load(), time.Now()
	q := m.store.Queries
	if !m.Alone() {
		q = db.New(m.renewalPool)
	}
	found, err := q.ReplicaRenew(ctx, db.ReplicaRenewParams{
		ID:           old.id,
		Address:      m.peers.address(),
		Keeps:        m.takesLeases(),
		LeaseSeconds: lease.Seconds(),
	})
	if db.Missing(err) {
		slog.Warn("this replica was expelled for not renewing its lease; it stops its computers and joins again")
		for _, h := range m.heldLeases() {
			m.lose(h)
		}
		// Whoever expelled it also ended its connections, and the pool would find that out only by a failed query.
		m.store.Pool.Reset()
		return m.join(ctx)
	} else if err != nil {
		return err
	}
	m.term.Store(&term{old.id, sent})
	if time.Since(old.renewed) > lease/2 {
		m.steady = time.Now()
	}
	select {
	case m.changes <- found.Mirrors:
	default:
	}
	if found.Overdue && time.Since(m.steady) > expelDelay {
		return m.expel(ctx, q, old.id)
	}
	return nil
}

// expel ends the terms that have run out, and with them their leases and whatever their connections have locked.
func (m *Member) expel(ctx context.Context, q *db.Queries, self string) error {
	expelled, err := q.ReplicasExpel(ctx, self)
	if err != nil || len(expelled) == 0 {
		return err
	}
	slog.Warn("expelled replicas that no longer renew their lease", "count", len(expelled))
	// One may have died between a change and the word of it.
	return errors.Join(q.Disconnect(ctx, expelled), m.store.RefreshAll(ctx))
}

// confirm returns the term's id if no other member can have expelled this one. It asks the database only when the lease
// has run low.
func (m *Member) confirm(ctx context.Context) (string, error) {
	for {
		if t := m.term.Load(); t.valid() {
			return t.id, nil
		}
		if err := m.renew(ctx); err != nil {
			return "", err
		}
	}
}
