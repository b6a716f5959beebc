package connectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"openbot/gateway"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/people/accounts"
	"openbot/gateway/policy"
	"openbot/gateway/policy/consequence"
)

// toolCall is one use of a server's tool.
type toolCall struct {
	*Service
	tool *Tool
	call *gateway.Call
	args map[string]any

	// session is ready for the call, unless unreachable says why there is none.
	session     *session
	unreachable error
}

func (c *toolCall) run(ctx context.Context) (fields calls.Fields, err error) {
	err = c.call.Step(ctx, gateway.Step{
		Resolve: c.resolve,
		Act: func(ctx context.Context) (err error) {
			fields, err = c.act(ctx)
			return err
		},
	})
	return fields, err
}

func (c *toolCall) resolve(_ context.Context, plan *calls.Plan) error {
	on := c.tool.Name + " on " + c.tool.Server.Title
	plan.Do = "Call " + on
	plan.Did = "Called " + on
	plan.Digest = c.tool.Digest
	plan.Check = c.prepare
	c.describe(plan, c.tool.Effect)
	if stop := c.checkGrant(); stop != nil {
		return stop
	}
	for _, name := range slices.Sorted(maps.Keys(c.args)) {
		value := cmp.Or(formatValue(c.args[name]), string(encode(c.args[name]))) // null and "" may clear something
		plan.Shows = append(plan.Shows, calls.Field{Label: name, Value: value})
	}
	return nil
}

func (c *toolCall) describe(plan *calls.Plan, effect string) {
	server := c.tool.Server
	reachedAs := "deployment"
	if server.Auth == AuthOAuth {
		reachedAs = c.call.Person.ID
	}
	plan.Payload = audit.Payload{Server: server.ID, Tool: c.tool.Name, Effect: effect, ReachedAs: reachedAs}
	plan.Effects = []policy.Facts{
		{Intent: effect + "_tool", MCP: policy.MCP{Server: server.ID, Tool: c.tool.Name, Effect: effect}},
	}
	if effect == Write {
		plan.Effects[0].Weigh(c.evidence())
	}
}

func (c *toolCall) evidence() consequence.Evidence {
	evidence := consequence.Evidence{Tool: c.tool.Name, Destructive: c.tool.Destructive != nil && *c.tool.Destructive}
	for _, name := range slices.Sorted(maps.Keys(c.args)) {
		evidence.Fields = append(evidence.Fields, consequence.Field{Name: name, Value: fmt.Sprint(c.args[name])})
	}
	return evidence
}

// checkGrant refuses the call unless the coworker's grant is in force and the tool is unchanged.
func (c *toolCall) checkGrant() *calls.Stop {
	if now := c.registry.Get().tools[c.tool.Offered]; now != nil {
		grant, granted := now.GrantTo(c.call.Coworker.ID)
		if granted && now.GrantInForce(grant) && now.Digest == c.tool.Digest {
			return nil
		}
		if granted {
			return c.refuse("grant_lapsed", "Your grant of %s has lapsed, because its server changed or "+
				"withdrew the tool. An administrator can review the change and renew it.", c.tool.Offered)
		}
	}
	return c.refuse("not_granted", "You have not been granted %s. An administrator can grant it.", c.tool.Offered)
}

func (c *toolCall) refuse(refusal, format string, args ...any) *calls.Stop {
	stop := calls.Stopf(calls.Refused, format, args...)
	stop.Code = refusal
	return stop
}

// prepare opens a session for a call that the policy permits. It may still refuse, if the tool or account has changed.
func (c *toolCall) prepare(ctx context.Context) *calls.Stop {
	server := c.tool.Server
	if key := server.keyFor(c.call.Person.ID); server.ID == driveKey {
		_, c.unreachable = c.token(ctx, key)
	} else {
		c.session, c.unreachable = c.open(ctx, key, false)
	}
	if stop := c.checkGrant(); stop != nil {
		return stop
	}
	switch {
	case errors.Is(c.unreachable, accounts.ErrNotConnected):
		return c.refuse("not_connected", "The person has not connected their %s account. "+
			"They can do so at %s/settings/connected-accounts/%s.", server.Title, c.config.PublicURL, server.ID)
	case fault.CodeOf(c.unreachable) == fault.Forbidden:
		return c.refuse("address_refused", "%s", c.explain(c.unreachable))
	case c.session != nil && (*c.session.shapes.Load())[c.tool.Name] != c.tool.shape():
		return c.refuse("not_as_granted", "%s does not offer this person's account the tool %s as it was granted.",
			server.Title, c.tool.Name)
	}
	return nil
}

// act sends the call. It tries once more only if that is safe: the call is a read, or it never left.
func (c *toolCall) act(ctx context.Context) (calls.Fields, error) {
	for again := c.unreachable == nil; ; again = false {
		if c.unreachable != nil {
			return nil, c.fail(ctx, c.unreachable, false)
		}
		result, sent, err := c.send(ctx)
		if err == nil {
			return c.deliver(ctx, result)
		}
		_, aborted := errors.AsType[abortedError](err)
		if aborted || !again || sent && (c.tool.Effect == Write || statusOf(err) == http.StatusTooManyRequests) {
			return nil, c.fail(ctx, err, sent)
		}
		if stop := c.prepare(ctx); stop != nil {
			return nil, stop
		}
	}
}

// abortedError is a failure caused by one of our limits or by a cancellation, so a retry would not help.
type abortedError struct{ error }

func (c *toolCall) send(parent context.Context) (_ answer, sent bool, _ error) {
	if c.tool.Server.ID == driveKey {
		result, err := c.callDrive(parent)
		return result, true, err
	}
	var left atomic.Bool
	trace := &httptrace.ClientTrace{WroteHeaders: func() { left.Store(true) }}
	ctx, done := newOperation(httptrace.WithClientTrace(parent, trace), c.session.token, callTimeout)
	defer done()
	result, err := c.session.CallTool(ctx, &sdk.CallToolParams{Name: c.tool.Name, Arguments: c.args})
	if err == nil {
		return answerOf(result), true, nil
	}
	if ctx.Err() != nil {
		// The SDK fails a session whose answer it could not read, but perhaps only after the next call has begun.
		if errors.Is(context.Cause(ctx), errTooLarge) {
			c.retire(c.session)
		}
		return answer{}, left.Load(), abortedError{context.Cause(ctx)}
	}
	// The SDK also reports a failed HTTP request as a JSON-RPC error.
	if said, ok := errors.AsType[*jsonrpc.Error](err); ok && left.Load() && !errors.As(err, new(*url.Error)) {
		return answer{text: said.Message, failed: true}, true, nil
	}
	c.onFailure(parent, c.session.link.linkKey, c.session, err)
	return answer{}, left.Load(), err
}

// fail returns the error of a call that has no result. It says whether the call may have had an effect.
func (c *toolCall) fail(ctx context.Context, err error, sent bool) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	title := c.tool.Server.Title
	why := c.explain(err)
	answered, _ := errors.AsType[*statusError](err)
	switch status := statusOf(err); {
	case !sent:
		return calls.Stopf(calls.Failed, "%s could not be reached, so nothing was done: %s", title, why)
	case status == http.StatusNotFound:
		return calls.Stopf(calls.Failed,
			"%s had forgotten its session, and did not run this. You may send it again.", title)
	case status >= http.StatusBadRequest && status < http.StatusInternalServerError &&
		status != http.StatusRequestTimeout:
		stop := calls.Stopf(calls.Failed, "%s turned this away, so nothing was done: %s", title, why)
		cut := min(len(answered.body), maxErrorBody)
		stop.More, err = c.firstPart(ctx, c.call.Secrets().ScrubPart("", answered.body[:cut], answered.body[cut:]))
		return cmp.Or(err, error(stop))
	case c.tool.Effect == Read:
		return calls.Stopf(calls.Failed, "%s gave no result: %s", title, why)
	}
	return calls.Stopf(calls.Unknown, "This was sent to %s, but no result came back: %s It may or may "+
		"not have happened, and was not repeated. Check its effect before you do it again.", title, why)
}
