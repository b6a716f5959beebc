package chat

import (
	"context"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/turns"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/chat"
)

// Approval serves the page of one approval, to which a notification leads.
type Approval struct {
	Store     *db.Store
	Approvals *approvals.Service
	Turns     *turns.Service
	Intake    handlers.Intake
}

// Routes registers the group.
func (h Approval) Routes(r *handlers.Router) {
	r.SignedIn.GET("/approvals/:id", h.show)
	r.SignedIn.GET("/approvals/:id/live", h.live)
	r.SignedIn.POST("/approvals/:id/again", h.Intake.Before(h.takeUp))
}

func (h Approval) show(c echo.Context) error {
	approval, err := h.Approvals.Get(ctx(c), person(c), c.Param("id"))
	if err != nil {
		return err
	}
	frame := views.Page{Title: approval.Coworker.Name, Narrow: true, Live: "/approvals/" + approval.ID + "/live"}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.ApprovalPage(approval))
}

func (h Approval) live(c echo.Context) error {
	approval, err := h.Approvals.Get(ctx(c), person(c), c.Param("id"))
	if err != nil {
		return err
	}
	changes, cancel := h.Store.Subscribe(approvals.Topic)
	defer cancel()
	return handlers.ServeRedrawn(c, changes, func(ctx context.Context) (templ.Component, error) {
		now, err := h.Approvals.Get(ctx, views.Viewer(ctx), approval.ID)
		return pages.ApprovalUpdate(now), err
	})
}

func (h Approval) takeUp(c echo.Context) error {
	approval, err := h.Approvals.Get(ctx(c), person(c), c.Param("id"))
	if err != nil {
		return err
	}
	err = h.Approvals.TakeUp(ctx(c), person(c), approval, func() error {
		message := turns.Message{Text: agui.TakeUpAgain, CoworkerID: approval.CoworkerID}
		_, err := h.Turns.Send(ctx(c), person(c).ID, approval.ChannelID, message)
		return err
	})
	if err != nil {
		return err
	}
	return handlers.Redirect(c, "/channel/"+approval.ChannelID, "")
}
