package admin

import (
	"slices"
	"strconv"

	"openbot/db"
	"openbot/gateway/audit"
)

// Replay is a turn, open at one of its steps.
type Replay struct {
	Turn  db.AuditTurnGetRow
	Steps []audit.Event
	// Step counts from 1. Cut says that the turn had earlier steps than these.
	Step int
	Cut  bool
	// Pictures are the ids of those that are still kept.
	Pictures []int64
}

func (r Replay) at(step int) string { return "?step=" + strconv.Itoa(step) }

// pictureOf returns the id of a step's picture, or 0.
func (r Replay) pictureOf(step int) int64 {
	if picture := r.Steps[step-1].Followed(audit.PictureTaken); picture != nil &&
		slices.Contains(r.Pictures, picture.ID) {
		return picture.ID
	}
	return 0
}

// pictured returns the latest step so far that has a picture, or 0.
func (r Replay) pictured() int {
	step := r.Step
	for step > 0 && r.pictureOf(step) == 0 {
		step--
	}
	return step
}
