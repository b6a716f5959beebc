package roster

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"openbot/db"
	"openbot/gateway/base/edits"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
	"openbot/gateway/egress"
)

// The types of coworker, as a tenant package names them.
const (
	BuiltIn = "built-in"
	Remote  = "remote-ag-ui"
)

// Draft is a coworker as a person writes it.
type Draft struct {
	Name            string `json:"name" maxLength:"80"`
	Title           string `json:"title" maxLength:"120"`
	RoleDescription string `json:"roleDescription" maxLength:"1000"`
	SystemPrompt    string `json:"systemPrompt" maxLength:"100000"`
	// Visibility is "public" or "private", and Computer "shared" or "personal".
	Visibility string `json:"visibility" enum:"private,public"`
	Computer   string `json:"computer" enum:"personal,shared"`
	// Type may be empty: with no endpoint, the coworker then runs at the managed one, or else is built in.
	Type     string `json:"type" enum:"built-in,remote-ag-ui" doc:"Follows from the endpoint if left out."`
	Model    string `json:"model" doc:"For a built-in coworker: another model of the connected provider."`
	Endpoint string `json:"endpoint" doc:"Only its origin, unless you manage the coworker."`
	// Auth, if set, changes the stored header.
	Auth *Auth `json:"auth,omitempty" writeOnly:"true" doc:"Never read back."`
	// AuthHeader is the name under which a key that is kept is sent.
	AuthHeader string   `json:"-"`
	Withheld   []string `json:"withheld" doc:"Families of tools that it is not offered."`
	Skills     []string `json:"skills"`
	// Version is the coworker's version when editing began, so that saving cannot undo a later change.
	Version string `json:"version,omitempty" doc:"Send it back with a change, for a 409 if that would undo a later one."`
}

const defaultHeader = "Authorization"

func (d *Draft) fields() []edits.Field {
	return []edits.Field{
		{Label: "Name", Value: &d.Name},
		{Label: "Title", Value: &d.Title},
		{Label: "Role", Value: &d.RoleDescription},
		{Label: "Instructions", Value: &d.SystemPrompt},
		{Label: "Runs on", Value: &d.Type},
		{Label: "Model", Value: &d.Model},
		{Label: "Endpoint", Value: &d.Endpoint},
		{Label: "Header", Value: &d.AuthHeader},
		{Label: "Withheld tools", Value: &d.Withheld},
		{Label: "Skills", Value: &d.Skills},
		{Label: "Computer", Value: &d.Computer},
		{Label: "Visibility", Value: &d.Visibility},
	}
}

// Merge brings a draft up to date with what has been saved since it began, and lists that.
func (d *Draft) Merge(stored Draft) []edits.Change {
	changes := edits.Merge(d.Version, d.fields(), stored.fields())
	d.Version = stored.Version
	return changes
}

// Auth is a header that an agent needs.
type Auth struct {
	Header string `json:"header" required:"false" doc:"Authorization by default."`
	// Value is nil to keep the stored one, and empty to remove it.
	Value *string `json:"value,omitempty" doc:"Empty to remove the stored header; left out to change only its name."`
}

// Key is the new value, or empty if there is none.
func (a *Auth) Key() string {
	if a == nil || a.Value == nil {
		return ""
	}
	return strings.TrimSpace(*a.Value)
}

// DraftOf returns a coworker as the reader may see it.
// An endpoint can contain a key, so only a person who manages the coworker gets more than its origin.
func (r *Roster) DraftOf(ctx context.Context, reader db.Person, coworker db.Coworker) (Draft, error) {
	return draftOf(ctx, r.store.Queries, reader, coworker)
}

func draftOf(ctx context.Context, q *db.Queries, reader db.Person, coworker db.Coworker) (Draft, error) {
	skills, err := q.CoworkerSkills(ctx, coworker.ID)
	d := Draft{
		Name:            coworker.Name,
		Title:           coworker.Title,
		RoleDescription: coworker.RoleDescription,
		SystemPrompt:    coworker.SystemPrompt,
		Model:           coworker.Model,
		Visibility:      Visibility(coworker),
		Computer:        "personal",
		Type:            BuiltIn,
		Withheld:        append([]string{}, coworker.Withheld...),
		Skills:          append([]string{}, skills...),
	}
	if coworker.SharedComputer {
		d.Computer = "shared"
	}
	if coworker.Endpoint != "" {
		d.Type = Remote
		d.Endpoint = Origin(coworker.Endpoint)
	}
	if !Manages(reader, coworker) {
		return d, err
	}
	d.Endpoint = coworker.Endpoint
	if coworker.EndpointHost == "" {
		d.Endpoint = "" // the managed one
	}
	d.AuthHeader = cmp.Or(coworker.AuthHeader, defaultHeader)
	d.Version = edits.Version(d.fields())
	return d, err
}

// Visibility is "public" or "private".
func Visibility(coworker db.Coworker) string {
	if coworker.Public {
		return "public"
	}
	return "private"
}

// Manages reports whether the person may change the coworker. Nobody may change a package's.
func Manages(person db.Person, coworker db.Coworker) bool {
	return coworker.OwnerID != nil && (*coworker.OwnerID == person.ID || person.Role == "admin")
}

// Check validates and normalises a draft, and fills in its endpoint.
func (e *Editor) Check(ctx context.Context, d *Draft) error {
	for _, line := range []*string{&d.Name, &d.Title, &d.Model} {
		*line = strings.Join(strings.Fields(*line), " ")
	}
	for _, text := range []*string{&d.RoleDescription, &d.SystemPrompt, &d.Endpoint} {
		*text = strings.TrimSpace(strings.ReplaceAll(*text, "\r\n", "\n"))
	}
	err := cmp.Or(
		fault.Length("name", d.Name, true, 80),
		fault.Length("title", d.Title, true, 120),
		fault.Length("role description", d.RoleDescription, true, 1000),
		fault.Length("instructions", d.SystemPrompt, false, 100_000),
		fault.Length("model", d.Model, false, 200),
		oneOf("visibility", d.Visibility, "private", "public"),
		oneOf("computer", d.Computer, "personal", "shared"),
		oneOf("type", d.Type, BuiltIn, Remote),
		CheckWithheld(e.Gateway.Families(), d.Withheld),
	)
	if err != nil {
		return err
	}
	switch {
	case d.Type == BuiltIn && d.Endpoint != "":
		return fault.New(fault.Invalid, "A built-in coworker has no endpoint.")
	case d.Type == Remote || d.Endpoint != "" || d.Type == "" && d.Model == "" && e.ManagedURL != "":
		d.Endpoint = cmp.Or(d.Endpoint, e.ManagedURL)
		d.Model = ""
		return cmp.Or(d.checkHeader(), e.checkEndpoint(ctx, d.Endpoint))
	case d.Auth.Key() != "":
		return fault.New(fault.Invalid, "Only a coworker with an endpoint takes a header.")
	}
	return nil
}

func oneOf(field, value, a, b string) error {
	if value != "" && value != a && value != b {
		return fault.New(fault.Invalid, "The %s is %q or %q.", field, a, b)
	}
	return nil
}

var reservedHeaders = []string{
	"Host", "Content-Type", "Content-Length", "Accept", "Connection", "Transfer-Encoding", "Upgrade",
}

// checkHeader puts the header's name in AuthHeader, and keeps Auth only if it changes the value.
func (d *Draft) checkHeader() error {
	auth := Auth{Header: d.AuthHeader}
	if d.Auth != nil && (d.Auth.Header != "" || d.Auth.Value != nil) {
		auth = *d.Auth
	}
	if err := auth.check(); err != nil {
		return err
	}
	d.AuthHeader = auth.Header
	if auth.Value == nil {
		d.Auth = nil
	}
	return nil
}

func (a *Auth) check() error {
	a.Header = http.CanonicalHeaderKey(cmp.Or(strings.TrimSpace(a.Header), defaultHeader))
	if !httpguts.ValidHeaderFieldName(a.Header) || len(a.Header) > 100 || slices.Contains(reservedHeaders, a.Header) {
		return fault.New(fault.Invalid,
			"%.100q cannot be the header's name. Use one such as Authorization or X-Api-Key.", a.Header)
	}
	if !httpguts.ValidHeaderFieldValue(a.Key()) || len(a.Key()) > 16_000 {
		return fault.New(fault.Invalid, "The header's value must be one line of at most 16,000 characters.")
	}
	return nil
}

// checkEndpoint keeps the guard's refusal in the error's chain. A name that does not resolve now may later.
func (e *Editor) checkEndpoint(ctx context.Context, endpoint string) error {
	u, ok := web.Parse(endpoint)
	switch {
	case !ok || len(endpoint) > 2000 || len(u.Host) > 190:
		return fault.New(fault.Invalid,
			"The endpoint must be an address of at most 2,000 characters that starts with http:// or https://.")
	case u.User != nil:
		return fault.New(fault.Invalid,
			"Put the agent's password in its header, where it is encrypted, and not in its address.")
	}
	if endpoint == e.ManagedURL {
		return nil
	}
	if refusal, ok := errors.AsType[*egress.Refusal](e.Guard.Check(ctx, egress.Caller{}, hostOf(endpoint))); ok {
		return endpointError{refusal}
	}
	return nil
}

// endpointError is the guard's refusal of an endpoint, as a fault.Invalid.
type endpointError struct{ *egress.Refusal }

func (r endpointError) Unwrap() []error {
	return []error{fault.New(fault.Invalid, "%s", r.Reason), r.Refusal}
}

// hostOf returns an endpoint's host and port.
func hostOf(endpoint string) string {
	u, err := url.Parse(endpoint)
	if err != nil || u.Host == "" {
		return ""
	}
	port := u.Port()
	switch {
	case port == "" && u.Scheme == "http":
		port = "80"
	case port == "" && u.Scheme == "https":
		port = "443"
	}
	return net.JoinHostPort(strings.TrimSuffix(strings.ToLower(u.Hostname()), "."), port)
}

// Origin returns an endpoint's scheme, host and port, as written.
func Origin(endpoint string) string {
	u, err := url.Parse(endpoint)
	if err != nil || u.Host == "" {
		return ""
	}
	return u.Scheme + "://" + strings.ToLower(u.Host)
}
