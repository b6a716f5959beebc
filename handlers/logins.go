package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/desktop"
	"openbot/views"
)

// Logins serves a person's saved logins, which can be written and never read.
type Logins struct {
	Roster *roster.Roster
	Logins *desktop.Logins
}

const loginsPath = "/settings/logins"

// Routes registers the group.
func (h Logins) Routes(r *Router) {
	r.SignedIn.GET(loginsPath, func(c echo.Context) error { return h.show(c, http.StatusOK, views.LoginForm{}) })
	r.SignedIn.POST(loginsPath, h.saveByForm)
	r.SignedIn.POST(loginsPath+"/:id/bots", h.grant)
	r.SignedIn.POST(loginsPath+"/:id/delete", h.delete)
	r.SignedIn.GET("/api/logins", h.list)
	r.SignedIn.POST("/api/logins", h.saveByAPI)
	r.SignedIn.PUT("/api/logins/:id/bots", h.grant)
	r.SignedIn.DELETE("/api/logins/:id", h.delete)
}

func (h Logins) show(c echo.Context, status int, form views.LoginForm) error {
	logins, err := h.Logins.List(ctx(c), person(c))
	if err != nil {
		return err
	}
	coworkers, err := h.Roster.ListForPicker(ctx(c), person(c).ID)
	if err != nil {
		return err
	}
	return page(c, status, views.Page{Title: "Saved logins", Narrow: true}, views.Logins(logins, coworkers, form))
}

func (h Logins) list(c echo.Context) error {
	logins, err := h.Logins.List(ctx(c), person(c))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, echo.Map{"logins": each(logins, func(login db.LoginListRow) echo.Map {
		return echo.Map{"id": login.ID, "site": login.Origin, "label": login.Label, "hasTotp": login.HasTOTP, "bots": listed(login.Coworkers)}
	})})
}

func (h Logins) saveByForm(c echo.Context) error {
	login := desktop.NewLogin{
		Site: c.FormValue("site"), Label: c.FormValue("label"), Coworkers: c.Request().PostForm["bots"],
		Username: c.FormValue("username"), Password: c.FormValue("password"), TOTP: c.FormValue("totp"),
	}
	if _, err := h.Logins.Save(ctx(c), person(c), login); err != nil {
		status, problem := explain(c, err)
		return h.show(c, status, views.LoginForm{Site: login.Site, Label: login.Label, Username: login.Username, Coworkers: login.Coworkers, Problem: problem})
	}
	return redirect(c, loginsPath, "The login is saved.")
}

func (h Logins) saveByAPI(c echo.Context) error {
	var login desktop.NewLogin
	if err := readJSON(c, &login); err != nil {
		return err
	}
	id, err := h.Logins.Save(ctx(c), person(c), login)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, echo.Map{"id": id})
}

func (h Logins) grant(c echo.Context) error {
	in := struct{ Coworkers []string }{c.Request().PostForm["bots"]}
	if isAPI(c) {
		if err := readJSON(c, &in); err != nil {
			return err
		}
	}
	if err := h.Logins.Grant(ctx(c), person(c), c.Param("id"), in.Coworkers); err != nil {
		return err
	}
	return done(c, loginsPath, "The change holds from the next sign-in on.")
}

func (h Logins) delete(c echo.Context) error {
	if err := h.Logins.Delete(ctx(c), person(c), c.Param("id")); err != nil {
		return err
	}
	return done(c, loginsPath, "The login is deleted.")
}
