package handlers

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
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
	r.Auditor.GET("/api/computers/policy", h.get)
	r.Admin.Limit(policy.MaxBytes).PUT("/api/computers/policy", h.put)
	r.Admin.Limit(policy.MaxBytes).POST("/api/computers/policy/replay", h.replay)
}

func (h Policy) get(c echo.Context) error { return answerPolicy(c, h.Keeper.Current()) }

func answerPolicy(c echo.Context, p *policy.Policy) error {
	body, err := p.Document().MarshalJSON()
	if err != nil {
		return err
	}
	c.Response().Header().Set("ETag", fmt.Sprintf(`"%d"`, p.Version()))
	return c.JSONBlob(http.StatusOK, body)
}

func readPolicy(c echo.Context) (policy.Document, error) {
	body, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return policy.Document{}, unreadable(err, "The body could not be read")
	}
	return policy.Parse(body)
}

func (h Policy) put(c echo.Context) (err error) {
	edit := policy.Edit{Author: person(c).ID, Base: policy.AnyVersion}
	if match := c.Request().Header.Get("If-Match"); match != "" && match != "*" {
		if edit.Base, err = policyVersion(strings.Trim(match, `W/"`)); err != nil {
			return err
		}
	}
	if edit.Document, err = readPolicy(c); err != nil {
		return err
	}
	saved, err := h.Keeper.Save(ctx(c), edit)
	if err != nil {
		return err
	}
	// The body must stay a policy that can be sent back, so the notes on it go in headers.
	const mostNotes = 10
	notes, _ := h.Keeper.Advice(ctx(c)) // the policy is saved, whether or not they can be had
	for _, note := range notes[:min(len(notes), mostNotes)] {
		c.Response().Header().Add("OpenBot-Note", strconv.QuoteToASCII(plainQuotes.Replace(note)))
	}
	return answerPolicy(c, saved)
}

var plainQuotes = strings.NewReplacer("“", "'", "”", "'", `"`, "'")

func (h Policy) replay(c echo.Context) error {
	doc, err := readPolicy(c)
	if err != nil {
		return err
	}
	draft, err := h.Keeper.Current().Recompile(doc)
	if err != nil {
		return err
	}
	replay, err := h.Keeper.Replay(ctx(c), draft)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, replay)
}

func policyVersion(text string) (int64, error) {
	version, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return 0, fault.New(fault.Invalid, "%q is not a version of the policy.", text)
	}
	return int64(version), nil
}

func (h Policy) versions(c echo.Context) error {
	const perPage = 30
	v := views.PolicyVersions{Current: h.Keeper.Current().Version()}
	before, err := policyVersion(cmp.Or(c.QueryParam("before"), fmt.Sprint(math.MaxInt64)))
	if err != nil {
		return err
	}
	if v.Rows, err = h.Keeper.Versions(ctx(c), before, perPage); err != nil {
		return err
	}
	if len(v.Rows) > 0 {
		if v.Shown, err = policyVersion(cmp.Or(c.QueryParam("version"), fmt.Sprint(v.Rows[0].Version))); err != nil {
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
	version, badVersion := policyVersion(c.Param("version"))
	base, badBase := policyVersion(c.FormValue("base"))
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
