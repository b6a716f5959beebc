package e2e

import (
	"crypto/ecdh"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/stretchr/testify/require"
)

const botFramework = "https://api.botframework.com"

// vendor stands in for a push service, Entra and the Bot Framework. It accepts all that it is sent.
type vendor struct {
	url, caFile string
	key         *rsa.PrivateKey
}

func startVendor(t testing.TB) *vendor {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	v := &vendor{key: key, caFile: filepath.Join(t.TempDir(), "ca.pem")}
	modulus := base64.RawURLEncoding.EncodeToString(key.N.Bytes())
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(object{
			"issuer": botFramework, "jwks_uri": v.url, "id": "1",
			"keys":         []object{{"kty": "RSA", "kid": "1", "e": "AQAB", "n": modulus, "endorsements": []string{"msteams"}}},
			"access_token": "a-timed-token", "token_type": "Bearer", "expires_in": 3599,
		})
	}))
	t.Cleanup(server.Close)
	v.url = server.URL
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	require.NoError(t, os.WriteFile(v.caFile, certificate, 0o600))
	return v
}

func (w *stopwatch) timePushForms() {
	browser, err := ecdh.P256().GenerateKey(rand.Reader)
	require.NoError(w.t, err)
	point := base64.RawURLEncoding.EncodeToString(browser.PublicKey().Bytes())
	subscription := fmt.Sprintf(`{"endpoint": %q, "keys": {"p256dh": %q, "auth": "%022d"}}`, w.vendor.url, point, 0)
	w.exec("DELETE FROM push_devices")
	w.post("/settings/notifications/devices", "", "name", "Timed", "subscription", subscription)
	w.post("/settings/notifications/test", "")
}

func (w *stopwatch) timeChatAppForms() {
	const app, tenant = "00000000-0000-0000-0000-000000000001", "00000000-0000-0000-0000-000000000002"
	w.post("/admin/chat-apps/:app", "/admin/chat-apps/teams",
		"appId", app, "tenantId", tenant, "secret", w.secret(), "loginUrl", w.vendor.url, "metadataUrl", w.vendor.url)
	w.post("/admin/chat-apps/:app/test", "/admin/chat-apps/teams/test")
	w.post("/settings/chat-apps/:app/code", "/settings/chat-apps/teams/code")

	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: jose.JSONWebKey{Key: w.vendor.key, KeyID: "1"}}, nil)
	require.NoError(w.t, err)
	claims := object{"iss": botFramework, "aud": app, "serviceurl": w.vendor.url, "exp": time.Now().Add(time.Hour).Unix()}
	token, err := jwt.Signed(signer).Claims(claims).Serialize()
	require.NoError(w.t, err)
	w.request("POST /teams/messages", 1, call{method: "POST", path: "/teams/messages", header: bearer(token), body: object{
		"type": "message", "id": "1", "text": "Hello", "channelId": "msteams", "serviceUrl": w.vendor.url,
		"from":         object{"id": "user", "aadObjectId": "00000000-0000-0000-0000-000000000003"},
		"conversation": object{"id": "chat", "conversationType": "personal", "tenantId": tenant},
	}})
	require.Equal(w.t, http.StatusOK, w.costs["POST /teams/messages"].status)
}
