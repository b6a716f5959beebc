package settings

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"openbot/gateway/coworkers/chatapps"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/routines"
	"openbot/gateway/coworkers/routines/schedule"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/settings"
)

// Routines serves a person's routines.
type Routines struct {
	Routines *routines.Service
	Roster   *roster.Roster
	ChatApps *chatapps.Service
	// PublicURL starts the address of each webhook.
	PublicURL string
}

const routinesPath = "/routines"

// Routes registers the group.
func (h Routines) Routes(r *handlers.Router) {
	r.SignedIn.GET(routinesPath, h.list)
	r.SignedIn.GET("/routines/live", h.liveList)
	r.SignedIn.GET("/routines/new", h.blank)
	r.SignedIn.GET("/routines/preview", h.previewSchedule)
	r.SignedIn.POST(routinesPath, h.save)
	r.SignedIn.GET("/routines/:id", h.with(func(c echo.Context, r routines.Routine) error { return h.show(c, r, "") }))
	r.SignedIn.GET("/routines/:id/live", h.with(h.liveOne))
	r.SignedIn.GET("/routines/:id/edit", h.with(h.edit))
	r.SignedIn.POST("/routines/:id", h.with(func(c echo.Context, _ routines.Routine) error { return h.save(c) }))
	r.SignedIn.POST("/routines/:id/run", h.run)
	r.SignedIn.POST("/routines/:id/pause", h.enable(false, "The routine is paused."))
	r.SignedIn.POST("/routines/:id/resume", h.enable(true, "The routine is on."))
	r.SignedIn.POST("/routines/:id/delete", h.delete)
	r.SignedIn.POST("/routines/:id/delivery", h.with(h.setDelivery))
	r.SignedIn.POST("/routines/:id/webhook", h.setWebhook)
	r.SignedIn.POST("/routines/:id/webhook/delete", h.removeWebhook)
	r.SignedIn.POST("/routines/:id/mail", h.takeMail(true, "The routine has an address."))
	r.SignedIn.POST("/routines/:id/mail/delete", h.takeMail(false, "The routine takes no more mail."))
}

// with makes a handler of one that needs the route's routine.
func (h Routines) with(handle func(echo.Context, routines.Routine) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		r, err := h.Routines.Get(ctx(c), person(c).ID, c.Param("id"))
		if err != nil {
			return err
		}
		return handle(c, r)
	}
}

func routinePath(c echo.Context) string { return routinesPath + "/" + c.Param("id") }

func (h Routines) overview(ctx context.Context) (list pages.RoutineList, err error) {
	if list.Routines, err = h.Routines.List(ctx, views.Viewer(ctx).ID); err != nil {
		return list, err
	}
	ids := handlers.Map(list.Routines, func(r routines.Routine) string { return r.CoworkerID })
	list.Coworkers, err = h.Roster.ListByID(ctx, views.Viewer(ctx).ID, ids...)
	return list, err
}

func (h Routines) list(c echo.Context) error {
	list, err := h.overview(ctx(c))
	if err != nil {
		return err
	}
	frame := views.Page{Title: "Routines", Narrow: true, Live: "/routines/live"}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.Routines(list))
}

func (h Routines) detail(ctx context.Context, id string, before int64) (d pages.RoutineDetail, err error) {
	if d.Routine, err = h.Routines.Get(ctx, views.Viewer(ctx).ID, id); err != nil {
		return d, err
	}
	if d.History, d.Older, err = h.Routines.History(ctx, d.Routine, before); err == nil {
		d.Coworkers, err = h.Roster.ListByID(ctx, views.Viewer(ctx).ID, d.CoworkerID)
	}
	return d, err
}

func (h Routines) show(c echo.Context, r routines.Routine, secret string) error {
	before, _ := strconv.ParseInt(c.QueryParam("before"), 10, 64)
	d, err := h.detail(ctx(c), r.ID, before)
	if err != nil {
		return err
	}
	if d.Mailbox, err = h.mailbox(c); err != nil {
		return err
	}
	if d.Destinations, err = h.ChatApps.Destinations(ctx(c), r.PersonID, r.ID); err != nil {
		return err
	}
	p := views.Page{Title: r.Title(), Narrow: true}
	if before == 0 {
		p.Live = routinePath(c) + "/live"
	}
	return handlers.RenderPage(c, http.StatusOK, p, pages.Routine(d, routines.WebhookURL(h.PublicURL, r.ID), secret))
}

func (h Routines) setDelivery(c echo.Context, r routines.Routine) error {
	if err := h.ChatApps.SetDestination(ctx(c), r.PersonID, r.ID, c.FormValue("destination")); err != nil {
		return err
	}
	return handlers.Redirect(c, routinePath(c), "That holds from the next run on.")
}

func (h Routines) liveList(c echo.Context) error {
	return h.live(c, func(ctx context.Context) (templ.Component, error) {
		list, err := h.overview(ctx)
		return pages.RoutinesUpdate(list), err
	})
}

func (h Routines) liveOne(c echo.Context, r routines.Routine) error {
	return h.live(c, func(ctx context.Context) (templ.Component, error) {
		d, err := h.detail(ctx, r.ID, 0)
		return pages.RoutineUpdate(d), err
	})
}

func (h Routines) live(c echo.Context, draw func(context.Context) (templ.Component, error)) error {
	changes, cancel := h.Routines.Changes(person(c).ID)
	defer cancel()
	return handlers.ServeRedrawn(c, changes, draw)
}

func (h Routines) blank(c echo.Context) error {
	return h.form(c, http.StatusOK, pages.RoutineForm{Zone: person(c).TimeZone})
}

func (h Routines) edit(c echo.Context, r routines.Routine) error {
	return h.form(c, http.StatusOK, pages.RoutineForm{
		ID: r.ID, Coworker: r.CoworkerID, Channel: r.ChannelID, Instruction: r.Instruction,
		Schedule: r.Schedule.String(), Zone: r.TimeZone, CatchUp: r.CatchUp,
		Version: r.Version(),
	})
}

func (h Routines) form(c echo.Context, status int, form pages.RoutineForm) (err error) {
	if form.Coworkers, err = h.Roster.ListForPicker(ctx(c), person(c).ID); err != nil {
		return err
	}
	if form.Destinations, err = h.Routines.Destinations(ctx(c), person(c).ID); err != nil {
		return err
	}
	form.Preview = parseSchedule(form.Schedule, form.Zone)
	frame := views.Page{Title: form.Title(), Narrow: true, Scripts: []string{"routines.js"}}
	return handlers.RenderPage(c, status, frame, pages.RoutineEditor(form))
}

func (h Routines) previewSchedule(c echo.Context) error {
	parsed := parseSchedule(c.QueryParam("schedule"), c.QueryParam("zone"))
	return handlers.RenderFragment(c, http.StatusOK, pages.SchedulePreview(parsed))
}

func parseSchedule(text, zone string) pages.ParsedSchedule {
	if strings.TrimSpace(text) == "" {
		return pages.ParsedSchedule{}
	}
	when, err := schedule.Parse(text, zone)
	if err != nil {
		return pages.ParsedSchedule{Problem: err.Error()}
	}
	return pages.ParsedSchedule{Schedule: when, Upcoming: when.Upcoming(time.Now(), 3)}
}

func (h Routines) save(c echo.Context) error {
	f := pages.RoutineForm{ID: c.Param("id"), Instruction: c.FormValue("instruction"),
		Schedule: c.FormValue("schedule"),
		Zone:     c.FormValue("zone"), CatchUp: c.FormValue("catchUp") != ""}
	f.Coworker, f.Channel, _ = strings.Cut(c.FormValue("place"), "/")
	f.Zone = cmp.Or(f.Zone, person(c).TimeZone)
	edit := routines.Edit{
		ID: f.ID, Coworker: f.Coworker, Channel: &f.Channel, Instruction: &f.Instruction, Schedule: &f.Schedule,
		Zone:    &f.Zone,
		CatchUp: &f.CatchUp, Version: c.FormValue("version"),
	}
	r, err := h.Routines.Save(ctx(c), person(c).ID, edit)
	if err != nil {
		if stored, err := h.Routines.Get(ctx(c), person(c).ID, f.ID); err == nil {
			f.Changes = edit.Merge(stored)
		}
		f.Version = edit.Version
		status, problem := handlers.Explain(c, err)
		f.Problem = problem
		return h.form(c, status, f)
	}
	return handlers.Redirect(c, routinesPath+"/"+r.ID, "The routine is saved.")
}

func (h Routines) run(c echo.Context) error {
	if _, err := h.Routines.RunNow(ctx(c), person(c).ID, c.Param("id")); err != nil {
		return err
	}
	return handlers.Done(c, routinePath(c), "The routine has started.")
}

func (h Routines) enable(on bool, notice string) echo.HandlerFunc {
	return func(c echo.Context) error {
		if _, err := h.Routines.Save(ctx(c), person(c).ID, routines.Edit{ID: c.Param("id"), Enabled: &on}); err != nil {
			return err
		}
		return handlers.Done(c, routinePath(c), notice)
	}
}

func (h Routines) delete(c echo.Context) error {
	if err := h.Routines.Delete(ctx(c), person(c).ID, c.Param("id")); err != nil {
		return err
	}
	return handlers.Done(c, routinesPath, "The routine is deleted.")
}

func (h Routines) setWebhook(c echo.Context) error {
	secret, err := h.Routines.SetWebhook(ctx(c), person(c).ID, c.Param("id"))
	if err != nil {
		return err
	}
	return h.with(func(c echo.Context, r routines.Routine) error { return h.show(c, r, secret) })(c)
}

func (h Routines) removeWebhook(c echo.Context) error {
	if err := h.Routines.RemoveWebhook(ctx(c), person(c).ID, c.Param("id")); err != nil {
		return err
	}
	return handlers.Done(c, routinePath(c), "The webhook is removed.")
}
