package settings

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/calls"
	"openbot/gateway/coworkers/mcpserver"
	"openbot/gateway/desktop"
	"openbot/handlers"
	"openbot/handlers/auth"
	"openbot/handlers/chat"
	"openbot/views"
	pages "openbot/views/settings"
)

// Harness serves each coworker's tools as an MCP server, and the screen of the thread in which they act.
type Harness struct {
	chat.Wheel
	Screens  *desktop.Screens
	Endpoint *mcpserver.Endpoint
}

// Routes registers the group.
func (h Harness) Routes(r *handlers.Router) {
	r.SignedIn.Limit(mcpserver.MaxRequest).POST(auth.MCPPath+":bot", h.WithCaller(h.serve))

	screen := views.HarnessPath + "/:bot"
	r.SignedIn.GET(views.HarnessPath, h.list)
	r.SignedIn.GET(screen, h.WithCaller(h.show))
	r.SignedIn.GET(screen+"/live", h.WithCaller(h.live))
	r.SignedIn.POST(screen+"/control", h.WithCaller(h.setHolder))
	r.SignedIn.POST(screen+"/input", h.WithCaller(h.Drive))
	r.SignedIn.Limit(desktop.MaxFile).POST(screen+"/pick", h.WithCaller(h.Pick))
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
	frame := views.Page{Title: "Your own agent", Narrow: true}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.Harnesses(coworkers, h.Endpoint.PublicURL))
}

func harnessPath(caller calls.Caller) string { return views.HarnessPath + "/" + caller.Coworker.ID }

func (h Harness) show(c echo.Context, caller calls.Caller) error {
	frame := views.Page{
		Title: caller.Coworker.Name, Narrow: true, Live: harnessPath(caller) + "/live", Scripts: []string{"screen.js"},
	}
	return handlers.RenderPage(c, http.StatusOK, frame,
		pages.Harness(caller.Coworker, h.Endpoint.PublicURL, h.Wheels.Control(caller)))
}

func (h Harness) live(c echo.Context, caller calls.Caller) error {
	return handlers.ServeLive(c, func(ctx context.Context, s *handlers.Stream) error {
		return chat.SendScreens(ctx, s, harnessPath(caller), h.Screens.Watch(ctx, caller))
	})
}

func (h Harness) setHolder(c echo.Context, caller calls.Caller) error {
	if err := h.Wheels.SetHolder(ctx(c), caller, c.FormValue("holder")); err != nil {
		return err
	}
	return handlers.Done(c, harnessPath(caller), "")
}
