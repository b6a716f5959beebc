package speech_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/speech"
	"openbot/gateway/gatewaytest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func newService(t *testing.T) *speech.Service {
	g := gatewaytest.New(t, dbtest.New(t))
	s, err := speech.New(t.Context(), speech.Config{Store: g.Store, Audit: g.Audit, Vault: g.Vault, Client: http.DefaultClient})
	require.NoError(t, err)
	return s
}

// describer answers with the key, the model, the file's name and its first bytes.
func describer(t *testing.T) (baseURL string) {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/audio/transcriptions", func(w http.ResponseWriter, r *http.Request) {
		file, header, err := r.FormFile("file")
		if !assert.NoError(t, err) {
			return
		}
		start, _ := io.ReadAll(io.LimitReader(file, 4))
		key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		switch {
		case key == "wrong-key":
			http.Error(w, `{"error": {"message": "Incorrect API key provided: wrong***ey"}}`, http.StatusUnauthorized)
		case r.FormValue("model") == "absent":
			http.Error(w, `{"error": {"message": "The model does not exist."}}`, http.StatusNotFound)
		default:
			_, _ = io.WriteString(w, `{"text": " `+strings.Join([]string{key, r.FormValue("model"), header.Filename, string(start)}, " ")+`\n"}`)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

func TestTheKeyGoesOnlyToTheAddressThatItWasGivenFor(t *testing.T) {
	s, first, second := newService(t), describer(t), describer(t)
	hear := func() string {
		text, err := s.Transcribe(t.Context(), "Note to self.M4A", strings.NewReader("note"))
		require.NoError(t, err)
		return text
	}
	require.NoError(t, s.Choose(t.Context(), db.LocalAdmin, speech.Endpoint{BaseURL: first + "/audio/transcriptions", Model: "a", Key: "first-key"}))
	assert.Equal(t, "first-key a audio.m4a note", hear())
	require.NoError(t, s.Choose(t.Context(), db.LocalAdmin, speech.Endpoint{BaseURL: first + "/", Model: "b"}))
	assert.Equal(t, "first-key b audio.m4a note", hear())
	require.NoError(t, s.Choose(t.Context(), db.LocalAdmin, speech.Endpoint{BaseURL: second, Model: "b"}))
	assert.Equal(t, "b audio.m4a note", hear())

	_, err := s.Transcribe(t.Context(), "long.wav", bytes.NewReader(make([]byte, speech.MaxAudio+1)))
	assert.Equal(t, fault.TooLarge, fault.CodeOf(err))
	require.NoError(t, s.Clear(t.Context(), db.LocalAdmin))
	_, err = s.Transcribe(t.Context(), "note.wav", strings.NewReader("note"))
	assert.ErrorContains(t, err, "An administrator can set that up")
}

func TestAnEndpointThatFailsItsTrialIsNotSavedAndTheFixIsNamed(t *testing.T) {
	s, address := newService(t), describer(t)
	for want, endpoint := range map[string]speech.Endpoint{
		"refused the key":          {BaseURL: address, Model: "a", Key: "wrong-key"},
		"The model does not exist": {BaseURL: address, Model: "absent"},
		"usually ends in /v1":      {BaseURL: strings.TrimSuffix(address, "/v1"), Model: "a"},
		"Give an address":          {BaseURL: "whisper.example", Model: "a"},
		"Give the model's name":    {BaseURL: address},
	} {
		assert.ErrorContains(t, s.Choose(t.Context(), db.LocalAdmin, endpoint), want)
		assert.False(t, s.Ready())
	}
}
