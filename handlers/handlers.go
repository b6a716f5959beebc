// Package handlers is the web server: the router and its access rules, errors, live connections, and signing in.
// The routes are in the packages chat, settings, admin and api. Each group of routes is a small struct that holds
// its own dependencies and registers itself under an access rule. A handler parses, calls and renders; it returns
// errors, and one place turns them into statuses.
package handlers

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/ops/idempotency"
	"openbot/gateway/people/directory"
	"openbot/handlers/auth"
	"openbot/handlers/auth/idp"
	"openbot/views"
)

// Config is what every page needs.
type Config struct {
	Sessions *auth.Sessions
	// Providers is needed if the sessions have any.
	Providers *idp.Providers
	// Product and Theme are the tenant's product name and theme.css.
	Product, Theme string
	// Draining is closed when the server begins to stop. Its live connections then end.
	Draining <-chan struct{}
	// Idempotency keeps the API's Idempotency-Keys, and the pages that answer forms.
	Idempotency *idempotency.Keys
}

// Group is a set of routes.
type Group interface{ Routes(*Router) }

// Router is the product's http.Handler. Routes can be added only through one of its rules.
type Router struct {
	Public, SignedIn, AnyRole, Auditor, Admin Rule
	// Table lists every route.
	Table []Route

	config     Config
	themeURL   string
	echo       *echo.Echo
	shellParts []ShellPart
	crossSite  []string // methods and paths
}

const defaultBodyLimit = 4_000_000

// New serves sign-in, static files and the groups.
func New(config Config, groups ...Group) *Router {
	config.Product = cmp.Or(config.Product, "OpenBot")
	r := &Router{config: config, echo: echo.New()}
	r.Public = r.rule(Public)
	r.SignedIn = r.rule(SignedIn)
	r.AnyRole = r.rule(AnyRole)
	r.Auditor = r.rule(Auditor)
	r.Admin = r.rule(Admin)
	r.echo.HTTPErrorHandler = fail
	r.echo.Use(r.admit)
	for _, group := range append([]Group{assets{}, webApp{}, sign{config.Sessions}, shellFeed{}}, groups...) {
		group.Routes(r)
	}
	return r
}

func (r *Router) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.echo.ServeHTTP(w, request)
}

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; " +
	"connect-src 'self'; frame-src 'self'; manifest-src 'self'; form-action 'self'; base-uri 'none'; " +
	"frame-ancestors 'none'"

// LetFormLeave is for a page whose form is answered with a redirect to another site, which may have opened it as a
// pop-up. Browsers hold every later redirect to form-action too, so naming that site would not be enough.
func LetFormLeave(c echo.Context) {
	header := c.Response().Header()
	header.Set("Content-Security-Policy", strings.Replace(contentSecurityPolicy, "form-action 'self'; ", "", 1))
	header.Set("Cross-Origin-Opener-Policy", "unsafe-none")
}

func (r *Router) admit(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer recoverAs(&err)
		c.Set(routerKey, r)
		header := c.Response().Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		if slices.Contains(r.crossSite, c.Request().Method+c.Path()) {
			return next(c)
		}
		if err := r.config.Sessions.CheckOrigin(c.Request()); err != nil {
			return err
		}
		return next(c)
	}
}

const routerKey = "router"

func routerOf(c echo.Context) *Router { return c.Get(routerKey).(*Router) }

func identify(c echo.Context) error {
	who, err := routerOf(c).config.Sessions.Identify(c.Request())
	if err == nil {
		c.SetRequest(c.Request().WithContext(views.WithViewer(ctx(c), withBrowserLocale(c, who))))
	}
	return err
}

func ctx(c echo.Context) context.Context { return c.Request().Context() }

// person returns who sent the request; on a public route, nobody.
func person(c echo.Context) db.Person { return views.Viewer(ctx(c)) }

const zoneCookie = "openbot_zone"

// withBrowserLocale applies the time zone that theme.js puts in a cookie, and the languages of the same browser.
func withBrowserLocale(c echo.Context, who db.Person) db.Person {
	cookie, err := c.Cookie(zoneCookie)
	if err != nil {
		return who
	}
	who, err = directory.FollowBrowser(ctx(c), routerOf(c).config.Sessions.Store, who, cookie.Value)
	if err != nil {
		slog.Warn("could not store a browser's time zone", "error", err)
	}
	languages := c.Request().Header.Get("Accept-Language")
	who, err = directory.FollowLanguages(ctx(c), routerOf(c).config.Sessions.Store, who, languages)
	if err != nil {
		slog.Warn("could not store a browser's languages", "error", err)
	}
	return who
}

// HasProviders reports whether people sign in through identity providers.
func HasProviders(c echo.Context) bool { return routerOf(c).config.Sessions.HasProviders() }
