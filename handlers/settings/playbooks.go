package settings

import (
	"context"
	"mime/multipart"
	"net/http"
	"strconv"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"openbot/gateway/base/fault"
	"openbot/gateway/tools/playbooks"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/settings"
)

// Playbooks serves a person's playbooks, their batches, and recording at the wheel.
type Playbooks struct {
	handlers.Callers
	Playbooks *playbooks.Service
}

// redrawEvery keeps a quick batch from having its page drawn at every step.
const redrawEvery = 300 * time.Millisecond

// Routes registers the group.
func (h Playbooks) Routes(r *handlers.Router) {
	r.SignedIn.GET("/playbooks", h.list)
	r.SignedIn.GET("/playbooks/:playbook", h.with(h.show))
	r.SignedIn.GET("/playbooks/:playbook/live", h.with(h.live))
	r.SignedIn.POST("/playbooks/:playbook/run", h.with(h.run))
	r.SignedIn.POST("/playbooks/:playbook/delete", h.with(h.delete))
	r.SignedIn.Limit(playbooks.MaxFile+1<<20).POST("/playbooks/:playbook/batches", h.with(h.uploadBatch))
	r.SignedIn.GET("/playbooks/:playbook/batches/:batch", h.withBatch(h.showBatch))
	r.SignedIn.GET("/playbooks/:playbook/batches/:batch/live", h.withBatch(h.liveBatch))
	r.SignedIn.POST("/playbooks/:playbook/batches/:batch/forget", h.withBatch(h.deleteBatch))
	r.SignedIn.POST("/playbooks/:playbook/batches/:batch/start", h.changeBatch(h.Playbooks.Start))
	r.SignedIn.POST("/playbooks/:playbook/batches/:batch/pause", h.changeBatch(h.Playbooks.Pause))
	r.SignedIn.POST("/playbooks/:playbook/batches/:batch/retry", h.withBatch(h.retryRow))
	h.editorRoutes(r)
}

// with makes a handler of one that needs the route's playbook.
func (h Playbooks) with(handle func(echo.Context, playbooks.Playbook) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		p, err := h.Playbooks.Get(ctx(c), person(c).ID, c.Param("playbook"))
		if err != nil {
			return err
		}
		return handle(c, p)
	}
}

// withBatch makes a handler of one that needs the route's playbook and batch.
func (h Playbooks) withBatch(handle func(echo.Context, playbooks.Playbook, playbooks.Batch) error) echo.HandlerFunc {
	return h.with(func(c echo.Context, p playbooks.Playbook) error {
		b, err := h.Playbooks.Batch(ctx(c), p, c.Param("batch"))
		if err != nil {
			return err
		}
		return handle(c, p, b)
	})
}

func (h Playbooks) list(c echo.Context) error {
	list, err := h.Playbooks.List(ctx(c), person(c).ID)
	if err != nil {
		return err
	}
	ids := handlers.Map(list, func(p playbooks.Playbook) string { return p.Coworker })
	coworkers, err := h.Roster.ListByID(ctx(c), person(c).ID, ids...)
	if err != nil {
		return err
	}
	frame := views.Page{Title: "Playbooks", Narrow: true}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.Playbooks(list, coworkers))
}

func (h Playbooks) detail(c echo.Context, p playbooks.Playbook) (d pages.PlaybookDetail, err error) {
	before := handlers.ParsePosition(c.QueryParam("before"))
	d.Playbook = p
	if d.Plays, err = h.Playbooks.History(ctx(c), p, before); err == nil {
		d.Batches, err = h.Playbooks.Batches(ctx(c), p)
	}
	return d, err
}

func (h Playbooks) show(c echo.Context, p playbooks.Playbook) error { return h.showAfter(c, p, nil) }

// showAfter shows a playbook with why it could not be run, if it could not.
func (h Playbooks) showAfter(c echo.Context, p playbooks.Playbook, failure error) error {
	d, err := h.detail(c, p)
	if err != nil {
		return err
	}
	status, message := handlers.Explain(c, failure)
	d.Problem = message
	live := pages.PlaybookPath(p) + "/live?" + c.QueryParams().Encode()
	return handlers.RenderPage(c, status, views.Page{Title: p.Name, Narrow: true, Live: live}, pages.Playbook(d))
}

func (h Playbooks) live(c echo.Context, p playbooks.Playbook) error {
	return h.redraw(c, func() (templ.Component, error) {
		d, err := h.detail(c, p)
		return pages.PlaybookUpdate(d), err
	})
}

func (h Playbooks) redraw(c echo.Context, draw func() (templ.Component, error)) error {
	changes, cancel := h.Playbooks.Changes(person(c).ID)
	defer cancel()
	pace := time.Tick(redrawEvery)
	return handlers.ServeRedrawn(c, changes, func(context.Context) (templ.Component, error) {
		<-pace
		return draw()
	})
}

func (h Playbooks) run(c echo.Context, p playbooks.Playbook) error {
	values := map[string]string{}
	for i, parameter := range p.Parameters {
		if given := c.Request().PostForm[parameter.Name]; given != nil {
			values[parameter.Name] = handlers.FormText(given[0])
			p.Parameters[i].Default = handlers.FormText(given[0])
		}
	}
	turn, err := h.Playbooks.Run(ctx(c), p, values)
	if err != nil {
		return h.showAfter(c, p, err)
	}
	return handlers.Redirect(c, "/channel/"+turn.ChannelID, "")
}

func (h Playbooks) delete(c echo.Context, p playbooks.Playbook) error {
	if err := h.Playbooks.Delete(ctx(c), p); err != nil {
		return err
	}
	return handlers.Done(c, "/playbooks", "The playbook is deleted.")
}

func (h Playbooks) uploadBatch(c echo.Context, p playbooks.Playbook) error {
	var b playbooks.Batch
	err := handlers.ReadUploads(c, func(file *multipart.Part) (err error) {
		b, err = h.Playbooks.AddBatch(ctx(c), p, file.FileName(), file)
		return err
	})
	if err == nil && b.Total == 0 {
		err = fault.New(fault.Invalid, "Choose a CSV or XLSX file.")
	}
	if err != nil {
		return h.showAfter(c, p, err)
	}
	return handlers.Redirect(c, pages.BatchPath(b), "")
}

func (h Playbooks) batchDetail(c echo.Context, p playbooks.Playbook) (d pages.BatchDetail, err error) {
	d.Playbook = p
	if d.Batch, err = h.Playbooks.Batch(ctx(c), p, c.Param("batch")); err == nil {
		d.Rows, err = h.Playbooks.Rows(ctx(c), d.Batch, handlers.QueryOffset(c, "after"))
	}
	return d, err
}

func (h Playbooks) showBatch(c echo.Context, p playbooks.Playbook, b playbooks.Batch) error {
	d, err := h.batchDetail(c, p)
	if err != nil {
		return err
	}
	frame := views.Page{Title: b.Batch.FileName, Live: pages.BatchPath(b) + "/live?" + c.QueryParams().Encode()}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.Batch(d))
}

func (h Playbooks) liveBatch(c echo.Context, p playbooks.Playbook, _ playbooks.Batch) error {
	return h.redraw(c, func() (templ.Component, error) {
		d, err := h.batchDetail(c, p)
		return pages.BatchUpdate(d), err
	})
}

func (h Playbooks) changeBatch(
	change func(context.Context, playbooks.Playbook, playbooks.Batch) error,
) echo.HandlerFunc {
	return h.withBatch(func(c echo.Context, p playbooks.Playbook, b playbooks.Batch) error {
		if err := change(ctx(c), p, b); err != nil {
			return err
		}
		return handlers.Done(c, pages.BatchPath(b), "")
	})
}

func (h Playbooks) retryRow(c echo.Context, p playbooks.Playbook, b playbooks.Batch) error {
	line, err := strconv.ParseInt(c.QueryParam("line"), 10, 32)
	if err != nil {
		return fault.New(fault.Invalid, "Give the row's line as a number.")
	}
	if err := h.Playbooks.Retry(ctx(c), p, b, int32(line)); err != nil {
		return err
	}
	return handlers.Done(c, pages.BatchPath(b), "")
}

func (h Playbooks) deleteBatch(c echo.Context, p playbooks.Playbook, b playbooks.Batch) error {
	if err := h.Playbooks.DeleteBatch(ctx(c), p, b); err != nil {
		return err
	}
	return handlers.Done(c, pages.PlaybookPath(p), "The batch is forgotten.")
}
