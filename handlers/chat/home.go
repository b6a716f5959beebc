package chat

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/skills"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/chat"
)

// Home serves the pages on which a conversation starts.
type Home struct {
	handlers.Callers
	Models *builtin.Models
	Skills skills.Library
	Store  *db.Store
	// Tasks are offered when the roster has the demo's coworker.
	Tasks []pages.Task
}

// Routes registers the group.
func (h Home) Routes(r *handlers.Router) {
	r.SignedIn.GET("/", h.show)
	r.SignedIn.GET("/channel/new", h.newChannel)
	r.SignedIn.POST("/channel/open", h.openPackaged)
	r.SignedIn.GET("/bot", h.openDirect)
	r.SignedIn.GET("/completions", h.completions)
}

func (h Home) start(c echo.Context) (s pages.HomePage, err error) {
	s.Chosen = c.QueryParam("agent")
	s.Text = c.QueryParam("text")
	if s.Coworkers, err = h.OfferedCoworkers(c, s.Chosen); err != nil {
		return s, err
	}
	setting, err := h.Models.Current(ctx(c))
	isBuiltIn := func(coworker db.Coworker) bool { return coworker.Endpoint == "" }
	if !setting.Ready && slices.ContainsFunc(s.Coworkers, isBuiltIn) {
		s.Setup = new(handlers.ModelFormOf(setting))
	}
	if len(s.Coworkers) > 0 && s.Coworkers[0].Origin == "demo" {
		s.Demo = s.Coworkers[0].ID
		s.Tasks = h.Tasks
	}
	return s, err
}

// completions lists what can follow @ and / in the composer of the query's channel, or else of the home page.
func (h Home) completions(c echo.Context) error {
	type completion struct {
		Text string `json:"text"`
		Hint string `json:"hint"`
	}
	var (
		channel channels.Channel
		err     error
		usable  []string
	)
	if id := c.QueryParam("channel"); id != "" {
		channel, err = h.Channels.Get(ctx(c), person(c).ID, id)
	} else {
		channel.Coworkers, err = h.OfferedCoworkers(c, "")
	}
	if err != nil {
		return err
	}
	list := []completion{}
	for _, coworker := range channel.Coworkers {
		if channel.Closed[coworker.ID] {
			continue
		}
		list = append(list, completion{"@" + coworker.Name, coworker.Title})
		if channel.ID != "" || coworker.ID == c.QueryParam("agent") {
			usable = append(usable, coworker.ID)
		}
	}
	for _, member := range channel.People {
		if member.ID != person(c).ID {
			list = append(list, completion{"@" + member.Name, "No coworker answers"})
		}
	}
	offered, err := h.Skills.List(ctx(c), person(c).ID, usable...)
	if err != nil {
		return err
	}
	for _, skill := range offered {
		list = append(list, completion{"/" + skill.Slug, cmp.Or(skill.Summary, skill.Title)})
	}
	playbooks, err := h.Store.PlaybookList(ctx(c), person(c).ID)
	if err != nil {
		return err
	}
	for _, playbook := range playbooks {
		list = append(list, completion{"/play " + playbook.Slug, playbook.Name})
	}
	return c.JSON(http.StatusOK, list)
}

func startPage(title string, s pages.HomePage) views.Page {
	p := views.Page{Title: title, Narrow: true, Scripts: []string{"model.js"}}
	if len(s.Coworkers) > 0 {
		p.Scripts = append(p.Scripts, "composer.js")
	}
	return p
}

func (h Home) show(c echo.Context) error {
	s, err := h.start(c)
	if err != nil {
		return err
	}
	if s.Packaged, err = h.Channels.Packaged(ctx(c), person(c).ID); err != nil {
		return err
	}
	if views.IsAdmin(ctx(c)) {
		if s.FirstJob, err = h.Store.ThreadsOnlyWithDemo(ctx(c), person(c).ID); err != nil {
			return err
		}
	}
	return handlers.RenderPage(c, http.StatusOK, startPage("", s), pages.Home(s))
}

func (h Home) newChannel(c echo.Context) error {
	s, err := h.start(c)
	if err != nil {
		return err
	}
	return handlers.RenderPage(c, http.StatusOK, startPage("New channel", s), pages.NewChannel(s))
}

func (h Home) openPackaged(c echo.Context) error {
	channel, err := h.Channels.OpenPackaged(ctx(c), person(c).ID, c.FormValue("id"))
	if err != nil {
		return err
	}
	return handlers.Redirect(c, "/channel/"+channel.ID, "")
}

// defaultCoworker is the one that /bot opens, where the roster has it.
const defaultCoworker = "risk-analyst"

func (h Home) openDirect(c echo.Context) error {
	id := c.QueryParam("agent")
	if id == "" {
		coworkers, err := h.OfferedCoworkers(c, "")
		if err != nil {
			return err
		}
		id = defaultCoworker
		isDefault := func(coworker db.Coworker) bool { return coworker.ID == id }
		if len(coworkers) > 0 && !slices.ContainsFunc(coworkers, isDefault) {
			id = coworkers[0].ID
		}
	}
	channel, err := h.Channels.Direct(ctx(c), person(c).ID, id)
	if err != nil {
		return err
	}
	return handlers.Redirect(c, "/channel/"+channel.ID, "")
}
