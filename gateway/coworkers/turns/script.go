package turns

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
)

// Script may take a turn's next step in place of the agent. It returns nil to leave the step to the agent.
// prompt is the message that began the turn, or empty if anything has followed it.
type Script func(ctx context.Context, turn db.Turn, prompt string) (*ScriptStep, error)

// ScriptStep is a step that needs no agent. All of it is stored in one transaction.
type ScriptStep struct {
	// SaveProgress stores the script's own progress.
	SaveProgress func(context.Context, *db.Queries) error
	// Notice is shown in the channel. AssistantText and UserText are added to the thread's history.
	Notice, AssistantText, UserText string
	// Call, if set, has the ID, Tool, Args and Text of a call to make. The agent never sees it.
	Call *db.Item
	// End, if set, is the status with which the turn ends, for the reason in Notice.
	End string
}

// SetScript sets the script of every turn. Call it before Run.
func (s *Service) SetScript(script Script) { s.script = script }

// openingMessage returns the message that began the turn, if nothing has followed it.
func (t *activeTurn) openingMessage() (agui.Message, bool) {
	last := len(t.history) - 1
	if t.row.Steps > 0 || last < 0 || t.history[last].Role != agui.RoleUser {
		return agui.Message{}, false
	}
	return t.history[last], true
}

// next takes the script's step, or else asks the agent.
func (t *activeTurn) next(ctx context.Context) error {
	if t.script == nil {
		return t.askAgent(ctx)
	}
	prompt, _ := t.openingMessage()
	reading, done := detached(ctx)
	defer done()
	step, err := t.script(reading, t.row, prompt.Content)
	switch {
	case err != nil:
		return err
	case step == nil:
		return t.askAgent(ctx)
	}

	messages := slices.DeleteFunc([]agui.Message{
		{ID: uuid.NewString(), Role: agui.RoleAssistant, Content: channels.Clean(step.AssistantText)},
		{ID: uuid.NewString(), Role: agui.RoleUser, Content: channels.Clean(step.UserText)},
	}, func(m agui.Message) bool { return m.Content == "" })
	t.history.Add(messages...)
	writers := []writer{t.appendHistory(messages...), t.saveStep}
	if step.SaveProgress != nil {
		writers = append(writers, step.SaveProgress)
	}
	if step.End == Failed {
		return t.end(ctx, failed(step.Notice), writers...)
	}
	if step.Notice != "" {
		writers = append(writers, t.notice(channels.Done, step.Notice, ""))
	}
	if step.End != "" {
		return t.leave(ctx, all(writers), t.finish(step.End, ""))
	}
	if call := step.Call; call != nil {
		call.TurnID = t.row.ID
		call.Kind = channels.Call
		call.Status = channels.Running
		t.open = append(t.open, *call)
		writers = append(writers, put(*call))
	}
	if err := t.write(ctx, all(writers)); err != nil {
		return err
	}
	return t.loadCaller(reading)
}
