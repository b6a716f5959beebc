package computer

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"openbot/computers"
	"openbot/computers/browser"
)

func (s *Service) keepTidy(ctx context.Context) {
	for tick := time.Tick(time.Minute); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if err := s.Tidy(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("could not close the tabs of finished work", "error", err)
		}
		s.core.Replicas.Shed(ctx, s.spare)
	}
}

// Tidy forgets the threads that are over and closes their tabs, so that a routine's runs fill neither the server nor its browser.
func (s *Service) Tidy(ctx context.Context) (err error) {
	s.mu.Lock()
	machines := slices.Collect(maps.Values(s.machines))
	s.mu.Unlock()
	for _, m := range machines {
		if _, driven := s.wheel(m.key); !driven {
			err = errors.Join(err, s.tidy(ctx, m))
		}
	}
	return err
}

func (s *Service) tidy(ctx context.Context, m *machine) error {
	m.mu.Lock()
	threads := slices.Collect(maps.Keys(m.threads))
	maps.DeleteFunc(m.rows, func(_ string, r *row) bool { return time.Since(r.at) > rowCovers })
	m.mu.Unlock()
	if len(threads) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	s.keepWhileInUse(ctx, m.key, threads)
	over, err := s.core.Store.ThreadsOver(ctx, threads)
	for _, id := range over {
		if conn, running := s.supervisor.Peek(m.key, computers.Browser); running {
			if _, err := browser.Leave.Call(ctx, conn, id); err != nil {
				return err
			}
		}
		m.mu.Lock()
		delete(m.threads, id)
		m.mu.Unlock()
	}
	return err
}

// keepWhileInUse keeps a browser from stopping as idle while one of its threads waits for a person, who needs its page.
func (s *Service) keepWhileInUse(ctx context.Context, key computers.Key, threads []string) {
	if inUse, _ := s.core.Store.ThreadsInUse(ctx, threads); len(inUse) > 0 {
		s.supervisor.Touch(key, computers.Browser)
	}
}
