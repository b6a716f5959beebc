package e2e

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/crewjam/saml/samlidp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/handlers/auth/idp/idptest"
)

const (
	providerHosts = "AGENT_ENDPOINT_ALLOWED_HOSTS=127.0.0.1,localhost"
	clientSecret  = "the-secret-of-the-openid-client"
)

// startOIDC runs a real OpenID Connect provider for the server's callback, and returns its issuer.
func (s *server) startOIDC(id string) (issuer string) {
	config, err := json.Marshal(object{"callback": s.url + "/api/auth/callback/" + id, "secret": clientSecret, "accounts": object{
		"first":    object{"email": "First@example.test", "email_verified": true, "name": "First Admin"},
		"member":   object{"email": "member@example.test", "email_verified": false, "name": "A Member", "groups": []string{"finance"}},
		"outsider": object{"email": "outsider@elsewhere.test", "email_verified": true},
	}})
	require.NoError(s.t, err)
	var log transcript
	cmd := exec.Command("node", "testdata/oidc/provider.mjs", string(config))
	cmd.Stdout, cmd.Stderr = &log, &log
	input, err := cmd.StdinPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, cmd.Start())
	s.t.Cleanup(func() { _ = input.Close(); _ = cmd.Wait() })
	eventually(s.t, "the OpenID provider", func() bool {
		require.NotContains(s.t, log.String(), "Error", "`make test` installs the provider")
		issuer = regexp.MustCompile(`http://localhost:\d+\n`).FindString(log.String())
		return issuer != ""
	})
	return strings.TrimSpace(issuer)
}

// forget makes the browser a stranger's again, also at the providers.
func (b *tab) forget() {
	_, err := chromedp.Call(b.ctx, network.ClearBrowserCookies, cdp.Empty{})
	require.NoError(b.t, err)
}

func (b *tab) byEmail(path, email string) {
	b.t.Helper()
	b.open(path)
	b.write("input[name=email]", email+"\r")
}

func (b *tab) passwordAtOIDC(account string) {
	b.t.Helper()
	b.until("document.querySelector('input[name=login]') && (document.querySelector('input[name=login]').value = '', true)")
	b.write("input[name=login]", account)
	b.write("input[name=password]", "any\r")
}

func (b *tab) atOIDC(account string) {
	b.t.Helper()
	b.passwordAtOIDC(account)
	b.see("Authorize")
	b.press("Continue")
}

func (b *tab) fill(fields ...string) {
	b.t.Helper()
	for i := 0; i < len(fields); i += 2 {
		b.write("[name="+fields[i]+"]", fields[i+1])
	}
}

func (s *server) auditLog(events string) string {
	s.t.Helper()
	return s.must("GET", "/api/admin/audit-events?limit=100&eventType="+events, nil).Body
}

func TestATeamSignsInThroughAnOpenIDProviderThatTheAdministratorRegisters(t *testing.T) {
	t.Parallel()
	s := startServer(t, providerHosts)
	issuer, channel, admin := s.startOIDC("company"), s.channel(remoteCoworker), s.tab()
	s.converse(channel, "say Made before there was a team")

	admin.open("/admin/identity-providers")
	admin.fill("providerId", "company", "domain", "Example.test", "issuer", issuer+"/", "clientId", "openbot", "clientSecret", clientSecret, "adminEmail", "first@example.test")
	admin.press("Register")
	admin.see("company is registered")
	assert.Equal(t, http.StatusUnauthorized, s.api("GET", "/api/me", nil).Status, "the link's token")
	output, _ := s.command("login").CombinedOutput()
	assert.Contains(t, string(output), "openbot login EMAIL")

	b := s.visitor()
	b.do(chromedp.Navigate(s.link))
	b.see("That link no longer works")
	b.byEmail("/sign", "somebody@elsewhere.test")
	b.see("No identity provider is registered for elsewhere.test")
	b.byEmail("/", "first@example.test")
	b.atOIDC("outsider")
	b.passwordAtOIDC("outsider") // since that is not the address that was typed
	b.see("is not one")
	b.forget()

	b.byEmail("/channel/"+channel, "first@example.test")
	b.atOIDC("first")
	b.see("Made before there was a team")
	b.forget()

	b.byEmail("/sign?next=//localhost/elsewhere", "member@example.test")
	b.atOIDC("member")
	b.until("location.href == '" + s.url + "/'")
	b.press("Settings")
	b.fill("timezone", "Asia/Tokyo", "instructions", "Give amounts in yen.")
	b.script("document.querySelector('[name=theme]').value = 'dark'")
	b.press("Save")
	b.until("document.documentElement.classList.contains('dark')")
	b.fill("name", "A script\r")
	member := s.as(b.until("document.querySelector('#secret')?.innerText"))
	assert.Contains(t, member.must("GET", "/api/me", nil).Body, `"groups":["finance"]`)
	member.converse(member.channel(remoteCoworker), "say Hello")
	assert.Contains(t, s.sent.String(), "Give amounts in yen.")
	assert.Contains(t, s.sent.String(), "Asia/Tokyo")

	b.press("Inbox")
	admin.open("/admin/people")
	admin.see("finance")
	admin.press("Remove")
	admin.do(chromedp.MouseClickXY(admin.point("document.querySelector(':popover-open .primary')")))
	b.see("Your sign-in has expired")
	assert.Equal(t, http.StatusUnauthorized, member.api("GET", "/api/me", nil).Status)
	b.byEmail("/", "member@example.test")
	b.see("Your access has been removed")
	admin.press("Restore")
	admin.see("can sign in again")
	b.byEmail("/settings", "member@example.test")
	b.see("member@example.test · User")

	s.token = strings.TrimSpace(s.run("login", "first@example.test", "--token"))
	assert.Equal(t, 2, strings.Count(s.auditLog("session.refused"), `"session.refused"`))
	assert.NotContains(t, s.dump("")+s.log.String(), clientSecret)
	s.must("DELETE", "/api/admin/identity-providers/company", nil)
	b.see("Your sign-in has expired")
}

func TestAProviderInTheSettingsEndsSingleUserAndItsFirstAdministratorInherits(t *testing.T) {
	t.Parallel()
	s := startServer(t, providerHosts, "OPENBOT_SINGLE_USER=true")
	channel := s.channel(remoteCoworker)
	s.signal(syscall.SIGINT)
	s.env = append(s.env, "OKTA_OAUTH_ISSUER="+s.startOIDC("okta"), "OKTA_OAUTH_CLIENT_ID=openbot", "OKTA_OAUTH_CLIENT_SECRET="+clientSecret,
		"BETTER_AUTH_URL="+s.url, "INITIAL_ADMIN_EMAILS=FIRST@example.test, second@example.test", "OPENBOT_SIGN_IN_MAX_AGE=1h")
	s.start()
	assert.Equal(t, s.url, s.link)
	assert.Equal(t, http.StatusUnauthorized, s.api("GET", "/api/me", nil).Status)

	b := s.visitor()
	b.open("/channel/" + channel)
	b.press("Continue with Okta")
	b.atOIDC("first")
	b.see("First Admin")
	b.until("document.querySelector('textarea[name=text]') && document.querySelector('a[href=\"/admin\"]') && true")

	_, err := s.database().Exec(t.Context(), "UPDATE sessions SET created_at = now() - interval '61 minutes'")
	require.NoError(t, err)
	b.open("/")
	b.see("Continue with Okta")

	link := strings.TrimSpace(s.run("login", "second@example.test"))
	b.do(chromedp.Navigate(link))
	b.press("Administration")
	b.press("Audit log")
	b.see("The server's shell issued a sign-in link for second@example.test")
	assert.Contains(t, s.api("GET", strings.TrimPrefix(link, s.url), nil).Body, "has been used")
	output, err := s.command("login", "nobody@example.test").CombinedOutput()
	assert.Error(t, err)
	assert.Contains(t, string(output), "Nobody has the address")

	eventually(t, "a limit on attempts", func() bool {
		for range 50 {
			s.api("GET", "/sign?token=guess", nil)
		}
		return s.api("GET", "/sign/ticket?token=guess", nil).Status == http.StatusTooManyRequests
	})
}

func TestPeopleSignInThroughASAMLProvider(t *testing.T) {
	t.Parallel()
	s := startServer(t, providerHosts, "OPENBOT_SINGLE_USER=true")
	provider := idptest.SAML(t, []byte(s.must("GET", "/api/auth/saml/company/metadata", nil).Body),
		samlidp.User{Name: "member", Email: "member@example.test", CommonName: "A Member", Groups: []string{"legal"}})
	draft := object{"providerId": "company", "domain": "example.test", "metadata": provider + "/metadata"}
	assert.Contains(t, s.api("POST", "/api/admin/identity-providers", draft).Body, "Give your own address")
	draft["adminEmail"] = "first@example.test"
	admin := s.as(s.must("POST", "/api/admin/identity-providers", draft).text("token"))
	assert.Equal(t, http.StatusUnauthorized, s.api("GET", "/api/me", nil).Status, "OPENBOT_SINGLE_USER is now ignored")

	b := s.visitor()
	b.byEmail("/settings", "member@example.test")
	b.fill("user", "member", "password", idptest.Password+"\r")
	b.see("member@example.test · User")
	assert.Regexp(t, `"name":"A Member"[^}]*"groups":\["legal"\]`, admin.must("GET", "/api/admin/people", nil).Body)
}

func TestAHalfConfiguredProviderStopsTheServer(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	const google = "GOOGLE_OAUTH_CLIENT_ID=a GOOGLE_OAUTH_CLIENT_SECRET=b "
	for settings, lacks := range map[string]string{
		"GOOGLE_OAUTH_CLIENT_ID=a":                          "GOOGLE_OAUTH_CLIENT_SECRET",
		"MICROSOFT_OAUTH_CLIENT_SECRET=b":                   "MICROSOFT_OAUTH_CLIENT_ID",
		"OKTA_OAUTH_CLIENT_ID=a OKTA_OAUTH_CLIENT_SECRET=b": "OKTA_OAUTH_ISSUER",
		google + "INITIAL_ADMIN_EMAILS=a@example.test":      "OPENBOT_PUBLIC_URL",
		google + "BETTER_AUTH_URL=http://127.0.0.1":         "INITIAL_ADMIN_EMAILS",
		"INITIAL_ADMIN_EMAILS=everybody":                    "INITIAL_ADMIN_EMAILS",
	} {
		cmd := s.command("serve")
		cmd.Env = append(strings.Fields(settings), cmd.Env...)
		output, err := endsSoon(cmd)
		assert.Error(t, err, settings)
		assert.Regexp(t, `^openbot: [^\n]*`+lacks+`[^\n]*\n$`, output)
	}
}
