package replicas

import (
	"context"
	"time"

	"openbot/db"
	"openbot/gateway/base/wait"
)

// Hold runs work on one member at a time, under the lease with a name, until ctx ends or the member drains.
// The work's context ends before another member can take the lease. Work that returns is run again.
func (m *Member) Hold(ctx context.Context, name string, work func(context.Context)) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.draining, cancel)()
	for ctx.Err() == nil {
		if self, err := m.confirm(ctx); err == nil {
			m.holdOnce(ctx, db.NamedLeaseTakeParams{Name: name, ReplicaID: self}, work)
		}
		wait.Sleep(ctx, renewEvery)
	}
}

// holdOnce runs work if the lease is free or this member's, for as long as its term lasts.
func (m *Member) holdOnce(ctx context.Context, lease db.NamedLeaseTakeParams, work func(context.Context)) {
	// A taking that is cut off may yet commit, and would then keep the lease from the others.
	taking, cancelTaking := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	taken, err := m.store.NamedLeaseTake(taking, lease)
	cancelTaking()
	if err != nil || taken == 0 {
		return
	}
	held, lose := context.WithCancel(ctx)
	go func() {
		defer lose()
		for tick := time.Tick(margin / 2); held.Err() == nil; <-tick {
			if t := m.term.Load(); t.id != lease.ReplicaID || !t.valid() {
				return
			}
		}
	}()
	work(held)
	lose()
	releasing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	// If this fails, the member takes the lease up again, or it ends with the member.
	_ = m.store.NamedLeaseRelease(releasing, db.NamedLeaseReleaseParams(lease))
}
