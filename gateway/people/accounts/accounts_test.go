package accounts_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/people/accounts"
	"openbot/gateway/people/accounts/accountstest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const me, key = db.LocalAdmin, "google-drive"

func serviceOn(t *testing.T, store *db.Store) *accounts.Service {
	g := gatewaytest.New(t, store)
	return accounts.New(accounts.Config{
		Store: store, Audit: g.Audit, Vault: g.Vault, Client: http.DefaultClient, PublicURL: "https://openbot.test",
	})
}

func setUp(t *testing.T) (*accounts.Service, *accountstest.Server, *db.Store) {
	t.Parallel()
	store := dbtest.New(t)
	vendor := accountstest.New(t)
	service := serviceOn(t, store)
	require.NoError(t, service.Register(t.Context(), me, vendor.As(accounts.GoogleDrive), accountstest.Client))
	return service, vendor, store
}

func userOf(vendor *accountstest.Server, token string) string {
	return vendor.User(&http.Request{Header: http.Header{"Authorization": {"Bearer " + token}}})
}

func TestAnAnswerCountsOnlyOnceAndForWhoeverAsked(t *testing.T) {
	service, vendor, _ := setUp(t)
	address, err := service.Begin(t.Context(), me, key)
	require.NoError(t, err)
	assert.Regexp(t, `access_type=offline.*code_challenge_method=S256.*drive.readonly`, address)
	back := vendor.Consent(t, address, me).Query()

	_, err = service.Finish(t.Context(), "somebody-else", back)
	assert.ErrorContains(t, err, "begun by somebody else")
	_, err = service.Finish(t.Context(), me, url.Values{"state": {"forged"}, "code": back["code"]})
	assert.Error(t, err)
	_, err = service.Finish(t.Context(), me, url.Values{"state": back["state"], "error": {"access_denied"}})
	assert.ErrorContains(t, err, "did not give access: access_denied")
	_, err = service.Token(t.Context(), me, key)
	assert.ErrorIs(t, err, accounts.ErrNotConnected)

	_, err = service.Finish(t.Context(), me, back)
	require.NoError(t, err)
	_, err = service.Finish(t.Context(), me, back)
	assert.ErrorContains(t, err, "invalid_grant")
	account, err := service.Get(t.Context(), me, key)
	require.NoError(t, err)
	assert.Contains(t, account.Scope, "drive.readonly")
}

func TestDiscoveryTiesAnAnswerToItsIssuer(t *testing.T) {
	service, vendor, _ := setUp(t)
	protected := httptest.NewServer(vendor.Protect(http.NotFoundHandler()))
	plain := httptest.NewServer(http.NotFoundHandler())
	defer protected.Close()
	defer plain.Close()
	assert.ErrorContains(t, service.Register(t.Context(), me,
		accounts.Provider{Key: "notes", Resource: plain.URL}, accounts.Client{}), "publishes no OAuth metadata")
	require.NoError(t, service.Register(t.Context(), me,
		accounts.Provider{Key: "notes", Resource: protected.URL + "/mcp"}, accounts.Client{}))
	address, err := service.Begin(t.Context(), me, "notes")
	require.NoError(t, err)
	assert.Contains(t, address, "scope=notes")
	back := vendor.Consent(t, address, me).Query()
	for _, issuer := range []string{"", plain.URL} {
		back.Set("iss", issuer)
		_, err = service.Finish(t.Context(), me, back)
		assert.ErrorContains(t, err, "did not come from")
	}
}

func TestOnlyAKnownIssuersMetadataMayComeFromAnotherAddress(t *testing.T) {
	service, vendor, _ := setUp(t)
	target, err := url.Parse(vendor.URL)
	require.NoError(t, err)
	front := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	defer front.Close()
	provider := accounts.Provider{Key: "chat", Resource: front.URL + "/mcp"}
	for _, provider.Issuer = range []string{"", "https://another.test"} {
		assert.ErrorContains(t, service.Register(t.Context(), me, provider, accountstest.Client),
			"does not match issuer")
	}
	provider.Issuer = vendor.URL
	require.NoError(t, service.Register(t.Context(), me, provider, accountstest.Client))

	vendor.Connect(t, service, me, "chat")
	vendor.Expire(false)
	require.NoError(t, service.Expire(t.Context(), me, "chat"))
	token, err := service.Token(t.Context(), me, "chat")
	require.NoError(t, err, "a renewal names the resource too")
	assert.Equal(t, me, userOf(vendor, token))
}

func TestReplicasUseARefreshTokenOnce(t *testing.T) {
	service, vendor, store := setUp(t)
	replicas := []*accounts.Service{service, serviceOn(t, dbtest.Replica(t, store))}
	vendor.Connect(t, service, me, key)
	for range 2 {
		vendor.Expire(false)
		require.NoError(t, service.Expire(t.Context(), me, key))
		var callers sync.WaitGroup
		for i := range 10 {
			callers.Go(func() {
				token, err := replicas[i%2].Token(t.Context(), me, key)
				assert.NoError(t, err)
				assert.Equal(t, me, userOf(vendor, token))
			})
		}
		callers.Wait()
	}
}

func TestAnAccountEnds(t *testing.T) {
	service, vendor, store := setUp(t)
	for name, end := range map[string]func(token string){
		"when its person disconnects it": func(token string) {
			require.NoError(t, service.Disconnect(t.Context(), me, key))
			assert.Empty(t, userOf(vendor, token), "at the vendor too")
		},
		"when the vendor refuses it": func(string) {
			vendor.Expire(true)
			require.NoError(t, service.Expire(t.Context(), me, key))
		},
		"with its client": func(string) {
			require.NoError(t,
				service.Register(t.Context(), me, vendor.As(accounts.GoogleDrive), accounts.Client{ID: "another"}))
		},
	} {
		vendor.Connect(t, service, me, key)
		token, err := service.Token(t.Context(), me, key)
		require.NoError(t, err)
		end(token)
		_, err = service.Token(t.Context(), me, key)
		assert.ErrorIs(t, err, accounts.ErrNotConnected, name)
	}
	var rows int
	require.NoError(t, store.Pool.QueryRow(t.Context(),
		`SELECT count(*) FROM audit_events WHERE event_type = 'mcp.account_disconnected'`).Scan(&rows))
	assert.Equal(t, 3, rows)
}

// entra serves a resource and metadata shaped as Microsoft's: OpenID's document alone, at the end of the
// issuer's path, with a placeholder for the tenant and no word of PKCE.
func entra(t *testing.T, issuerPath, more string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch origin := "http://" + r.Host; r.URL.Path {
		case "/.well-known/oauth-protected-resource/mcp":
			fmt.Fprintf(w, `{"resource":"%[1]s/mcp","authorization_servers":["%[1]s/organizations/v2.0"],
				"scopes_supported":["api://notes/read"]}`, origin)
		case "/organizations/v2.0/.well-known/openid-configuration":
			fmt.Fprintf(w, `{"issuer":"%[1]s%[2]s","token_endpoint":"%[1]s/organizations/oauth2/v2.0/token",
				"authorization_endpoint":"%[1]s/organizations/oauth2/v2.0/authorize",%[3]s
				"scopes_supported":["openid","offline_access"]}`, origin, issuerPath, more)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestEntraIsDiscoveredAndItsNeedOfAnAdministratorExplained(t *testing.T) {
	service, _, _ := setUp(t)
	register := func(origin string) error {
		provider := accounts.Provider{Key: "notes", Resource: origin + "/mcp"}
		return service.Register(t.Context(), me, provider, accountstest.Client)
	}
	assert.ErrorContains(t, register(entra(t, "/{tenantid}/other", "")), "does not match issuer")
	assert.ErrorContains(t,
		register(entra(t, "/{tenantid}/v2.0", `"code_challenge_methods_supported":["plain"],`)), "PKCE")
	origin := entra(t, "/{tenantid}/v2.0", "")
	require.NoError(t, register(origin))

	address, err := service.Begin(t.Context(), me, "notes")
	require.NoError(t, err)
	consent, err := url.Parse(address)
	require.NoError(t, err)
	asked := consent.Query()
	assert.Equal(t, "S256", asked.Get("code_challenge_method"))
	assert.Equal(t, "api://notes/read offline_access", asked.Get("scope"))
	assert.NotContains(t, asked, "resource")
	_, err = service.Finish(t.Context(), me, url.Values{
		"state": asked["state"], "iss": {origin + "/a-tenant/v2.0"},
		"error": {"access_denied"}, "error_description": {"AADSTS90094: The grant requires admin permission."},
	})
	assert.ErrorContains(t, err, "Grant admin consent")
}
