package admin

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/coworkers/chatapps"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

const chatAppsPath = "/admin/chat-apps"

// ChatApps serves the setting up of Slack, Teams and mail.
type ChatApps struct{ ChatApps *chatapps.Service }

// Routes registers the group.
func (h ChatApps) Routes(r *handlers.Router) {
	r.Admin.GET(chatAppsPath, h.list)
	r.Admin.GET(chatAppsPath+"/:app", func(c echo.Context) error { return h.show(c, nil, nil) })
	r.Admin.GET(chatAppsPath+"/:app/package", h.download)
	r.Admin.POST(chatAppsPath+"/:app", h.save)
	r.Admin.POST(chatAppsPath+"/:app/test", h.test)
	r.Admin.POST(chatAppsPath+"/:app/remove", h.remove)
}

func (h ChatApps) list(c echo.Context) error {
	var all []chatapps.Status
	for _, app := range h.ChatApps.Apps() {
		status, err := h.ChatApps.Status(ctx(c), app.Name)
		if err != nil {
			return err
		}
		all = append(all, status)
	}
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: "Chat apps", Narrow: true}, pages.ChatApps(all))
}

// show renders an app's page, with what was typed if that was refused.
func (h ChatApps) show(c echo.Context, typed chatapps.Settings, refusal error) error {
	status, err := h.ChatApps.Status(ctx(c), c.Param("app"))
	if err != nil {
		return err
	}
	page := pages.ChatAppPage{Status: status, Typed: status.Settings, AllowHost: handlers.AllowableHost(refusal)}
	if typed != nil {
		page.Typed = typed
	}
	if file, err := status.MakePackage(); err == nil {
		page.File = file
	}
	var code int
	code, page.Refusal = handlers.Explain(c, refusal)
	return handlers.RenderPage(c, code, views.Page{Title: status.Title, Narrow: true}, pages.ChatApp(page))
}

func (h ChatApps) download(c echo.Context) error {
	status, err := h.ChatApps.Status(ctx(c), c.Param("app"))
	if err != nil {
		return err
	}
	file, err := status.MakePackage()
	if err != nil {
		return err
	}
	handlers.AsAttachment(c, file.FileName)
	return c.Blob(http.StatusOK, file.MediaType, file.Content)
}

func (h ChatApps) save(c echo.Context) error {
	app, err := h.ChatApps.App(c.Param("app"))
	if err != nil {
		return err
	}
	typed := chatapps.Settings{}
	for _, field := range app.Fields {
		typed[field.Name] = c.FormValue(field.Name)
	}
	reached, err := h.ChatApps.Save(ctx(c), person(c).ID, app.Name, typed)
	if err != nil {
		return h.show(c, typed, err)
	}
	return handlers.Redirect(c, chatAppsPath+"/"+app.Name, reached)
}

func (h ChatApps) test(c echo.Context) error {
	reached, err := h.ChatApps.Test(ctx(c), c.Param("app"))
	if err != nil {
		return h.show(c, nil, err)
	}
	return handlers.Redirect(c, chatAppsPath+"/"+c.Param("app"), reached)
}

func (h ChatApps) remove(c echo.Context) error {
	if err := h.ChatApps.Remove(ctx(c), person(c).ID, c.Param("app")); err != nil {
		return err
	}
	return handlers.Redirect(c, chatAppsPath, "It is disconnected, and its secrets and links are erased.")
}
