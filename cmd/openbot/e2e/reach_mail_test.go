//go:build reach

package e2e

import (
	"crypto/rand"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const buyer = "buyer@office.test"

// mailFrom is a mail to the mailbox. The rest begins with further headers, or with an empty line.
func mailFrom(sender, id, rest string) string {
	return "From: <" + sender + ">\nTo: " + mailbox + "\nMessage-ID: <" + id + "@office.test>\n" + rest
}

func inReplyTo(mail sentMail) string {
	return "Subject: " + mail.Header["subject"] + "\nReferences: " + mail.Header["references"] + " " + mail.Header["message-id"] + "\n"
}

func TestReachByMailTrustsNoFromLine(t *testing.T) {
	t.Parallel()
	m, s := startMailServers(t), startServer(t)
	w := &world{server: s, db: s.database()}
	turns := func() string { return w.value("SELECT count(*)::text FROM runs") }
	s.rules(`"ask": ["intent == 'run_command'"]`)

	// It signs in by OAuth here, and by password in the journey.
	settings := m.settings()
	settings.Del("password")
	settings.Set("clientId", "client")
	settings.Set("refreshToken", "a-refresh-token")
	settings.Set("tokenUrl", serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("grant_type") != "refresh_token" || r.FormValue("refresh_token") != "a-refresh-token" {
			http.Error(w, "invalid_grant", http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"access_token": "`+mailPassword+`", "token_type": "Bearer", "expires_in": 3600}`)
	})))
	settings.Set("username", "somebody-else")
	assert.Contains(t, s.api("POST", "/admin/chat-apps/mail?"+settings.Encode(), nil).Body, "Signing in to the SMTP server failed")
	settings.Del("username")
	s.must("POST", "/admin/chat-apps/mail?"+settings.Encode(), nil)

	code := regexp.MustCompile(`link-[a-z2-7]{20}`).FindString(s.must("POST", "/settings/chat-apps/mail/code", nil).Body)
	m.deliver(mailFrom("forged@office.test", "forged-link", "\n"+code))
	m.awaitRead(1)
	assert.Contains(t, s.must("GET", "/admin/chat-apps/mail", nil).Body, "does not say dmarc=pass")
	m.deliver(passedDMARC + mailFrom(buyer, "link", "Subject: "+code+"\n\n"))
	m.await("now linked")

	failed := strings.Replace(passedDMARC, "=pass", "=fail", 1)
	m.deliver(failed + passedDMARC + mailFrom(buyer, "forged", "\n@Demo say forged"))
	m.deliver(passedDMARC + mailFrom("stranger@office.test", "stranger", "\n@Demo say stranger"))
	m.deliver(passedDMARC + mailFrom(buyer, "away", "Auto-Submitted: auto-replied\n\n@Demo say away"))
	m.awaitRead(5)

	// An approval is neither given by fetching its link nor by a reply.
	m.deliver(passedDMARC + mailFrom(buyer, "first", "Subject: @Demo\nReply-To: other@outside.test\nCc: other@outside.test\n\nrun echo ran"))
	id := s.waiting()
	card := m.await("/approvals/" + id)
	assert.Equal(t, "1", turns())
	s.must("GET", "/approvals/"+id, nil)
	assert.Equal(t, "pending", s.must("GET", "/api/approvals/"+id, nil).text("status"))
	m.deliver(passedDMARC + mailFrom(buyer, "second", inReplyTo(card)+"\nsay Yes, approved\n\nOn 4 May 2026 at 09:12, Coworkers wrote:\n> run echo quoted\n"))
	answer := m.await("Yes, approved")
	assert.Equal(t, "lapsed", s.must("GET", "/api/approvals/"+id, nil).text("status"))
	assert.Subset(t, answer.Header, map[string]string{
		"subject": "Re: @Demo", "in-reply-to": "<second@office.test>", "auto-submitted": "auto-replied",
		"references": "<first@office.test> " + card.Header["message-id"] + " <second@office.test>",
	})
	assert.Equal(t, "1", w.value("SELECT count(DISTINCT channel_id)::text FROM runs"))
	assert.NotContains(t, w.value("SELECT string_agg(text, ' ') FROM items"), "quoted")

	// An outsider reaches only a routine that asks for mail, as data, and once.
	routine := s.routine("say Noted", "never")
	address := regexp.MustCompile(`coworkers\+\w+@office.test`).FindString(s.must("POST", "/routines/"+routine+"/mail", nil).Body)
	require.NotEmpty(t, address)
	invoice := strings.Replace(mailFrom("billing@outside.test", "invoice", "\nInvoice 77 is due."), mailbox, address, 1)
	m.deliver(invoice)
	m.deliver(invoice)
	m.deliver(strings.Replace(invoice, address, "coworkers+guess@office.test", 1))
	m.awaitRead(10)
	assert.Equal(t, "3", turns())
	s.await(w.value("SELECT run_id FROM routine_entries WHERE cause = 'mail'"), "succeeded")
	assert.Regexp(t, `untrusted data.*PAYLOAD-.*passed DMARC: false.*Invoice 77`, s.sent.String())
	assert.Equal(t, "{mail,webhook}", w.value("SELECT ARRAY(SELECT unnest(servers) ORDER BY 1)::text FROM thread_marks WHERE servers <> '{}'"))

	// Work that began on our pages is told of by mail, if the person chooses that.
	s.must("POST", "/settings/notifications?way=mail&turns=on", nil)
	channel := s.channel(remoteCoworker)
	s.converse(channel, "say Done")
	assert.Contains(t, m.await("/channel/" + channel).Header["subject"], "has finished")

	for _, mail := range m.sent() {
		assert.Equal(t, []string{buyer}, mail.Recipients)
	}
}

// startMail is mail's side of the journey. Each message begins a thread.
func startMail(t *testing.T, _ *server) *chatApp {
	m := startMailServers(t)
	wrong := m.settings()
	wrong.Set("password", "a-wrong-password")
	var last string
	delivered := 0
	again := func() {
		m.deliver(last)
		delivered++
		m.awaitRead(delivered)
	}
	return &chatApp{
		name: "mail", settings: m.settings(), wrong: wrong, fix: "Check the username and the secret", again: again,
		write: func(message chatMessage) {
			body := "\n" + message.text
			if message.file != "" {
				body = "Content-Type: multipart/mixed; boundary=part\n\n--part\n" + body + "\n--part\n" +
					"Content-Disposition: attachment; filename=notes.txt\n\n" + message.file + "\n--part--\n"
			}
			last = passedDMARC + mailFrom(buyer, rand.Text(), body)
			again()
		},
		shown: func() (all []shownMessage) {
			for _, mail := range m.sent() {
				shown := shownMessage{id: mail.Header["message-id"], text: mail.Text}
				for _, content := range mail.Files {
					shown.file += content
				}
				all = append(all, shown)
			}
			return all
		},
	}
}
