package components

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	clockTime = regexp.MustCompile(`(?i)(?:^|[ T])(\d{1,2})` +
		`(?::(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]\.?m\.?)?| ?([ap]\.?m\.?))` +
		`(?: ?(?:UTC|GMT)?([-+]\d\d):?(\d\d)| ?[A-Z]{1,4})?$`)
	yearFirst = regexp.MustCompile(`^(\d{4})[-/.年](\d{1,2})(?:[-/.月](\d{1,2})日?)?$`)
	yearLast  = regexp.MustCompile(`^(\d{1,2})([-/.]) ?(\d{1,2})[-/.] ?(\d{4}|\d\d)$`)
	monthYear = regexp.MustCompile(`^(\d{1,2})/(\d{4})$`)
	quarter   = regexp.MustCompile(`^(?:Q([1-4])[ /-]?(\d{4})|(\d{4})[ /-]?Q([1-4]))$`)
	dateWords = regexp.MustCompile(`\pL+|\d+`)
)

// monthNames are in English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters of one will do.
var monthNames = []string{
	"january januar janvier enero gennaio janeiro januari",
	"february februar février febrero febbraio fevereiro februari",
	"march märz mrz mars marzo março maart mrt",
	"april avril abril aprile",
	"may mai mayo maggio maio mei",
	"june juni juin junio giugno junho",
	"july juli juillet julio luglio julho",
	"august août agosto augustus",
	"september septembre septiembre settembre setembro",
	"october oktober octobre octubre ottobre outubro",
	"november novembre noviembre novembro",
	"december dezember décembre diciembre dicembre dezembro",
}

// fillers are the other words that a date may have.
var fillers = strings.Fields(`st nd rd th er of de at um à mon tue tues wed thu thur thurs fri sat sun
	monday tuesday wednesday thursday friday saturday sunday`)

// datesIn reads each text as a date, a time of day or both, in seconds.
func datesIn(texts []string) []float64 {
	days := make([]string, len(texts))
	clocks := make([]float64, len(texts))
	dayFirst, monthFirst := false, false
	for i, text := range texts {
		days[i], clocks[i] = cutClock(text)
		if found := yearLast.FindStringSubmatch(days[i]); found != nil {
			dayFirst = dayFirst || toInt(found[1]) > 12 || found[2] != "/"
			monthFirst = monthFirst || toInt(found[3]) > 12
		}
	}
	values := make([]float64, len(texts))
	for i, day := range days {
		values[i] = clocks[i]
		if day != "" || texts[i] == "" {
			values[i] += dayOf(day, dayFirst && !monthFirst)
		}
	}
	return values
}

// cutClock splits a text into what comes before a time of day, and that time in seconds.
func cutClock(text string) (day string, seconds float64) {
	found := clockTime.FindStringSubmatch(text)
	if found == nil {
		return text, 0
	}
	hour := toInt(found[1])
	if half := strings.ToLower(found[4] + found[5]); half != "" {
		hour %= 12
		if half[0] == 'p' {
			hour += 12
		}
	}
	offset := toInt(found[6]+found[7])/100*60 + toInt(found[6]+found[7])%100
	seconds, _ = strconv.ParseFloat("0"+found[3], 64)
	seconds += float64((hour*60 + toInt(found[2]) - offset) * 60)
	return strings.TrimRight(strings.TrimSuffix(text, found[0]), " ,"), seconds
}

func dayOf(text string, dayFirst bool) float64 {
	if found := yearFirst.FindStringSubmatch(text); found != nil {
		return secondsAt(toInt(found[1]), toInt(found[2]), max(toInt(found[3]), 1))
	}
	if found := yearLast.FindStringSubmatch(text); found != nil {
		if dayFirst {
			return secondsAt(toInt(found[4]), toInt(found[3]), toInt(found[1]))
		}
		return secondsAt(toInt(found[4]), toInt(found[1]), toInt(found[3]))
	}
	if found := monthYear.FindStringSubmatch(text); found != nil {
		return secondsAt(toInt(found[2]), toInt(found[1]), 1)
	}
	if found := quarter.FindStringSubmatch(text); found != nil {
		return secondsAt(toInt(found[2]+found[3]), 3*toInt(found[1]+found[4])-2, 1)
	}
	return dayInWords(text)
}

// dayInWords reads a date whose month is named, such as Mon, 4 Jan 2027 or March 2027.
func dayInWords(text string) float64 {
	const leapYear = 2000 // for a date with no year
	year, month, day := leapYear, 0, 0
	for _, word := range dateWords.FindAllString(strings.ToLower(text), -1) {
		number, notNumber := strconv.Atoi(word)
		switch {
		case notNumber == nil && len(word) <= 2 && day == 0:
			day = number
		case notNumber == nil:
			year = number
		case slices.Contains(fillers, word):
		case month == 0 && monthNamed(word) > 0:
			month = monthNamed(word)
		default:
			return math.NaN()
		}
	}
	return secondsAt(year, month, max(day, 1))
}

func monthNamed(word string) int {
	return 1 + slices.IndexFunc(monthNames, func(names string) bool {
		return len(word) >= 3 && strings.Contains(" "+names, " "+word)
	})
}

func secondsAt(year, month, day int) float64 {
	if month < 1 || month > 12 || day < 1 || day > 31 {
		return math.NaN()
	}
	if year < 70 {
		year += 2000
	} else if year < 100 {
		year += 1900
	}
	return float64(time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Unix())
}

// toInt reads digits that a pattern has matched. Nothing is 0.
func toInt(digits string) int {
	number, _ := strconv.Atoi(digits)
	return number
}
