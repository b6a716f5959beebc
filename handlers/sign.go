package handlers

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/fault"
	"openbot/handlers/auth"
	"openbot/views"
)

// sign serves the sign-in page, signing in by link, and signing out.
type sign struct{ sessions *auth.Sessions }

func (h sign) Routes(r *Router) {
	r.Public.GET("/sign", h.in)
	r.Public.POST("/sign", h.in)
	r.AnyRole.POST("/sign/out", h.out)
}

func (h sign) in(c echo.Context) error {
	var refused error
	// The form takes a whole link as well as its token.
	if link := strings.TrimSpace(c.FormValue("token")); link != "" {
		if err := h.sessions.Throttle(c.Request()); err != nil {
			return signPage(c, err)
		}
		_, err := h.sessions.SignIn(c.Response(), c.Request(), link[strings.LastIndex(link, "=")+1:])
		switch {
		case err == nil:
			return Redirect(c, nextPath(c), "")
		case fault.CodeOf(err) != fault.Unauthorized:
			return err
		case h.sessions.HasProviders():
			refused = fault.New(fault.Unauthorized,
				"That link no longer works: people now sign in through an identity provider.")
		default:
			refused = fault.New(fault.Unauthorized,
				"That link has expired, was signed out, or belongs to another server.")
		}
	}
	if _, err := h.sessions.Identify(c.Request()); err == nil {
		return Redirect(c, nextPath(c), "")
	}
	return signPage(c, refused)
}

func (h sign) out(c echo.Context) error {
	if err := h.sessions.SignOut(c.Response(), c.Request()); err != nil {
		return err
	}
	return Redirect(c, "/sign", "")
}

// signPage shows the ways in and, if there is one, why the last attempt failed.
func signPage(c echo.Context, problem error) error {
	config := routerOf(c).config
	status := http.StatusOK
	form := views.SignIn{Product: config.Product, Next: nextPath(c), Email: c.FormValue("email")}
	if problem != nil {
		status, form.Problem = Explain(c, problem)
	}
	if config.Sessions.HasProviders() {
		form.ByEmail = len(config.Providers.Registered()) > 0
		for _, provider := range config.Providers.Configured {
			form.Ways = append(form.Ways, views.Link{Title: provider.Title, Path: beginPath(c, provider.ID, "")})
		}
	}
	return RenderPage(c, status, views.Page{Title: "Sign in"}, views.Sign(form))
}

// signPath is where a stranger is sent. After signing in through a provider they come back,
// and by any way to a client's request for consent.
func signPath(c echo.Context) string {
	r := c.Request()
	comesBack := r.URL.Path == auth.AuthorizePath || r.URL.Path != "/" && HasProviders(c)
	if r.Method == http.MethodGet && comesBack {
		return "/sign?" + url.Values{"next": {r.URL.RequestURI()}}.Encode()
	}
	return "/sign"
}

func beginPath(c echo.Context, provider, email string) string {
	return "/sign/with/" + provider + "?" + url.Values{"next": {nextPath(c)}, "email": {email}}.Encode()
}

// nextPath is the page to go to after signing in, which is always one of this site's.
func nextPath(c echo.Context) string {
	next := c.FormValue("next")
	_, err := url.Parse(next)
	local := strings.HasPrefix(next, "/") && !strings.HasPrefix(next, "//") && !strings.Contains(next, `\`)
	if err != nil || len(next) > 2000 || !local {
		return "/"
	}
	return next
}
