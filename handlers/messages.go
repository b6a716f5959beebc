package handlers

import (
	"cmp"
	"context"
	"mime/multipart"
	"net/http"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/coworkers/routing"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/tools/computer"
)

// Messages serves what a person does in a conversation: write, take back, stop, continue and retry.
type Messages struct {
	Callers
	Turns     *turns.Service
	Computers *computer.Service
	Router    routing.Router
	Intake    Intake
}

// attachmentFolder is where attached files land in the workspace.
const attachmentFolder = "attachments"

// Routes registers the group.
func (h Messages) Routes(r *Router) {
	r.SignedIn.Limit(uploadLimit).POST("/channel/new", h.Intake.before(h.begin))
	r.SignedIn.Limit(uploadLimit).POST("/channel/:channel/messages", h.Intake.before(h.sendByForm))
	r.SignedIn.POST("/channel/:channel/messages/:item/remove", h.remove)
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

// compose reads the composer's form, and streams its files into the workspace of the caller.
func (h Messages) compose(c echo.Context, caller func() (gateway.Caller, error)) (m turns.Message, err error) {
	err = readUploads(c, func(file *multipart.Part) error {
		to, err := caller()
		if err != nil {
			return err
		}
		saved, err := h.Computers.Upload(ctx(c), to, attachmentFolder, file.FileName(), file)
		m.Attachments = append(m.Attachments, saved.Path)
		return err
	})
	m.Text = strings.ReplaceAll(c.Request().PostForm.Get("text"), "\r\n", "\n")
	return m, err
}

func (h Messages) begin(c echo.Context) error {
	route := sync.OnceValues(func() (routing.Route, error) {
		return h.Router.Route(ctx(c), person(c).ID, c.Request().PostForm.Get("text"), c.Request().PostForm.Get("agent"))
	})
	message, err := h.compose(c, func() (gateway.Caller, error) {
		to, err := route()
		if err != nil {
			return gateway.Caller{}, err
		}
		return h.standing(c, to.AgentID)
	})
	if err != nil {
		return err
	}
	to, err := route()
	if err != nil {
		return err
	}
	channel, err := h.Channels.Create(ctx(c), person(c).ID, []string{to.AgentID})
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
	message, err := h.compose(c, func() (gateway.Caller, error) {
		to, _ := channel.Address(c.Request().PostForm.Get("text"), "") // only an id can be wrong
		return h.callerIn(c, to)
	})
	if err != nil {
		return err
	}
	run, err := h.Turns.Send(ctx(c), person(c).ID, channel.ID, message)
	if err != nil {
		return err
	}
	if run.BotID != channel.Bots[0].ID {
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
	run, err := h.Turns.Send(ctx(c), person(c).ID, c.Param("channel"), message)
	return begun(c, run, err)
}

func (h Messages) remove(c echo.Context) error {
	if err := h.Turns.Remove(ctx(c), person(c).ID, c.Param("channel"), c.Param("item")); err != nil {
		return err
	}
	return done(c, channelPath(c), "")
}

func (h Messages) resume(c echo.Context) error {
	run, err := h.Turns.Continue(ctx(c), person(c).ID, c.Param("channel"))
	return begun(c, run, err)
}

func (h Messages) retry(c echo.Context) error {
	run, err := h.Turns.Retry(ctx(c), person(c).ID, c.Param("run"))
	return begun(c, run, err)
}

func begun(c echo.Context, run db.Run, err error) error {
	switch {
	case err != nil:
		return err
	case isAPI(c):
		return c.JSON(http.StatusAccepted, echo.Map{"runId": run.ID})
	}
	return done(c, "/channel/"+run.ChannelID, "")
}

func (h Messages) run(c echo.Context) error {
	run, err := h.Turns.Get(ctx(c), person(c).ID, c.Param("run"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, runJSON(run))
}

func (h Messages) stop(c echo.Context) error {
	run, err := h.Turns.Stop(ctx(c), person(c).ID, c.Param("run"))
	if err != nil {
		return err
	}
	if isAPI(c) {
		return c.JSON(http.StatusOK, runJSON(run))
	}
	return done(c, "/channel/"+run.ChannelID, "")
}

func runJSON(run db.Run) echo.Map {
	fields := echo.Map{"id": run.ID, "channelId": run.ChannelID, "status": run.Status}
	if run.Error != "" {
		fields["error"] = run.Error
	}
	return fields
}
