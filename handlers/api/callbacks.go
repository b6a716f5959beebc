package api

import (
	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/coworkers/callbacks"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/turns"
	"openbot/handlers"
)

// ByAgentToken is the rule of the route by which remote agents call tools.
const ByAgentToken handlers.Access = "agent token"

const agentTokenHeader, tokenHolderKey = "X-Openbot-Agent-Token", "token holder"

// Callbacks serves remote agents' tool calls, and their tokens to those who manage them.
type Callbacks struct {
	Roster    *roster.Roster
	Turns     *turns.Service
	Callbacks *callbacks.Service
}

func (h Callbacks) operations(r *registry) {
	r.tag = "Tools"
	add(r, r.Guarded(ByAgentToken, h.admit), h.call, operation{
		ID: "callToolBack", Route: "POST /api/agent-tools/call",
		Summary: "Call a connector's tool from a remote agent, in mid-run", Description: "See mcp.md.",
		Statuses: map[int]string{
			401: "A bad token, a bad or old assertion, or a turn that is no longer under way.",
			403: "Another coworker's token.",
		},
	})
	r.tag = "Coworkers"
	add(r, r.SignedIn, h.issue, operation{
		ID: "issueCallbackToken", Route: "POST /api/agents/{bot}/callback-token", Status: 201,
		Summary:     "Issue its call-back token, in place of any earlier one",
		Description: "For its owner and administrators.",
	})
	add(r, r.SignedIn, h.revoke, operation{
		ID: "revokeCallbackToken", Route: "DELETE /api/agents/{bot}/callback-token",
		Summary: "Revoke its call-back token",
	})
}

func (h Callbacks) admit(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		holder, err := h.Callbacks.Holder(c.Request().Context(), c.Request().Header.Get(agentTokenHeader))
		if err != nil {
			return err
		}
		c.Set(tokenHolderKey, holder)
		handlers.SetKeyOwner(c, handlers.KeyOwner{Caller: "agent " + holder})
		return next(c)
	}
}

type callback struct {
	Name      string `json:"name"`
	Args      object `json:"args,omitzero"`
	Assertion string `json:"run" doc:"The run input's forwardedProps.openbotRun, untouched."`
}

func (h Callbacks) call(r request, in callback) (callbacks.Reply, error) {
	// The reply is of the turn's person, and so is erased with them. Call refuses a bad assertion on the record.
	if said, err := h.Turns.Verify(in.Assertion); err == nil {
		handlers.SetKeyOwner(r.echo, handlers.KeyOwner{Person: said.Person})
	}
	call := callbacks.Request{Name: in.Name, Args: in.Args.RawMessage, Run: in.Assertion}
	return h.Callbacks.Call(r, r.echo.Get(tokenHolderKey).(string), call)
}

func (h Callbacks) managed(r request) (db.Coworker, error) {
	found, err := h.Roster.Get(r, r.person.ID, r.param("bot"))
	if err == nil && !callbacks.Manages(r.person, found) {
		err = echo.ErrNotFound
	}
	return found, err
}

type callbackToken struct {
	Token string `json:"token" doc:"Shown only now."`
}

func (h Callbacks) issue(r request, _ none) (callbackToken, error) {
	found, err := h.managed(r)
	if err != nil {
		return callbackToken{}, err
	}
	secret, err := h.Callbacks.Issue(r, r.person, found)
	return callbackToken{secret}, err
}

func (h Callbacks) revoke(r request, _ none) (none, error) {
	found, err := h.managed(r)
	if err != nil {
		return none{}, err
	}
	return none{}, h.Callbacks.Revoke(r, r.person, found)
}
