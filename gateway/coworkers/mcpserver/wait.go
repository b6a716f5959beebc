package mcpserver

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/toolname"
)

var waitTool = &mcp.Tool{
	Name: "wait_for_approval",
	Description: "Wait for a person to answer a call that returned an approvalId, and get that call's result. " +
		"It never runs the call again.",
	InputSchema: json.RawMessage(`{"type":"object",` +
		`"properties":{"approvalId":{"type":"string"}},"required":["approvalId"]}`),
	Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
}

// do makes a call, and waits a while if it needs a person. The same call sent again meanwhile waits for the first.
func (e *Endpoint) do(ctx context.Context, request calls.Request) (calls.Result, error) {
	args := argumentsOf(request.Args)
	if string(request.Tool) == waitTool.Name {
		id, _ := args["approvalId"].(string)
		return e.await(ctx, request.Caller, id)
	}
	waiting, err := e.Store.ApprovalsWaitingFor(ctx, db.ApprovalsWaitingForParams{
		ThreadID: request.Thread, Tool: toolname.Name(db.Text(string(request.Tool), 100)),
	})
	if err != nil {
		return calls.Result{}, err
	}
	for _, approval := range waiting {
		if details, err := e.Approvals.Unseal(approval); err == nil &&
			reflect.DeepEqual(argumentsOf(details.Args), args) {
			return e.await(ctx, request.Caller, approval.ID)
		}
	}
	result := e.Gateway.Do(ctx, request)
	if result.Status == calls.Pending {
		return e.await(ctx, request.Caller, result.Approval)
	}
	return result, nil
}

// argumentsOf decodes a call's arguments, without the empty ones, which the gateway may have dropped.
func argumentsOf(raw json.RawMessage) map[string]any {
	args := map[string]any{}
	_ = json.Unmarshal(raw, &args) // The gateway says what is wrong with them.
	maps.DeleteFunc(args, func(_ string, value any) bool { return value == nil || value == "" })
	return args
}

// await returns the result of a call that needed approval. It runs nothing: the approving request does that.
func (e *Endpoint) await(ctx context.Context, caller calls.Caller, id string) (calls.Result, error) {
	approval, err := e.Approvals.Get(ctx, caller.Person, id)
	if fault.CodeOf(err) == fault.NotFound || err == nil && approval.ThreadID != caller.Thread {
		return notDone(calls.Invalid, map[string]any{"reason": "No call of yours has that approvalId."}), nil
	}
	if approval, err = e.Approvals.Await(ctx, caller.Person, id, e.Patience); err != nil {
		return calls.Result{}, err
	}
	if approvals.Waiting(approval.Approval) {
		reason := "This waits for a person, and runs by itself once they agree. " +
			"Ask them to answer at " + e.PublicURL + "/inbox, then call " + waitTool.Name +
			" with this approvalId for the result. Do not send the call again."
		return notDone(calls.Pending, map[string]any{"waiting": true, "approvalId": id, "reason": reason}), nil
	}
	request := calls.Request{Caller: caller, ID: approval.CallID, Tool: approval.Tool}
	return e.Gateway.Abandon(ctx, request, "The request lapsed before anybody answered."), nil
}
