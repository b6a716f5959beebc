//go:build reach

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slacktest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// slackSide is slack-go's test server, with the methods that it lacks and a Socket Mode connection.
// Its payloads have the shapes that Slack documents.
type slackSide struct {
	messageBoard
	t       *testing.T
	url     string
	serial  atomic.Int64
	uploads sync.Map
	// socket is the open connection, and acknowledged has the envelopes that were.
	socket       atomic.Pointer[websocket.Conn]
	acknowledged sync.Map
	last         object
}

const slackBot = "U0BOT"

func startSlack(t *testing.T, _ *server) *chatApp {
	s := &slackSide{t: t}
	fake := slacktest.NewTestServer(s.routes)
	fake.Start()
	t.Cleanup(fake.Stop)
	s.url = fake.GetAPIURL()
	return &chatApp{
		name:     "slack",
		settings: url.Values{"appToken": {"xapp-1-A0-right"}, "botToken": {"xoxb-1-right"}, "apiUrl": {s.url}},
		wrong:    url.Values{"appToken": {"xapp-1-A0-right"}, "botToken": {"xoxb-1-wrong"}, "apiUrl": {s.url}},
		fix:      "Slack refused the bot token (invalid_auth). Copy it again",
		write:    s.write, again: func() { s.push("events_api", s.last) }, shown: s.shown, press: s.press,
		throttle: func() { s.setThrottled(true) },
		rooms:    true, roomFiles: true,
		harmless: func(t *testing.T, m shownMessage) {
			assert.NotRegexp(t, `<[!@]`, m.text)
			assert.Contains(t, m.text, "&lt;!channel&gt;")
			assert.Contains(t, m.text, "<http://pictures.test/logo.png|logo>")
		},
	}
}

func (s *slackSide) stamp() string { return fmt.Sprintf("1700000000.%06d", s.serial.Add(1)) }

func (s *slackSide) routes(c slacktest.Customize) {
	method := func(name string, answer func(r *http.Request) object) {
		c.Handle("/"+name, func(w http.ResponseWriter, r *http.Request) {
			if name == "chat.postMessage" && s.setThrottled(false) {
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusTooManyRequests)
				return
			}
			body := object{"ok": false, "error": "invalid_auth"}
			if strings.HasSuffix(r.FormValue("token")+r.Header.Get("Authorization"), "xoxb-1-right") {
				body = answer(r)
				body["ok"] = true
			}
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(body)
		})
	}
	method("auth.test", func(*http.Request) object { return object{"team": "Office", "user": "openbot", "user_id": slackBot} })
	method("chat.postMessage", func(r *http.Request) object {
		assert.Equal(s.t, "false false", r.FormValue("unfurl_links")+" "+r.FormValue("unfurl_media"))
		return s.show(r, s.stamp())
	})
	method("chat.update", func(r *http.Request) object { return s.show(r, r.FormValue("ts")) })
	method("chat.delete", func(r *http.Request) object { s.remove(r.FormValue("ts")); return object{} })
	method("files.getUploadURLExternal", func(*http.Request) object {
		id := s.stamp()
		return object{"file_id": id, "upload_url": s.url + "upload/" + id}
	})
	method("files.completeUploadExternal", func(r *http.Request) object {
		var files []struct{ ID string }
		_ = json.Unmarshal([]byte(r.FormValue("files")), &files)
		content, _ := s.uploads.Load(files[0].ID)
		s.put(shownMessage{id: files[0].ID, file: content.(string), inRoom: r.FormValue("channel_id") == "C0ROOM"})
		return object{"files": []object{{"id": files[0].ID}}}
	})
	c.Handle("/upload/{id}", func(_ http.ResponseWriter, r *http.Request) {
		if file, _, err := r.FormFile("file"); assert.NoError(s.t, err) {
			content, _ := io.ReadAll(file)
			s.uploads.Store(r.PathValue("id"), string(content))
		}
	})
	c.Handle("/files-pri/{content}", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(s.t, "Bearer xoxb-1-right", r.Header.Get("Authorization"))
		_, _ = io.WriteString(w, r.PathValue("content"))
	})
	c.Handle("/ws", slacktest.Websocket(s.serveSocket))
}

func (s *slackSide) serveSocket(conn *websocket.Conn) {
	_ = conn.WriteJSON(object{"type": "hello", "num_connections": 1, "connection_info": object{"app_id": "A0"}})
	s.socket.Store(conn)
	defer s.socket.CompareAndSwap(conn, nil)
	for {
		var ack struct {
			ID string `json:"envelope_id"`
		}
		if conn.ReadJSON(&ack) != nil {
			return
		}
		s.acknowledged.Store(ack.ID, true)
	}
}

func (s *slackSide) show(r *http.Request, ts string) object {
	m := shownMessage{id: ts, text: r.FormValue("text"), inRoom: r.FormValue("channel") == "C0ROOM", buttons: map[string]string{}}
	var blocks slack.Blocks
	if raw := r.FormValue("blocks"); raw != "" {
		assert.NoError(s.t, json.Unmarshal([]byte(raw), &blocks))
		m.text += raw
	}
	for _, block := range blocks.BlockSet {
		if actions, ok := block.(*slack.ActionBlock); ok {
			for _, element := range actions.Elements.ElementSet {
				button := element.(*slack.ButtonBlockElement)
				m.buttons[button.Text.Text] = button.Value
			}
		}
	}
	s.put(m)
	return object{"channel": r.FormValue("channel"), "ts": ts}
}

// push sends an envelope on each new connection, until it is acknowledged.
func (s *slackSide) push(kind string, payload object) {
	id := s.stamp()
	var tried *websocket.Conn
	eventually(s.t, "Slack's acknowledgement", func() bool {
		if conn := s.socket.Load(); conn != nil && conn != tried {
			tried = conn
			_ = conn.WriteJSON(object{"envelope_id": id, "type": kind, "payload": payload, "accepts_response_payload": false})
		}
		_, done := s.acknowledged.Load(id)
		return done
	})
}

func slackUser(colleague bool) string {
	if colleague {
		return "U0COLLEAGUE"
	}
	return "U0BUYER"
}

func (s *slackSide) write(m chatMessage) {
	user, ts := slackUser(m.colleague), s.stamp()
	text := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(m.text)
	event := object{"type": "message", "channel": "D" + user, "channel_type": "im", "user": user, "text": text, "ts": ts, "event_ts": ts}
	if m.inRoom {
		event = object{"type": "app_mention", "channel": "C0ROOM", "user": user, "text": "<@" + slackBot + "> " + text, "ts": ts, "event_ts": ts}
	}
	if m.file != "" {
		event["subtype"] = "file_share"
		event["files"] = []object{{"id": "F0", "name": "notes.txt", "mimetype": "text/plain", "url_private_download": s.url + "files-pri/" + url.PathEscape(m.file)}}
	}
	s.last = object{"type": "event_callback", "team_id": "T0", "api_app_id": "A0", "event_id": "Ev" + ts, "event_time": 1700000000, "event": event}
	s.push("events_api", s.last)
}

func (s *slackSide) press(on shownMessage, label, input string, colleague bool) {
	require.Contains(s.t, on.buttons, label)
	s.push("interactive", object{
		"type": "block_actions", "team": object{"id": "T0"}, "user": object{"id": slackUser(colleague), "team_id": "T0"},
		"container": object{"type": "message", "message_ts": on.id},
		"state":     object{"values": object{"answer": object{"answer": object{"type": "plain_text_input", "value": input}}}},
		"actions":   []object{{"type": "button", "block_id": "buttons", "action_id": "button-0", "value": on.buttons[label], "action_ts": s.stamp()}},
	})
}
