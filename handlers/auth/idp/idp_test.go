package idp_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/people/directory"
	"openbot/handlers/auth/idp"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

type object = map[string]any

const (
	ours, theirs = "11111111-1111-1111-1111-111111111111", "22222222-2222-2222-2222-222222222222"
	google       = "https://accounts.google.com"
)

func microsoft(tenant string) string { return "https://login.microsoftonline.com/" + tenant + "/v2.0" }

var (
	browser    = []byte("the browser's mark")
	signingKey = sync.OnceValue(func() *rsa.PrivateKey {
		key, _ := rsa.GenerateKey(rand.Reader, 2048)
		return key
	})
)

func newProviders(t *testing.T, client *http.Client, configured ...idp.Provider) *idp.Providers {
	g := gatewaytest.New(t, dbtest.New(t))
	people := &directory.Directory{
		Store: g.Store, Audit: g.Audit, Vault: g.Vault, Pauses: g.Pauses, Admins: []string{"boss@example.test"},
	}
	providers, err := idp.New(t.Context(), idp.Config{
		Directory: people, Client: client, PublicURL: "http://127.0.0.1:1", Configured: configured,
	})
	require.NoError(t, err)
	return providers
}

// vendor answers, in this process, every request that is meant for Google or Microsoft.
type vendor struct {
	issuer, token, challenge string
	// typed is the address that the person gives first.
	typed string
}

func (v *vendor) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	switch base := "https://" + r.URL.Host; {
	case strings.HasSuffix(r.URL.Path, "/openid-configuration"):
		_ = json.NewEncoder(w).Encode(object{
			"issuer": v.issuer, "authorization_endpoint": base + "/auth",
			"token_endpoint": base + "/token", "jwks_uri": base + "/keys",
		})
	case r.URL.Path == "/keys":
		(&oidctest.Server{
			PublicKeys: []oidctest.PublicKey{{PublicKey: signingKey().Public(), KeyID: "key", Algorithm: oidc.RS256}},
		}).ServeHTTP(w, r)
	case oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == v.challenge:
		_ = json.NewEncoder(w).Encode(object{"access_token": "access", "token_type": "Bearer", "id_token": v.token})
	default:
		w.WriteHeader(http.StatusBadRequest)
	}
	return w.Result(), nil
}

// begin starts a sign-in that the vendor will answer with the claims, and returns the query of its callback.
func (v *vendor) begin(t *testing.T, p *idp.Providers, id string, key *rsa.PrivateKey, claims object) url.Values {
	address, err := p.Begin(t.Context(), id, browser, "/", v.typed)
	require.NoError(t, err)
	asked, err := url.Parse(address)
	require.NoError(t, err)
	all := object{
		"iss": v.issuer, "aud": "client", "sub": rand.Text(),
		"exp": time.Now().Add(time.Hour).Unix(), "nonce": asked.Query().Get("nonce"),
	}
	maps.Copy(all, claims)
	payload, err := json.Marshal(all)
	require.NoError(t, err)
	v.token = oidctest.SignIDToken(key, "key", oidc.RS256, string(payload))
	v.challenge = asked.Query().Get("code_challenge")
	return url.Values{"state": {asked.Query().Get("state")}, "code": {"code"}}
}

// world returns a deployment that allows example.test, and a function that signs in to it with some claims.
func world(t *testing.T, v *vendor, provider idp.Provider) (*idp.Providers, func(object) (db.Person, error)) {
	p := newProviders(t, &http.Client{Transport: v}, provider)
	require.NoError(t, p.Directory.AllowDomains(t.Context(), db.LocalAdmin, []string{"example.test"}))
	return p, func(claims object) (db.Person, error) {
		person, _, err := p.Finish(t.Context(), provider.ID, browser, v.begin(t, p, provider.ID, signingKey(), claims))
		return person, err
	}
}

func refuses(t *testing.T, signIn func(object) (db.Person, error), says string, claims ...object) {
	t.Helper()
	for _, one := range claims {
		_, err := signIn(one)
		assert.ErrorContains(t, err, says, one)
	}
}

func TestGoogleLetsInOnlyThoseWhoAreExpectedAndVouchedFor(t *testing.T) {
	p, signIn := world(t, &vendor{issuer: google}, idp.Google("client", "secret"))
	workspace := func(subject, email string) object {
		return object{
			"sub": subject, "email": email, "email_verified": true, "hd": "any.test", "groups": []string{"finance"},
		}
	}
	refuses(t, signIn, "has not been invited",
		object{"email": "guest@gmail.com", "email_verified": true}, workspace("1", "a@sub.example.test"))
	refuses(t, signIn, "has not verified", object{"email": "boss@example.test", "hd": "example.test"}, object{
		"email": "boss@example.test", "email_verified": "false",
	})
	refuses(t, signIn, "private Google account", object{"email": "boss@example.test", "email_verified": true})
	refuses(t, signIn, "no usable email", workspace("1", "bo\u017fs@example.test"),
		workspace("1", directory.Placeholder), workspace("1", "Boss <boss@example.test>"))

	_, err := p.Directory.Invite(t.Context(), db.LocalAdmin, []string{"guest@gmail.com"}, directory.Auditor)
	require.NoError(t, err)
	guest, err := signIn(object{
		"iss": "accounts.google.com", "sub": "guest", "email": "guest@gmail.com", "email_verified": true,
	})
	require.NoError(t, err)
	assert.Equal(t, directory.Auditor, guest.Role)

	member, err := signIn(workspace("member", "member@example.test"))
	require.NoError(t, err)
	assert.Empty(t, member.Groups)
	refuses(t, signIn, "another account", workspace("successor", "member@example.test"))
	renamed, err := signIn(workspace("member", "renamed@example.test"))
	require.NoError(t, err)
	assert.Equal(t, []string{member.ID, "renamed@example.test"}, []string{renamed.ID, renamed.Email})
	same, err := signIn(object{"sub": "member", "email": "boss@example.test"})
	require.NoError(t, err)
	assert.Equal(t, []string{member.ID, "renamed@example.test", directory.User},
		[]string{same.ID, same.Email, same.Role})

	boss, err := signIn(workspace("boss", "Boss@Example.test"))
	require.NoError(t, err)
	assert.Equal(t, []string{db.LocalAdmin, directory.Admin}, []string{boss.ID, boss.Role})
}

func TestAnyOfMicrosoftsTenantsCanClaimAnAddressThatItDoesNotOwn(t *testing.T) {
	_, signIn := world(t, &vendor{issuer: microsoft("{tenantid}")}, idp.Microsoft("common", "client", "secret"))
	refuses(t, signIn, "does not vouch",
		object{"iss": microsoft(theirs), "tid": theirs, "email": "boss@example.test", "email_verified": true},
		object{"iss": microsoft(theirs), "tid": theirs, "email": "boss@example.test", "xms_edov": false})
	refuses(t, signIn, "has not been invited", object{
		"iss": microsoft(theirs), "tid": theirs, "email": "a@elsewhere.test", "xms_edov": true,
	})
	refuses(t, signIn, "could not be verified", object{
		"iss": microsoft(theirs), "tid": ours, "email": "a@example.test", "xms_edov": true,
	})
	member, err := signIn(object{
		"iss": microsoft(ours), "tid": ours, "email": "a@example.test", "xms_edov": "1", "groups": []string{"finance"},
	})
	require.NoError(t, err)
	assert.Empty(t, member.Groups, "any tenant can name its groups as it likes")
}

func TestTheCompanysOwnTenantLetsInItsMembersButNotItsGuests(t *testing.T) {
	_, signIn := world(t, &vendor{issuer: microsoft(ours)}, idp.Microsoft("example.test", "client", "secret"))
	refuses(t, signIn, "could not be verified", object{
		"iss": microsoft(theirs), "tid": theirs, "email": "a@example.test", "xms_edov": true,
	})
	refuses(t, signIn, "does not vouch", object{
		"tid": ours, "idp": "https://sts.windows.net/" + theirs + "/", "email": "boss@example.test",
	})
	refuses(t, signIn, "too many groups", object{
		"tid": ours, "email": "b@example.test", "_claim_names": object{"groups": "src1"},
		"_claim_sources": object{"src1": object{"endpoint": "https://graph.example.test/getMemberObjects"}},
	})
	member, err := signIn(object{"tid": ours, "preferred_username": "a@brand.test", "groups": "finance"})
	require.NoError(t, err)
	assert.Equal(t, []string{"a@brand.test", "finance"}, append([]string{member.Email}, member.Groups...))
}

func TestAnIDTokenCountsOnlyOnceAndOnlyForItsOwnSignIn(t *testing.T) {
	v := &vendor{issuer: google}
	p, signIn := world(t, v, idp.Google("client", "secret"))
	good := object{"sub": "1", "email": "a@example.test", "email_verified": true, "hd": "example.test"}
	for name, wrong := range (object{
		"nonce": "another", "aud": "another", "azp": "another", "iss": "https://another.test", "exp": 1,
	}) {
		claims := maps.Clone(good)
		claims[name] = wrong
		refuses(t, signIn, "could not be verified", claims)
	}
	finish := func(browser []byte, query url.Values) error {
		_, _, err := p.Finish(t.Context(), "google", browser, query)
		return err
	}
	otherKey, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	assert.ErrorContains(t, finish(browser, v.begin(t, p, "google", otherKey, good)), "could not be verified")
	assert.ErrorContains(t, finish([]byte("another browser"), v.begin(t, p, "google", signingKey(), good)), "Start again")
	query := v.begin(t, p, "google", signingKey(), good)
	assert.NoError(t, finish(browser, query))
	assert.ErrorContains(t, finish(browser, query), "Start again")
}

func TestAProviderThatLeavesTheSettingsTakesItsSignInsWithIt(t *testing.T) {
	p := newProviders(t, http.DefaultClient, idp.Google("client", "secret"))
	store := p.Directory.Store
	for _, label := range []string{"google", "okta", ""} {
		require.NoError(t, store.SessionCreate(t.Context(), db.SessionCreateParams{
			ID: rand.Text(), TokenHash: []byte(rand.Text()), PersonID: db.LocalAdmin,
			Kind: "browser", Label: label, ExpiresAt: time.Now().Add(time.Hour)}))
	}
	_, err := idp.New(t.Context(), p.Config)
	require.NoError(t, err)
	var left []string
	require.NoError(t,
		store.Pool.QueryRow(t.Context(), "SELECT array_agg(label ORDER BY label) FROM sessions").Scan(&left))
	assert.Equal(t, []string{"", "google"}, left)
}

func TestARegisteredProviderIsBelievedAboutItsDomainsAlone(t *testing.T) {
	v := &vendor{issuer: "https://id.example.test/application/o/openbot/"}
	p := newProviders(t, &http.Client{Transport: v})
	admin, err := p.Directory.Store.PersonGet(t.Context(), db.LocalAdmin)
	require.NoError(t, err)
	_, err = p.Register(t.Context(), admin, idp.Draft{
		ProviderID: "company", Domain: "example.test", Issuer: v.issuer, ClientID: "client", ClientSecret: "secret",
	})
	require.NoError(t, err)
	_, err = p.Directory.Invite(t.Context(), db.LocalAdmin, []string{"partner@elsewhere.test"}, directory.Admin)
	require.NoError(t, err)
	signIn := func(claims object) (db.Person, error) {
		person, _, err := p.Finish(t.Context(), "company", browser, v.begin(t, p, "company", signingKey(), claims))
		return person, err
	}

	for _, claims := range []object{
		{"sub": "okta", "email": "omitted@example.test"},
		{"sub": "authentik", "email": "false@example.test", "email_verified": false},
	} {
		person, err := signIn(claims)
		require.NoError(t, err)
		assert.Equal(t, claims["email"], person.Email)
	}
	refuses(t, signIn, "is not one",
		object{"email": "partner@elsewhere.test", "email_verified": true}, object{"email": "a@sub.example.test"})
	same, err := signIn(object{"sub": "okta", "email": "moved@elsewhere.test", "email_verified": true})
	require.NoError(t, err)
	assert.Equal(t, "omitted@example.test", same.Email)
}

func TestOktaFromTheSettingsHasNoDomainAndMustVerifyAnAddress(t *testing.T) {
	const issuer = "https://example.okta.test"
	_, signIn := world(t, &vendor{issuer: issuer}, idp.Okta(issuer, "client", "secret"))
	refuses(t, signIn, "has not verified", object{"email": "boss@example.test"})
}

func TestAnAnswerForAnotherAddressThanWasTypedSignsNobodyIn(t *testing.T) {
	const issuer = "https://example.okta.com"
	p, signIn := world(t, &vendor{issuer: issuer, typed: "Ann@example.test"}, idp.Okta(issuer, "client", "secret"))
	_, err := signIn(object{"email": "boss@example.test", "email_verified": true})
	require.ErrorIs(t, err, idp.OtherAccount{Next: "/"})
	again, err := p.Restart(t.Context(), "okta", browser, "/")
	require.NoError(t, err)
	assert.Contains(t, again, "prompt=login")
	person, err := signIn(object{"email": "ann@example.test", "email_verified": true})
	require.NoError(t, err)
	assert.Equal(t, "ann@example.test", person.Email)
}
