package auth

import (
	"context"
	"crypto/subtle"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

// TicketPath is where a link from the server's shell leads.
const TicketPath = "/sign/ticket"

const (
	ticketLifetime = 10 * time.Minute
	maxTokens      = 50
	maxTokenName   = 80
	maxTokenDays   = 365
)

// Tokens issues and revokes the tokens that are shown once: personal ones, MCP clients', SCIM's, and links from the
// shell. All is recorded.
type Tokens struct {
	Store *db.Store
	Audit *audit.Log
}

// Create makes a personal API token, which acts as its person in whatever role they then have.
func (t Tokens) Create(ctx context.Context, person db.Person, name string, days int) (token, id string, err error) {
	name = strings.Join(strings.Fields(name), " ")
	if name == "" || utf8.RuneCountInString(name) > maxTokenName {
		return "", "", fault.New(fault.Invalid, "A token needs a name of at most %d characters.", maxTokenName)
	}
	if days < 1 || days > maxTokenDays {
		return "", "", fault.New(fault.Invalid, "A token lasts from 1 to %d days.", maxTokenDays)
	}
	err = t.Store.Tx(ctx, func(q *db.Queries) error {
		if err := checkTokenLimit(ctx, q, person.ID); err != nil {
			return err
		}
		token, id, err = createSession(ctx, q, person.ID, kindAPI, name, time.Duration(days)*24*time.Hour)
		if err != nil {
			return err
		}
		return t.record(ctx, q, person.ID, audit.TokenCreated, id, "Made the API token “"+name+"” for "+person.Email)
	})
	return token, id, err
}

func checkTokenLimit(ctx context.Context, q *db.Queries, person string) error {
	held, err := q.TokenList(ctx, person)
	if err == nil && len(held) >= maxTokens {
		return fault.New(fault.Conflict, "You have %d tokens, which is the limit. Revoke one first.", maxTokens)
	}
	return err
}

// Revoke ends one of the person's API tokens or MCP clients, and the requests that are using it.
func (t Tokens) Revoke(ctx context.Context, person, id string) error {
	defer t.Store.Publish(db.PeopleTopic)
	return t.Store.Tx(ctx, func(q *db.Queries) error {
		name, err := q.TokenRevoke(ctx, db.TokenRevokeParams{ID: id, PersonID: person})
		if err != nil {
			return err
		}
		return t.record(ctx, q, person, audit.TokenRevoked, id, "Revoked the API token “"+name+"”")
	})
}

// Ticket returns the path of a link that signs a person in once, within ten minutes.
// It is for the server's shell alone.
func (t Tokens) Ticket(ctx context.Context, person db.Person) (path string, err error) {
	err = t.Store.Tx(ctx, func(q *db.Queries) error {
		token, id, err := createSession(ctx, q, person.ID, kindTicket, "", ticketLifetime)
		if err != nil {
			return err
		}
		path = TicketPath + "?token=" + token
		return t.record(ctx, q, "", audit.SessionLinkIssued, id,
			"The server's shell issued a sign-in link for "+person.Email)
	})
	return path, err
}

// Redeem uses up a ticket, and returns its person's id.
func (t Tokens) Redeem(ctx context.Context, token string) (string, error) {
	person, err := t.Store.SessionRedeem(ctx, hash(token))
	if db.Missing(err) {
		err = fault.New(fault.Unauthorized, "That link has been used or has expired. It works once, for ten minutes.")
	}
	return person, err
}

// IssueSCIM makes the token with which the company's directory calls, in place of any earlier one.
func (t Tokens) IssueSCIM(ctx context.Context, by string) (string, error) {
	token := newToken()
	return token, t.Store.Tx(ctx, func(q *db.Queries) error {
		if err := q.ScimTokenSet(ctx, hash(token)); err != nil {
			return err
		}
		return t.record(ctx, q, by, audit.TokenCreated, "scim", "Made a SCIM token")
	})
}

// RevokeSCIM turns SCIM off.
func (t Tokens) RevokeSCIM(ctx context.Context, by string) error {
	return t.Store.Tx(ctx, func(q *db.Queries) error {
		if err := q.ScimTokenDelete(ctx); err != nil {
			return err
		}
		return t.record(ctx, q, by, audit.TokenRevoked, "scim", "Revoked the SCIM token")
	})
}

// CheckSCIM returns an Unauthorized fault unless the request bears the SCIM token.
func (t Tokens) CheckSCIM(r *http.Request) error {
	stored, err := t.Store.ScimTokenGet(r.Context())
	if db.Missing(err) || err == nil && subtle.ConstantTimeCompare(stored.TokenHash, hash(Bearer(r))) != 1 {
		return fault.New(fault.Unauthorized,
			"Send the SCIM token, which an administrator makes at /admin/identity-providers, as a bearer token.")
	}
	return err
}

func (t Tokens) record(ctx context.Context, q *db.Queries, by string, event audit.Type, id, says string) error {
	return t.Audit.RecordIn(ctx, q, audit.Entry{
		Type: event, Actor: by, TargetType: "token", TargetID: id, Payload: audit.Payload{Says: says},
	})
}
