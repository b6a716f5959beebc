package settings

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/coworkers/chatapps"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/settings"
)

const chatAppsPath = "/settings/chat-apps"

// ChatApps serves the links between a person and their accounts at chat apps.
type ChatApps struct{ ChatApps *chatapps.Service }

// Routes registers the group.
func (h ChatApps) Routes(r *handlers.Router) {
	r.SignedIn.GET(chatAppsPath, func(c echo.Context) error { return h.show(c, "") })
	// A link would outlive the revocation of a token that made it.
	r.SignedIn.Requiring(handlers.NotByAPIToken).POST(chatAppsPath+"/:app/code", h.newCode)
	r.SignedIn.POST(chatAppsPath+"/:app/unlink", h.unlink)
}

// show lists the apps that are set up. code is for the app that the route names.
func (h ChatApps) show(c echo.Context, code string) error {
	links, err := h.ChatApps.Links(ctx(c), person(c).ID)
	if err != nil {
		return err
	}
	var rows []pages.ChatAccount
	for _, app := range h.ChatApps.Apps() {
		status, err := h.ChatApps.Status(ctx(c), app.Name)
		if err != nil {
			return err
		}
		if !status.SetUp {
			continue
		}
		row := pages.ChatAccount{App: app.Name, Title: app.Title, Where: app.Where(status.Settings)}
		if i := slices.IndexFunc(links, func(link db.ChatLink) bool { return link.App == app.Name }); i >= 0 {
			row.Link = &links[i]
		}
		if app.Name == c.Param("app") {
			row.Code = code
		}
		rows = append(rows, row)
	}
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: "Chat apps", Narrow: true}, pages.ChatApps(rows))
}

func (h ChatApps) newCode(c echo.Context) error {
	code, err := h.ChatApps.NewLinkCode(ctx(c), person(c).ID, c.Param("app"))
	if err != nil {
		return err
	}
	return h.show(c, code)
}

func (h ChatApps) unlink(c echo.Context) error {
	if err := h.ChatApps.Unlink(ctx(c), person(c).ID, c.Param("app")); err != nil {
		return err
	}
	return handlers.Redirect(c, chatAppsPath, "The account is unlinked.")
}
