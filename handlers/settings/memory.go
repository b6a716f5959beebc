package settings

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/tools/memory"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/settings"
)

// Memory serves a person what coworkers remember about them.
type Memory struct{ Memory memory.Service }

const memoryPath = "/settings/memory"

// Routes registers the group.
func (h Memory) Routes(r *handlers.Router) {
	r.SignedIn.GET(memoryPath, h.show)
	r.SignedIn.POST(memoryPath+"/delete", h.deleteAll)
	r.SignedIn.POST(memoryPath+"/:id", h.edit)
	r.SignedIn.POST(memoryPath+"/:id/delete", h.delete)
}

func (h Memory) render(c echo.Context, status int, failed pages.FactForm) error {
	facts, err := h.Memory.List(ctx(c), person(c).ID)
	if err != nil {
		return err
	}
	frame := views.Page{Title: "Memory", Narrow: true}
	return handlers.RenderPage(c, status, frame, pages.Memory(facts, c.QueryParam("from"), failed))
}

func (h Memory) show(c echo.Context) error { return h.render(c, http.StatusOK, pages.FactForm{}) }

func (h Memory) edit(c echo.Context) error {
	form := pages.FactForm{ID: c.Param("id"), Fact: c.FormValue("fact")}
	err := h.Memory.Edit(ctx(c), person(c).ID, form.ID, form.Fact)
	if err == nil {
		return handlers.Redirect(c, memoryPath, "Saved.")
	}
	status, problem := handlers.Explain(c, err)
	if status != http.StatusBadRequest {
		return err
	}
	form.Problem = problem
	return h.render(c, status, form)
}

func (h Memory) delete(c echo.Context) error {
	if err := h.Memory.Delete(ctx(c), person(c).ID, c.Param("id")); err != nil {
		return err
	}
	return handlers.Done(c, memoryPath, "Forgotten.")
}

func (h Memory) deleteAll(c echo.Context) error {
	if err := h.Memory.DeleteAll(ctx(c), person(c).ID); err != nil {
		return err
	}
	return handlers.Redirect(c, memoryPath, "Everything is forgotten.")
}
