package turns

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/usage"
	"openbot/gateway/egress"
)

// askAgent calls the agent once, and stores its answer and tool calls before any call runs.
func (t *activeTurn) askAgent(ctx context.Context) error {
	if err := t.takeSteering(ctx); err != nil {
		return err
	}
	tools, briefings, err := t.offer(ctx)
	if err != nil {
		return err
	}
	if t.open = t.pictureCalls(tools); len(t.open) > 0 {
		return t.write(ctx, put(t.open...))
	}
	if !t.browserExpected && leadsToBrowser(t.history) {
		t.expectBrowser(ctx)
	}
	in := t.input(tools, briefings)
	stream := t.newAnswerStream(ctx, in)
	defer t.channels.DropDrafts(t.row)
	answer, failure := stream.consume(t.watchForBrowser(ctx, t.agent(ctx, in)))
	var end *ending
	if failure != nil {
		if err := t.interruption(ctx); err == nil {
			end = t.agentFailure(failure)
		} else if !errors.As(err, &end) {
			// The answer will be requested again, but this attempt's tokens still count.
			counting, done := detached(ctx)
			defer done()
			if err := t.recordUsage(answer)(counting, t.store.Queries); err != nil {
				slog.Warn("could not count a model's tokens", "run", t.row.ID, "error", err)
			}
			return err
		}
	} else if answer.Cancelled {
		end = stopped("The agent cancelled its own run.")
	}

	items := stream.final(answer)
	t.open = slices.DeleteFunc(slices.Clone(items), func(item db.Item) bool { return item.Status != channels.Running })
	t.row.Steps++
	t.row.Tokens += answer.Tokens()
	writers := []writer{put(items...), t.absorb(answer, in), t.recordUsage(answer), t.saveStep}
	switch {
	case end != nil:
		return t.end(ctx, end, writers...)
	case len(t.open) == 0:
		saidSomething := slices.ContainsFunc(items, func(item db.Item) bool { return item.Status != channels.Removed })
		if t.row.Steps == 1 && !saidSomething {
			writers = append(writers,
				t.notice(channels.Done, t.caller.Coworker.Name+" finished without saying anything.", ""))
		}
		return t.succeed(ctx, all(writers))
	}
	if err := t.write(ctx, all(writers)); err != nil || ctx.Err() != nil {
		return err
	}
	reading, done := detached(ctx)
	defer done()
	return t.loadCaller(reading)
}

func (t *activeTurn) recordUsage(answer agui.Result) writer {
	return func(ctx context.Context, q *db.Queries) error {
		return usage.Record(ctx, q, t.row, t.caller.Coworker.Endpoint == "", answer.Usage)
	}
}

func (t *activeTurn) saveStep(ctx context.Context, q *db.Queries) error {
	return q.TurnStep(ctx, db.TurnStepParams{ID: t.row.ID, Steps: t.row.Steps, Tokens: t.row.Tokens})
}

// absorb adds an answer to the thread's history and the agent's state.
func (t *activeTurn) absorb(answer agui.Result, in agui.Input) writer {
	messages := answer.Messages
	t.history.Add(messages...)
	if len(in.Resume) > 0 && len(answer.Interrupts) == 0 {
		missing := unanswered(t.history, in.Messages)
		t.history.Add(missing...)
		messages = append(messages, missing...)
	}
	return all([]writer{t.appendHistory(messages...), t.agentState.update(answer)})
}

func (t *activeTurn) appendHistory(messages ...agui.Message) writer {
	return func(ctx context.Context, q *db.Queries) error {
		return channels.AppendHistory(ctx, q, t.row.ThreadID, messages...)
	}
}

// unanswered returns a result for each call in sent that the agent left unfinished after an interrupt.
func unanswered(history, sent []agui.Message) (results []agui.Message) {
	answered := map[string]bool{}
	for _, m := range history {
		answered[m.ToolCallID] = true
	}
	for _, m := range sent {
		for _, call := range m.ToolCalls {
			if !answered[call.ID] {
				results = append(results, agui.Message{
					ID: uuid.NewString(), Role: agui.RoleTool, ToolCallID: call.ID,
					Content: `{"ok":false,"reason":"The agent held this call behind a ` +
						`question and reported no result for it. OpenBot did not run it."}`,
				})
			}
		}
	}
	return results
}

// agentFailure turns an agent's error into an ending that the person can read, and audits a stall.
func (t *activeTurn) agentFailure(err error) *ending {
	if stall, ok := errors.AsType[*agui.StallError](err); ok {
		entry := t.caller.Entry(audit.AgentStreamStalled, audit.Payload{
			Says: fmt.Sprintf("The agent sent nothing for %s", stall.Silence),
		})
		entry.TargetType = "agent"
		entry.Payload.SilentForMs = stall.Silence.Milliseconds()
		entry.Payload.Chunks = new(stall.Chunks)
		entry.Payload.Thread = t.row.ThreadID
		entry.Payload.Turn = t.row.ID
		t.config.Audit.RecordAsync(entry)
	}
	if refusal, ok := errors.AsType[*egress.Refusal](err); ok {
		end := failed(refusal.Error())
		if refusal.Allowable {
			end.allowHost = refusal.Host
		}
		return end
	}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return failed(known.Message)
	}
	slog.Error("could not call an agent", "run", t.row.ID, "bot", t.row.CoworkerID, "error", err)
	return failed("Something went wrong while calling the agent. Try again; the server's log has the cause.")
}
