package handlers

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/views"
)

// Access says who may use a route.
type Access string

// The access rules.
const (
	Public Access = "public"
	// SignedIn is for those who work with coworkers: users and administrators.
	SignedIn Access = "signed in"
	// AnyRole is for auditors too: one's own sign-in and settings, and what the audit log links to.
	AnyRole Access = "any role"
	// Auditor is for what administrators and auditors may read.
	Auditor Access = "auditor"
	Admin   Access = "admin"
)

// Route is a registered route and its rule.
type Route struct {
	Method, Path string
	Access       Access
}

// Rule registers routes under one access rule.
type Rule struct {
	router    *Router
	access    Access
	guard     echo.MiddlewareFunc
	limit     int64
	crossSite bool
}

// Guarded makes a rule for callers that are not people. Its guard checks their credential.
func (r *Router) Guarded(access Access, guard echo.MiddlewareFunc) Rule {
	return Rule{router: r, access: access, guard: guard, limit: defaultBodyLimit}
}

func (r *Router) rule(access Access) Rule {
	return r.Guarded(access, func(next echo.HandlerFunc) echo.HandlerFunc {
		if access == Public {
			return next
		}
		return func(c echo.Context) error {
			changed, unsubscribe := r.config.Sessions.Store.Subscribe(db.PeopleTopic)
			defer unsubscribe()
			if err := identify(c); err != nil {
				return err
			}
			if c.Path() == "/" && views.IsAuditor(ctx(c)) {
				return Redirect(c, "/admin/audit", "")
			}
			if err := access.admits(ctx(c)); err != nil {
				return err
			}
			return whileSignedIn(c, changed, next)
		}
	})
}

func (a Access) admits(ctx context.Context) error {
	switch {
	case a == Admin && !views.IsAdmin(ctx), a == Auditor && !views.CanAudit(ctx):
		return fault.New(fault.Forbidden, "Only an administrator can do that.")
	case a == SignedIn && views.IsAuditor(ctx):
		return fault.New(fault.Forbidden,
			"An auditor reads the audit log, the rules and the lists, and does not work with coworkers.")
	}
	return nil
}

// whileSignedIn ends a request, be it a stream, a download or a call, once its sign-in has ended.
func whileSignedIn(c echo.Context, changed <-chan struct{}, next echo.HandlerFunc) error {
	router := routerOf(c)
	request := c.Request()
	watched, cancel := context.WithCancelCause(request.Context())
	defer cancel(nil)
	c.SetRequest(request.WithContext(watched))
	defer c.SetRequest(request)
	go func() {
		for {
			select {
			case <-watched.Done():
				return
			case <-changed:
			}
			if err := router.stillSignedIn(request); fault.CodeOf(err) != fault.Internal {
				cancel(err)
			}
		}
	}()
	err := next(c)
	if ended := context.Cause(watched); err != nil && fault.CodeOf(ended) != fault.Internal {
		return ended
	}
	return err
}

// stillSignedIn fails if the request's person could not make it now as they did.
func (r *Router) stillSignedIn(request *http.Request) error {
	now, err := r.config.Sessions.Identify(request)
	if err == nil && now.Role != views.Viewer(request.Context()).Role {
		return fault.New(fault.Forbidden, "Your role has changed.")
	}
	return err
}

// Access says who may use the rule's routes.
func (r Rule) Access() Access { return r.access }

// Limit returns the rule with another limit on a request's body, in bytes.
func (r Rule) Limit(bytes int64) Rule {
	r.limit = bytes
	return r
}

// CrossSite returns the rule for a route to which other sites' pages post. It must trust no cookie.
func (r Rule) CrossSite() Rule {
	r.crossSite = true
	return r
}

// Requiring returns the rule with a further check of the caller.
func (r Rule) Requiring(check func(echo.Context) error) Rule {
	guard := r.guard
	r.guard = func(next echo.HandlerFunc) echo.HandlerFunc {
		return guard(func(c echo.Context) error {
			if err := check(c); err != nil {
				return err
			}
			return next(c)
		})
	}
	return r
}

// NotByAPIToken refuses one token the making of another, by which a leaked one would outlive its revocation.
func NotByAPIToken(c echo.Context) error {
	if routerOf(c).config.Sessions.ByAPIToken(c.Request()) {
		return fault.New(fault.Forbidden, "An API token cannot make another. Sign in and use Settings.")
	}
	return nil
}

// GET registers a route.
func (r Rule) GET(path string, h echo.HandlerFunc) { r.Add(http.MethodGet, path, h) }

// POST registers a route.
func (r Rule) POST(path string, h echo.HandlerFunc) { r.Add(http.MethodPost, path, h) }

// PUT registers a route.
func (r Rule) PUT(path string, h echo.HandlerFunc) { r.Add(http.MethodPut, path, h) }

// PATCH registers a route.
func (r Rule) PATCH(path string, h echo.HandlerFunc) { r.Add(http.MethodPatch, path, h) }

// DELETE registers a route.
func (r Rule) DELETE(path string, h echo.HandlerFunc) { r.Add(http.MethodDelete, path, h) }

// Add registers a route.
func (r Rule) Add(method, path string, h echo.HandlerFunc) {
	r.router.Table = append(r.router.Table, Route{method, path, r.access})
	if r.crossSite {
		r.router.crossSite = append(r.router.crossSite, method+path)
	}
	r.router.echo.Add(method, path, r.router.idempotent(r.admit, h))
}

// admit checks the caller, and then the input.
func (r Rule) admit(next echo.HandlerFunc) echo.HandlerFunc {
	return r.guard(func(c echo.Context) error {
		if err := checkInput(c, r.limit); err != nil {
			return err
		}
		if shown, err := showAnswer(c); shown || err != nil {
			return err
		}
		return next(c)
	})
}
