package handlers

import (
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/vault"
	"openbot/views"
)

// Credentials serves the deployment's own secrets, which can be written and never read.
type Credentials struct{ Vault *vault.Vault }

// Routes registers the group.
func (h Credentials) Routes(r *Router) {
	r.Auditor.GET("/admin/credentials", func(c echo.Context) error { return h.show(c, http.StatusOK, views.CredentialForm{}) })
	r.Admin.POST("/admin/credentials", h.createByForm)
	r.Admin.POST("/admin/credentials/:id/rotate", h.rotateByForm)
	r.Admin.POST("/admin/credentials/:id/revoke", h.revoke)
	r.Auditor.GET("/api/admin/credentials", h.list)
	r.Admin.POST("/api/admin/credentials", h.createByAPI)
	r.Admin.POST("/api/admin/credentials/:id/rotate", h.rotateByAPI)
	r.Admin.DELETE("/api/admin/credentials/:id", h.revoke)
}

func (h Credentials) show(c echo.Context, status int, form views.CredentialForm) error {
	list, err := h.Vault.List(ctx(c), "")
	if err != nil {
		return err
	}
	return page(c, status, views.Page{Title: "Credentials", Narrow: true}, views.Credentials(list, form))
}

func (h Credentials) list(c echo.Context) error {
	list, err := h.Vault.List(ctx(c), "")
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, echo.Map{"credentials": each(list, credentialJSON)})
}

type credentialInput struct {
	Kind, Provider, KeyID, Plaintext string
	Metadata                         map[string]any
}

func (h Credentials) create(c echo.Context, in credentialInput) (db.Credential, error) {
	if !slices.Contains(views.CredentialKinds, in.Kind) {
		return db.Credential{}, fault.New(fault.Invalid, "A credential's kind is one of: %s.", strings.Join(views.CredentialKinds, ", "))
	}
	return h.Vault.Create(ctx(c), person(c).ID, vault.Draft{
		Kind: in.Kind, Provider: strings.TrimSpace(in.Provider), KeyID: strings.TrimSpace(in.KeyID), Metadata: in.Metadata, Values: vault.One(in.Plaintext),
	})
}

func (h Credentials) createByForm(c echo.Context) error {
	in := credentialInput{Kind: c.FormValue("kind"), Provider: c.FormValue("provider"), KeyID: c.FormValue("keyId"), Plaintext: c.FormValue("plaintext")}
	if _, err := h.create(c, in); err != nil {
		status, problem := explain(c, err)
		return h.show(c, status, views.CredentialForm{Kind: in.Kind, Provider: in.Provider, KeyID: in.KeyID, Problem: problem})
	}
	return redirect(c, "/admin/credentials", "The credential is stored.")
}

func (h Credentials) createByAPI(c echo.Context) error {
	var in credentialInput
	if err := readJSON(c, &in); err != nil {
		return err
	}
	created, err := h.create(c, in)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, credentialJSON(created))
}

func (h Credentials) rotateByForm(c echo.Context) error {
	if _, err := h.Vault.Rotate(ctx(c), person(c).ID, "", c.Param("id"), vault.One(c.FormValue("plaintext"))); err != nil {
		return err
	}
	return redirect(c, "/admin/credentials", "The secret is replaced. The old one is no longer used.")
}

func (h Credentials) rotateByAPI(c echo.Context) error {
	var in credentialInput
	if err := readJSON(c, &in); err != nil {
		return err
	}
	rotated, err := h.Vault.Rotate(ctx(c), person(c).ID, "", c.Param("id"), vault.One(in.Plaintext))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, credentialJSON(rotated))
}

func (h Credentials) revoke(c echo.Context) error {
	if err := h.Vault.Revoke(ctx(c), person(c).ID, "", c.Param("id")); err != nil {
		return err
	}
	return done(c, "/admin/credentials", "The credential is revoked and its secret erased.")
}

func credentialJSON(c db.Credential) echo.Map {
	return echo.Map{
		"id": c.ID, "kind": c.Kind, "provider": c.Provider, "keyId": c.KeyID, "metadata": c.Metadata,
		"createdAt": c.CreatedAt, "rotatedAt": c.RotatedAt, "revokedAt": c.RevokedAt,
	}
}
