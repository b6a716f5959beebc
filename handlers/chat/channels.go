package chat

import (
	"cmp"
	"net/http"
	"strings"
	"unicode"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/coworkers/channels"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/chat"
)

// Channels serves the list of a person's channels, search, and what is done to a channel as a whole.
type Channels struct{ handlers.Callers }

const channelsPerPage = 100

// Routes registers the group.
func (h Channels) Routes(r *handlers.Router) {
	r.SignedIn.GET("/channels", h.list)
	r.SignedIn.GET("/group/new", func(c echo.Context) error { return h.groupForm(c, http.StatusOK, pages.GroupForm{}) })
	r.SignedIn.POST("/group/new", h.create)
	r.SignedIn.GET("/group/:channel", h.with(func(c echo.Context, _ channels.Channel) error {
		return handlers.Redirect(c, handlers.ChannelPath(c), "")
	}))
	r.SignedIn.GET("/channel/:channel/details", h.with(func(c echo.Context, in channels.Channel) error {
		return h.details(c, in, nil)
	}))
	r.SignedIn.POST("/channel/:channel/details", h.with(h.change))
	r.SignedIn.POST("/channel/:channel/delete", h.with(h.delete))

	r.SignedIn.POST("/channel/:channel/members", h.with(h.changeMembers))
	r.SignedIn.POST("/channel/:channel/members/remove", h.with(h.changeMembers))
	r.SignedIn.GET("/channel/:channel/export", h.with(h.export))
}

// with makes a handler of one that needs the route's channel.
func (h Channels) with(handle func(echo.Context, channels.Channel) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		channel, err := h.Channel(c)
		if err != nil {
			return err
		}
		return handle(c, channel)
	}
}

// browse reads the query's part of the list.
func (h Channels) browse(c echo.Context) (v pages.ChannelList, err error) {
	v.Archived = c.QueryParam("archived") == "true"
	skip := handlers.QueryOffset(c, "skip")
	v.Rows, err = h.Channels.Browse(ctx(c), db.ChannelListParams{
		PersonID: person(c).ID, Archived: v.Archived, Skip: skip, Most: channelsPerPage + 1,
	})
	if len(v.Rows) > channelsPerPage {
		v.Rows = v.Rows[:channelsPerPage]
		v.Next = skip + channelsPerPage
	}
	return v, err
}

func (h Channels) list(c echo.Context) (err error) {
	v := pages.ChannelList{Query: strings.TrimSpace(c.QueryParam("q"))}
	if v.Query == "" {
		v, err = h.browse(c)
	} else {
		v.Found, err = h.Channels.Search(ctx(c), person(c).ID, v.Query)
	}
	if err != nil {
		return err
	}
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: "Channels", Narrow: true}, pages.Channels(v))
}

func (h Channels) groupForm(c echo.Context, status int, f pages.GroupForm) (err error) {
	if f.Coworkers, err = h.OfferedCoworkers(c, ""); err != nil {
		return err
	}
	if f.Colleagues, err = h.Channels.Colleagues(ctx(c), person(c).ID); err != nil {
		return err
	}
	return handlers.RenderPage(c, status, views.Page{Title: "New group", Narrow: true}, pages.NewGroup(f))
}

func (h Channels) create(c echo.Context) error {
	f := pages.GroupForm{Chosen: c.Request().PostForm["agents"], People: c.FormValue("people")}
	people := strings.FieldsFunc(f.People, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
	channel, err := h.Channels.Create(ctx(c), person(c).ID, f.Chosen, people...)
	if err != nil {
		status, problem := handlers.Explain(c, err)
		f.Problem = problem
		return h.groupForm(c, status, f)
	}
	private, err := h.Channels.PrivateCoworkers(ctx(c), channel)
	if err != nil {
		return err
	}
	if len(private) > 0 {
		// That page says who cannot use which coworker.
		return handlers.Redirect(c, "/channel/"+channel.ID+"/details",
			"The group is started. Not everybody can use all of its coworkers.")
	}
	return handlers.Redirect(c, "/channel/"+channel.ID, "")
}

// details shows the page, with the problem that one of its forms had, if any.
func (h Channels) details(c echo.Context, in channels.Channel, problem error) (err error) {
	status := http.StatusOK
	f := pages.GroupForm{}
	if problem != nil {
		status, f.Problem = handlers.Explain(c, problem)
		f.Title = c.FormValue("title")
		f.People = c.FormValue("person")
	}
	if f.Private, err = h.Channels.PrivateCoworkers(ctx(c), in); err != nil {
		return err
	}
	if f.Model, err = h.Channels.Model(ctx(c), in); err != nil {
		return err
	}
	if in.OwnerID == person(c).ID && in.Handle == nil {
		if f.Coworkers, err = h.OfferedCoworkers(c, ""); err != nil {
			return err
		}
		if f.Colleagues, err = h.Channels.Colleagues(ctx(c), person(c).ID); err != nil {
			return err
		}
	}
	frame := views.Page{Title: cmp.Or(in.Title, in.Name), Narrow: true}
	return handlers.RenderPage(c, status, frame, pages.ChannelDetails(pages.Conversation{Channel: in}, f))
}

func (h Channels) change(c echo.Context, in channels.Channel) error {
	form := c.Request().PostForm
	if form.Has("title") {
		if err := h.RenameChannel(c, in.ID, form.Get("title")); err != nil {
			return h.details(c, in, err)
		}
	}
	if form.Has("model") {
		if err := h.Channels.SetModel(ctx(c), person(c).ID, in.ID, form.Get("model")); err != nil {
			return h.details(c, in, err)
		}
	}
	flag := func(name string) *bool {
		if !form.Has(name) {
			return nil
		}
		return new(form.Get(name) == "true")
	}
	flags := channels.Flags{Pinned: flag("pinned"), Archived: flag("archived"), Unread: flag("unread")}
	if err := h.Channels.SetFlags(ctx(c), person(c).ID, in.ID, flags); err != nil {
		return h.details(c, in, err)
	}
	switch {
	case form.Get("archived") == "true":
		return handlers.Done(c, "/channels", "Archived. A new message brings it back.")
	case form.Get("unread") == "true":
		return handlers.Done(c, "/channels", "")
	}
	return handlers.Done(c, handlers.ChannelPath(c), "")
}

func (h Channels) changeMembers(c echo.Context, in channels.Channel) error {
	who := channels.Member{Person: c.Request().PostForm.Get("person"), CoworkerID: c.Request().PostForm.Get("agentId")}
	change := h.Channels.AddMember
	if strings.HasSuffix(c.Path(), "/remove") {
		change = h.Channels.RemoveMember
	}
	if err := change(ctx(c), person(c).ID, in.ID, who); err != nil {
		return h.details(c, in, err)
	}
	if who.Person == person(c).ID {
		return handlers.Done(c, "/channels", "")
	}
	return handlers.Done(c, handlers.ChannelPath(c)+"/details", "")
}

func (h Channels) delete(c echo.Context, in channels.Channel) error {
	if err := h.Channels.Delete(ctx(c), person(c).ID, in.ID); err != nil {
		return err
	}
	return handlers.Done(c, "/channels", "The channel is deleted.")
}

func (h Channels) export(c echo.Context, in channels.Channel) error {
	return handlers.ExportChannel(c, h.Channels, in, c.QueryParam("format"))
}
