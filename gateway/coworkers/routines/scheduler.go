package routines

import (
	"context"
	"log/slog"
	"time"

	"openbot/gateway/base/wait"
)

// sweepDelay puts a sweep just after the minute, so that a timer that fires early still finds the slot due.
const sweepDelay = 200 * time.Millisecond

// Run sweeps at once and then each minute, until ctx ends. Every replica runs it, since sweeps may overlap.
// A sweep that fails is not retried: the next does all that it left.
func (s *Service) Run(ctx context.Context) error {
	for ctx.Err() == nil {
		next := time.Now().Truncate(time.Minute).Add(time.Minute + sweepDelay)
		sweeping, cancel := context.WithTimeout(ctx, grace)
		err := s.Sweep(sweeping)
		cancel()
		if err != nil && ctx.Err() == nil {
			slog.Warn("could not start every routine that is due", "error", err)
		}
		wait.Sleep(ctx, time.Until(next))
	}
	return nil
}
