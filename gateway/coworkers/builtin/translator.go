package builtin

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"io"
	"regexp"
	"strings"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/anthropic"
	"charm.land/fantasy/providers/google"
	"github.com/google/uuid"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
)

// translator turns a model's stream into AG-UI events.
type translator struct {
	target
	in     agui.Input
	emit   func(agui.Event) bool
	wanted bool

	messageID   string // the id of the assistant message being written
	reasoningID string // the id of the reasoning message being written
	signature   string
	taken       map[string]bool     // the ids of the thread's calls
	begun       map[string][]string // the ids given to open calls, by the model's id
	written     map[string][]byte   // their arguments so far
	reason      fantasy.FinishReason
	rawBody     rawBody
	extras      extras
	calls       []renamedCall
	// sending is the prompt of the request under way.
	sending prompt
	retrying
	// answering is set once words or a call have been passed on. From then on the model cannot be asked again.
	answering bool
	meter     meter
	used      []agui.Usage
}

func newTranslator(t target, in agui.Input, emit func(agui.Event) bool) *translator {
	r := &translator{
		target: t, in: in, emit: emit, wanted: true, taken: map[string]bool{},
		begun: map[string][]string{}, written: map[string][]byte{},
	}
	for _, m := range in.Messages {
		for _, call := range m.ToolCalls {
			r.taken[call.ID] = true
		}
	}
	return r
}

func (r *translator) send(e agui.Event) { r.wanted = r.wanted && r.emit(e) }

func (r *translator) stream(ctx context.Context, model fantasy.LanguageModel, call fantasy.Call) error {
	r.reason = ""
	r.rawBody = rawBody{}
	r.extras = extras{}
	r.meter = meter{}
	parts, err := model.Stream(ctx, call)
	if err != nil {
		return err
	}
	for part := range parts {
		r.meter.observe(part)
		switch part.Type {
		case fantasy.StreamPartTypeTextDelta:
			if part.Delta != "" {
				r.send(agui.Event{
					Type: agui.TextMessageChunk, MessageID: r.openMessage(),
					Role: agui.RoleAssistant, Delta: part.Delta,
				})
			}
		case fantasy.StreamPartTypeReasoningDelta, fantasy.StreamPartTypeReasoningEnd:
			r.think(part)
		case fantasy.StreamPartTypeToolInputStart:
			r.beginCall(part)
		case fantasy.StreamPartTypeToolInputDelta:
			r.written[part.ID] = append(r.written[part.ID], cmp.Or(part.Delta, part.ToolCallInput)...)
		case fantasy.StreamPartTypeToolCall:
			r.endCall(part)
		case fantasy.StreamPartTypeError:
			return r.failure(part.Error)
		case fantasy.StreamPartTypeFinish:
			r.keepEchoes()
			return r.failure(r.finish(part))
		}
		if !r.wanted {
			return nil
		}
	}
	return io.ErrUnexpectedEOF
}

// failure is err, unless the provider gave a better reason for an empty answer.
func (r *translator) failure(err error) error {
	r.endReasoning()
	if r.answering {
		return err
	}
	return cmp.Or(r.emptyAnswerError(), err)
}

func (r *translator) openMessage() string {
	r.endReasoning()
	r.answering = true
	if r.messageID == "" {
		r.messageID = uuid.NewString()
	}
	return r.messageID
}

// think emits reasoning. It also ends the assistant message, since a signature must precede what it signs.
func (r *translator) think(part fantasy.StreamPart) {
	signature := encodeSignature(part.ProviderMetadata)
	if part.Delta != "" || signature != "" {
		if r.reasoningID == "" {
			r.reasoningID = uuid.NewString()
			r.messageID = ""
		}
		r.signature = cmp.Or(signature, r.signature)
		r.send(agui.Event{Type: agui.ReasoningMessageChunk, MessageID: r.reasoningID, Delta: part.Delta})
	}
	if part.Type == fantasy.StreamPartTypeReasoningEnd {
		r.endReasoning()
	}
}

// endReasoning marks reasoning with the model that wrote it, since only that model gets it back.
func (r *translator) endReasoning() {
	if r.reasoningID != "" {
		r.send(agui.Event{
			Type: agui.ReasoningEncryptedValue, Subtype: agui.OfMessage, EntityID: r.reasoningID,
			EncryptedValue: cmp.Or(r.signature, unsigned), EncryptedValueType: r.author(),
		})
	}
	r.reasoningID = ""
	r.signature = ""
}

// portableID matches the call ids that every provider takes back.
var portableID = regexp.MustCompile(`^[\w-]{1,40}$`)

func (r *translator) beginCall(part fantasy.StreamPart) {
	id := part.ID
	if r.taken[id] || !portableID.MatchString(id) {
		id = "call_" + rand.Text()
	}
	r.taken[id] = true
	r.calls = append(r.calls, renamedCall{given: part.ID, id: id})
	r.begun[part.ID] = append(r.begun[part.ID], id)
	r.send(agui.Event{
		Type: agui.ToolCallStart, ToolCallID: id, ToolCallName: part.ToolCallName, ParentMessageID: r.openMessage(),
	})
}

func (r *translator) endCall(part fantasy.StreamPart) {
	ids := r.begun[part.ID]
	if len(ids) == 0 {
		return
	}
	r.begun[part.ID] = ids[1:]
	args := part.ToolCallInput
	// Anthropic's library puts {} for malformed arguments, and the tool would run without them.
	if written := r.written[part.ID]; args == "{}" && len(written) > 0 {
		args = string(written)
	}
	if len(r.written[part.ID]) == 0 {
		r.meter.output += weigh(args) // they came whole
	}
	delete(r.written, part.ID)
	if args != "null" {
		r.send(agui.Event{Type: agui.ToolCallArgs, ToolCallID: ids[0], Delta: args})
	}
	r.send(agui.Event{Type: agui.ToolCallEnd, ToolCallID: ids[0]})
}

func (r *translator) finish(part fantasy.StreamPart) error {
	switch cmp.Or(r.reason, part.FinishReason) {
	case fantasy.FinishReasonError:
		return io.ErrUnexpectedEOF
	case fantasy.FinishReasonLength:
		return fault.New(fault.Unavailable, "The model reached its limit for one answer before it was finished. "+
			"Ask it to go on, or for less at a time.")
	case fantasy.FinishReasonContentFilter:
		return fault.New(fault.Unavailable, "The model declined to answer, under %s's content rules. "+
			"Word the request differently, or start a new channel.", r.Name)
	}
	return nil
}

func (t target) author() string { return t.ID + "/" + t.model }

// unsigned is the encrypted value of reasoning that came with no signature.
const unsigned = "unsigned"

const googleSigned = "google:"

// encodeSignature writes a provider's signature as text, and decodeSignature reads it back. Google's is binary.
func encodeSignature(metadata fantasy.ProviderMetadata) string {
	if m, ok := metadata[anthropic.Name].(*anthropic.ReasoningOptionMetadata); ok && m.RedactedData != "" {
		return "redacted:" + m.RedactedData
	} else if ok && m.Signature != "" {
		return "anthropic:" + m.Signature
	}
	if m, ok := metadata[google.Name].(*google.ReasoningMetadata); ok && m.Signature != "" {
		return googleSigned + base64.StdEncoding.EncodeToString([]byte(m.Signature))
	}
	return ""
}

func decodeSignature(encrypted string) fantasy.ProviderOptions {
	switch kind, value, _ := strings.Cut(encrypted, ":"); kind {
	case "redacted":
		return fantasy.ProviderOptions{anthropic.Name: &anthropic.ReasoningOptionMetadata{RedactedData: value}}
	case "anthropic":
		return fantasy.ProviderOptions{anthropic.Name: &anthropic.ReasoningOptionMetadata{Signature: value}}
	case "google":
		signature, _ := base64.StdEncoding.DecodeString(value)
		return fantasy.ProviderOptions{google.Name: &google.ReasoningMetadata{Signature: string(signature)}}
	}
	return nil
}
