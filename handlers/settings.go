package handlers

import (
	"log/slog"
	"maps"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/people/directory"
	"openbot/handlers/auth"
	"openbot/views"
)

const (
	settingsPath     = "/settings"
	defaultTokenDays = 90
	zoneCookie       = "openbot_zone"
)

// Settings serves what people set for themselves: preferences and API tokens.
type Settings struct {
	Directory *directory.Directory
	Tokens    auth.Tokens
}

// Routes registers the group.
func (h Settings) Routes(r *Router) {
	r.AnyRole.GET(settingsPath, func(c echo.Context) error { return h.show(c, http.StatusOK, views.SettingsPage{}) })
	r.AnyRole.POST(settingsPath, h.preferByForm)
	r.AnyRole.POST(settingsPath+"/tokens", h.createByForm)
	r.AnyRole.POST(settingsPath+"/tokens/:token/revoke", h.revoke)
	r.AnyRole.GET("/api/me", func(c echo.Context) error { return meJSON(c, person(c)) })
	r.AnyRole.PATCH("/api/me", h.preferByAPI)
	r.AnyRole.GET("/api/tokens", h.list)
	r.AnyRole.Requiring(NotByAPIToken).POST("/api/tokens", h.createByAPI)
	r.AnyRole.DELETE("/api/tokens/:token", h.revoke)
}

func (h Settings) show(c echo.Context, status int, p views.SettingsPage) (err error) {
	if p.Problem == "" {
		p.Preferences = directory.PreferencesOf(person(c))
	}
	if p.Tokens, err = h.Tokens.Store.TokenList(ctx(c), person(c).ID); err != nil {
		return err
	}
	return page(c, status, views.Page{Title: "Settings", Narrow: true, Scripts: []string{"settings.js"}}, views.Settings(p))
}

func (h Settings) preferByForm(c echo.Context) error {
	typed := directory.Preferences{Theme: c.FormValue("theme"), TimeZone: c.FormValue("timezone"), Instructions: c.FormValue("instructions")}
	if _, err := h.Directory.SetPreferences(ctx(c), person(c).ID, typed); err != nil {
		status, problem := explain(c, err)
		return h.show(c, status, views.SettingsPage{Preferences: typed, Problem: problem})
	}
	return redirect(c, settingsPath, "Your settings are saved.")
}

func (h Settings) preferByAPI(c echo.Context) error {
	preferences := directory.PreferencesOf(person(c))
	if err := readJSON(c, &preferences); err != nil {
		return err
	}
	me, err := h.Directory.SetPreferences(ctx(c), person(c).ID, preferences)
	if err != nil {
		return err
	}
	return meJSON(c, me)
}

// withBrowserZone applies the time zone that theme.js puts in a cookie.
func withBrowserZone(c echo.Context, who db.Person) db.Person {
	cookie, err := c.Cookie(zoneCookie)
	if err != nil {
		return who
	}
	who, err = directory.FollowBrowser(ctx(c), routerOf(c).config.Sessions.Store, who, cookie.Value)
	if err != nil {
		slog.Warn("could not store a browser's time zone", "error", err)
	}
	return who
}

func meJSON(c echo.Context, me db.Person) error {
	answer := personJSON(me)
	maps.Copy(answer, echo.Map{"theme": me.Theme, "timezone": directory.PreferencesOf(me).TimeZone, "instructions": me.Instructions})
	return c.JSON(http.StatusOK, answer)
}

func (h Settings) list(c echo.Context) error {
	tokens, err := h.Tokens.Store.TokenList(ctx(c), person(c).ID)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, echo.Map{"tokens": each(tokens, func(t db.TokenListRow) echo.Map {
		return echo.Map{"id": t.ID, "name": t.Label, "createdAt": t.CreatedAt, "usedAt": t.UsedAt, "expiresAt": t.ExpiresAt}
	})})
}

// create refuses one token the making of another, by which a leaked one would outlive its revocation.
func (h Settings) create(c echo.Context, name string, days int) (token, id string, err error) {
	if routerOf(c).config.Sessions.ByAPIToken(c.Request()) {
		return "", "", fault.New(fault.Forbidden, "An API token cannot make another. Sign in and use Settings.")
	}
	return h.Tokens.Create(ctx(c), person(c), name, days)
}

func (h Settings) createByForm(c echo.Context) error {
	days, _ := strconv.Atoi(c.FormValue("days"))
	token, _, err := h.create(c, c.FormValue("name"), days)
	if err != nil {
		status, problem := explain(c, err)
		return h.show(c, status, views.SettingsPage{TokenName: c.FormValue("name"), TokenProblem: problem})
	}
	return h.show(c, http.StatusOK, views.SettingsPage{Token: token})
}

func (h Settings) createByAPI(c echo.Context) error {
	in := struct {
		Name string
		Days int
	}{Days: defaultTokenDays}
	if err := readJSON(c, &in); err != nil {
		return err
	}
	token, id, err := h.create(c, in.Name, in.Days)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, echo.Map{"id": id, "token": token})
}

func (h Settings) revoke(c echo.Context) error {
	if err := h.Tokens.Revoke(ctx(c), person(c).ID, c.Param("token")); err != nil {
		return err
	}
	return done(c, settingsPath, "The token is revoked.")
}
