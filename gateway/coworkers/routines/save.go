package routines

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/edits"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/routines/schedule"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/policy"
)

const (
	// MaxInstruction is the most characters in an instruction.
	MaxInstruction = 2000
	maxEnabled     = 20
	maxRoutines    = 200
)

// Edit creates a routine, or changes the one with ID. A nil field is left as it is.
type Edit struct {
	ID string
	// Coworker is for a new routine; a routine's coworker never changes.
	Coworker string
	// An empty Channel is the person's lasting conversation with the coworker. Schedule is words or cron.
	Channel, Instruction, Schedule, Zone *string
	Enabled, CatchUp                     *bool
	// By is set when the coworker, and not the person, makes the edit.
	By *Author
	// Version, if set, is the routine's version when editing began, so that saving cannot undo a later change.
	Version string
}

func (e *Edit) fields() []edits.Field {
	return []edits.Field{
		{Label: "What to do", Value: e.Instruction},
		{Label: "Where it posts", Value: e.Channel, Shown: "another channel"},
		{Label: "When", Value: e.Schedule},
		{Label: "Time zone", Value: e.Zone},
		{Label: "Run after a miss", Value: e.CatchUp},
	}
}

// fields are those of the edit that would leave the routine as it is.
func (r Routine) fields() []edits.Field {
	e := Edit{Instruction: &r.Instruction, Channel: &r.ChannelID, Zone: &r.TimeZone, CatchUp: &r.CatchUp}
	e.Schedule = new(r.Schedule.String())
	return e.fields()
}

// Version identifies what a form can change of the routine.
func (r Routine) Version() string { return edits.Version(r.fields()) }

// Merge brings an edit up to date with what has been saved since it began, and lists that.
func (e *Edit) Merge(stored Routine) []edits.Change {
	changes := edits.Merge(e.Version, e.fields(), stored.fields())
	e.Version = stored.Version()
	return changes
}

// Author describes the turn in which a coworker makes an edit.
type Author struct {
	// Turn is the turn in whose channel the person is told. It is empty outside a turn.
	Turn string
	Seen policy.Seen
}

// Preview returns a routine as an edit would leave it, and changes nothing.
func (s *Service) Preview(ctx context.Context, person string, e Edit) (r Routine, err error) {
	r.Routine = db.Routine{
		ID: uuid.NewString(), PersonID: person, CoworkerID: channels.Clean(e.Coworker), Enabled: true,
	}
	if e.ID != "" {
		if r, err = s.Get(ctx, person, e.ID); err != nil {
			return r, err
		}
	}
	resumes := !r.Enabled && e.Enabled != nil && *e.Enabled
	if r, err = s.apply(r.Routine, e); err != nil || (e.ID != "" && e.Channel == nil && !resumes) {
		return r, err
	}
	coworker, err := s.Store.CoworkerGetFor(ctx, db.CoworkerGetForParams{ID: r.CoworkerID, PersonID: person})
	if db.Missing(err) && r.OffReason != "" {
		return r, fault.New(fault.Conflict, "This routine cannot run. %s", r.OffReason)
	} else if db.Missing(err) {
		return r, fault.New(fault.Invalid, "There is no coworker %.64q.", r.CoworkerID)
	} else if err != nil || r.ChannelID == "" {
		return r, err
	}
	channel, err := s.Channels.Get(ctx, person, r.ChannelID)
	if err != nil && fault.CodeOf(err) != fault.NotFound {
		return r, err
	}
	if !slices.ContainsFunc(channel.Coworkers, func(in db.Coworker) bool { return in.ID == coworker.ID }) {
		return r, fault.New(fault.Invalid, "Choose a channel that you share with %s.", coworker.Name)
	}
	return r, nil
}

func (s *Service) apply(old db.Routine, e Edit) (Routine, error) {
	r := old
	set := func(field, value *string) {
		if value != nil {
			*field = strings.TrimSpace(strings.ReplaceAll(channels.Clean(*value), "\r\n", "\n"))
		}
	}
	set(&r.ChannelID, e.Channel)
	set(&r.Instruction, e.Instruction)
	set(&r.Cron, e.Schedule)
	set(&r.TimeZone, e.Zone)
	if e.Instruction != nil {
		r.Instruction = s.Vault.For(r.PersonID).Scrub(r.Instruction)
	}
	r.Enabled = *cmp.Or(e.Enabled, &r.Enabled)
	r.CatchUp = *cmp.Or(e.CatchUp, &r.CatchUp)
	switch {
	case r.Instruction == "":
		return Routine{}, fault.New(fault.Invalid, "Say what the routine should do.")
	case utf8.RuneCountInString(r.Instruction) > MaxInstruction:
		return Routine{}, fault.New(fault.Invalid, "The instruction is over the limit of 2,000 characters. "+
			"Keep longer text in a workspace file, and name that.")
	}
	when, err := schedule.Parse(r.Cron, r.TimeZone)
	if err != nil {
		return Routine{}, err
	}
	if r.Enabled && !old.Enabled {
		r.Failures = 0
	}
	// An edit that leaves the schedule alone keeps a slot that is due but not yet started.
	r.Cron, r.TimeZone = when.Cron, when.Zone.String()
	if r.Cron != old.Cron || r.TimeZone != old.TimeZone || r.Enabled != old.Enabled {
		r.PlannedAt = s.Now()
		r.NextAt = nil
		if r.Enabled {
			r.NextAt = orNil(when.Next(r.PlannedAt))
		}
	}
	return s.read(r)
}

func orNil(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

// Save stores an edit. A coworker's edit also stores its thread's seen.* facts, and posts a notice in its turn.
func (s *Service) Save(ctx context.Context, person string, e Edit) (Routine, error) {
	r, err := s.Preview(ctx, person, e)
	if err != nil {
		return r, err
	}
	if r.ChannelID == "" {
		direct, err := s.Channels.Direct(ctx, person, r.CoworkerID)
		if err != nil {
			return r, err
		}
		r.ChannelID = direct.ID
		e.Channel = &direct.ID
	}
	by := cmp.Or(e.By, &Author{})
	asking := db.Turn{PersonID: person}
	if by.Turn != "" {
		if asking, err = s.Turns.Get(ctx, person, by.Turn); err != nil {
			return r, err
		}
	}
	defer s.Channels.Announce(asking)
	err = s.Channels.Change(ctx, asking.ChannelID, func(q *db.Queries) error {
		if r, err = s.put(ctx, q, r, e, by.Seen); err != nil {
			return err
		}
		event := audit.RoutineCreated
		verb := "created"
		if e.ID != "" {
			event = audit.RoutineUpdated
			verb = "updated"
		}
		if asking.ID != "" {
			if err := turns.PostNotice(ctx, q, asking, channels.Done, announcement(r, verb)); err != nil {
				return err
			}
		}
		return s.record(ctx, q, r.Routine, event, fmt.Sprintf("A routine was %s: %s", verb, r.When()))
	})
	return r, err
}

func (s *Service) put(ctx context.Context, q *db.Queries, r Routine, e Edit, seen policy.Seen) (Routine, error) {
	if err := q.RoutinesLock(ctx, r.PersonID); err != nil {
		return r, err
	}
	if e.ID != "" {
		locked, err := q.RoutineHold(ctx, r.ID)
		if err != nil {
			return r, orMissing(err)
		}
		stored, err := s.read(locked)
		if err != nil {
			return r, err
		}
		if err := edits.Check(e.Version, e.fields(), stored.fields()); err != nil {
			return r, err
		}
		if r, err = s.apply(locked, e); err != nil {
			return r, err
		}
	}
	// What the person approved in advance was for the routine as they knew it.
	if e.By != nil {
		if err := q.StandingEndForRoutine(ctx, r.ID); err != nil {
			return r, err
		}
	}
	row, err := q.RoutinePut(ctx, db.RoutinePutParams{
		ID:          r.ID,
		PersonID:    r.PersonID,
		CoworkerID:  r.CoworkerID,
		ChannelID:   r.ChannelID,
		Instruction: r.Instruction,
		Cron:        r.Cron,
		TimeZone:    r.TimeZone,
		CatchUp:     r.CatchUp,
		Enabled:     r.Enabled,
		Failures:    r.Failures,
		NextAt:      r.NextAt,
		PlannedAt:   r.PlannedAt,
		ByCoworker:  e.By != nil,
		Hosts:       seen.Hosts,
		Servers:     seen.Servers,
		Kinds:       seen.Kinds,
	})
	if err != nil {
		return r, err
	}
	r.Routine = row
	count, err := q.RoutineCount(ctx, r.PersonID)
	switch {
	case count.Enabled > maxEnabled:
		err = fault.New(fault.Invalid,
			"You have %d routines switched on, which is the limit. Pause or delete one first.", maxEnabled)
	case count.Total > maxRoutines:
		err = fault.New(fault.Invalid, "You have %d routines, which is the limit. Delete one first.", maxRoutines)
	}
	return r, err
}

// When describes the routine's schedule in words.
func (r Routine) When() string {
	words := "only when started"
	if r.Cron != schedule.Never {
		words = fmt.Sprintf("%s (%s)", r.Schedule, r.TimeZone)
	}
	if !r.Enabled {
		return "paused, otherwise " + words
	}
	return words
}

// Sources names the sites and connectors that the coworker had read when it wrote the routine, or is empty.
func (r Routine) Sources() string {
	return channels.Shorten(strings.Join(slices.Concat(r.SeenHosts, r.SeenServers), ", "), 300)
}

func announcement(r Routine, verb string) string {
	text := fmt.Sprintf("This coworker has %s a routine, which runs as you with nobody watching: %s.\n\n%s\n\n",
		verb, r.When(), r.Instruction)
	if sources := r.Sources(); sources != "" {
		text += "It had read " + sources + " before writing this. "
	}
	return text + "If you did not ask for it, delete it under Routines."
}

// Delete removes a routine with its history, and stops its runs.
func (s *Service) Delete(ctx context.Context, person, id string) error {
	r, err := s.Get(ctx, person, id)
	if err != nil {
		return err
	}
	return s.withLock(ctx, r.Routine, func(q *db.Queries, r db.Routine) error {
		params := db.RoutineDeleteParams{ID: r.ID, Reason: "Its routine was deleted."}
		if err := q.RoutineDelete(ctx, params); err != nil {
			return err
		}
		return s.record(ctx, q, r, audit.RoutineDeleted, "A routine was deleted")
	})
}

// Destinations lists the channels in which the person's routines can post, once for each coworker in them.
func (s *Service) Destinations(ctx context.Context, person string) ([]db.RoutineChannelsRow, error) {
	return s.Store.RoutineChannels(ctx, person)
}
