// Package wait lets time pass for as long as a context lasts.
package wait

import (
	"context"
	"time"
)

// For returns nil once the time has passed, or ctx's error as soon as ctx ends.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// Sleep is For for a caller that looks at ctx itself.
func Sleep(ctx context.Context, d time.Duration) { _ = For(ctx, d) }
