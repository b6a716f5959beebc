package admin

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"openbot/gateway/audit"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

// why explains the decision ?row=, or else how the rule ?rule= comes out on a recent one.
func (h Rules) why(c echo.Context) (err error) {
	v := pages.WhyPage{Rule: c.QueryParam("rule")}
	id, _ := strconv.ParseInt(c.QueryParam("row"), 10, 64) // no row has the id 0
	if id == 0 {
		if id, err = h.latestDecision(c, v.Rule); err != nil {
			return err
		}
	}
	if id != 0 {
		if v.Effects, err = h.Policy.WhyRow(ctx(c), id, v.Rule); err != nil {
			return err
		}
		if v.Row, err = h.Audit.Get(ctx(c), id); err != nil {
			return err
		}
	}
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: "Why?", Narrow: true}, pages.Why(v))
}

// latestDecision returns the last one that a rule settled, or else the last one that was permitted, or 0.
func (h Rules) latestDecision(c echo.Context, rule string) (int64, error) {
	for _, filter := range []audit.Filter{{Rule: rule}, {Outcome: "permitted"}} {
		page, err := h.Audit.List(ctx(c), audit.Query{Filter: filter, Limit: 1})
		if err != nil {
			return 0, err
		}
		if len(page.Events) > 0 && page.Events[0].Verdict != "" {
			return page.Events[0].ID, nil
		}
	}
	return 0, nil
}
