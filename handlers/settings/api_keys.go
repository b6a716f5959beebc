package settings

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/coworkers/roster"
	"openbot/gateway/desktop/apikeys"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/settings"
)

// APIKeys serves a person's API keys, which can be written and never read.
type APIKeys struct {
	Roster *roster.Roster
	Keys   *apikeys.Service
}

const apiKeysPath = "/settings/api-keys"

// Routes registers the group.
func (h APIKeys) Routes(r *handlers.Router) {
	r.SignedIn.GET(apiKeysPath, h.show)
	r.SignedIn.POST(apiKeysPath, h.save)
	r.SignedIn.POST(apiKeysPath+"/:id/bots", h.grant)
	r.SignedIn.POST(apiKeysPath+"/:id/delete", h.delete)
}

func (h APIKeys) show(c echo.Context) error {
	keys, err := h.Keys.List(ctx(c), person(c))
	if err != nil {
		return err
	}
	coworkers, err := h.Roster.ListForPicker(ctx(c), person(c).ID)
	if err != nil {
		return err
	}
	frame := views.Page{Title: "API keys", Narrow: true}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.APIKeys(keys, coworkers))
}

func (h APIKeys) save(c echo.Context) error {
	draft := apikeys.Draft{
		Host: c.FormValue("host"), Variable: c.FormValue("variable"), Value: c.FormValue("key"),
		Coworkers: c.Request().PostForm["bots"],
	}
	if _, err := h.Keys.Save(ctx(c), person(c), draft); err != nil {
		return err
	}
	return handlers.Redirect(c, apiKeysPath, "The key is saved.")
}

func (h APIKeys) grant(c echo.Context) error {
	if err := h.Keys.Grant(ctx(c), person(c), c.Param("id"), c.Request().PostForm["bots"]); err != nil {
		return err
	}
	return handlers.Done(c, apiKeysPath, "The change holds from the next command on.")
}

func (h APIKeys) delete(c echo.Context) error {
	if err := h.Keys.Delete(ctx(c), person(c), c.Param("id")); err != nil {
		return err
	}
	return handlers.Done(c, apiKeysPath, "The key is deleted.")
}
