package settings

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"openbot/db"
	"openbot/gateway/base/edits"
	"openbot/gateway/coworkers/chatapps"
	"openbot/gateway/coworkers/routines"
	"openbot/gateway/coworkers/routines/schedule"
	"openbot/gateway/coworkers/turns"
	"openbot/views"
)

// RoutineList is a person's routines, and the coworkers that they may use.
type RoutineList struct {
	Routines  []routines.Routine
	Coworkers []db.Coworker
}

// RoutineDetail is a routine and a page of its history.
type RoutineDetail struct {
	// Mailbox is the deployment's mail address, if it has one.
	Mailbox string
	routines.Routine
	History   []db.RoutineHistory
	Older     int64
	Coworkers []db.Coworker
	// Destinations are the places in chat apps to which it can deliver.
	Destinations []chatapps.Destination
}

// RoutineForm is a routine as it is typed. It is new if it has no ID.
type RoutineForm struct {
	ID, Coworker, Channel, Instruction, Schedule, Zone, Problem string
	CatchUp                                                     bool

	Version string
	Changes []edits.Change

	Preview      ParsedSchedule
	Coworkers    []db.Coworker
	Destinations []db.RoutineChannelsRow
}

// ParsedSchedule is what was made of a schedule as typed, or nothing if none was.
type ParsedSchedule struct {
	Schedule schedule.Schedule
	Upcoming []time.Time
	Problem  string
}

// Title names the form's page.
func (f RoutineForm) Title() string {
	if f.ID == "" {
		return "New routine"
	}
	return "Edit routine"
}

// path is where the form posts, and where cancelling it leads.
func (f RoutineForm) path() string { return strings.TrimSuffix("/routines/"+f.ID, "/") }

var (
	entryTones = map[string]string{
		turns.Succeeded: "good", turns.Failed: "bad", turns.Queued: "info", turns.Running: "info",
		turns.Waiting: "warn", routines.Missed: "warn",
		routines.HandedOver: "warn",
	}
	entryCauses = map[string]string{
		routines.OnSchedule: "On schedule", routines.Late: "Late, after a miss", routines.ByPerson: "By hand",
		routines.ByWebhook: "By webhook", routines.ByMail: "By mail",
	}
)

func entryAbout(e db.RoutineHistory) string {
	if e.Slots > 1 {
		return views.Plural(int(e.Slots), "slot") + " from this one on. " + e.Reason
	}
	return cmp.Or(e.Reason, entryCauses[e.Cause])
}

func entryStatus(e db.RoutineHistory) string {
	if e.Status == routines.HandedOver {
		return "handed over"
	}
	return e.Status
}

// listsChannel reports whether the routine's channel is among those on offer.
func (f RoutineForm) listsChannel() bool {
	return slices.ContainsFunc(f.Destinations, func(p db.RoutineChannelsRow) bool { return p.ID == f.Channel })
}
