package idp

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/markbates/goth/providers/openidConnect"
	"golang.org/x/oauth2"

	"openbot/db"
	"openbot/gateway/people/directory"
)

const discoveryLifetime = time.Hour

// discovery is what an issuer says of itself.
type discovery struct {
	*oidc.Provider `json:"-"`
	// Issuer holds "{tenantid}" where one endpoint serves all of Microsoft's tenants.
	Issuer string   `json:"issuer"`
	Scopes []string `json:"scopes_supported"`

	at time.Time
}

func (p *Providers) discover(ctx context.Context, issuer string) (*discovery, error) {
	if known, ok := p.discovered.Load(issuer); ok && time.Since(known.(*discovery).at) < discoveryLifetime {
		return known.(*discovery), nil
	}
	ctx = oidc.ClientContext(ctx, p.Client)
	if strings.HasPrefix(issuer, microsoftHost) {
		// Microsoft names itself by the tenant's id however it was asked for. oidcClaims checks each token's issuer.
		ctx = oidc.InsecureIssuerURLContext(ctx, issuer)
	}
	provider, err := oidc.NewProvider(ctx, issuer)
	// People write an issuer with and without its last slash.
	other, mismatch := errors.AsType[*oidc.IssuerMismatchError](err)
	if mismatch && strings.TrimSuffix(other.Discovered, "/") == strings.TrimSuffix(issuer, "/") {
		provider, err = oidc.NewProvider(ctx, other.Discovered)
	}
	if err != nil {
		return nil, err
	}
	found := &discovery{Provider: provider, at: time.Now()}
	endpoint := provider.Endpoint()
	if err := errors.Join(provider.Claims(found), CheckURL(endpoint.AuthURL), CheckURL(endpoint.TokenURL)); err != nil {
		return nil, err
	}
	p.discovered.Store(issuer, found)
	return found, nil
}

// client returns goth's OpenID Connect provider, which runs the code flow for every vendor. goth's own providers for
// Google, Microsoft and Okta send no PKCE verifier, and the last two drop the ID token, which
// could then not be verified.
func (p *Providers) client(ctx context.Context, provider Provider) (*openidConnect.Provider, *discovery, error) {
	found, err := p.discover(ctx, provider.Issuer)
	if err == nil && provider.secret == "" {
		provider.secret, err = p.Directory.Vault.Secret(ctx, credentialKind, provider.ID, credentialKey)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %s", provider.Issuer, err.Error())
	}
	scopes := []string{oidc.ScopeOpenID, "email", "profile"}
	if slices.Contains(found.Scopes, "groups") {
		scopes = append(scopes, "groups")
	}
	client, err := openidConnect.NewCustomisedURL(provider.ClientID, provider.secret, p.CallbackURL(provider.ID),
		found.Endpoint().AuthURL, found.Endpoint().TokenURL, found.Issuer, "", "", scopes...)
	if err == nil {
		client.HTTPClient = p.Client
	}
	return client, found, err
}

func (p *Providers) oidcAddress(
	ctx context.Context, provider Provider, attempt db.AttemptCreateParams, who hint,
) (string, error) {
	client, _, err := p.client(ctx, provider)
	if err != nil {
		return "", err
	}
	options := map[string]string{
		"nonce": attempt.Nonce, "code_challenge": oauth2.S256ChallengeFromVerifier(attempt.Verifier),
		"code_challenge_method": "S256",
	}
	if who.email != "" {
		options["login_hint"] = who.email
	}
	// Most people have several accounts with these two, and would otherwise be stuck with the wrong one.
	if who.email == "" && (provider.ID == "google" || provider.ID == "microsoft") {
		options["prompt"] = "select_account"
	} else if who.askAgain {
		options["prompt"] = "login"
	}
	client.SetAuthCodeOptions(options)
	session, err := client.BeginAuth(attempt.State)
	if err != nil {
		return "", err
	}
	return session.GetAuthURL()
}

func (p *Providers) oidcClaims(
	ctx context.Context, provider Provider, attempt db.SignInAttempt, query url.Values,
) (none directory.Claims, err error) {
	client, found, err := p.client(ctx, provider)
	if err != nil {
		return none, err
	}
	var session openidConnect.Session
	callback := url.Values{"code": {query.Get("code")}, "code_verifier": {attempt.Verifier}}
	if _, err := session.Authorize(client, callback); err != nil {
		return none, err
	}
	// goth does not check the token's signature. The issuer is checked below, since Microsoft's varies by tenant.
	verifier := found.Verifier(&oidc.Config{ClientID: provider.ClientID, SkipIssuerCheck: true})
	token, err := verifier.Verify(ctx, session.IDToken)
	if err != nil {
		return none, err
	}
	var said profile
	if err := token.Claims(&said); err != nil {
		return none, err
	}
	switch {
	case !found.issued(token.Issuer, said.Tenant):
		return none, fmt.Errorf("the ID token is from %q, not %q", token.Issuer, found.Issuer)
	case subtle.ConstantTimeCompare([]byte(token.Nonce), []byte(attempt.Nonce)) != 1:
		return none, errors.New("the ID token is for another sign-in")
	case said.Party != "" && said.Party != provider.ClientID:
		return none, errors.New("the ID token is for another client")
	}
	if err := p.addUserInfo(ctx, found, session.AccessToken, token.Subject, &said); err != nil {
		return none, err
	}
	return said.claims(provider, found, token.Subject), nil
}

// addUserInfo adds what Okta and others keep out of an ID token that comes with an access token.
func (p *Providers) addUserInfo(
	ctx context.Context, found *discovery, accessToken, subject string, said *profile,
) error {
	tokenSuffices := found.Issuer == googleIssuer || strings.HasPrefix(found.Issuer, microsoftHost) ||
		said.Verified != nil && said.Groups != nil
	if tokenSuffices || found.UserInfoEndpoint() == "" {
		return nil
	}
	tokens := oauth2.StaticTokenSource(&oauth2.Token{AccessToken: accessToken})
	info, err := found.UserInfo(oidc.ClientContext(ctx, p.Client), tokens)
	if err != nil {
		return err
	}
	if info.Subject != subject {
		return errors.New("the user info is about somebody else")
	}
	if info.Email != "" && info.Email != said.Email {
		said.Verified = nil
	}
	return info.Claims(said)
}
