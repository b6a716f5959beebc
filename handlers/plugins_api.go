package handlers

import (
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/tools/connectors"
)

func pluginJSON(server *connectors.Server) echo.Map {
	return echo.Map{"id": server.ID, "title": server.Title, "host": server.Host(), "auth": server.Auth, "checkedAt": server.CheckedAt, "problem": server.Problem,
		"tools": each(server.Tools, func(tool *connectors.Tool) echo.Map {
			return echo.Map{"name": tool.Name, "offeredAs": tool.Offered, "definition": tool.Definition, "digest": tool.Digest, "effect": tool.Effect, "withdrawn": tool.Withdrawn,
				"grants": each(tool.Grants, func(grant db.McpGrant) echo.Map { return echo.Map{"bot": grant.BotID, "lapsed": !tool.Holds(grant)} })}
		})}
}

func (h Plugins) listByAPI(c echo.Context) error {
	return c.JSON(http.StatusOK, echo.Map{"plugins": each(h.MCP.Servers(), pluginJSON)})
}

func (h Plugins) addByAPI(c echo.Context) error {
	var draft connectors.Draft
	if err := readJSON(c, &draft); err != nil {
		return err
	}
	server, err := h.MCP.Add(ctx(c), person(c).ID, draft)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, pluginJSON(server))
}

func (h Plugins) refreshByAPI(c echo.Context, server *connectors.Server) error {
	if err := h.MCP.Refresh(ctx(c), person(c).ID, server.ID); err != nil {
		return err
	}
	return h.with(func(c echo.Context, server *connectors.Server) error {
		return c.JSON(http.StatusOK, pluginJSON(server))
	})(c)
}

// pluginToolInput may name the definition that is meant. Otherwise it is the current one.
type pluginToolInput struct{ Digest, Effect string }

func (h Plugins) effectByAPI(c echo.Context, tool *connectors.Tool) error {
	var in pluginToolInput
	if err := readJSON(c, &in); err != nil {
		return err
	}
	return noContent(c, h.MCP.SetEffect(ctx(c), person(c).ID, tool.Server, cmp.Or(in.Digest, tool.Digest), in.Effect))
}

func (h Plugins) grantByAPI(c echo.Context, tool *connectors.Tool) error {
	var in pluginToolInput
	if err := readJSON(c, &in); err != nil {
		return err
	}
	return noContent(c, h.setGrants(c, tool.Server, c.Param("bot"), []string{cmp.Or(in.Digest, tool.Digest)}, nil))
}

func (h Plugins) revokeByAPI(c echo.Context, tool *connectors.Tool) error {
	return noContent(c, h.setGrants(c, tool.Server, c.Param("bot"), nil, []string{tool.Name}))
}

func noContent(c echo.Context, unless error) error {
	if unless != nil {
		return unless
	}
	return c.NoContent(http.StatusNoContent)
}
