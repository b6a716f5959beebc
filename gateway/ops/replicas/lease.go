package replicas

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"openbot/db"
)

// Key names a computer. Person is empty for a coworker's shared one.
type Key struct{ Coworker, Person string }

var errReleased = errors.New("its server has let go of this computer")

// heldLease is a lease of this member's. The member's lock guards users and leaving.
type heldLease struct {
	key  Key
	term string
	// ctx ends when the holder may no longer act.
	ctx     context.Context
	revoke  context.CancelCauseFunc
	users   int
	leaving bool
	idle    chan struct{} // closed when it is leaving and has no user
	gone    chan struct{}
}

func (m *Member) heldLeases() []*heldLease {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Values(m.held))
}

// locate counts the caller as a user of this member's lease, which it takes if it is free, or else gives
// the address of the member to ask. With neither, the lease is changing hands.
func (m *Member) locate(ctx context.Context, key Key) (_ *heldLease, address string, err error) {
	self, err := m.confirm(ctx)
	if err != nil {
		return nil, "", err
	}
	if h, known := m.use(key, ""); known {
		return h, "", nil
	}
	m.taking.RLock()
	defer m.taking.RUnlock()
	holder, err := m.store.LeaseHolder(ctx, db.LeaseHolderParams{CoworkerID: key.Coworker, OwnerID: key.Person})
	switch {
	case err != nil && !db.Missing(err):
		return nil, "", err
	case err == nil && holder.ID != self:
		return nil, holder.Address, nil
	case !m.takesLeases():
		address, err := m.anyKeeper()
		return nil, address, err
	case err != nil:
		if taken, err := m.store.LeaseTake(ctx,
			db.LeaseTakeParams{CoworkerID: key.Coworker, OwnerID: key.Person, ReplicaID: self}); taken == 0 {
			return nil, "", err
		}
	}
	h, _ := m.use(key, self)
	return h, "", nil
}

func (m *Member) anyKeeper() (address string, err error) {
	keepers := slices.DeleteFunc(m.others(), func(r db.ReplicaListRow) bool { return !r.Keeps })
	if len(keepers) == 0 {
		return "", m.config.Away
	}
	return keepers[rand.IntN(len(keepers))].Address, nil
}

// use counts a user of the lease, unless it is leaving. Given the term under which it was taken, it notes a new one.
func (m *Member) use(key Key, takenIn string) (_ *heldLease, known bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	h := m.held[key]
	if h == nil && takenIn != "" {
		h = &heldLease{key: key, term: takenIn, idle: make(chan struct{}), gone: make(chan struct{})}
		h.ctx, h.revoke = context.WithCancelCause(context.Background())
		m.held[key] = h
	}
	if h == nil || h.leaving {
		return nil, h != nil
	}
	// The member may have been expelled between the taking and now.
	if h.term != m.term.Load().id {
		m.lose(h)
		return nil, true
	}
	h.users++
	return h, true
}

// lose ends at once a lease whose term is over.
func (m *Member) lose(h *heldLease) {
	h.revoke(errExpelled)
	go m.release(context.Background(), h)
}

// runUnderLease runs work as the user that locate counted, and cuts it off when the lease ends.
func (m *Member) runUnderLease(ctx context.Context, h *heldLease, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(h.ctx, cancel)()
	defer func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		h.users--
		if h.leaving && h.users == 0 {
			close(h.idle)
		}
	}()
	return work(ctx)
}

// Shed gives up each lease that no work uses and that spare agrees to, so that the next to need the computer can take
// it.
func (m *Member) Shed(ctx context.Context, spare func(Key) bool) {
	for _, h := range m.heldLeases() {
		m.mu.Lock()
		first := h.users == 0 && spare(h.key) && h.leave()
		m.mu.Unlock()
		if first {
			m.finishRelease(ctx, h)
		}
	}
}

// leave admits no more users, and reports whether it is the first to say so.
func (h *heldLease) leave() (first bool) {
	first = !h.leaving
	h.leaving = true
	if first && h.users == 0 {
		close(h.idle)
	}
	return first
}

// release returns when the lease is given up: once its users are done, or patience has ended.
func (m *Member) release(patience context.Context, h *heldLease) {
	m.mu.Lock()
	first := h.leave()
	m.mu.Unlock()
	if first {
		m.finishRelease(patience, h)
	}
	<-h.gone
}

func (m *Member) finishRelease(patience context.Context, h *heldLease) {
	defer close(h.gone)
	select {
	case <-h.idle:
	case <-h.ctx.Done():
	case <-patience.Done():
	}
	h.revoke(errReleased)
	m.OnRelease(h.key)
	// A deletion that seems to have failed may yet commit, so the lease is not used again. A member that is leaving
	// takes its rows with it.
	for m.deleteLease(h) != nil && m.draining.Err() == nil {
		time.Sleep(renewEvery)
	}
}

func (m *Member) deleteLease(h *heldLease) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	m.taking.Lock()
	defer m.taking.Unlock()
	if err := m.store.LeaseRelease(ctx,
		db.LeaseReleaseParams{CoworkerID: h.key.Coworker, OwnerID: h.key.Person, ReplicaID: h.term}); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.held, h.key)
	return nil
}
