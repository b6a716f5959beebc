// Package views turns data into HTML: whole pages, and the fragments that htmx and the
// live connection swap into them. It reads no database and makes no decisions. The
// Content-Security-Policy forbids inline script and style, so markup uses classes alone.
package views

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"openbot/db"
	"openbot/gateway/coworkers/channels"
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

type viewerKey struct{}

// WithViewer returns a context in which views are rendered for a person.
func WithViewer(ctx context.Context, person db.Person) context.Context {
	return context.WithValue(ctx, viewerKey{}, person)
}

// Viewer returns the person given to For, or nobody.
func Viewer(ctx context.Context) db.Person {
	person, _ := ctx.Value(viewerKey{}).(db.Person)
	return person
}

// IsAdmin reports whether the viewer is an administrator.
func IsAdmin(ctx context.Context) bool { return Viewer(ctx).Role == "admin" }

// CanAudit reports whether the viewer may read the trail, the rules and the administrators' lists.
func CanAudit(ctx context.Context) bool { return IsAdmin(ctx) || IsAuditor(ctx) }

// IsAuditor reports whether the viewer may only read.
func IsAuditor(ctx context.Context) bool { return Viewer(ctx).Role == "auditor" }

// Bytes writes a size as people read it.
func Bytes(n int64) string {
	size, unit := float64(n), 0
	units := []string{"B", "KB", "MB", "GB", "TB"}
	for ; size >= 1000 && unit < len(units)-1; unit++ {
		size /= 1000
	}
	if unit > 0 && size < 10 {
		return fmt.Sprintf("%.1f %s", size, units[unit])
	}
	return fmt.Sprintf("%.0f %s", size, units[unit])
}

// Plural counts a noun whose plural ends in s.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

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

// Thousands writes a number with its digits in threes.
func Thousands[N int | int64](n N) string { return message.NewPrinter(language.English).Sprint(n) }

// InWords turns a name such as fill_form into "Fill form".
func InWords(name string) string { return SentenceCase(strings.ReplaceAll(name, "_", " ")) }

func SentenceCase(text string) string {
	letters := []rune(text)
	first := min(1, len(letters))
	return strings.ToUpper(string(letters[:first])) + string(letters[first:])
}

// IndentJSON lays out JSON, and returns any other text as it is.
func IndentJSON(text []byte) string {
	var out bytes.Buffer
	if json.Indent(&out, text, "", "  ") != nil {
		return string(text)
	}
	return out.String()
}

// FindCoworker finds a Bot, or stands in for one that has gone.
func FindCoworker(coworkers []db.Coworker, id string) db.Coworker {
	if i := slices.IndexFunc(coworkers, func(coworker db.Coworker) bool { return coworker.ID == id }); i >= 0 {
		return coworkers[i]
	}
	return db.Coworker{ID: id, Name: id + " (no longer available)", AvatarSeed: id}
}

var quoted = regexp.MustCompile("“([^”]+)”")

// EmphasiseQuoted sets off the names that a line quotes.
func EmphasiseQuoted(line string) templ.Component {
	return templ.Raw(quoted.ReplaceAllString(templ.EscapeString(channels.Shorten(line, 300)), "<em>$1</em>"))
}
