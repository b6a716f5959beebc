package handlers

import (
	"cmp"
	"net/http"
	"strings"
	"unicode"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/coworkers/channels"
	"openbot/views"
)

// Channels serves the list of a person's channels, search, and what is done to a channel as a whole.
type Channels struct{ Callers }

const channelsPerPage = 100

// Routes registers the group.
func (h Channels) Routes(r *Router) {
	r.SignedIn.GET("/channels", h.list)
	r.SignedIn.GET("/group/new", func(c echo.Context) error { return h.groupForm(c, http.StatusOK, views.GroupForm{}) })
	r.SignedIn.POST("/group/new", h.createByForm)
	r.SignedIn.GET("/group/:channel", h.in(func(c echo.Context, _ channels.Channel) error { return redirect(c, channelPath(c), "") }))
	r.SignedIn.GET("/channel/:channel/details", h.in(func(c echo.Context, in channels.Channel) error { return h.details(c, in, nil) }))
	r.SignedIn.POST("/channel/:channel/details", h.in(h.change))
	r.SignedIn.POST("/channel/:channel/delete", h.in(h.delete))

	r.SignedIn.GET("/api/channels", h.listByAPI)
	r.SignedIn.POST("/api/channels", h.createByAPI)
	r.SignedIn.GET("/api/search", h.searchByAPI)
	r.SignedIn.GET("/api/channels/:channel", h.in(h.get))
	r.SignedIn.PATCH("/api/channels/:channel", h.in(h.change))
	r.SignedIn.DELETE("/api/channels/:channel", h.in(h.delete))

	for _, base := range []string{"/channel/:channel", "/api/channels/:channel"} {
		r.SignedIn.POST(base+"/members", h.in(h.changeMembers))
		r.SignedIn.POST(base+"/members/remove", h.in(h.changeMembers))
		r.SignedIn.GET(base+"/export", h.in(h.export))
	}
}

func (h Channels) in(handle func(echo.Context, channels.Channel) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		channel, err := h.channel(c)
		if err != nil {
			return err
		}
		return handle(c, channel)
	}
}

// browse reads the query's part of the list.
func (h Channels) browse(c echo.Context) (v views.ChannelList, err error) {
	v.Archived = c.QueryParam("archived") == "true"
	skip, err := offset(c, "skip")
	if err != nil {
		return v, err
	}
	v.Rows, err = h.Channels.Browse(ctx(c), db.ChannelListParams{PersonID: person(c).ID, Archived: v.Archived, Skip: skip, Most: channelsPerPage + 1})
	if len(v.Rows) > channelsPerPage {
		v.Rows, v.Next = v.Rows[:channelsPerPage], skip+channelsPerPage
	}
	return v, err
}

func (h Channels) list(c echo.Context) (err error) {
	v := views.ChannelList{Query: strings.TrimSpace(c.QueryParam("q"))}
	if v.Query == "" {
		v, err = h.browse(c)
	} else {
		v.Found, err = h.Channels.Search(ctx(c), person(c).ID, v.Query)
	}
	if err != nil {
		return err
	}
	return page(c, http.StatusOK, views.Page{Title: "Channels", Narrow: true}, views.Channels(v))
}

func (h Channels) listByAPI(c echo.Context) error {
	v, err := h.browse(c)
	if err != nil {
		return err
	}
	return paged(c, echo.Map{"channels": each(v.Rows, func(row db.ChannelListRow) echo.Map {
		return echo.Map{"id": row.ID, "name": row.Name, "title": row.Title, "agentId": row.CoworkerID, "activeAt": row.ActiveAt,
			"status": cmp.Or(row.Status, "idle"), "pinned": row.Pinned, "unread": row.Unread, "shared": row.Shared}
	})}, int64(v.Next))
}

func (h Channels) searchByAPI(c echo.Context) error {
	found, err := h.Channels.Search(ctx(c), person(c).ID, c.QueryParam("q"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, echo.Map{
		"channels": each(found.Channels, func(row db.ChannelSearchRow) echo.Map {
			return echo.Map{"id": row.ID, "name": row.Name, "title": row.Title}
		}),
		"messages": each(found.Messages, func(row db.ItemSearchRow) echo.Map {
			return echo.Map{"id": row.ID, "channelId": row.ChannelID, "from": row.Speaker, "excerpt": row.Text, "createdAt": row.CreatedAt}
		}),
	})
}

func (h Channels) createByAPI(c echo.Context) error {
	var in struct{ AgentIDs, People []string }
	if err := readJSON(c, &in); err != nil {
		return err
	}
	channel, err := h.Channels.Create(ctx(c), person(c).ID, in.AgentIDs, in.People...)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, echo.Map{"id": channel.ID})
}

func (h Channels) groupForm(c echo.Context, status int, f views.GroupForm) (err error) {
	if f.Coworkers, err = h.offered(c, ""); err != nil {
		return err
	}
	if f.Colleagues, err = h.Channels.Colleagues(ctx(c), person(c).ID); err != nil {
		return err
	}
	return page(c, status, views.Page{Title: "New group", Narrow: true}, views.NewGroup(f))
}

func (h Channels) createByForm(c echo.Context) error {
	f := views.GroupForm{Chosen: c.Request().PostForm["agents"], People: c.FormValue("people")}
	people := strings.FieldsFunc(f.People, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
	channel, err := h.Channels.Create(ctx(c), person(c).ID, f.Chosen, people...)
	if err != nil {
		status, problem := explain(c, err)
		f.Problem = problem
		return h.groupForm(c, status, f)
	}
	private, err := h.Channels.PrivateCoworkers(ctx(c), channel)
	if err != nil {
		return err
	}
	if len(private) > 0 {
		// That page says who cannot use which coworker.
		return redirect(c, "/channel/"+channel.ID+"/details", "The group is started. Not everybody can use all of its coworkers.")
	}
	return redirect(c, "/channel/"+channel.ID, "")
}

func (h Channels) get(c echo.Context, in channels.Channel) error {
	private, err := h.Channels.PrivateCoworkers(ctx(c), in)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, echo.Map{
		"id": in.ID, "name": in.Name, "title": in.Title, "ownerId": in.OwnerID, "pinned": in.Pinned, "archived": in.Archived, "unread": in.Unread,
		"agents": each(in.Coworkers, func(coworker db.Coworker) echo.Map { return echo.Map{"id": coworker.ID, "name": coworker.Name} }),
		"people": each(in.People, func(p db.ChannelPeopleRow) echo.Map {
			unusable := each(private[p.ID], func(coworker db.ChannelClosedCoworkersRow) string { return coworker.CoworkerID })
			return echo.Map{"id": p.ID, "name": p.Name, "email": p.Email, "unusableAgentIds": unusable}
		}),
	})
}

// details shows the page, with the problem that one of its forms had, if any.
func (h Channels) details(c echo.Context, in channels.Channel, problem error) (err error) {
	status, f := http.StatusOK, views.GroupForm{}
	if problem != nil {
		if isAPI(c) {
			return problem
		}
		status, f.Problem = explain(c, problem)
		f.Title, f.People = c.FormValue("title"), c.FormValue("person")
	}
	if f.Private, err = h.Channels.PrivateCoworkers(ctx(c), in); err != nil {
		return err
	}
	if in.OwnerID == person(c).ID && in.Handle == nil {
		if f.Coworkers, err = h.offered(c, ""); err != nil {
			return err
		}
		if f.Colleagues, err = h.Channels.Colleagues(ctx(c), person(c).ID); err != nil {
			return err
		}
	}
	return page(c, status, views.Page{Title: cmp.Or(in.Title, in.Name), Narrow: true}, views.ChannelDetails(views.Conversation{Channel: in}, f))
}

func (h Channels) change(c echo.Context, in channels.Channel) (err error) {
	var to struct {
		Title *string
		channels.Flags
	}
	form := c.Request().PostForm
	for name, mark := range map[string]**bool{"pinned": &to.Pinned, "archived": &to.Archived, "unread": &to.Unread} {
		if form.Has(name) {
			*mark = new(form.Get(name) == "true")
		}
	}
	if isAPI(c) {
		err = readJSON(c, &to)
	} else if form.Has("title") {
		to.Title = new(form.Get("title"))
	}
	if err == nil && to.Title != nil {
		err = h.renameChannel(c, in.ID, *to.Title)
	}
	if err == nil {
		err = h.Channels.SetFlags(ctx(c), person(c).ID, in.ID, to.Flags)
	}
	switch {
	case err != nil:
		return h.details(c, in, err)
	case form.Get("archived") == "true":
		return done(c, "/channels", "Archived. A new message brings it back.")
	case form.Get("unread") == "true":
		return done(c, "/channels", "")
	}
	return done(c, channelPath(c), "")
}

func (h Channels) changeMembers(c echo.Context, in channels.Channel) error {
	who := channels.Member{Person: c.Request().PostForm.Get("person"), CoworkerID: c.Request().PostForm.Get("agentId")}
	if isAPI(c) {
		if err := readJSON(c, &who); err != nil {
			return err
		}
	}
	change := h.Channels.AddMember
	if strings.HasSuffix(c.Path(), "/remove") {
		change = h.Channels.RemoveMember
	}
	if err := change(ctx(c), person(c).ID, in.ID, who); err != nil {
		return h.details(c, in, err)
	}
	if who.Person == person(c).ID {
		return done(c, "/channels", "")
	}
	return done(c, channelPath(c)+"/details", "")
}

func (h Channels) delete(c echo.Context, in channels.Channel) error {
	if err := h.Channels.Delete(ctx(c), person(c).ID, in.ID); err != nil {
		return err
	}
	return done(c, "/channels", "The channel is deleted.")
}
