package admin

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

// Audit serves the audit log to administrators: its page and its exports.
type Audit struct {
	Store *db.Store
	Log   *audit.Log
}

// Routes registers the group.
func (h Audit) Routes(r *handlers.Router) {
	r.Auditor.GET("/admin/audit", h.show)
	r.Auditor.GET("/admin/audit/live", h.live)
	r.Auditor.GET("/admin/audit/export.csv", h.export("CSV", "csv", "text/csv; charset=utf-8", h.Log.WriteCSV))
	r.Auditor.GET("/admin/audit/export.jsonl",
		h.export("JSON Lines", "jsonl", "application/jsonl", h.Log.WriteJSONLines))
	r.Auditor.GET("/admin/audit/export.zip", h.export("a signed export", "zip", "application/zip", h.Log.WriteSigned))
	r.Auditor.GET("/admin/audit/export.bundle",
		h.export("a bundle", "bundle", "application/octet-stream", h.writeBundle))
}

// writeBundle writes the whole log, without pictures. One whose sealing has stopped is evidence, and is copied too.
func (h Audit) writeBundle(ctx context.Context, w io.Writer, _ audit.Filter) error {
	if err := h.Log.Seal(ctx); err != nil && fault.CodeOf(err) != fault.Conflict {
		return err
	}
	return h.Log.WriteBundle(ctx, w, false)
}

func (h Audit) show(c echo.Context) error {
	frame := views.Page{Title: "Audit log", Scripts: []string{"audit.js"}}
	log, err := h.load(ctx(c), c)
	status := http.StatusOK
	if fault.CodeOf(err) == fault.Invalid {
		status, log.Problem = handlers.Explain(c, err)
	} else if err != nil {
		return err
	} else if log.Live() {
		frame.Live = "/admin/audit/live?" + log.Form.Encode()
	}
	return handlers.RenderPage(c, status, frame, pages.AuditPage(log))
}

// inOwnZone returns the page's filters. From and To are in the person's zone, as the rows are, unless they name
// another.
func inOwnZone(c echo.Context) url.Values {
	form := maps.Clone(c.QueryParams())
	form.Set("zone", cmp.Or(strings.TrimSpace(form.Get("zone")), person(c).TimeZone))
	return form
}

// load reads all that the page shows. With a bad filter it still loads enough to show the form again.
func (h Audit) load(ctx context.Context, c echo.Context) (t pages.AuditLog, err error) {
	t.Form = c.QueryParams()
	t.Zone = inOwnZone(c).Get("zone")
	if t.Names, err = h.Store.AuditNames(ctx); err != nil {
		return t, err
	}
	if t.Proof, err = h.Log.Proof(ctx); err != nil {
		return t, err
	}
	query, err := handlers.AuditQuery(inOwnZone(c))
	if err != nil {
		return t, err
	}
	t.Filter = query.Filter
	if t.Page, err = h.Log.List(ctx, query); err != nil {
		return t, err
	}
	t.Chart, err = h.Log.Chart(ctx, query.Filter)
	return t, err
}

// live sends the newest page again when it changes, at most once a second however busy the audit log is.
func (h Audit) live(c echo.Context) error {
	if _, err := handlers.AuditQuery(inOwnZone(c)); err != nil {
		return err
	}
	return handlers.ServeLive(c, func(ctx context.Context, s *handlers.Stream) error {
		wake, cancel := h.Store.Subscribe(audit.Topic)
		defer cancel()
		var summary, rows string
		return handlers.Follow(ctx, wake, func() error {
			log, err := h.load(ctx, c)
			if err != nil {
				return err
			}
			if err := s.Refresh(ctx, &summary, pages.AuditSummaryUpdate(log)); err != nil {
				return err
			}
			html, err := templ.ToGoHTML(ctx, pages.AuditRowsUpdate(log))
			if err == nil && string(html) != rows {
				rows = string(html)
				err = s.SendJSON("audit", rows)
			}
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
			return err
		})
	})
}

func (h Audit) export(
	format, extension, mime string, write func(context.Context, io.Writer, audit.Filter) error,
) echo.HandlerFunc {
	return func(c echo.Context) error {
		query, err := handlers.AuditQuery(inOwnZone(c))
		if err != nil {
			return err
		}
		if err := h.Log.RecordExport(ctx(c), person(c).ID, format); err != nil {
			return err
		}
		c.Response().Header().Set("Content-Type", mime)
		handlers.AsAttachment(c, "audit-"+time.Now().UTC().Format("20060102-150405.")+extension)
		if err := write(ctx(c), c.Response(), query.Filter); err != nil {
			handlers.Explain(c, err)
			panic(http.ErrAbortHandler) // Only a broken connection tells the browser that the file is not whole.
		}
		return nil
	}
}
