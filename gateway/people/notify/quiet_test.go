package notify

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
)

func TestQuietHoursFollowTheClockOnThePersonsWall(t *testing.T) {
	for _, c := range []struct{ from, until, zone, now, left string }{
		{"22:00", "07:00", "Europe/Paris", "2026-01-10T20:59:59Z", "0s"},
		{"22:00", "07:00", "Europe/Paris", "2026-01-10T21:00:00Z", "9h"},
		{"22:00", "07:00", "Europe/Paris", "2026-01-11T06:00:00Z", "0s"},
		{"22:00", "07:00", "Europe/Paris", "2026-03-28T21:00:00Z", "8h"},
		{"22:00", "07:00", "Europe/Paris", "2026-10-24T20:00:00Z", "10h"},
		{"22:00", "02:30", "Europe/Paris", "2026-03-28T21:00:00Z", "4h"},
		{"12:00", "13:00", "Asia/Kathmandu", "2026-01-10T06:45:30Z", "29m30s"},
		{"12:00", "13:00", "", "2026-01-10T12:30:00Z", "30m"},
		{"", "", "", "2026-01-10T00:00:00Z", "0s"},
	} {
		now, err := time.Parse(time.RFC3339, c.now)
		require.NoError(t, err)
		left, err := time.ParseDuration(c.left)
		require.NoError(t, err)
		assert.Equal(t, left, quietFor(db.NotificationChoice{QuietFrom: c.from, QuietUntil: c.until}, c.zone, now), c)
	}
}

func TestQuietHoursNeedTwoDifferentTimesOfDay(t *testing.T) {
	for _, ends := range [][2]string{{"22:00", ""}, {"7:00", "09:00"}, {"24:00", "07:00"}, {"07:00", "07:00"}} {
		assert.Error(t, checkQuietHours(db.NotificationChoice{QuietFrom: ends[0], QuietUntil: ends[1]}), ends)
	}
}
