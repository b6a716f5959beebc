// Package settings serves the pages of
// what people set up for themselves: coworkers, skills, routines, playbooks and their own settings.
package settings

import (
	"context"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/views"
)

func ctx(c echo.Context) context.Context { return c.Request().Context() }

// person returns who sent the request.
func person(c echo.Context) db.Person { return views.Viewer(ctx(c)) }
