package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/tools/computer"
)

// Wheel serves a person who drives a Bot's browser.
type Wheel struct {
	Callers
	Computers *computer.Service
}

// Routes registers the group.
func (h Wheel) Routes(r *Router) {
	r.SignedIn.POST("/channel/:channel/control", h.with(h.turnByForm))
	r.SignedIn.POST("/channel/:channel/input", h.with(h.drive))
	r.SignedIn.Limit(computer.MaxFile).POST("/channel/:channel/pick", h.with(h.pick))
	r.SignedIn.GET("/api/bots/:bot/control", h.with(h.control))
	r.SignedIn.POST("/api/bots/:bot/control", h.with(h.turnByAPI))
}

func (h Wheel) turn(c echo.Context, caller calls.Caller, holder string) error {
	switch holder {
	case "human":
		return h.Computers.Take(ctx(c), caller)
	case "bot":
		return h.Computers.Release(ctx(c), caller)
	}
	return fault.New(fault.Invalid, `The holder is "human" or "bot".`)
}

func (h Wheel) turnByForm(c echo.Context, caller calls.Caller) error {
	if err := h.turn(c, caller, c.FormValue("holder")); err != nil {
		return err
	}
	return done(c, channelPath(c)+"?tab=screen", "")
}

func (h Wheel) turnByAPI(c echo.Context, caller calls.Caller) error {
	var in struct{ Holder string }
	if err := readJSON(c, &in); err != nil {
		return err
	}
	if err := h.turn(c, caller, in.Holder); err != nil {
		return err
	}
	return h.control(c, caller)
}

func (h Wheel) control(c echo.Context, caller calls.Caller) error {
	return c.JSON(http.StatusOK, h.Computers.Control(caller))
}

func (h Wheel) drive(c echo.Context, caller calls.Caller) error {
	var in struct{ Inputs []computer.Input }
	if err := readJSON(c, &in); err != nil {
		return err
	}
	if err := h.Computers.Drive(ctx(c), caller, in.Inputs); err != nil {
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
	id, err := h.Computers.Stage(ctx(c), caller, c.QueryParam("name"), request.ContentLength, request.Body)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, echo.Map{"id": id})
}
