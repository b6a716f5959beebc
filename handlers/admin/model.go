package admin

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/coworkers/builtin"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

// Model serves the choice of the model behind built-in coworkers.
type Model struct{ Models *builtin.Models }

// Routes registers the group.
func (h Model) Routes(r *handlers.Router) {
	r.Admin.GET("/admin/model", h.show)
	r.Admin.POST("/admin/model", h.submit)
	r.Admin.POST("/admin/model/contexts", h.setContext)
	r.Admin.POST("/admin/model/clear", h.clear)
	r.Admin.POST("/admin/model/others", h.changeOther)
}

var modelPage = views.Page{Title: "Model", Narrow: true, Scripts: []string{"model.js"}}

func (h Model) show(c echo.Context) error {
	setting, err := h.Models.Current(ctx(c))
	if err != nil {
		return err
	}
	return h.page(c, http.StatusOK, handlers.ModelFormOf(setting))
}

func (h Model) page(c echo.Context, status int, form views.ModelForm) error {
	given, otherwise, err := h.Models.Contexts(ctx(c))
	if err != nil {
		return err
	}
	others, err := h.Models.Others(ctx(c))
	if err != nil {
		return err
	}
	if form.KeyRevoked, err = h.Models.KeyRevoked(ctx(c)); err != nil {
		return err
	}
	form.CanAdd = true
	return handlers.RenderPage(c, status, modelPage, pages.Model(form, others, given, otherwise))
}

// contextField reads a context size from the form. It is zero if left empty.
func contextField(c echo.Context) (int, error) {
	tokens, err := formFigure(c, "contextTokens")
	if tokens == nil {
		return 0, err
	}
	return int(max(-1, min(*tokens, builtin.MaxContext+1))), nil
}

func (h Model) setContext(c echo.Context) error {
	tokens, err := contextField(c)
	if err == nil {
		err = h.Models.SetContext(ctx(c), person(c).ID, c.FormValue("model"), tokens)
	}
	if err != nil {
		return err
	}
	return handlers.Redirect(c, "/admin/model", "The context sizes are saved.")
}

func (h Model) submit(c echo.Context) error {
	choice := builtin.Choice{
		Provider: c.FormValue("provider"), BaseURL: c.FormValue("baseUrl"), Key: c.FormValue("key"),
		Model: c.FormValue("model"),
	}
	form := handlers.ModelFormOf(builtin.Setting{})
	form.Provider = choice.Provider
	form.BaseURL = choice.BaseURL
	form.Model = choice.Model
	form.Context = c.FormValue("contextTokens")

	var err error
	if c.FormValue("do") == "list" || choice.Model == "" {
		form.Models, err = h.Models.List(ctx(c), choice)
	} else if choice.ContextTokens, err = contextField(c); err == nil {
		save := h.Models.Choose
		next, done := "/", " made a tool call, and is now the model of built-in coworkers."
		if c.FormValue("do") == "add" {
			save = h.Models.AddOther
			next = "/admin/model"
			done = " made a tool call, and conversations can choose it."
		}
		if err = save(ctx(c), person(c).ID, choice); err == nil {
			return handlers.Redirect(c, next, choice.Model+done)
		}
	}
	status, message := handlers.Explain(c, err)
	form.Problem = message
	if handlers.IsHTMX(c) {
		return handlers.RenderFragment(c, status, views.ModelStep(form))
	}
	return h.page(c, status, form)
}

func (h Model) clear(c echo.Context) error {
	if err := h.Models.Clear(ctx(c), person(c).ID); err != nil {
		return err
	}
	return handlers.Redirect(c, "/admin/model",
		"The choice is forgotten. The server's settings choose the model again.")
}

func (h Model) changeOther(c echo.Context) (err error) {
	model := c.FormValue("model")
	if c.FormValue("do") == "remove" {
		err = h.Models.RemoveOther(ctx(c), person(c).ID, model)
	} else {
		err = h.Models.SetBackup(ctx(c), person(c).ID, model, c.FormValue("backup") == "true")
	}
	if err != nil {
		return err
	}
	return handlers.Redirect(c, "/admin/model", "The other models are saved.")
}
