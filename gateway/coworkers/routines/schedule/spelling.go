package schedule

import (
	"regexp"
	"strings"
)

const monthName = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*`

// spellings are replaced in this order.
var spellings = []struct {
	pattern *regexp.Regexp
	plain   string
}{
	{regexp.MustCompile(`[–—]`), "-"},
	{regexp.MustCompile(` ?& ?`), " and "},
	{regexp.MustCompile(`(\d) ?([ap])\.? ?m\b\.?`), "$1${2}m"},
	{regexp.MustCompile(`\b(\d\d?) ?o['’ ]?clock\b`), "$1:00"},
	{regexp.MustCompile(`\bhalf past (\d\d?)`), "$1:30"},
	{regexp.MustCompile(`\b(?:a )?quarter past (\d\d?)`), "$1:15"},
	{regexp.MustCompile(`\b(\d)h(\d\d)\b`), "0$1:$2"},
	{regexp.MustCompile(`\b(\d\d)h(\d\d)\b`), "$1:$2"},
	{regexp.MustCompile(`\bmidday\b`), "noon"},
	{regexp.MustCompile(`\b12(?:[:.]00)? ?(?:pm )?noon\b`), "noon"},
	{regexp.MustCompile(`\b12(?:[:.]00)? ?(?:am )?midnight\b`), "midnight"},
	{regexp.MustCompile(`\b(?:till?|thru|through|until)\b`), "to"},
	{regexp.MustCompile(`\beveryday\b|\bonce a day\b`), "daily"},
	{regexp.MustCompile(`\bnightly\b`), "every night"},
	{regexp.MustCompile(`\b(?:business|working|work|week) day`), "weekday"},
	{regexp.MustCompile(`\bhalf[ -]hourly\b|\bevery half-hour\b`), "every half hour"},
	{regexp.MustCompile(`\beach\b`), "every"},
	{regexp.MustCompile(`\b(every \d+ ?)hrs?\b`), "${1}hours"},
	{regexp.MustCompile(`\b(` + monthName + ` \d\d?)(,| at| and|$)`), "${1}th$2"},
	{regexp.MustCompile(`\b(on(?: the)? \d\d?)( (?:of )?` + monthName + `)`), "${1}th$2"},
}

// respell writes the common ways of saying a thing in the one way that the parser reads.
func respell(text string) string {
	for _, s := range spellings {
		text = s.pattern.ReplaceAllString(text, s.plain)
	}
	return strings.TrimSuffix(text, ".")
}
