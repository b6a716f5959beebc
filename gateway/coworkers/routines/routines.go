// Package routines keeps scheduled work. A routine is an instruction to a coworker. A slot of its schedule,
// its person or a signed webhook starts a turn with it, in a new thread. Methods take the id of the person
// who asks; another person's routine is NotFound.
package routines

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/routines/schedule"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/ops/disk"
	"openbot/gateway/pause"
	"openbot/gateway/policy"
	"openbot/gateway/vault"
)

// Initiator is the initiator.kind of a routine's turns.
const Initiator = "routine"

const (
	historyPage = 50
	// overdue is how long a slot goes untouched before the scheduler counts as stalled.
	overdue = 15 * time.Minute
)

var errMissing = fault.New(fault.NotFound, "There is no such routine.")

// Config is what routines need.
type Config struct {
	Gateway  *gateway.Gateway
	Store    *db.Store
	Audit    *audit.Log
	Vault    *vault.Vault
	Pauses   *pause.Service
	Disk     disk.Reserve
	Channels *channels.Service
	Turns    *turns.Service
	// Now is the clock.
	Now func() time.Time
}

// Service is the deployment's routines.
type Service struct {
	Config
	judge Judge
}

// New returns the service. Call it before turns run, since it registers an end hook.
func New(config Config) *Service {
	s := &Service{Config: config}
	config.Turns.OnEnd(Initiator, s.onTurnEnd)
	return s
}

// Routine is a stored routine, with its schedule parsed.
type Routine struct {
	db.Routine
	Schedule schedule.Schedule
	// Upcoming are its next slots, if it is on.
	Upcoming []time.Time
	// Stalled is set when a slot is long past and no scheduler has handled it.
	Stalled bool
	// Last is the newest entry of its history, if it has one. Only List sets it.
	Last db.RoutineHistory
}

// Title is the start of its instruction's first line.
func (r Routine) Title() string { return title(r.Routine) }

// Seen returns the seen.* facts that each of its turns starts with.
func (r Routine) Seen() policy.Seen { return seenBy(r.Routine) }

// SwitchedOff reports whether the server, and not its person, switched it off.
func (r Routine) SwitchedOff() bool { return r.WhyOff() != "" }

// WhyOff says why the server switched it off, or is empty.
func (r Routine) WhyOff() string {
	if r.OffReason == "" && !r.Enabled && r.Failures >= maxFailures {
		return fmt.Sprintf("It failed %d times in a row.", r.Failures)
	}
	return r.OffReason
}

func title(r db.Routine) string {
	line, _, more := strings.Cut(r.Instruction, "\n")
	if more {
		line += " …"
	}
	return channels.Shorten(line, 80)
}

func seenBy(r db.Routine) policy.Seen {
	return policy.Seen{Hosts: r.SeenHosts, Servers: r.SeenServers, Kinds: r.SeenKinds}
}

func (s *Service) read(row db.Routine) (r Routine, err error) {
	r.Routine = row
	r.Schedule, err = schedule.Parse(row.Cron, row.TimeZone)
	if err == nil && row.NextAt != nil {
		r.Upcoming = r.Schedule.Upcoming(s.Now(), 3)
		r.Stalled = s.Now().Sub(*row.NextAt) > overdue
	}
	return r, err
}

// Get returns one of the person's routines.
func (s *Service) Get(ctx context.Context, person, id string) (Routine, error) {
	row, err := s.Store.RoutineGet(ctx, db.RoutineGetParams{ID: channels.Clean(id), PersonID: person})
	if err != nil {
		return Routine{}, orMissing(err)
	}
	return s.read(row)
}

// List returns the person's routines, oldest first.
func (s *Service) List(ctx context.Context, person string) ([]Routine, error) {
	rows, err := s.Store.RoutineList(ctx, person)
	if err != nil {
		return nil, err
	}
	entries, err := s.Store.RoutineLatest(ctx, person)
	latest := map[string]db.RoutineHistory{}
	for _, entry := range entries {
		latest[entry.RoutineID] = entry
	}
	list := make([]Routine, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		list[i], err = s.read(rows[i])
		list[i].Last = latest[rows[i].ID]
	}
	return list, err
}

// History returns a routine's entries before one (zero for the end), newest first,
// and what to ask for to get the next page, or zero.
func (s *Service) History(
	ctx context.Context, r Routine, before int64,
) (entries []db.RoutineHistory, older int64, err error) {
	entries, err = s.Store.RoutineHistory(ctx, db.RoutineHistoryParams{
		RoutineID: r.ID, Before: cmp.Or(before, math.MaxInt64), Most: historyPage + 1,
	})
	if len(entries) > historyPage {
		entries, older = entries[:historyPage], entries[historyPage-1].ID
	}
	return entries, older, err
}

// Changes is signalled when what List or History return for the person may have changed.
func (s *Service) Changes(person string) (<-chan struct{}, func()) {
	return s.Store.Subscribe(channels.ListTopic(person))
}

// withLock runs f in a transaction that locks a routine, and passes it the current row.
// The channel is locked first, in the same order as when a turn ends.
func (s *Service) withLock(ctx context.Context, r db.Routine, f func(*db.Queries, db.Routine) error) error {
	defer s.Turns.Wake(db.Turn{ChannelID: r.ChannelID, PersonID: r.PersonID})
	return s.Channels.Change(ctx, r.ChannelID, func(q *db.Queries) error {
		locked, err := q.RoutineHold(ctx, r.ID)
		if err != nil {
			return orMissing(err)
		}
		return f(q, locked)
	})
}

// record adds an entry about a routine to the audit log. It never holds the instruction.
func (s *Service) record(ctx context.Context, q *db.Queries, r db.Routine, event audit.Type, says string) error {
	return s.Audit.RecordIn(ctx, q, audit.Entry{
		Type: event, Actor: r.PersonID, Coworker: r.CoworkerID, TargetType: "routine", TargetID: r.ID,
		Payload: audit.Payload{
			Says: says, Cron: r.Cron, Timezone: r.TimeZone,
			Enabled: new(r.Enabled), WrittenByCoworker: new(r.ByCoworker),
		},
	})
}

func orMissing(err error) error {
	if db.Missing(err) {
		return errMissing
	}
	return err
}
