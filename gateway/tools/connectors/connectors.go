// Package connectors gives coworkers the tools of MCP servers. An administrator adds a server, from the
// catalogue or by its address, and grants its tools one by one. A grant is pinned to the tool's
// definition, and lapses when that changes. Every call is a step of the gateway; a tool is a
// write unless the catalogue or an administrator says otherwise, and a write is never sent twice.
package connectors

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/audit"
	"openbot/gateway/people/accounts"
	"openbot/gateway/vault"
)

const (
	listTimeout = 15 * time.Second
	callTimeout = 60 * time.Second
	// closeTimeout is how long servers get to acknowledge the end of their sessions at shutdown.
	closeTimeout = time.Second
	// recheckEvery is how often each server's tools are listed in the background.
	recheckEvery = 5 * time.Minute
	// maxAnswer is the most bytes that a server may send for one request.
	maxAnswer = 16 << 20
)

// Config is what the connectors need.
type Config struct {
	Gateway  *gateway.Gateway
	Store    *db.Store
	Audit    *audit.Log
	Vault    *vault.Vault
	Accounts *accounts.Service
	// Client should dial through the address guard.
	Client *http.Client
	// PublicURL is where a person is sent to connect an account.
	PublicURL string
}

// Service holds the servers, their grants and their sessions.
// Its methods that take an admin are for administrators only.
type Service struct {
	config   Config
	store    *db.Store
	registry *db.Mirror[*registry]
	partTool *gateway.Tool

	// life is cancelled to end every request to a server.
	life    context.Context
	end     context.CancelFunc
	closing sync.WaitGroup

	mu    sync.Mutex
	links map[linkKey]*link // nil once closed
}

// New loads the servers and grants. It calls no server.
func New(ctx context.Context, config Config) (s *Service, err error) {
	s = &Service{config: config, store: config.Store, links: map[linkKey]*link{}}
	s.life, s.end = context.WithCancel(context.Background())
	s.partTool = s.newPartTool()
	s.registry, err = db.NewMirror(ctx, s.store, "mcp", s.load)
	return s, err
}

// Run lists each server's tools at start and every few minutes, and ends idle sessions, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	for tick := time.Tick(recheckEvery); ; {
		s.closeLinks(func(l *link) bool { return l.idle() > 6*recheckEvery || !s.registry.Get().serves(l.linkKey) })
		s.markAllStale()
		var checks errgroup.Group
		checks.SetLimit(8)
		for _, server := range s.Servers() {
			// The server's page shows a failure.
			checks.Go(func() error { return s.check(ctx, server) })
		}
		_ = checks.Wait()
		if err := s.store.ConnectorResultPartsSweep(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("could not remove old results of MCP tools", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
	}
}

// Close ends every session, and does not wait long for a server to answer.
func (s *Service) Close() {
	s.closeLinks(func(*link) bool { return true })
	s.mu.Lock()
	s.links = nil
	s.mu.Unlock()
	defer s.end()
	defer time.AfterFunc(closeTimeout, s.end).Stop()
	s.closing.Wait()
}
