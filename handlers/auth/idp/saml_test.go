package idp_test

import (
	"encoding/base64"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/crewjam/saml/samlidp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/handlers/auth/idp"
	"openbot/handlers/auth/idp/idptest"
)

func withSAML(t *testing.T) (p *idp.Providers, provider string, admin db.Person) {
	p = newProviders(t, http.DefaultClient)
	metadata, err := p.Metadata("company")
	require.NoError(t, err)
	provider = idptest.SAML(t, metadata, samlidp.User{Name: "member", Email: "member@example.test"}, samlidp.User{
		Name: "outsider", Email: "a@elsewhere.test",
	})
	admin, err = p.Directory.Store.PersonGet(t.Context(), db.LocalAdmin)
	require.NoError(t, err)
	_, err = p.Register(t.Context(), admin, idp.Draft{
		ProviderID: "company", Domain: "example.test", Metadata: provider + "/metadata",
	})
	require.NoError(t, err)
	return p, provider, admin
}

var hiddenField = regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`)

// answer signs a user in at the provider, and returns the form that it has the browser post.
func answer(t *testing.T, p *idp.Providers, provider, user string) url.Values {
	fields := func(response *http.Response, err error) url.Values {
		require.NoError(t, err)
		defer response.Body.Close()
		page, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		form := url.Values{}
		for _, field := range hiddenField.FindAllStringSubmatch(string(page), -1) {
			form.Set(field[1], html.UnescapeString(field[2]))
		}
		return form
	}
	address, err := p.Begin(t.Context(), "company", browser, "/", "")
	require.NoError(t, err)
	login := fields(http.Get(address))
	login["user"], login["password"] = []string{user}, []string{idptest.Password}
	return fields(http.PostForm(provider+"/sso", login))
}

func TestASAMLAnswerCountsOnceUnalteredInTheBrowserThatAskedAndBroughtIt(t *testing.T) {
	p, provider, _ := withSAML(t)
	receive := func(form url.Values) (url.Values, error) {
		path, err := p.Receive(t.Context(), "company", form)
		_, query, _ := strings.Cut(path, "?")
		values, _ := url.ParseQuery(query)
		return values, err
	}
	finish := func(browser []byte, form url.Values, without string) error {
		query, err := receive(form)
		query.Del(without)
		if err == nil {
			_, _, err = p.Finish(t.Context(), "company", browser, query)
		}
		return err
	}
	assert.ErrorContains(t, finish([]byte("another browser"), answer(t, p, provider, "member"), ""), "Start again")
	assert.ErrorContains(t, finish(browser, answer(t, p, provider, "member"), "code"), "Start again")
	assert.ErrorContains(t, finish(browser, answer(t, p, provider, "outsider"), ""), "is not one")

	form := answer(t, p, provider, "member")
	response, err := base64.StdEncoding.DecodeString(form.Get("SAMLResponse"))
	require.NoError(t, err)
	for _, altered := range []string{
		strings.ReplaceAll(string(response), "member@", "boss@"),
		regexp.MustCompile(`(?s)<ds:Signature .*?</ds:Signature>`).ReplaceAllString(string(response), ""),
		"<",
	} {
		require.NotEqual(t, string(response), altered)
		_, err := receive(url.Values{
			"RelayState": form["RelayState"], "SAMLResponse": {base64.StdEncoding.EncodeToString([]byte(altered))},
		})
		assert.ErrorContains(t, err, "could not be verified")
	}
	assert.NoError(t, finish(browser, form, ""))
	assert.ErrorContains(t, finish(browser, form, ""), "Start again")
	form["RelayState"] = answer(t, p, provider, "member")["RelayState"]
	assert.ErrorContains(t, finish(browser, form, ""), "could not be verified")
}

func TestAProviderThatCannotWorkIsNotRegistered(t *testing.T) {
	p, provider, admin := withSAML(t)
	ours, err := p.Metadata("company")
	require.NoError(t, err)
	for says, draft := range map[string]idp.Draft{
		"lower-case letters": {ProviderID: "okta", Domain: "a.test"},
		"email domain":       {ProviderID: "other"},
		"Anybody can get":    {ProviderID: "other", Domain: "GMail.com"},
		"already signs in":   {ProviderID: "other", Domain: "a.test, @example.test"},
		"client secret":      {ProviderID: "other", Domain: "a.test", Issuer: provider},
		"not an https address": {
			ProviderID: "other", Domain: "a.test", Issuer: "http://id.a.test", ClientID: "a", ClientSecret: "b",
		},
		"could not be read": {
			ProviderID: "other", Domain: "a.test", Issuer: provider, ClientID: "a", ClientSecret: "b",
		},
		"not SAML metadata":      {ProviderID: "other", Domain: "a.test", Metadata: "<html>"},
		"an identity provider's": {ProviderID: "other", Domain: "a.test", Metadata: "\ufeff" + string(ours)},
		"own address (adminEmail)": {
			ProviderID: "other", Domain: "a.test", Metadata: provider + "/metadata", AdminEmail: "me@b.test",
		},
		"is another provider": {
			ProviderID: "company", Domain: "a.test",
			Metadata: strings.Replace(p.Registered()[0].Metadata, `entityID="`, `entityID="other`, 1),
		},
	} {
		_, err := p.Register(t.Context(), admin, draft)
		assert.ErrorContains(t, err, says)
	}
	assert.Len(t, p.Registered(), 1)
}

func TestADomainThatIsTakenOffAProviderTakesItsPeopleWithIt(t *testing.T) {
	p, provider, admin := withSAML(t)
	store := p.Directory.Store
	register := func(domains string) {
		_, err := p.Register(t.Context(), admin, idp.Draft{
			ProviderID: "company", Domain: domains, Metadata: provider + "/metadata",
		})
		require.NoError(t, err)
	}
	signIn := func(user string) (db.Person, error) {
		path, err := p.Receive(t.Context(), "company", answer(t, p, provider, user))
		require.NoError(t, err)
		callback, err := url.Parse(path)
		require.NoError(t, err)
		person, _, err := p.Finish(t.Context(), "company", browser, callback.Query())
		return person, err
	}
	register("example.test, elsewhere.test")
	for _, user := range []string{"member", "outsider"} {
		person, err := signIn(user)
		require.NoError(t, err)
		for kind, label := range map[string]string{"browser": "company", "api": "a script"} {
			require.NoError(t, store.SessionCreate(t.Context(), db.SessionCreateParams{
				ID: user + " " + kind, TokenHash: []byte(user + kind), PersonID: person.ID, Kind: kind, Label: label,
				ExpiresAt: time.Now().Add(time.Hour),
			}))
		}
	}

	register("example.test")
	var left []string
	require.NoError(t, store.Pool.QueryRow(t.Context(), "SELECT array_agg(id ORDER BY id) FROM sessions").Scan(&left))
	assert.Equal(t, []string{"member api", "member browser"}, left)
	_, err := signIn("outsider")
	assert.ErrorContains(t, err, "is not one")
	_, err = signIn("member")
	assert.NoError(t, err)
}
