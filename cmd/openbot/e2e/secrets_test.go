package e2e

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples/practice"
)

func TestThreeWaysToSignInLeaveNoTraceOfTheSecrets(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := s.tab()
	secrets, pages := []string{practice.Password, url.QueryEscape(practice.Password), practice.TOTPSeed}, []string{"/", "/inbox", "/settings/logins", "/admin/audit", "/admin/credentials"}
	code := func() string {
		secrets = append(secrets, practice.Code())
		return secrets[len(secrets)-1]
	}
	signIn := func(steps string, help func()) {
		t.Helper()
		channel, before := s.channel(remoteCoworker), s.site.SignIns()
		b.open("/channel/" + channel)
		turn := s.say(channel, fmt.Sprintf("open %s/signin\n%s\nread", s.siteURL, steps))
		help()
		s.await(turn, "succeeded")
		require.Contains(t, s.messages(channel), "Signed in as")
		require.Equal(t, before+1, s.site.SignIns())
		pages = append(pages, "/channel/"+channel, "/runs/"+turn+"/replay", "/api/channels/"+channel+"/messages")
	}
	signOut := func() { s.must("POST", "/api/admin/computers/"+remoteCoworker+"/reset?person=dev-local-user", nil) }

	signIn("click Username\nask for help: Please sign in.", func() {
		b.see("needs your help")
		b.press("Take the wheel")
		b.see("Hand back")
		keys := func(text string) {
			b.until("(document.querySelector('#keys').focus(), document.activeElement.id == 'keys')")
			b.keys(text)
		}
		address := func(path string) {
			b.until(fmt.Sprintf("[...document.querySelectorAll('#window-top input')].some(e => e.value.includes(%q))", path))
		}
		address("/signin")
		keys(practice.Username + "\t" + practice.Password + "\r")
		address("/signin/code")
		keys(code() + "\r")
		address("/account")
		b.press("Hand back")
	})

	s.must("POST", "/api/admin/computers/"+remoteCoworker+"/stop?person=dev-local-user", nil)
	assert.Contains(t, s.converse(s.channel(remoteCoworker), "open "+s.siteURL+"/account"), "Signed in as", "a login survives a stop")
	signOut()

	signIn("type "+practice.Username+" into Username\nask for secret into Password\nclick Sign in\nask for secret into One-time code\nclick Verify", func() {
		for _, field := range []string{"Password", "One-time code"} {
			b.until(fmt.Sprintf("document.querySelector('.request').innerText.includes(%q)", field))
			b.write("input[name=secret]", map[bool]string{true: practice.Password, false: code()}[field == "Password"]+"\r")
		}
	})
	signOut()

	b.open("/settings/logins")
	for field, value := range map[string]string{"site": s.siteURL, "username": practice.Username, "password": practice.Password, "totp": practice.TOTPSeed} {
		b.write("input[name="+field+"]", value)
	}
	b.do(chromedp.MouseClickXY(b.point("document.querySelector('input[value=" + remoteCoworker + "]')")))
	b.press("Save")
	eventually(t, "the saved login", func() bool { return strings.Contains(s.must("GET", "/api/logins", nil).Body, remoteCoworker) })
	code()
	signIn("sign in", func() {})
	code()

	places := map[string]string{"the database": s.dump(""), "the log": s.log.String(), "the agent's requests": s.sent.String()}
	for _, page := range pages {
		places[page] = s.must("GET", page, nil).Body
	}
	for place, text := range places {
		for _, secret := range secrets {
			// Six digits also occur by chance inside ids and times.
			found := regexp.MustCompile(`.{0,80}(?:^|[^\w.:\\-])` + regexp.QuoteMeta(secret) + `\b.{0,40}`)
			if len(secret) > 6 {
				found = regexp.MustCompile(regexp.QuoteMeta(secret))
			}
			if strings.Contains(text, secret) {
				assert.Empty(t, found.FindString(text), "%s holds a secret", place)
			}
		}
	}
}

func TestASecretThatAPersonPastesIsNeitherStoredNorSent(t *testing.T) {
	t.Parallel()
	const secret = "a-stored-secret"
	s := startServer(t)
	s.must("POST", "/api/admin/credentials", object{"kind": "mcp", "provider": "a", "keyId": "b", "plaintext": secret})
	channel := s.channel(remoteCoworker)
	assert.Contains(t, s.converse(channel, "say It is "+secret), "It is [REDACTED]")

	turn := s.say(channel, `call ask_person {"question": "Which key?"}`)
	s.await(turn, "waiting")
	s.must("POST", "/api/approvals/"+s.waiting(), object{"decision": "approved", "note": "Use " + secret})
	s.await(turn, "succeeded")
	s.must("PATCH", "/api/channels/"+channel, object{"title": "About " + secret})
	s.make("/api/routines", object{"agentId": remoteCoworker, "instruction": "Send " + secret, "cron": "never"})

	stored := s.dump("")
	assert.Contains(t, stored, "Use [REDACTED]")
	assert.Contains(t, stored, "Send [REDACTED]")
	assert.Contains(t, stored, "About [REDACTED]")
	assert.NotContains(t, stored+s.sent.String(), secret)
}

func TestCancelUndoesWhatWasChangedInADialog(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.must("POST", "/api/logins", object{"site": "https://shop.example", "password": "tr0ub4dor"})
	b := s.tab()
	b.open("/settings/logins")
	const box = "document.querySelector('dialog input[type=checkbox]')"
	b.press("Grant")
	b.do(chromedp.MouseClickXY(b.point(box)))
	b.until(box + ".checked")
	b.press("Cancel")
	b.until("!" + box + ".checked")
}
