package handlers

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/fault"
	"openbot/gateway/people/directory"
	"openbot/handlers/auth"
	"openbot/handlers/auth/idp"
	"openbot/views"
)

// SignIn serves the steps of signing in through an identity provider, or by a link from the server's shell.
type SignIn struct {
	Sessions  *auth.Sessions
	Providers *idp.Providers
	Tokens    auth.Tokens
}

// Routes registers the group.
func (h SignIn) Routes(r *Router) {
	r.Public.POST("/sign/email", h.step(h.choose))
	r.Public.GET("/sign/with/:provider", h.step(h.begin))
	r.Public.CrossSite().Limit(1_000_000).POST("/api/auth/callback/:provider", h.step(h.receive))
	r.Public.GET("/api/auth/callback/:provider", h.step(h.finish))
	r.Public.GET(auth.TicketPath, h.step(h.redeem))
	r.Public.GET("/api/auth/saml/:provider/metadata", h.metadata)
}

// step limits the rate of a step, and shows its failure on the sign-in page.
func (h SignIn) step(handle echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		err := h.Sessions.Throttle(c.Request())
		if err == nil {
			err = handle(c)
		}
		if err != nil {
			return signPage(c, err)
		}
		return nil
	}
}

// choose answers with a page that moves on by itself: form-action would stop a redirect to the provider.
func (h SignIn) choose(c echo.Context) error {
	email, err := directory.Email(c.FormValue("email"))
	if err != nil {
		return err
	}
	provider := h.Providers.ForDomain(directory.DomainOf(email))
	if provider == "" {
		return fault.New(fault.NotFound, "No identity provider is registered for %s.", directory.DomainOf(email))
	}
	path := beginPath(c, provider, email)
	c.Response().Header().Set("Refresh", "0; url="+path)
	return RenderPage(c, http.StatusOK, views.Page{Title: "Sign in"}, views.SignOnward(directory.DomainOf(email), path))
}

func (h SignIn) begin(c echo.Context) error {
	browser := h.Sessions.MarkBrowser(c.Response(), c.Request())
	address, err := h.Providers.Begin(ctx(c), c.Param("provider"), browser, nextPath(c), c.QueryParam("email"))
	if err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, address)
}

func (h SignIn) receive(c echo.Context) error {
	if err := c.Request().ParseForm(); err != nil {
		return unreadable(err, "The provider's answer could not be read")
	}
	path, err := h.Providers.Receive(ctx(c), c.Param("provider"), c.Request().PostForm)
	if err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, path)
}

func (h SignIn) finish(c echo.Context) error {
	browser := h.Sessions.MarkBrowser(c.Response(), c.Request())
	who, next, err := h.Providers.Finish(ctx(c), c.Param("provider"), browser, c.QueryParams())
	if other, ok := errors.AsType[idp.OtherAccount](err); ok {
		address, err := h.Providers.Restart(ctx(c), c.Param("provider"), browser, other.Next)
		if err != nil {
			return err
		}
		return c.Redirect(http.StatusSeeOther, address)
	}
	if err != nil {
		return err
	}
	return h.enter(c, who.ID, c.Param("provider"), next)
}

func (h SignIn) redeem(c echo.Context) error {
	id, err := h.Tokens.Redeem(ctx(c), c.QueryParam("token"))
	if err == nil {
		_, err = h.Providers.Directory.AdmitByLink(ctx(c), id)
	}
	if err != nil {
		return err
	}
	return h.enter(c, id, "", "/")
}

func (h SignIn) enter(c echo.Context, id, provider, next string) error {
	if _, err := h.Sessions.Start(c.Response(), c.Request(), id, provider); err != nil {
		return err
	}
	return Redirect(c, next, "")
}

func (h SignIn) metadata(c echo.Context) error {
	document, err := h.Providers.Metadata(c.Param("provider"))
	if err != nil {
		return err
	}
	return c.XMLBlob(http.StatusOK, document)
}

// RegisterProvider keeps its caller signed in: the first provider ends every link, so they get a new kind of sign-in.
func RegisterProvider(c echo.Context, draft idp.Draft) (id, token string, err error) {
	config := routerOf(c).config
	first := !config.Sessions.HasProviders() && !config.Sessions.ByAPIToken(c.Request())
	saved, err := config.Providers.Register(ctx(c), person(c), draft)
	if err == nil && first {
		token, err = config.Sessions.Start(c.Response(), c.Request(), person(c).ID, "")
	}
	return saved.ID, token, err
}

// HasProviderFor reports whether any identity provider could vouch for an address.
func HasProviderFor(c echo.Context, email string) bool {
	providers := routerOf(c).config.Providers
	return providers != nil && (len(providers.Configured) > 0 || providers.ForDomain(directory.DomainOf(email)) != "")
}
