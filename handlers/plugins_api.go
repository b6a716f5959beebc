package handlers

import (
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/tools/connectors"
)

func connectorJSON(server *connectors.Server) echo.Map {
	return echo.Map{"id": server.ID, "title": server.Title, "host": server.Host(), "auth": server.Auth, "checkedAt": server.CheckedAt, "problem": server.Problem,
		"tools": each(server.Tools, func(tool *connectors.Tool) echo.Map {
			return echo.Map{"name": tool.Name, "offeredAs": tool.Offered, "definition": tool.Definition, "digest": tool.Digest, "effect": tool.Effect, "withdrawn": tool.Withdrawn,
				"grants": each(tool.Grants, func(grant db.McpGrant) echo.Map {
					return echo.Map{"bot": grant.CoworkerID, "lapsed": !tool.GrantInForce(grant)}
				})}
		})}
}

func (h Connectors) listByAPI(c echo.Context) error {
	return c.JSON(http.StatusOK, echo.Map{"plugins": each(h.MCP.Servers(), connectorJSON)})
}

func (h Connectors) addByAPI(c echo.Context) error {
	var draft connectors.Draft
	if err := readJSON(c, &draft); err != nil {
		return err
	}
	server, err := h.MCP.Add(ctx(c), person(c).ID, draft)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, connectorJSON(server))
}

func (h Connectors) refreshByAPI(c echo.Context, server *connectors.Server) error {
	if err := h.MCP.Refresh(ctx(c), person(c).ID, server.ID); err != nil {
		return err
	}
	return h.with(func(c echo.Context, server *connectors.Server) error {
		return c.JSON(http.StatusOK, connectorJSON(server))
	})(c)
}

// connectorToolInput may name the definition that is meant. Otherwise it is the current one.
type connectorToolInput struct{ Digest, Effect string }

func (h Connectors) effectByAPI(c echo.Context, tool *connectors.Tool) error {
	var in connectorToolInput
	if err := readJSON(c, &in); err != nil {
		return err
	}
	return noContent(c, h.MCP.SetEffect(ctx(c), person(c).ID, tool.Server, cmp.Or(in.Digest, tool.Digest), in.Effect))
}

func (h Connectors) grantByAPI(c echo.Context, tool *connectors.Tool) error {
	var in connectorToolInput
	if err := readJSON(c, &in); err != nil {
		return err
	}
	return noContent(c, h.setGrants(c, tool.Server, c.Param("bot"), []string{cmp.Or(in.Digest, tool.Digest)}, nil))
}

func (h Connectors) revokeByAPI(c echo.Context, tool *connectors.Tool) error {
	return noContent(c, h.setGrants(c, tool.Server, c.Param("bot"), nil, []string{tool.Name}))
}

func noContent(c echo.Context, unless error) error {
	if unless != nil {
		return unless
	}
	return c.NoContent(http.StatusNoContent)
}
