package admin

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/gateway/audit"
	"openbot/gateway/coworkers/advisor"
	"openbot/gateway/egress"
	"openbot/gateway/policy"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

// Rules lets administrators edit the policy, look through its versions and allow private hosts.
type Rules struct {
	Policy *policy.Service
	Audit  *audit.Log
	Guard  *egress.Guard
	// Drafter turns a sentence into a rule.
	Drafter advisor.Model
}

// Routes registers the group.
func (h Rules) Routes(r *handlers.Router) {
	r.Auditor.GET("/admin/boundaries", h.show)
	r.Admin.Limit(3*policy.MaxBytes).POST("/admin/boundaries", h.edit) // a form escapes a byte as three
	r.Admin.POST("/admin/boundaries/check", h.check)
	r.Auditor.GET("/admin/boundaries/why", h.why)
	r.Auditor.GET("/admin/boundaries/versions", h.versions)
	r.Admin.POST("/admin/boundaries/versions/:version/restore", h.restore)
	r.Auditor.GET("/admin/boundaries/hosts", h.hosts)
	r.Admin.POST("/admin/boundaries/hosts", h.allowHost)
	r.Admin.POST("/admin/boundaries/hosts/revoke", h.revokeHost)
	r.Auditor.GET(exemptHostsPath, h.exemptHosts)
	r.Admin.POST(exemptHostsPath, h.exemptHost)
	r.Admin.POST(exemptHostsPath+"/revoke", h.endExemption)
}

func (h Rules) versions(c echo.Context) error {
	const perPage = 30
	v := pages.PolicyVersions{Current: h.Policy.Current().Version()}
	before, err := policy.ParseVersion(cmp.Or(c.QueryParam("before"), fmt.Sprint(math.MaxInt64)))
	if err != nil {
		return err
	}
	if v.Rows, err = h.Policy.Versions(ctx(c), before, perPage); err != nil {
		return err
	}
	if len(v.Rows) > 0 {
		v.Shown, err = policy.ParseVersion(cmp.Or(c.QueryParam("version"), fmt.Sprint(v.Rows[0].Version)))
		if err != nil {
			return err
		}
		shown, err := h.Policy.Version(ctx(c), v.Shown)
		if err != nil {
			return err
		}
		previous := policy.Document{Mode: shown.Mode}
		if v.Shown > 0 {
			if previous, err = h.Policy.Version(ctx(c), v.Shown-1); err != nil {
				return err
			}
		}
		v.Changes = policy.Diff(previous, shown)
		v.Undoing = policy.Diff(h.Policy.Current().Document(), shown)
	}
	frame := views.Page{Title: "Versions of the rules"}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.PolicyVersionsPage(v))
}

func (h Rules) restore(c echo.Context) error {
	version, badVersion := policy.ParseVersion(c.Param("version"))
	base, badBase := policy.ParseVersion(c.FormValue("base"))
	if err := cmp.Or(badVersion, badBase); err != nil {
		return err
	}
	saved, err := h.Policy.RollBack(ctx(c), version, person(c).ID, base)
	if err != nil {
		return err
	}
	return handlers.Redirect(c, "/admin/boundaries/versions",
		fmt.Sprintf("The rules of version %d are in force again, as version %d.", version, saved.Version()))
}

func (h Rules) hosts(c echo.Context) error {
	return h.showHosts(c, http.StatusOK, pages.PolicyHosts{
		Host: c.QueryParam("allow"), Computer: hostCaller(c).Computer,
	})
}

func (h Rules) showHosts(c echo.Context, status int, v pages.PolicyHosts) (err error) {
	if v.Allowed, err = h.Guard.Allowed(ctx(c)); err != nil {
		return err
	}
	return handlers.RenderPage(c, status, views.Page{Title: "Private hosts"}, pages.PolicyHostsPage(v))
}

func hostCaller(c echo.Context) egress.Caller {
	return egress.Caller{Computer: c.FormValue("for") != "server"}
}

func (h Rules) allowHost(c echo.Context) error {
	host := strings.TrimSpace(c.FormValue("host"))
	if err := h.Guard.Allow(ctx(c), person(c).ID, hostCaller(c), host); err != nil {
		status, problem := handlers.Explain(c, err)
		return h.showHosts(c, status, pages.PolicyHosts{Host: host, Computer: hostCaller(c).Computer, Problem: problem})
	}
	return handlers.Redirect(c, "/admin/boundaries/hosts", host+" is allowed.")
}

func (h Rules) revokeHost(c echo.Context) error {
	if err := h.Guard.Revoke(ctx(c), person(c).ID, hostCaller(c), c.FormValue("host")); err != nil {
		return err
	}
	return handlers.Redirect(c, "/admin/boundaries/hosts", c.FormValue("host")+" is no longer allowed.")
}
