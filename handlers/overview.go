package handlers

import (
	"cmp"
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/db"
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

func (h Overview) start(c echo.Context) error {
	scope, reason, err := ReadPause(c, map[string]string{})
	if err != nil {
		return err
	}
	if err := h.Pauses.Start(ctx(c), person(c).ID, scope, reason); err != nil {
		return err
	}
	return redirect(c, "/admin", "")
}

func (h Overview) end(c echo.Context) error {
	scope, _, err := ReadPause(c, map[string]string{})
	if err != nil {
		return err
	}
	if err := h.Pauses.End(ctx(c), person(c).ID, scope); err != nil {
		return err
	}
	return done(c, "/admin", "The pause is lifted.")
}
