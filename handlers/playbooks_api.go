package handlers

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/tools/playbooks"
)

func (h Playbooks) apiRoutes(r *Router) {
	r.SignedIn.GET("/api/playbooks", func(c echo.Context) error {
		list, err := h.Playbooks.List(ctx(c), person(c).ID)
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, echo.Map{"playbooks": listed(list)})
	})
	r.SignedIn.GET("/api/runs/:run/playbook", func(c echo.Context) error {
		draft, err := h.Playbooks.FromTurn(ctx(c), person(c).ID, c.Param("run"))
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, draft)
	})
	r.SignedIn.POST("/api/playbooks", func(c echo.Context) error { return h.saveByAPI(c, "", http.StatusCreated) })
	r.SignedIn.GET("/api/playbooks/:playbook", h.one(func(c echo.Context, p playbooks.Playbook) error { return c.JSON(http.StatusOK, p) }))
	r.SignedIn.PUT("/api/playbooks/:playbook", h.one(func(c echo.Context, p playbooks.Playbook) error { return h.saveByAPI(c, p.ID, http.StatusOK) }))
	r.SignedIn.DELETE("/api/playbooks/:playbook", h.one(h.delete))
	r.SignedIn.POST("/api/playbooks/:playbook/run", h.one(h.runByAPI))
	r.SignedIn.GET("/api/playbooks/:playbook/runs", h.one(h.history))
	r.SignedIn.Limit(playbooks.MaxFile).POST("/api/playbooks/:playbook/batches", h.one(h.addBatch))
	r.SignedIn.GET("/api/playbooks/:playbook/batches/:batch", h.batch(func(c echo.Context, _ playbooks.Playbook, b playbooks.Batch) error {
		return h.batchJSON(c, http.StatusOK, b)
	}))
	r.SignedIn.DELETE("/api/playbooks/:playbook/batches/:batch", h.batch(h.forgetBatch))
}

func (h Playbooks) saveByAPI(c echo.Context, id string, status int) error {
	var p playbooks.Playbook
	if err := readJSON(c, &p); err != nil {
		return err
	}
	p.ID = id
	p, err := h.Playbooks.Save(ctx(c), person(c).ID, p)
	if err != nil {
		return err
	}
	return c.JSON(status, p)
}

func (h Playbooks) runByAPI(c echo.Context, p playbooks.Playbook) error {
	var in struct{ Values map[string]string }
	if err := readJSON(c, &in); err != nil {
		return err
	}
	turn, err := h.Playbooks.Run(ctx(c), p, in.Values)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusAccepted, echo.Map{"runId": turn.ID, "channelId": turn.ChannelID})
}

func (h Playbooks) history(c echo.Context, p playbooks.Playbook) error {
	d, err := h.detail(c, p)
	if err != nil {
		return err
	}
	var next int64
	if len(d.Plays) == playbooks.PageSize {
		next = d.Plays[len(d.Plays)-1].Play.ID
	}
	return paged(c, echo.Map{"runs": each(d.Plays, func(row db.PlayListRow) echo.Map {
		play := row.Play
		return echo.Map{"id": play.ID, "runId": play.TurnID, "status": play.Status, "step": play.Begun, "reason": play.Reason, "cause": play.Cause, "createdAt": play.CreatedAt}
	})}, next)
}

// addBatch takes the file as the whole body.
func (h Playbooks) addBatch(c echo.Context, p playbooks.Playbook) error {
	b, err := h.Playbooks.AddBatch(ctx(c), p, cmp.Or(c.QueryParam("name"), "a file"), c.Request().Body)
	if err != nil {
		return err
	}
	return h.batchJSON(c, http.StatusCreated, b)
}

func (h Playbooks) batchJSON(c echo.Context, status int, b playbooks.Batch) error {
	rows, err := h.rows(c, b)
	if err != nil {
		return err
	}
	answer := echo.Map{"id": b.Batch.ID, "going": b.Batch.Going, "total": b.Total, "begun": b.Begun, "finished": b.Finished,
		"rows": each(rows, func(row db.BatchRowsRow) echo.Map {
			return echo.Map{"line": row.Line, "values": row.Inputs, "status": row.Status, "reason": row.Reason, "runId": row.TurnID}
		})}
	if len(rows) == playbooks.PageSize {
		answer["nextCursor"] = strconv.Itoa(int(rows[len(rows)-1].Line))
	}
	return c.JSON(status, answer)
}
