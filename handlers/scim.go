package handlers

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"openbot/handlers/auth"
	"openbot/handlers/auth/scim"
)

// SCIM serves a company's directory, which has a token of its own.
type SCIM struct {
	Users  scim.Users
	Tokens auth.Tokens
}

// Routes registers the group.
func (h SCIM) Routes(r *Router) {
	rule, users := r.Guarded("SCIM token", h.guard).Limit(256_000), scim.Path+"/Users"
	rule.GET(users, scimAnswer(http.StatusOK, h.list))
	rule.POST(users, scimAnswer(http.StatusCreated, h.put))
	rule.GET(users+"/:person", scimAnswer(http.StatusOK, func(c echo.Context) (scim.Resource, error) { return h.Users.Get(ctx(c), c.Param("person")) }))
	rule.PUT(users+"/:person", scimAnswer(http.StatusOK, h.put))
	rule.PATCH(users+"/:person", scimAnswer(http.StatusOK, h.patch))
	rule.DELETE(users+"/:person", h.delete)
	// Okta and Entra ask for groups when they test a connection.
	rule.GET(scim.Path+"/Groups", func(c echo.Context) error { return scimJSON(c, http.StatusOK, scim.ListOf([]scim.Resource{}, 0, 1)) })
	for name, description := range scim.Descriptions() {
		rule.GET(scim.Path+"/"+name, func(c echo.Context) error { return scimJSON(c, http.StatusOK, description) })
	}
}

// guard checks the token, and gives errors SCIM's shape.
func (h SCIM) guard(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		err := h.Tokens.CheckSCIM(c.Request())
		if err == nil {
			err = next(c)
		}
		if err == nil {
			return nil
		}
		status, detail := Explain(c, err)
		kind := map[int]string{http.StatusBadRequest: "invalidValue", http.StatusConflict: "uniqueness"}[status]
		if status == http.StatusBadRequest && c.QueryParam("filter") != "" {
			kind = "invalidFilter"
		}
		return scimJSON(c, status, scim.Failure(status, kind, detail))
	}
}

func (h SCIM) list(c echo.Context) (scim.Resource, error) {
	start, _ := strconv.Atoi(c.QueryParam("startIndex"))
	count, err := strconv.Atoi(c.QueryParam("count"))
	if err != nil {
		count = scim.MaxPage
	}
	return h.Users.List(ctx(c), c.QueryParam("filter"), start, count)
}

func (h SCIM) put(c echo.Context) (scim.Resource, error) {
	sent := scim.Resource{}
	if err := ReadJSON(c, &sent); err != nil {
		return nil, err
	}
	if c.Request().Method == http.MethodPost {
		return h.Users.Create(ctx(c), sent)
	}
	return h.Users.Replace(ctx(c), c.Param("person"), sent)
}

func (h SCIM) patch(c echo.Context) (scim.Resource, error) {
	var sent struct{ Operations []scim.Operation }
	if err := ReadJSON(c, &sent); err != nil {
		return nil, err
	}
	return h.Users.Patch(ctx(c), c.Param("person"), sent.Operations)
}

func (h SCIM) delete(c echo.Context) error {
	if err := h.Users.Delete(ctx(c), c.Param("person")); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func scimAnswer(status int, handle func(echo.Context) (scim.Resource, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		resource, err := handle(c)
		if err != nil {
			return err
		}
		return scimJSON(c, status, resource)
	}
}

func scimJSON(c echo.Context, status int, resource scim.Resource) error {
	c.Response().Header().Set("Content-Type", "application/scim+json")
	return c.JSON(status, resource)
}
