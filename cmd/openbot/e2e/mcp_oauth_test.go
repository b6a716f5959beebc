package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"openbot/gateway/tools/connectors/mcptest"
)

const (
	mcpEndpoint = "/mcp/bots/" + remoteCoworker
	// clientRedirect is never visited.
	clientRedirect = "http://127.0.0.1/back"
	clientVerifier = "a-verifier-that-is-long-enough-for-what-pkce-asks"
)

// consentQuery registers a public client, and returns the query with which it asks for consent.
func (w *world) consentQuery() url.Values {
	client := w.apiAs("", "POST", "/oauth/register",
		object{"redirect_uris": []string{clientRedirect}, "token_endpoint_auth_method": "none"})
	require.Equal(w.t, http.StatusCreated, client.Status, client.Body)
	return url.Values{
		"client_id": {client.text("client_id")}, "redirect_uri": {clientRedirect}, "response_type": {"code"},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(clientVerifier)}, "code_challenge_method": {"S256"},
		"resource": {w.url + mcpEndpoint},
	}
}

func (w *world) postForm(token, path string, form url.Values) (*http.Response, string) {
	header := http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/x-www-form-urlencoded"}}
	return w.send(call{method: "POST", path: path, body: form.Encode(), header: header})
}

// changed is a copy of a form with some fields set anew.
func changed(form url.Values, pairs ...string) url.Values {
	other, _ := url.ParseQuery(form.Encode())
	for i := 0; i < len(pairs); i += 2 {
		other.Set(pairs[i], pairs[i+1])
	}
	return other
}

func TestTheOfficialClientSignsInByOAuthRefreshesAndIsRevoked(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	back := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Back again") }))
	client, asked := mcptest.Authorize(t, strings.Replace(s.url, "127.0.0.1", "localhost", 1)+mcpEndpoint, back)
	require.NotEmpty(t, asked.Authorize, asked.Error)

	b := s.visitor()
	b.do(chromedp.Navigate(asked.Authorize))
	b.write("[name=token]", s.link)
	b.press("Sign in")
	b.see("Allow “Test <b>client</b>” to act as you?")
	b.press("Allow")
	b.see("Back again")
	answer, err := url.ParseQuery(b.eval("location.search.slice(1)"))
	require.NoError(t, err)
	assert.Equal(t, []string{"the state", s.url}, []string{answer.Get("state"), answer.Get("iss")})
	greeting := client.Finish(answer.Get("code"))
	require.Contains(t, greeting.Instructions, "A refusal is final", greeting.Error)

	const current = "SELECT token_hash::text || grant_hash::text FROM sessions WHERE kind = 'oauth'"
	before := s.text(current)
	s.text("UPDATE sessions SET access_expires_at = now() WHERE kind = 'oauth' RETURNING id")
	written := client.Call("computer_write_file", object{"path": "a.txt", "contents": "by OAuth"})
	require.Empty(t, written.Error)
	assert.NotEqual(t, before, s.text(current))
	assert.Contains(t, s.tool(remoteCoworker, "computer_read_file", object{"path": "a.txt"}).Body, "by OAuth")

	b.open("/settings")
	b.see("Test <b>client</b>, as Risk Analyst")
	s.must("POST", "/settings/tokens/"+s.text("SELECT id FROM sessions WHERE kind = 'oauth'")+"/revoke", nil)
	assert.Contains(t, client.List().Error, "Unauthorized")
}

func TestAnOAuthGrantServesOneClientOneEndpointAndOneUse(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	w := &world{server: s}
	ann := s.person("ann@example.test", "user")
	query := w.consentQuery()
	decide := func(query url.Values, decision string) (int, url.Values) {
		response, _ := w.postForm(ann.token, "/oauth/authorize?"+query.Encode(), url.Values{"decision": {decision}})
		back, err := url.Parse(response.Header.Get("Location"))
		require.NoError(t, err)
		return response.StatusCode, back.Query()
	}
	status, _ := decide(query, "allow")
	assert.Equal(t, http.StatusForbidden, status, "an API token may not make another")
	s.text("UPDATE sessions SET kind = 'browser' WHERE kind = 'api' RETURNING id")

	for _, address := range []string{"", "javascript:x", "http://example.test/", "https://a.test/#x", "/back"} {
		refused := s.apiAs("", "POST", "/oauth/register", object{"redirect_uris": []string{address}})
		assert.Equal(t, "invalid_redirect_uri", refused.text("error"), address)
	}
	for _, wrong := range [][]string{
		{"client_id", "x"}, {"redirect_uri", clientRedirect + "/x"}, {"response_type", "token"},
		{"code_challenge", ""}, {"code_challenge_method", "plain"},
		{"resource", ""}, {"resource", s.url + "/api/me"}, {"resource", "https://other.test" + mcpEndpoint},
	} {
		status, _ := decide(changed(query, wrong...), "allow")
		assert.Equal(t, http.StatusBadRequest, status, wrong)
	}
	_, declined := decide(changed(query, "redirect_uri", "http://127.0.0.1:1/back"), "decline")
	assert.Equal(t, url.Values{"error": {"access_denied"}, "iss": {s.url}}, declined)

	exchange := func(form url.Values) (answer reply) {
		_, body := w.postForm("", "/oauth/token", form)
		require.NoError(t, json.Unmarshal([]byte(body), &answer.Fields), body)
		return answer
	}
	allow := func() url.Values {
		_, back := decide(query, "allow")
		return changed(query, "grant_type", "authorization_code", "code", back.Get("code"),
			"code_verifier", clientVerifier)
	}
	refresh := func(tokens reply) reply {
		return exchange(changed(query, "grant_type", "refresh_token", "refresh_token", tokens.text("refresh_token")))
	}
	admitted := func(tokens reply, method, path string) bool {
		return s.apiAs(tokens.text("access_token"), method, path, nil).Status != http.StatusUnauthorized
	}
	code := allow()
	withSecret := s.apiAs("", "POST", "/oauth/register", object{"redirect_uris": []string{"cursor://app/back"}})
	for _, wrong := range [][]string{
		{"invalid_grant", "code_verifier", ""}, {"invalid_grant", "redirect_uri", clientRedirect + "/x"},
		{"invalid_grant", "client_id", w.consentQuery().Get("client_id")},
		{"invalid_grant", "grant_type", "refresh_token", "refresh_token", code.Get("code")},
		{"invalid_target", "resource", s.url + "/mcp/bots/knowledge"}, {"invalid_target", "resource", s.url},
		{"invalid_client", "client_id", "x"}, {"invalid_client", "client_id", withSecret.text("client_id")},
		{"unsupported_grant_type", "grant_type", "password"},
	} {
		assert.Equal(t, wrong[0], exchange(changed(code, wrong[1:]...)).text("error"), wrong)
	}
	first := exchange(code)
	assert.True(t, admitted(first, "POST", mcpEndpoint))
	assert.False(t, admitted(first, "POST", "/mcp/bots/knowledge"))
	assert.False(t, admitted(first, "GET", "/api/me"))
	second := refresh(first)
	assert.True(t, admitted(second, "POST", mcpEndpoint))
	assert.False(t, admitted(first, "POST", mcpEndpoint))
	stored := s.dump("") + s.log.String()
	assert.NotContains(t, stored, second.text("access_token"))
	assert.NotContains(t, stored, second.text("refresh_token"))
	assert.Equal(t, "invalid_grant", refresh(first).text("error"))
	assert.False(t, admitted(second, "POST", mcpEndpoint), "a refresh token came twice")

	for _, ending := range []struct {
		name string
		end  func(code url.Values, tokens reply)
	}{
		{"the code comes twice", func(code url.Values, _ reply) { exchange(code) }},
		{"the client revokes", func(_ url.Values, tokens reply) {
			w.postForm("", "/oauth/revoke", changed(query, "token", tokens.text("access_token")))
		}},
		{"it expires", func(url.Values, reply) {
			s.text("UPDATE sessions SET expires_at = now() WHERE kind = 'oauth' RETURNING id")
		}},
		{"the person is removed", func(url.Values, reply) {
			s.must("POST", "/api/admin/people/"+ann.me("id")+"/remove", nil)
		}},
	} {
		code := allow()
		tokens := exchange(code)
		require.True(t, admitted(tokens, "POST", mcpEndpoint), ending.name)
		ending.end(code, tokens)
		assert.False(t, admitted(tokens, "POST", mcpEndpoint), ending.name)
		assert.Equal(t, "invalid_grant", refresh(tokens).text("error"), ending.name)
	}
}
