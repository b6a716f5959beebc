package handlers

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/skills"
	"openbot/views"
)

// Coworkers serves the list of coworkers, each one's page, and what people do with them.
type Coworkers struct {
	Editor *roster.Editor
	Skills skills.Library
	Models *builtin.Models
}

const coworkersPerPage, coworkersPerAnswer = 60, 200

// Routes registers the group.
func (h Coworkers) Routes(r *Router) {
	r.SignedIn.GET("/agents", h.list)
	r.SignedIn.GET("/bots", h.list)
	r.SignedIn.GET("/agents/new", h.blank)
	r.SignedIn.POST("/agents", h.create)
	r.SignedIn.POST("/agents/test", h.testByForm)
	r.SignedIn.GET("/bots/:bot", h.with(h.show))
	r.SignedIn.GET("/bots/:bot/edit", h.with(h.edit))
	r.SignedIn.POST("/bots/:bot", h.with(h.update))
	r.SignedIn.POST("/bots/:bot/delete", h.with(h.delete))
	r.Admin.POST("/admin/agent-hosts", h.setHost)

	r.SignedIn.GET("/api/agents", h.listByAPI)
	r.SignedIn.POST("/api/agents", h.create)
	r.SignedIn.POST("/api/agents/test-connection", h.testByAPI)
	r.SignedIn.GET("/api/agents/:bot", h.with(func(c echo.Context, coworker db.Coworker) error { return h.answer(c, http.StatusOK, coworker, "") }))
	r.SignedIn.PUT("/api/agents/:bot", h.with(h.update))
	r.SignedIn.PATCH("/api/agents/:bot", h.with(h.update))
	r.SignedIn.DELETE("/api/agents/:bot", h.with(h.delete))
	r.Admin.GET("/api/admin/agent-hosts", h.hosts)
	r.Admin.POST("/api/admin/agent-hosts", h.setHost)

	for _, base := range []string{"/bots/:bot", "/api/agents/:bot"} {
		r.SignedIn.GET(base+"/export", h.with(h.export))
		r.SignedIn.POST(base+"/duplicate", h.with(h.duplicate))
		r.SignedIn.POST(base+"/hide", h.with(h.hide))
		r.SignedIn.POST(base+"/unhide", h.with(h.hide))
		r.SignedIn.POST(base+"/agree", h.with(h.agree))
	}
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

// shelf reads the query's part of the list, and where the next part starts if there is one.
func shelf(c echo.Context, from *roster.Roster, most int32, everybody bool) (v views.Shelf, err error) {
	v.Filter = roster.Filter{Query: strings.TrimSpace(c.QueryParam("q")), Hidden: c.QueryParam("hidden") == "true", Everybody: everybody, Limit: most + 1}
	if v.Offset, err = offset(c, "skip"); err != nil {
		return v, err
	}
	if v.Coworkers, err = from.ListFiltered(ctx(c), person(c).ID, v.Filter); len(v.Coworkers) > int(most) {
		v.Coworkers, v.Next = v.Coworkers[:most], v.Offset+most
	}
	return v, err
}

func (h Coworkers) list(c echo.Context) error {
	v, err := shelf(c, h.Editor.Roster, coworkersPerPage, c.QueryParam("everybody") == "true" || c.QueryParam("hidden") == "true")
	if err == nil && views.IsAdmin(ctx(c)) {
		v.Hosts, err = h.Editor.Hosts(ctx(c))
	}
	if err != nil {
		return err
	}
	return page(c, http.StatusOK, views.Page{Title: "Coworkers"}, views.Coworkers(v))
}

func (h Coworkers) listByAPI(c echo.Context) error {
	v, err := shelf(c, h.Editor.Roster, coworkersPerAnswer, true)
	if err != nil {
		return err
	}
	return paged(c, echo.Map{"agents": each(v.Coworkers, func(s roster.Trust) any {
		return struct {
			coworkerState
			Name            string `json:"name"`
			Title           string `json:"title"`
			RoleDescription string `json:"roleDescription"`
			Visibility      string `json:"visibility"`
		}{stateOf(c, s), s.Name, s.Title, s.RoleDescription, roster.Visibility(s.Coworker)}
	})}, int64(v.Next))
}

type coworkerState struct {
	ID             string `json:"id"`
	Owner          string `json:"owner"`
	CanManage      bool   `json:"canManage"`
	HasKey         bool   `json:"hasKey"`
	Hidden         bool   `json:"hidden"`
	AwaitsApproval bool   `json:"awaitsApproval"`
	AwaitsConsent  bool   `json:"awaitsConsent"`
}

func stateOf(c echo.Context, s roster.Trust) coworkerState {
	return coworkerState{s.ID, s.Owner, roster.Manages(person(c), s.Coworker), s.AuthHeader != "", s.Hidden, s.Unapproved, s.Unagreed}
}

func (h Coworkers) describe(c echo.Context, coworker db.Coworker) (s roster.Trust, d roster.Draft, err error) {
	standings, err := h.Editor.Trusts(ctx(c), person(c).ID, coworker)
	if err != nil {
		return s, d, err
	}
	d, err = h.Editor.DraftOf(ctx(c), person(c), coworker)
	return standings[0], d, err
}

// answer gives the API the coworker, and sends a browser to its page.
func (h Coworkers) answer(c echo.Context, status int, coworker db.Coworker, notice string) error {
	if !isAPI(c) {
		return redirect(c, "/bots/"+coworker.ID, notice)
	}
	standing, draft, err := h.describe(c, coworker)
	if err != nil {
		return err
	}
	return c.JSON(status, struct {
		coworkerState
		roster.Draft
	}{stateOf(c, standing), draft})
}

func (h Coworkers) show(c echo.Context, coworker db.Coworker) error {
	standing, draft, err := h.describe(c, coworker)
	if err != nil {
		return err
	}
	return page(c, http.StatusOK, views.Page{Title: coworker.Name, Narrow: true}, views.Coworker(standing, draft, h.Editor.Gateway.Families()))
}

func (h Coworkers) export(c echo.Context, coworker db.Coworker) error {
	file, err := h.Editor.Export(ctx(c), person(c), coworker)
	if err != nil {
		return err
	}
	c.Response().Header().Set("Content-Disposition", `attachment; filename="`+coworker.ID+`.yaml"`)
	return c.Blob(http.StatusOK, "application/yaml", file)
}

func (h Coworkers) duplicate(c echo.Context, coworker db.Coworker) error {
	copied, err := h.Editor.Duplicate(ctx(c), person(c), coworker)
	if err != nil {
		return err
	}
	return h.answer(c, http.StatusCreated, copied, "This is your own private copy.")
}

func (h Coworkers) hide(c echo.Context, coworker db.Coworker) error {
	hidden, notice := strings.HasSuffix(c.Path(), "/hide"), " is back on your lists."
	if hidden {
		notice = " is hidden from your lists."
	}
	if err := h.Editor.Hide(ctx(c), person(c), coworker, hidden); err != nil {
		return err
	}
	return done(c, "/bots/"+coworker.ID, coworker.Name+notice)
}

func (h Coworkers) agree(c echo.Context, coworker db.Coworker) error {
	if err := h.Editor.Agree(ctx(c), person(c), coworker, c.QueryParam("to")); err != nil {
		return err
	}
	back := "/bots/" + coworker.ID
	if channel := c.QueryParam("channel"); channel != "" {
		back = "/channel/" + url.PathEscape(channel)
	}
	return done(c, back, coworker.Name+" can work for you again.")
}

func (h Coworkers) delete(c echo.Context, coworker db.Coworker) error {
	if err := h.Editor.Delete(ctx(c), person(c), coworker); err != nil {
		return err
	}
	return done(c, "/agents", coworker.Name+" is deleted.")
}

func (h Coworkers) hosts(c echo.Context) error {
	hosts, err := h.Editor.Hosts(ctx(c))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, echo.Map{"hosts": each(hosts, func(row db.AgentHostListRow) echo.Map {
		return echo.Map{"host": row.Host, "approved": row.Approved, "agents": row.Coworkers}
	})})
}

func (h Coworkers) setHost(c echo.Context) error {
	in := struct {
		Host     string
		Approved bool
	}{c.Request().PostForm.Get("host"), c.Request().PostForm.Get("approved") != "false"}
	if isAPI(c) {
		if err := readExactJSON(c, &in); err != nil {
			return err
		}
	}
	if err := h.Editor.SetHost(ctx(c), person(c), in.Host, in.Approved); err != nil {
		return err
	}
	return done(c, "/agents", "The change to "+in.Host+" holds from now on.")
}
