package admin

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

const exemptHostsPath = "/admin/boundaries/exempt-hosts"

func (h Rules) exemptHosts(c echo.Context) error {
	return h.showExemptHosts(c, http.StatusOK, pages.ExemptHosts{})
}

func (h Rules) showExemptHosts(c echo.Context, status int, v pages.ExemptHosts) error {
	v.Hosts = h.Guard.Exemptions()
	return handlers.RenderPage(c, status, views.Page{Title: "Exempt hosts"}, pages.ExemptHostsPage(v))
}

func (h Rules) exemptHost(c echo.Context) error {
	host := strings.TrimSpace(c.FormValue("host"))
	if err := h.Guard.Exempt(ctx(c), person(c).ID, host); err != nil {
		status, problem := handlers.Explain(c, err)
		return h.showExemptHosts(c, status, pages.ExemptHosts{Host: host, Problem: problem})
	}
	return handlers.Redirect(c, exemptHostsPath, host+" is exempt.")
}

func (h Rules) endExemption(c echo.Context) error {
	if err := h.Guard.EndExemption(ctx(c), person(c).ID, c.FormValue("host")); err != nil {
		return err
	}
	return handlers.Redirect(c, exemptHostsPath, c.FormValue("host")+" is no longer exempt.")
}
