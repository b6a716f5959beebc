package chat

import (
	"context"

	"github.com/labstack/echo/v4"

	"openbot/gateway/tools/computer/jobs"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/chat"
)

// jobFeed keeps the list of the person's background jobs in a channel up to date.
func (h Channel) jobFeed(v pages.Conversation) handlers.Feed {
	return func(ctx context.Context, s *handlers.Stream) error {
		viewer := views.Viewer(ctx).ID
		var last string
		return handlers.Follow(ctx, handlers.Subscribe(ctx, h.Store, jobs.Topic(viewer)), func() error {
			running, err := h.Jobs.RunningIn(ctx, viewer, v.ID)
			if err != nil {
				return err
			}
			return s.Refresh(ctx, &last, pages.JobsUpdate(v, running))
		})
	}
}

func (h Channel) stopJob(c echo.Context) error {
	channel, err := h.Channel(c)
	if err != nil {
		return err
	}
	if err := h.Jobs.AskStop(ctx(c), person(c).ID, c.Param("job")); err != nil {
		return err
	}
	return handlers.Done(c, "/channel/"+channel.ID, "The job is being stopped.")
}
