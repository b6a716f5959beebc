package handlers

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/gateway/audit"
	"openbot/gateway/egress"
	"openbot/gateway/policy"
	"openbot/views"
)

// Policy lets administrators edit the policy, look through its versions and allow private hosts.
type Policy struct {
	Keeper *policy.Service
	Audit  *audit.Log
	Guard  *egress.Guard
}

// Routes registers the group.
func (h Policy) Routes(r *Router) {
	r.Auditor.GET("/admin/boundaries", h.show)
	r.Admin.Limit(3*policy.MaxBytes).POST("/admin/boundaries", h.edit) // a form escapes a byte as three
	r.Admin.POST("/admin/boundaries/check", h.check)
	r.Auditor.GET("/admin/boundaries/versions", h.versions)
	r.Admin.POST("/admin/boundaries/versions/:version/restore", h.restore)
	r.Auditor.GET("/admin/boundaries/hosts", h.hosts)
	r.Admin.POST("/admin/boundaries/hosts", h.allowHost)
	r.Admin.POST("/admin/boundaries/hosts/revoke", h.revokeHost)
}

func (h Policy) versions(c echo.Context) error {
	const perPage = 30
	v := views.PolicyVersions{Current: h.Keeper.Current().Version()}
	before, err := policy.ParseVersion(cmp.Or(c.QueryParam("before"), fmt.Sprint(math.MaxInt64)))
	if err != nil {
		return err
	}
	if v.Rows, err = h.Keeper.Versions(ctx(c), before, perPage); err != nil {
		return err
	}
	if len(v.Rows) > 0 {
		if v.Shown, err = policy.ParseVersion(cmp.Or(c.QueryParam("version"), fmt.Sprint(v.Rows[0].Version))); err != nil {
			return err
		}
		shown, err := h.Keeper.Version(ctx(c), v.Shown)
		if err != nil {
			return err
		}
		previous := policy.Document{Mode: shown.Mode}
		if v.Shown > 0 {
			if previous, err = h.Keeper.Version(ctx(c), v.Shown-1); err != nil {
				return err
			}
		}
		v.Changes, v.Undoing = policy.Diff(previous, shown), policy.Diff(h.Keeper.Current().Document(), shown)
	}
	return page(c, http.StatusOK, views.Page{Title: "Versions of the rules"}, views.PolicyVersionsPage(v))
}

func (h Policy) restore(c echo.Context) error {
	version, badVersion := policy.ParseVersion(c.Param("version"))
	base, badBase := policy.ParseVersion(c.FormValue("base"))
	if err := cmp.Or(badVersion, badBase); err != nil {
		return err
	}
	saved, err := h.Keeper.RollBack(ctx(c), version, person(c).ID, base)
	if err != nil {
		return err
	}
	return redirect(c, "/admin/boundaries/versions", fmt.Sprintf("The rules of version %d are in force again, as version %d.", version, saved.Version()))
}

func (h Policy) hosts(c echo.Context) error {
	return h.showHosts(c, http.StatusOK, views.PolicyHosts{Host: c.QueryParam("allow"), Computer: forWhom(c).Computer})
}

func (h Policy) showHosts(c echo.Context, status int, v views.PolicyHosts) (err error) {
	if v.Allowed, err = h.Guard.Allowed(ctx(c)); err != nil {
		return err
	}
	return page(c, status, views.Page{Title: "Private hosts"}, views.PolicyHostsPage(v))
}

func forWhom(c echo.Context) egress.Caller {
	return egress.Caller{Computer: c.FormValue("for") != "server"}
}

func (h Policy) allowHost(c echo.Context) error {
	host := strings.TrimSpace(c.FormValue("host"))
	if err := h.Guard.Allow(ctx(c), person(c).ID, forWhom(c), host); err != nil {
		status, problem := explain(c, err)
		return h.showHosts(c, status, views.PolicyHosts{Host: host, Computer: forWhom(c).Computer, Problem: problem})
	}
	return redirect(c, "/admin/boundaries/hosts", host+" is allowed.")
}

func (h Policy) revokeHost(c echo.Context) error {
	if err := h.Guard.Revoke(ctx(c), person(c).ID, forWhom(c), c.FormValue("host")); err != nil {
		return err
	}
	return redirect(c, "/admin/boundaries/hosts", c.FormValue("host")+" is no longer allowed.")
}
