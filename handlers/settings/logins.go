package settings

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/coworkers/roster"
	"openbot/gateway/desktop"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/settings"
)

// Logins serves a person's saved logins, which can be written and never read.
type Logins struct {
	Roster *roster.Roster
	Logins *desktop.Logins
}

const loginsPath = "/settings/logins"

// Routes registers the group.
func (h Logins) Routes(r *handlers.Router) {
	r.SignedIn.GET(loginsPath, func(c echo.Context) error { return h.show(c, http.StatusOK, pages.LoginForm{}) })
	r.SignedIn.POST(loginsPath, h.save)
	r.SignedIn.POST(loginsPath+"/:id/bots", h.grant)
	r.SignedIn.POST(loginsPath+"/:id/delete", h.delete)
}

func (h Logins) show(c echo.Context, status int, form pages.LoginForm) error {
	logins, err := h.Logins.List(ctx(c), person(c))
	if err != nil {
		return err
	}
	coworkers, err := h.Roster.ListForPicker(ctx(c), person(c).ID)
	if err != nil {
		return err
	}
	frame := views.Page{Title: "Saved logins", Narrow: true}
	return handlers.RenderPage(c, status, frame, pages.Logins(logins, coworkers, form))
}

func (h Logins) save(c echo.Context) error {
	login := desktop.NewLogin{
		Site: c.FormValue("site"), Label: c.FormValue("label"), Coworkers: c.Request().PostForm["bots"],
		Username: c.FormValue("username"), Password: c.FormValue("password"), TOTP: c.FormValue("totp"),
	}
	if _, err := h.Logins.Save(ctx(c), person(c), login); err != nil {
		status, problem := handlers.Explain(c, err)
		return h.show(c, status, pages.LoginForm{
			Site: login.Site, Label: login.Label, Username: login.Username, Coworkers: login.Coworkers,
			Problem: problem,
		})
	}
	return handlers.Redirect(c, loginsPath, "The login is saved.")
}

func (h Logins) grant(c echo.Context) error {
	coworkers := c.Request().PostForm["bots"]
	if err := h.Logins.Grant(ctx(c), person(c), c.Param("id"), coworkers); err != nil {
		return err
	}
	return handlers.Done(c, loginsPath, "The change holds from the next sign-in on.")
}

func (h Logins) delete(c echo.Context) error {
	if err := h.Logins.Delete(ctx(c), person(c), c.Param("id")); err != nil {
		return err
	}
	return handlers.Done(c, loginsPath, "The login is deleted.")
}
