package admin

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/desktop"
	"openbot/gateway/pause"
	"openbot/gateway/policy"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

// Overview serves the administrator's first page, the pauses, and the banners of every page.
type Overview struct {
	Store     *db.Store
	Policy    *policy.Service
	Pauses    *pause.Service
	Roster    *roster.Roster
	Models    *builtin.Models
	Computers *desktop.Admin
	Disk      handlers.Disk
}

// Routes registers the group.
func (h Overview) Routes(r *handlers.Router) {
	r.Auditor.GET("/admin", h.show)
	r.Admin.POST("/admin/pauses", h.start)
	r.Admin.POST("/admin/pauses/end", h.end)
	r.AddToShell(handlers.ShellPart{Fill: h.banners, Changes: func(context.Context) handlers.Signals {
		return handlers.Signals{h.Pauses.Next(), h.Policy.Changes()}
	}})
}

func (h Overview) banners(ctx context.Context, shell *views.Shell) error {
	shell.DryRun = h.Policy.Current().DryRun()
	pauses, err := h.pauses(ctx, shell.Person)
	shell.Pauses = handlers.Map(pauses, func(p pages.Pause) string { return p.Says })
	return err
}

// pauses describes the pauses that affect the viewer. Administrators and auditors see them all.
func (h Overview) pauses(ctx context.Context, viewer db.Person) (pauses []pages.Pause, err error) {
	for _, p := range h.Pauses.List() {
		what, whom := "All work", ""
		if p.PersonID == viewer.ID {
			whom = " for you"
		} else if p.PersonID != "" {
			if !views.CanAudit(ctx) {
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
			if err != nil && !views.CanAudit(ctx) {
				continue
			}
			what = cmp.Or(coworker.Name, p.CoworkerID)
		}
		pauses = append(pauses, pages.Pause{Pause: p, Says: what + whom + " is paused."})
	}
	return pauses, nil
}

func (h Overview) show(c echo.Context) (err error) {
	o := pages.OverviewPage{DryRun: h.Policy.Current().DryRun(), Isolation: h.Computers.Isolation()}
	disk := make(chan pages.DiskUse, 1)
	go func(ctx context.Context) { disk <- diskUse(ctx, h.Disk, h.Store, h.Computers) }(ctx(c))
	if o.Pauses, err = h.pauses(ctx(c), person(c)); err != nil {
		return err
	}
	names, err := h.Store.CoworkerListNames(ctx(c), person(c).ID)
	if err != nil {
		return err
	}
	for _, coworker := range names {
		o.Coworkers = append(o.Coworkers, views.Option{Value: coworker.ID, Label: coworker.Name})
	}
	// A model setting that cannot be read must not hide the stop buttons.
	if setting, err := h.Models.Current(ctx(c)); err == nil && setting.Ready {
		o.Model = setting.Model
	}
	o.Disk = <-disk
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: "Overview", Narrow: true}, pages.Overview(o))
}

func (h Overview) start(c echo.Context) error {
	scope, reason, err := handlers.ReadPause(c, map[string]string{})
	if err != nil {
		return err
	}
	if err := h.Pauses.Start(ctx(c), person(c).ID, scope, reason); err != nil {
		return err
	}
	return handlers.Redirect(c, "/admin", "")
}

func (h Overview) end(c echo.Context) error {
	scope, _, err := handlers.ReadPause(c, map[string]string{})
	if err != nil {
		return err
	}
	if err := h.Pauses.End(ctx(c), person(c).ID, scope); err != nil {
		return err
	}
	return handlers.Done(c, "/admin", "The pause is lifted.")
}

// diskUse measures what can be measured at once, since it shares a page with the stop buttons.
func diskUse(ctx context.Context, d handlers.Disk, store *db.Store, computers *desktop.Admin) pages.DiskUse {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	use := pages.DiskUse{DiskLimits: d.Limits, Free: pages.Unmeasured, Computers: pages.Unmeasured}
	if free, err := d.Free(); err == nil {
		use.Free = free
	}
	var measuring sync.WaitGroup
	measuring.Go(func() {
		if sizes, err := store.DatabaseSizes(ctx); err == nil {
			use.Database = &sizes
		}
	})
	if bytes, err := computers.Disk(ctx); err == nil {
		use.Computers = bytes
	}
	measuring.Wait()
	return use
}
