package computer

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"time"

	"openbot/computers/browser"
	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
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
	maxDeeds      = 500
)

// Deed is one thing that a person did while they recorded: an input and the control that it
// fell on, or, with the type "edit", a field as they left it.
type Deed struct {
	Input
	On *Sighting
}

// recording is guarded by its machine's lock.
type recording struct {
	person, thread string
	over           bool
	deeds          []Deed
}

// Record starts to note what the caller's person does at the wheel, from the page that is open.
func (s *Service) Record(ctx context.Context, caller calls.Caller) error {
	return s.holder.record.do(ctx, caller, none{})
}

func (s *Service) record(ctx context.Context, caller calls.Caller) error {
	v, err := s.driving(ctx, caller)
	if err != nil {
		return err
	}
	defer v.end()
	now, err := browser.Glance.Call(ctx, v.conn, browser.Driving{Thread: caller.Thread})
	if err != nil {
		return forPeople(err)
	}
	r, m := &recording{person: caller.Person.ID, thread: caller.Thread}, v.machine
	if hostPort(now.URL) != "" {
		r.deeds = []Deed{{Input: Input{Type: "open", Text: now.URL}}}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.recording = r
	time.AfterFunc(recordingLife, func() { m.forget(func(held *recording) bool { return held == r }) })
	return nil
}

// Recorded returns the caller's person's recording.
func (s *Service) Recorded(ctx context.Context, caller calls.Caller) ([]Deed, error) {
	return s.holder.recorded(ctx, caller, none{}, nil)
}

func (s *Service) recorded(_ context.Context, caller calls.Caller) ([]Deed, error) {
	m := s.machine(keyOf(caller))
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.recording == nil || m.recording.person != caller.Person.ID {
		return nil, fault.New(fault.Conflict, "There is no recording. One is kept for two hours, and not across a restart.")
	}
	return slices.Clone(m.recording.deeds), nil
}

// Discard forgets the caller's person's recording.
func (s *Service) Discard(ctx context.Context, caller calls.Caller) error {
	return s.holder.discard.do(ctx, caller, none{})
}

func (s *Service) discard(_ context.Context, caller calls.Caller) error {
	s.machine(keyOf(caller)).forget(func(r *recording) bool { return r.person == caller.Person.ID })
	return nil
}

func (m *machine) forget(is func(*recording) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.recording != nil && is(m.recording) {
		m.recording = nil
	}
}

// records says whether a person's recording is under way, or over and not yet saved.
func (m *machine) records(person string) (now, kept bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.recording
	return r != nil && r.person == person && !r.over, r != nil && r.person == person && r.over
}

func (m *machine) endRecording() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.recording != nil {
		m.recording.over = true
	}
}

// note adds to a recording under way the fields that have changed, and then the input, if any, that is about to be applied.
// Keys are never kept: a field is read as it stands, and a secret one not at all.
func (v *visit) note(ctx context.Context, next ...Input) {
	m := v.machine
	if now, _ := m.records(v.caller.Person.ID); !now {
		return
	}
	seen, _ := browser.Glance.Call(ctx, v.conn, browser.Driving{Thread: v.caller.Thread, Inputs: next})
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.recording
	if r == nil || r.thread != v.caller.Thread || len(r.deeds) >= maxDeeds {
		return
	}
	for _, edit := range seen.Edits {
		if n := len(r.deeds); n > 0 && r.deeds[n-1].Type == "edit" && r.deeds[n-1].On.Spot == edit.Spot {
			r.deeds = r.deeds[:n-1]
		}
		r.deeds = append(r.deeds, Deed{Input{Type: "edit"}, &edit})
	}
	for _, input := range next {
		r.deeds = append(r.deeds, Deed{input, seen.Aimed})
	}
}

// keepSighting stores what a turn's ref stood for, so that the turn can become a playbook.
func (b *browsing) keepSighting(ctx context.Context, ref string) {
	if b.target.Sighting == nil {
		return
	}
	seen := *b.target.Sighting
	seen.Value = ""
	encoded, _ := json.Marshal(seen) // plain data
	if err := b.service.core.Store.SightingPut(ctx, db.SightingPutParams{ItemID: b.call.ID, Ref: ref, Sighting: encoded}); err != nil && ctx.Err() == nil {
		slog.Warn("could not note what a step acted on", "error", err)
	}
}
