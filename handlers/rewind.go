package handlers

import (
	"github.com/labstack/echo/v4"

	"openbot/gateway/base/calls"
	"openbot/gateway/desktop"
	"openbot/gateway/desktop/checkpoints"
)

// Rewinder serves the changes of the route's :run, if that is one of the person's turns.
type Rewinder struct {
	Callers
	Rewinds *desktop.Rewinds
}

// Checkpoint returns what the turn changed.
func (h Rewinder) Checkpoint(c echo.Context) (checkpoints.Checkpoint, error) {
	return h.Rewinds.Get(ctx(c), person(c).ID, c.Param("run"))
}

// Diff returns how the turn changed a file, less any stored secret.
func (h Rewinder) Diff(c echo.Context, path string) (checkpoints.Diff, error) {
	diff, err := h.Rewinds.Diff(ctx(c), person(c).ID, c.Param("run"), path)
	diff.Text = h.Vault.For(person(c).ID).Scrub(diff.Text)
	return diff, err
}

// Restore puts the turn's files back, provided that the person may still use its coworker.
func (h Rewinder) Restore(c echo.Context, request checkpoints.Request) (checkpoints.Outcome, error) {
	checkpoint, err := h.Checkpoint(c)
	if err != nil {
		return checkpoints.Outcome{}, err
	}
	coworker, err := h.Roster.Get(ctx(c), person(c).ID, checkpoint.CoworkerID)
	if err != nil {
		return checkpoints.Outcome{}, err
	}
	return h.Rewinds.Restore(ctx(c), calls.Caller{Coworker: coworker, Person: person(c)}, checkpoint, request)
}
