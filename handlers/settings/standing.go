package settings

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"openbot/gateway/approvals"
	"openbot/gateway/policy"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/settings"
)

// Standing serves a person's standing approvals, and everybody's to an administrator.
type Standing struct {
	Approvals *approvals.Service
	Policy    *policy.Service
}

// Routes registers the group.
func (h Standing) Routes(r *handlers.Router) {
	r.SignedIn.GET(pages.StandingPath, h.show)
	r.SignedIn.POST(pages.StandingPath, h.give)
	r.SignedIn.POST(pages.StandingPath+"/:standing/revoke", h.revoke)
}

func (h Standing) show(c echo.Context) error {
	advance := approvals.Advance{Routine: c.QueryParam("routine"), Batch: c.QueryParam("batch"), Most: 5}
	return h.render(c, http.StatusOK, pages.AdvanceForm{Advance: advance})
}

func (h Standing) render(c echo.Context, status int, form pages.AdvanceForm) error {
	list, err := h.Approvals.Standing(ctx(c), person(c), true)
	if err != nil {
		return err
	}
	form.Rules = approvals.Answerable(h.Policy.Current().Document())
	page := views.Page{Title: "Standing approvals", Narrow: true}
	return handlers.RenderPage(c, status, page, pages.Standing(list, form))
}

func (h Standing) give(c echo.Context) error {
	values, err := c.FormParams()
	if err != nil {
		return err
	}
	var form pages.AdvanceForm
	form.Routine = values.Get("routine")
	form.Batch = values.Get("batch")
	form.Rule = values.Get("rule")
	form.Site = values.Get("site")
	form.Consequences = values["consequences"]
	form.Most, _ = strconv.Atoi(values.Get("most")) // GiveInAdvance refuses 0.
	_, err = h.Approvals.GiveInAdvance(ctx(c), person(c), h.Policy.Current().Document(), form.Advance)
	if err == nil {
		return handlers.Redirect(c, pages.StandingPath, "Approved in advance.")
	}
	status, problem := handlers.Explain(c, err)
	if status != http.StatusBadRequest {
		return err
	}
	form.Problem = problem
	return h.render(c, status, form)
}

func (h Standing) revoke(c echo.Context) error {
	if err := h.Approvals.Revoke(ctx(c), person(c), c.Param("standing")); err != nil {
		return err
	}
	return handlers.Done(c, pages.StandingPath, "Revoked. The coworker will ask again.")
}
