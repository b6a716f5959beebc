package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/coworkers/callbacks"
	"openbot/gateway/coworkers/roster"
	"openbot/views"
)

// ByAgentToken is the rule of the route by which remote agents call tools.
const ByAgentToken Access = "agent token"

// Callbacks serves remote agents' tool calls, and their tokens to those who manage them.
type Callbacks struct {
	Roster    *roster.Roster
	Callbacks *callbacks.Service
}

// Routes registers the group.
func (h Callbacks) Routes(r *Router) {
	r.Guarded(ByAgentToken, h.admit).POST("/api/agent-tools/call", h.call)
	r.SignedIn.POST("/api/agents/:bot/callback-token", h.with(h.issue))
	r.SignedIn.DELETE("/api/agents/:bot/callback-token", h.with(h.revoke))
	r.SignedIn.GET(views.CallbackTokenPath(":bot"), h.with(func(c echo.Context, coworker db.Coworker) error { return h.show(c, coworker, "") }))
	r.SignedIn.POST(views.CallbackTokenPath(":bot"), h.with(h.issue))
	r.SignedIn.POST(views.CallbackTokenPath(":bot")+"/revoke", h.with(h.revoke))
}

const tokenHolderKey = "token holder"

func (h Callbacks) admit(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		holder, err := h.Callbacks.Holder(ctx(c), c.Request().Header.Get("X-Openbot-Agent-Token"))
		if err != nil {
			return err
		}
		c.Set(tokenHolderKey, holder)
		SetKeyOwner(c, KeyOwner{Caller: "agent " + holder})
		return next(c)
	}
}

func (h Callbacks) call(c echo.Context) error {
	var request callbacks.Request
	if err := readJSON(c, &request); err != nil {
		return err
	}
	reply, err := h.Callbacks.Call(ctx(c), c.Get(tokenHolderKey).(string), request)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, reply)
}

func (h Callbacks) with(handle func(echo.Context, db.Coworker) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		coworker, err := h.Roster.Get(ctx(c), person(c).ID, c.Param("bot"))
		if err != nil {
			return err
		}
		if !callbacks.Manages(person(c), coworker) {
			return echo.ErrNotFound
		}
		return handle(c, coworker)
	}
}

func (h Callbacks) show(c echo.Context, coworker db.Coworker, token string) error {
	issued, err := h.Callbacks.IssuedAt(ctx(c), coworker.ID)
	if err != nil {
		return err
	}
	return page(c, http.StatusOK, views.Page{Title: "Call-back token", Narrow: true}, views.CallbackToken(coworker, issued, token))
}

func (h Callbacks) issue(c echo.Context, coworker db.Coworker) error {
	token, err := h.Callbacks.Issue(ctx(c), person(c), coworker)
	if err != nil {
		return err
	}
	if isAPI(c) {
		return c.JSON(http.StatusCreated, echo.Map{"token": token})
	}
	return h.show(c, coworker, token)
}

func (h Callbacks) revoke(c echo.Context, coworker db.Coworker) error {
	if err := h.Callbacks.Revoke(ctx(c), person(c), coworker); err != nil {
		return err
	}
	return done(c, views.CallbackTokenPath(coworker.ID), "The token is revoked.")
}
