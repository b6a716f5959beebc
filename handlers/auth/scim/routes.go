package scim

import (
	"errors"
	"net/http"

	scimerrors "github.com/elimity-com/scim/errors"
	"github.com/labstack/echo/v4"

	"openbot/handlers"
)

// Routes registers the group. The library routes within it.
func (s Server) Routes(r *handlers.Router) {
	rule := r.Guarded("SCIM token", s.guard).Limit(256_000)
	rule.GET(Path, s.serve)
	rule.GET(Path+"/*", s.serve)
	rule.POST(Path+"/*", s.serve)
	rule.PUT(Path+"/*", s.serve)
	rule.PATCH(Path+"/*", s.serve)
	rule.DELETE(Path+"/*", s.serve)
}

func failureOf(c echo.Context, err error) scimerrors.ScimError {
	failure, isSCIM := errors.AsType[scimerrors.ScimError](err)
	if isSCIM {
		return failure
	}
	failure.Status, failure.Detail = handlers.Explain(c, err)
	switch {
	case failure.Status == http.StatusConflict:
		failure.ScimType = scimerrors.ScimTypeUniqueness
	case failure.Status == http.StatusBadRequest && c.QueryParam("filter") != "":
		failure.ScimType = scimerrors.ScimTypeInvalidFilter
	case failure.Status == http.StatusBadRequest:
		failure.ScimType = scimerrors.ScimTypeInvalidValue
	}
	return failure
}

func badRequest(kind scimerrors.ScimType, detail string) error {
	return scimerrors.ScimError{Status: http.StatusBadRequest, ScimType: kind, Detail: detail}
}

// guard checks the token, and gives errors SCIM's shape.
func (s Server) guard(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		err := s.Tokens.CheckSCIM(c.Request())
		if err == nil {
			err = next(c)
		}
		if err == nil || c.Response().Committed {
			return err
		}
		failure := failureOf(c, err)
		c.Response().Header().Set("Content-Type", "application/scim+json")
		return c.JSON(failure.Status, failure)
	}
}
