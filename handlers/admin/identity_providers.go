package admin

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/people/directory"
	"openbot/handlers"
	"openbot/handlers/auth/idp"
	"openbot/handlers/auth/scim"
	"openbot/views"
	pages "openbot/views/admin"
)

const providersPath = "/admin/identity-providers"

// IdentityProviders serves the administrators' side of sign-in: providers, and SCIM's token.
type IdentityProviders struct{ handlers.SignIn }

// Routes registers the group.
func (h IdentityProviders) Routes(r *handlers.Router) {
	r.Auditor.GET(providersPath, func(c echo.Context) error { return h.show(c, http.StatusOK, pages.ProvidersPage{}) })
	r.Admin.POST(providersPath, h.register)
	r.Admin.POST(providersPath+"/:provider/remove", h.remove)
	r.Admin.POST("/admin/scim-token", h.issueToken)
	r.Admin.POST("/admin/scim-token/revoke", h.revokeToken)
}

func (h IdentityProviders) show(c echo.Context, status int, p pages.ProvidersPage) error {
	if token, err := h.Tokens.Store.ScimTokenGet(ctx(c)); err == nil {
		p.SCIMSince = &token.CreatedAt
	} else if !db.Missing(err) {
		return err
	}
	for _, provider := range h.Providers.Configured {
		p.Providers = append(p.Providers, provider.IdentityProvider)
	}
	p.Providers = append(p.Providers, h.Providers.Registered()...)
	p.CallbackURL = h.Providers.CallbackURL
	p.MetadataURL = h.Providers.MetadataURL
	p.SCIMURL = h.Providers.PublicURL + scim.Path
	p.SAML = c.FormValue("protocol") == idp.SAML
	p.Single = person(c).Email == directory.Placeholder
	frame := views.Page{Title: "Identity providers", Narrow: true}
	return handlers.RenderPage(c, status, frame, pages.IdentityProviders(p))
}

func (h IdentityProviders) register(c echo.Context) error {
	id, _, err := handlers.RegisterProvider(c, idp.Draft{
		ProviderID: c.FormValue("providerId"), Domain: c.FormValue("domain"), AdminEmail: c.FormValue("adminEmail"),
		Metadata: c.FormValue("metadata"),
		Issuer:   c.FormValue("issuer"), ClientID: c.FormValue("clientId"), ClientSecret: c.FormValue("clientSecret"),
	})
	if err == nil {
		return handlers.Redirect(c, providersPath, id+" is registered. Try it in a private window before you sign out.")
	}
	status, problem := handlers.Explain(c, err)
	p := pages.ProvidersPage{Form: c.Request().PostForm, Problem: problem}
	p.AllowHost = handlers.AllowableHost(err)
	return h.show(c, status, p)
}

func (h IdentityProviders) remove(c echo.Context) error {
	if err := h.Providers.Remove(ctx(c), person(c).ID, c.Param("provider")); err != nil {
		return err
	}
	return handlers.Done(c, providersPath, "The provider is removed, and those who came through it are signed out.")
}

func (h IdentityProviders) issueToken(c echo.Context) error {
	token, err := h.Tokens.IssueSCIM(ctx(c), person(c).ID)
	if err != nil {
		return err
	}
	return h.show(c, http.StatusOK, pages.ProvidersPage{SCIMToken: token})
}

func (h IdentityProviders) revokeToken(c echo.Context) error {
	if err := h.Tokens.RevokeSCIM(ctx(c), person(c).ID); err != nil {
		return err
	}
	return handlers.Done(c, providersPath, "SCIM is off.")
}
