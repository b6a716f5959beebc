package handlers

import (
	"cmp"
	"io"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/coworkers/routines"
)

// Signed is the rule of a route whose requests carry a signature made with a routine's secret.
const Signed Access = "signed delivery"

const deliveryKey = "delivery"

func (h Routines) apiRoutes(r *Router) {
	r.SignedIn.GET("/api/routines", func(c echo.Context) error {
		list, err := h.Routines.List(ctx(c), person(c).ID)
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, echo.Map{"routines": each(list, routineJSON)})
	})
	r.SignedIn.POST("/api/routines", h.saveByAPI)
	r.SignedIn.GET("/api/routines/:id", h.with(func(c echo.Context, r routines.Routine) error { return c.JSON(http.StatusOK, routineJSON(r)) }))
	r.SignedIn.PATCH("/api/routines/:id", h.saveByAPI)
	r.SignedIn.DELETE("/api/routines/:id", h.delete)
	r.SignedIn.POST("/api/routines/:id/run", h.run)
	r.SignedIn.GET("/api/routines/:id/history", h.with(h.history))
	r.SignedIn.POST("/api/routines/:id/webhook", h.setWebhook)
	r.SignedIn.DELETE("/api/routines/:id/webhook", h.removeWebhook)
	r.Guarded(Signed, h.verify).CrossSite().POST("/api/hooks/:routine", h.deliver)
}

func routineJSON(r routines.Routine) echo.Map {
	return echo.Map{
		"id": r.ID, "agentId": r.CoworkerID, "channelId": r.ChannelID, "instruction": r.Instruction, "cron": r.Cron, "timezone": r.TimeZone,
		"schedule": r.Schedule.String(), "next": listed(r.Upcoming), "enabled": r.Enabled, "catchUp": r.CatchUp, "failures": r.Failures,
		"webhook": r.Sealed != nil, "writtenByBot": r.ByCoworker, "seen": r.Seen(), "offReason": r.WhyOff(), "version": r.Version(),
	}
}

func (h Routines) saveByAPI(c echo.Context) error {
	var in struct {
		AgentID, Version                       string
		ChannelID, Instruction, Cron, Timezone *string
		Enabled, CatchUp                       *bool
	}
	if err := readJSON(c, &in); err != nil {
		return err
	}
	status := http.StatusOK
	if c.Param("id") == "" {
		status, in.Timezone = http.StatusCreated, cmp.Or(in.Timezone, new(person(c).TimeZone))
	}
	r, err := h.Routines.Save(ctx(c), person(c).ID, routines.Edit{
		ID: c.Param("id"), Coworker: in.AgentID, Channel: in.ChannelID, Instruction: in.Instruction, Schedule: in.Cron, Zone: in.Timezone, Enabled: in.Enabled, CatchUp: in.CatchUp,
		Version: in.Version,
	})
	if err != nil {
		return err
	}
	return c.JSON(status, routineJSON(r))
}

func (h Routines) history(c echo.Context, r routines.Routine) error {
	before, err := place(c, "before")
	if err != nil {
		return err
	}
	entries, older, err := h.Routines.History(ctx(c), r, before)
	if err != nil {
		return err
	}
	return paged(c, echo.Map{"entries": each(entries, func(e db.RoutineHistory) echo.Map {
		return echo.Map{"at": e.DueAt, "cause": e.Cause, "status": e.Status, "slots": e.Slots, "reason": e.Reason, "runId": e.TurnID}
	})}, older)
}

func (h Routines) hookURL(id string) string {
	return strings.TrimSuffix(h.PublicURL, "/") + "/api/hooks/" + id
}

func (h Routines) setWebhook(c echo.Context) error {
	secret, err := h.Routines.SetWebhook(ctx(c), person(c).ID, c.Param("id"))
	if err != nil {
		return err
	}
	if isAPI(c) {
		return c.JSON(http.StatusCreated, echo.Map{"url": h.hookURL(c.Param("id")), "secret": secret})
	}
	return h.with(func(c echo.Context, r routines.Routine) error { return h.show(c, r, secret) })(c)
}

func (h Routines) removeWebhook(c echo.Context) error {
	if err := h.Routines.RemoveWebhook(ctx(c), person(c).ID, c.Param("id")); err != nil {
		return err
	}
	return done(c, routinePath(c), "The webhook is removed.")
}

func (h Routines) verify(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		body, err := io.ReadAll(http.MaxBytesReader(c.Response(), c.Request().Body, routines.MaxDelivery))
		if err != nil {
			return unreadable(err, "The body could not be read")
		}
		delivery, err := h.Routines.Verify(ctx(c), c.Param("routine"), c.Request().Header, body)
		if err != nil {
			return err
		}
		c.Set(deliveryKey, delivery)
		return next(c)
	}
}

func (h Routines) deliver(c echo.Context) error {
	delivery := c.Get(deliveryKey).(routines.Delivery)
	if delivery.Ping {
		return c.NoContent(http.StatusNoContent)
	}
	turn, err := h.Routines.Deliver(ctx(c), delivery)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusAccepted, echo.Map{"runId": turn.ID})
}
