// Package idptest runs a real SAML identity provider on loopback.
package idptest

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"math/big"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/crewjam/saml/samlidp"
	"github.com/stretchr/testify/require"
)

// Password signs in every user.
const Password = "the user's password"

// SAML starts a provider that knows one service, by its metadata, and some users. It returns the provider's
// address, whose host is localhost, so that to a browser it is another site than 127.0.0.1.
func SAML(t testing.TB, service []byte, users ...samlidp.User) string {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	certificate, err := x509.ParseCertificate(der)
	require.NoError(t, err)

	server := httptest.NewUnstartedServer(nil)
	address := url.URL{
		Scheme: "http", Host: strings.Replace(server.Listener.Addr().String(), "127.0.0.1", "localhost", 1),
	}
	provider, err := samlidp.New(samlidp.Options{
		URL: address, Key: key, Certificate: certificate, Store: &samlidp.MemoryStore{},
	})
	require.NoError(t, err)
	put := func(path string, body []byte) {
		answer := httptest.NewRecorder()
		provider.ServeHTTP(answer, httptest.NewRequest(http.MethodPut, path, bytes.NewReader(body)))
		require.Equal(t, http.StatusNoContent, answer.Code, answer.Body)
	}
	put("/services/openbot", service)
	for _, user := range users {
		user.PlaintextPassword = new(Password)
		body, err := json.Marshal(user)
		require.NoError(t, err)
		put("/users/"+user.Name, body)
	}
	server.Config.Handler = provider
	server.Start()
	t.Cleanup(server.Close)
	return address.String()
}
