package agui

import (
	"slices"
	"strings"
)

// snapshot makes this run's messages those that follow the history in a MESSAGES_SNAPSHOT.
// What it says about the history is ignored, and one that ends there only drops calls.
func (r *Reducer) snapshot(e Event) error {
	start := len(e.Messages)
	for start > 0 && !r.history.contains(e.Messages[start-1]) {
		start--
	}
	kept := map[*draft]bool{}
	keptCalls := map[*call]bool{}
	roles := map[Role]bool{}
	for _, m := range e.Messages[start:] {
		m.ID = clean(m.ID)
		switch m.Role {
		case RoleTool:
			r.answer(m)
		case RoleAssistant, RoleReasoning, RoleActivity:
			d := r.draft(m.ID, m.Role)
			kept[d] = true
			roles[m.Role] = true
			r.fill(d, m)
			for _, tc := range m.ToolCalls {
				if tc.ID == "" || tc.Function.Name == "" || strings.Contains(tc.ID+tc.Function.Name, "\x00") {
					return violation("a snapshot holds a tool call without a proper id and name")
				}
				keptCalls[r.adopt(d, tc)] = true
				if r.entries > MaxEntries {
					return ErrRunTooLarge
				}
			}
		}
	}
	// Walking the run counts towards its size, which bounds an endless series of snapshots.
	r.size += len(r.order) + len(r.calls)
	r.dropCalls(e.Messages, keptCalls)
	if len(kept) == 0 {
		return nil
	}
	r.order = slices.DeleteFunc(r.order, func(d *draft) bool {
		d.calls = slices.DeleteFunc(d.calls, func(c *call) bool { return c.owner != d })
		// Frameworks leave out what is still streaming, and roles that they do not keep.
		waiting := slices.ContainsFunc(d.calls, func(c *call) bool {
			return !keptCalls[c] && (!c.dropped || c.open || c.result != nil || !r.offered[c.Function.Name])
		})
		if kept[d] || d.open || waiting || !roles[d.Role] {
			return false
		}
		delete(r.drafts, draftKey(d.key, d.Role))
		delete(r.byID, d.ID)
		r.changes = append(r.changes, Change{ID: d.ID, Role: d.Role, Removed: true})
		return true
	})
	return nil
}

// dropCalls marks the calls that a snapshot leaves out. The agent has taken them back, as a guardrail
// does, so they do not run unless a later snapshot has them or they are announced again.
func (r *Reducer) dropCalls(snapshot []Message, adopted map[*call]bool) {
	for _, c := range r.calls {
		c.dropped = !adopted[c]
	}
	for _, m := range snapshot {
		for _, listed := range m.ToolCalls {
			c := r.calls[listed.ID]
			if c == nil || !c.dropped {
				continue
			}
			// Under an id that the history has, the snapshot may hold only the earlier call.
			r.size += c.args.Len()
			c.dropped = c.earlier && !sameCall(c.toolCall().Function, listed.Function)
		}
	}
}

// contains reports whether a message is from before this run, even under an id that the agent invented.
func (h history) contains(m Message) bool {
	earlier := func(c ToolCall) bool {
		_, ok := h.calls[c.ID]
		return ok
	}
	return m.Role == RoleUser || h.ids[m.ID] || h.answered[m.ToolCallID] &&
		m.Role == RoleTool || slices.ContainsFunc(m.ToolCalls, earlier)
}

// adopt puts a snapshot's call in d, moving it there if it was streamed under another message.
func (r *Reducer) adopt(d *draft, tc ToolCall) *call {
	c, ok := r.calls[tc.ID]
	if !ok {
		c = r.newCall(tc.ID, tc.Function.Name, d)
	}
	if c.owner != d {
		c.owner = d
		if !slices.Contains(d.calls, c) {
			d.calls = append(d.calls, c)
		}
	}
	if !c.open {
		r.rewrite(&c.args, tc.Function.Arguments)
	}
	r.set(&c.EncryptedValue, tc.EncryptedValue)
	r.set(&c.EncryptedValueType, tc.EncryptedValueType)
	return c
}

// fill gives d the content of m, and keeps what m leaves out.
func (r *Reducer) fill(d *draft, m Message) {
	if !d.open {
		r.rewrite(&d.text, m.Content)
	}
	if len(d.Parts) == 0 {
		for _, part := range m.Parts {
			d.Parts = append(d.Parts, Part{
				Type: clean(part.Type), ID: clean(part.ID), Metadata: storable(part.Metadata),
				Source: Source{clean(part.Source.Type), clean(part.Source.Value), clean(part.Source.MimeType)},
			})
			r.size += len(part.ID) + len(part.Metadata)
			r.size += len(part.Type) + len(part.Source.Type) + len(part.Source.Value) + len(part.Source.MimeType)
		}
	}
	if d.Role == RoleActivity {
		if absent(m.Activity) {
			m.Activity = nil // only state may be null
		}
		r.size += d.activity.set(m.Activity)
	}
	r.set(&d.ActivityType, m.ActivityType)
	r.set(&d.Error, m.Error)
	r.set(&d.SubagentRunID, m.SubagentRunID)
	r.set(&d.EncryptedValue, m.EncryptedValue)
	r.set(&d.EncryptedValueType, m.EncryptedValueType)
	r.annotate(d, m.Name, m.Metadata)
	r.changed(d, "")
}

func (r *Reducer) rewrite(text *strings.Builder, with string) {
	if with != "" {
		r.size += len(with) - text.Len()
		text.Reset()
		text.WriteString(clean(with))
	}
}
