package schedule

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The halves of the day. A night has some of each.
const (
	am    = "am"
	pm    = "pm"
	night = "night"
)

// periods are the words that tell the half of the day for all of a schedule's times.
var periods = map[string]string{"morning": am, "afternoon": pm, "evening": pm, "night": night}

// firstMorningHour is the first hour that people mean as the morning's when they say no more: "at 7", but not "at 5".
const firstMorningHour = 7

var timeParts = regexp.MustCompile(`noon|midnight|(\d\d?)(?:[:.](\d\d))? ?(am|pm)?`)

// typedTime is a time of day as it was typed.
type typedTime struct {
	text         string
	hour, minute int
	// half is am or pm, if that was written.
	half string
	// certain is set when the text alone gives the hour, as in 9pm, 09:00, 21 or noon.
	certain bool
}

func readTime(match []string) (typedTime, error) {
	t := typedTime{text: strings.TrimSpace(match[0]), half: match[3], certain: true}
	switch t.text {
	case "noon":
		t.hour = 12
		return t, nil
	case "midnight":
		return t, nil
	}
	t.hour, _ = strconv.Atoi(match[1])
	t.minute, _ = strconv.Atoi(match[2])
	if t.hour > 23 || t.minute > 59 || (t.half != "" && (t.hour < 1 || t.hour > 12)) {
		return t, invalid("%q is not a time of day.", t.text)
	}
	if t.half != "" {
		t.hour = hourIn(t.half, t.hour)
	}
	t.certain = t.half != "" || t.hour > 12 || match[1][0] == '0'
	return t, nil
}

// hourIn turns an hour of the 12-hour clock into one of the 24-hour clock.
func hourIn(half string, hour int) int {
	hour %= 12
	if half == pm || (half == night && hour >= 6) {
		return hour + 12
	}
	return hour
}

// readTimes reads a list or range of times, in minutes from midnight. period is one of periods' values, or empty.
func readTimes(text, period string) ([]int, error) {
	var all []typedTime
	for _, match := range timeParts.FindAllStringSubmatch(text, -1) {
		t, err := readTime(match)
		if err != nil {
			return nil, err
		}
		all = append(all, t)
	}
	var times []int
	for i, t := range all {
		hour, ok := hourOf(t, all[:i], all[i+1:], period)
		if !ok {
			return nil, whichHalf(t)
		}
		times = append(times, hour*60+t.minute)
	}
	return times, nil
}

// hourOf settles a time's hour from the times around it. It reports false where people could mean either half.
func hourOf(t typedTime, before, after []typedTime, period string) (hour int, ok bool) {
	switch {
	case t.certain:
		return t.hour, period == "" || t.hour == hourIn(period, t.hour)
	case period != "":
		return hourIn(period, t.hour), t.hour != 12 || period == night
	}
	morning := t.hour >= firstMorningHour
	if i := slices.IndexFunc(after, func(next typedTime) bool { return next.certain }); i >= 0 {
		next := after[i]
		earlier := t.hour%12*60+t.minute < next.hour%12*60+next.minute
		switch {
		case next.half == "" && next.hour == 0:
			return t.hour, false
		case next.half == "":
			return t.hour, morning
		case earlier: // "2 and 4pm" shares its pm, but "8 and 10pm" may not
			return hourIn(next.half, t.hour), next.half == am || t.hour%12 < firstMorningHour
		}
		return t.hour, next.half == pm && morning
	}
	// After a later hour, as in "2pm and 8" or "from 9 to 7", it may be the evening's.
	follows := slices.ContainsFunc(before, func(last typedTime) bool {
		return last.hour*60+last.minute >= t.hour*60+t.minute
	})
	return t.hour, morning && !follows
}

func whichHalf(t typedTime) error {
	morning := t.hour%12*60 + t.minute
	return invalid("Is %q %s or %s? Write it so, or with am or pm.", t.text, clock(morning), clock(morning+12*60))
}
