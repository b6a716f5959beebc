// Package callbacks lets a remote agent use its connectors' tools in the middle of its own run. A
// token shows which agent calls, and the run's assertion for whom; neither is enough alone.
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

	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/turns"
)

// patience is how long a call waits for a person: less than the two minutes for which an agent may stay silent.
const patience = 100 * time.Second

// Service holds the tokens and makes the calls.
type Service struct {
	gateway *gateway.Gateway
	turns   *turns.Service
	shared  string
	// refusals keeps callers who have no token from filling the trail.
	refusals *rate.Limiter
}

// New returns the service. The shared token, unless it is empty, serves every Bot.
func New(g *gateway.Gateway, runs *turns.Service, shared string) *Service {
	return &Service{gateway: g, turns: runs, shared: shared, refusals: rate.NewLimiter(rate.Every(10*time.Second), 60)}
}

// Request is a call as an agent sends it.
type Request struct {
	Name string
	Args json.RawMessage
	Run  string
}

// Reply is for the agent's model.
type Reply struct {
	Text    string `json:"text"`
	IsError bool   `json:"isError"`
}

// Call makes a call for the holder of a token, as Holder named it, in the thread of the request's run.
func (s *Service) Call(ctx context.Context, holder string, request Request) (Reply, error) {
	said, err := s.turns.Verify(request.Run)
	switch {
	case err != nil:
		return Reply{}, s.refuse("bad_assertion", err)
	case holder != "" && holder != said.Coworker:
		return Reply{}, s.refuse("wrong_bot", fault.New(fault.Forbidden, "The token belongs to another coworker than the run does."))
	case request.Name == "":
		return Reply{}, fault.New(fault.Invalid, "Name the tool to call.")
	}
	caller, err := s.turns.Caller(ctx, said)
	if err != nil {
		return Reply{}, s.refuse("run_ended", err)
	}
	offered, _, err := s.gateway.Offer(ctx, caller)
	if err != nil {
		return Reply{}, err
	}
	// The gateway refuses, on the record, a connector's tool that is not on offer.
	if !strings.HasPrefix(request.Name, "mcp__") && !slices.ContainsFunc(offered, func(t *gateway.Tool) bool { return t.Name == request.Name && t.Connector }) {
		return s.decline("not_a_connector", "Only the tools in openbotDeploymentTools can be called back. Emit any other as a tool call."), nil
	}
	if err := s.turns.Spend(ctx, &caller); fault.CodeOf(err) == fault.TooMany {
		return s.decline("too_many_calls", err.Error()), nil
	} else if err != nil {
		return Reply{}, err
	}
	call := gateway.Request{Caller: caller, ID: uuid.NewString(), Tool: request.Name, Args: request.Args}
	result := s.gateway.Do(ctx, call)
	if result.Status == gateway.Pending {
		result = s.resume(ctx, said, call, result.Approval)
	}
	return replyOf(result), nil
}

// resume holds the request while a person decides. Nobody could collect a later answer, so an approval does not outlive it.
func (s *Service) resume(ctx context.Context, said turns.Assertion, call gateway.Request, approval string) gateway.Result {
	desk, why := s.gateway.Approvals, "Nobody approved this while the call-back waited. Emit it as a tool call, which can wait for longer."
	current, err := desk.Await(ctx, call.Person, approval, patience)
	if err == nil && !approvals.Waiting(current.Approval) {
		spent := call.Spent
		if call.Caller, err = s.turns.Caller(ctx, said); err == nil {
			call.Spent, call.Again = spent, true
			return s.gateway.Do(ctx, call)
		}
		why = "The run ended while this waited for a person."
	}
	_ = desk.Void(context.WithoutCancel(ctx), approval, why) // Otherwise it lapses, and nothing takes the call up again.
	return gateway.Result{Status: gateway.Stopped, Reason: "This was not carried out. " + why}
}

func replyOf(result gateway.Result) Reply {
	var body struct{ Text, Reason, Note, ResultID string }
	_ = json.Unmarshal(result.Body, &body) // A result with no body has a reason.
	if body.Reason == "" {
		body.Reason = result.Reason
	}
	if result.Status == gateway.Refused {
		return Reply{"Refused. " + body.Reason, true}
	}
	if body.ResultID != "" {
		body.Text += "\n\n[resultId " + body.ResultID + ". " + body.Note + "]"
	}
	if result.Status == gateway.Done {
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
	if status, refused := map[fault.Code]int{fault.Unauthorized: http.StatusUnauthorized, fault.Forbidden: http.StatusForbidden}[fault.CodeOf(err)]; refused {
		s.note(refusal, err.Error(), status)
	}
	return err
}

func (s *Service) note(refusal, reason string, status int) {
	if s.refusals.Allow() {
		s.gateway.Audit.Note(audit.Entry{Type: "mcp.callback_refused", TargetType: "callback",
			Payload: map[string]any{"says": "Refused a call-back. " + reason, "refusal": refusal, "status": status}})
	}
}
