package schedule

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// String describes the schedule in words that Parse reads back to the same slots.
func (s Schedule) String() string {
	if s.spec == nil {
		return Never
	}
	words, repeats := describeTimes(s.times())
	switch days := s.describeDays(); {
	case days != "":
		words += " on " + days
	case !repeats:
		words = "every day " + words
	}
	if months := members(s.spec.Month); len(months) < 12 {
		words += " in " + list(months, func(m int) string { return time.Month(m).String() })
	}
	return words
}

func describeTimes(times []int) (words string, repeats bool) {
	if len(times) < 4 || !slices.Equal(times, steps(times[0], times[len(times)-1], times[1]-times[0])) {
		return "at " + list(times, clock), false
	}
	step := times[1] - times[0]
	switch {
	case step == 60:
		words = "every hour"
	case step%60 == 0:
		words = fmt.Sprintf("every %d hours", step/60)
	default:
		words = fmt.Sprintf("every %d minutes", step)
	}
	if times[0] != 0 || len(times)*step != minutesPerDay {
		words += " from " + clock(times[0]) + " to " + clock(times[len(times)-1])
	}
	return words, true
}

// describeDays is empty for every day. Where cron names both dates and weekdays, either will do.
func (s Schedule) describeDays() string {
	dates := members(s.spec.Dom)
	weekdays := members(s.spec.Dow)
	either := (s.spec.Dom|s.spec.Dow)&star == 0
	var parts []string
	if len(dates) < 31 {
		parts = append(parts, "the "+list(dates, ordinal))
	}
	switch {
	case slices.Equal(weekdays, dayNames["weekday"]):
		parts = append(parts, "weekdays")
	case slices.Equal(weekdays, dayNames["weekend"]):
		parts = append(parts, "weekends")
	case len(weekdays) < 7:
		parts = append(parts, list(weekdays, func(d int) string { return time.Weekday(d).String() + "s" }))
	}
	if either && len(parts) < 2 {
		return ""
	}
	return strings.Join(parts, " or on ")
}

func steps(from, to, step int) (set []int) {
	for n := from; n <= to; n += step {
		set = append(set, n)
	}
	return set
}

func list(set []int, say func(int) string) string {
	words := say(set[0])
	for i, n := range set[1:] {
		if i == len(set)-2 {
			words += " and " + say(n)
		} else {
			words += ", " + say(n)
		}
	}
	return words
}

func clock(minutes int) string { return fmt.Sprintf("%02d:%02d", minutes/60, minutes%60) }

func ordinal(n int) string {
	if n%10 < 1 || n%10 > 3 || n/10 == 1 {
		return fmt.Sprint(n, "th")
	}
	return fmt.Sprint(n, []string{"st", "nd", "rd"}[n%10-1])
}
