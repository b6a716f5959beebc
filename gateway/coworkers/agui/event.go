package agui

import (
	"encoding/json"
	"io"
)

// Type is the kind of an event.
type Type string

// The events that are read. Any other is dropped.
const (
	RunStarted  Type = "RUN_STARTED"
	RunFinished Type = "RUN_FINISHED"
	RunError    Type = "RUN_ERROR"

	TextMessageStart   Type = "TEXT_MESSAGE_START"
	TextMessageContent Type = "TEXT_MESSAGE_CONTENT"
	TextMessageEnd     Type = "TEXT_MESSAGE_END"
	TextMessageChunk   Type = "TEXT_MESSAGE_CHUNK"

	ToolCallStart  Type = "TOOL_CALL_START"
	ToolCallArgs   Type = "TOOL_CALL_ARGS"
	ToolCallEnd    Type = "TOOL_CALL_END"
	ToolCallChunk  Type = "TOOL_CALL_CHUNK"
	ToolCallResult Type = "TOOL_CALL_RESULT"

	ReasoningMessageStart   Type = "REASONING_MESSAGE_START"
	ReasoningMessageContent Type = "REASONING_MESSAGE_CONTENT"
	ReasoningMessageEnd     Type = "REASONING_MESSAGE_END"
	ReasoningMessageChunk   Type = "REASONING_MESSAGE_CHUNK"
	ReasoningEncryptedValue Type = "REASONING_ENCRYPTED_VALUE"

	ThinkingMessageStart   Type = "THINKING_TEXT_MESSAGE_START"
	ThinkingMessageContent Type = "THINKING_TEXT_MESSAGE_CONTENT"
	ThinkingMessageEnd     Type = "THINKING_TEXT_MESSAGE_END"

	StateSnapshot    Type = "STATE_SNAPSHOT"
	StateDelta       Type = "STATE_DELTA"
	MessagesSnapshot Type = "MESSAGES_SNAPSHOT"
	ActivitySnapshot Type = "ACTIVITY_SNAPSHOT"
	ActivityDelta    Type = "ACTIVITY_DELTA"
	Custom           Type = "CUSTOM"

	StepStarted      Type = "STEP_STARTED"
	StepFinished     Type = "STEP_FINISHED"
	SubagentStarted  Type = "SUBAGENT_STARTED"
	SubagentFinished Type = "SUBAGENT_FINISHED"
	SubagentError    Type = "SUBAGENT_ERROR"
)

// Event is one event of a run. Which fields are set depends on its Type.
type Event struct {
	Type            Type     `json:"type"`
	ThreadID        string   `json:"threadId,omitempty"`
	RunID           string   `json:"runId,omitempty"`
	ProtocolVersion string   `json:"protocolVersion,omitempty"`
	SubagentRunID   string   `json:"subagentRunId,omitempty"`
	Metadata        Metadata `json:"metadata,omitempty"`

	MessageID string `json:"messageId,omitempty"`
	Role      Role   `json:"role,omitempty"`
	Name      string `json:"name,omitempty"`
	// Delta is more text or more arguments. The patch of a STATE_DELTA is in Patch.
	Delta string `json:"-"`

	ToolCallID      string `json:"toolCallId,omitempty"`
	ToolCallName    string `json:"toolCallName,omitempty"`
	ParentMessageID string `json:"parentMessageId,omitempty"`
	// Content is a tool's result, as a string or parts, or an activity's object.
	Content json.RawMessage `json:"content,omitempty"`

	Subtype            string `json:"subtype,omitempty"`
	EntityID           string `json:"entityId,omitempty"`
	EncryptedValue     string `json:"encryptedValue,omitempty"`
	EncryptedValueType string `json:"encryptedValueType,omitempty"`

	Snapshot     json.RawMessage `json:"snapshot,omitempty"`
	Patch        json.RawMessage `json:"patch,omitempty"`
	Messages     []Message       `json:"messages,omitempty"`
	ActivityType string          `json:"activityType,omitempty"`
	Replace      *bool           `json:"replace,omitempty"`
	Value        json.RawMessage `json:"value,omitempty"`

	StepName string `json:"stepName,omitempty"`
	// Description and Result are a subagent's, whose name is in Name.
	Description string          `json:"description,omitempty"`
	Result      json.RawMessage `json:"result,omitempty"`

	Outcome Outcome `json:"outcome,omitzero"`
	Usage   []Usage `json:"usage,omitempty"`
	Message string  `json:"message,omitempty"`
	Code    string  `json:"code,omitempty"`
}

// The subtypes of REASONING_ENCRYPTED_VALUE.
const (
	OfMessage  = "message"
	OfToolCall = "tool-call"
)

// Outcome is how a run finished: "success" (also when empty), "cancelled" or "interrupt".
type Outcome struct {
	Type               string      `json:"type"`
	PendingToolCallIDs []string    `json:"pendingToolCallIds,omitempty"`
	Interrupts         []Interrupt `json:"interrupts,omitempty"`
}

// Interrupt is a question that the next Input must answer with a Resume.
type Interrupt struct {
	ID             string          `json:"id"`
	Reason         string          `json:"reason"`
	Message        string          `json:"message,omitempty"`
	ToolCallID     string          `json:"toolCallId,omitempty"`
	ResponseSchema json.RawMessage `json:"responseSchema,omitempty"`
	ExpiresAt      string          `json:"expiresAt,omitempty"`
	Metadata       Metadata        `json:"metadata,omitempty"`
}

// Usage is what one model consumed.
type Usage struct {
	Provider              string `json:"provider,omitempty"`
	Model                 string `json:"model,omitempty"`
	InputTokens           int64  `json:"inputTokens,omitempty"`
	OutputTokens          int64  `json:"outputTokens,omitempty"`
	TotalTokens           int64  `json:"totalTokens,omitempty"`
	ReasoningTokens       int64  `json:"reasoningTokens,omitempty"`
	CachedInputTokens     int64  `json:"cachedInputTokens,omitempty"`
	CacheWriteInputTokens int64  `json:"cacheWriteInputTokens,omitempty"`
	// Estimated marks figures that OpenBot worked out itself. It is no part of the protocol.
	Estimated bool `json:"-"`
}

type (
	plainEvent Event
	wireEvent  struct {
		plainEvent
		Delta json.RawMessage `json:"delta,omitempty"`
	}
)

// WriteTo writes the event as one server-sent event, for agents written in Go.
func (e Event) WriteTo(w io.Writer) (int64, error) {
	wire := wireEvent{plainEvent: plainEvent(e)}
	switch {
	case e.Type == StateDelta:
		wire.Delta = e.Patch
		wire.Patch = nil
	case e.Delta != "" || e.Type == TextMessageContent || e.Type == ToolCallArgs || e.Type == ReasoningMessageContent:
		wire.Delta, _ = json.Marshal(e.Delta)
	}
	data, err := json.Marshal(wire)
	if err != nil {
		return 0, err
	}
	n, err := io.WriteString(w, "data: "+string(data)+"\n\n")
	return int64(n), err
}
