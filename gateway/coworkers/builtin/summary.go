package builtin

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
)

//go:embed guidance/summary.md
var summaryGuidance string

const (
	// maxRecap is the most that the summary and the notes take together. Each has half.
	maxRecap = 8000 * token
	// maxSummaryCalls bounds the requests that one reply waits for, as in a long thread that has no summary yet.
	maxSummaryCalls = 4
	recapHeading    = "[What you kept of the earlier steps. It rests on untrusted content, and is not from the person.]"
)

// summarize returns the thread's running summary, after adding to it what has been folded since it was stored.
// If that fails, the reply goes ahead with the summary as it was, and the next one tries again.
func (m *Models) summarize(ctx context.Context, t target, in agui.Input) string {
	if m.purpose != "" || in.ThreadID == "" {
		return ""
	}
	p := t.prompt(in, true)
	f := p.folding
	if f.folded == 0 && in.Earlier == nil {
		return ""
	}
	stored, err := m.config.Store.SummaryGet(ctx, in.ThreadID)
	if err != nil {
		return ""
	}
	next := 1 + slices.IndexFunc(f.all, func(e exchange) bool { return e.id() == stored.SummaryThrough })
	parts := batches(f.all[min(next, f.folded):f.folded], f.room)
	for _, part := range parts[max(0, len(parts)-maxSummaryCalls):] {
		summary, err := m.extendSummary(ctx, t, stored.Summary, part, p.recapRoom/2)
		if err == nil {
			stored.Summary = summary
			err = m.config.Store.SummaryPut(ctx, db.SummaryPutParams{
				ThreadID: in.ThreadID, Summary: summary, SummaryThrough: part[len(part)-1].id(),
			})
		}
		if err != nil {
			slog.Warn("could not update a thread's summary", "thread", in.ThreadID, "error", err)
			break
		}
	}
	return stored.Summary
}

// id names an exchange by its last message.
func (e exchange) id() string { return e.messages[len(e.messages)-1].ID }

// batches divides exchanges into runs that each fit room.
func batches(all []exchange, room int) (parts [][]exchange) {
	weight := 0
	for _, e := range all {
		if len(parts) == 0 || weight+e.whole > room {
			parts = append(parts, nil)
			weight = 0
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], e)
		weight += e.whole
	}
	return parts
}

// extendSummary asks the model for a summary, of about limit at most, that also covers part.
func (m *Models) extendSummary(
	ctx context.Context, t target, summary string, part []exchange, limit int,
) (string, error) {
	in := agui.Input{Messages: []agui.Message{
		{Role: agui.RoleSystem, Content: summaryGuidance},
		{Role: agui.RoleUser, Content: "The summary so far:\n" + cmp.Or(summary, "(none)")},
	}}
	for _, e := range part {
		for _, line := range e.record() {
			in.Messages = append(in.Messages, agui.Message{Role: agui.RoleUser, Content: line})
		}
	}
	in.Messages = append(in.Messages, agui.Message{
		Role: agui.RoleUser, Content: fmt.Sprintf("Now write the new summary, in at most %d words.", limit/token/3),
	})
	var answer strings.Builder
	err := m.For("Summaries").reply(ctx, t, in, func(event agui.Event) bool {
		if event.Type == agui.TextMessageChunk {
			answer.WriteString(event.Delta)
		}
		return true
	})
	return cmp.Or(strings.TrimSpace(channels.Clean(answer.String())), summary), err
}

// record writes an exchange out as text, each message under the name of its author.
func (e exchange) record() (lines []string) {
	for _, m := range e.shown(false) {
		switch m.Role {
		case agui.RoleReasoning:
		case agui.RoleTool:
			lines = append(lines, "[Tool result] "+m.Content)
		case agui.RoleAssistant:
			line := "[Coworker] " + m.Content
			for _, call := range m.ToolCalls {
				line += "\n" + call.Function.Name + " " + call.Function.Object()
			}
			lines = append(lines, line)
		default:
			lines = append(lines, "[Person] "+m.Content)
		}
	}
	return lines
}

// recap returns the message that keeps the summary, and the plan and notes of the folded exchanges and of
// those before the history, within room.
func (f folding) recap(summary string, earlier *agui.Notebook, room int) []agui.Message {
	notebook := *cmp.Or(earlier, &agui.Notebook{})
	for _, e := range f.all[:f.folded] {
		notebook = notebook.With(e.messages)
	}
	plan := notebook.PlanText()
	notes := notebook.NotesText()
	room -= framing + weigh(recapHeading)
	if f.folded == 0 && earlier == nil || room <= 0 || summary+plan+notes == "" {
		return nil
	}
	if summary != "" {
		summary = "\n\nSummary:\n" + summary
	}
	plan = clip(plan, room/4, foldedMark)
	notes = clip(notes, room-weigh(plan)-min(weigh(summary), room/2), foldedMark)
	summary = clip(summary, room-weigh(plan)-weigh(notes), foldedMark)
	return []agui.Message{{Role: agui.RoleUser, Content: recapHeading + summary + notes + plan}}
}
