package chat

import (
	"context"
	"iter"
	"slices"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/desktop"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/chat"
)

func (h Channel) live(c echo.Context) error {
	v, caller, err := h.open(c)
	if err != nil {
		return err
	}
	watching := c.QueryParam("screen") == "on" && !v.ReadOnly
	// A turn that no person began, such as a routine's, has a thread and a screen of its own.
	unattended := false
	screenMoved := func(turn db.Turn) bool {
		wasUnattended := unattended
		unattended = turn.CoworkerID == caller.Coworker.ID && turn.InitiatorKind != "person"
		if unattended {
			return watching && turn.ThreadID != caller.Thread
		}
		return watching && wasUnattended
	}
	feeds := []handlers.Feed{h.itemFeed(v, screenMoved)}
	if !v.ReadOnly {
		feeds = append(feeds, filesFeed(h.Store, caller), h.jobFeed(v))
	}
	if watching {
		feeds = append(feeds, func(ctx context.Context, s *handlers.Stream) error {
			return SendScreens(ctx, s, handlers.ChannelPath(c), h.Screens.Watch(ctx, caller))
		})
	}
	return handlers.ServeLive(c, feeds...)
}

// errScreenMoved ends a stream, so that the page connects again and gets the screen of another thread.
var errScreenMoved = fault.New(fault.Conflict, "The screen has moved to another thread.")

func (h Channel) itemFeed(v pages.Conversation, screenMoved func(db.Turn) bool) handlers.Feed {
	return func(ctx context.Context, s *handlers.Stream) error {
		page := pageTexts{h.texts, map[string]*sentText{}}
		defer page.close()
		for update, err := range h.Channels.Follow(ctx, views.Viewer(ctx).ID, v.ID, handlers.ParsePosition(s.Cursor)) {
			if err != nil {
				return err
			}
			var splices []pages.Splice
			update.Items, splices = page.update(update.Items)
			if len(update.Items) > 0 || update.TurnsChanged || update.OutlineChanged {
				if err := h.sendItems(ctx, s, &v, update); err != nil {
					return err
				}
			}
			for _, splice := range splices {
				if err := s.SendJSONAt("text", strconv.FormatInt(update.Cursor, 10), splice); err != nil {
					return err
				}
			}
			if screenMoved(update.Turn) {
				return errScreenMoved
			}
		}
		return nil
	}
}

func (h Channel) sendItems(
	ctx context.Context, s *handlers.Stream, v *pages.Conversation, update channels.Update,
) error {
	if err := h.prepare(ctx, v, update); err != nil {
		return err
	}
	parts := handlers.Map(update.Items, func(item db.Item) templ.Component { return pages.ItemUpdate(*v, item) })
	if update.OutlineChanged {
		parts = append(parts, pages.TitleUpdate(*v))
	}
	return s.Swap(ctx, strconv.FormatInt(update.Cursor, 10), append(parts, pages.TurnUpdate(*v, update))...)
}

// prepare reads what an update needs to be shown, and counts it as read.
func (h Channel) prepare(ctx context.Context, v *pages.Conversation, update channels.Update) (err error) {
	person := views.Viewer(ctx).ID
	hasNewSpeaker := func(item db.Item) bool {
		_, known := v.Coworker(item.CoworkerID)
		return !known || v.Names[item.PersonID] == ""
	}
	if update.OutlineChanged || slices.ContainsFunc(update.Items, hasNewSpeaker) {
		if v.Channel, err = h.Channels.Get(ctx, person, v.ID); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(update.Items, channels.MarksUnread) {
		if err := h.Channels.SetFlags(ctx, person, v.ID, channels.Flags{Unread: new(false)}); err != nil {
			return err
		}
	}
	v.Approvals, err = h.pendingApprovals(ctx, update.Items)
	return err
}

// SendScreens sends pictures as they come, and what surrounds them when it changes. While a write
// waits for a slow viewer, the source keeps only the newest. With no channel there is no wheel.
func SendScreens(ctx context.Context, s *handlers.Stream, channel string, screens iter.Seq[desktop.Screen]) error {
	var last string
	for screen := range screens {
		if len(screen.JPEG) > 0 {
			if err := s.SendJSON("frame", screen.JPEG); err != nil {
				return err
			}
		}
		if err := s.Refresh(ctx, &last, pages.ScreenUpdate(channel, screen)); err != nil {
			return err
		}
	}
	return nil
}
