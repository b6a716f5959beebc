package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/egress"
	"openbot/gateway/ops/disk"
	"openbot/views"
)

var statuses = map[fault.Code]int{
	fault.Invalid:      http.StatusBadRequest,
	fault.Unauthorized: http.StatusUnauthorized,
	fault.Forbidden:    http.StatusForbidden,
	fault.NotFound:     http.StatusNotFound,
	fault.Conflict:     http.StatusConflict,
	fault.TooLarge:     http.StatusRequestEntityTooLarge,
	fault.TooMany:      http.StatusTooManyRequests,
	fault.Unavailable:  http.StatusServiceUnavailable,
}

// Failure is the JSON of an error.
type Failure struct {
	Message        string `json:"error" doc:"A sentence for a person to read."`
	OutcomeUnknown bool   `json:"outcomeUnknown,omitempty" doc:"The request may or may not have acted."`
}

var failureTitles = map[int]string{http.StatusNotFound: "Not found", http.StatusForbidden: "Not allowed"}

// Explain returns the status and the words for an error, and logs an internal one.
// A handler calls it to draw a form with its problem by itself; no error is 200 and no words.
func Explain(c echo.Context, err error) (status int, message string) {
	if err == nil {
		return http.StatusOK, ""
	}
	status, message = explain(c, err)
	noteRefusal(c, err, message)
	return status, message
}

func explain(c echo.Context, err error) (status int, message string) {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		message := fmt.Sprintf("The request is larger than the limit of %s.", views.Bytes(tooLarge.Limit))
		return http.StatusRequestEntityTooLarge, message
	}
	if status, ok := statuses[fault.CodeOf(err)]; ok {
		return status, err.Error()
	}
	if db.Missing(err) || errors.Is(err, echo.ErrNotFound) {
		return http.StatusNotFound, "There is nothing at this address. It may have been removed."
	}
	if errors.Is(err, echo.ErrMethodNotAllowed) {
		return http.StatusMethodNotAllowed, "This address does not take " + c.Request().Method + " requests."
	}
	// JSON can spell a NUL as an escape, which only PostgreSQL then objects to.
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok && (refused.Code == "22021" || refused.Code == "22P05") {
		return explain(c, errNotText)
	}
	if ctx(c).Err() == nil {
		slog.Error("request failed", "method", c.Request().Method, "route", c.Path(), "error", err)
	}
	if db.Full(err) {
		return explain(c, disk.ErrFull)
	}
	if db.Away(err) {
		return http.StatusServiceUnavailable, "The server cannot reach its database. " +
			"Try again in a moment; if it goes on, an administrator should look at the database and its disk."
	}
	return http.StatusInternalServerError, "Something went wrong on the server. " +
		"Try again; if it goes on, the server's log has the cause."
}

// fail answers with an error in the form that the caller can use: JSON, a toast, the form again or a page.
func fail(err error, c echo.Context) {
	status, message := explain(c, err)
	accept := c.Request().Header.Get("Accept")
	switch {
	case c.Response().Committed:
		return
	case isAPI(c) || strings.HasPrefix(accept, "application/json") || accept == "text/event-stream":
		if status == http.StatusUnauthorized {
			c.Response().Header().Set("WWW-Authenticate", routerOf(c).config.Sessions.Challenge(c.Request()))
		}
		err = c.JSON(status, Failure{Message: message})
	case IsHTMX(c):
		c.Response().Header().Set("HX-Reswap", "none")
		c.Response().Header().Set("HX-Push-Url", "false")
		c.Response().Header().Set("Problem-Field", url.PathEscape(fault.FieldOf(err)))
		err = RenderFragment(c, status, views.Partial("#toasts", "innerHTML", views.Toast("bad", message)))
	case status == http.StatusUnauthorized:
		err = Redirect(c, signPath(c), "")
	default:
		err = failWithPage(c, err, status, message)
	}
	if err != nil && !c.Response().Committed {
		http.Error(c.Response(), message, status)
	}
}

func failWithPage(c echo.Context, cause error, status int, message string) error {
	if returned, err := returnForm(c, status, noteRefusal(c, cause, message), AllowableHost(cause)); returned {
		return err
	}
	title := cmp.Or(failureTitles[status], "That did not work")
	if status == http.StatusNotFound && person(c).ID == "" {
		_ = identify(c) // only so that a mistyped address keeps its sidebar
	}
	return RenderPage(c, status, views.Page{Title: title}, views.Failure(title, message, formPage(c)))
}

// recoverAs, deferred, turns a panic into an internal error.
func recoverAs(err *error) {
	switch cause := recover(); cause {
	case nil:
	case http.ErrAbortHandler:
		panic(cause)
	default:
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}

// AllowableHost returns the private host that an error is about, if an administrator could allow it.
func AllowableHost(err error) string {
	if refusal, ok := errors.AsType[*egress.Refusal](err); ok && refusal.Allowable {
		return refusal.Host
	}
	return ""
}
