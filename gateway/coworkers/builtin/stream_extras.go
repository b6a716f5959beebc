package builtin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"

	"openbot/gateway/coworkers/agui"
)

// extras are the fields of a stream in OpenAI's formats that the library drops.
type extras struct {
	line []byte // the start of a line that has not ended yet

	phase       string
	details     []reasoningDetail
	cacheWrites int64
	callIDs     map[int]string             // by the call's index
	callContent map[string]json.RawMessage // by the model's id for the call
}

// reasoningDetail is an entry of OpenRouter's reasoning_details.
type reasoningDetail struct {
	Type      string `json:"type"`
	ID        string `json:"id,omitempty"`
	Format    string `json:"format,omitempty"`
	Index     int    `json:"index"`
	Text      string `json:"text,omitempty"`
	Summary   string `json:"summary,omitempty"`
	Signature string `json:"signature,omitempty"`
	Data      string `json:"data,omitempty"`
}

const encryptedDetail = "reasoning.encrypted"

// echo is what a provider wants back with a message or a call. It is stored as that one's encrypted value.
type echo struct {
	// Phase is OpenAI's label on a message: commentary or final_answer.
	Phase string `json:"phase,omitempty"`
	// Details are those of the reply that this call is the first of.
	Details []reasoningDetail `json:"reasoning_details,omitempty"`
	// Content holds Google's signature on a call.
	Content json.RawMessage `json:"extra_content,omitempty"`
}

type cacheCount struct {
	Writes int64 `json:"cache_write_tokens"`
}

type extrasChunk struct {
	Choices []struct {
		Delta struct {
			Details []reasoningDetail `json:"reasoning_details"`
			Calls   []struct {
				Index   int
				ID      string
				Content json.RawMessage `json:"extra_content"`
			} `json:"tool_calls"`
		}
	}
	Usage struct {
		Cache cacheCount `json:"prompt_tokens_details"`
	}
	Item     struct{ Phase string }
	Response struct {
		Usage struct {
			Cache cacheCount `json:"input_tokens_details"`
		}
	}
}

var hasExtras = regexp.MustCompile(`"(reasoning_details|tool_calls|phase|cache_write_tokens)"`)

func (x *extras) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if len(x.line) < agui.MaxEvent {
			x.line = append(x.line, piece...)
		}
		if !bytes.HasSuffix(piece, []byte("\n")) {
			break
		}
		if data, ok := bytes.CutPrefix(x.line, []byte("data:")); ok && hasExtras.Match(data) {
			x.read(data)
		}
		x.line = x.line[:0]
	}
	return len(p), nil
}

func (x *extras) read(data []byte) {
	var chunk extrasChunk
	_ = json.Unmarshal(data, &chunk) // a field of another type is left out
	x.phase = cmp.Or(chunk.Item.Phase, x.phase)
	x.cacheWrites = max(x.cacheWrites, chunk.Usage.Cache.Writes, chunk.Response.Usage.Cache.Writes)
	if x.callIDs == nil {
		x.callIDs = map[int]string{}
		x.callContent = map[string]json.RawMessage{}
	}
	for _, choice := range chunk.Choices {
		for _, detail := range choice.Delta.Details {
			x.addDetail(detail)
		}
		for _, call := range choice.Delta.Calls {
			id := cmp.Or(call.ID, x.callIDs[call.Index])
			x.callIDs[call.Index] = id
			if x.callContent[id] == nil && bytes.HasPrefix(call.Content, []byte("{")) {
				x.callContent[id] = call.Content
			}
		}
	}
}

// addDetail joins the pieces in which a text arrives. An encrypted entry comes whole, and sometimes twice.
func (x *extras) addDetail(piece reasoningDetail) {
	if piece.Type == encryptedDetail {
		if !slices.Contains(x.details, piece) {
			x.details = append(x.details, piece)
		}
		return
	}
	at := len(x.details) - 1
	if at < 0 || x.details[at].Type != piece.Type || x.details[at].Index != piece.Index {
		x.details = append(x.details, piece)
		return
	}
	whole := &x.details[at]
	whole.Text += piece.Text
	whole.Summary += piece.Summary
	whole.Signature = cmp.Or(piece.Signature, whole.Signature)
}

// renamedCall is a call's id as the model gave it, and as the thread has it.
type renamedCall struct{ given, id string }

// keepEchoes attaches to a finished reply what its provider wants back.
func (r *translator) keepEchoes() {
	if r.messageID != "" {
		r.keepEcho(agui.OfMessage, r.messageID, echo{Phase: r.extras.phase})
	}
	details := r.extras.details
	for _, call := range r.calls {
		for i := range details {
			if details[i].ID == call.given {
				details[i].ID = call.id
			}
		}
	}
	for _, call := range r.calls {
		r.keepEcho(agui.OfToolCall, call.id, echo{Details: details, Content: r.extras.callContent[call.given]})
		details = nil
	}
}

func (r *translator) keepEcho(subtype, id string, e echo) {
	value, _ := json.Marshal(e)
	if len(value) > len("{}") {
		r.send(agui.Event{
			Type: agui.ReasoningEncryptedValue, Subtype: subtype, EntityID: id,
			EncryptedValue: string(value), EncryptedValueType: r.author(),
		})
	}
}

// echoes returns what t's model attached to the history: by a call's id, and by a message's text.
func (t target) echoes(history []agui.Message) (ofCalls, ofTexts map[string]echo) {
	ofCalls = map[string]echo{}
	ofTexts = map[string]echo{}
	read := func(into map[string]echo, key, value, author string) {
		var e echo
		if author == t.author() && json.Unmarshal([]byte(value), &e) == nil {
			into[key] = e
		}
	}
	for _, m := range history {
		if m.Role == agui.RoleAssistant {
			read(ofTexts, m.Content, m.EncryptedValue, m.EncryptedValueType)
		}
		for _, call := range m.ToolCalls {
			read(ofCalls, call.ID, call.EncryptedValue, call.EncryptedValueType)
		}
	}
	return ofCalls, ofTexts
}
