package handlers

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/desktop"
	"openbot/gateway/pause"
	"openbot/gateway/policy"
	"openbot/views"
)

// Overview serves the administrator's first page, the pauses, and the banners of every page.
type Overview struct {
	Store     *db.Store
	Policy    *policy.Service
	Pauses    *pause.Service
	Roster    *roster.Roster
	Models    *builtin.Models
	Computers *desktop.Admin
	Disk      Disk
}

// Routes registers the group.
func (h Overview) Routes(r *Router) {
	r.Auditor.GET("/admin", h.show)
	r.Admin.POST("/admin/pauses", h.start)
	r.Admin.POST("/admin/pauses/end", h.end)
	r.Auditor.GET("/api/pauses", func(c echo.Context) error { return h.list(c, http.StatusOK) })
	r.Admin.POST("/api/pauses", h.start)
	r.Admin.DELETE("/api/pauses", h.end)
	r.furnish(furnisher{h.banners, func(context.Context) signals {
		return signals{h.Pauses.Next(), h.Policy.Changes()}
	}})
}

func (h Overview) banners(ctx context.Context, shell *views.Shell) error {
	shell.DryRun = h.Policy.Current().DryRun()
	pauses, err := h.pauses(ctx, shell.Person)
	shell.Pauses = each(pauses, func(p views.Pause) string { return p.Says })
	return err
}

// pauses words those that touch the viewer; an administrator sees them all.
func (h Overview) pauses(ctx context.Context, viewer db.Person) (pauses []views.Pause, err error) {
	for _, p := range h.Pauses.List() {
		what, whom := "All work", ""
		if p.PersonID == viewer.ID {
			whom = " for you"
		} else if p.PersonID != "" {
			if !views.Oversees(ctx) {
				continue
			}
			other, err := h.Store.PersonGet(ctx, p.PersonID)
			if err != nil {
				return nil, err
			}
			whom = " for " + other.Email
		}
		if p.CoworkerID != "" {
			coworker, err := h.Roster.Get(ctx, viewer.ID, p.CoworkerID)
			if err != nil && !views.Oversees(ctx) {
				continue
			}
			what = cmp.Or(coworker.Name, p.CoworkerID)
		}
		pauses = append(pauses, views.Pause{Pause: p, Says: what + whom + " is paused."})
	}
	return pauses, nil
}

func (h Overview) show(c echo.Context) (err error) {
	o := views.Standing{DryRun: h.Policy.Current().DryRun(), Isolation: h.Computers.Isolation()}
	if o.Pauses, err = h.pauses(ctx(c), person(c)); err != nil {
		return err
	}
	if o.Coworkers, err = h.Roster.List(ctx(c), person(c).ID); err != nil {
		return err
	}
	// A model setting that cannot be read must not hide the stop buttons.
	if setting, err := h.Models.Current(ctx(c)); err == nil && setting.Ready {
		o.Model = setting.Model
	}
	o.Disk = h.Disk.use(ctx(c), h.Store, h.Computers)
	return page(c, http.StatusOK, views.Page{Title: "Overview", Narrow: true}, views.Overview(o))
}

// pauseOf reads a pause from the query, the form or the JSON. An empty scope means
// everything, so a misspelt field is refused and not passed over.
func pauseOf(c echo.Context) (scope pause.Scope, reason string, err error) {
	in := map[string]string{}
	if isAPI(c) {
		err = readJSON(c, &in)
	}
	for _, values := range []url.Values{c.QueryParams(), c.Request().PostForm} {
		for name := range values {
			in[name] = values.Get(name)
		}
	}
	for name := range in {
		if !slices.Contains([]string{"bot", "person", "reason"}, name) {
			err = fault.New(fault.Invalid, "A pause takes bot, person and reason, not %.40q.", name)
		}
	}
	return pause.Scope{Coworker: in["bot"], Person: in["person"]}, in["reason"], err
}

func (h Overview) start(c echo.Context) error {
	scope, reason, err := pauseOf(c)
	if err != nil {
		return err
	}
	if err := h.Pauses.Start(ctx(c), person(c).ID, scope, reason); err != nil {
		return err
	}
	if isAPI(c) {
		return h.list(c, http.StatusCreated)
	}
	return redirect(c, "/admin", "")
}

func (h Overview) end(c echo.Context) error {
	scope, _, err := pauseOf(c)
	if err != nil {
		return err
	}
	if err := h.Pauses.End(ctx(c), person(c).ID, scope); err != nil {
		return err
	}
	return done(c, "/admin", "The pause is lifted.")
}

func (h Overview) list(c echo.Context, status int) error {
	return c.JSON(status, echo.Map{"pauses": each(h.Pauses.List(), func(p db.Pause) echo.Map {
		return echo.Map{"bot": p.CoworkerID, "person": p.PersonID, "reason": p.Reason, "startedBy": p.StartedBy, "startedAt": p.StartedAt}
	})})
}
