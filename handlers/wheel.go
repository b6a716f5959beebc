package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/desktop"
)

// Wheel serves a person who drives a Bot's browser.
type Wheel struct {
	Callers
	Wheels *desktop.Wheels
	Inputs *desktop.Inputs
}

// Routes registers the group.
func (h Wheel) Routes(r *Router) {
	r.SignedIn.POST("/channel/:channel/control", h.with(h.turn))
	r.SignedIn.POST("/channel/:channel/input", h.with(h.drive))
	r.SignedIn.Limit(desktop.MaxFile).POST("/channel/:channel/pick", h.with(h.pick))
}

func (h Wheel) turn(c echo.Context, caller calls.Caller) error {
	if err := h.Wheels.SetHolder(ctx(c), caller, c.FormValue("holder")); err != nil {
		return err
	}
	return done(c, channelPath(c)+"?tab=screen", "")
}

func (h Wheel) drive(c echo.Context, caller calls.Caller) error {
	var in struct{ Inputs []desktop.Input }
	if err := ReadJSON(c, &in); err != nil {
		return err
	}
	if err := h.Inputs.Drive(ctx(c), caller, in.Inputs); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

// pick takes one file, as the whole body, for a file picker that the driver has opened.
func (h Wheel) pick(c echo.Context, caller calls.Caller) error {
	request := c.Request()
	if request.ContentLength < 0 {
		return fault.New(fault.Invalid, "A picked file needs a Content-Length.")
	}
	id, err := h.Inputs.Stage(ctx(c), caller, c.QueryParam("name"), request.ContentLength, request.Body)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, struct {
		ID string `json:"id"`
	}{id})
}
