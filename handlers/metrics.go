package handlers

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"runtime"
	"time"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/ops/disk"
	"openbot/gateway/ops/telemetry"
	"openbot/handlers/auth"
	adminviews "openbot/views/admin"
)

// Disk is the data folder's disk, and the limits on what fills it.
type Disk struct {
	disk.Reserve
	Limits adminviews.DiskLimits
}

// Metrics serves Prometheus, which must bear the token.
type Metrics struct {
	Token   string
	Metrics *telemetry.Metrics
	Store   *db.Store
	Disk    Disk
}

// Routes registers the group.
func (h Metrics) Routes(r *Router) { r.Guarded("metrics token", h.guard).GET("/metrics", h.scrape) }

func (h Metrics) guard(next echo.HandlerFunc) echo.HandlerFunc {
	wanted := sha256.Sum256([]byte(h.Token))
	return func(c echo.Context) error {
		given := sha256.Sum256([]byte(auth.Bearer(c.Request())))
		if subtle.ConstantTimeCompare(given[:], wanted[:]) != 1 {
			c.Response().Header().Set("WWW-Authenticate", "Bearer")
			return c.String(http.StatusUnauthorized, "Send OPENBOT_METRICS_TOKEN as a bearer token.\n")
		}
		return next(c)
	}
}

// scrape answers while the database is away too, which is when it is most wanted.
func (h Metrics) scrape(c echo.Context) error {
	ctx, cancel := context.WithTimeout(ctx(c), 3*time.Second)
	defer cancel()
	var gauges []telemetry.Gauge
	add := func(name, help string, value int64) {
		gauges = append(gauges, telemetry.Gauge{Name: name, Help: help, Value: value})
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	add("memory_bytes", "Memory that the Go runtime holds.", int64(memory.Sys-memory.HeapReleased))
	add("goroutines", "Goroutines.", int64(runtime.NumGoroutine()))
	if free, err := h.Disk.Free(); err == nil {
		add("disk_free_bytes", "Free space on the data folder's disk.", free)
	}
	if sizes, err := h.Store.DatabaseSizes(ctx); err == nil {
		add("database_bytes", "The size of the database.", sizes.Total)
	}
	var up int64
	if backlog, err := h.Store.Backlog(ctx); err == nil {
		up = 1
		add("turns_queued", "Turns that have yet to start.", backlog.Queued)
		add("turns_running", "Turns under way.", backlog.Running)
		add("turns_waiting", "Turns that wait for a person or another turn.", backlog.Waiting)
		add("audit_unsealed_rows", "Rows of the audit log that are not yet signed.", backlog.Unsealed)
	}
	add("database_up", "Whether the database answers.", up)
	h.Metrics.Serve(c.Response(), c.Request(), gauges...)
	return nil
}
