package api

import (
	"context"
	"net/http"
	"time"

	"openbot/db"
	"openbot/handlers"
)

// Health tells a supervisor whether the process is alive, and whether it can do work.
type Health struct {
	Store *db.Store
	// Draining is closed when the server begins to stop.
	Draining <-chan struct{}
}

func (h Health) operations(r *registry) {
	r.tag = "Health"
	add(r, r.Public, h.alive, operation{ID: "getHealth", Route: "GET /healthz", Summary: "Whether the process lives"})
	add(r, r.Public, h.ready, operation{
		ID: "getReadiness", Route: "GET /readyz", Summary: "Whether it can do work",
		Answer: health{}, Statuses: map[int]string{503: "It cannot."},
	})
}

type health struct {
	Status string `json:"status" enum:"ok"`
}

func (Health) alive(request, none) (health, error) { return health{"ok"}, nil }

// ready writes its own failures, since an error outside /api would be shown as a page.
func (h Health) ready(r request, _ none) (written, error) {
	unready := func(why string) (written, error) {
		return written{}, r.echo.JSON(http.StatusServiceUnavailable, handlers.Failure{Message: why})
	}
	select {
	case <-h.Draining:
		return unready("This server is stopping.")
	default:
	}
	ctx, cancel := context.WithTimeout(r, 3*time.Second)
	defer cancel()
	if h.Store.Pool.Ping(ctx) != nil {
		return unready("The database does not answer.")
	}
	return written{}, r.echo.JSON(http.StatusOK, health{"ok"})
}
