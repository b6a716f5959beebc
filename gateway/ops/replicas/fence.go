package replicas

import (
	"context"
	"time"
)

// Fence is a check to make just before acting under a lease. It goes by the clock, since a
// process that was frozen runs on for a moment before it hears that its leases are gone.
type Fence func(context.Context) error

// Fence is the fence of the lease that this member has on a computer now.
// It waits while the lease is in doubt, and fails for good once that has ended.
func (m *Member) Fence(key Key) Fence {
	m.mu.Lock()
	h := m.held[key]
	m.mu.Unlock()
	if h == nil {
		return func(context.Context) error { return errReleased }
	}
	return func(ctx context.Context) error {
		for h.ctx.Err() == nil {
			switch self, err := m.confirm(ctx); {
			case err == nil && self == h.term:
				return nil
			case err == nil:
				return errExpelled
			}
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-h.ctx.Done():
			case <-time.After(retryDelay):
			}
		}
		return context.Cause(h.ctx)
	}
}

type fenceKey struct{}

// Behind returns a context for work under another lease, such as a turn's.
func Behind(ctx context.Context, fence Fence) context.Context {
	return context.WithValue(ctx, fenceKey{}, fence)
}

// MayAct checks the fence that the context is behind, if any.
func MayAct(ctx context.Context) error {
	if fence, ok := ctx.Value(fenceKey{}).(Fence); ok {
		return fence(ctx)
	}
	return nil
}
