//go:build reach

package e2e

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// teamsSide is Microsoft's Agents Playground, which makes the activities and judges the bot's. It signs nothing
// without an account, so a relay in front of it stands in for Entra and for OneDrive, and notes what it accepts.
type teamsSide struct {
	messageBoard
	t                 *testing.T
	bot               *server
	relay, playground string
	key               *rsa.PrivateKey
	config            struct {
		TenantID          string
		Bot, PersonalChat struct{ ID string }
	}
	// last is the last activity that reached the bot, and delivered counts them.
	last      atomic.Pointer[[]byte]
	delivered atomic.Int64
}

const (
	teamsIssuer  = "https://api.botframework.com"
	teamsChannel = "channel-announcements-id"
)

func startTeams(t *testing.T, bot *server) *chatApp {
	s := &teamsSide{t: t, bot: bot.as("")}
	var err error
	s.key, err = rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	s.relay = serve(t, s.routes())
	s.startPlayground()
	settings := func(secret string) url.Values {
		return url.Values{
			"appId": {s.config.Bot.ID}, "tenantId": {s.config.TenantID}, "secret": {secret},
			"loginUrl": {s.relay}, "metadataUrl": {s.relay + "/metadata"},
		}
	}
	return &chatApp{
		name: "teams", settings: settings("the-right-client-secret"), wrong: settings("the-id-of-the-secret"),
		fix:   "Copy its value, and not its id",
		write: s.write, shown: s.shown, press: s.press, rooms: true,
		again:    func() { assert.Equal(t, http.StatusOK, s.deliver(*s.last.Load(), s.token(nil))); s.refusesForgeries() },
		throttle: func() { s.setThrottled(true) },
		harmless: func(t *testing.T, m shownMessage) {
			assert.NotRegexp(t, `<at>|<img|entities`, m.text)
			assert.Contains(t, m.text, "&lt;at&gt;everyone")
		},
	}
}

func (s *teamsSide) startPlayground() {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(s.t, err)
	_, port, _ := net.SplitHostPort(free.Addr().String())
	require.NoError(s.t, free.Close())
	s.playground = "http://127.0.0.1:" + port
	cmd := exec.Command("agentsplayground", "--app-endpoint", s.relay+"/bot", "--service-url", s.relay+"/_connector",
		"--channel-id", "msteams", "--port", port, "--disable-telemetry")
	cmd.Dir, cmd.Env = s.t.TempDir(), append(os.Environ(), "TEAMSAPPTESTER_BROWSER=none")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(s.t, cmd.Start(), "make test-reach installs it")
	s.t.Cleanup(func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL); _ = cmd.Wait() })
	eventually(s.t, "the playground", func() bool {
		status, body := s.request("GET", s.playground+"/_internal/v1/config", "", nil)
		return status == http.StatusOK && json.Unmarshal(body, &struct{ Config any }{&s.config}) == nil
	})
}

func (s *teamsSide) request(method, address, token string, body []byte) (status int, answer []byte) {
	request, _ := http.NewRequest(method, address, bytes.NewReader(body))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return http.StatusBadGateway, nil
	}
	defer response.Body.Close()
	answer, _ = io.ReadAll(response.Body)
	return response.StatusCode, answer
}

func (s *teamsSide) routes() http.Handler {
	mux := http.NewServeMux()
	answer := func(w http.ResponseWriter, status int, body object) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body)
	}
	mux.HandleFunc("/metadata", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, object{"issuer": teamsIssuer, "jwks_uri": s.relay + "/keys"})
	})
	mux.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		key := func(id, endorsed string) object {
			return object{"kty": "RSA", "kid": id, "e": "AQAB", "n": base64.RawURLEncoding.EncodeToString(s.key.N.Bytes()), "endorsements": []string{endorsed}}
		}
		answer(w, http.StatusOK, object{"keys": []object{key("teams", "msteams"), key("other", "webchat")}})
	})
	mux.HandleFunc("/{tenant}/oauth2/v2.0/token", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("client_secret") != "the-right-client-secret" || r.FormValue("scope") != teamsIssuer+"/.default" {
			answer(w, http.StatusUnauthorized, object{"error": "invalid_client", "error_description": "AADSTS7000215: Invalid client secret provided."})
			return
		}
		answer(w, http.StatusOK, object{"access_token": "the-bot-token", "token_type": "Bearer", "expires_in": 3599})
	})
	mux.HandleFunc("POST /bot", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.last.Store(&body)
		assert.Equal(s.t, http.StatusOK, s.deliver(body, s.token(nil)))
		s.delivered.Add(1)
	})
	mux.HandleFunc("/_connector/v3/{kind}/{conversation}/{rest...}", s.connector)
	mux.HandleFunc("GET /drive/{content}", func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(s.t, r.Header.Get("Authorization"))
		_, _ = io.WriteString(w, r.PathValue("content"))
	})
	mux.HandleFunc("PUT /drive/{id}", func(w http.ResponseWriter, r *http.Request) {
		content, _ := io.ReadAll(r.Body)
		assert.Regexp(s.t, `^bytes 0-\d+/\d+$`, r.Header.Get("Content-Range"))
		s.put(shownMessage{id: r.PathValue("id"), file: string(content)})
		w.WriteHeader(http.StatusCreated)
	})
	return mux
}

// connector passes the bot's request on to the playground. The person accepts every file that is offered.
func (s *teamsSide) connector(w http.ResponseWriter, r *http.Request) {
	assert.Equal(s.t, "Bearer the-bot-token", r.Header.Get("Authorization"))
	if r.Method == http.MethodPost && s.setThrottled(false) {
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	body, _ := io.ReadAll(r.Body)
	status, answer := s.request(r.Method, s.playground+r.URL.RequestURI(), "", body)
	var sent struct {
		ID, Text    string
		Attachments []struct {
			Content struct {
				AcceptContext object
				Actions       []struct {
					Title string
					Data  struct{ Button string }
				}
			}
		}
	}
	if status/100 == 2 && json.Unmarshal(body, &sent) == nil {
		_ = json.Unmarshal(answer, &sent)
		m := shownMessage{
			id: cmp.Or(sent.ID, path.Base(r.URL.Path)), text: cmp.Or(sent.Text, string(body)), buttons: map[string]string{},
			inRoom: strings.HasPrefix(r.PathValue("conversation"), teamsChannel),
		}
		for _, card := range sent.Attachments {
			for _, action := range card.Content.Actions {
				m.buttons[action.Title] = action.Data.Button
			}
			if card.Content.AcceptContext != nil {
				s.send(false, object{"type": "invoke", "name": "fileConsent/invoke", "value": object{
					"type": "fileUpload", "action": "accept", "context": card.Content.AcceptContext,
					"uploadInfo": object{"name": "loud.txt", "uploadUrl": s.relay + "/drive/file-" + m.id, "contentUrl": s.relay, "uniqueId": m.id, "fileType": "txt"},
				}})
			}
		}
		s.put(m)
	}
	w.WriteHeader(status)
	_, _ = w.Write(answer)
}

// token is signed as the Bot Framework would, but for the changes. The change "kid" is to its header.
func (s *teamsSide) token(changes object) string {
	id, _ := changes["kid"].(string)
	signer, _ := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: jose.JSONWebKey{Key: s.key, KeyID: cmp.Or(id, "teams")}}, nil)
	claims := object{"iss": teamsIssuer, "aud": s.config.Bot.ID, "serviceurl": s.relay + "/_connector", "exp": time.Now().Add(time.Hour).Unix()}
	builder := jwt.Signed(signer).Claims(claims)
	if changes != nil {
		builder = builder.Claims(changes)
	}
	token, err := builder.Serialize()
	assert.NoError(s.t, err)
	return token
}

func (s *teamsSide) deliver(activity []byte, token string) int {
	status, _ := s.request("POST", s.bot.url+"/teams/messages", token, activity)
	return status
}

func (s *teamsSide) refusesForgeries() {
	right := s.token(nil)
	for what, token := range map[string]string{
		"none": "", "a broken signature": right[:len(right)-8] + "AAAAAAAA",
		"another issuer": s.token(object{"iss": "https://issuer.test"}), "another bot": s.token(object{"aud": "another"}),
		"expired": s.token(object{"exp": time.Now().Add(-time.Hour).Unix()}), "another service": s.token(object{"serviceurl": s.relay}),
		"a key for another channel": s.token(object{"kid": "other"}),
	} {
		assert.Equal(s.t, http.StatusUnauthorized, s.deliver(*s.last.Load(), token), what)
	}
}

// send delivers an activity that the playground cannot make: one with a file, or from somebody else.
func (s *teamsSide) send(colleague bool, activity object) {
	activity["from"] = object{"id": "user-id-0", "aadObjectId": "00000000-0000-0000-0000-0000000000020"}
	if colleague {
		activity["from"] = object{"id": "user-id-1", "aadObjectId": "00000000-0000-0000-0000-0000000000021"}
	}
	activity["id"], activity["channelId"], activity["serviceUrl"] = rand.Text(), "msteams", s.relay+"/_connector"
	activity["conversation"] = object{"id": s.config.PersonalChat.ID, "conversationType": "personal", "tenantId": s.config.TenantID}
	body, _ := json.Marshal(activity)
	assert.Equal(s.t, http.StatusOK, s.deliver(body, s.token(nil)))
}

// act does something as the playground's user, and waits until the bot has had the activity.
func (s *teamsSide) act(path string, action object) {
	before := s.delivered.Load()
	action["from"] = object{"id": "user-id-0"}
	body, _ := json.Marshal(action)
	status, answer := s.request("POST", s.playground+"/_conversation/v1/"+path, "", body)
	require.Equal(s.t, http.StatusOK, status, "%s", answer)
	eventually(s.t, "the activity", func() bool { return s.delivered.Load() > before })
}

func (s *teamsSide) write(m chatMessage) {
	switch {
	case m.file != "":
		s.send(false, object{"type": "message", "text": m.text, "attachments": []object{{
			"contentType": "application/vnd.microsoft.teams.file.download.info", "name": "notes.txt",
			"content": object{"downloadUrl": s.relay + "/drive/" + url.PathEscape(m.file), "fileType": "txt"},
		}}})
	case m.colleague:
		s.send(true, object{"type": "message", "text": m.text})
	case m.inRoom:
		mention := object{"mentioned": object{"id": s.config.Bot.ID}, "text": "<at>Test Bot</at>"}
		s.act("conversations/"+teamsChannel+"/messages", object{"text": "<at>Test Bot</at> " + m.text, "textFormat": "plain", "mentions": []object{mention}})
	default:
		s.act("conversations/"+s.config.PersonalChat.ID+"/messages", object{"text": m.text, "textFormat": "plain"})
	}
}

func (s *teamsSide) press(on shownMessage, label, input string, colleague bool) {
	value := object{"button": on.buttons[label], "answer": input}
	if colleague {
		s.send(true, object{"type": "message", "value": value})
		return
	}
	s.act("submit", object{"conversation": object{"id": s.config.PersonalChat.ID}, "replyToId": on.id, "value": value})
}
