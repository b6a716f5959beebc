package notify

import (
	"time"

	"openbot/db"
	"openbot/gateway/base/fault"
)

const timeOfDay = "15:04"

func checkQuietHours(choice db.NotificationChoice) error {
	if choice.QuietFrom == "" && choice.QuietUntil == "" {
		return nil
	}
	for _, text := range []string{choice.QuietFrom, choice.QuietUntil} {
		if at, err := time.Parse(timeOfDay, text); err != nil || at.Format(timeOfDay) != text {
			return fault.Field("quietUntil", "Give both ends of the quiet hours, such as 22:00 and 07:00, or neither.")
		}
	}
	if choice.QuietFrom == choice.QuietUntil {
		return fault.Field("quietUntil", "The quiet hours begin and end at the same time.")
	}
	return nil
}

// quietFor returns how much of a person's quiet hours is left. It steps through the minutes, so that it
// follows the clock on the wall when that is put forward or back.
func quietFor(choice db.NotificationChoice, zone string, now time.Time) time.Duration {
	location, err := time.LoadLocation(zone)
	if err != nil {
		location = time.UTC
	}
	end := now.In(location)
	for isQuiet(choice, end.Format(timeOfDay)) {
		end = end.Truncate(time.Minute).Add(time.Minute)
	}
	return end.Sub(now)
}

func isQuiet(choice db.NotificationChoice, clock string) bool {
	if choice.QuietFrom <= choice.QuietUntil {
		return choice.QuietFrom <= clock && clock < choice.QuietUntil
	}
	return choice.QuietFrom <= clock || clock < choice.QuietUntil
}
