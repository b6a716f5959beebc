package handlers

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/people/directory"
	"openbot/views"
)

const (
	peoplePath    = "/admin/people"
	peoplePerPage = 50
)

// People serves who may come in, and in which role.
type People struct {
	Directory *directory.Directory
	PublicURL string
}

// Routes registers the group.
func (h People) Routes(r *Router) {
	r.Auditor.GET(peoplePath, func(c echo.Context) error { return h.show(c, http.StatusOK, views.PeoplePage{}) })
	r.Auditor.GET("/api"+peoplePath, h.list)
	for _, path := range []string{peoplePath, "/api" + peoplePath} {
		r.Admin.POST(path, h.invite)
		r.Admin.POST(path+"/:person/role", h.setRole)
		r.Admin.POST(path+"/:person/remove", h.alter(h.Directory.Remove, " is removed."))
		r.Admin.POST(path+"/:person/restore", h.alter(h.Directory.Restore, " can sign in again."))
		r.Admin.POST(path+"/:person/uninvite", h.uninvite)
	}
	r.Admin.POST("/admin/allowed-domains", h.allow)
	r.Admin.PUT("/api/admin/allowed-domains", h.allow)
}

// fill reads the page of people that the query asks for, and the allowed domains.
func (h People) fill(c echo.Context, p *views.PeoplePage) (err error) {
	p.Search = strings.TrimSpace(c.QueryParam("q"))
	if p.People, err = h.Directory.Store.PeopleList(ctx(c), db.PeopleListParams{Search: p.Search, After: c.QueryParam("cursor"), Most: peoplePerPage + 1}); err != nil {
		return err
	}
	if len(p.People) > peoplePerPage {
		p.People, p.Cursor = p.People[:peoplePerPage], p.People[peoplePerPage-1].Email
	}
	p.Domains, err = h.Directory.Store.DomainList(ctx(c))
	return err
}

func (h People) show(c echo.Context, status int, p views.PeoplePage) error {
	if err := h.fill(c, &p); err != nil {
		return err
	}
	p.Configured, p.HasProviders, p.PublicURL, p.Form = h.Directory.IsConfiguredAdmin, routerOf(c).config.Sessions.HasProviders(), h.PublicURL, c.Request().PostForm
	return page(c, status, views.Page{Title: "People"}, views.People(p))
}

func (h People) list(c echo.Context) error {
	var p views.PeoplePage
	if err := h.fill(c, &p); err != nil {
		return err
	}
	answer := echo.Map{"people": each(p.People, personJSON), "allowedDomains": listed(p.Domains)}
	if p.Cursor != "" {
		answer["nextCursor"] = p.Cursor
	}
	return c.JSON(http.StatusOK, answer)
}

type peopleInput struct {
	Email, Role string
	Domains     []string
}

func readPeopleInput(c echo.Context) (in peopleInput, err error) {
	if isAPI(c) {
		err = readJSON(c, &in)
		return in, err
	}
	return peopleInput{c.FormValue("email"), c.FormValue("role"), []string{c.FormValue("domains")}}, nil
}

func (h People) invite(c echo.Context) error {
	in, err := readPeopleInput(c)
	if err != nil {
		return err
	}
	emails, err := directory.Emails(in.Email)
	if err == nil && len(emails) == 0 {
		err = fault.New(fault.Invalid, "Give the email address of somebody to invite.")
	}
	var invited []db.Person
	if err == nil {
		invited, err = h.Directory.Invite(ctx(c), person(c).ID, emails, cmp.Or(in.Role, directory.User))
	}
	switch {
	case err != nil:
		return h.again(c, err)
	case isAPI(c):
		return c.JSON(http.StatusCreated, echo.Map{"people": each(invited, personJSON)})
	}
	return redirect(c, peoplePath, "Invited. Send them this address: "+h.PublicURL)
}

func (h People) allow(c echo.Context) error {
	in, err := readPeopleInput(c)
	if err != nil {
		return err
	}
	if in.Domains == nil {
		return fault.New(fault.Invalid, `Send "domains", a list that may be empty.`)
	}
	domains, err := directory.Domains(strings.Join(in.Domains, ","))
	if err == nil {
		err = h.Directory.AllowDomains(ctx(c), person(c).ID, domains)
	}
	if err != nil {
		return h.again(c, err)
	}
	return done(c, peoplePath, "The allowed domains are saved.")
}

// again shows a failed form with its input.
func (h People) again(c echo.Context, err error) error {
	if isAPI(c) {
		return err
	}
	status, problem := explain(c, err)
	return h.show(c, status, views.PeoplePage{Problem: problem})
}

func (h People) setRole(c echo.Context) error {
	in, err := readPeopleInput(c)
	if err != nil {
		return err
	}
	return h.alter(func(ctx context.Context, by, id string) (db.Person, error) {
		return h.Directory.SetRole(ctx, by, id, in.Role)
	}, " is now "+views.RoleWithArticle(in.Role)+".")(c)
}

func (h People) alter(change func(ctx context.Context, by, id string) (db.Person, error), outcome string) echo.HandlerFunc {
	return func(c echo.Context) error {
		changed, err := change(ctx(c), person(c).ID, c.Param("person"))
		switch {
		case err != nil:
			return err
		case isAPI(c):
			return c.JSON(http.StatusOK, personJSON(changed))
		}
		return redirect(c, peoplePath, changed.Email+outcome)
	}
}

func (h People) uninvite(c echo.Context) error {
	if err := h.Directory.Uninvite(ctx(c), person(c).ID, c.Param("person")); err != nil {
		return err
	}
	return done(c, peoplePath, "The invitation is withdrawn.")
}

func personJSON(p db.Person) echo.Map {
	return echo.Map{"id": p.ID, "email": p.Email, "name": p.Name, "role": p.Role, "groups": listed(p.Groups), "signedInAt": p.SignedInAt, "removedAt": p.RemovedAt}
}
