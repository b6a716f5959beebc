package builtin_test

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/coworkers/builtin"
)

// intercepted stands in for the network. It keeps the last request and refuses it.
type intercepted struct{ last *http.Request }

func (i *intercepted) RoundTrip(req *http.Request) (*http.Response, error) {
	i.last = req
	return &http.Response{StatusCode: http.StatusBadRequest, Body: io.NopCloser(strings.NewReader(""))}, nil
}

func TestEachCloudsAddressAndKey(t *testing.T) {
	network := &intercepted{}
	config := deployment(t)
	config.Client = &http.Client{Transport: network}
	const (
		deployed = "/openai/deployments/d/chat/completions?api-version=2024-10-21"
		bedrock  = "https://bedrock-runtime.eu-west-1.amazonaws.com"
		vertex   = "https://aiplatform.googleapis.com/v1/projects/p/locations/global"
	)
	for _, c := range []struct{ provider, base, key, model, url, header, value string }{
		{"azure", "https://r.openai.azure.com" + deployed, "k", "d",
			"https://r.openai.azure.com/openai/v1/responses", "Api-Key", "^k$"},
		{"azure", "https://gateway.example.com" + deployed, "k", "d",
			"https://gateway.example.com" + deployed, "Api-Key", "^k$"},
		{"openai", "https://eu.api.openai.com/v1", "k", "m",
			"https://eu.api.openai.com/v1/responses", "Authorization", "^Bearer k$"},
		{"bedrock", bedrock, "k", "eu.claude:0",
			bedrock + "/model/eu.claude%3A0/invoke-with-response-stream", "Authorization", "^Bearer k$"},
		{"bedrock", bedrock, "AKIAEXAMPLE:secret", "claude", bedrock + "/model/claude/invoke-with-response-stream",
			"Authorization", `^AWS4-HMAC-SHA256 Credential=AKIAEXAMPLE/\d{8}/eu-west-1/bedrock/aws4_request, `},
		{"vertex", vertex + "/publishers/google/models/old", "k", "gemini",
			vertex + "/publishers/google/models/gemini:streamGenerateContent?alt=sse", "X-Goog-Api-Key", "^k$"},
		{"vertex", vertex, "k", "claude@1",
			vertex + "/publishers/anthropic/models/claude@1:streamRawPredict", "X-Goog-Api-Key", "^k$"},
	} {
		choice := builtin.Choice{Provider: c.provider, BaseURL: c.base, Key: c.key, Model: c.model}
		require.ErrorContains(t, open(t, config).Test(t.Context(), choice), "status 400")
		assert.Equal(t, c.url, network.last.URL.String())
		assert.Regexp(t, c.value, network.last.Header.Get(c.header))
	}
	for want, choice := range map[string]builtin.Choice{
		"needs a key":            {Provider: "bedrock", BaseURL: bedrock},
		"RESOURCE.openai":        {Provider: "azure", Key: "k"},
		"other than api-version": {Provider: "vertex", BaseURL: vertex + "?key=k"},
		"whole of its JSON file": {Provider: "vertex", BaseURL: vertex, Key: `{"type": "service`, Model: "m"},
	} {
		assert.ErrorContains(t, open(t, config).Test(t.Context(), choice), want)
	}
}

func TestVertexGetsAServiceAccountsToken(t *testing.T) {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	tokens := serve(t, status(200, `{"access_token":"granted","token_type":"Bearer","expires_in":3600}`))
	server := serve(t, stream(replies["google"]...))
	encoded := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)})
	key, err := json.MarshalIndent(map[string]string{
		"client_email": "bot@example.com", "private_key": string(encoded), "token_uri": tokens.URL,
	}, "", "  ")
	require.NoError(t, err)
	models := chosen(t, builtin.Choice{Provider: "vertex", BaseURL: server.URL, Key: string(key), Model: "gemini"})
	mustReply(t, models, afterCall(t, models))

	assert.Equal(t, "Bearer granted", server.last().header.Get("Authorization"))
	assert.NotContains(t, server.last().body, `"id"`)
	require.Len(t, tokens.seen(), 1)
	form, err := url.ParseQuery(tokens.last().body)
	require.NoError(t, err)
	parts := strings.Split(form.Get("assertion"), ".")
	require.Len(t, parts, 3)
	signature, err := base64.RawURLEncoding.DecodeString(parts[2])
	require.NoError(t, err)
	sum := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	assert.NoError(t, rsa.VerifyPKCS1v15(&private.PublicKey, crypto.SHA256, sum[:], signature))
}
