package accounts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"openbot/gateway/base/web"
)

const (
	maxMetadata = 1 << 20
	oauthPath   = "/.well-known/oauth-authorization-server"
	openIDPath  = "/.well-known/openid-configuration"
	// anyTenant stands for the person's tenant in the issuer of Entra's shared endpoints.
	anyTenant = "{tenantid}"
)

// metadata reads what an authorization server says of itself.
// It must name itself as the issuer, or else the known one, if there is one.
// The SDK's reader is not used, since it refuses Entra's document.
func (s *Service) metadata(ctx context.Context, issuer, known string) (*oauthex.AuthServerMeta, error) {
	parsed, ok := web.Parse(issuer)
	if !ok || !isSecure(issuer) {
		return nil, errors.New("its authorization server has no https address")
	}
	origin := parsed.Scheme + "://" + parsed.Host
	path := strings.TrimSuffix(parsed.EscapedPath(), "/")
	addresses := []string{origin + oauthPath + path, origin + openIDPath + path, origin + path + openIDPath}
	for _, address := range slices.Compact(addresses) {
		server, err := s.fetchMetadata(ctx, address)
		if err != nil {
			return nil, err
		}
		if server == nil {
			continue
		}
		// A server from before MCP had resource metadata publishes at its root for an issuer below it.
		isBelow := path == "" && strings.HasPrefix(server.Issuer, origin+"/")
		if !namesItself(server, origin+path) && !isBelow && (known == "" || server.Issuer != known) {
			return nil, fmt.Errorf("its metadata's issuer %q does not match issuer %q", server.Issuer, origin+path)
		}
		return server, checkMetadata(server, strings.Contains(address, openIDPath))
	}
	return nil, errors.New("it publishes no OAuth metadata")
}

// fetchMetadata returns nil if the address has no metadata. Some sites answer every address with a page.
func (s *Service) fetchMetadata(ctx context.Context, address string) (*oauthex.AuthServerMeta, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := s.config.Client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusInternalServerError {
		return nil, fmt.Errorf("its authorization server answered %s", response.Status)
	}
	var server oauthex.AuthServerMeta
	isJSON := json.NewDecoder(io.LimitReader(response.Body, maxMetadata)).Decode(&server) == nil
	if !isJSON || response.StatusCode != http.StatusOK || server.AuthorizationEndpoint == "" {
		return nil, nil
	}
	return &server, nil
}

// checkMetadata lets an OpenID document be silent on PKCE: Entra and Cognito support it and do not say so.
func checkMetadata(server *oauthex.AuthServerMeta, openID bool) error {
	methods := server.CodeChallengeMethodsSupported
	if !slices.Contains(methods, "S256") && (len(methods) > 0 || !openID) {
		return errors.New("its authorization server does not offer PKCE with S256")
	}
	notSecure := func(address string) bool { return address != "" && !isSecure(address) }
	endpoints := []string{
		server.AuthorizationEndpoint, server.TokenEndpoint, server.RegistrationEndpoint, server.RevocationEndpoint,
	}
	if server.TokenEndpoint == "" || slices.ContainsFunc(endpoints, notSecure) {
		return errors.New("an endpoint in its metadata is missing or has no https address")
	}
	return nil
}

// tenantSegment is the first segment of an Entra issuer's path.
var tenantSegment = regexp.MustCompile(`^(https?://[^/]+)/[^/]+`)

// namesItself reports whether the metadata is that of the issuer that was asked.
// Entra is asked by a tenant's domain, "common" or "organizations", and answers with the tenant's id or anyTenant.
func namesItself(server *oauthex.AuthServerMeta, asked string) bool {
	named := strings.TrimSuffix(server.Issuer, "/")
	if isEntra(server.AuthorizationEndpoint) {
		return withAnyTenant(named) == withAnyTenant(asked)
	}
	return named == asked
}

func withAnyTenant(issuer string) string {
	return tenantSegment.ReplaceAllString(issuer, "$1/"+anyTenant)
}

// isEntra knows Microsoft Entra by its path, which is the same in every cloud and under a custom domain.
func isEntra(authURL string) bool {
	path, _, _ := strings.Cut(authURL, "?")
	return strings.HasSuffix(path, "/oauth2/v2.0/authorize")
}

// isSecure reports whether an address is https, or on this machine.
func isSecure(address string) bool {
	parsed, ok := web.Parse(address)
	if !ok {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname())
	return parsed.Scheme == "https" || parsed.Hostname() == "localhost" || ip.IsLoopback()
}

// withoutQuery is the name by which a server is known as a resource. Its query may hold a key.
func withoutQuery(address *url.URL) string {
	return address.Scheme + "://" + address.Host + address.EscapedPath()
}
