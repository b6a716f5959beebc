package handlers

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/routing"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/desktop"
)

// Messages serves what a person does in a conversation: write, take back, stop, continue and retry.
type Messages struct {
	Callers
	Turns  *turns.Service
	Files  *desktop.Files
	Router routing.Router
	Intake Intake
}

var errNoWorkspace = fault.New(fault.Conflict, "Files go to a coworker's workspace, and this coworker does not work for you.")

// Routes registers the group.
func (h Messages) Routes(r *Router) {
	r.SignedIn.Limit(uploadLimit).POST("/channel/new", h.Intake.before(h.begin))
	r.SignedIn.Limit(uploadLimit).POST("/channel/:channel/messages", h.Intake.before(h.sendByForm))
	r.SignedIn.POST("/channel/:channel/messages/:item/remove", h.remove)
	r.SignedIn.POST("/channel/:channel/messages/:item/send", h.Intake.before(h.sendKept))
	r.SignedIn.GET("/api/channels/:channel/queue", h.queue)
	r.SignedIn.POST("/api/channels/:channel/messages/:item/remove", h.remove)
	r.SignedIn.POST("/api/channels/:channel/messages/:item/send", h.Intake.before(h.sendKept))
	r.SignedIn.POST("/channel/:channel/continue", h.Intake.before(h.resume))
	r.SignedIn.POST("/runs/:run/stop", h.stop)
	r.SignedIn.POST("/api/channels/:channel/messages", h.Intake.before(h.sendByAPI))
	r.SignedIn.POST("/api/channels/:channel/continue", h.Intake.before(h.resume))
	r.SignedIn.GET("/api/runs/:run", h.run)
	r.SignedIn.POST("/api/runs/:run/stop", h.stop)
	r.SignedIn.POST("/runs/:run/retry", h.Intake.before(h.retry))
	r.SignedIn.POST("/api/runs/:run/retry", h.Intake.before(h.retry))
	r.SignedIn.POST("/api/route", h.Intake.before(h.route))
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
		return h.standing(c, to.CoworkerID)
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
		err = h.renameChannel(c, channel.ID, title)
	}
	if err == nil && (strings.TrimSpace(message.Text) != "" || len(message.Attachments) > 0) {
		_, err = h.Turns.Send(ctx(c), person(c).ID, channel.ID, message)
	}
	if err != nil {
		return cmp.Or(h.Channels.Delete(context.WithoutCancel(ctx(c)), person(c).ID, channel.ID), err)
	}
	return redirect(c, "/channel/"+channel.ID, "")
}

func (h Messages) route(c echo.Context) error {
	var in struct{ Text, AgentID string }
	if err := readJSON(c, &in); err != nil {
		return err
	}
	route, err := h.Router.Route(ctx(c), person(c).ID, in.Text, in.AgentID)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, route)
}

func (h Messages) sendByForm(c echo.Context) error {
	channel, err := h.channel(c)
	if err != nil {
		return err
	}
	recipient := func() (calls.Caller, error) {
		to, _ := channel.Address(composedText(c), "") // only an id can be wrong
		if to.Closed[to.Coworkers[0].ID] {
			return calls.Caller{}, errNoWorkspace
		}
		return h.callerIn(c, to)
	}
	var turn db.Turn
	err = h.compose(c, recipient, func(message turns.Message) (err error) {
		turn, err = h.Turns.Send(ctx(c), person(c).ID, channel.ID, message)
		return err
	})
	if err != nil {
		return err
	}
	if turn.CoworkerID != channel.Coworkers[0].ID {
		// The panel beside the chat now belongs to another coworker.
		return redirect(c, channelPath(c), "")
	}
	return done(c, channelPath(c), "")
}

func (h Messages) sendByAPI(c echo.Context) error {
	var message turns.Message
	if err := readJSON(c, &message); err != nil {
		return err
	}
	turn, err := h.Turns.Send(ctx(c), person(c).ID, c.Param("channel"), message)
	return begun(c, turn, err)
}

func (h Messages) remove(c echo.Context) error {
	if err := h.Turns.Remove(ctx(c), person(c).ID, c.Param("channel"), c.Param("item")); err != nil {
		return err
	}
	return done(c, channelPath(c), "")
}

func (h Messages) sendKept(c echo.Context) error {
	turn, err := h.Turns.SendKept(ctx(c), person(c).ID, c.Param("channel"), c.Param("item"))
	return begun(c, turn, err)
}

type queuedMessage struct {
	ID          string   `json:"id"`
	AgentID     string   `json:"agentId"`
	Text        string   `json:"text"`
	Attachments []string `json:"attachments"`
	Kept        bool     `json:"kept"`
}

func (h Messages) queue(c echo.Context) error {
	items, err := h.Channels.Queue(ctx(c), person(c).ID, c.Param("channel"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, echo.Map{"messages": each(items, func(item db.Item) queuedMessage {
		return queuedMessage{item.ID, item.CoworkerID, item.Text, listed(item.Attachments), channels.IsKept(item)}
	})})
}

func (h Messages) resume(c echo.Context) error {
	turn, err := h.Turns.Continue(ctx(c), person(c).ID, c.Param("channel"))
	return begun(c, turn, err)
}

func (h Messages) retry(c echo.Context) error {
	turn, err := h.Turns.Retry(ctx(c), person(c).ID, c.Param("run"))
	return begun(c, turn, err)
}

func begun(c echo.Context, turn db.Turn, err error) error {
	switch {
	case err != nil:
		return err
	case isAPI(c):
		return c.JSON(http.StatusAccepted, echo.Map{"runId": turn.ID})
	}
	return done(c, "/channel/"+turn.ChannelID, "")
}

func (h Messages) run(c echo.Context) error {
	turn, err := h.Turns.Get(ctx(c), person(c).ID, c.Param("run"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, turnJSON(turn))
}

func (h Messages) stop(c echo.Context) error {
	turn, err := h.Turns.Stop(ctx(c), person(c).ID, c.Param("run"))
	if err != nil {
		return err
	}
	if isAPI(c) {
		return c.JSON(http.StatusOK, turnJSON(turn))
	}
	return done(c, "/channel/"+turn.ChannelID, "")
}

func turnJSON(turn db.Turn) echo.Map {
	fields := echo.Map{"id": turn.ID, "channelId": turn.ChannelID, "status": turn.Status}
	if turn.Error != "" {
		fields["error"] = turn.Error
	}
	return fields
}
