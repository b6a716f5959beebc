package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"openbot/db"
	"openbot/gateway/audit"
)

const (
	accessLifetime = time.Hour
	// A consent ends once it has not been refreshed for refreshLifetime, and after consentLifetime in any case.
	refreshLifetime = 30 * 24 * time.Hour
	consentLifetime = maxTokenDays * 24 * time.Hour
)

// GrantTypes are the ways in which a client gets tokens.
var GrantTypes = []string{"authorization_code", "refresh_token"}

var errBadGrant = &OAuthError{"invalid_grant",
	"The code or refresh token is wrong, used, expired or revoked. Ask the person again."}

// Grant is a request for tokens by a client that CheckClient has passed.
type Grant struct {
	ClientID string
	// Secret is the code if IsCode is set, and else the refresh token.
	Secret string
	IsCode bool
	// Verifier and RedirectURI come with a code.
	Verifier, RedirectURI string
	// CoworkerID is that of the resource, if the client named one.
	CoworkerID string
}

// IssuedTokens is the answer to a Grant.
type IssuedTokens struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int    `json:"expires_in"`
	Refresh   string `json:"refresh_token"`
}

// Exchange takes a code or a refresh token, once, and replaces both of the session's tokens.
// One that comes a second time has been copied, so the session ends for whoever holds it.
func (t Tokens) Exchange(ctx context.Context, grant Grant) (IssuedTokens, error) {
	family, _, _ := strings.Cut(grant.Secret, ".")
	issued := IssuedTokens{
		Access: newToken(), Type: "Bearer", ExpiresIn: int(accessLifetime.Seconds()),
		Refresh: family + "." + rand.Text(),
	}
	var reused bool
	err := t.Store.Tx(ctx, func(q *db.Queries) error {
		session, err := q.ConsentLock(ctx, db.ConsentLockParams{FamilyHash: hash(family), ClientID: grant.ClientID})
		if db.Missing(err) {
			return errBadGrant
		} else if err != nil {
			return err
		}
		if err := grant.check(session); err != nil {
			return err
		}
		reused = subtle.ConstantTimeCompare(session.GrantHash, hash(grant.Secret)) != 1
		if reused {
			return t.endConsent(ctx, q, session, "its code or refresh token was used twice")
		}
		if awaitsCode := session.AccessExpiresAt == nil; awaitsCode != grant.IsCode {
			return errBadGrant
		}
		now := time.Now()
		left := min(refreshLifetime, time.Until(session.CreatedAt.Add(consentLifetime)))
		return q.ConsentRotate(ctx, db.ConsentRotateParams{
			ID: session.ID, TokenHash: hash(issued.Access), GrantHash: hash(issued.Refresh),
			AccessExpiresAt: new(now.Add(accessLifetime)), ExpiresAt: now.Add(left),
		})
	})
	if err == nil && reused {
		t.Store.Publish(db.PeopleTopic)
		err = errBadGrant
	}
	return issued, err
}

// check compares a request with what the person allowed.
func (g Grant) check(session db.Session) error {
	if g.IsCode && oauth2.S256ChallengeFromVerifier(g.Verifier) != session.Challenge {
		return errBadGrant
	}
	if g.IsCode && g.RedirectURI != "" && g.RedirectURI != session.RedirectUri {
		return errBadGrant
	}
	if g.CoworkerID != "" && MCPPath+g.CoworkerID != session.Resource {
		return &OAuthError{"invalid_target", "The person allowed another resource."}
	}
	return nil
}

// RevokeForClient ends the session of one of a client's own tokens. An unknown token is no error (RFC 7009).
func (t Tokens) RevokeForClient(ctx context.Context, client, token string) error {
	family, _, _ := strings.Cut(token, ".")
	params := db.ConsentLockParams{FamilyHash: hash(family), TokenHash: hash(token), ClientID: client}
	err := t.Store.Tx(ctx, func(q *db.Queries) error {
		session, err := q.ConsentLock(ctx, params)
		if err != nil {
			return err
		}
		return t.endConsent(ctx, q, session, "the client gave it up")
	})
	if db.Missing(err) {
		return nil
	}
	t.Store.Publish(db.PeopleTopic)
	return err
}

func (t Tokens) endConsent(ctx context.Context, q *db.Queries, session db.Session, why string) error {
	if err := q.SessionDelete(ctx, session.TokenHash); err != nil {
		return err
	}
	return t.record(ctx, q, session.PersonID, audit.TokenRevoked, session.ID,
		"Ended the access of the MCP client “"+session.Label+"”: "+why)
}
