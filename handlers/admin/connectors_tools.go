package admin

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/gateway/tools/connectors"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

func (h Connectors) withTool(handle func(echo.Context, *connectors.Tool) error) echo.HandlerFunc {
	return h.with(func(c echo.Context, server *connectors.Server) error {
		tool, err := server.Tool(c.Param("name"))
		if err != nil {
			return err
		}
		return handle(c, tool)
	})
}

func (h Connectors) showTool(c echo.Context, tool *connectors.Tool) error {
	coworkers, err := h.Roster.List(ctx(c), person(c).ID)
	if err != nil {
		return err
	}
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: tool.Name, Narrow: true}, pages.ConnectorTool(tool, coworkers))
}

// setGrants grants a Bot the tools with the digests, and revokes those with the names.
func (h Connectors) setGrants(c echo.Context, server *connectors.Server, coworkerID string, digests, names []string) error {
	coworker, err := h.Roster.Get(ctx(c), person(c).ID, coworkerID)
	if err != nil {
		return err
	}
	return h.MCP.SetGrants(ctx(c), person(c).ID, server, coworker, digests, names)
}

// grantsByForm applies only what the administrator changed, so that it undoes nobody else's work.
func (h Connectors) grantsByForm(c echo.Context, server *connectors.Server) error {
	form, held := c.Request().PostForm, map[string]string{}
	for _, value := range form["held"] {
		digest, name, _ := strings.Cut(value, " ")
		held[digest] = name
	}
	var grant, revoke []string
	for _, digest := range form["tool"] {
		if _, had := held[digest]; !had {
			grant = append(grant, digest)
		}
		delete(held, digest)
	}
	for _, name := range held {
		revoke = append(revoke, name)
	}
	if err := h.setGrants(c, server, form.Get("bot"), grant, revoke); err != nil {
		return err
	}
	return handlers.Redirect(c, views.ConnectorPath(server)+"?bot="+url.QueryEscape(form.Get("bot")), "The grants are saved.")
}

// grantByForm grants the definition whose digest was pressed, or else revokes.
func (h Connectors) grantByForm(c echo.Context, tool *connectors.Tool) error {
	grant, revoke, notice := c.Request().PostForm["digest"], []string(nil), "Granted."
	if len(grant) == 0 {
		revoke, notice = []string{tool.Name}, "Revoked."
	}
	if err := h.setGrants(c, tool.Server, c.FormValue("bot"), grant, revoke); err != nil {
		return err
	}
	if tool.Withdrawn {
		return handlers.Redirect(c, views.ConnectorPath(tool.Server), notice)
	}
	return handlers.Redirect(c, pages.ConnectorToolPath(tool), notice)
}

func (h Connectors) effectByForm(c echo.Context, tool *connectors.Tool) error {
	if err := h.MCP.SetEffect(ctx(c), person(c).ID, tool.Server, c.FormValue("digest"), c.FormValue("effect")); err != nil {
		return err
	}
	return handlers.Redirect(c, pages.ConnectorToolPath(tool), "Rules now see it as a "+c.FormValue("effect")+".")
}
