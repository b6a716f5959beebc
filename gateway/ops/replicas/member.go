// Package replicas lets any number of servers share one database. Each is a member
// for as long as it renews its row there, and is expelled by the others when it does
// not. One member at a time holds the lease on a computer; work on that computer,
// wherever it is asked for, is done by that member, which the others reach over mutual TLS.
package replicas

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"openbot/db"
)

// Config is what a Member needs.
type Config struct {
	Store *db.Store
	// Secret is what the members' credential is derived from.
	Secret []byte
	// Seat names something that only one process has at a time. A member that had it before has ended.
	Seat string
	// Address is where to listen for the others. If it is empty, one is chosen when a second member appears.
	Address string
	// Web is where this server's pages are served.
	Web string
	// Away, if set, says why this server cannot reach the computers' files. It then takes no lease.
	Away error
}

// Member is this server among the replicas. Share its work and set OnRelease before Join.
type Member struct {
	config Config
	store  *db.Store
	// renewalPool has the connection for renewals among others, since the store's may all be waiting for what a frozen
	// member has locked.
	renewalPool *pgxpool.Pool
	list        *db.Mirror[[]db.ReplicaListRow]
	peers       *peers
	works       map[string]answerer
	// OnRelease stops a computer and forgets it. It runs before another member can take the lease, unless this one was
	// expelled.
	OnRelease func(Key)

	term     atomic.Pointer[term]
	renewing chan struct{} // held during a renewal
	changes  chan int64    // the mirrors' versions, as renewals find them
	steady   time.Time     // since when renewals have come on time; guarded by renewing

	draining context.Context
	drain    func()
	stop     func()

	// taking is held for writing while a lease's row is deleted, so that nobody adopts that row meanwhile.
	taking sync.RWMutex
	mu     sync.Mutex
	held   map[Key]*heldLease
}

// New returns a member that has not joined yet.
func New(ctx context.Context, config Config) (_ *Member, err error) {
	m := &Member{config: config, store: config.Store, works: map[string]answerer{}, OnRelease: func(Key) {},
		renewing: make(chan struct{}, 1), changes: make(chan int64), held: map[Key]*heldLease{}, stop: func() {}}
	m.draining, m.drain = context.WithCancel(context.Background())
	m.term.Store(&term{})
	m.peers = &peers{secret: config.Secret, handler: m.answer}
	pool := m.store.Pool.Config()
	pool.MinConns = 0
	pool.MaxConns = 1
	if m.renewalPool, err = pgxpool.NewWithConfig(ctx, pool); err != nil {
		return nil, err
	}
	m.list, err = db.NewMirror(ctx, m.store, "replicas", m.store.ReplicaList)
	return m, err
}

// Join makes the server a member until Close.
func (m *Member) Join(ctx context.Context) error {
	if err := m.join(ctx); err != nil {
		return err
	}
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { m.renewLoop(life) })
	running.Go(func() { m.follow(life) })
	m.stop = func() { cancel(); running.Wait() }
	return nil
}

func (m *Member) join(ctx context.Context) error {
	if m.config.Address != "" {
		if err := m.listen(ctx); err != nil {
			return err
		}
	}
	t := &term{id: rand.Text(), renewed: time.Now()}
	err := m.store.ReplicaJoin(ctx,
		db.ReplicaJoinParams{ID: t.id, Seat: m.config.Seat, Address: m.peers.address(), Web: m.config.Web,
			Keeps: m.takesLeases(), LeaseSeconds: lease.Seconds()})
	if err != nil {
		return err
	}
	m.term.Store(t)
	m.steady = t.renewed
	return m.list.Refresh(ctx)
}

func (m *Member) takesLeases() bool { return m.config.Away == nil && m.draining.Err() == nil }

func (m *Member) others() []db.ReplicaListRow {
	self := m.term.Load().id
	return slices.DeleteFunc(slices.Clone(m.list.Get()), func(r db.ReplicaListRow) bool { return r.ID == self })
}

// Alone reports whether this is the only member.
func (m *Member) Alone() bool { return len(m.list.Get()) <= 1 }

// Addresses returns, as host:port, everywhere that a member listens.
func (m *Member) Addresses() []string {
	addresses := []string{m.peers.address()}
	for _, other := range m.others() {
		addresses = append(addresses, other.Address, onHostOf(other.Address, other.Web))
	}
	return addresses
}

// Draining returns a context that ends when Drain is called.
func (m *Member) Draining() context.Context { return m.draining }

// Drain takes no more leases, and gives up each as soon as its work in flight is done. When ctx ends, that work is cut
// off.
func (m *Member) Drain(ctx context.Context) {
	m.taking.Lock()
	m.drain()
	m.taking.Unlock()
	var releasing sync.WaitGroup
	for _, h := range m.heldLeases() {
		releasing.Go(func() { m.release(ctx, h) })
	}
	if !m.Alone() && m.renew(ctx) == nil {
		_ = m.list.Refresh(ctx) // Otherwise the others learn it from being turned away.
	}
	releasing.Wait()
}

// Close stops this member's computers and leaves.
func (m *Member) Close() {
	now, cancel := context.WithCancel(context.Background())
	cancel()
	m.Drain(now)
	m.stop()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if m.store.ReplicaLeave(ctx, m.term.Load().id) == nil {
		_ = m.list.Refresh(ctx)
	}
	m.peers.close(ctx)
	m.renewalPool.Close()
}
