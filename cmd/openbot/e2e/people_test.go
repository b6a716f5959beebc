package e2e

import (
	"crypto/rand"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// as is the server as the holder of another token calls it.
func (s *server) as(token string) *server {
	return &server{t: s.t, dir: s.dir, env: s.env, url: s.url, token: token, site: s.site, siteURL: s.siteURL}
}

// person invites somebody in a role, and returns the server as they call it.
func (s *server) person(email, role string) *server {
	s.t.Helper()
	s.must("POST", "/api/admin/people", object{"email": email, "role": role})
	return s.as(strings.TrimSpace(s.run("login", email, "--token")))
}

// me returns a field, such as "id", of the caller's own account.
func (s *server) me(field string) string {
	s.t.Helper()
	return s.must("GET", "/api/me", nil).text(field)
}

// tabOf opens a browser that is signed in as somebody who has been invited.
func (s *server) tabOf(email string) *tab {
	b := s.visitor()
	b.do(chromedp.Navigate(strings.TrimSpace(s.run("login", email))))
	b.until("location.pathname == '/'")
	return b
}

// replica starts a second server on the first one's database.
func (s *server) replica() *server {
	// A socket's path must be short.
	sockets := filepath.Join(os.TempDir(), "openbot-"+rand.Text())
	require.NoError(s.t, os.Symlink(filepath.Join(s.dir, "data", "postgres"), sockets))
	s.t.Cleanup(func() { _ = os.Remove(sockets) })
	key, err := os.ReadFile(filepath.Join(s.dir, "data", "key"))
	require.NoError(s.t, err)
	other := &server{t: s.t, dir: s.t.TempDir()}
	other.env = append(append(other.env, s.env...), "PORT=0", "OPENBOT_DATA_DIR="+other.dir, "DATABASE_URL=postgres://openbot@/postgres?host="+sockets, "KEY_ENCRYPTION_KEY="+strings.TrimSpace(string(key)))
	other.start()
	return other
}

// stream opens an event stream, and returns a function that waits for its end.
func (s *server) stream(path string) (ended func()) {
	request, err := http.NewRequestWithContext(s.t.Context(), "GET", s.url+path, nil)
	require.NoError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := (&http.Client{Timeout: patience}).Do(request)
	require.NoError(s.t, err)
	require.Equal(s.t, http.StatusOK, response.StatusCode)
	return func() {
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		require.NoError(s.t, err)
		require.NotEmpty(s.t, text)
	}
}

func (s *server) count(rows string) (n int) {
	conn := s.database()
	defer conn.Close(s.t.Context())
	require.NoError(s.t, conn.QueryRow(s.t.Context(), "SELECT count(*) FROM "+rows).Scan(&n))
	return n
}

func TestDeactivationByTheDirectoryEndsAllThatAPersonHasOpenOnEveryReplica(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	leaver, stayer := s.person("leaver@example.test", "user"), s.person("stayer@example.test", "user")
	id := leaver.me("id")
	leaver.must("POST", "/api/logins", object{"site": s.siteURL, "username": "leaver", "password": "the leaver's password"})
	leaver.await(leaver.say(leaver.channel(remoteCoworker), "run sleep 600"), "running")
	leaver.await(leaver.say(leaver.channel(remoteCoworker), "ask me Which one?"), "waiting")
	leaver.must("POST", "/api/bots/knowledge/control", object{"holder": "human"})
	stays := stayer.say(stayer.channel(remoteCoworker), "ask me Which one?")
	stayer.await(stays, "waiting")
	here, there := leaver.stream("/live"), s.replica().as(leaver.token).stream("/inbox/live")

	directory := s.as(s.must("POST", "/api/admin/scim-token", nil).text("token"))
	assert.Equal(t, http.StatusUnauthorized, directory.api("GET", "/api/me", nil).Status)
	directory.must("PATCH", "/scim/v2/Users/"+id, `{"Operations": [{"op": "replace", "value": {"active": false}}]}`)
	assert.Equal(t, http.StatusUnauthorized, leaver.api("GET", "/api/me", nil).Status)
	here()
	there()
	theirs := " person_id = '" + id + "'"
	assert.Zero(t, s.count("wheels")+s.count("logins")+s.count("credential_secrets"))
	eventually(t, "the end of their turns", func() bool { return s.count("runs WHERE status = 'stopped' AND"+theirs) == 2 })
	assert.Equal(t, 1, s.count("approvals WHERE status = 'lapsed' AND"+theirs))
	assert.NotRegexp(t, `"running"`, s.must("GET", "/api/admin/computers", nil).Body)
	stayer.await(stays, "waiting")

	s.must("POST", "/api/admin/people/"+id+"/restore", nil)
	assert.Equal(t, http.StatusUnauthorized, leaver.api("GET", "/api/me", nil).Status, "a token stays revoked")
	back := s.as(strings.TrimSpace(s.run("login", "leaver@example.test", "--token")))
	assert.Len(t, back.must("GET", "/api/channels", nil).Fields["channels"], 2)
	assert.Contains(t, back.converse(back.channel(remoteCoworker), "say Welcome back"), "Welcome back")

	revoked := stayer.stream("/live")
	assert.Equal(t, http.StatusForbidden, stayer.api("POST", "/api/tokens", object{"name": "Another"}).Status)
	stayer.must("DELETE", "/api/tokens/"+stayer.must("GET", "/api/tokens", nil).Fields["tokens"].([]any)[0].(object)["id"].(string), nil)
	revoked()
}
