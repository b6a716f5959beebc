package schedule

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/gateway/base/fault"
)

func TestWordsAreUnderstoodAndSaidBack(t *testing.T) {
	for text, want := range map[string][2]string{
		"Every weekday at 9am.":   {"0 9 * * 1-5", "at 09:00 on weekdays"},
		"daily at 12am and 12 PM": {"0 0,12 * * *", "every day at 00:00 and 12:00"},
		"mon-wed, sat 17:30": {
			"30 17 * * 1,2,3,6", "at 17:30 on Mondays, Tuesdays, Wednesdays and Saturdays",
		},
		"from friday to sunday at noon":        {"0 12 * * 0,5,6", "at 12:00 on Sundays, Fridays and Saturdays"},
		"every half hour":                      {"0,30 * * * *", "every 30 minutes"},
		"hourly on weekends":                   {"0 * * * 0,6", "every hour on weekends"},
		"every 6 hours":                        {"0 0,6,12,18 * * *", "every 6 hours"},
		"every 15 min between 9 and 5pm":       {"0,15,30,45 9-16 * * *", "every 15 minutes from 09:00 to 16:45"},
		"the first day of every month at 8.15": {"15 8 1 * *", "at 08:15 on the 1st"},
		"on the 2nd and 12th of jan, july at 23": {
			"0 23 2,12 1,7 *", "at 23:00 on the 2nd and 12th in January and July",
		},
		" 0  9 * * 6-7": {"0 9 * * 6-7", "at 09:00 on weekends"},
		"0 9 13 * FRI":  {"0 9 13 * fri", "at 09:00 on the 13th or on Fridays"},
		"@daily":        {"0 0 * * *", "every day at 00:00"},
		"Never":         {"never", "never"},
	} {
		s, err := Parse(text, "")
		require.NoError(t, err, text)
		assert.Equal(t, want, [2]string{s.Cron, s.String()}, text)
	}
}

func TestWhatCannotBeKeptIsRefusedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"": "Say when", "every day": "what time",
		"every 5 minutes": "at most every 15", "every 0 hours": "at most every 15",
		"* * * * *": "at most every 15", "*/25 * * * *": "at most every 15", "0,55 0,23 * * *": "at most every 15",
		"every 45 minutes": "Choose every", "every 5 hours": "Choose every", "every 48 hours": "Choose every",
		"every 2 days at 9": `"2" was not`, "every 2nd day at 9": "in turn",
		"every other monday at 9":        `"other" was not`,
		"first monday of the month at 9": "first Monday", "weekly at 9": "which day", "monthly at 9": "which date",
		"at 9 and 17:30": "make two", "at 25": "not a time",
		"at 13pm": "not a time", "hourly from 9am to 5am": "not after",
		"every hour at 9":             `"at" was not`,
		"weekdays except monday at 9": `"except" was not`, "on the 32nd at 9": "No month",
		"0 0 31 2 *": "no date", ", , * * *": "no date", "0 0 9 * * *": "five fields", "61 9 * * *": "not valid cron",
		"TZ=UTC 0 9 * * *": "not understood", "@every 1s": "not understood",
		strings.Repeat("at 9 ", 300): "over the limit",
	} {
		_, err := Parse(text, "")
		assert.ErrorContains(t, err, want, text)
	}
	for _, zone := range []string{"Local", "Mars/Olympus", "../etc/passwd", "a\x00"} {
		_, err := Parse("hourly", zone)
		assert.ErrorContains(t, err, "not a time zone")
	}
}

func TestTimesAreReadAsPeopleWriteThem(t *testing.T) {
	for cron, texts := range map[string][]string{
		"0 0 * * *":        {"daily at 12 midnight", "12 midnight", "at 12:00 midnight", "every night at 12", "12 a.m."},
		"0 12 * * *":       {"12 noon", "at midday", "at 12", "12:00 p.m. everyday"},
		"0 9 * * *":        {"9 a.m.", "at 9 A.M. daily", "9 o'clock", "at 9 in the morning", "each day at 9h00", "9\u202fAM"},
		"30 9 * * *":       {"9.30am", "daily 9.30 a.m.", "half past 9", "at 9.30"},
		"0 21 * * *":       {"at 9 at night", "nightly at 9", "every evening at 9", "9 o’clock in the evening", "9 p.m"},
		"0 2 * * *":        {"every night at 2", "at 02:00", "every morning at 2"},
		"0 14,16 * * *":    {"2 and 4pm", "daily at 2 and 4 p.m.", "every day 2 & 4pm", "at 2 and 4 in the afternoon"},
		"0 11,13,15 * * *": {"at 11, 1 and 3pm"},
		"0 9,17 * * *":     {"at 9 and 5pm", "at 9 and at 17", "9am, 5pm"},
		"0 13-17 * * *":    {"hourly from 1 to 5pm", "every hour 1-5pm", "hourly between 1 and 5 p.m.", "hourly 1pm–5pm"},
		"0 18-23 * * *":    {"hourly from 6pm till midnight"},
		"0 9 * * 1-5":      {"business days at 9", "mon thru fri 9am", "weekday mornings at 9"},
		"0 9 * * 1,5":      {"monday at 9am and friday at 9am", "mon/fri at 9"},
		"0 16 2 1 *":       {"jan 2, 4pm", "on 2 january at 4pm"},
	} {
		for _, text := range texts {
			s, err := Parse(text, "")
			if assert.NoError(t, err, text) {
				assert.Equal(t, cron, s.Cron, text)
			}
		}
	}
}

func TestWhatCouldMeanTwoThingsIsAskedAbout(t *testing.T) {
	for want, texts := range map[string][]string{
		"Write it so": {"daily at 5", "weekdays at 4:30", "at 8 and 10pm",
			"at 2pm and 8", "at 10 and 2am", "hourly from 9 to 5",
			"hourly from 9am to 7", "hourly from 6 to midnight", "every morning at 9pm", "at 12 in the morning"},
		"How often": {"1 to 5pm", "daily from 1 to 5pm", "weekdays 9am-5pm"},
		"make two": {
			"monday at 9am and friday at 5pm", "at 9am on weekdays and 11am on weekends", "1st jan and 15th july at 9",
		},
		"date or an hour": {"on the 1 and 15, 9am", "at 9, 15 jan", "on the 1st and 15, 9am"},
		"in turn":         {"every 3rd month at 9", "on every 2nd day at 9"},
		"From when":       {"hourly in the morning"},
		"Which day":       {"friday night at 1"},
		"which part":      {"morning and evening at 8"},
		"what time":       {"every 24 hours"},
		`"from" was not`:  {"daily from monday at 9"},
	} {
		for _, text := range texts {
			_, err := Parse(text, "")
			assert.ErrorContains(t, err, want, text)
		}
	}
}

func TestDaylightSaving(t *testing.T) {
	for _, c := range []struct{ text, zone, after, want string }{
		{"30 2 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", "28 03:00+02, 29 02:30+02, 30 02:30+02"},
		{"30 2 * * *", "Europe/Berlin", "2027-03-28T00:59:59Z", "28 03:00+02, 29 02:30+02, 30 02:30+02"},
		{"0,30 2,3 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", "28 03:00+02, 28 03:30+02, 29 02:00+02"},
		{"30 2 * * *", "Europe/Berlin", "2027-10-30T12:00:00Z", "31 02:30+02, 01 02:30+01, 02 02:30+01"},
		{"hourly", "Europe/Berlin", "2027-10-30T23:30:00Z", "31 02:00+02, 31 02:00+01, 31 03:00+01"},
		{"0 0 * * *", "America/Santiago", "2027-09-03T12:00:00Z", "04 00:00-04, 05 01:00-03, 06 00:00-03"},
		{"0 9 * * *", "America/New_York", "2040-12-30T00:00:00Z", "30 09:00-05, 31 09:00-05, 01 09:00-05"},
	} {
		s, err := Parse(c.text, c.zone)
		require.NoError(t, err)
		after, _ := time.Parse(time.RFC3339, c.after)
		var got []string
		for _, slot := range s.Upcoming(after, 3) {
			got = append(got, slot.Format("02 15:04-07"))
		}
		assert.Equal(t, c.want, strings.Join(got, ", "), c)
	}
}

func TestWhatIsSaidBackMeansTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		part := func(from, to int) string {
			n := rapid.IntRange(from, to)
			a, b := n.Draw(t, "a"), n.Draw(t, "b")
			return rapid.SampledFrom([]string{
				"*", fmt.Sprint(a), fmt.Sprint(a, ",", b), fmt.Sprint(min(a, b), "-", max(a, b)), fmt.Sprint("*/", b+1),
			}).Draw(t, "field")
		}
		minutes := rapid.SampledFrom([]string{"0", "7", "*/15", "*/20", "5,35", "10,30"}).Draw(t, "minutes")
		s, err := Parse(strings.Join([]string{
			minutes, part(0, 23), part(1, 28), part(1, 12), part(0, 6),
		}, " "), "Europe/Berlin")
		require.NoError(t, err)
		again, err := Parse(s.String(), "Europe/Berlin")
		require.NoError(t, err, s.String())
		after := time.Unix(rapid.Int64Range(1.8e9, 2e9).Draw(t, "after"), 0)
		require.Equal(t, fmt.Sprint(s.Upcoming(after, 50)), fmt.Sprint(again.Upcoming(after, 50)), s.String())
	})
}

func TestADailyScheduleHasOneSlotOnEveryDayOfAYear(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone := rapid.SampledFrom([]string{
			"Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Africa/Cairo", "Asia/Kathmandu",
		}).Draw(t, "zone")
		s, err := Parse(fmt.Sprint(rapid.IntRange(0, 59).Draw(t, "minute"), " ",
			rapid.SampledFrom([]int{0, 1, 2, 3, 23}).Draw(t, "hour"), " * * *"), zone)
		require.NoError(t, err)
		year := rapid.IntRange(2027, 2050).Draw(t, "year")
		for i, slot := range s.Upcoming(time.Date(year, 1, 1, 0, 0, -1, 0, s.Zone), 365) {
			require.Equal(t, i+1, slot.YearDay(), slot)
		}
	})
}

func TestAnyWordsGiveAScheduleOrAFault(t *testing.T) {
	words := strings.Fields("every at from to and , - * */0 0 7 15 99 9:30 5pm noon half hour " +
		"minutes mon friday 1st 31st feb or on the weekdays é night a.m. midnight hourly between")
	rapid.Check(t, func(t *rapid.T) {
		s, err := Parse(strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 1, 7).Draw(t, "words"), " "), "")
		if err != nil {
			require.Equal(t, fault.Invalid, fault.CodeOf(err))
			return
		}
		slots := s.Upcoming(time.Unix(1.8e9, 0), 2)
		require.GreaterOrEqual(t, slots[1].Sub(slots[0]), minInterval*time.Minute)
	})
}
