// Package schedule reads a schedule from plain words or five-field cron, says it back
// in words, and finds its slots in a time zone, also across daylight-saving changes.
package schedule

import (
	"cmp"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // not every machine has the zones

	"github.com/robfig/cron/v3"

	"openbot/gateway/base/fault"
)

// Never is the schedule of a routine that is only started by hand or by a webhook.
const Never = "never"

const (
	// minInterval is the fewest minutes between two slots.
	minInterval   = 15
	minutesPerDay = 24 * 60
	maxText       = 1000
)

var errTooOften = invalid("A routine can run at most every %d minutes.", minInterval)

// Schedule is a set of slots.
type Schedule struct {
	// Cron is five fields, or Never.
	Cron string
	Zone *time.Location
	spec *cron.SpecSchedule
}

var cronStart = regexp.MustCompile(`^[\d*?,/-]+ [\d*?,/-]+( |$)`)

// Parse reads words or cron, in an IANA zone or else UTC. Its errors are faults that say what to write instead.
func Parse(text, zone string) (s Schedule, err error) {
	zone = cmp.Or(strings.TrimSpace(zone), "UTC")
	if s.Zone, err = time.LoadLocation(zone); err != nil || zone == "Local" {
		return s, invalid("%.60q is not a time zone. Use a name such as Europe/Berlin or UTC.", zone)
	}
	switch s.Cron = strings.Join(strings.Fields(strings.ToLower(text)), " "); {
	case s.Cron == Never:
		return s, nil
	case s.Cron == "":
		return s, invalid("Say when it should run. %s", examples)
	case len(s.Cron) > maxText:
		return s, invalid("The schedule is over the limit of %d characters.", maxText)
	case !cronStart.MatchString(s.Cron):
		if s.Cron, err = fromWords(s.Cron); err != nil {
			return s, err
		}
	}
	if s.spec, err = parseCron(s.Cron); err != nil {
		return s, err
	}
	times := s.times()
	if len(times) == 0 || s.spec.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return s, invalid("That schedule names no date that exists.")
	}
	for i, next := range append(times[1:], times[0]+minutesPerDay) {
		if next-times[i] < minInterval {
			return s, errTooOften
		}
	}
	return s, nil
}

func parseCron(text string) (*cron.SpecSchedule, error) {
	fields := strings.Fields(text)
	if len(fields) != 5 {
		return nil, invalid("Cron has five fields: minute, hour, day of the month, month and day of the week. "+
			"This has %d.", len(fields))
	}
	// Most crons take 7 for Sunday as well; this parser does not.
	days := strings.Split(fields[4], ",")
	for i, day := range days {
		if from, ok := strings.CutSuffix(day, "-7"); ok {
			days[i] = from + "-6,0"
		} else if day == "7" {
			days[i] = "0"
		}
	}
	fields[4] = strings.Join(days, ",")
	spec, err := cron.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		return nil, invalid("That is not valid cron: %.200s.", err.Error())
	}
	return spec.(*cron.SpecSchedule), nil
}

// Next returns the first slot after a moment, or zero if there is none. A time of day that the
// clocks jump over comes at the jump, and one that they repeat comes only the first time.
// A schedule that has every hour just follows the clock.
func (s Schedule) Next(after time.Time) time.Time {
	if s.spec == nil {
		return time.Time{}
	}
	fixed := len(members(s.spec.Hour)) < 24
	for {
		from := after.Truncate(time.Second).Add(time.Second).In(s.Zone)
		_, offset := from.Zone()
		start, end := from.ZoneBounds()
		if !end.IsZero() && !end.After(from) {
			end = from.Add(24 * time.Hour) // ZoneBounds ends a leap year a day early
		}
		// Each stretch with one offset is searched on its own, so that cron never meets a change.
		slot := s.spec.Next(after.In(time.FixedZone("", offset)))
		switch {
		case slot.IsZero():
			return slot
		case fixed && after.Before(start) && s.jumpsOverSlot(start):
			return start
		case !end.IsZero() && !slot.Before(end):
			after = end.Add(-time.Second)
		case fixed && slot.Before(start.Add(-jump(start))):
			after = slot
		default:
			return slot.In(s.Zone)
		}
	}
}

// jump is how far the clocks go forward at a moment; it is negative if they go back.
func jump(at time.Time) time.Duration {
	_, before := at.Add(-time.Second).Zone()
	_, after := at.Zone()
	return time.Duration(after-before) * time.Second
}

func (s Schedule) jumpsOverSlot(at time.Time) bool {
	before := at.Add(-time.Second)
	_, offset := before.Zone()
	return s.spec.Next(before.In(time.FixedZone("", offset))).Before(at.Add(jump(at)))
}

// Upcoming returns the next n slots.
func (s Schedule) Upcoming(after time.Time, n int) (slots []time.Time) {
	for at := s.Next(after); !at.IsZero() && len(slots) < n; at = s.Next(at) {
		slots = append(slots, at)
	}
	return slots
}

// Show formats a time in the schedule's zone.
func (s Schedule) Show(at time.Time) string { return at.In(s.Zone).Format("Mon 2 Jan 2006, 15:04") }

// times are the slots of a day, in minutes from midnight.
func (s Schedule) times() (times []int) {
	for _, hour := range members(s.spec.Hour) {
		for _, minute := range members(s.spec.Minute) {
			times = append(times, hour*60+minute)
		}
	}
	return times
}

// star is the bit by which cron marks a field that was written as "*".
const star = 1 << 63

func members(field uint64) (set []int) {
	for n := range 60 {
		if field&(1<<n) != 0 {
			set = append(set, n)
		}
	}
	return set
}

func invalid(format string, args ...any) error { return fault.New(fault.Invalid, format, args...) }
