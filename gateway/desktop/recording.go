package desktop

import (
	"context"
	"slices"
	"time"

	"openbot/computers/browser"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/ops/replicas"
)

type (
	// Spot names a control where a ref would not last.
	Spot = browser.Spot
	// Sighting is a control that somebody used.
	Sighting = browser.Sighting
)

const (
	// recordingLife is how long a recording stays in memory, which is the only place that has it.
	recordingLife = 2 * time.Hour
	maxRecorded   = 1000
)

// RecordedInput is one thing that a person did while they recorded: an input and the control that it
// fell on, or, with the type "edit", a field as they left it.
type RecordedInput struct {
	Input
	On *Sighting
}

// recording is guarded by the lock of its computer's state.
type recording struct {
	person, thread string
	over           bool
	inputs         []RecordedInput
}

// Recordings notes what a person does at the wheel, so that it can become a playbook.
type Recordings struct {
	wheels *Wheels
	states *states

	record, discard command
	recorded        query[[]RecordedInput]
}

func newRecordings(m *replicas.Member, wheels *Wheels, states *states) *Recordings {
	rs := &Recordings{wheels: wheels, states: states}
	rs.record = shareCommand(m, "record", rs.recordHere)
	rs.discard = shareCommand(m, "discard", rs.discardHere)
	rs.recorded = shareQuery(m, "recorded", rs.recordedHere)
	return rs
}

// Record starts to note what the caller's person does at the wheel, from the page that is open.
func (rs *Recordings) Record(ctx context.Context, caller calls.Caller) error {
	return rs.record(ctx, caller)
}

func (rs *Recordings) recordHere(ctx context.Context, caller calls.Caller) error {
	s, err := rs.wheels.drive(ctx, caller)
	if err != nil {
		return err
	}
	defer s.End()
	now, err := browser.Glance.Call(ctx, s.Conn, browser.Driving{Thread: caller.Thread})
	if err != nil {
		return forPeople(err)
	}
	r := &recording{person: caller.Person.ID, thread: caller.Thread}
	c := s.computer
	if HostPort(now.URL) != "" {
		r.inputs = []RecordedInput{{Input: Input{Type: "open", Text: now.URL}}}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.recording = r
	time.AfterFunc(recordingLife, func() { c.dropRecording(func(held *recording) bool { return held == r }) })
	return nil
}

// Recorded returns the caller's person's recording.
func (rs *Recordings) Recorded(ctx context.Context, caller calls.Caller) ([]RecordedInput, error) {
	return rs.recorded(ctx, caller)
}

func (rs *Recordings) recordedHere(_ context.Context, caller calls.Caller) ([]RecordedInput, error) {
	c := rs.states.of(keyOf(caller))
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recording == nil || c.recording.person != caller.Person.ID {
		return nil, fault.New(fault.Conflict,
			"There is no recording. One is kept for two hours, and not across a restart.")
	}
	return slices.Clone(c.recording.inputs), nil
}

// Discard forgets the caller's person's recording.
func (rs *Recordings) Discard(ctx context.Context, caller calls.Caller) error {
	return rs.discard(ctx, caller)
}

func (rs *Recordings) discardHere(_ context.Context, caller calls.Caller) error {
	rs.states.of(keyOf(caller)).dropRecording(func(r *recording) bool { return r.person == caller.Person.ID })
	return nil
}

func (c *state) dropRecording(is func(*recording) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recording != nil && is(c.recording) {
		c.recording = nil
	}
}

// records says whether a person's recording is under way, or over and not yet saved.
func (c *state) records(person string) (now, kept bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.recording
	return r != nil && r.person == person && !r.over, r != nil && r.person == person && r.over
}

func (c *state) endRecording() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recording != nil {
		c.recording.over = true
	}
}

// addToRecording adds to a recording under way the fields that have changed, and then the input, if any,
// that is about to be applied. Keys are never kept: a field is read, unless it is secret.
func (s *Session) addToRecording(ctx context.Context, next ...Input) {
	c := s.computer
	if now, _ := c.records(s.Caller.Person.ID); !now {
		return
	}
	seen, _ := browser.Glance.Call(ctx, s.Conn, browser.Driving{Thread: s.Caller.Thread, Inputs: next})
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.recording
	if r == nil || r.thread != s.Caller.Thread || len(r.inputs) >= maxRecorded {
		return
	}
	for _, edit := range seen.Edits {
		if n := len(r.inputs); n > 0 && r.inputs[n-1].Type == "edit" && r.inputs[n-1].On.Spot == edit.Spot {
			r.inputs = r.inputs[:n-1]
		}
		r.inputs = append(r.inputs, RecordedInput{Input{Type: "edit"}, &edit})
	}
	for _, input := range next {
		r.inputs = append(r.inputs, RecordedInput{input, seen.Aimed})
	}
}
