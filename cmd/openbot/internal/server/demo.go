package main

import (
	"context"
	"net"
	"net/http"
	"time"

	"openbot/examples/practice"
	"openbot/examples/scripted"
	"openbot/gateway/coworkers/tenant"
)

// startDemo serves the practice site and the scripted agent on loopback, under names that stay the same from start to start.
func (a *app) startDemo() ([]tenant.Coworker, error) {
	for host, handler := range map[string]http.Handler{practice.Host: practice.New(), scripted.Host: scripted.Agent{Pace: 25 * time.Millisecond}} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		a.guard.Alias(host, listener.Addr().String())
		a.services = append(a.services, func(ctx context.Context) error { return serveHTTP(ctx, listener, newHTTP(ctx, handler)) })
	}
	return []tenant.Coworker{scripted.Coworker}, nil
}
