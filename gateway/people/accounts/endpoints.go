package accounts

import (
	"context"
	"net/url"
	"strings"

	"openbot/db"
	"openbot/gateway/base/fault"
)

// Endpoints are what an administrator gives by hand for a service whose metadata is missing or wrong.
// Scopes, which are separated by spaces, may also be given alone.
type Endpoints struct{ AuthURL, TokenURL, Scopes string }

// Endpoints returns what was given by hand for a service, if anything was.
func (s *Service) Endpoints(ctx context.Context, key string) (Endpoints, error) {
	row, err := s.config.Store.OauthClientGet(ctx, key)
	if db.Missing(err) {
		return Endpoints{}, nil
	}
	return providerOf(row).ByHand, err
}

// applyEndpoints puts what was given by hand in the place of what would be discovered.
func (p *Provider) applyEndpoints() error {
	if scopes := strings.Fields(p.ByHand.Scopes); len(scopes) > 0 {
		p.Scopes = scopes
	}
	authURL := strings.TrimSpace(p.ByHand.AuthURL)
	tokenURL := strings.TrimSpace(p.ByHand.TokenURL)
	if authURL == "" && tokenURL == "" {
		return nil
	}
	if !isSecure(authURL) || !isSecure(tokenURL) {
		return fault.New(fault.Invalid,
			"Give both the authorization address and the token address, each beginning with https://, or neither.")
	}
	p.AuthURL = authURL
	p.TokenURL = tokenURL
	p.Issuer = ""
	p.RevokeURL = ""
	if resource, err := url.Parse(p.Resource); err == nil && p.Resource != "" {
		p.Resource = withoutQuery(resource)
	}
	return nil
}
