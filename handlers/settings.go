package handlers

import (
	"log/slog"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/people/directory"
	"openbot/handlers/auth"
	"openbot/views"
)

const (
	settingsPath = "/settings"
	zoneCookie   = "openbot_zone"
)

// Settings serves what people set for themselves: preferences and API tokens.
type Settings struct {
	Directory *directory.Directory
	Tokens    auth.Tokens
}

// Routes registers the group.
func (h Settings) Routes(r *Router) {
	r.AnyRole.GET(settingsPath, func(c echo.Context) error { return h.show(c, http.StatusOK, views.SettingsPage{}) })
	r.AnyRole.POST(settingsPath, h.prefer)
	r.AnyRole.Requiring(NotByAPIToken).POST(settingsPath+"/tokens", h.create)
	r.AnyRole.POST(settingsPath+"/tokens/:token/revoke", h.revoke)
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

func (h Settings) prefer(c echo.Context) error {
	typed := directory.Preferences{Theme: c.FormValue("theme"), TimeZone: c.FormValue("timezone"), Instructions: c.FormValue("instructions")}
	if _, err := h.Directory.SetPreferences(ctx(c), person(c).ID, typed); err != nil {
		status, problem := explain(c, err)
		return h.show(c, status, views.SettingsPage{Preferences: typed, Problem: problem})
	}
	return redirect(c, settingsPath, "Your settings are saved.")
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

func (h Settings) create(c echo.Context) error {
	days, _ := strconv.Atoi(c.FormValue("days"))
	token, _, err := h.Tokens.Create(ctx(c), person(c), c.FormValue("name"), days)
	if err != nil {
		status, problem := explain(c, err)
		return h.show(c, status, views.SettingsPage{TokenName: c.FormValue("name"), TokenProblem: problem})
	}
	return h.show(c, http.StatusOK, views.SettingsPage{Token: token})
}

func (h Settings) revoke(c echo.Context) error {
	if err := h.Tokens.Revoke(ctx(c), person(c).ID, c.Param("token")); err != nil {
		return err
	}
	return done(c, settingsPath, "The token is revoked.")
}
