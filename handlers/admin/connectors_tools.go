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
	frame := views.Page{Title: tool.Name, Narrow: true}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.ConnectorTool(tool, coworkers))
}

// setGrants grants a coworker the tools with the digests, and revokes those with the names.
func (h Connectors) setGrants(
	c echo.Context, server *connectors.Server, coworkerID string, digests, names []string,
) error {
	coworker, err := h.Roster.Get(ctx(c), person(c).ID, coworkerID)
	if err != nil {
		return err
	}
	return h.MCP.SetGrants(ctx(c), person(c).ID, server, coworker, digests, names)
}

// saveGrants applies only what the administrator changed, so that it undoes nobody else's work.
func (h Connectors) saveGrants(c echo.Context, server *connectors.Server) error {
	form := c.Request().PostForm
	held := map[string]string{}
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
	return handlers.Redirect(c, views.ConnectorPath(server)+"?bot="+url.QueryEscape(form.Get("bot")),
		"The grants are saved.")
}

// grant grants the definition whose digest was pressed, or else revokes.
func (h Connectors) grant(c echo.Context, tool *connectors.Tool) error {
	grant := c.Request().PostForm["digest"]
	revoke := []string(nil)
	notice := "Granted."
	if len(grant) == 0 {
		revoke = []string{tool.Name}
		notice = "Revoked."
	}
	if err := h.setGrants(c, tool.Server, c.FormValue("bot"), grant, revoke); err != nil {
		return err
	}
	if tool.Withdrawn {
		return handlers.Redirect(c, views.ConnectorPath(tool.Server), notice)
	}
	return handlers.Redirect(c, pages.ConnectorToolPath(tool), notice)
}

func (h Connectors) setEffect(c echo.Context, tool *connectors.Tool) error {
	err := h.MCP.SetEffect(ctx(c), person(c).ID, tool.Server, c.FormValue("digest"), c.FormValue("effect"))
	if err != nil {
		return err
	}
	return handlers.Redirect(c, pages.ConnectorToolPath(tool), "Rules now see it as a "+c.FormValue("effect")+".")
}
