package chat

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/chat"
)

// Inbox serves what waits for a person, their answers, and how they are told of it.
type Inbox struct {
	Gateway   *gateway.Gateway
	Store     *db.Store
	Approvals *approvals.Service
	Webhooks  *approvals.Webhooks
}

// Routes registers the group.
func (h Inbox) Routes(r *handlers.Router) {
	r.SignedIn.GET("/inbox", func(c echo.Context) error { return h.show(c, http.StatusOK, pages.Webhook{}) })
	r.SignedIn.GET("/inbox/live", h.live)
	r.SignedIn.POST("/inbox/webhook", h.setWebhook)
	r.SignedIn.POST("/inbox/webhook/remove", h.removeWebhook)
	r.SignedIn.POST("/approvals/:id", h.answer)
	r.SignedIn.GET("/approvals/:id/picture", h.picture)
	r.AddToShell(handlers.ShellPart{Fill: h.count, Changes: h.changes})
}

func (h Inbox) count(ctx context.Context, shell *views.Shell) (err error) {
	shell.Inbox, err = h.Approvals.InboxIDs(ctx, shell.Person)
	return err
}

func (h Inbox) changes(ctx context.Context) handlers.Signals {
	return handlers.Signals{handlers.Subscribe(ctx, h.Store, approvals.InboxTopics(views.Viewer(ctx))...)}
}

func (h Inbox) show(c echo.Context, status int, hook pages.Webhook) error {
	waiting, err := h.Approvals.Inbox(ctx(c), person(c))
	if err != nil {
		return err
	}
	if hook.Host, err = h.Webhooks.Host(ctx(c), person(c)); err != nil {
		return err
	}
	frame := views.Page{Title: "Inbox", Narrow: true, Live: "/inbox/live", Scripts: []string{"inbox.js"}}
	return handlers.RenderPage(c, status, frame, pages.Inbox(waiting, hook))
}

func (h Inbox) live(c echo.Context) error {
	changes, cancel := h.Store.Subscribe(approvals.InboxTopics(person(c))...)
	defer cancel()
	return handlers.ServeRedrawn(c, changes, func(ctx context.Context) (templ.Component, error) {
		waiting, err := h.Approvals.Inbox(ctx, views.Viewer(ctx))
		return pages.InboxUpdate(waiting), err
	})
}

func (h Inbox) setWebhook(c echo.Context) error {
	secret, err := h.Webhooks.Set(ctx(c), person(c), c.FormValue("url"))
	if err != nil {
		status, problem := handlers.Explain(c, err)
		return h.show(c, status, pages.Webhook{Typed: c.FormValue("url"), Problem: problem})
	}
	return h.show(c, http.StatusOK, pages.Webhook{Secret: secret})
}

func (h Inbox) removeWebhook(c echo.Context) error {
	if err := h.Webhooks.Remove(ctx(c), person(c)); err != nil {
		return err
	}
	return handlers.Redirect(c, "/inbox", "The webhook is removed.")
}

func (h Inbox) picture(c echo.Context) error {
	jpeg, err := h.Approvals.Picture(ctx(c), person(c), c.Param("id"))
	if err != nil {
		return err
	}
	return c.Blob(http.StatusOK, "image/jpeg", jpeg)
}

func (h Inbox) answer(c echo.Context) error {
	in := approvals.Answer{Note: handlers.FormText(c.FormValue("note")), Secret: c.FormValue("secret")}
	decision, forTurn := strings.CutSuffix(c.FormValue("decision"), " for the turn")
	in.Scope = approvals.Scope(c.FormValue("scope"))
	in.Most, _ = strconv.Atoi(c.FormValue("most")) // Answer refuses 0 where a number is needed.
	if forTurn {
		in.Scope = approvals.ForTurn
	}
	approval, err := h.Approvals.Get(ctx(c), person(c), c.Param("id"))
	if questions := pages.Questions(approval.Schema); len(questions) > 0 && decision == approvals.Approved {
		in.Note, err = answersTo(c, questions)
	}
	if err != nil {
		return err
	}
	if in, err = in.Deciding(decision); err != nil {
		return err
	}
	if approval, err = h.Gateway.Answer(ctx(c), person(c), c.Param("id"), in); err != nil {
		return err
	}
	if result, ok := calls.ResultOf(approval.Approval); ok && result.Status != calls.Done &&
		result.Status != calls.Pending {
		return fault.New(fault.Conflict, "Your answer was taken, but the action did not succeed. %s",
			calls.ForPeople(result.Reason))
	}
	if c.FormValue("from") == "channel" {
		return handlers.Done(c, "/channel/"+approval.ChannelID, "")
	}
	return handlers.Done(c, "/inbox", "Your answer is on its way to "+approval.Coworker.Name+".")
}

// answersTo gathers a form's answers into the JSON that an interrupt asked for.
func answersTo(c echo.Context, questions []pages.Question) (string, error) {
	fields := map[string]any{}
	var whole any = fields
	for _, q := range questions {
		value, err := q.Parse(c.FormValue(q.Field()))
		switch {
		case err != nil:
			return "", fault.New(fault.Invalid, "%v.", err)
		case q.Name == "":
			whole = value
		case value != nil:
			fields[q.Name] = value
		}
	}
	if text, ok := whole.(string); ok {
		return text, nil
	}
	encoded, err := json.Marshal(whole)
	return string(encoded), err
}
