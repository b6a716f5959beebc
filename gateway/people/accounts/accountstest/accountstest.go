// Package accountstest is an OAuth authorization server for tests. It has discovery, dynamic
// registration and revocation, insists on PKCE and the resource, and takes each code and refresh token once.
package accountstest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"openbot/gateway/people/accounts"
)

// Client is the client that the server knows without registration.
var Client = accounts.Client{ID: "made-by-hand", Secret: "secret-made-by-hand"}

// Server consents at once, as the user that the login_hint parameter names.
type Server struct {
	URL string

	mu                     sync.Mutex
	codes, access, refresh map[string]url.Values // each to the request that was consented to
}

// New serves until the test ends.
func New(t testing.TB) *Server {
	s := &Server{codes: map[string]url.Values{}, access: map[string]url.Values{}, refresh: map[string]url.Values{}}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]http.HandlerFunc{
		"GET /.well-known/oauth-authorization-server": s.metadata, "POST /register": register,
		"GET /authorize": s.authorize, "POST /token": s.token, "POST /revoke": s.revoke,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			handle(w, r)
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// As returns a vendor's provider with this server's addresses.
func (s *Server) As(provider accounts.Provider) accounts.Provider {
	provider.AuthURL = s.URL + "/authorize"
	provider.TokenURL = s.URL + "/token"
	provider.RevokeURL = s.URL + "/revoke"
	return provider
}

// Consent visits an address from Begin as a user, and returns the address to which the user is sent back.
func (s *Server) Consent(t testing.TB, address, user string) *url.URL {
	t.Helper()
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Get(address + "&login_hint=" + url.QueryEscape(user))
	require.NoError(t, err)
	defer response.Body.Close()
	back, err := response.Location()
	require.NoError(t, err)
	return back
}

// Connect connects a person's account, in which the user's name is the person's id.
func (s *Server) Connect(t testing.TB, service *accounts.Service, person, key string) {
	t.Helper()
	address, err := service.Begin(t.Context(), person, key)
	require.NoError(t, err)
	_, err = service.Finish(t.Context(), person, s.Consent(t, address, person).Query())
	require.NoError(t, err)
}

// User returns whose access token a request bears, or "".
func (s *Server) User(r *http.Request) string { return s.consentOf(r).Get("login_hint") }

func (s *Server) consentOf(r *http.Request) url.Values {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.access[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
}

// Protect lets through only tokens that were issued for the path /mcp of the host that is asked.
func (s *Server) Protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch resource := "http://" + r.Host + "/mcp"; {
		case r.URL.Path == "/metadata":
			answer(w, http.StatusOK, oauthex.ProtectedResourceMetadata{
				Resource: resource, AuthorizationServers: []string{s.URL}, ScopesSupported: []string{"notes"},
			})
		case s.consentOf(r).Get("resource") != resource:
			w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="http://`+r.Host+`/metadata"`)
			w.WriteHeader(http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// Expire voids every access token and, if asked, every refresh token.
func (s *Server) Expire(refreshToo bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.access)
	if refreshToo {
		clear(s.refresh)
	}
}

func (s *Server) metadata(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, oauthex.AuthServerMeta{
		Issuer: s.URL, AuthorizationEndpoint: s.URL + "/authorize", TokenEndpoint: s.URL + "/token",
		RegistrationEndpoint: s.URL + "/register", RevocationEndpoint: s.URL + "/revoke",
		CodeChallengeMethodsSupported:              []string{"S256"},
		TokenEndpointAuthMethodsSupported:          []string{"none", "client_secret_post"},
		AuthorizationResponseIssParameterSupported: true,
	})
}

func register(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusCreated, map[string]any{"client_id": rand.Text(), "token_endpoint_auth_method": "none"})
}

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	code := rand.Text()
	asked := r.URL.Query()
	asked.Set("login_hint", cmp.Or(asked.Get("login_hint"), "somebody"))
	s.codes[code] = asked
	query := url.Values{"code": {code}, "state": asked["state"], "iss": {s.URL}}
	http.Redirect(w, r, asked.Get("redirect_uri")+"?"+query.Encode(), http.StatusFound)
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("client_id") == "" {
		answer(w, http.StatusUnauthorized, map[string]string{"error": "invalid_client"})
		return
	}
	consent, ok := s.refresh[r.FormValue("refresh_token")]
	if r.FormValue("grant_type") == "authorization_code" {
		consent = s.codes[r.FormValue("code")]
		ok = consent.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier"))
	}
	delete(s.codes, r.FormValue("code"))
	delete(s.refresh, r.FormValue("refresh_token"))
	id := r.FormValue("client_id")
	wrongSecret := id == Client.ID && r.FormValue("client_secret") != Client.Secret
	if !ok || wrongSecret || id != consent.Get("client_id") || r.FormValue("resource") != consent.Get("resource") {
		answer(w, http.StatusBadRequest, map[string]string{"error": "invalid_grant"})
		return
	}
	access := rand.Text()
	refresh := rand.Text()
	s.access[access] = consent
	s.refresh[refresh] = consent
	answer(w, http.StatusOK, map[string]any{
		"access_token": access, "refresh_token": refresh, "token_type": "Bearer",
		"expires_in": 3600, "scope": consent.Get("scope"),
	})
}

func (s *Server) revoke(_ http.ResponseWriter, r *http.Request) {
	state := s.refresh[r.FormValue("token")].Get("state")
	delete(s.refresh, r.FormValue("token"))
	maps.DeleteFunc(s.access, func(_ string, consent url.Values) bool { return consent.Get("state") == state })
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
