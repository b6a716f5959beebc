package settings

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/calls"
	"openbot/gateway/desktop"
	"openbot/gateway/tools/playbooks"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/settings"
)

func (h Playbooks) editorRoutes(r *handlers.Router) {
	edit := func(c echo.Context, p playbooks.Playbook) error { return h.editor(c, p, "", nil) }
	r.SignedIn.GET("/playbooks/new", func(c echo.Context) error {
		return edit(c, playbooks.Playbook{Recipe: playbooks.Recipe{Steps: []playbooks.Step{{Do: "open"}}}})
	})
	r.SignedIn.GET("/playbooks/:playbook/edit", h.with(edit))
	r.SignedIn.POST("/playbooks", h.save)
	r.SignedIn.GET("/runs/:run/playbook", func(c echo.Context) error {
		p, err := h.Playbooks.FromTurn(ctx(c), person(c).ID, c.Param("run"))
		if err != nil {
			return err
		}
		return edit(c, p)
	})
	r.SignedIn.POST("/channel/:channel/recording", h.WithCaller(h.record))
	r.SignedIn.GET("/channel/:channel/recording", h.WithCaller(func(c echo.Context, caller calls.Caller) error {
		p, err := h.Playbooks.FromRecording(ctx(c), caller)
		if err != nil {
			return err
		}
		return h.editor(c, p, p.Coworker, nil)
	}))
}

// record starts, finishes or discards a recording at the wheel.
func (h Playbooks) record(c echo.Context, caller calls.Caller) (err error) {
	next := handlers.ChannelPath(c) + "?tab=screen"
	switch c.FormValue("do") {
	case "finish":
		err = h.Playbooks.Wheels.Release(ctx(c), caller)
		next = handlers.ChannelPath(c) + "/recording"
	case "discard":
		err = h.Playbooks.Recordings.Discard(ctx(c), caller)
	default:
		err = h.Playbooks.Recordings.Record(ctx(c), caller)
	}
	if err != nil {
		return err
	}
	return handlers.Redirect(c, next, "")
}

// editor shows a playbook's form. recorded is the coworker on whose computer a draft was recorded, if it was.
func (h Playbooks) editor(c echo.Context, p playbooks.Playbook, recorded string, failure error) (err error) {
	form := pages.PlaybookForm{Playbook: p, Recorded: recorded}
	status := http.StatusOK
	if failure != nil {
		status, form.Problem = handlers.Explain(c, failure)
		if stored, err := h.Playbooks.Get(ctx(c), person(c).ID, p.ID); err == nil {
			form.Changes = form.Merge(stored)
		}
	}
	form.Parameters = form.Used()
	if form.Coworkers, err = h.Roster.List(ctx(c), person(c).ID); err != nil {
		return err
	}
	frame := views.Page{Title: form.Title(), Narrow: true, Scripts: []string{"playbooks.js"}}
	return handlers.RenderPage(c, status, frame, pages.PlaybookEditor(form))
}

func (h Playbooks) save(c echo.Context) error {
	p := playbookIn(c)
	recorded := c.FormValue("recorded")
	if change := c.FormValue("change"); change != "" {
		p.Steps = rearranged(p.Steps, change)
		return h.editor(c, p, recorded, nil)
	}
	saved, err := h.Playbooks.Save(ctx(c), person(c).ID, p)
	if err != nil {
		return h.editor(c, p, recorded, err)
	}
	if coworker, err := h.Roster.Get(ctx(c), person(c).ID, recorded); err == nil {
		// it also runs out by itself
		_ = h.Playbooks.Recordings.Discard(ctx(c), calls.Caller{Coworker: coworker, Person: person(c)})
	}
	return handlers.Redirect(c, pages.PlaybookPath(saved), "The playbook is saved.")
}

func playbookIn(c echo.Context) playbooks.Playbook {
	form := c.Request().PostForm
	p := playbooks.Playbook{
		ID: form.Get("id"), Name: form.Get("title"), Coworker: form.Get("bot"), Version: form.Get("version"),
	}
	for i, do := range form["do"][:min(len(form["do"]), 2*playbooks.MaxSteps)] {
		get := func(name string) string { return form.Get(name + strconv.Itoa(i)) }
		p.Steps = append(p.Steps, playbooks.Step{Do: do, Value: handlers.FormText(get("value")), Spot: desktop.Spot{
			Role: strings.ToLower(strings.TrimSpace(get("role"))), Name: get("name"), Row: get("row"),
			Heading: get("heading"), Form: get("form"),
		}})
	}
	for _, name := range form["parameter"] {
		p.Parameters = append(p.Parameters, playbooks.Parameter{
			Name: name, Default: handlers.FormText(form.Get("default-" + name)),
		})
	}
	return p
}

// rearranged applies a button of the form, such as "remove 3".
func rearranged(steps []playbooks.Step, change string) []playbooks.Step {
	what, number, _ := strings.Cut(change, " ")
	i, err := strconv.Atoi(number)
	if err != nil || i < 0 || i > len(steps) {
		return steps
	}
	switch {
	case what == "add":
		return slices.Insert(steps, i, playbooks.Step{Do: "click"})
	case what == "remove" && i < len(steps):
		return slices.Delete(steps, i, i+1)
	case what == "up" && i > 0 && i < len(steps):
		steps[i-1], steps[i] = steps[i], steps[i-1]
	}
	return steps
}
