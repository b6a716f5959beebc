package turns

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"openbot/db"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
)

// agentState is what a thread's agent gets beside the messages. It outlasts a turn: after a turn
// is stopped at an interrupt, the next one tells the agent that the interrupt was cancelled.
type agentState struct {
	thread       string
	state        json.RawMessage
	resume       []agui.Resume
	protocol     string
	instructions sentInstructions
	// instructionsChanged is set while instructions is newer than the stored copy.
	instructionsChanged bool
	earlier             earlier
	// summaryThrough is the id of the last message that a built-in coworker's summary covers.
	summaryThrough string
}

func loadAgentState(ctx context.Context, store *db.Store, thread string) (agentState, error) {
	row, err := store.AgentStateGet(ctx, thread)
	if db.Missing(err) {
		return agentState{thread: thread}, nil
	} else if err != nil {
		return agentState{}, err
	}
	m := agentState{thread: thread, state: row.State, protocol: row.Protocol, summaryThrough: row.SummaryThrough}
	err = errors.Join(
		json.Unmarshal(row.Resume, &m.resume),
		json.Unmarshal(row.Told, &m.instructions),
		json.Unmarshal(row.Earlier, &m.earlier),
	)
	return m, err
}

// update stores an answer's state. It clears the resume that was sent even if the
// agent failed, since one that the agent rejects would otherwise fail every later turn.
func (m *agentState) update(answer agui.Result) writer {
	if !m.instructionsChanged && len(m.resume) == 0 &&
		answer.Version == m.protocol && bytes.Equal(answer.State, m.state) {
		return nothing
	}
	m.state = answer.State
	m.resume = nil
	m.protocol = answer.Version
	m.instructionsChanged = false
	return m.save
}

func (m *agentState) save(ctx context.Context, q *db.Queries) error {
	resume, err := json.Marshal(m.resume)
	if err != nil {
		return err
	}
	instructions, err := json.Marshal(m.instructions)
	if err != nil {
		return err
	}
	earlier, err := json.Marshal(m.earlier)
	if err != nil {
		return err
	}
	row := db.AgentStatePutParams{
		ThreadID: m.thread, Resume: resume, Protocol: m.protocol, Told: instructions, Earlier: earlier,
	}
	if len(m.state) > 0 {
		row.State = json.RawMessage(channels.Clean(string(m.state)))
	}
	return q.AgentStatePut(ctx, row)
}
