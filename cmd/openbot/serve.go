package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

type serveCommand struct {
	Demo     bool     `help:"Add a practice site and a scripted coworker, which need no key and no internet."`
	Settings settings `embed:""`
}

func (c *serveCommand) Run(ctx context.Context) error {
	a := &app{settings: c.Settings, demo: c.Demo}
	err := a.check()
	if err != nil {
		return err
	}
	slog.SetDefault(a.Operations.logger())
	if a.tenant, err = a.Agents.loadTenant(); err != nil {
		return err
	}
	if err := a.checkPostgres(); err != nil {
		return err
	}
	listener, err := a.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	if a.storage, err = a.Storage.openAs(ctx, true); err != nil {
		return err
	}
	defer a.storage.Close()
	defer a.close()
	if err := a.wire(ctx); err != nil {
		return err
	}
	return a.serve(ctx, listener)
}

func (a *app) listen() (net.Listener, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(a.Web.Host, strconv.Itoa(int(a.Web.Port))))
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("PORT %d is in use: stop what listens there, or choose another", a.Web.Port)
	} else if err != nil {
		return nil, fmt.Errorf("HOST and PORT: %w", err)
	}
	bound := listener.Addr().(*net.TCPAddr)
	host := bound.IP.String()
	if bound.IP.IsUnspecified() {
		host = "localhost"
	}
	a.address = bound.String()
	a.url = cmp.Or(strings.TrimRight(a.Web.PublicURL, "/"), "http://"+net.JoinHostPort(host, strconv.Itoa(bound.Port)))
	return listener, nil
}

// serve runs the pages and every service until one of them fails, or ctx ends and the server has drained.
func (a *app) serve(ctx context.Context, listener net.Listener) error {
	handler := a.routes()
	if err := os.WriteFile(filepath.Join(a.storage.dir, urlFile), []byte(a.url), 0o600); err != nil {
		return err
	}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	group, life := errgroup.WithContext(life)
	for _, service := range a.services {
		group.Go(func() error { return service(life) })
	}
	server := newHTTP(life, handler)
	group.Go(func() error { return serveHTTP(life, listener, server) })
	group.Go(func() error { return a.greet(life) })
	select {
	case <-life.Done():
	case <-ctx.Done():
		a.drain(life, server)
		end()
	}
	if err := group.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// drain hands over each turn and computer as soon as its call in flight has ended, and then finishes the open requests.
func (a *app) drain(ctx context.Context, server *http.Server) {
	// Nobody takes over from the only server, so waiting would only delay its restart.
	grace := 2 * time.Second
	if !a.core.Replicas.Alone() {
		grace = 20 * time.Second
	}
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	turnsLeft := a.turns.Drain()
	a.core.Replicas.Drain(ctx)
	select {
	case <-turnsLeft:
	case <-ctx.Done():
	}
	_ = server.Shutdown(ctx)
}

func newHTTP(ctx context.Context, handler http.Handler) *http.Server {
	return &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx }}
}

func serveHTTP(ctx context.Context, listener net.Listener, server *http.Server) error {
	failed := make(chan error, 1)
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			failed <- err
		}
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// The requests' contexts have ended, and this lets them say so.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second/2)
	defer cancel()
	_ = server.Shutdown(grace)
	return server.Close()
}
