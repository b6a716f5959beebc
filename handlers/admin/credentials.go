package admin

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/vault"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

// Credentials serves the deployment's own secrets, which can be written and never read.
type Credentials struct {
	Vault  *vault.Vault
	Models *builtin.Models
}

// Routes registers the group.
func (h Credentials) Routes(r *handlers.Router) {
	r.Auditor.GET("/admin/credentials", h.show)
	r.Admin.POST("/admin/credentials", h.create)
	r.Admin.POST("/admin/credentials/:id/rotate", h.rotate)
	r.Admin.POST("/admin/credentials/:id/revoke", h.revoke)
}

func (h Credentials) show(c echo.Context) error {
	list, err := h.Vault.List(ctx(c), "")
	if err != nil {
		return err
	}
	page := views.Page{Title: "Credentials", Narrow: true}
	return handlers.RenderPage(c, http.StatusOK, page, pages.Credentials(list))
}

func (h Credentials) create(c echo.Context) error {
	in := vault.Draft{
		Kind: c.FormValue("kind"), Provider: c.FormValue("provider"), KeyID: c.FormValue("keyId"),
		Values: vault.One(c.FormValue("plaintext")),
	}
	if err := h.Models.CheckCredential(in); err != nil {
		return err
	}
	if _, err := h.Vault.CreateByHand(ctx(c), person(c).ID, in); err != nil {
		return err
	}
	return handlers.Redirect(c, "/admin/credentials", "The credential is stored.")
}

func (h Credentials) rotate(c echo.Context) error {
	secret := vault.One(c.FormValue("plaintext"))
	if _, err := h.Vault.Rotate(ctx(c), person(c).ID, "", c.Param("id"), secret); err != nil {
		return err
	}
	return handlers.Redirect(c, "/admin/credentials", "The secret is replaced. The old one is no longer used.")
}

func (h Credentials) revoke(c echo.Context) error {
	if err := h.Vault.Revoke(ctx(c), person(c).ID, "", c.Param("id")); err != nil {
		return err
	}
	return handlers.Done(c, "/admin/credentials", "The credential is revoked and its secret erased.")
}
