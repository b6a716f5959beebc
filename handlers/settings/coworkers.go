package settings

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/coworkers/callbacks"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/skills"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/settings"
)

// Coworkers serves the list of coworkers, each one's page, and what people do with them.
type Coworkers struct {
	Editor *roster.Editor
	Skills skills.Library
	Models *builtin.Models
}

const coworkersPerPage = 60

// Routes registers the group.
func (h Coworkers) Routes(r *handlers.Router) {
	r.SignedIn.GET("/agents", h.list)
	r.SignedIn.GET("/bots", h.list)
	r.SignedIn.GET("/agents/new", h.blank)
	r.SignedIn.POST("/agents", h.create)
	r.SignedIn.POST("/agents/test", h.test)
	r.SignedIn.GET("/bots/:bot", h.with(h.show))
	r.SignedIn.GET("/bots/:bot/edit", h.with(h.edit))
	r.SignedIn.POST("/bots/:bot", h.with(h.update))
	r.SignedIn.POST("/bots/:bot/delete", h.with(h.delete))
	r.Admin.POST("/admin/agent-hosts", h.setHost)

	r.SignedIn.GET("/bots/:bot/export", h.with(h.export))
	r.SignedIn.POST("/bots/:bot/duplicate", h.with(h.duplicate))
	r.SignedIn.POST("/bots/:bot/hide", h.with(h.hide))
	r.SignedIn.POST("/bots/:bot/unhide", h.with(h.hide))
	r.SignedIn.POST("/bots/:bot/agree", h.with(h.agree))
}

func (h Coworkers) with(handle func(echo.Context, db.Coworker) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		coworker, err := h.Editor.Get(ctx(c), person(c).ID, c.Param("bot"))
		if err != nil {
			return err
		}
		return handle(c, coworker)
	}
}

func (h Coworkers) list(c echo.Context) error {
	hidden := c.QueryParam("hidden") == "true"
	v := pages.CoworkerList{Filter: roster.Filter{
		Query: strings.TrimSpace(c.QueryParam("q")), Offset: handlers.QueryOffset(c, "skip"),
		Limit:  coworkersPerPage + 1,
		Hidden: hidden, Everybody: hidden || c.QueryParam("everybody") == "true",
	}}
	var err error
	v.Coworkers, err = h.Editor.ListFiltered(ctx(c), person(c).ID, v.Filter)
	if len(v.Coworkers) > coworkersPerPage {
		v.Coworkers = v.Coworkers[:coworkersPerPage]
		v.Next = v.Offset + coworkersPerPage
	}
	if err == nil && views.IsAdmin(ctx(c)) {
		v.Hosts, err = h.Editor.Hosts(ctx(c))
	}
	if err != nil {
		return err
	}
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: "Coworkers"}, pages.Coworkers(v))
}

func (h Coworkers) show(c echo.Context, coworker db.Coworker) error {
	trusts, err := h.Editor.Trusts(ctx(c), person(c).ID, coworker)
	if err != nil {
		return err
	}
	draft, err := h.Editor.DraftOf(ctx(c), person(c), coworker)
	if err != nil {
		return err
	}
	p := pages.CoworkerPage{
		Trust: trusts[0], Skills: draft.Skills, Families: h.Editor.Gateway.Families(),
		CanEdit:       roster.Manages(person(c), coworker),
		CanIssueToken: coworker.Endpoint != "" && callbacks.Manages(person(c), coworker),
	}
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: coworker.Name, Narrow: true}, pages.Coworker(p))
}

func (h Coworkers) export(c echo.Context, coworker db.Coworker) error {
	return handlers.ExportCoworker(c, h.Editor, coworker)
}

func (h Coworkers) duplicate(c echo.Context, coworker db.Coworker) error {
	copied, err := h.Editor.Duplicate(ctx(c), person(c), coworker)
	if err != nil {
		return err
	}
	return handlers.Redirect(c, "/bots/"+copied.ID, "This is your own private copy.")
}

func (h Coworkers) hide(c echo.Context, coworker db.Coworker) error {
	hidden := strings.HasSuffix(c.Path(), "/hide")
	notice := " is back on your lists."
	if hidden {
		notice = " is hidden from your lists."
	}
	if err := h.Editor.Hide(ctx(c), person(c), coworker, hidden); err != nil {
		return err
	}
	return handlers.Done(c, "/bots/"+coworker.ID, coworker.Name+notice)
}

func (h Coworkers) agree(c echo.Context, coworker db.Coworker) error {
	if err := h.Editor.Agree(ctx(c), person(c), coworker, c.QueryParam("to")); err != nil {
		return err
	}
	back := "/bots/" + coworker.ID
	if channel := c.QueryParam("channel"); channel != "" {
		back = "/channel/" + url.PathEscape(channel)
	}
	return handlers.Done(c, back, coworker.Name+" can work for you again.")
}

func (h Coworkers) delete(c echo.Context, coworker db.Coworker) error {
	if err := h.Editor.Delete(ctx(c), person(c), coworker); err != nil {
		return err
	}
	return handlers.Done(c, "/agents", coworker.Name+" is deleted.")
}

func (h Coworkers) setHost(c echo.Context) error {
	host := c.Request().PostForm.Get("host")
	approved := c.Request().PostForm.Get("approved") != "false"
	if err := h.Editor.SetHost(ctx(c), person(c), host, approved); err != nil {
		return err
	}
	return handlers.Done(c, "/agents", "The change to "+host+" holds from now on.")
}
