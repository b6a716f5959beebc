package settings

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/coworkers/roster"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/settings"
)

func (h Coworkers) blank(c echo.Context) error {
	return h.form(c, pages.CoworkerForm{Draft: roster.Draft{Type: roster.BuiltIn}}, nil)
}

func (h Coworkers) edit(c echo.Context, coworker db.Coworker) error {
	if err := roster.Editable(person(c), coworker); err != nil {
		return err
	}
	draft, err := h.Editor.DraftOf(ctx(c), person(c), coworker)
	if err != nil {
		return err
	}
	return h.form(c, pages.CoworkerForm{Coworker: coworker, Draft: draft}, nil)
}

// form shows the form, with the problem that it had, if any.
func (h Coworkers) form(c echo.Context, f pages.CoworkerForm, problem error) error {
	status := http.StatusOK
	if problem != nil {
		status, f.Problem = handlers.Explain(c, problem)
		f.AllowHost = handlers.AllowableHost(problem)
	}
	if key := f.Auth.Key(); key != "" {
		f.SealedKey = h.Editor.SealTyped(person(c), key)
	}
	f.ForgetKey = f.Auth != nil && f.SealedKey == ""
	setting, err := h.Models.Current(ctx(c))
	if err != nil {
		return err
	}
	owner := person(c).ID
	if f.Coworker.OwnerID != nil {
		owner = *f.Coworker.OwnerID
	}
	if f.Offered, err = h.Skills.List(ctx(c), owner); err != nil {
		return err
	}
	if owner != person(c).ID {
		f.Offered = slices.DeleteFunc(f.Offered, func(s db.SkillListRow) bool {
			return s.OwnerID != nil &&
				!slices.Contains(f.Skills, s.Slug)
		})
	}
	f.DefaultModel = setting.Model
	f.Managed = h.Editor.ManagedURL != ""
	f.Families = h.Editor.Gateway.Families()
	return handlers.RenderPage(c, status, views.Page{Title: "Coworker", Narrow: true}, pages.CoworkerEditor(f))
}

// read fills in a draft from the form.
func (h Coworkers) read(c echo.Context, d roster.Draft) (roster.Draft, error) {
	form := c.Request().PostForm
	d = roster.Draft{
		Name: form.Get("name"), Title: form.Get("title"), RoleDescription: form.Get("role"),
		SystemPrompt: form.Get("instructions"),
		Visibility:   form.Get("visibility"), Computer: form.Get("computer"), Type: form.Get("type"),
		Model: form.Get("model"), Skills: form["skills"],
		AuthHeader: cmp.Or(form.Get("header"), d.AuthHeader), Version: form.Get("version"),
	}
	if d.Type == roster.Remote {
		d.Endpoint = form.Get("endpoint")
		key, err := h.typedKey(c)
		if err != nil {
			return d, err
		}
		if key != "" || form.Has("forget") {
			d.Auth = &roster.Auth{Header: d.AuthHeader, Value: &key}
		}
	}
	for _, family := range h.Editor.Gateway.Families() {
		if !slices.Contains(form["tools"], family.Name) {
			d.Withheld = append(d.Withheld, family.Name)
		}
	}
	return d, nil
}

// typedKey is the key in the form, or else the one that it held when it last came back.
func (h Coworkers) typedKey(c echo.Context) (string, error) {
	form := c.Request().PostForm
	if form.Get("key") != "" || form.Get("sealedKey") == "" || form.Has("forget") {
		return form.Get("key"), nil
	}
	return h.Editor.OpenTyped(person(c), form.Get("sealedKey"))
}

func (h Coworkers) create(c echo.Context) error {
	d, err := h.read(c, roster.Draft{})
	if err != nil {
		return err
	}
	coworker, err := h.Editor.Create(ctx(c), person(c), d)
	if err != nil {
		return h.form(c, pages.CoworkerForm{Draft: d}, err)
	}
	return handlers.Redirect(c, "/bots/"+coworker.ID, coworker.Name+" has joined your coworkers.")
}

func (h Coworkers) update(c echo.Context, coworker db.Coworker) error {
	if err := roster.Editable(person(c), coworker); err != nil {
		return err
	}
	stored, err := h.Editor.DraftOf(ctx(c), person(c), coworker)
	if err != nil {
		return err
	}
	d, err := h.read(c, stored)
	if err != nil {
		return err
	}
	saved, err := h.Editor.Update(ctx(c), person(c), coworker, d)
	if err != nil {
		changes := d.Merge(stored)
		return h.form(c, pages.CoworkerForm{Coworker: coworker, Draft: d, Changes: changes}, err)
	}
	return handlers.Redirect(c, "/bots/"+saved.ID, "Saved.")
}

// stored returns the coworker, if one is named, whose stored key a connection test may use.
func (h Coworkers) stored(c echo.Context, id string) (db.Coworker, error) {
	if id == "" {
		return db.Coworker{}, nil
	}
	return h.Editor.GetEditable(ctx(c), person(c), id)
}

func (h Coworkers) test(c echo.Context) error {
	coworker, err := h.stored(c, c.FormValue("id"))
	if err != nil {
		return err
	}
	d, err := h.read(c, roster.Draft{})
	if err != nil {
		return err
	}
	var headers []roster.Auth
	if d.Auth != nil {
		headers = append(headers, *d.Auth)
	}
	tested := coworker
	if coworker.AuthHeader != "" {
		tested.AuthHeader = cmp.Or(strings.TrimSpace(d.AuthHeader), coworker.AuthHeader)
	}
	trial := h.Editor.Test(ctx(c), person(c), tested, d.Endpoint, headers...)
	if handlers.IsHTMX(c) {
		return handlers.RenderFragment(c, http.StatusOK, pages.TrialResult(trial))
	}
	return h.form(c, pages.CoworkerForm{Coworker: coworker, Draft: d, Trial: &trial}, nil)
}
