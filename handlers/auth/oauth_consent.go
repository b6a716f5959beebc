package auth

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

const (
	// MCPPath and a coworker's id make the only kind of address for which an OAuth token is issued.
	MCPPath = "/mcp/bots/"
	// ResourceMetadataPath and an endpoint's path make the address that says where its tokens come from (RFC 9728).
	ResourceMetadataPath = "/.well-known/oauth-protected-resource"
	// AuthorizePath is the page on which a person allows a client.
	AuthorizePath = "/oauth/authorize"

	codeLifetime = 10 * time.Minute
)

// Origin is the address under which a client knows this server: the public one, or its other name on loopback.
func (s *Sessions) Origin(r *http.Request) string {
	if own := "http://" + r.Host; s.isOwn(own) {
		return own
	}
	return s.PublicURL
}

// isOwn takes localhost and 127.0.0.1 for the same, since people type either.
func (s *Sessions) isOwn(origin string) bool {
	public, err := url.Parse(s.PublicURL)
	if err == nil && public.Scheme == "http" && Loopback(public.Host) {
		port := strings.TrimPrefix(public.Host, public.Hostname())
		if origin == "http://localhost"+port || origin == "http://127.0.0.1"+port {
			return true
		}
	}
	return sameOrigin(s.PublicURL, origin)
}

// Challenge is the WWW-Authenticate header for a request that was not signed in.
func (s *Sessions) Challenge(r *http.Request) string {
	if !strings.HasPrefix(r.URL.Path, MCPPath) {
		return "Bearer"
	}
	challenge := `Bearer resource_metadata="` + s.Origin(r) + ResourceMetadataPath + r.URL.EscapedPath() + `"`
	if Bearer(r) != "" {
		challenge += `, error="invalid_token"`
	}
	return challenge
}

// CoworkerOf returns the id of the coworker whose MCP endpoint a resource is, or "" if it is none of this server's.
func (s *Sessions) CoworkerOf(resource string) string {
	parsed, err := url.Parse(resource)
	if err != nil || !s.isOwn(parsed.Scheme+"://"+parsed.Host) {
		return ""
	}
	id, found := strings.CutPrefix(strings.TrimSuffix(parsed.Path, "/"), MCPPath)
	if !found || !printableASCII.MatchString(id) {
		return ""
	}
	return id
}

// Consent is a client's request for a person's consent, which has been checked.
type Consent struct {
	Client     db.MCPClient
	CoworkerID string
	// Redirect is where the person is sent back to.
	Redirect *url.URL

	redirectURI, challenge, state, issuer string
}

var s256Challenge = regexp.MustCompile(`^[\w-]{43}$`)

// ReadConsent checks the query of an authorization request. A fault in it is shown to the person and not sent to the
// client, since anybody may register an address and would then have this server send people there unasked.
func (s *Sessions) ReadConsent(ctx context.Context, query url.Values) (Consent, error) {
	invalid := func(why string) (Consent, error) {
		return Consent{}, fault.New(fault.Invalid, "The client's request cannot be used: %s.", why)
	}
	client, err := s.Store.MCPClientGet(ctx, query.Get("client_id"))
	if db.Missing(err) {
		return invalid("it is not registered here. Remove this server from the client, and add it again")
	} else if err != nil {
		return Consent{}, err
	}
	consent := Consent{
		Client: client, CoworkerID: s.CoworkerOf(query.Get("resource")), redirectURI: query.Get("redirect_uri"),
		challenge: query.Get("code_challenge"), state: query.Get("state"), issuer: s.PublicURL,
	}
	if consent.redirectURI == "" && len(client.RedirectUris) == 1 {
		consent.redirectURI = client.RedirectUris[0]
	}
	isAsked := func(registered string) bool { return sameRedirect(registered, consent.redirectURI) }
	switch {
	case !slices.ContainsFunc(client.RedirectUris, isAsked):
		return invalid("its redirect_uri is not one that it registered")
	case query.Get("response_type") != "code":
		return invalid("its response_type must be code")
	case query.Get("code_challenge_method") != "S256" || !s256Challenge.MatchString(consent.challenge):
		return invalid("it must use PKCE with S256")
	case consent.CoworkerID == "" || len(query["resource"]) > 1:
		return invalid("its resource must be one coworker's address under " + s.PublicURL + MCPPath)
	}
	consent.Redirect, err = url.Parse(consent.redirectURI)
	return consent, err
}

// Declined is the address that tells the client that the person said no.
func (c Consent) Declined() string { return c.answer("error", "access_denied") }

func (c Consent) answer(name, value string) string {
	back := *c.Redirect
	query := back.Query()
	query.Set(name, value)
	query.Set("iss", c.issuer)
	if c.state != "" {
		query.Set("state", c.state)
	}
	back.RawQuery = query.Encode()
	return back.String()
}

// Allow stores a person's consent as a session, and returns the address that gives the client its code.
func (t Tokens) Allow(ctx context.Context, person db.Person, consent Consent, coworker db.Coworker) (string, error) {
	family := newToken()
	code := family + "." + rand.Text()
	label := consent.Client.Name + ", as " + coworker.Name
	return consent.answer("code", code), t.Store.Tx(ctx, func(q *db.Queries) error {
		if err := checkTokenLimit(ctx, q, person.ID); err != nil {
			return err
		}
		_, id, err := createSession(ctx, q, person.ID, kindOAuth, label, codeLifetime)
		if err != nil {
			return err
		}
		err = q.ConsentSet(ctx, db.ConsentSetParams{
			ID: id, ClientID: consent.Client.ID, Resource: MCPPath + coworker.ID, FamilyHash: hash(family),
			GrantHash: hash(code), Challenge: consent.challenge, RedirectUri: consent.redirectURI,
		})
		if err != nil {
			return err
		}
		return t.record(ctx, q, person.ID, audit.TokenCreated, id,
			"Allowed the MCP client “"+label+"” at "+consent.Destination()+" for "+person.Email)
	})
}

// Destination names where the code goes, which is all that is known for sure of a client.
func (c Consent) Destination() string {
	if c.Redirect.Scheme == "https" || c.Redirect.Scheme == "http" {
		return c.Redirect.Host
	}
	return c.Redirect.Scheme + ":"
}
