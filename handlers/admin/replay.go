package admin

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

const maxReplaySteps = 2000

// Replay steps through a turn's actions beside pictures of the page.
type Replay struct {
	Store *db.Store
	Log   *audit.Log
}

// Routes registers the group.
func (h Replay) Routes(r *handlers.Router) {
	r.AnyRole.GET("/runs/:id/replay", h.show)
	r.SignedIn.GET("/audit/pictures/:id", h.picture)
}

func (h Replay) show(c echo.Context) error {
	turn, err := h.Store.AuditTurnGet(ctx(c), db.AuditTurnGetParams{ID: c.Param("id"), Viewer: person(c).ID})
	if err != nil {
		return err
	}
	step, err := handlers.WholeNumber(c.QueryParams(), "step", 1, 1)
	if err != nil {
		return err
	}
	// The times only narrow the search, so they allow for clocks that differ.
	filter := audit.Filter{
		Threads: []string{turn.Turn.ThreadID}, Turn: turn.Turn.ID, From: turn.Turn.CreatedAt.Add(-time.Hour),
	}
	if turn.Turn.EndedAt != nil {
		filter.To = turn.Turn.EndedAt.Add(time.Hour)
	}
	found, err := h.Log.List(ctx(c), audit.Query{Filter: filter, Limit: maxReplaySteps, TimeBudget: time.Minute})
	if err != nil {
		return err
	}
	// A failure is shown within the step that failed.
	steps := slices.DeleteFunc(found.Events, audit.Event.IsEnding)
	slices.Reverse(steps)
	replay := pages.Replay{Turn: turn, Steps: steps, Step: int(min(step, int64(len(steps)))), Cut: found.Next != 0}

	var pictures []int64
	for _, e := range steps {
		if picture := e.Followed(audit.PictureTaken); picture != nil && (picture.ActorID == person(c).ID ||
			views.IsAdmin(ctx(c))) {
			pictures = append(pictures, picture.ID)
		}
	}
	if replay.Pictures, err = h.Store.AuditPicturesKept(ctx(c), pictures); err != nil {
		return err
	}
	frame := views.Page{Title: "Replay", Scripts: []string{"replay.js"}}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.ReplayPage(replay))
}

func (h Replay) picture(c echo.Context) error {
	id, err := strconv.ParseInt(c.Param("id"), 10, 64)
	if err != nil {
		return echo.ErrNotFound
	}
	jpeg, err := h.Log.Picture(ctx(c), person(c), id)
	if err != nil {
		return err
	}
	return c.Blob(http.StatusOK, "image/jpeg", jpeg)
}
