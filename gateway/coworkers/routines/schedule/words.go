package schedule

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const examples = `Write it like "weekdays at 9am", "every 30 minutes", "on the 1st at 08:00" or "0 9 * * 1-5".`

var errSkipsDays = invalid(`A schedule cannot skip days in turn. ` +
	`Name the dates, such as "on the 1st and 15th", or the weekdays.`)

var dayNames = map[string][]int{"weekday": {1, 2, 3, 4, 5}, "workday": {1, 2, 3, 4, 5}, "weekend": {0, 6}}

var shorthands = map[string]string{
	"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0",
	"@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *",
}

const (
	timeOfDay = `(?:noon|midnight|\d\d?(?:[:.]\d\d)? ?(?:am|pm)?)\b`
	// plainTime cannot be a date or a count.
	plainTime = `(?:\d\d?(?:[:.]\d\d)? ?[ap]m|\d\d?:\d\d|noon|midnight)\b`
	timeRange = timeOfDay + ` ?(?:to|-) ?` + timeOfDay
	listComma = ` ?(?:, and|,|and) ?`
	// timesMark replaces the times of day that the parser has taken from its text.
	timesMark = "\t"
)

var (
	intervalPhrase = regexp.MustCompile(`\bhourly\b|\bevery (?:(half)(?: an)? |(\d{1,4}) ?)?(hour|minute|min)s?\b`)
	windowPhrase   = regexp.MustCompile(`\b(?:from |between )?` +
		timeRange + `|\bbetween ` + timeOfDay + ` ?and ?` + timeOfDay)
	periodPhrase = regexp.MustCompile(`\b(?:at )?(morning|afternoon|evening|night)s?\b`)
	// A bare number is a time only after "at" or in a list of times, so that "every 2 days" is not two o'clock.
	timesPhrase = regexp.MustCompile(`\bat ` + timeOfDay + `(?:` + listComma + timeOfDay + `)*` +
		`|\b(?:` + timeOfDay + listComma + `)*` + plainTime + `(?:` + listComma + timeOfDay + `)*`)
	// doubtfulDate finds a bare number that may be a date, which a list of times would take for an hour.
	doubtfulDate = regexp.MustCompile(`\b(?:the|on|day|\d(?:st|nd|rd|th),?(?: and)?) \d\d?(?:,| and)` +
		`|(?:,| and) ?\d\d? (?:of|` + monthName + `)\b`)
	everyNth = regexp.MustCompile(`\bevery \d+(?:st|nd|rd|th) (?:day|week|month)\b( of)?`)
	dateWord = regexp.MustCompile(`^(\d\d?)(?:st|nd|rd|th)$`)
)

// fillers carry no meaning of their own.
var fillers = strings.Fields("every on the of in and or day daily week weekly month monthly")

// parser holds a schedule in words, and removes each phrase as it reads it.
type parser struct {
	rest                    string
	period                  string
	dates, months, weekdays []int
}

// fromWords turns lower-case words into cron. It never passes over a word that it does not know.
func fromWords(text string) (string, error) {
	if cron, ok := shorthands[text]; ok {
		return cron, nil
	}
	r := parser{rest: respell(text)}
	times, err := r.times()
	if err = cmp.Or(err, r.days()); err != nil {
		return "", err
	}
	if len(times) == 0 {
		return "", invalid("Say at what time it should run. %s", examples)
	}
	if r.period == night && slices.Min(times) < 12*60 && (r.weekdays != nil || r.dates != nil) {
		return "", invalid("After midnight it is the next day. Which day is meant? Name it, and leave out \"night\".")
	}
	hours, minutes, ok := split(times)
	if !ok {
		return "", invalid("One routine runs at the same minutes in each of its hours, such as 9:30 and 17:30. " +
			"For other times, make two.")
	}
	return strings.Join([]string{
		field(minutes, 60), field(hours, 24), field(r.dates, 0), field(r.months, 12), field(r.weekdays, 0),
	}, " "), nil
}

func (r *parser) take(phrase *regexp.Regexp) []string {
	match := phrase.FindStringSubmatch(r.rest)
	if at := phrase.FindStringIndex(r.rest); at != nil {
		r.rest = r.rest[:at[0]] + timesMark + r.rest[at[1]:]
	}
	return match
}

// times takes the times of day, in minutes from midnight.
func (r *parser) times() ([]int, error) {
	for _, match := range periodPhrase.FindAllStringSubmatch(r.rest, -1) {
		if r.period != "" && r.period != periods[match[1]] {
			return nil, invalid(`Which time is in which part of the ` +
				`day? Write each with am or pm, as in "8am and 6pm".`)
		}
		r.period = periods[match[1]]
	}
	r.rest = periodPhrase.ReplaceAllString(r.rest, "")
	if interval := r.take(intervalPhrase); interval != nil {
		return r.repeated(interval)
	}
	if window := windowPhrase.FindString(r.rest); window != "" {
		return nil, invalid(`How often should it run within %q? Write it like "every hour from 1pm to 5pm".`, window)
	}
	if doubtfulDate.MatchString(strings.ReplaceAll(r.rest, "every day", "daily")) {
		return nil, invalid(`Is that number a date or an hour? Write ` +
			`a date like "the 15th", and put "at" before the times.`)
	}
	var said []string
	for at := r.take(timesPhrase); at != nil; at = r.take(timesPhrase) {
		said = append(said, strings.TrimSpace(strings.TrimPrefix(at[0], "at ")))
	}
	said = slices.Compact(said)
	if len(said) > 1 && r.namesDaysBetweenTimes() {
		return nil, invalid("One routine runs at the same times on each of its days. For other times, make two.")
	}
	return readTimes(strings.Join(said, ";"), r.period)
}

// namesDaysBetweenTimes reports whether times go with days of their own, as in "Monday at 9am and Friday at 5pm".
func (r *parser) namesDaysBetweenTimes() bool {
	parts := strings.Split(r.rest, timesMark)
	between := strings.Fields(strings.ReplaceAll(strings.Join(parts[1:len(parts)-1], " "), ",", " "))
	return slices.ContainsFunc(between, func(word string) bool {
		return !slices.Contains([]string{"and", "in", "the"}, word)
	})
}

func (r *parser) repeated(interval []string) ([]int, error) {
	step, _ := strconv.Atoi(cmp.Or(interval[2], "1"))
	if !strings.HasPrefix(interval[3], "min") {
		step *= 60
	}
	if interval[1] == "half" {
		step /= 2
	}
	if step < minInterval {
		return nil, errTooOften
	}
	window := r.take(windowPhrase)
	if window == nil && r.period != "" {
		return nil, invalid(`From when to when? Write it like "every hour from 6am to 11am".`)
	}
	if window == nil && step == minutesPerDay {
		return nil, nil
	}
	if window == nil {
		times := steps(0, minutesPerDay-1, step)
		if _, _, ok := split(times); !ok || minutesPerDay%step != 0 {
			return nil, invalid("Choose every 15, 20 or 30 minutes, " +
				"or every 1, 2, 3, 4, 6, 8 or 12 hours, or name the times.")
		}
		return times, nil
	}
	ends, err := readTimes(window[0], r.period)
	if err != nil {
		return nil, err
	}
	if ends[1] == 0 && ends[0] > 0 {
		ends[1] = minutesPerDay - 1 // midnight ends the day
	}
	if ends[1] <= ends[0] {
		return nil, invalid("%s is not after %s. Use am and pm, or the 24-hour clock.", clock(ends[1]), clock(ends[0]))
	}
	times := steps(ends[0], ends[1], step)
	if _, _, ok := split(times); !ok && ends[1]%60 == 0 {
		times = steps(ends[0], ends[1]-1, step) // cron cannot have the last hour's first slot alone
	}
	return times, nil
}

// days reads the words that are left after the times.
func (r *parser) days() error {
	words := strings.Fields(strings.NewReplacer(",", " ", "-", " to ", "/", " ").Replace(r.rest))
	has := func(some ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(some, word) })
	}
	if match := everyNth.FindStringSubmatch(r.rest); match != nil && match[1] == "" {
		return errSkipsDays
	}
	var order []string // "date" and "month", as they come
	for i := 0; i < len(words); i++ {
		word := words[i]
		day := named(word, time.Sunday, time.Saturday)
		month := named(word, time.January, time.December)
		switch date := dateWord.FindStringSubmatch(word); {
		case day >= 0 && i+2 < len(words) && words[i+1] == "to":
			last := named(words[i+2], time.Sunday, time.Saturday)
			if last < 0 {
				return unknown(words[i+2])
			}
			for _, n := range steps(day, day+(last-day+7)%7, 1) {
				r.weekdays = append(r.weekdays, n%7)
			}
			i += 2
		case day >= 0:
			r.weekdays = append(r.weekdays, day)
		case dayNames[strings.TrimSuffix(word, "s")] != nil:
			r.weekdays = append(r.weekdays, dayNames[strings.TrimSuffix(word, "s")]...)
		case month >= 0:
			r.months = append(r.months, month)
			order = append(order, "month")
		case word == "first":
			r.dates = append(r.dates, 1)
			order = append(order, "date")
		case date != nil:
			n, _ := strconv.Atoi(date[1])
			if n < 1 || n > 31 {
				return invalid("No month has a %s.", word)
			}
			r.dates = append(r.dates, n)
			order = append(order, "date")
		case word == "from" && i+2 < len(words) && words[i+2] == "to":
		case !slices.Contains(fillers, word):
			return unknown(word)
		}
	}
	switch {
	case len(slices.Compact(order)) > 2 && len(distinct(r.dates)) > 1 && len(distinct(r.months)) > 1:
		return invalid("One routine runs on the same dates in each of its months. For other dates, make two.")
	case r.dates != nil && r.weekdays != nil && !has("or"):
		return invalid("A schedule names dates or weekdays. It cannot pick one such as the first Monday of a month.")
	case r.weekdays == nil && has("week", "weekly"):
		return invalid(`Say on which day of the week, such as "Mondays at 9am".`)
	case r.dates == nil && has("month", "monthly"):
		return invalid(`Say on which date, such as "on the 1st at 9am".`)
	case r.dates != nil && r.months == nil && !has("the", "on", "month", "monthly"):
		return errSkipsDays
	}
	return nil
}

// named finds the number whose name starts with a word of three letters or more, or gives -1.
func named[N time.Weekday | time.Month](word string, from, to N) int {
	for n := from; n <= to; n++ {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(fmt.Sprint(n))+"s", word) {
			return int(n)
		}
	}
	return -1
}

func unknown(word string) error { return invalid("%.40q was not understood. %s", word, examples) }

// split gives the hours and minutes of times, and whether each hour has every one of those minutes.
func split(times []int) (hours, minutes []int, ok bool) {
	for _, t := range times {
		hours = append(hours, t/60)
		minutes = append(minutes, t%60)
	}
	hours = distinct(hours)
	minutes = distinct(minutes)
	return hours, minutes, len(hours)*len(minutes) == len(distinct(times))
}

func distinct(set []int) []int { return slices.Compact(slices.Sorted(slices.Values(set))) }

// field writes a set as a field of cron: "*" if it is empty or has all members.
func field(set []int, all int) string {
	set = distinct(set)
	if len(set) == 0 || len(set) == all {
		return "*"
	}
	if last := set[len(set)-1]; len(set) > 2 && last-set[0] == len(set)-1 {
		return strconv.Itoa(set[0]) + "-" + strconv.Itoa(last)
	}
	var numbers []string
	for _, n := range set {
		numbers = append(numbers, strconv.Itoa(n))
	}
	return strings.Join(numbers, ",")
}
