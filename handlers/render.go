package handlers

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"openbot/views"
)

const noticeCookie = "openbot_notice"

// ShellPart fills in one group's part of what surrounds every page, and says when that may have changed.
type ShellPart struct {
	Fill    func(context.Context, *views.Shell) error
	Changes func(context.Context) Signals
}

// Signals are channels that each signal the next change of something, until a context ends.
type Signals = []<-chan struct{}

// AddToShell registers a part of what surrounds every page.
func (r *Router) AddToShell(f ShellPart) { r.shellParts = append(r.shellParts, f) }

func (r *Router) shell(ctx context.Context, path string) (views.Shell, error) {
	shell := views.Shell{
		Product: r.config.Product, ThemeURL: r.themeURL, Path: path,
		Person: views.Viewer(ctx), CanSignOut: !r.config.Sessions.Unguarded(),
	}
	if shell.Person.ID == "" {
		return shell, nil
	}
	for _, f := range r.shellParts {
		if err := f.Fill(ctx, &shell); err != nil {
			return shell, err
		}
	}
	return shell, nil
}

// RenderPage answers with body inside the layout.
func RenderPage(c echo.Context, status int, p views.Page, body templ.Component) error {
	path, _, _ := strings.Cut(cmp.Or(formPage(c), c.Request().URL.Path), "?")
	shell, err := routerOf(c).shell(ctx(c), path)
	if err != nil {
		return err
	}
	layout := views.Layout
	if shell.Person.ID == "" {
		layout = views.BareLayout
	} else if cookie, err := c.Cookie(noticeCookie); err == nil {
		shell.Notice, _ = url.QueryUnescape(cookie.Value)
		c.SetCookie(&http.Cookie{Name: noticeCookie, Path: "/", MaxAge: -1})
	}
	var page bytes.Buffer
	if err := layout(shell, p, body).Render(ctx(c), &page); err != nil {
		return err
	}
	return sendPage(c, status, page.Bytes())
}

// RenderFragment answers with HTML and no layout.
func RenderFragment(c echo.Context, status int, parts ...templ.Component) error {
	var html bytes.Buffer
	if err := templ.Join(parts...).Render(ctx(c), &html); err != nil {
		return err
	}
	return c.HTMLBlob(status, html.Bytes())
}

// Redirect sends the browser to a page, which shows the notice, if there is one, once.
func Redirect(c echo.Context, path, notice string) error {
	if notice != "" {
		c.SetCookie(&http.Cookie{
			Name: noticeCookie, Value: url.QueryEscape(notice), Path: "/", MaxAge: 30, HttpOnly: true,
			SameSite: http.SameSiteLaxMode,
		})
	}
	if IsHTMX(c) {
		c.Response().Header().Set("HX-Redirect", path)
		return c.NoContent(http.StatusNoContent)
	}
	return c.Redirect(http.StatusSeeOther, path)
}

// Done ends an action. htmx gets no content, since the live connection brings its page
// up to date; a plain form goes back to its page.
func Done(c echo.Context, path, notice string) error {
	if IsHTMX(c) {
		return c.NoContent(http.StatusNoContent)
	}
	return Redirect(c, path, notice)
}

// Map converts a list. The result is never nil, so that JSON shows no list as [].
func Map[T, U any](list []T, convert func(T) U) []U {
	converted := make([]U, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}
