// Package callbacks lets a remote agent call connector tools in the middle of its own AG-UI run. A token
// identifies the agent, and the turn's assertion the person; neither is enough alone.
package callbacks

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/turns"
)

// approvalWait is how long a call waits for a person. It is under the two minutes that an agent may stay silent.
const approvalWait = 100 * time.Second

// Config is what callbacks need.
type Config struct {
	Gateway   *gateway.Gateway
	Store     *db.Store
	Audit     *audit.Log
	Approvals *approvals.Service
	Turns     *turns.Service
	// SharedToken, if set, is good for the agent of any coworker.
	SharedToken string
}

// Service holds the tokens and makes the calls.
type Service struct {
	Config
	// refusals keeps callers who have no token from filling the audit log.
	refusals *rate.Limiter
}

// New returns the service. The shared token, unless it is empty, serves every coworker.
func New(config Config) *Service {
	return &Service{Config: config, refusals: rate.NewLimiter(rate.Every(10*time.Second), 60)}
}

// Request is a call as an agent sends it.
type Request struct {
	Name string
	Args json.RawMessage
	Run  string
}

// Reply is for the agent's model.
type Reply struct {
	Text    string `json:"text" doc:"That of a refusal begins with 'Refused.'"`
	IsError bool   `json:"isError"`
}

// Call makes a call in the request's turn. holder is what Holder returned for the request's token.
func (s *Service) Call(ctx context.Context, holder string, request Request) (Reply, error) {
	claims, err := s.Turns.Verify(request.Run)
	switch {
	case err != nil:
		return Reply{}, s.refuse("bad_assertion", err)
	case holder != "" && holder != claims.Coworker:
		return Reply{}, s.refuse("wrong_bot", fault.New(fault.Forbidden,
			"The token belongs to another coworker than the run does."))
	case request.Name == "":
		return Reply{}, fault.New(fault.Invalid, "Name the tool to call.")
	}
	caller, err := s.Turns.Caller(ctx, claims)
	if err != nil {
		return Reply{}, s.refuse("run_ended", err)
	}
	offered, _, err := s.Gateway.Offer(ctx, caller)
	if err != nil {
		return Reply{}, err
	}
	// The gateway itself refuses and records a connector's tool that is not offered.
	isConnectorTool := strings.HasPrefix(request.Name, "mcp__") ||
		slices.ContainsFunc(offered, func(t *gateway.Tool) bool {
			return t.Connector && t.Name == toolname.Name(request.Name)
		})
	if !isConnectorTool {
		return s.decline("not_a_connector",
			"Only the tools in openbotDeploymentTools can be called back. Emit any other as a tool call."), nil
	}
	if err := s.Turns.CountCallback(ctx, &caller); fault.CodeOf(err) == fault.TooMany {
		return s.decline("too_many_calls", err.Error()), nil
	} else if err != nil {
		return Reply{}, err
	}
	call := calls.Request{Caller: caller, ID: uuid.NewString(), Tool: toolname.Name(request.Name), Args: request.Args}
	result := s.Gateway.Do(ctx, call)
	if result.Status == calls.Pending {
		result = s.awaitApproval(ctx, claims, call, result.Approval)
	}
	return replyOf(result), nil
}

// awaitApproval holds the request while a person decides.
// The approval is voided when the request ends, since nobody could collect a later result.
func (s *Service) awaitApproval(
	ctx context.Context, claims turns.Assertion, call calls.Request, approval string,
) calls.Result {
	why := "Nobody approved this while the call-back waited. Emit it as a tool call, which can wait for longer."
	current, err := s.Approvals.Await(ctx, call.Person, approval, approvalWait)
	if err == nil && !approvals.Waiting(current.Approval) {
		spent := call.Spent
		if call.Caller, err = s.Turns.Caller(ctx, claims); err == nil {
			call.Spent = spent
			call.Again = true
			return s.Gateway.Do(ctx, call)
		}
		why = "The run ended while this waited for a person."
	}
	_ = s.Approvals.Expire(context.WithoutCancel(ctx), approval, why) // If this fails, the approval expires.
	return calls.Result{Status: calls.Stopped, Reason: "This was not carried out. " + why}
}

func replyOf(result calls.Result) Reply {
	var body struct{ Text, Reason, Note, ResultID string }
	_ = json.Unmarshal(result.Body, &body) // A result with no body has a reason.
	if body.Reason == "" {
		body.Reason = result.Reason
	}
	if result.Status == calls.Refused {
		return Reply{"Refused. " + body.Reason, true}
	}
	if body.ResultID != "" {
		body.Text += "\n\n[resultId " + body.ResultID + ". " + body.Note + "]"
	}
	if result.Status == calls.Done {
		return Reply{Text: body.Text}
	}
	return Reply{strings.TrimSpace(body.Reason + "\n" + body.Text), true}
}

func (s *Service) decline(refusal, reason string) Reply {
	s.note(refusal, reason, http.StatusOK)
	return Reply{"Refused. " + reason, true}
}

// refuse records a refusal of the caller, and returns it.
func (s *Service) refuse(refusal string, err error) error {
	switch fault.CodeOf(err) {
	case fault.Unauthorized:
		s.note(refusal, err.Error(), http.StatusUnauthorized)
	case fault.Forbidden:
		s.note(refusal, err.Error(), http.StatusForbidden)
	}
	return err
}

func (s *Service) note(refusal, reason string, status int) {
	if s.refusals.Allow() {
		s.Audit.RecordAsync(audit.Entry{
			Type: audit.ConnectorCallbackRefused, TargetType: "callback",
			Payload: audit.Payload{Says: "Refused a call-back. " + reason, Refusal: refusal, Status: status},
		})
	}
}
