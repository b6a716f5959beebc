// Package chat serves the pages of
// conversations: the home page, channels, the inbox, and the screen and files beside them.
package chat

import (
	"context"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/views"
)

func ctx(c echo.Context) context.Context { return c.Request().Context() }

// person returns who sent the request.
func person(c echo.Context) db.Person { return views.Viewer(ctx(c)) }
