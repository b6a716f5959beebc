package chat

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/desktop"
	"openbot/handlers"
)

// Wheel serves a person who drives a coworker's browser.
type Wheel struct {
	handlers.Callers
	Wheels *desktop.Wheels
	Inputs *desktop.Inputs
}

// Routes registers the group.
func (h Wheel) Routes(r *handlers.Router) {
	r.SignedIn.POST("/channel/:channel/control", h.WithCaller(h.setHolder))
	r.SignedIn.POST("/channel/:channel/input", h.WithCaller(h.Drive))
	r.SignedIn.Limit(desktop.MaxFile).POST("/channel/:channel/pick", h.WithCaller(h.Pick))
}

func (h Wheel) setHolder(c echo.Context, caller calls.Caller) error {
	if err := h.Wheels.SetHolder(ctx(c), caller, c.FormValue("holder")); err != nil {
		return err
	}
	return handlers.Done(c, handlers.ChannelPath(c)+"?tab=screen", "")
}

// Drive passes on the keys and clicks of the person who has the wheel.
func (h Wheel) Drive(c echo.Context, caller calls.Caller) error {
	var in struct{ Inputs []desktop.Input }
	if err := handlers.ReadJSON(c, &in); err != nil {
		return err
	}
	if err := h.Inputs.Drive(ctx(c), caller, in.Inputs); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

// Pick takes one file, as the whole body, for a file picker that the driver has opened.
func (h Wheel) Pick(c echo.Context, caller calls.Caller) error {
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
