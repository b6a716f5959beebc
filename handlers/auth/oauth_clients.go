package auth

import (
	"cmp"
	"context"
	"crypto/subtle"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"openbot/db"
)

const (
	maxRedirectURIs = 10
	maxRedirectURI  = 500
	maxClientName   = 60
)

// ClientAuthMethods are the ways in which a client may prove who it is.
var ClientAuthMethods = []string{"none", "client_secret_basic", "client_secret_post"}

// OAuthError is a refusal in OAuth's own form, for a client to read.
type OAuthError struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func (e *OAuthError) Error() string { return e.Description }

// ErrUnknownClient tells a client to register again.
var ErrUnknownClient = &OAuthError{"invalid_client", "The client is not registered here, or its secret is wrong."}

// ClientMetadata is what a client says of itself (RFC 7591). Nobody vouches for the name.
type ClientMetadata struct {
	Name         string   `json:"client_name"`
	RedirectURIs []string `json:"redirect_uris"`
	AuthMethod   string   `json:"token_endpoint_auth_method"`
}

// Registration is the answer to a client that has registered.
type Registration struct {
	ClientMetadata
	ID              string   `json:"client_id"`
	Secret          string   `json:"client_secret,omitempty"`
	SecretExpiresAt int      `json:"client_secret_expires_at"` // 0 is never
	GrantTypes      []string `json:"grant_types"`
	ResponseTypes   []string `json:"response_types"`
}

// RegisterClient stores an MCP client. That gives it nothing until a person allows it.
func (t Tokens) RegisterClient(ctx context.Context, client ClientMetadata) (Registration, error) {
	client.AuthMethod = cmp.Or(client.AuthMethod, "client_secret_basic")
	if !slices.Contains(ClientAuthMethods, client.AuthMethod) {
		return Registration{}, &OAuthError{"invalid_client_metadata",
			"token_endpoint_auth_method is one of: " + strings.Join(ClientAuthMethods, ", ") + "."}
	}
	count := len(client.RedirectURIs)
	if count == 0 || count > maxRedirectURIs || slices.ContainsFunc(client.RedirectURIs, isBadRedirect) {
		return Registration{}, &OAuthError{"invalid_redirect_uri", "Give 1 to 10 redirect_uris with no fragment, " +
			"each https, http on loopback, or an application's own scheme."}
	}
	isGap := func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }
	client.Name = db.Text(strings.Join(strings.FieldsFunc(client.Name, isGap), " "), maxClientName)
	client.Name = cmp.Or(client.Name, "An unnamed client")
	made := Registration{
		ClientMetadata: client, ID: uuid.NewString(), GrantTypes: GrantTypes, ResponseTypes: []string{"code"},
	}
	row := db.MCPClientAddParams{ID: made.ID, Name: client.Name, RedirectUris: client.RedirectURIs}
	if client.AuthMethod != "none" {
		made.Secret = newToken()
		row.SecretHash = hash(made.Secret)
	}
	return made, t.Store.MCPClientAdd(ctx, row)
}

// CheckClient returns ErrUnknownClient unless the client is registered and, if it has a secret, this is it.
func (t Tokens) CheckClient(ctx context.Context, id, secret string) error {
	if !printableASCII.MatchString(id) {
		return ErrUnknownClient
	}
	client, err := t.Store.MCPClientGet(ctx, id)
	if db.Missing(err) || client.SecretHash != nil && subtle.ConstantTimeCompare(client.SecretHash, hash(secret)) != 1 {
		return ErrUnknownClient
	}
	return err
}

var (
	printableASCII = regexp.MustCompile(`^[!-~]+$`)
	// browserSchemes are those that a browser handles itself, and that so belong to no application.
	browserSchemes = []string{
		"", "about", "blob", "data", "file", "filesystem", "ftp", "javascript", "vbscript", "view-source", "ws", "wss",
	}
)

func isBadRedirect(address string) bool {
	parsed, err := url.Parse(address)
	switch {
	case err != nil, len(address) > maxRedirectURI, !printableASCII.MatchString(address),
		strings.ContainsAny(address, `#\`), parsed.User != nil:
		return true
	case parsed.Scheme == "https":
		return parsed.Hostname() == ""
	case parsed.Scheme == "http":
		return !Loopback(parsed.Host)
	}
	return slices.Contains(browserSchemes, parsed.Scheme)
}

// sameRedirect compares exactly, but for the port on loopback, which a desktop client picks anew each time (RFC 8252).
func sameRedirect(registered, asked string) bool {
	return !isBadRedirect(asked) && withoutLoopbackPort(registered) == withoutLoopbackPort(asked)
}

func withoutLoopbackPort(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" || !Loopback(parsed.Host) {
		return address
	}
	parsed.Host = strings.TrimSuffix(parsed.Host, ":"+parsed.Port())
	return parsed.String()
}
