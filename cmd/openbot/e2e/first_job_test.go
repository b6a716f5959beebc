package e2e

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples/practice"
	"openbot/examples/scripted/modeltest"
)

func TestAnAdministratorIsLedToAFirstRealJob(t *testing.T) {
	t.Parallel()
	s := startServer(t, "AGENT_COMPUTER_ALLOWED_HOSTS=",
		"OPENAI_API_KEY=test-model-key", "OPENAI_BASE_URL="+modeltest.Start(t, "test-model-key"), "BOT_MODEL="+modeltest.Model)
	site, address := s.site, s.siteURL
	b := s.plainBrowser()
	require.Contains(t, b.get("/").body, "Now a real job")

	const path = "/admin/first-job"
	form := url.Values{
		"site": {address}, "bot": {"general-assistant"}, "care": {"ask-on-site"},
		"username": {practice.Username}, "password": {practice.Password},
	}
	assert.Contains(t, b.submit(path, path, form).body, "is on a private network")
	form.Set("private", "on")
	assert.Contains(t, b.submit(path, path, form).body, "At "+address+", sign in with my saved login, then ")

	channel := s.channel("general-assistant")
	s.converse(channel, "open "+address+"/signin then sign in")
	assert.Contains(t, s.messages(channel), "/signin/code", "the password was sent with no question")
	turn := s.say(channel, s.order())
	approval := s.waiting()
	assert.Contains(t, fmt.Sprint(s.must("GET", "/api/approvals/"+approval, nil).Fields), "Ask before changes on 127.0.0.1")
	assert.Empty(t, site.Orders())
	s.must("POST", "/api/approvals/"+approval, object{"decision": "approved"})
	s.await(turn, "succeeded")
	assert.Len(t, site.Orders(), 1)
	assert.NotContains(t, b.get("/").body, "Now a real job")

	b.submit(path, path, url.Values{"site": {address}, "bot": {"general-assistant"}, "care": {"look-on-site"}})
	assert.Contains(t, s.converse(channel, s.order()), "Nothing may be changed on this site")
	assert.Len(t, site.Orders(), 1)
}
