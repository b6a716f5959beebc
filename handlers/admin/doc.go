// Package admin serves the pages of
// administration: the rules, the audit log, connectors, sources, people and the rest of /admin.
package admin

import (
	"context"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/views"
)

func ctx(c echo.Context) context.Context { return c.Request().Context() }

// person returns who sent the request.
func person(c echo.Context) db.Person { return views.Viewer(ctx(c)) }
