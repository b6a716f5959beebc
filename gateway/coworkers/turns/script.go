package turns

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
)

// Script is asked before the agent is, and may take the turn's next step in its place. It returns
// nil to leave that to the agent. said is the message that began the turn, if nothing has followed it.
type Script func(ctx context.Context, turn db.Turn, said string) (*ScriptStep, error)

// ScriptStep is a step that needs no agent. All of it is stored in one transaction.
type ScriptStep struct {
	// SaveProgress stores the script's own progress.
	SaveProgress func(context.Context, *db.Queries) error
	// Notice is shown in the channel. Said joins the history as the Bot's words, and Told as words to it.
	Notice, AssistantText, UserText string
	// Call, if set, has the ID, Tool, Args and Text of a call to make. The agent never sees it.
	Call *db.Item
	// End, if set, is the status with which the run ends, for the reason in Notice.
	End string
}

// SetScript sets the script of every turn. Call it before Run.
func (s *Service) SetScript(script Script) { s.script = script }

// next takes the script's step, or else asks the agent.
func (t *activeTurn) next(ctx context.Context) error {
	if t.script == nil {
		return t.ask(ctx)
	}
	var said string
	if last := len(t.history) - 1; t.row.Steps == 0 && last >= 0 && t.history[last].Role == agui.RoleUser {
		said = t.history[last].Content
	}
	reading, done := lasting(ctx)
	defer done()
	cue, err := t.script(reading, t.row, said)
	switch {
	case err != nil:
		return err
	case cue == nil:
		return t.ask(ctx)
	}

	messages := slices.DeleteFunc([]agui.Message{
		{ID: uuid.NewString(), Role: agui.RoleAssistant, Content: channels.Clean(cue.AssistantText)},
		{ID: uuid.NewString(), Role: agui.RoleUser, Content: channels.Clean(cue.UserText)},
	}, func(m agui.Message) bool { return m.Content == "" })
	t.history.Add(messages...)
	writers := []writer{t.remember(messages...), func(ctx context.Context, q *db.Queries) error {
		return q.TurnStep(ctx, db.TurnStepParams{ID: t.row.ID, Steps: t.row.Steps, Tokens: t.row.Tokens})
	}}
	if cue.SaveProgress != nil {
		writers = append(writers, cue.SaveProgress)
	}
	if cue.End == Failed {
		return t.end(ctx, failed(cue.Notice), writers...)
	}
	if cue.Notice != "" {
		writers = append(writers, t.notice(channels.Done, cue.Notice, ""))
	}
	if cue.End != "" {
		return t.leave(ctx, all(writers), t.finish(cue.End, ""))
	}
	if call := cue.Call; call != nil {
		call.TurnID, call.Kind, call.Status = t.row.ID, channels.Call, channels.Running
		t.open, writers = append(t.open, *call), append(writers, put(*call))
	}
	if err := t.write(ctx, all(writers)); err != nil {
		return err
	}
	return t.identify(reading)
}
