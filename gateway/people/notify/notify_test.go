package notify_test

import (
	"bytes"
	"context"
	"crypto/ecdh"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/egress"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/people/notify"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const auth = "AAECAwQFBgcICQoLDA0ODw"

// world is a gateway, and a push service at which each path is a device.
type world struct {
	*gatewaytest.Gateway
	t       *testing.T
	config  notify.Config
	notify  *notify.Service
	caller  calls.Caller
	service *httptest.Server
	browser *ecdh.PrivateKey
	now     time.Time

	mu       sync.Mutex
	statuses map[string]int
	accepted map[string][]map[string]any
}

func newWorld(t *testing.T) *world {
	w := &world{Gateway: gatewaytest.New(t, dbtest.New(t)), t: t, statuses: map[string]int{}, accepted: map[string][]map[string]any{}}
	w.caller = gatewaytest.Caller(t, w.Store, "Buyer")
	w.service = httptest.NewTLSServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if status := w.statuses[r.URL.Path]; status != 0 {
			out.WriteHeader(status)
			return
		}
		body, _ := io.ReadAll(r.Body)
		w.accepted[r.URL.Path] = append(w.accepted[r.URL.Path], map[string]any{"body": body, "authorization": r.Header.Get("Authorization")})
		out.WriteHeader(http.StatusCreated)
	}))
	t.Cleanup(w.service.Close)
	w.browser, _ = ecdh.P256().GenerateKey(rand.Reader)
	w.config = notify.Config{
		Store: w.Store, Audit: w.Audit, Vault: w.Vault, Client: w.service.Client(), PublicURL: "https://bots.example",
		Secret: bytes.Repeat([]byte{7}, 32), Now: func() time.Time { return w.now },
	}
	w.restart()
	return w
}

func (w *world) restart() {
	var err error
	w.notify, err = notify.New(w.config)
	require.NoError(w.t, err)
}

func (w *world) subscription(path string) string {
	point := base64.RawURLEncoding.EncodeToString(w.browser.PublicKey().Bytes())
	return `{"endpoint": "` + w.service.URL + path + `", "expirationTime": null, "keys": {"p256dh": "` + point + `", "auth": "` + auth + `"}}`
}

func (w *world) add(path string) {
	require.NoError(w.t, w.notify.AddDevice(w.t.Context(), db.LocalAdmin, path, w.subscription(path)))
	require.Len(w.t, w.take(path), 1)
}

func (w *world) answerWith(path string, status int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.statuses[path] = status
}

// take returns what a device has been sent since the last call.
func (w *world) take(path string) []map[string]any {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer delete(w.accepted, path)
	return w.accepted[path]
}

// read opens the one message that a device has been sent.
func (w *world) read(path string) (fields map[string]any) {
	messages := w.take(path)
	require.Len(w.t, messages, 1)
	input := messages[0]
	input["serverKey"], input["privateKey"], input["auth"] = w.notify.PublicKey(), w.browser.Bytes(), auth
	encoded, _ := json.Marshal(input)
	node := exec.CommandContext(w.t.Context(), "node", "testdata/receive.cjs")
	node.Stdin = bytes.NewReader(encoded)
	output, err := node.CombinedOutput()
	require.NoError(w.t, err, "`make test` installs http_ece: %s", output)
	require.NoError(w.t, json.Unmarshal(output, &fields))
	return fields
}

func (w *world) ask(call string) (approval string) {
	request := calls.Request{Caller: w.caller, ID: call}
	request.Turn = "turn"
	return w.Interrupt(w.t.Context(), request, "Pay the private invoice?", nil).Approval
}

// pass lets every delay pass, has two replicas deliver, and returns how many notices are left.
func (w *world) pass() (left int) {
	require.NoError(w.t, w.Store.Define(w.t.Context(), "UPDATE notifications SET due_at = now()"))
	var replicas sync.WaitGroup
	for range 2 {
		replicas.Go(func() { assert.NoError(w.t, w.notify.DeliverDue(w.t.Context())) })
	}
	replicas.Wait()
	require.NoError(w.t, w.Store.Pool.QueryRow(w.t.Context(), "SELECT count(*) FROM notifications").Scan(&left))
	return left
}

func TestEachDeviceIsToldOnceThroughFailuresAndARestart(t *testing.T) {
	w := newWorld(t)
	w.ask("before anybody wanted to be told")
	for _, path := range []string{"/phone", "/laptop", "/lost"} {
		w.add(path)
	}
	w.answerWith("/laptop", http.StatusTooManyRequests)
	w.answerWith("/lost", http.StatusGone)
	id := w.ask("call")
	assert.Equal(t, 1, w.pass())
	message := w.read("/phone")
	delete(message, "exp")
	assert.Equal(t, map[string]any{
		"aud": w.service.URL, "sub": "https://bots.example",
		"tag": id, "title": "Buyer asks before it goes on", "body": "Open it to answer.", "link": "https://bots.example/approvals/" + id,
	}, message)

	w.restart()
	w.answerWith("/laptop", 0)
	assert.Zero(t, w.pass())
	assert.Equal(t, id, w.ask("call"))
	assert.Zero(t, w.pass())
	assert.Len(t, w.take("/laptop"), 1)
	assert.Empty(t, w.take("/phone"))
	devices, err := w.notify.Devices(t.Context(), db.LocalAdmin)
	require.NoError(t, err)
	assert.Len(t, devices, 2)
}

func TestAfterQuietHoursOnlyWhatStillWaitsIsTold(t *testing.T) {
	w := newWorld(t)
	w.add("/phone")
	require.NoError(t, w.Store.Define(t.Context(), "UPDATE people SET time_zone = 'Asia/Tokyo'"))
	require.NoError(t, w.notify.Choose(t.Context(), db.NotificationChoice{PersonID: db.LocalAdmin, Way: notify.Push, QuietFrom: "22:00", QuietUntil: "07:00"}))
	w.now = time.Date(2026, 5, 1, 14, 0, 0, 0, time.UTC)
	answered, waiting := w.ask("one"), w.ask("two")
	assert.Equal(t, 2, w.pass())
	assert.Empty(t, w.take("/phone"))

	_, err := w.Answer(t.Context(), w.caller.Person, answered, approvals.Answer{Approve: true})
	require.NoError(t, err)
	w.now = w.now.Add(8 * time.Hour)
	assert.Zero(t, w.pass())
	assert.Equal(t, waiting, w.read("/phone")["tag"])
}

func TestOnlyTheChosenWayTellsAndNotOfAConversationThatAnAppCarries(t *testing.T) {
	w := newWorld(t)
	var sent []string
	carried := false
	w.config.Apps = &notify.Apps{
		Linked: func(context.Context, string) ([]notify.Way, error) { return []notify.Way{{Name: "slack"}}, nil },
		Carry:  func(context.Context, string) (bool, error) { return carried, nil },
		Send: func(_ context.Context, _, way string, notice notify.Notice) error {
			sent = append(sent, way+" "+notice.ID)
			return nil
		},
	}
	w.restart()
	assert.ErrorContains(t, w.notify.Choose(t.Context(), db.NotificationChoice{PersonID: db.LocalAdmin, Way: "teams"}), "Link your account")
	require.NoError(t, w.notify.Choose(t.Context(), db.NotificationChoice{PersonID: db.LocalAdmin, Way: "slack"}))
	w.add("/phone")
	id := w.ask("one")
	assert.Zero(t, w.pass())
	carried = true
	w.ask("two")
	assert.Zero(t, w.pass())
	assert.Equal(t, []string{"slack " + id}, sent)
	assert.Empty(t, w.take("/phone"))
}

func TestAFinishedTurnIsToldOfUnlessItWasRead(t *testing.T) {
	w := newWorld(t)
	w.add("/phone")
	end := func(id, status, unread string) {
		require.NoError(t, w.Store.Define(t.Context(), `DELETE FROM channel_members;
			INSERT INTO channel_members (person_id, channel_id, unread) SELECT person_id, id, `+unread+` FROM threads;
			INSERT INTO runs (id, channel_id, thread_id, person_id, bot_id, behind, lease) SELECT '`+id+`', id, id, person_id, bot_id, false, 1 FROM threads`))
		require.NoError(t, w.Store.TurnEnd(t.Context(), db.TurnEndParams{ID: id, Status: status}))
		assert.Zero(t, w.pass())
	}
	end("read", "succeeded", "false")
	end("stopped", "stopped", "true")
	end("failed", "failed", "true")
	assert.Subset(t, w.read("/phone"), map[string]any{"title": "Buyer could not finish", "link": "https://bots.example/channel/" + w.caller.Thread})
	require.NoError(t, w.notify.Choose(t.Context(), db.NotificationChoice{PersonID: db.LocalAdmin, Way: notify.Push}))
	end("unwanted", "succeeded", "true")
	assert.Empty(t, w.take("/phone"))
}

func TestAPushAddressPassesTheAddressGuard(t *testing.T) {
	w := newWorld(t)
	guard, err := egress.New(t.Context(), w.Store, w.Audit, egress.Config{})
	require.NoError(t, err)
	w.config.Client = guard.Client()
	w.restart()
	assert.ErrorContains(t, w.notify.AddDevice(t.Context(), db.LocalAdmin, "", w.subscription("/phone")), "private")
	for _, wrong := range []string{"", "{}", `{"endpoint": "` + w.service.URL + `", "keys": {"p256dh": "AAAA"}}`} {
		assert.ErrorContains(t, w.notify.AddDevice(t.Context(), db.LocalAdmin, "", wrong), "not a browser's push subscription")
	}
	assert.Empty(t, w.take("/phone"))
}
