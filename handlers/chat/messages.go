package chat

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/routing"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/desktop"
	"openbot/handlers"
)

// Messages serves what a person does in a conversation: write, take back, stop, continue and retry.
type Messages struct {
	handlers.Callers
	Turns  *turns.Service
	Files  *desktop.Files
	Router routing.Router
	Intake handlers.Intake
}

var errNoWorkspace = fault.New(fault.Conflict,
	"Files go to a coworker's workspace, and this coworker does not work for you.")

// Routes registers the group.
func (h Messages) Routes(r *handlers.Router) {
	r.SignedIn.Limit(handlers.UploadLimit).POST("/channel/new", h.Intake.Before(h.begin))
	r.SignedIn.Limit(handlers.UploadLimit).POST("/channel/:channel/messages", h.Intake.Before(h.send))
	r.SignedIn.POST("/channel/:channel/messages/:item/remove", h.remove)
	r.SignedIn.POST("/channel/:channel/messages/:item/send", h.Intake.Before(h.sendKept))
	r.SignedIn.POST("/channel/:channel/continue", h.Intake.Before(h.resume))
	r.SignedIn.POST("/runs/:run/stop", h.stop)
	r.SignedIn.POST("/runs/:run/retry", h.Intake.Before(h.retry))
}

func (h Messages) begin(c echo.Context) error {
	route := sync.OnceValues(func() (routing.Route, error) {
		return h.Router.Route(ctx(c), person(c).ID, composedText(c), c.Request().PostForm.Get("agent"))
	})
	recipient := func() (calls.Caller, error) {
		to, err := route()
		if err != nil {
			return calls.Caller{}, err
		}
		return h.APICaller(c, to.CoworkerID)
	}
	return h.compose(c, recipient, func(message turns.Message) error {
		to, err := route()
		if err != nil {
			return err
		}
		return h.openWith(c, to.CoworkerID, message)
	})
}

// openWith starts a channel with its first message, and leaves none if that is refused.
func (h Messages) openWith(c echo.Context, coworker string, message turns.Message) error {
	channel, err := h.Channels.Create(ctx(c), person(c).ID, []string{coworker})
	if err != nil {
		return err
	}
	if title := c.Request().PostForm.Get("title"); title != "" {
		err = h.RenameChannel(c, channel.ID, title)
	}
	if err == nil && (strings.TrimSpace(message.Text) != "" || len(message.Attachments) > 0) {
		_, err = h.Turns.Send(ctx(c), person(c).ID, channel.ID, message)
	}
	if err != nil {
		return cmp.Or(h.Channels.Delete(context.WithoutCancel(ctx(c)), person(c).ID, channel.ID), err)
	}
	return handlers.Redirect(c, "/channel/"+channel.ID, "")
}

func (h Messages) send(c echo.Context) error {
	channel, err := h.Channel(c)
	if err != nil {
		return err
	}
	recipient := func() (calls.Caller, error) {
		to, _ := channel.Address(composedText(c), "") // only an id can be wrong
		if to.Closed[to.Coworkers[0].ID] {
			return calls.Caller{}, errNoWorkspace
		}
		return h.CallerIn(c, to)
	}
	var turn db.Turn
	err = h.compose(c, recipient, func(message turns.Message) (err error) {
		message.Steer = true
		turn, err = h.Turns.Send(ctx(c), person(c).ID, channel.ID, message)
		return err
	})
	if err != nil {
		return err
	}
	if turn.CoworkerID != channel.Coworkers[0].ID {
		// The panel beside the chat now belongs to another coworker.
		return handlers.Redirect(c, handlers.ChannelPath(c), "")
	}
	return handlers.Done(c, handlers.ChannelPath(c), "")
}

func (h Messages) remove(c echo.Context) error {
	if err := h.Turns.Remove(ctx(c), person(c).ID, c.Param("channel"), c.Param("item")); err != nil {
		return err
	}
	return handlers.Done(c, handlers.ChannelPath(c), "")
}

func (h Messages) sendKept(c echo.Context) error {
	turn, err := h.Turns.SendKept(ctx(c), person(c).ID, c.Param("channel"), c.Param("item"))
	return backToChannel(c, turn, err)
}

func (h Messages) resume(c echo.Context) error {
	turn, err := h.Turns.Continue(ctx(c), person(c).ID, c.Param("channel"))
	return backToChannel(c, turn, err)
}

func (h Messages) retry(c echo.Context) error {
	turn, err := h.Turns.Retry(ctx(c), person(c).ID, c.Param("run"))
	return backToChannel(c, turn, err)
}

// backToChannel ends an action on a turn.
func backToChannel(c echo.Context, turn db.Turn, err error) error {
	if err != nil {
		return err
	}
	return handlers.Done(c, "/channel/"+turn.ChannelID, "")
}

func (h Messages) stop(c echo.Context) error {
	turn, err := h.Turns.Stop(ctx(c), person(c).ID, c.Param("run"))
	return backToChannel(c, turn, err)
}
