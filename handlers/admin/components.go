package admin

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/tools/components"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

// Components serves the pages that manage and write components.
type Components struct {
	Store      *db.Store
	Components *components.Service
}

// Routes registers the group.
func (h Components) Routes(r *handlers.Router) {

	r.Admin.GET("/admin/components", h.list)
	r.Admin.GET("/admin/components/:component", h.with(h.show))
	r.Admin.POST("/admin/components/:component", h.with(h.describe))
	r.Admin.POST("/admin/components/:component/access", h.setAccess)

	r.Admin.GET("/admin/playground", h.playground)
	r.Admin.POST("/admin/playground", h.save)
	r.Admin.POST("/admin/playground/preview", h.preview)
	r.Admin.GET("/admin/playground/:component", h.playground)
	r.Admin.POST("/admin/playground/:component", h.save)
	r.Admin.POST("/admin/playground/:component/delete", h.delete)
}

// with gives a handler the route's component.
func (h Components) with(handle func(echo.Context, *components.Component) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		component, err := h.Components.Get(c.Param("component"))
		if err != nil {
			return echo.ErrNotFound
		}
		return handle(c, component)
	}
}

func (h Components) list(c echo.Context) error {
	frame := views.Page{Title: "Components"}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.ComponentList(h.Components.List()))
}

func (h Components) show(c echo.Context, component *components.Component) error {
	return h.manage(c, http.StatusOK, pages.ComponentPage{Component: component, Draft: component.Next})
}

func (h Components) manage(c echo.Context, status int, p pages.ComponentPage) (err error) {
	if p.Coworkers, err = h.Store.ComponentCoworkers(ctx(c)); err != nil {
		return err
	}
	return handlers.RenderPage(c, status, views.Page{Title: p.Title(), Narrow: true}, pages.ComponentAdmin(p))
}

func (h Components) describe(c echo.Context, component *components.Component) error {
	edit := componentEdit(c, component.Name, component.Next)
	edit.Description = c.FormValue("description")
	if err := h.Components.Save(ctx(c), person(c), edit); err != nil {
		status, problem := handlers.Explain(c, err)
		return h.manage(c, status, pages.ComponentPage{Component: component, Draft: edit.Definition, Problem: problem})
	}
	return handlers.Redirect(c, "/admin/components/"+component.Name, savedNotice(edit))
}

func componentEdit(c echo.Context, name string, d components.Definition) components.Edit {
	base, err := strconv.ParseInt(c.FormValue("base"), 10, 32)
	if err != nil {
		base = components.AnyDraft
	}
	return components.Edit{Name: name, Definition: d, Base: int32(base), Publish: c.FormValue("publish") == "true"}
}

func savedNotice(edit components.Edit) string {
	if edit.Publish {
		return "Published. Coworkers get it with their next request."
	}
	return "The draft is saved. Coworkers do not get it until it is published."
}

func (h Components) setAccess(c echo.Context) error {
	var in components.Access
	on := c.FormValue("on") == "true"
	form := c.Request().PostForm
	switch {
	case form.Has("bot"):
		in.Coworkers = map[string]bool{form.Get("bot"): on}
	case form.Has("function"):
		in.Functions = map[string]bool{form.Get("function"): on}
	case form.Has("published"):
		in.Published = &on
	}
	if err := h.Components.SetAccess(ctx(c), person(c), c.Param("component"), in); err != nil {
		return err
	}
	return handlers.Redirect(c, "/admin/components/"+c.Param("component"), "Saved.")
}
