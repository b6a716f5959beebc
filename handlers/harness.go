package handlers

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/calls"
	"openbot/gateway/coworkers/mcpserver"
	"openbot/gateway/desktop"
	"openbot/views"
)

// Harness serves each Bot's tools as an MCP server, and the screen of the thread in which they act.
type Harness struct {
	Wheel
	Screens  *desktop.Screens
	Endpoint *mcpserver.Endpoint
}

// Routes registers the group.
func (h Harness) Routes(r *Router) {
	r.SignedIn.Limit(mcpserver.MaxRequest).POST("/mcp/bots/:bot", h.with(h.serve))

	screen := views.HarnessPath + "/:bot"
	r.SignedIn.GET(views.HarnessPath, h.list)
	r.SignedIn.GET(screen, h.with(h.show))
	r.SignedIn.GET(screen+"/live", h.with(h.live))
	r.SignedIn.POST(screen+"/control", h.with(h.turnHere))
	r.SignedIn.POST(screen+"/input", h.with(h.drive))
	r.SignedIn.Limit(desktop.MaxFile).POST(screen+"/pick", h.with(h.pick))
}

func (h Harness) serve(c echo.Context, caller calls.Caller) error {
	h.Endpoint.Serve(c.Response(), c.Request(), caller)
	return nil
}

func (h Harness) list(c echo.Context) error {
	coworkers, err := h.Roster.ListForPicker(ctx(c), person(c).ID)
	if err != nil {
		return err
	}
	return page(c, http.StatusOK, views.Page{Title: "Your own agent", Narrow: true}, views.Harnesses(coworkers, h.Endpoint.PublicURL))
}

func harnessPath(caller calls.Caller) string { return views.HarnessPath + "/" + caller.Coworker.ID }

func (h Harness) show(c echo.Context, caller calls.Caller) error {
	frame := views.Page{Title: caller.Coworker.Name, Narrow: true, Live: harnessPath(caller) + "/live", Scripts: []string{"screen.js"}}
	return page(c, http.StatusOK, frame, views.Harness(caller.Coworker, h.Endpoint.PublicURL, h.Wheels.Control(caller)))
}

func (h Harness) live(c echo.Context, caller calls.Caller) error {
	return live(c, func(ctx context.Context, s *stream) error {
		return sendScreens(ctx, s, harnessPath(caller), h.Screens.Watch(ctx, caller))
	})
}

func (h Harness) turnHere(c echo.Context, caller calls.Caller) error {
	if err := h.Wheels.SetHolder(ctx(c), caller, c.FormValue("holder")); err != nil {
		return err
	}
	return done(c, harnessPath(caller), "")
}
