package turns

import (
	"cmp"
	"context"
	"encoding/json"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/policy"
)

// itemStatus is the status that a call's item shows for a result.
func itemStatus(status calls.Status) string {
	switch status {
	case calls.Done:
		return channels.Done
	case calls.Refused:
		return channels.Refused
	case calls.Stopped:
		return channels.Stopped
	case calls.Pending:
		return channels.Waiting
	}
	return channels.Failed
}

// call takes the first open call through the gateway.
func (t *activeTurn) call(ctx context.Context) error {
	if t.page.blocks(t.open[0]) {
		return t.write(ctx, t.completeCall(notRun(pageFailedReason)))
	}
	var result calls.Result
	if item := t.open[0]; item.Interrupt {
		interrupt := interruptOf(item)
		question := cmp.Or(interrupt.Message, "The agent asks whether it may go on.")
		result = t.config.Gateway.Interrupt(ctx, t.firstCall(), question, interrupt.ResponseSchema)
	} else {
		result = t.config.Gateway.Do(ctx, t.firstCall())
	}
	if result.Awaits != "" {
		item := describe(t.open[0], result)
		item.Status = channels.Running
		item.Reason = ""
		return t.release(ctx, Waiting, result.Awaits, put(item))
	}
	if result.Status == calls.Pending {
		return t.release(ctx, Waiting, result.Approval, put(describe(t.open[0], result)))
	}
	if cause := t.interruption(ctx); result.Status == calls.Stopped && cause != nil && !isEnding(cause) {
		// A shutdown stopped the call. The next runner asks the gateway whether it began.
		return cause
	}
	return t.write(ctx, t.completeCall(result))
}

func (t *activeTurn) firstCall() calls.Request {
	item, caller := t.open[0], t.caller
	caller.Spent = policy.Spent{
		Actions: t.spent.calls + t.spent.others.Actions, Tokens: t.row.Tokens + t.spent.others.Tokens,
	}
	return calls.Request{
		Caller: caller, ID: item.ID, Again: t.resumed, Tool: toolname.Name(item.Tool), Args: json.RawMessage(item.Args),
	}
}

// skipCall returns the result of the first open call when the turn ends without running it.
func (t *activeTurn) skipCall(ctx context.Context, why string) calls.Result {
	if t.resumed {
		return t.config.Gateway.Abandon(ctx, t.firstCall(), why)
	}
	return notRun(why)
}

func notRun(why string) calls.Result {
	reason := why + " This call was not run."
	body, _ := json.Marshal(map[string]any{"ok": false, "stopped": true, "reason": reason})
	return calls.Result{Status: calls.Stopped, Body: body, Reason: reason}
}

// completeCall gives the first open call its result, and returns the write that stores it.
func (t *activeTurn) completeCall(result calls.Result) writer {
	item := describe(t.open[0], result)
	item.Result = cut(string(result.Body), maxShown)
	item.HasImage = len(result.Image) > 0
	t.open = t.open[1:]
	t.resumed = false
	t.noteFinished(item)
	if item.Interrupt {
		t.agentState.resume = append(t.agentState.resume, resumeOf(interruptOf(item), result))
		return all([]writer{put(item), t.agentState.save})
	}

	writers := []writer{put(item)}
	if item.HasImage {
		picture := db.ItemImage{ItemID: item.ID, MediaType: "image/jpeg", Data: result.Image}
		t.keepImage(picture)
		writers = append(writers, func(ctx context.Context, q *db.Queries) error {
			return q.ItemImagePut(ctx, db.ItemImagePutParams(picture))
		})
	}
	if item.CallID == "" { // the agent did not make it
		return all(writers)
	}

	message := agui.Message{
		ID: item.ID, Role: agui.RoleTool, ToolCallID: item.CallID, Content: cut(string(result.Body), maxResult),
	}
	if item.HasImage && !t.seesImages() {
		message.Content = withoutPicture(message.Content)
	}
	t.history.Add(message)
	return all(append(writers, t.appendHistory(message)))
}

// noteFinished keeps what the turn's later steps need to know of a call that has its result.
func (t *activeTurn) noteFinished(item db.Item) {
	t.spent.count(item)
	t.page.note(item)
	if message, attached := messageOf(item.ID); attached {
		t.picturesRead = message
	}
}

func describe(item db.Item, result calls.Result) db.Item {
	item.Status = itemStatus(result.Status)
	if !item.Interrupt || item.Text == "" {
		item.Text = cmp.Or(result.Line, item.Text, "Use "+db.Text(item.Tool, 100))
	}
	item.Reason = result.Reason
	item.Rule = result.Rule
	item.AllowHost = result.AllowHost
	item.ApprovalID = cmp.Or(result.Approval, item.ApprovalID)
	return item
}

func interruptOf(item db.Item) (interrupt agui.Interrupt) {
	_ = json.Unmarshal([]byte(item.Args), &interrupt) // answerStream.final wrote it
	return interrupt
}

// resumeOf turns a person's answer into what the agent expects: the words themselves
// where it asked for input, JSON where it gave a schema, and otherwise a yes or no.
func resumeOf(interrupt agui.Interrupt, result calls.Result) agui.Resume {
	var reply struct {
		Answer, Note string
		Declined     bool
	}
	_ = json.Unmarshal(result.Body, &reply)
	approved := result.Status == calls.Done
	wantsInput := interrupt.Reason == "input_required"
	var schema struct{ Type any }
	_ = json.Unmarshal(interrupt.ResponseSchema, &schema)

	var payload any
	switch {
	case !approved && (!reply.Declined || wantsInput):
		return agui.Resume{InterruptID: interrupt.ID, Status: agui.Cancelled}
	case approved && schema.Type != nil && schema.Type != "string" && json.Valid([]byte(reply.Answer)):
		payload = json.RawMessage(reply.Answer)
	case approved && (schema.Type == "string" || wantsInput && schema.Type == nil && reply.Answer != ""):
		payload = reply.Answer
	case schema.Type == "boolean":
		payload = approved
	default:
		payload = struct {
			Approved bool   `json:"approved"`
			Note     string `json:"note,omitempty"`
		}{approved, cmp.Or(reply.Answer, reply.Note)}
	}
	encoded, _ := json.Marshal(payload)
	return agui.Resume{InterruptID: interrupt.ID, Status: agui.Resolved, Payload: encoded}
}
