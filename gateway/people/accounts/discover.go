package accounts

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"openbot/gateway/base/fault"
)

// completeRegistration discovers the endpoints and registers a client, where the administrator gave none.
func (s *Service) completeRegistration(ctx context.Context, provider *Provider, client *Client) (err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := provider.applyEndpoints(); err != nil {
		return err
	}
	server := &oauthex.AuthServerMeta{}
	if provider.AuthURL == "" {
		if server, err = s.discover(ctx, provider); err != nil {
			return s.serviceError(provider.Title+" did not say how people sign in", err)
		}
	}
	if isEntra(provider.AuthURL) {
		// Entra takes the audience from the scopes, and refuses a resource that is not their application's id.
		provider.Resource = ""
	}
	method := "client_secret_basic"
	for _, preferred := range []string{"client_secret_post", "none"} {
		if slices.Contains(server.TokenEndpointAuthMethodsSupported, preferred) && (preferred != "none" ||
			client.Secret == "") {
			method = preferred
		}
	}
	if client.ID == "" {
		if server.RegistrationEndpoint == "" {
			return fault.New(fault.Invalid, "%s does not register clients by itself. Make an OAuth client there "+
				"with the redirect address %s, and enter its id and secret.", provider.Title, s.RedirectURL())
		}
		made, err := oauthex.RegisterClient(ctx, server.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
			ClientName: "OpenBot", RedirectURIs: []string{s.RedirectURL()},
			TokenEndpointAuthMethod: method, Scope: strings.Join(provider.Scopes, " "),
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}, s.config.Client)
		if err != nil {
			return s.serviceError(provider.Title+" did not register a client", err)
		}
		*client = Client{made.ClientID, made.ClientSecret}
		method = cmp.Or(made.TokenEndpointAuthMethod, method)
	}
	if provider.Style == oauth2.AuthStyleAutoDetect && (client.Secret == "" || method == "client_secret_post") {
		provider.Style = oauth2.AuthStyleInParams
	}
	return nil
}

// discover finds an MCP server's authorization server, as the protocol's authorization chapter lays down.
func (s *Service) discover(ctx context.Context, provider *Provider) (*oauthex.AuthServerMeta, error) {
	resource, err := url.Parse(provider.Resource)
	if err != nil {
		return nil, err
	}
	challenge, err := s.challenge(ctx, provider.Resource)
	if err != nil {
		return nil, err
	}
	origin := resource.Scheme + "://" + resource.Host
	described := s.resourceMetadata(ctx, challenge["resource_metadata"], origin, resource)
	server, err := s.metadata(ctx, strings.TrimSuffix(described.AuthorizationServers[0], "/"), provider.Issuer)
	if err != nil {
		return nil, err
	}
	provider.Resource = described.Resource
	provider.Issuer = server.Issuer
	provider.NamesIssuer = server.AuthorizationResponseIssParameterSupported
	provider.AuthURL = server.AuthorizationEndpoint
	provider.TokenURL = server.TokenEndpoint
	provider.RevokeURL = server.RevocationEndpoint
	if len(provider.Scopes) == 0 {
		provider.Scopes = strings.Fields(cmp.Or(challenge["scope"], strings.Join(described.ScopesSupported, " ")))
	}
	if len(provider.Scopes) > 0 && slices.Contains(server.ScopesSupported, "offline_access") &&
		!slices.Contains(provider.Scopes, "offline_access") {
		provider.Scopes = append(slices.Clip(provider.Scopes), "offline_access")
	}
	return server, nil
}

// challenge returns the parameters with which a server turns away a request that has no token.
func (s *Service) challenge(ctx context.Context, address string) (map[string]string, error) {
	ping := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, ping)
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}
	response, err := s.config.Client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	// Without one, the well-known addresses remain.
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate"))
	for _, challenge := range challenges {
		if challenge.Scheme == "bearer" {
			return challenge.Params, nil
		}
	}
	return nil, nil
}

// resourceMetadata returns a server's resource metadata. One that has none is its own authorization server.
func (s *Service) resourceMetadata(
	ctx context.Context, hint, origin string, resource *url.URL,
) *oauthex.ProtectedResourceMetadata {
	wellKnown := origin + "/.well-known/oauth-protected-resource"
	own := wellKnown + resource.EscapedPath()
	bare := withoutQuery(resource)
	trimmed := strings.TrimSuffix(bare, "/")
	names := slices.Compact([]string{resource.String(), bare, trimmed, trimmed + "/", origin, origin + "/"})
	for _, address := range slices.Compact([]string{cmp.Or(hint, own), own, wellKnown}) {
		for _, name := range names {
			found, err := oauthex.GetProtectedResourceMetadata(ctx, address, name, s.config.Client)
			if err == nil && len(found.AuthorizationServers) > 0 {
				return found
			}
		}
	}
	return &oauthex.ProtectedResourceMetadata{Resource: bare, AuthorizationServers: []string{origin}}
}
