package handlers

import (
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/fault"
	"openbot/gateway/pause"
)

// ReadPause reads a pause from the given fields, the query and the form. An empty scope
// means everything, so a misspelt field is refused and not passed over.
func ReadPause(c echo.Context, fields map[string]string) (scope pause.Scope, reason string, err error) {
	for _, values := range []url.Values{c.QueryParams(), c.Request().PostForm} {
		for name := range values {
			fields[name] = values.Get(name)
		}
	}
	for name := range fields {
		if !slices.Contains([]string{"bot", "person", "reason"}, name) {
			return scope, "", fault.New(fault.Invalid, "A pause takes bot, person and reason, not %.40q.", name)
		}
	}
	return pause.Scope{Coworker: fields["bot"], Person: fields["person"]}, fields["reason"], nil
}
