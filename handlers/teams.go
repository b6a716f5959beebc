package handlers

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/coworkers/chatapps"
	"openbot/gateway/coworkers/chatapps/teams"
)

// Teams serves the messaging endpoint, to which the Bot Framework posts what people write in Teams.
type Teams struct{ ChatApps *chatapps.Service }

// teamsCaller is what a request's token has proved.
type teamsCaller struct {
	adapter    *teams.Adapter
	serviceURL string
}

const teamsCallerKey = "teams caller"

// Routes registers the group.
func (h Teams) Routes(r *Router) {
	r.Guarded("Bot Framework token", h.guard).POST(teams.Path, h.receive)
}

// guard answers a bad token with 401, where a page would lead to signing in.
func (h Teams) guard(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		err := h.verify(next)(c)
		if errors.Is(err, teams.ErrUnsigned) {
			return c.String(http.StatusUnauthorized, err.Error())
		}
		return err
	}
}

func (h Teams) verify(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		adapter, err := h.ChatApps.Adapter(ctx(c), teams.Name)
		if err != nil {
			return err
		}
		caller := teamsCaller{adapter: adapter.(*teams.Adapter)}
		if caller.serviceURL, err = caller.adapter.Verify(ctx(c), c.Request().Header.Get("Authorization")); err != nil {
			return err
		}
		c.Set(teamsCallerKey, caller)
		return next(c)
	}
}

func (h Teams) receive(c echo.Context) error {
	caller := c.Get(teamsCallerKey).(teamsCaller)
	inbox, err := h.ChatApps.Inbox(teams.Name)
	if err != nil {
		return err
	}
	if err := caller.adapter.Receive(ctx(c), inbox, caller.serviceURL, c.Request().Body); err != nil {
		return err
	}
	return c.NoContent(http.StatusOK)
}
