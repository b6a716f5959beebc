package admin

import (
	"cmp"
	"context"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"openbot/gateway/coworkers/roster"
	"openbot/gateway/desktop"
	"openbot/handlers"
	"openbot/handlers/chat"
	"openbot/views"
	pages "openbot/views/admin"
)

// Computers serves every computer to administrators. A route names one by :bot and
// a "person" in its query, which is left out for a shared computer.
type Computers struct {
	Roster    *roster.Roster
	Computers *desktop.Admin
}

const computersPath = "/admin/computers"

// Routes registers the group.
func (h Computers) Routes(r *handlers.Router) {
	r.Auditor.GET(computersPath, h.show)
	r.Admin.GET(computersPath+"/:bot/view", h.view)
	r.Admin.GET(computersPath+"/:bot/live", h.live)
	r.Admin.POST(computersPath+"/:bot/browser", h.setBrowser)
	r.Admin.POST(computersPath+"/:bot/stop", h.stop)
	r.Admin.POST(computersPath+"/:bot/reset", h.reset)
}

func computerKey(c echo.Context) desktop.Key {
	return desktop.Key{Coworker: c.Param("bot"), Person: c.QueryParam("person")}
}

const computersPerPage = 100

func (h Computers) show(c echo.Context) error {
	list, err := h.Computers.List(ctx(c))
	if err != nil {
		return err
	}

	from, _ := strconv.Atoi(c.QueryParam("from"))
	from = min(max(from, 0), max(len(list)-1, 0))
	next := from + computersPerPage
	if next >= len(list) {
		next = 0
	}
	list = list[from:cmp.Or(next, len(list))]
	frame := views.Page{Title: "Computers"}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.Computers(list, next, h.Computers.Isolation()))
}

func (h Computers) view(c echo.Context) error {
	coworker, err := h.Roster.Get(ctx(c), person(c).ID, c.Param("bot"))
	if err != nil {
		return err
	}
	p := views.Page{
		Title: coworker.Name, Live: pages.ComputerPath(computerKey(c), "live"), Scripts: []string{"picture.js"},
	}
	return handlers.RenderPage(c, http.StatusOK, p, pages.ComputerView(coworker))
}

func (h Computers) live(c echo.Context) error {
	watching, stop := context.WithCancel(ctx(c))
	defer stop()
	screens, err := h.Computers.View(watching, person(c), computerKey(c))
	if err != nil {
		return err
	}
	return handlers.ServeLive(c, func(ctx context.Context, s *handlers.Stream) error {
		context.AfterFunc(ctx, stop)
		return chat.SendScreens(ctx, s, "", screens)
	})
}

func (h Computers) stop(c echo.Context) error {
	if err := h.Computers.Stop(ctx(c), person(c), computerKey(c)); err != nil {
		return err
	}
	return handlers.Done(c, computersPath, "The computer is stopped. Its logins and files are kept.")
}

func (h Computers) reset(c echo.Context) error {
	if err := h.Computers.Reset(ctx(c), person(c), computerKey(c)); err != nil {
		return err
	}
	return handlers.Done(c, computersPath, "The computer is reset. Its logins are gone, and its files are kept.")
}

func (h Computers) setBrowser(c echo.Context) error {
	coworker, err := h.Roster.Get(ctx(c), person(c).ID, c.Param("bot"))
	if err != nil {
		return err
	}
	to := roster.Computer{FullBrowser: c.FormValue("browser") == "full", Shared: coworker.SharedComputer}
	if _, err := h.Roster.SetComputer(ctx(c), person(c).ID, coworker.ID, to); err != nil {
		return err
	}
	return handlers.Redirect(c, "/bots/"+coworker.ID,
		"Saved. It applies when the browser of "+coworker.Name+" next starts.")
}
