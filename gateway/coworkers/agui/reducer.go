package agui

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// Reducer folds the events of one run into the messages that the run adds. It never changes or
// repeats the history that the run was given, and never lets an agent speak as the person.
type Reducer struct {
	history history
	offered map[string]bool

	order   []*draft          // every message but results
	late    map[string]*draft // by call: results of calls that an earlier run left open
	drafts  map[string]*draft // by the agent's id
	byID    map[string]*draft // by Message.ID, which differs where the agent's id was taken
	calls   map[string]*call
	streams map[string]stream // the open chunk stream of each subagent
	state   document

	size, entries int
	changes       []Change

	version             string
	finished, cancelled bool
	listed              map[string]bool // the calls that the agent says are pending
	interrupts          []Interrupt
	customInterrupts    []Interrupt
	usage               []Usage
	// failure is the latest run's RUN_ERROR. Another run in the same stream clears it.
	failure error
	err     error
}

// Change reports that an event changed a message. Reducer.Message returns its current form.
type Change struct {
	ID   string
	Role Role
	// Delta is the text appended, if that was the whole change.
	Delta string
	// Removed means that a snapshot withdrew the message.
	Removed bool
}

type history struct {
	ids      map[string]bool
	calls    map[string]Function
	answered map[string]bool
}

// draft is a message that may still grow.
type draft struct {
	Message
	key      string // the agent's id
	text     strings.Builder
	calls    []*call
	activity document
	open     bool
	hidden   bool // in a role that is not the agent's, or perhaps a repeat: no Change announces it
}

type call struct {
	ToolCall
	args     strings.Builder
	open     bool
	owner    *draft
	result   *draft
	reopened bool // by a second START
	dropped  bool // by a snapshot that left it out
	earlier  bool // the history has its id, so only the whole call shows whether it is new
}

// NewReducer returns a reducer for the run that answers in.
func NewReducer(in Input) *Reducer {
	r := &Reducer{
		history: history{ids: map[string]bool{}, calls: map[string]Function{}, answered: map[string]bool{}},
		offered: map[string]bool{}, listed: map[string]bool{}, late: map[string]*draft{},
		drafts: map[string]*draft{}, byID: map[string]*draft{}, calls: map[string]*call{}, streams: map[string]stream{},
		state: document{base: in.State},
	}
	for _, tool := range in.Tools {
		r.offered[tool.Name] = true
	}
	for _, m := range in.Messages {
		r.history.ids[m.ID] = true
		for _, c := range m.ToolCalls {
			r.history.calls[c.ID] = c.Function
		}
		if m.Role == RoleTool {
			r.history.answered[m.ToolCallID] = true
		}
	}
	return r
}

// Apply folds in one event and says which messages it changed. An error ends the run: it is a breach of the
// protocol or a limit, and Result repeats it. Only Result reports the agent's own, since another run may follow.
func (r *Reducer) Apply(e Event) ([]Change, error) {
	handle, known := eventHandlers[e.Type]
	if r.err != nil || !known || r.finished && e.Type != RunStarted && e.Type != RunError {
		return nil, r.err
	}
	r.changes = nil
	e.Delta = clean(e.Delta)
	r.size += len(e.Delta)
	if strings.Contains(e.MessageID+e.ParentMessageID+e.ToolCallID+e.ToolCallName, "\x00") {
		r.err = violation("an id or name in %s holds a NUL character", e.Type)
	} else {
		r.err = handle(r, e)
	}
	if r.err == nil && (r.size > MaxRun || r.entries > MaxEntries) {
		r.err = ErrRunTooLarge
	}
	return r.changes, r.err
}

// Message returns a message of this run as it stands, with calls that may be half written.
func (r *Reducer) Message(id string) (Message, bool) {
	d, ok := r.byID[id]
	if !ok {
		return Message{}, false
	}
	return d.message(slices.DeleteFunc(slices.Clone(d.calls), func(c *call) bool { return c.earlier })), true
}

func (d *draft) message(calls []*call) Message {
	m := d.Message
	m.Content = d.text.String()
	m.Activity = d.activity.value()
	for _, c := range calls {
		m.ToolCalls = append(m.ToolCalls, c.toolCall())
	}
	return m
}

func (c *call) toolCall() ToolCall {
	whole := c.ToolCall
	whole.Function.Arguments = cmp.Or(c.args.String(), "{}")
	return whole
}

// draft finds or makes the message that the agent calls key. A key that the history or a message
// in another role already has is not an error: the new message gets an id of its own.
func (r *Reducer) draft(key string, role Role) *draft {
	if d, ok := r.drafts[draftKey(key, role)]; ok {
		return d
	}
	d := &draft{key: key, Message: Message{ID: key, Role: role}}
	if key == "" || len(key) > 200 || r.history.ids[key] || r.byID[key] != nil {
		d.ID = uuid.NewString()
	}
	r.drafts[draftKey(key, role)] = d
	r.byID[d.ID] = d
	r.entries++
	r.size += len(key)
	if role != RoleTool {
		r.order = append(r.order, d)
	}
	return d
}

func draftKey(key string, role Role) string { return string(role) + ":" + key }

func (r *Reducer) changed(d *draft, delta string) {
	if d != nil && !d.hidden {
		r.changes = append(r.changes, Change{ID: d.ID, Role: d.Role, Delta: delta})
	}
}

// set replaces a field that counts towards the run's size.
func (r *Reducer) set(field *string, value string) {
	if value != "" {
		r.size += len(value) - len(*field)
		*field = clean(value)
	}
}

func (r *Reducer) annotate(d *draft, name string, metadata Metadata) {
	r.set(&d.Name, name)
	for key, value := range metadata {
		if d.Metadata == nil {
			d.Metadata = Metadata{}
		}
		r.size += len(key) + len(value)
		d.Metadata[clean(key)] = storable(value)
	}
}

// storable replaces the escapes that jsonb rejects: NUL and half a surrogate pair.
func storable(raw json.RawMessage) json.RawMessage {
	return jsonEscape.ReplaceAllFunc([]byte(clean(string(raw))), func(escape []byte) []byte {
		if len(escape) == len(`\u0000`) {
			return []byte(`\ufffd`)
		}
		return escape
	})
}

// jsonEscape matches escaped backslashes and whole surrogate pairs, which are kept, ahead of the rejected escapes.
var jsonEscape = regexp.MustCompile(`\\\\|(?i:\\ud[89ab]..\\ud[c-f]..|\\ud[89a-f]..)|\\u0000`)
