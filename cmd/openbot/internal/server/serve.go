package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"openbot/cmd/openbot/internal/config"
)

// Listen opens the port of the pages, and returns the address at which people reach them.
func Listen(web config.Web) (listener net.Listener, url string, err error) {
	listener, err = net.Listen("tcp", net.JoinHostPort(web.Host, strconv.Itoa(int(web.Port))))
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, "", fmt.Errorf("PORT %d is in use: stop what listens there, or choose another", web.Port)
	} else if err != nil {
		return nil, "", fmt.Errorf("HOST and PORT: %w", err)
	}
	bound := listener.Addr().(*net.TCPAddr)
	host := bound.IP.String()
	if bound.IP.IsUnspecified() {
		host = "localhost"
	}
	url = cmp.Or(strings.TrimRight(web.PublicURL, "/"), "http://"+net.JoinHostPort(host, strconv.Itoa(bound.Port)))
	return listener, url, nil
}

// Start runs every background service until ctx ends or one of them fails, which ends the returned context.
func (s *Server) Start(ctx context.Context) (*errgroup.Group, context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	for _, run := range s.services {
		group.Go(func() error { return run(ctx) })
	}
	return group, ctx
}

// Serve runs the pages and the services until one fails, or ctx ends and the server has drained.
// It calls started once they run.
func (s *Server) Serve(ctx context.Context, listener net.Listener, started func(context.Context) error) error {
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	group, running := s.Start(running)
	server := newHTTP(running, s.Routes)
	group.Go(func() error { return serveHTTP(running, listener, server) })
	group.Go(func() error { return started(running) })
	select {
	case <-running.Done():
	case <-ctx.Done():
		s.drain(running, server)
		stop()
	}
	if err := group.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// AddHost serves a handler on loopback, where computers and agents reach it by a fixed name. Call it before Start.
func (s *Server) AddHost(host string, handler http.Handler) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.Guard.Alias(host, listener.Addr().String())
	s.services = append(s.services, func(ctx context.Context) error {
		return serveHTTP(ctx, listener, newHTTP(ctx, handler))
	})
	return nil
}

// drain hands over each turn and computer as soon as its call in flight has ended, and then finishes the open requests.
func (s *Server) drain(ctx context.Context, server *http.Server) {
	// Nobody takes over from the only server, so waiting would only delay its restart.
	grace := 2 * time.Second
	if !s.Replicas.Alone() {
		grace = 20 * time.Second
	}
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	turnsLeft := s.Turns.Drain()
	s.Replicas.Drain(ctx)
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
