package chat

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/desktop"
	"openbot/gateway/tools/computer/jobs"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/chat"
)

// Channel serves a conversation to read, and the list of them in the sidebar.
type Channel struct {
	handlers.Callers
	Store     *db.Store
	Approvals *approvals.Service
	Wheels    *desktop.Wheels
	Screens   *desktop.Screens
	Files     *desktop.Files
	Jobs      *jobs.Service

	texts *textCache
}

// Routes registers the group.
func (h Channel) Routes(r *handlers.Router) {
	h.texts = &textCache{open: map[textKey]*sharedText{}}
	r.SignedIn.GET("/channel/:channel", h.show)
	r.SignedIn.GET("/channel/:channel/live", h.live)
	r.SignedIn.GET("/channel/:channel/activity", h.olderActivity)
	r.SignedIn.POST("/channel/:channel/jobs/:job/stop", h.stopJob)
	r.SignedIn.GET("/items/:item/image", h.image)
	r.AddToShell(handlers.ShellPart{Fill: h.sidebar, Changes: func(ctx context.Context) handlers.Signals {
		return handlers.Signals{handlers.Subscribe(ctx, h.Store, channels.ListTopic(views.Viewer(ctx).ID))}
	}})
}

func (h Channel) sidebar(ctx context.Context, shell *views.Shell) error {
	rows, err := h.Channels.List(ctx, shell.Person.ID)
	shell.Channels = rows
	return err
}

// open returns the route's channel. It can only be read, and has no caller, once its coworker is gone.
func (h Channel) open(c echo.Context) (v pages.Conversation, caller calls.Caller, err error) {
	if v.Channel, err = h.Channel(c); err != nil {
		return v, caller, err
	}
	caller, err = h.CallerIn(c, v.Channel)
	if fault.CodeOf(err) == fault.NotFound {
		v.ReadOnly = true
		return v, caller, nil
	}
	return v, caller, err
}

func (h Channel) show(c echo.Context) error {
	c.QueryParams().Del("agent") // the page's forms and stream go to the addressee, so it must show that one
	v, caller, err := h.open(c)
	if err != nil {
		return err
	}
	before := handlers.ParsePosition(c.QueryParam("before"))
	p := pages.ChannelPage{Tab: tabOf(c), Earlier: before > 0, Control: h.Wheels.Control(caller)}
	if p.Items, err = h.Channels.Page(ctx(c), person(c).ID, v.ID, before); err != nil {
		return err
	}
	if v.Approvals, err = h.pendingApprovals(ctx(c), p.Items.Items); err != nil {
		return err
	}
	if handlers.IsHTMX(c) {
		return handlers.RenderFragment(c, http.StatusOK, pages.Transcript(v, p.Items))
	}
	if p.Queue, err = h.Channels.Queue(ctx(c), person(c).ID, v.ID); err != nil {
		return err
	}
	if p.Jobs, err = h.Jobs.RunningIn(ctx(c), person(c).ID, v.ID); err != nil {
		return err
	}
	p.Activity, err = h.Channels.Activity(ctx(c), person(c).ID, v.ID, handlers.ParsePosition(c.QueryParam("earlier")))
	if err != nil {
		return err
	}
	for update, err := range h.Channels.Follow(ctx(c), person(c).ID, v.ID, p.Items.Cursor) {
		if err != nil {
			return err
		}
		p.Turns = update
		break
	}
	if v.Unread {
		if err := h.Channels.SetFlags(ctx(c), person(c).ID, v.ID, channels.Flags{Unread: new(false)}); err != nil {
			return err
		}
	}
	if !v.ReadOnly && caller.Coworker.OwnerID != nil {
		if p.Trusts, err = h.Roster.Trusts(ctx(c), person(c).ID, caller.Coworker); err != nil {
			return err
		}
	}
	frame := views.Page{
		Title: cmp.Or(v.Title, v.Name), Full: true, Scripts: []string{"channel.js", "growing.js"},
		Live: handlers.ChannelPath(c) + "/live", Cursor: fmt.Sprint(p.Items.Cursor),
	}
	if v.CanWrite() {
		frame.Scripts = append(frame.Scripts, "composer.js")
	}
	if !v.ReadOnly {
		frame.Scripts = append(frame.Scripts, "screen.js", "files.js")
		if p.Tab == "files" {
			p.Files = new(locate(c, h.Files, caller))
		}
	}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.Channel(v, p))
}

func tabOf(c echo.Context) string {
	tab := c.QueryParam("tab")
	switch {
	case slices.Contains([]string{"chat", "screen", "activity", "files", "profile"}, tab):
		return tab
	case c.QueryParams().Has("watch"):
		return "screen"
	case c.QueryParams().Has("settings"):
		return "profile"
	}
	return ""
}

// pendingApprovals returns the open approvals that items wait on, by id.
func (h Channel) pendingApprovals(ctx context.Context, items []db.Item) (map[string]approvals.Approval, error) {
	pending := map[string]approvals.Approval{}
	for _, item := range items {
		if item.Status != channels.Waiting {
			continue
		}
		approval, err := h.Approvals.Get(ctx, views.Viewer(ctx), item.ApprovalID)
		if err != nil && fault.CodeOf(err) != fault.NotFound {
			return nil, err
		}
		if approval.Status == approvals.Pending {
			pending[approval.ID] = approval
		}
	}
	return pending, nil
}

func (h Channel) olderActivity(c echo.Context) error {
	channel, err := h.Channel(c)
	if err != nil {
		return err
	}
	older, err := h.Channels.Activity(ctx(c), person(c).ID, channel.ID, handlers.ParsePosition(c.QueryParam("earlier")))
	if err != nil {
		return err
	}
	return handlers.RenderFragment(c, http.StatusOK, pages.Activities(pages.Conversation{Channel: channel}, older))
}

func (h Channel) image(c echo.Context) error {
	image, err := h.Channels.Image(ctx(c), person(c).ID, c.Param("item"))
	if err != nil {
		return err
	}
	// Sniffing never says SVG, which could hold script.
	kind := http.DetectContentType(image.Data)
	if !strings.HasPrefix(kind, "image/") {
		return fault.New(fault.NotFound, "That picture is in no format that can be shown.")
	}
	return c.Blob(http.StatusOK, kind, image.Data)
}
