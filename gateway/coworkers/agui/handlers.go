package agui

import (
	"cmp"
	"encoding/json"

	"github.com/google/uuid"
)

type eventHandler func(*Reducer, Event) error

// eventHandlers has the handler of each type of event. Any other event is dropped.
var eventHandlers = map[Type]eventHandler{
	RunStarted:  (*Reducer).start,
	RunFinished: (*Reducer).finish,
	RunError:    (*Reducer).fail,
	Custom:      (*Reducer).custom,

	TextMessageStart:   write(RoleAssistant, true),
	TextMessageContent: write(RoleAssistant, true),
	TextMessageEnd:     write(RoleAssistant, false),
	TextMessageChunk:   chunk(RoleAssistant),

	ReasoningMessageStart:   write(RoleReasoning, true),
	ReasoningMessageContent: write(RoleReasoning, true),
	ReasoningMessageEnd:     write(RoleReasoning, false),
	ReasoningMessageChunk:   chunk(RoleReasoning),
	ReasoningEncryptedValue: (*Reducer).encrypted,
	ThinkingMessageStart:    (*Reducer).think,
	ThinkingMessageContent:  chunk(RoleReasoning),
	ThinkingMessageEnd:      (*Reducer).endStream,

	ToolCallStart:  (*Reducer).startCall,
	ToolCallArgs:   (*Reducer).continueCall,
	ToolCallEnd:    (*Reducer).continueCall,
	ToolCallChunk:  (*Reducer).chunkCall,
	ToolCallResult: (*Reducer).result,

	StateSnapshot:    (*Reducer).setState,
	StateDelta:       (*Reducer).patchState,
	ActivitySnapshot: (*Reducer).setActivity,
	ActivityDelta:    (*Reducer).patchActivity,
	MessagesSnapshot: (*Reducer).snapshot,

	StepStarted:      (*Reducer).countProgress,
	StepFinished:     (*Reducer).countProgress,
	SubagentStarted:  (*Reducer).countProgress,
	SubagentFinished: (*Reducer).countProgress,
	SubagentError:    (*Reducer).countProgress,
}

// stream is what a chunk with no id continues: a message in role, or with no role a call.
type stream struct {
	role Role
	id   string
}

// write handles the start, content and end of a text. Content without a START is accepted.
func write(role Role, open bool) eventHandler {
	return func(r *Reducer, e Event) error {
		d := r.draft(e.MessageID, role)
		d.open = open
		d.hidden = d.hidden || e.Role == RoleUser || e.Role == RoleSystem || e.Role == RoleDeveloper
		r.annotate(d, e.Name, e.Metadata)
		r.set(&d.SubagentRunID, e.SubagentRunID)
		if e.Delta != "" {
			d.text.WriteString(e.Delta)
			r.changed(d, e.Delta)
		}
		return nil
	}
}

func chunk(role Role) eventHandler {
	return func(r *Reducer, e Event) error {
		if open := r.streams[e.SubagentRunID]; e.MessageID == "" && open.role == role {
			e.MessageID = open.id
		}
		if e.MessageID == "" {
			e.MessageID = uuid.NewString()
		}
		r.openStream(e, stream{role, e.MessageID})
		return write(role, false)(r, e)
	}
}

func (r *Reducer) think(e Event) error {
	r.openStream(e, stream{RoleReasoning, uuid.NewString()})
	return nil
}

func (r *Reducer) openStream(e Event, s stream) {
	if _, ok := r.streams[e.SubagentRunID]; !ok {
		r.size += len(e.SubagentRunID) + 64
	}
	r.streams[e.SubagentRunID] = s
}

func (r *Reducer) endStream(e Event) error {
	delete(r.streams, e.SubagentRunID)
	return nil
}

func (r *Reducer) startCall(e Event) error {
	if e.ToolCallID == "" || e.ToolCallName == "" {
		return violation("a tool call began without an id or a name")
	}
	c, begun := r.calls[e.ToolCallID]
	if begun && c.dropped && c.result == nil && e.Type == ToolCallStart {
		begun = false
	}
	if !begun {
		c = r.newCall(e.ToolCallID, e.ToolCallName, r.draft(cmp.Or(e.ParentMessageID, e.ToolCallID), RoleAssistant))
		r.set(&c.owner.SubagentRunID, e.SubagentRunID)
	}
	if c.Function.Name != e.ToolCallName {
		return violation("the call %q is to both %s and %s", c.ID, c.Function.Name, e.ToolCallName)
	}
	// Producers differ on whether a second START repeats the arguments or continues them.
	if !c.open && e.Type == ToolCallStart && c.args.Len() > 0 {
		c.reopened = true
	}
	c.open = true
	if !begun && !c.earlier {
		r.changed(c.owner, "")
	}
	return nil
}

func (r *Reducer) newCall(id, name string, owner *draft) *call {
	c := &call{ToolCall: ToolCall{ID: id, Function: Function{Name: name}}, owner: owner}
	_, c.earlier = r.history.calls[id]
	r.calls[id] = c
	owner.calls = append(owner.calls, c)
	r.entries++
	r.size += len(id) + len(name)
	return c
}

func (r *Reducer) continueCall(e Event) error {
	c, ok := r.calls[e.ToolCallID]
	if !ok {
		return violation("%s came for the call %q, which never began", e.Type, e.ToolCallID)
	}
	if c.reopened && e.Delta != "" {
		c.reopened = false
		if json.Valid([]byte(c.args.String())) {
			c.args.Reset()
		} else {
			r.size += c.args.Len() // so that checking again and again has a bound
		}
	}
	c.args.WriteString(e.Delta)
	c.open = e.Type == ToolCallArgs && (c.open || e.Delta != "")
	if e.Type == ToolCallEnd && !c.earlier {
		r.changed(c.owner, "")
	}
	return nil
}

// chunkCall leaves the call closed: chunks have no END, and only a finished run has pending calls.
func (r *Reducer) chunkCall(e Event) error {
	if open := r.streams[e.SubagentRunID]; e.ToolCallID == "" && open.role == "" {
		e.ToolCallID = open.id
	}
	if _, begun := r.calls[e.ToolCallID]; !begun || e.ToolCallName != "" {
		if err := r.startCall(e); err != nil {
			return err
		}
	}
	r.openStream(e, stream{id: e.ToolCallID})
	return r.continueCall(e)
}

func (r *Reducer) result(e Event) error {
	text, parts, err := splitContent(e.Content)
	if err != nil {
		text = string(e.Content)
	}
	r.answer(Message{
		ID: e.MessageID, ToolCallID: e.ToolCallID, Content: text,
		Parts: parts, SubagentRunID: e.SubagentRunID, Metadata: e.Metadata,
	})
	return nil
}

// answer keeps the agent's own result for a call of this run, or for one that an earlier run left open.
func (r *Reducer) answer(m Message) {
	_, earlier := r.history.calls[m.ToolCallID]
	late := earlier && !r.history.answered[m.ToolCallID]
	c := r.calls[m.ToolCallID]
	if !late && c == nil {
		return
	}
	result := r.late[m.ToolCallID]
	if result == nil && c != nil {
		result = c.result
	}
	if result == nil {
		if r.drafts[draftKey(m.ID, RoleTool)] != nil {
			m.ID = uuid.NewString()
		}
		result = r.draft(m.ID, RoleTool)
		result.ToolCallID = m.ToolCallID
		result.hidden = earlier && !late
	}
	if late {
		r.late[m.ToolCallID] = result
	} else {
		c.result = result
		c.open = false
	}
	r.fill(result, m)
}

func (r *Reducer) encrypted(e Event) error {
	if e.Subtype == OfToolCall {
		if c, ok := r.calls[e.EntityID]; ok {
			r.set(&c.EncryptedValue, e.EncryptedValue)
			r.set(&c.EncryptedValueType, e.EncryptedValueType)
		}
		return nil
	}
	d := cmp.Or(
		r.drafts[draftKey(e.EntityID, RoleReasoning)],
		r.drafts[draftKey(e.EntityID, RoleAssistant)],
		r.drafts[draftKey(e.EntityID, RoleTool)],
	)
	if d == nil {
		if r.history.ids[e.EntityID] {
			return nil
		}
		d = r.draft(clean(e.EntityID), RoleReasoning)
	}
	r.set(&d.EncryptedValue, e.EncryptedValue)
	r.set(&d.EncryptedValueType, e.EncryptedValueType)
	return nil
}

// countProgress counts a step or subagent event towards the run's limits. It changes no message.
func (r *Reducer) countProgress(e Event) error {
	r.size += len(e.StepName) + len(e.SubagentRunID) + len(e.Result)
	if e.Type == SubagentStarted {
		r.entries++
	}
	return nil
}

func (r *Reducer) setState(e Event) error {
	r.size += r.state.set(e.Snapshot)
	return nil
}

func (r *Reducer) patchState(e Event) error {
	r.size += r.state.patch(e.Patch)
	return nil
}

func (r *Reducer) setActivity(e Event) error {
	if d := r.draft(e.MessageID, RoleActivity); d.activity.base == nil || e.Replace == nil || *e.Replace {
		r.fill(d, Message{ActivityType: e.ActivityType, Activity: e.Content, Metadata: e.Metadata})
	}
	return nil
}

func (r *Reducer) patchActivity(e Event) error {
	if d, ok := r.drafts[draftKey(e.MessageID, RoleActivity)]; ok {
		r.size += d.activity.patch(e.Patch)
		r.changed(d, "")
	}
	return nil
}
