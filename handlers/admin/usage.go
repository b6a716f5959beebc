package admin

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/coworkers/usage"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

// Usage serves the tokens that were used, their prices and the monthly cap.
type Usage struct {
	Usage  usage.Service
	Models *builtin.Models
}

// Routes registers the group.
func (h Usage) Routes(r *handlers.Router) {
	r.Auditor.GET("/admin/usage", h.show)
	r.Admin.POST("/admin/usage/prices", h.setPrice)
	r.Admin.POST("/admin/usage/cap", h.setCap)
	r.Admin.POST("/admin/usage/cap/remove", h.removeCap)
}

func (h Usage) show(c echo.Context) error {
	month, err := usage.ParseMonth(c.QueryParam("month"))
	if err != nil {
		return err
	}
	report, err := h.Usage.Report(ctx(c), month)
	if err != nil {
		return err
	}
	// The model in use only fills in the form of prices.
	setting, _ := h.Models.Current(ctx(c))
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: "Usage"}, pages.Usage(report, setting.Model))
}

func (h Usage) setPrice(c echo.Context) error {
	price := usage.Price{Model: c.FormValue("model")}
	fields := map[string]**float64{
		"input": &price.Input, "cached": &price.Cached, "cacheWrite": &price.CacheWrite, "output": &price.Output,
	}
	err := readFigures(c, fields)
	if err == nil {
		err = h.Usage.SetPrice(ctx(c), person(c).ID, price)
	}
	return h.saved(c, err, "The prices are saved.")
}

func (h Usage) setCap(c echo.Context) error {
	var limit struct{ Tokens, Cost *float64 }
	fields := map[string]**float64{"tokens": &limit.Tokens, "cost": &limit.Cost}
	err := readFigures(c, fields)
	if err != nil {
		return err
	}
	if limit.Tokens == nil && limit.Cost == nil {
		return fault.Field("tokens", "Give the cap in tokens or in dollars. To have none, press Remove the cap.")
	}
	return h.saved(c, h.Usage.SetCap(ctx(c), person(c).ID, limit.Tokens, limit.Cost), "The cap is saved.")
}

func (h Usage) removeCap(c echo.Context) error {
	return h.saved(c, h.Usage.RemoveCap(ctx(c), person(c).ID), "The cap is removed.")
}

func (h Usage) saved(c echo.Context, err error, notice string) error {
	if err != nil {
		return err
	}
	return handlers.Redirect(c, "/admin/usage", notice)
}

// readFigures reads a form's fields.
func readFigures(c echo.Context, fields map[string]**float64) (err error) {
	for name, field := range fields {
		if *field, err = formFigure(c, name); err != nil {
			return err
		}
	}
	return nil
}

// plainFigure takes commas only between thousands, so that 2,5 is not read as 25.
var plainFigure = regexp.MustCompile(`^\$?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?$`)

// formFigure reads a field such as 1,000,000 or $2.50. It is nil if left empty.
func formFigure(c echo.Context, name string) (*float64, error) {
	typed := strings.TrimSpace(c.FormValue(name))
	if typed == "" {
		return nil, nil
	}
	figure, err := strconv.ParseFloat(strings.NewReplacer(",", "", "$", "").Replace(typed), 64)
	if err != nil || !plainFigure.MatchString(typed) {
		return nil, fault.Field(name, "%.40q is not a number like 8,000 or 2.50.", typed)
	}
	return &figure, nil
}
