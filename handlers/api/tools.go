package api

import (
	"bytes"
	"encoding/json"
	"net/http"

	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/roster"
	"openbot/handlers"
)

// Tools serves coworkers' governed tools.
type Tools struct {
	Callers handlers.Callers
	Gateway *gateway.Gateway
}

func (h Tools) operations(r *registry) {
	r.tag = "Tools"
	add(r, r.SignedIn, h.coworkers, operation{
		ID: "listBots", Route: "GET /api/bots", Summary: "List the coworkers that you can use",
		Description: "Those that you have hidden are left out.",
	})
	add(r, r.SignedIn, h.list, operation{
		ID: "listTools", Route: "GET /api/bots/{bot}/tools", Summary: "List a coworker's tools",
	})
	// The largest argument is a file of a million bytes, each of which JSON may spell as six.
	add(r, r.SignedIn.Limit(8_000_000), h.call, operation{
		ID: "callTool", Route: "POST /api/bots/{bot}/tools/{tool}", Summary: "Make one governed call",
		Description: "The body is the arguments, of at most 8 MB. The answer is what a model would read, " +
			"to which each tool adds fields of its own.",
		Example: `{"path": "."}`, Answer: toolResult{}, Otherwise: toolResult{},
		Statuses: map[int]string{
			202: "It waits for a person, and runs when they approve. Read the result from the approval.",
			400: "The arguments do not fit.",
			403: "Refused, with `rule` and `reason`.",
			404: "There is no such coworker or tool.",
			409: "`staleRefs`, `humanHasControl` or `stopped`.",
			422: "It was permitted and tried, and failed.",
			502: "`outcomeUnknown`: it may or may not have happened.",
			503: "The decision could not be recorded, so nothing was done.",
		},
	})
}

// caller is the person's standing thread with the route's coworker.
func caller(r request, callers handlers.Callers) (calls.Caller, error) {
	return callers.APICaller(r.echo, r.param("bot"))
}

type usableCoworkers struct {
	Coworkers []CoworkerName `json:"bots" maxItems:"200"`
	More
}

func (h Tools) coworkers(r request, in coworkerQuery) (usableCoworkers, error) {
	found, more, err := in.find(r, h.Callers.Roster)
	return usableCoworkers{handlers.Map(found, func(s roster.Trust) CoworkerName {
		return coworkerNameOf(s.Coworker)
	}), more}, err
}

type toolList struct {
	Tools []tool `json:"tools"`
}

type tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Parameters  object `json:"parameters" doc:"JSON Schema."`
}

func (h Tools) list(r request, _ none) (toolList, error) {
	who, err := caller(r, h.Callers)
	if err != nil {
		return toolList{}, err
	}
	offered, _, err := h.Gateway.Offer(r, who)
	return toolList{handlers.Map(offered, func(t *gateway.Tool) tool {
		return tool{Name: string(t.Name), Description: t.Description, Parameters: object{t.Schema}}
	})}, err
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

func (h Tools) call(r request, args object) (written, error) {
	who, err := caller(r, h.Callers)
	if err != nil {
		return written{}, err
	}
	result := h.Gateway.Do(r, calls.Request{Caller: who, Tool: toolname.Name(r.param("tool")), Args: args.RawMessage})
	return written{}, r.echo.JSONBlob(resultStatuses[result.Status], resultJSON(result))
}

// toolResult has the fields that tools share.
type toolResult struct {
	_               struct{} `additionalProperties:"true"`
	OK              bool     `json:"ok,omitempty"`
	Error           *string  `json:"error,omitempty" doc:"On a failure."`
	Reason          string   `json:"reason,omitempty"`
	Refused         bool     `json:"refused,omitempty"`
	Rule            any      `json:"rule,omitempty" doc:"The rule that refused, if one did."`
	ApprovalID      string   `json:"approvalId,omitempty"`
	StaleRefs       bool     `json:"staleRefs,omitempty"`
	HumanHasControl bool     `json:"humanHasControl,omitempty"`
	Stopped         bool     `json:"stopped,omitempty"`
	OutcomeUnknown  bool     `json:"outcomeUnknown,omitempty"`
	Image           []byte   `json:"image,omitempty" doc:"A JPEG in base64."`
}

// resultJSON is what a model would read, plus the API's "error" and any picture. The body is not decoded again.
func resultJSON(result calls.Result) json.RawMessage {
	more := toolResult{Image: result.Image}
	if result.Status != calls.Done && result.Status != calls.Pending {
		more.Error = &result.Reason
	}
	if more.Error == nil && len(more.Image) == 0 {
		return result.Body
	}
	tail, _ := json.Marshal(more) // text and bytes always encode
	return bytes.Join([][]byte{bytes.TrimSuffix(result.Body, []byte("}")), tail[1:]}, []byte(","))
}
