package handlers

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/tools/components"
	"openbot/views"
)

// Components serves what a shown component fetches, the gallery, and the pages that manage and write components.
type Components struct {
	Store      *db.Store
	Components *components.Service
}

// Routes registers the group.
func (h Components) Routes(r *Router) {
	r.SignedIn.GET("/shown/:item", h.shown)
	r.SignedIn.GET("/settings/components-gallery", h.gallery)
	r.SignedIn.GET("/settings/components-gallery/:component", h.named(h.galleryEntry))
	r.SignedIn.GET("/settings/components-gallery/:component/sample", h.named(h.sample))

	r.Admin.GET("/admin/components", h.list)
	r.Admin.GET("/admin/components/:component", h.named(h.show))
	r.Admin.POST("/admin/components/:component", h.named(h.describe))
	r.Admin.POST("/admin/components/:component/access", h.accessByForm)

	r.Admin.GET("/admin/playground", h.playground)
	r.Admin.POST("/admin/playground", h.saveByForm)
	r.Admin.POST("/admin/playground/preview", h.preview)
	r.Admin.GET("/admin/playground/:component", h.playground)
	r.Admin.POST("/admin/playground/:component", h.saveByForm)
	r.Admin.POST("/admin/playground/:component/delete", h.delete)

	r.Admin.GET("/api/admin/components", h.listByAPI)
	r.Admin.PUT("/api/admin/components/:component", h.saveByAPI)
	r.Admin.PATCH("/api/admin/components/:component", h.accessByAPI)
	r.Admin.DELETE("/api/admin/components/:component", h.delete)
}

// named gives a handler the route's component. What is not published is there only for administrators.
func (h Components) named(handle func(echo.Context, *components.Component) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		component, err := h.Components.Get(c.Param("component"))
		if err != nil || !component.Published && !views.IsAdmin(ctx(c)) {
			return echo.ErrNotFound
		}
		return handle(c, component)
	}
}

func (h Components) list(c echo.Context) error {
	return page(c, http.StatusOK, views.Page{Title: "Components"}, views.ComponentList(h.Components.List()))
}

func (h Components) show(c echo.Context, component *components.Component) error {
	return h.manage(c, http.StatusOK, views.ComponentPage{Component: component, Draft: component.Next})
}

func (h Components) manage(c echo.Context, status int, p views.ComponentPage) (err error) {
	if p.Coworkers, err = h.Store.ComponentCoworkers(ctx(c)); err != nil {
		return err
	}
	return page(c, status, views.Page{Title: p.Title(), Narrow: true}, views.ComponentAdmin(p))
}

func (h Components) describe(c echo.Context, component *components.Component) error {
	edit := componentEdit(c, component.Name, component.Next)
	edit.Description = c.FormValue("description")
	if err := h.Components.Save(ctx(c), person(c), edit); err != nil {
		status, problem := explain(c, err)
		return h.manage(c, status, views.ComponentPage{Component: component, Draft: edit.Definition, Problem: problem})
	}
	return redirect(c, "/admin/components/"+component.Name, savedNotice(edit))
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

// componentAccess turns things on and off: the component itself, and its Bots and data functions by name.
type componentAccess struct {
	Published            *bool
	Coworkers, Functions map[string]bool
}

func (h Components) setAccess(c echo.Context, in componentAccess) (err error) {
	name := c.Param("component")
	for coworker, on := range in.Coworkers {
		if err := h.Components.Withhold(ctx(c), person(c), name, db.Text(coworker, 64), !on); err != nil {
			return err
		}
	}
	for function, on := range in.Functions {
		if err := h.Components.Grant(ctx(c), person(c), name, function, on); err != nil {
			return err
		}
	}
	if in.Published != nil {
		err = h.Components.SetPublished(ctx(c), person(c), name, *in.Published)
	}
	return err
}

func (h Components) accessByForm(c echo.Context) error {
	var in componentAccess
	switch on, form := c.FormValue("on") == "true", c.Request().PostForm; {
	case form.Has("bot"):
		in.Coworkers = map[string]bool{form.Get("bot"): on}
	case form.Has("function"):
		in.Functions = map[string]bool{form.Get("function"): on}
	case form.Has("published"):
		in.Published = &on
	}
	if err := h.setAccess(c, in); err != nil {
		return err
	}
	return redirect(c, "/admin/components/"+c.Param("component"), "Saved.")
}

func (h Components) accessByAPI(c echo.Context) error {
	var in componentAccess
	if err := readJSON(c, &in); err != nil {
		return err
	}
	if err := h.setAccess(c, in); err != nil {
		return err
	}
	return h.named(answerComponent)(c)
}

// saveByAPI changes the fields of the draft that the body has, and makes the component if there is none.
func (h Components) saveByAPI(c echo.Context) error {
	var in struct {
		components.Definition
		Publish bool
	}
	component, missing := h.Components.Get(c.Param("component"))
	if missing == nil {
		in.Definition = component.Next
	}
	if err := readJSON(c, &in); err != nil {
		return err
	}
	edit := components.Edit{Name: c.Param("component"), Definition: in.Definition, Create: missing != nil, Base: components.AnyDraft, Publish: in.Publish}
	if err := h.Components.Save(ctx(c), person(c), edit); err != nil {
		return err
	}
	return h.named(answerComponent)(c)
}

func (h Components) listByAPI(c echo.Context) error {
	return c.JSON(http.StatusOK, echo.Map{"components": each(h.Components.List(), componentJSON)})
}

func answerComponent(c echo.Context, component *components.Component) error {
	return c.JSON(http.StatusOK, componentJSON(component))
}

func componentJSON(c *components.Component) echo.Map {
	return echo.Map{
		"name": c.Name, "title": c.Title(), "description": c.Live.Description, "published": c.Published, "revision": c.Revision, "draft": c.Next,
		"withheldFrom": listed(c.Withheld), "functions": listed(c.Functions), "sampleArguments": json.RawMessage(cmp.Or(c.Live.SampleArguments, "{}")),
	}
}
