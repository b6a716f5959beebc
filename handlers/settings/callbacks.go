package settings

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/coworkers/callbacks"
	"openbot/gateway/coworkers/roster"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/settings"
)

// Callbacks serves remote agents' call-back tokens to those who manage them.
type Callbacks struct {
	Roster    *roster.Roster
	Callbacks *callbacks.Service
}

// Routes registers the group.
func (h Callbacks) Routes(r *handlers.Router) {
	r.SignedIn.GET(views.CallbackTokenPath(":bot"), h.with(func(c echo.Context, coworker db.Coworker) error {
		return h.show(c, coworker, "")
	}))
	r.SignedIn.POST(views.CallbackTokenPath(":bot"), h.with(h.issue))
	r.SignedIn.POST(views.CallbackTokenPath(":bot")+"/revoke", h.with(h.revoke))
}

func (h Callbacks) with(handle func(echo.Context, db.Coworker) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		coworker, err := h.Roster.Get(ctx(c), person(c).ID, c.Param("bot"))
		if err != nil {
			return err
		}
		if !callbacks.Manages(person(c), coworker) {
			return echo.ErrNotFound
		}
		return handle(c, coworker)
	}
}

func (h Callbacks) show(c echo.Context, coworker db.Coworker, token string) error {
	issued, err := h.Callbacks.IssuedAt(ctx(c), coworker.ID)
	if err != nil {
		return err
	}
	frame := views.Page{Title: "Call-back token", Narrow: true}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.CallbackToken(coworker, issued, token))
}

func (h Callbacks) issue(c echo.Context, coworker db.Coworker) error {
	token, err := h.Callbacks.Issue(ctx(c), person(c), coworker)
	if err != nil {
		return err
	}
	return h.show(c, coworker, token)
}

func (h Callbacks) revoke(c echo.Context, coworker db.Coworker) error {
	if err := h.Callbacks.Revoke(ctx(c), person(c), coworker); err != nil {
		return err
	}
	return handlers.Done(c, views.CallbackTokenPath(coworker.ID), "The token is revoked.")
}
