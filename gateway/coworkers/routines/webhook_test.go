package routines

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/base/fault"
)

// hook is a routine's webhook, as a sender knows it.
type hook struct {
	*world
	id, secret string
}

func (w *world) hook(instruction string) hook {
	id := w.create(instruction, "never").ID
	secret, err := w.SetWebhook(w.Context(), me, id)
	require.NoError(w, err)
	return hook{w, id, secret}
}

func (h hook) signed(delivery, body string) http.Header {
	key, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(h.secret, "whsec_"))
	stamp := fmt.Sprint(h.Now().Unix())
	return http.Header{
		"Webhook-Id": {delivery}, "Webhook-Timestamp": {stamp},
		"Webhook-Signature": {
			"v1,b2xk v1," + base64.StdEncoding.EncodeToString(sign(key, delivery+"."+stamp+"."+body)),
		},
	}
}

func (h hook) send(header http.Header, body string) (turn string, code fault.Code) {
	d, err := h.Verify(h.Context(), h.id, header, []byte(body))
	if err == nil {
		started, problem := h.Deliver(h.Context(), d)
		turn = started.ID
		err = problem
	}
	assert.True(h, err == nil || fault.CodeOf(err) != fault.Internal, err)
	return turn, fault.CodeOf(err)
}

func (h hook) refusal(header http.Header, body string) fault.Code {
	_, code := h.send(header, body)
	return code
}

func TestADeliveryRunsOnceWithItsPayloadMarked(t *testing.T) {
	h := newWorld(t, "01-04 08:30").hook("say Hello")
	body := "write to jo@example.test\x00\xff " + strings.Repeat("x", maxShown)
	runs := make([]string, 4)
	var sends sync.WaitGroup
	for i := range runs {
		sends.Go(func() { runs[i], _ = h.send(h.signed("one", body), body) })
	}
	sends.Wait()
	h.settle()
	assert.Equal(t, []string{runs[0], runs[0], runs[0]}, runs[1:])
	assert.Equal(t, "succeeded", h.value("SELECT string_agg(status, ' ') FROM runs"))
	assert.Equal(t, "{webhook}{email}", h.value("SELECT servers::text || kinds::text FROM thread_marks"))
	assert.Regexp(t, `(?s)untrusted.*\nPAYLOAD-\w+\nwrite to jo.*\nPAYLOAD-\w+\nThe payload was cut`,
		h.value("SELECT message->>'content' FROM messages ORDER BY seq"))

	github := func(delivery string) string {
		turn, _ := h.send(http.Header{
			"X-Github-Delivery":   {delivery},
			"X-Hub-Signature-256": {fmt.Sprintf("sha256=%x", sign([]byte(h.secret), "{}"))},
		}, "{}")
		return turn
	}
	assert.NotEmpty(t, github("a"))
	assert.Equal(t, github("a"), github("b"), "the id is not signed, so a new one must not make a new delivery")
}

func TestOnlyAFreshSignatureOfTheCurrentSecretCounts(t *testing.T) {
	h := newWorld(t, "01-04 08:30").hook("say Hello")
	good := h.signed("one", "{}")
	renamed := good.Clone()
	renamed.Set("Webhook-Id", "two")
	for _, header := range []http.Header{{}, renamed, h.signed("", "{}"), h.signed("one", "[]"),
		h.hook("x").signed("one", "{}"), {"X-Hub-Signature-256": {"sha256="}}} {
		assert.Equal(t, fault.Unauthorized, h.refusal(header, "{}"), header)
	}
	for _, now := range []string{"01-04 08:24", "01-04 08:36"} {
		h.set(now)
		assert.Equal(t, fault.Unauthorized, h.refusal(good, "{}"))
	}
	h.save(Edit{ID: h.id, Enabled: new(false)})
	assert.Equal(t, fault.Conflict, h.refusal(h.signed("one", "{}"), "{}"))
	_, err := h.SetWebhook(t.Context(), me, h.id)
	require.NoError(t, err)
	assert.Equal(t, fault.Unauthorized, h.refusal(h.signed("one", "{}"), "{}"))
	assert.Equal(t, "0", h.value("SELECT count(*)::text FROM runs"))
}

func TestDeliveriesAreLimitedAtOnceAndByTheHour(t *testing.T) {
	w := newWorld(t, "01-04 08:30")
	for limit, h := range map[int]hook{maxAtOnce: w.hook("ask me Which one?"), maxHourly: w.hook("say Hello")} {
		for n := range limit {
			require.Empty(t, h.refusal(h.signed(fmt.Sprint(n), ""), ""))
			w.settle()
		}
		assert.Equal(t, fault.TooMany, h.refusal(h.signed("more", ""), ""))
		if limit == maxHourly {
			w.set("01-04 09:31")
			assert.Empty(t, h.refusal(h.signed("more", ""), ""), "a refused delivery can be sent again")
		}
	}
}

func TestTheExampleOfTheStandardVerifies(t *testing.T) {
	h := newWorld(t, "01-04 08:30").hook("say Hello")
	key, _ := base64.StdEncoding.DecodeString("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
	h.value("UPDATE routines SET sealed = $1 RETURNING id", h.Vault.Seal(key, "routine "+h.id))
	h.now.Store(1614265330)
	assert.Empty(t, h.refusal(http.Header{
		"Webhook-Id": {"msg_p5jXN8AQM9LWM0D4loKWxJek"}, "Webhook-Timestamp": {"1614265330"},
		"Webhook-Signature": {"v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="},
	}, `{"test": 2432232314}`))
}
