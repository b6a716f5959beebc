package handlers

import (
	"bytes"
	"encoding/json"
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/roster"
)

// Tools serves the Bots and their governed tools to programs.
type Tools struct {
	Callers
	Gateway *gateway.Gateway
}

// Routes registers the group.
func (h Tools) Routes(r *Router) {
	r.SignedIn.GET("/api/bots", h.coworkers)
	r.SignedIn.GET("/api/bots/:bot/tools", h.with(h.list))
	// The largest argument is a file of a million bytes, each of which JSON may spell as six.
	r.SignedIn.Limit(8_000_000).POST("/api/bots/:bot/tools/:tool", h.with(h.call))
}

func (h Tools) coworkers(c echo.Context) error {
	v, err := shelf(c, h.Roster, coworkersPerAnswer, true)
	if err != nil {
		return err
	}
	return paged(c, echo.Map{"bots": each(v.Coworkers, func(coworker roster.Trust) echo.Map {
		return echo.Map{"id": coworker.ID, "name": coworker.Name, "title": coworker.Title, "roleDescription": coworker.RoleDescription}
	})}, int64(v.Next))
}

func (h Tools) list(c echo.Context, caller calls.Caller) error {
	tools, _, err := h.Gateway.Offer(ctx(c), caller)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, echo.Map{"tools": each(tools, func(tool *gateway.Tool) echo.Map {
		return echo.Map{"name": tool.Name, "description": tool.Description, "parameters": tool.Schema}
	})})
}

var resultStatuses = map[calls.Status]int{
	calls.Done:    http.StatusOK,
	calls.Pending: http.StatusAccepted,
	calls.Invalid: http.StatusBadRequest,
	calls.Refused: http.StatusForbidden,
	calls.Missing: http.StatusNotFound,
	calls.Stale:   http.StatusConflict,
	calls.Held:    http.StatusConflict,
	calls.Stopped: http.StatusConflict,
	calls.Failed:  http.StatusUnprocessableEntity,
	calls.Unknown: http.StatusBadGateway,
	calls.Broken:  http.StatusServiceUnavailable,
}

func (h Tools) call(c echo.Context, caller calls.Caller) error {
	var args json.RawMessage
	if err := readJSON(c, &args); err != nil {
		return err
	}
	result := h.Gateway.Do(ctx(c), calls.Request{Caller: caller, Tool: toolname.Name(c.Param("tool")), Args: args})
	return c.JSONBlob(resultStatuses[result.Status], resultJSON(result))
}

// resultJSON is what a model would read, plus the API's "error" and any picture. The body is not decoded again.
func resultJSON(result calls.Result) json.RawMessage {
	more := echo.Map{}
	if result.Status != calls.Done && result.Status != calls.Pending {
		more["error"] = result.Reason
	}
	if result.Image != nil {
		more["image"] = result.Image
	}
	if len(more) == 0 {
		return result.Body
	}
	tail, _ := json.Marshal(more) // text and bytes always encode
	return bytes.Join([][]byte{bytes.TrimSuffix(result.Body, []byte("}")), tail[1:]}, []byte(","))
}
