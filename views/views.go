// Package views turns data into HTML: whole pages, and the fragments that htmx and the live connection swap into
// them. It holds the layout and the shared parts; the pages are in chat, settings and admin. Views read no database
// and grant nothing: the viewer's role only hides what a route would refuse. The Content-Security-Policy forbids
// inline script and style, so markup uses classes alone.
package views

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"

	"openbot/db"
)

// Page says how the layout frames a page.
type Page struct {
	Title string
	// Live is the address of the page's event stream, if it has news of its own,
	// and Cursor is how far the page as rendered has got in it.
	Live, Cursor string
	// Scripts are modules of static/js to load, such as "channel.js".
	Scripts []string
	// Narrow suits forms and reading. Full leaves the whole area to the page, with no margins.
	Narrow, Full bool
}

// Shell is what surrounds every page.
type Shell struct {
	Product  string
	ThemeURL string
	Path     string
	Person   db.Person
	// CanSignOut is false where no sign-in is needed.
	CanSignOut bool
	// Notice confirms what the previous request did.
	Notice string

	Channels []db.ChannelListRow
	// Inbox holds the ids of what waits for the person.
	Inbox  []string
	DryRun bool
	// Dictation says that speech can be turned into text.
	Dictation bool
	// Pauses say, a sentence each, which pauses affect the person.
	Pauses []string
}

func (s Shell) title(page Page) string {
	title := s.Product
	if page.Title != "" {
		title = page.Title + " · " + title
	}
	if len(s.Inbox) > 0 {
		title = fmt.Sprintf("(%d) %s", len(s.Inbox), title)
	}
	return title
}

func isoTime(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// PostAttrs are the attributes of a form that needs no script, and with script does not leave the page.
func PostAttrs(action string) templ.Attributes {
	return templ.Attributes{"method": "post", "action": action, "hx-post": action, "hx-swap": "none"}
}

// CurrentIf marks a link as the one to the page that is open.
func CurrentIf(current bool) templ.Attributes {
	if !current {
		return nil
	}
	return templ.Attributes{"aria-current": "page"}
}

// MayScroll lets the keyboard reach a box whose text could outgrow it on a phone.
func MayScroll(text string) templ.Attributes {
	if len(text)/20+strings.Count(text, "\n") < 10 {
		return nil
	}
	return templ.Attributes{"tabindex": "0"}
}

// WithQuery returns a path with one query parameter.
func WithQuery(path, name, value string) string {
	return path + "?" + name + "=" + url.QueryEscape(value)
}

// FindCoworker finds a coworker, or stands in for one that has gone.
func FindCoworker(coworkers []db.Coworker, id string) db.Coworker {
	if i := slices.IndexFunc(coworkers, func(coworker db.Coworker) bool { return coworker.ID == id }); i >= 0 {
		return coworkers[i]
	}
	return db.Coworker{ID: id, Name: id + " (no longer available)", AvatarSeed: id}
}
