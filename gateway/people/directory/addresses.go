package directory

import (
	"context"
	"net/mail"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/idna"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

const (
	maxEmail  = 254
	maxListed = 1000
)

// publicMail are domains at which anybody can get an address.
var publicMail = []string{
	"gmail.com", "googlemail.com", "outlook.com", "hotmail.com", "live.com", "msn.com", "yahoo.com", "icloud.com",
}

// Email returns an address as it is stored. It takes ASCII alone, since folding
// the case of other letters can turn one person's address into another's.
func Email(text string) (string, error) {
	text = strings.TrimSpace(text)
	parsed, err := mail.ParseAddress(text)
	if err != nil || parsed.Address != text || len(text) > maxEmail || strings.EqualFold(text, Placeholder) ||
		strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return "", fault.New(fault.Invalid, "%.80q is not an email address such as name@example.com.", text)
	}
	return strings.ToLower(text), nil
}

// DomainOf returns the domain of an address.
func DomainOf(email string) string { return email[strings.LastIndex(email, "@")+1:] }

// Emails reads a list of addresses, separated by commas, semicolons or white space.
func Emails(text string) ([]string, error) { return parseList(text, Email) }

// Domains reads a list of email domains, as Emails does.
func Domains(text string) ([]string, error) {
	return parseList(text, func(typed string) (string, error) {
		domain, err := idna.Lookup.ToASCII(strings.Trim(typed, "@."))
		if err != nil || !strings.Contains(domain, ".") || strings.Contains(domain, "..") || len(domain) > maxEmail {
			return "", fault.New(fault.Invalid, "%.80q is not a domain such as example.com.", typed)
		}
		if slices.Contains(publicMail, domain) {
			return "", fault.New(fault.Invalid,
				"Anybody can get an address at %s. Invite those people one by one.", domain)
		}
		return domain, nil
	})
}

func parseList(text string, parse func(string) (string, error)) (items []string, err error) {
	items = strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
	if len(items) > maxListed {
		return nil, fault.New(fault.TooLarge, "A list can have at most %d entries.", maxListed)
	}
	for i := range items {
		if items[i], err = parse(items[i]); err != nil {
			return nil, err
		}
	}
	slices.Sort(items)
	return slices.Compact(items), nil
}

// AllowDomains replaces the domains whose people need no invitation. Those who have come already stay.
func (d *Directory) AllowDomains(ctx context.Context, by string, domains []string) error {
	return d.Change(ctx, by, func(q *db.Queries) error {
		if err := q.DomainsSet(ctx, append([]string{}, domains...)); err != nil {
			return err
		}
		return d.Audit.RecordIn(ctx, q, audit.Entry{
			Type: audit.ConfigurationChanged, Actor: by, TargetType: "allowed_domains",
			Payload: audit.Payload{
				Says: "Changed the domains that need no invitation", Change: "allowed_domains_set", Domains: domains,
			},
		})
	})
}
