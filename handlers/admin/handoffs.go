package admin

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/tools/handoff"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

// Handoffs lets administrators say which coworker may hand work to which.
type Handoffs struct {
	Handoffs *handoff.Service
	Store    *db.Store
}

const handoffsPath = "/admin/handoffs"

// Routes registers the group.
func (h Handoffs) Routes(r *handlers.Router) {
	r.Auditor.GET(handoffsPath, h.show)
	r.Admin.POST(handoffsPath, h.set(true, "The handoff is granted."))
	r.Admin.POST(handoffsPath+"/revoke", h.set(false, "The grant is taken away."))
}

func (h Handoffs) show(c echo.Context) error {
	coworkers, err := h.Store.HandoffCoworkers(ctx(c))
	if err != nil {
		return err
	}
	frame := views.Page{Title: "Handoffs", Narrow: true}
	return handlers.RenderPage(c, http.StatusOK, frame,
		pages.Handoffs(h.Handoffs.Grants(), coworkers, h.Handoffs.MaxDepth, h.Handoffs.MaxPerTurn))
}

func (h Handoffs) set(granted bool, notice string) echo.HandlerFunc {
	return func(c echo.Context) error {
		grant := db.HandoffGrant{
			FromCoworker: c.Request().PostForm.Get("from"), ToCoworker: c.Request().PostForm.Get("to"),
		}
		if err := h.Handoffs.Set(ctx(c), person(c).ID, grant, granted); err != nil {
			return err
		}
		return handlers.Redirect(c, handoffsPath, notice)
	}
}
