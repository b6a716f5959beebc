package chat

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/calls"
	"openbot/gateway/desktop/checkpoints"
	"openbot/gateway/policy"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/chat"
)

// Rewind shows what a turn changed in a workspace and puts it back, and shows and clears the marks of files.
type Rewind struct{ handlers.Rewinder }

// Routes registers the group.
func (h Rewind) Routes(r *handlers.Router) {
	r.SignedIn.GET("/runs/:run/changes", h.changes)
	r.SignedIn.GET("/runs/:run/diff", h.diff)
	r.SignedIn.POST("/runs/:run/rewind", h.rewind)
	r.SignedIn.GET("/channel/:channel/marks", h.WithCaller(h.marks))
	r.SignedIn.POST("/channel/:channel/marks", h.WithCaller(h.clearMarks))
}

func (h Rewind) changes(c echo.Context) error { return h.show(c, nil) }

func (h Rewind) show(c echo.Context, outcome *pages.Rewound) error {
	checkpoint, err := h.Checkpoint(c)
	if err != nil {
		return err
	}
	v := pages.Changes{Checkpoint: checkpoint, Outcome: outcome, From: int(handlers.ParsePosition(c.FormValue("from")))}
	if handlers.IsHTMX(c) {
		return handlers.RenderFragment(c, http.StatusOK, pages.ChangeList(v))
	}
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: "Changed files"}, pages.ChangesPage(v))
}

func (h Rewind) diff(c echo.Context) error {
	diff, err := h.Diff(c, c.QueryParam("path"))
	if err != nil {
		return err
	}
	if handlers.IsHTMX(c) {
		return handlers.RenderFragment(c, http.StatusOK, pages.Diff(diff))
	}
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: diff.Path}, pages.DiffPage(c.Param("run"), diff))
}

func (h Rewind) rewind(c echo.Context) error {
	request := checkpoints.Request{Undo: c.FormValue("undo") != "", Overwrite: c.FormValue("overwrite") != ""}
	if path := c.FormValue("path"); path != "" {
		request.Paths = []string{path}
	}
	outcome, err := h.Restore(c, request)
	if err != nil {
		return err
	}
	v := &pages.Rewound{Outcome: outcome, Undo: request.Undo}
	if handlers.IsHTMX(c) || len(outcome.Conflicts) > 0 {
		return h.show(c, v)
	}
	return handlers.Redirect(c, "/runs/"+c.Param("run")+"/changes", v.Line())
}

func (h Rewind) marks(c echo.Context, caller calls.Caller) (err error) {
	v := pages.Marks{Channel: handlers.ChannelPath(c), Path: c.QueryParam("path")}
	if v.Seen, err = h.Rewinds.Marks(ctx(c), caller, v.Path); err != nil {
		return err
	}
	if handlers.IsHTMX(c) {
		return handlers.RenderFragment(c, http.StatusOK, pages.MarkList(v))
	}
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: "Marks"}, pages.MarksPage(v))
}

func (h Rewind) clearMarks(c echo.Context, caller calls.Caller) error {
	form, err := c.FormParams()
	if err != nil {
		return echo.ErrBadRequest
	}
	path := c.QueryParam("path")
	chosen := policy.Seen{Hosts: form["host"], Servers: form["server"], Kinds: form["kind"]}
	if err := h.Rewinds.ClearMarks(ctx(c), caller, path, chosen); err != nil {
		return err
	}
	if handlers.IsHTMX(c) {
		return h.marks(c, caller)
	}
	return handlers.Redirect(c, views.WithQuery(handlers.ChannelPath(c)+"/marks", "path", path), "Cleared.")
}
