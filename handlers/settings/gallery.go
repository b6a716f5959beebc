package settings

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"openbot/gateway/tools/components"
	"openbot/handlers"
	"openbot/handlers/chat"
	"openbot/views"
	pages "openbot/views/settings"
)

// Gallery shows people the components that coworkers can answer with.
type Gallery struct{ Components *components.Service }

// Routes registers the group.
func (h Gallery) Routes(r *handlers.Router) {
	r.SignedIn.GET("/settings/components-gallery", h.list)
	r.SignedIn.GET("/settings/components-gallery/:component", h.with(h.show))
	r.SignedIn.GET("/settings/components-gallery/:component/sample", h.with(h.sample))
}

// with gives a handler the route's component. What is not published is there only for administrators.
func (h Gallery) with(handle func(echo.Context, *components.Component) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		component, err := h.Components.Get(c.Param("component"))
		if err != nil || !component.Published && !views.IsAdmin(ctx(c)) {
			return echo.ErrNotFound
		}
		return handle(c, component)
	}
}

func (h Gallery) list(c echo.Context) error {
	published := slices.DeleteFunc(slices.Clone(h.Components.List()), func(component *components.Component) bool {
		return !component.Published
	})
	frame := views.Page{Title: "Components gallery", Narrow: true}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.Gallery(published))
}

func (h Gallery) show(c echo.Context, component *components.Component) error {
	if component.Tool == nil {
		return handlers.Redirect(c, "/admin/playground/"+component.Name, "")
	}
	frame := views.Page{Title: component.Title(), Narrow: true}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.GalleryEntry(component))
}

func (h Gallery) sample(c echo.Context, component *components.Component) error {
	if component.Custom() {
		return chat.SandboxSample(c, component.Live, nil)
	}
	args, err := components.Parse(component.Name, component.Live.SampleArguments)
	if err != nil {
		return err
	}
	return chat.DownloadTable(c, args)
}
