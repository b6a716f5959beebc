// Package agui is a client for the AG-UI protocol, versions 0.x and 1.0. Remote posts an Input to
// an agent and yields its events. A Reducer folds the events of one run, from any source, into
// the messages that the run added and the tool calls that wait for an answer.
package agui

import (
	"cmp"
	"encoding/json"
)

// Version is the protocol version that OpenBot announces.
const Version = "1.0"

// Input is what an agent gets for one run.
type Input struct {
	ThreadID       string          `json:"threadId"`
	RunID          string          `json:"runId"`
	Messages       []Message       `json:"messages"`
	Tools          []Tool          `json:"tools"`
	Context        []Context       `json:"context"`
	State          json.RawMessage `json:"state"`
	ForwardedProps map[string]any  `json:"forwardedProps"`
	Resume         []Resume        `json:"resume,omitempty"`
	// Model, if set, replaces the deployment's for a built-in coworker.
	Model string `json:"-"`
	// Earlier is set if Messages is only the end of a thread. It is what a built-in coworker noted before them.
	Earlier *Notebook `json:"-"`
}

// Tool is a tool that the agent may call and OpenBot runs.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

// Context is a fact offered to the agent beside the messages.
type Context struct {
	Description string `json:"description"`
	Value       string `json:"value"`
}

// Resume answers an Interrupt of the previous run.
type Resume struct {
	InterruptID string          `json:"interruptId"`
	Status      string          `json:"status"`
	Payload     json.RawMessage `json:"payload,omitempty"`
}

// The statuses of a Resume.
const (
	Resolved  = "resolved"
	Cancelled = "cancelled"
)

// MarshalJSON writes the form that every known framework accepts: no nulls, no activity
// messages, and valid JSON as each call's arguments. Only 1.0 agents take Parts in a tool's result.
func (in Input) MarshalJSON() ([]byte, error) {
	messages := make([]wireMessage, 0, len(in.Messages))
	for _, m := range in.Messages {
		if m.Role != RoleActivity {
			messages = append(messages, portable(m))
		}
	}
	in.Tools = append([]Tool{}, in.Tools...)
	for i, tool := range in.Tools {
		if absent(tool.Parameters) {
			in.Tools[i].Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
		}
	}
	in.Context = append([]Context{}, in.Context...)
	if len(in.State) == 0 {
		in.State = json.RawMessage(`{}`)
	}
	if in.ForwardedProps == nil {
		in.ForwardedProps = map[string]any{}
	}
	type plain Input
	return json.Marshal(struct {
		plain
		Messages        []wireMessage `json:"messages"`
		ProtocolVersion string        `json:"protocolVersion"`
	}{plain(in), messages, Version})
}

func portable(m Message) wireMessage {
	// Frameworks pass a result's content on to the model, and not its error.
	m.Content = cmp.Or(m.Content, m.Error)
	wire := m.wire()
	for i, call := range wire.ToolCalls {
		wire.ToolCalls[i].Function.Arguments = call.Function.Object()
	}
	return wire
}

func absent(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }
