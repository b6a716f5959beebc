// Package scripted is an AG-UI agent with no model behind it. It follows plain steps such as
// "open practice.test then click News", so the demo needs no key. It keeps no state: each run
// replays the steps against the results in the history, and stops at the first call that has none.
package scripted

import (
	"crypto/rand"
	"encoding/json"
	"iter"
	"net/http"
	"slices"
	"strings"
	"time"

	"openbot/gateway/coworkers/agui"
)

// Host is the name under which the demo serves the agent.
const Host = "scripted.test"

// Agent is the AG-UI endpoint.
type Agent struct {
	// Pace is the pause after each word, so that a person can follow. Zero is none.
	Pace time.Duration
}

// pacedWords bounds the pauses in one reply.
const pacedWords = 60

func (a Agent) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var in agui.Input
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, agui.MaxRun)).Decode(&in); err != nil {
		http.Error(w, "POST an AG-UI RunAgentInput as JSON: "+err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for event := range Next(in.Messages).Events(in) {
		// A write fails only when the client has gone, and then nobody is left to tell.
		_, _ = event.WriteTo(w)
		_ = http.NewResponseController(w).Flush()
		if event.Type == agui.TextMessageContent {
			time.Sleep(a.Pace)
		}
	}
}

// Events is the reply as the AG-UI events of one turn.
func (reply Reply) Events(in agui.Input) iter.Seq[agui.Event] {
	var events []agui.Event
	send := func(e agui.Event) { events = append(events, e) }
	send(agui.Event{Type: agui.RunStarted, ThreadID: in.ThreadID, RunID: in.RunID, ProtocolVersion: agui.Version})
	id := rand.Text()
	if reply.Text != "" {
		send(agui.Event{Type: agui.TextMessageStart, MessageID: id, Role: agui.RoleAssistant})
		for _, word := range strings.SplitAfterN(reply.Text, " ", pacedWords) {
			send(agui.Event{Type: agui.TextMessageContent, MessageID: id, Delta: word})
		}
		send(agui.Event{Type: agui.TextMessageEnd, MessageID: id})
	}
	if reply.Call.Name != "" {
		call := "call_" + rand.Text()
		send(agui.Event{Type: agui.ToolCallStart, ToolCallID: call, ToolCallName: reply.Call.Name, ParentMessageID: id})
		send(agui.Event{Type: agui.ToolCallArgs, ToolCallID: call, Delta: reply.Call.Arguments})
		send(agui.Event{Type: agui.ToolCallEnd, ToolCallID: call})
	}
	send(agui.Event{Type: agui.RunFinished, ThreadID: in.ThreadID, RunID: in.RunID})
	return slices.Values(events)
}
