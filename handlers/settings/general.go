package settings

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"openbot/gateway/people/directory"
	"openbot/handlers"
	"openbot/handlers/auth"
	"openbot/views"
	pages "openbot/views/settings"
)

const settingsPath = "/settings"

// General serves what people set for themselves: preferences and API tokens.
type General struct {
	Directory *directory.Directory
	Tokens    auth.Tokens
}

// Routes registers the group.
func (h General) Routes(r *handlers.Router) {
	r.AnyRole.GET(settingsPath, func(c echo.Context) error { return h.show(c, http.StatusOK, pages.SettingsPage{}) })
	r.AnyRole.POST(settingsPath, h.savePreferences)
	r.AnyRole.Requiring(handlers.NotByAPIToken).POST(settingsPath+"/tokens", h.createToken)
	r.AnyRole.POST(settingsPath+"/tokens/:token/revoke", h.revokeToken)
}

func (h General) show(c echo.Context, status int, p pages.SettingsPage) (err error) {
	if p.Problem == "" {
		p.Preferences = directory.PreferencesOf(person(c))
	}
	if p.Tokens, err = h.Tokens.Store.TokenList(ctx(c), person(c).ID); err != nil {
		return err
	}
	frame := views.Page{Title: "Settings", Narrow: true, Scripts: []string{"settings.js"}}
	return handlers.RenderPage(c, status, frame, pages.Settings(p))
}

func (h General) savePreferences(c echo.Context) error {
	typed := directory.Preferences{
		Theme: c.FormValue("theme"), TimeZone: c.FormValue("timezone"), Instructions: c.FormValue("instructions"),
	}
	if _, err := h.Directory.SetPreferences(ctx(c), person(c).ID, typed); err != nil {
		status, problem := handlers.Explain(c, err)
		return h.show(c, status, pages.SettingsPage{Preferences: typed, Problem: problem})
	}
	return handlers.Redirect(c, settingsPath, "Your settings are saved.")
}

func (h General) createToken(c echo.Context) error {
	days, _ := strconv.Atoi(c.FormValue("days"))
	token, _, err := h.Tokens.Create(ctx(c), person(c), c.FormValue("name"), days)
	if err != nil {
		status, problem := handlers.Explain(c, err)
		return h.show(c, status, pages.SettingsPage{TokenName: c.FormValue("name"), TokenProblem: problem})
	}
	return h.show(c, http.StatusOK, pages.SettingsPage{Token: token})
}

func (h General) revokeToken(c echo.Context) error {
	if err := h.Tokens.Revoke(ctx(c), person(c).ID, c.Param("token")); err != nil {
		return err
	}
	return handlers.Done(c, settingsPath, "The token is revoked.")
}
