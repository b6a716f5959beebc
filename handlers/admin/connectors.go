package admin

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/egress"
	"openbot/gateway/people/accounts"
	"openbot/gateway/tools/connectors"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

// Connectors serves the connectors and their grants to administrators.
type Connectors struct {
	MCP      *connectors.Service
	Accounts *accounts.Service
	Roster   *roster.Roster
	Guard    *egress.Guard
}

// Routes registers the group.
func (h Connectors) Routes(r *handlers.Router) {
	r.Auditor.GET("/admin/plugins", h.list)
	r.Admin.GET("/admin/plugins/new", func(c echo.Context) error {
		return h.form(c, http.StatusOK, pages.ConnectorForm{Entry: connectors.EntryFor("")})
	})
	r.Admin.POST("/admin/plugins", h.add)
	r.Admin.GET("/admin/plugins/:key", h.show)
	r.Admin.POST("/admin/plugins/:key/access", h.with(h.setAccess))
	r.Admin.POST("/admin/plugins/:key/address", h.with(h.setAddress))
	r.Admin.POST("/admin/plugins/:key/refresh", h.with(h.refresh))
	r.Admin.POST("/admin/plugins/:key/remove", h.with(h.remove))
	r.Admin.POST("/admin/plugins/:key/grants", h.with(h.saveGrants))
	r.Admin.GET("/admin/plugins/:key/tools/:name", h.withTool(h.showTool))
	r.Admin.POST("/admin/plugins/:key/tools/:name/grant", h.withTool(h.grant))
	r.Admin.POST("/admin/plugins/:key/tools/:name/effect", h.withTool(h.setEffect))
}

func (h Connectors) with(handle func(echo.Context, *connectors.Server) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		server, err := h.MCP.Server(c.Param("key"))
		if err != nil {
			return err
		}
		return handle(c, server)
	}
}

func (h Connectors) list(c echo.Context) error {
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: "Connectors"}, pages.Connectors(h.MCP.Servers()))
}

// show is a server's page, or the form that adds it if it is only in the catalogue.
func (h Connectors) show(c echo.Context) error {
	server, err := h.MCP.Server(c.Param("key"))
	if err == nil {
		return h.server(c, http.StatusOK, pages.ConnectorPage{Server: server})
	}
	entry := connectors.EntryFor(c.Param("key"))
	if entry.Custom() {
		return err
	}
	return h.form(c, http.StatusOK, pages.ConnectorForm{Entry: entry, Draft: connectors.Draft{URL: entry.URL}})
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func (h Connectors) server(c echo.Context, status int, p pages.ConnectorPage) (err error) {
	p.RedirectURL = h.Accounts.RedirectURL()
	p.Chosen = c.QueryParam("bot")
	if p.Coworkers, err = h.Roster.List(ctx(c), person(c).ID); err != nil {
		return err
	}
	if p.Account, err = h.Accounts.Get(ctx(c), person(c).ID, p.ID); err != nil && fault.CodeOf(err) != fault.NotFound {
		return err
	}
	if p.FormProblem != "" {
		p.Endpoints = connectorAccess(c).Endpoints
	} else if p.Endpoints, err = h.Accounts.Endpoints(ctx(c), p.ID); err != nil {
		return err
	}
	if address, err := url.Parse(p.URL); err == nil && p.Problem != "" {
		port := cmp.Or(address.Port(), defaultPorts[address.Scheme])
		p.AllowHost = handlers.AllowableHost(h.Guard.Check(ctx(c), egress.Caller{},
			net.JoinHostPort(address.Hostname(), port)))
	}
	return handlers.RenderPage(c, status, views.Page{Title: p.Title}, pages.Connector(p))
}

func (h Connectors) form(c echo.Context, status int, form pages.ConnectorForm) error {
	form.RedirectURL = h.Accounts.RedirectURL()
	return handlers.RenderPage(c, status, views.Page{Title: "Add a connector", Narrow: true}, pages.ConnectorNew(form))
}

func connectorAccess(c echo.Context) connectors.Access {
	return connectors.Access{
		Token: c.FormValue("token"), ClientID: c.FormValue("clientId"), ClientSecret: c.FormValue("clientSecret"),
		Endpoints: accounts.Endpoints{
			AuthURL: c.FormValue("authorizationUrl"), TokenURL: c.FormValue("tokenUrl"), Scopes: c.FormValue("scopes"),
		},
	}
}

func (h Connectors) add(c echo.Context) error {
	draft := connectors.Draft{
		ID: c.FormValue("id"), Title: c.FormValue("title"), URL: c.FormValue("url"), Auth: c.FormValue("auth"),
		Access: connectorAccess(c),
	}
	server, err := h.MCP.Add(ctx(c), person(c).ID, draft)
	if err != nil {
		status, problem := handlers.Explain(c, err)
		return h.form(c, status, pages.ConnectorForm{
			Entry: connectors.EntryFor(c.FormValue("entry")), Draft: draft, Problem: problem,
			AllowHost: handlers.AllowableHost(err),
		})
	}
	return handlers.Redirect(c, views.ConnectorPath(server),
		server.Title+" is added. No coworker has its tools until you grant them.")
}

func (h Connectors) setAccess(c echo.Context, server *connectors.Server) error {
	if _, err := h.MCP.SetAccess(ctx(c), person(c).ID, server.ID, connectorAccess(c)); err != nil {
		status, problem := handlers.Explain(c, err)
		return h.server(c, status, pages.ConnectorPage{Server: server, FormProblem: problem})
	}
	return handlers.Redirect(c, views.ConnectorPath(server), "Saved. It is used from the next call on.")
}

func (h Connectors) setAddress(c echo.Context, server *connectors.Server) error {
	_, err := h.MCP.SetAddress(ctx(c), person(c).ID, server.ID, c.FormValue("url"), c.FormValue("token"))
	if err != nil {
		return err
	}
	return handlers.Redirect(c, views.ConnectorPath(server), "The address is saved.")
}

func (h Connectors) refresh(c echo.Context, server *connectors.Server) error {
	err := h.MCP.Refresh(ctx(c), person(c).ID, server.ID)
	switch {
	case err == nil:
		return handlers.Redirect(c, views.ConnectorPath(server), "The tools are up to date.")
	case errors.Is(err, accounts.ErrNotConnected):
		return handlers.Redirect(c, views.AccountPath(server.ID), "")
	case fault.CodeOf(err) == fault.Unavailable:
		return handlers.Redirect(c, views.ConnectorPath(server), "") // The page says why.
	}
	return err
}

func (h Connectors) remove(c echo.Context, server *connectors.Server) error {
	if err := h.MCP.Remove(ctx(c), person(c).ID, server.ID); err != nil {
		return err
	}
	return handlers.Done(c, "/admin/plugins", server.Title+" is removed.")
}
