package agui

import (
	"encoding/base64"
	"encoding/json"
	"strings"
)

// Role says who a message is from.
type Role string

// The roles.
const (
	RoleSystem    Role = "system"
	RoleDeveloper Role = "developer"
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
	RoleReasoning Role = "reasoning"
	RoleActivity  Role = "activity"
)

// Message is one entry of a conversation. Its JSON is AG-UI's, and reads back without loss.
type Message struct {
	ID   string `json:"id"`
	Role Role   `json:"role"`
	// Content is the text. Parts are the images and files that go with it.
	Content string `json:"-"`
	Parts   []Part `json:"-"`
	Name    string `json:"name,omitempty"`
	// SubagentRunID is set on what one of the agent's subagents wrote.
	SubagentRunID string `json:"subagentRunId,omitempty"`

	ToolCalls  []ToolCall `json:"toolCalls,omitempty"`
	ToolCallID string     `json:"toolCallId,omitempty"`
	Error      string     `json:"error,omitempty"`

	ActivityType string          `json:"activityType,omitempty"`
	Activity     json.RawMessage `json:"-"`

	// EncryptedValue is the agent's own, such as a model's signature. It goes back untouched.
	EncryptedValue     string   `json:"encryptedValue,omitempty"`
	EncryptedValueType string   `json:"encryptedValueType,omitempty"`
	Metadata           Metadata `json:"metadata,omitempty"`
}

// Metadata is what an agent attaches to a message for its own use.
type Metadata map[string]json.RawMessage

// ToolCall is an assistant's request to run a tool.
type ToolCall struct {
	ID                 string   `json:"id"`
	Function           Function `json:"function"`
	EncryptedValue     string   `json:"encryptedValue,omitempty"`
	EncryptedValueType string   `json:"encryptedValueType,omitempty"`
}

// Function names a tool. Arguments is JSON as the agent wrote it, so it may be malformed.
type Function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Object returns the arguments, or an empty object if they are not a JSON object.
// Models and frameworks reject a history that holds anything else.
func (f Function) Object() string {
	if !isObject(f.Arguments) {
		return "{}"
	}
	return f.Arguments
}

func isObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text))
}

// Part is an image, audio, video or document in a message.
type Part struct {
	Type   string `json:"type"`
	Source Source `json:"source,omitzero"`
	// ID and Metadata are the agent's own, and go back untouched.
	ID       string          `json:"id,omitempty"`
	Metadata json.RawMessage `json:"metadata,omitempty"`
}

// Source holds a Part: base64 for the type "data", else a "url" or a provider's "file".
type Source struct {
	Type     string `json:"type"`
	Value    string `json:"value"`
	MimeType string `json:"mimeType,omitempty"`
}

// Image makes a Part of a picture.
func Image(mimeType string, data []byte) Part {
	return Part{
		Type: "image", Source: Source{Type: "data", Value: base64.StdEncoding.EncodeToString(data), MimeType: mimeType},
	}
}

// The wire types have no methods, so a long history is encoded in one pass.
type (
	plainMessage Message
	wireMessage  struct {
		plainMessage
		Content   any        `json:"content"`
		ToolCalls []wireCall `json:"toolCalls,omitempty"`
	}
	wireCall struct {
		ToolCall
		Type string `json:"type"`
	}
	wirePart struct {
		Part
		Text string `json:"text,omitempty"`
	}
)

func (m Message) wire() wireMessage {
	wire := wireMessage{plainMessage: plainMessage(m), Content: joinContent(m.Content, m.Parts, m.Activity)}
	for _, call := range m.ToolCalls {
		wire.ToolCalls = append(wire.ToolCalls, wireCall{call, "function"})
	}
	return wire
}

// MarshalJSON writes content as a string, a list of parts or an activity's object.
func (m Message) MarshalJSON() ([]byte, error) { return json.Marshal(m.wire()) }

// UnmarshalJSON reads each form of content.
func (m *Message) UnmarshalJSON(data []byte) (err error) {
	*m = Message{}
	wire := struct {
		*plainMessage
		Content json.RawMessage `json:"content"`
	}{plainMessage: (*plainMessage)(m)}
	if err := json.Unmarshal(data, &wire); err != nil {
		return err
	}
	if m.Role == RoleActivity {
		m.Activity = wire.Content
		return nil
	}
	m.Content, m.Parts, err = splitContent(wire.Content)
	return err
}

func joinContent(text string, parts []Part, activity json.RawMessage) any {
	if len(activity) > 0 {
		return activity
	}
	if len(parts) == 0 {
		return text
	}
	var list []wirePart
	if text != "" {
		list = append(list, wirePart{Part{Type: "text"}, text})
	}
	for _, part := range parts {
		list = append(list, wirePart{Part: part})
	}
	return list
}

func splitContent(raw json.RawMessage) (text string, parts []Part, err error) {
	if absent(raw) {
		return "", nil, nil
	}
	if raw[0] != '[' {
		err = json.Unmarshal(raw, &text)
		return text, nil, err
	}
	var list []wirePart
	if err := json.Unmarshal(raw, &list); err != nil {
		return "", nil, err
	}
	var texts []string
	for _, part := range list {
		switch {
		case part.Type == "text":
			texts = append(texts, part.Text)
		case part.Source.Type != "":
			parts = append(parts, part.Part)
		}
	}
	return strings.Join(texts, "\n"), parts, nil
}
