package admin

import (
	"context"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/people/directory"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

const peoplePath = "/admin/people"

// People serves who may come in, and in which role.
type People struct {
	Directory *directory.Directory
	PublicURL string
}

// Routes registers the group.
func (h People) Routes(r *handlers.Router) {
	r.Auditor.GET(peoplePath, h.show)
	r.Admin.POST(peoplePath, h.invite)
	r.Admin.POST(peoplePath+"/:person/role", h.setRole)
	r.Admin.POST(peoplePath+"/:person/remove", h.change(h.Directory.Remove, " is removed."))
	r.Admin.POST(peoplePath+"/:person/restore", h.change(h.Directory.Restore, " can sign in again."))
	r.Admin.POST(peoplePath+"/:person/uninvite", h.uninvite)
	r.Admin.POST("/admin/allowed-domains", h.allow)
}

func (h People) show(c echo.Context) (err error) {
	var p pages.PeoplePage
	p.Search = strings.TrimSpace(c.QueryParam("q"))
	if p.People, p.Cursor, err = h.Directory.List(ctx(c), p.Search, c.QueryParam("cursor")); err != nil {
		return err
	}
	if p.Domains, err = h.Directory.Store.DomainList(ctx(c)); err != nil {
		return err
	}
	p.Configured = h.Directory.IsConfiguredAdmin
	p.HasProviders = handlers.HasProviders(c)
	p.PublicURL = h.PublicURL
	p.HasProviderFor = func(email string) bool { return handlers.HasProviderFor(c, email) }
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: "People"}, pages.People(p))
}

func (h People) invite(c echo.Context) error {
	invited, err := h.Directory.InviteTyped(ctx(c), person(c).ID, c.FormValue("email"), c.FormValue("role"))
	if err != nil {
		return err
	}
	for _, who := range invited {
		if !handlers.HasProviderFor(c, who.Email) {
			return handlers.Redirect(c, peoplePath, "Added, but nobody at "+directory.DomainOf(who.Email)+
				" can sign in until it has an identity provider.")
		}
	}
	return handlers.Redirect(c, peoplePath, "Invited. Send them this address: "+h.PublicURL)
}

func (h People) allow(c echo.Context) error {
	domains, err := directory.Domains(c.FormValue("domains"))
	if err == nil {
		err = h.Directory.AllowDomains(ctx(c), person(c).ID, domains)
	}
	if err != nil {
		return err
	}
	return handlers.Done(c, peoplePath, "The allowed domains are saved.")
}

func (h People) setRole(c echo.Context) error {
	role := c.FormValue("role")
	return h.change(func(ctx context.Context, by, id string) (db.Person, error) {
		return h.Directory.SetRole(ctx, by, id, role)
	}, " is now "+views.RoleWithArticle(role)+".")(c)
}

func (h People) change(
	change func(ctx context.Context, by, id string) (db.Person, error), outcome string,
) echo.HandlerFunc {
	return func(c echo.Context) error {
		changed, err := change(ctx(c), person(c).ID, c.Param("person"))
		if err != nil {
			return err
		}
		return handlers.Redirect(c, peoplePath, changed.Email+outcome)
	}
}

func (h People) uninvite(c echo.Context) error {
	if err := h.Directory.Uninvite(ctx(c), person(c).ID, c.Param("person")); err != nil {
		return err
	}
	return handlers.Done(c, peoplePath, "The invitation is withdrawn.")
}
