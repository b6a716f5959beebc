package e2e

import (
	"strings"

	"github.com/chromedp/chromedp"
)

// as is the server as the holder of another token calls it.
func (s *server) as(token string) *server {
	return &server{t: s.t, dir: s.dir, env: s.env, url: s.url, token: token, site: s.site, siteURL: s.siteURL}
}

// person invites somebody in a role, and returns the server as they call it.
func (s *server) person(email, role string) *server {
	s.t.Helper()
	s.must("POST", "/api/admin/people", object{"email": email, "role": role})
	return s.as(strings.TrimSpace(s.run("login", email, "--token")))
}

// me returns a field, such as "id", of the caller's own account.
func (s *server) me(field string) string {
	s.t.Helper()
	return s.must("GET", "/api/me", nil).text(field)
}

// tabOf opens a browser that is signed in as somebody who has been invited.
func (s *server) tabOf(email string) *tab {
	b := s.visitor()
	b.do(chromedp.Navigate(strings.TrimSpace(s.run("login", email))))
	b.until("location.pathname == '/'")
	return b
}
