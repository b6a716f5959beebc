package admin

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/gateway/tools/components"
	"openbot/handlers"
	"openbot/handlers/chat"
	"openbot/views"
	pages "openbot/views/admin"
)

// openPlayground finds the custom components, and among them the route's if it names one.
func (h Components) openPlayground(c echo.Context) (p pages.PlaygroundPage, err error) {
	for _, component := range h.Components.List() {
		if !component.Custom() {
			continue
		}
		p.Customs = append(p.Customs, component)
		if component.Name == c.Param("component") {
			p.Editing = component
			p.Draft = component.Next
		}
	}
	if p.Editing != nil {
		p.Revisions, err = h.Store.ComponentRevisionList(ctx(c), p.Editing.Name)
	}
	return p, err
}

func showPlayground(c echo.Context, status int, p pages.PlaygroundPage) error {
	frame := views.Page{Title: "Playground", Scripts: []string{"playground.js"}}
	return handlers.RenderPage(c, status, frame, pages.Playground(p))
}

func (h Components) playground(c echo.Context) error {
	p, err := h.openPlayground(c)
	if err != nil {
		return err
	}
	revision, _ := strconv.ParseInt(c.QueryParam("revision"), 10, 32)
	switch {
	case c.Param("component") == "":
		p.Draft, err = components.Starter()
	case p.Editing == nil:
		err = echo.ErrNotFound
	case revision > 0:
		p.Draft, err = h.Components.Revision(ctx(c), p.Editing.Name, int32(revision))
	}
	if err != nil {
		return err
	}
	return showPlayground(c, http.StatusOK, p)
}

func typedDefinition(c echo.Context) components.Definition {
	return components.Definition{
		Title: c.FormValue("title"), Description: c.FormValue("description"), HTML: c.FormValue("html"),
		CSS:         c.FormValue("css"),
		JSFunctions: c.FormValue("jsFunctions"), ArgumentSchema: c.FormValue("argumentSchema"),
		SampleArguments: c.FormValue("sampleArguments"),
	}
}

func (h Components) preview(c echo.Context) error {
	d := typedDefinition(c)
	err := d.Normalize()
	return chat.SandboxSample(c, d, err)
}

func (h Components) save(c echo.Context) error {
	name := cmp.Or(c.Param("component"), components.CustomPrefix+strings.TrimSpace(c.FormValue("slug")))
	edit := componentEdit(c, name, typedDefinition(c))
	edit.Create = c.Param("component") == ""
	problem := h.Components.Save(ctx(c), person(c), edit)
	if problem == nil {
		return handlers.Redirect(c, "/admin/playground/"+name, savedNotice(edit))
	}
	p, err := h.openPlayground(c)
	if err != nil {
		return err
	}
	status, message := handlers.Explain(c, problem)
	p.Slug = strings.TrimPrefix(name, components.CustomPrefix)
	p.Draft = edit.Definition
	p.Problem = message
	return showPlayground(c, status, p)
}

func (h Components) delete(c echo.Context) error {
	if err := h.Components.Delete(ctx(c), person(c), c.Param("component")); err != nil {
		return err
	}
	return handlers.Done(c, "/admin/playground", "The component is deleted.")
}
