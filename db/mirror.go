package db

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Mirror keeps in memory something small that is read on every call and seldom
// written. It reads it again whenever any replica calls Refresh: when it is
// notified, or at the latest when Store.CatchUp is next called.
type Mirror[T any] struct {
	store *Store
	topic string
	load  func(context.Context) (T, error)

	loading sync.Mutex
	current atomic.Pointer[mirrored[T]]
}

type mirrored[T any] struct {
	value    T
	version  int64
	replaced chan struct{}
}

// NewMirror loads the value, and keeps it current until the store is closed.
func NewMirror[T any](
	ctx context.Context, store *Store, topic string, load func(context.Context) (T, error),
) (*Mirror[T], error) {
	m := &Mirror[T]{store: store, topic: topic, load: load}
	wake, cancel := store.Subscribe(topic)
	if err := m.reload(ctx); err != nil {
		cancel()
		return nil, err
	}
	store.mirrors.add(topic, m.loadAtLeast)
	go func() {
		defer cancel()
		m.follow(store.life, wake)
	}()
	return m, nil
}

// Get returns the value, which the caller must not change.
func (m *Mirror[T]) Get() T { return m.current.Load().value }

// Next returns a channel that is closed when the value has next been read. Call it before Get.
func (m *Mirror[T]) Next() <-chan struct{} { return m.current.Load().replaced }

// Refresh follows a committed write: when it returns Get shows the write here, and other replicas are told.
func (m *Mirror[T]) Refresh(ctx context.Context) error {
	defer m.store.Publish(m.topic)
	ctx = context.WithoutCancel(ctx)
	return errors.Join(m.store.MirrorsChanged(ctx, []string{m.topic}), m.reload(ctx))
}

// loadAtLeast reads the value again unless it is at least that version.
func (m *Mirror[T]) loadAtLeast(ctx context.Context, version int64) error {
	m.loading.Lock()
	defer m.loading.Unlock()
	if m.current.Load().version >= version {
		return nil
	}
	return m.read(ctx)
}

func (m *Mirror[T]) reload(ctx context.Context) error {
	m.loading.Lock()
	defer m.loading.Unlock()
	return m.read(ctx)
}

func (m *Mirror[T]) read(ctx context.Context) error {
	version, err := m.store.MirrorVersion(ctx, m.topic) // first, so that the value is no older
	if err != nil {
		return err
	}
	value, err := m.load(ctx)
	if err != nil {
		return err
	}
	if old := m.current.Swap(&mirrored[T]{value, version, make(chan struct{})}); old != nil {
		close(old.replaced)
	}
	return nil
}

func (m *Mirror[T]) follow(ctx context.Context, wake <-chan struct{}) {
	var retry <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-retry:
		}
		if err := m.reload(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("could not reload", "what", m.topic, "error", err)
			retry = time.After(time.Second)
		}
	}
}

// mirrors are a store's mirrors.
type mirrors struct {
	changes atomic.Int64 // the sum of the versions that all have reached

	mu      sync.Mutex
	byTopic map[string][]func(ctx context.Context, version int64) error
}

func (m *mirrors) add(topic string, load func(context.Context, int64) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byTopic == nil {
		m.byTopic = map[string][]func(context.Context, int64) error{}
	}
	m.byTopic[topic] = append(m.byTopic[topic], load)
}

// CatchUp brings every mirror up to changes, the sum of their versions, which the caller has just read
// beside something else. It asks the database only if something has changed since it was last called.
func (s *Store) CatchUp(ctx context.Context, changes int64) error {
	if s.mirrors.changes.Load() == changes {
		return nil
	}
	versions, err := s.MirrorVersions(ctx)
	if err != nil {
		return err
	}
	changes = 0
	for _, v := range versions {
		s.mirrors.mu.Lock()
		mirrors := s.mirrors.byTopic[v.Topic]
		s.mirrors.mu.Unlock()
		for _, load := range mirrors {
			if err := load(ctx, v.Version); err != nil {
				return err
			}
		}
		changes += v.Version
	}
	s.mirrors.changes.Store(changes)
	return nil
}

// RefreshAll has every replica read all its mirrors again.
func (s *Store) RefreshAll(ctx context.Context) error {
	s.mirrors.mu.Lock()
	topics := slices.Collect(maps.Keys(s.mirrors.byTopic))
	s.mirrors.mu.Unlock()
	err := s.MirrorsChanged(ctx, topics)
	for _, topic := range topics {
		s.Publish(topic)
	}
	return err
}

// RefreshMirrors reads again every mirror whose table has changed unnoticed.
func (s *Store) RefreshMirrors(ctx context.Context) error {
	changes, err := s.MirrorsChanges(ctx)
	if err != nil {
		return err
	}
	return s.CatchUp(ctx, changes)
}
