package builtin_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/coworkers/builtin"
)

func grantFile(t *testing.T, text string, mode os.FileMode) string {
	path := filepath.Join(t.TempDir(), "grant.json")
	require.NoError(t, os.WriteFile(path, []byte(text), mode))
	require.NoError(t, os.Chmod(path, mode))
	return path
}

// granted sets config to call model with a grant that has so long left, and that issuer refreshes.
func granted(
	t *testing.T, config builtin.Config, provider string, left time.Duration, issuer, model *vendor,
) builtin.Config {
	config.GrantFile = grantFile(t, fmt.Sprintf(`{"provider":%q,"token_uri":%q,"client_id":"app","refresh_token":"refresh-1","access_token":"access-1",
		"expiry":%q,"quota_project_id":"project","account":"kept"}`, provider, issuer.URL, time.Now().Add(left).Format(time.RFC3339)), 0o600)
	config.Provider = provider
	config.Google.BaseURL = model.URL
	config.XAI.BaseURL = model.URL
	return config
}

const refreshed = `{"access_token":"access-2","refresh_token":"refresh-2","expires_in":3600}`

func TestAGrantIsRefreshedBeforeItExpires(t *testing.T) {
	base := deployment(t)
	for provider, format := range map[string]string{"google": "google", "xai": "openai"} {
		issuer := serve(t, status(200, refreshed))
		model := serve(t, stream(replies[format]...))
		_, err := reply(t, open(t, granted(t, base, provider, time.Hour, issuer, model)), asked("Hi"))
		require.NoError(t, err)
		assert.Empty(t, issuer.seen())
		assert.Equal(t, "Bearer access-1", model.last().header.Get("Authorization"))
		assert.Equal(t, "project", model.last().header.Get("X-Goog-User-Project"))
		assert.Empty(t, model.last().header.Get("X-Goog-Api-Key"))

		config := granted(t, base, provider, 110*time.Second, issuer, model)
		var replicas sync.WaitGroup
		for _, models := range []*builtin.Models{open(t, config), open(t, config), open(t, config)} {
			replicas.Go(func() {
				_, err := reply(t, models, asked("Hi"))
				assert.NoError(t, err)
			})
		}
		replicas.Wait()
		require.Len(t, issuer.seen(), 1)
		assert.Equal(t, "client_id=app&grant_type=refresh_token&refresh_token=refresh-1", issuer.last().body)
		assert.Equal(t, "Bearer access-2", model.last().header.Get("Authorization"))
		saved, err := os.ReadFile(config.GrantFile)
		require.NoError(t, err)
		assert.Regexp(t, `(?s)"account": "kept".*"refresh_token": "refresh-2"`, string(saved))
	}
}

func TestAGrantIsRefreshedOnceAfterA401(t *testing.T) {
	base := deployment(t)
	denied := status(401, "access-1 and access-2 are no good")
	issuer := serve(t, status(200, refreshed))
	model := serve(t, denied, stream(replies["google"]...))
	_, err := reply(t, open(t, granted(t, base, "google", time.Hour, issuer, model)), asked("Hi"))
	require.NoError(t, err)
	assert.Equal(t, model.seen()[0].body, model.seen()[1].body)
	assert.Equal(t, "Bearer access-2", model.last().header.Get("Authorization"))

	model = serve(t, denied)
	_, err = reply(t, open(t, granted(t, base, "xai", time.Hour, issuer, model)), asked("Hi"))
	require.ErrorContains(t, err, "did not accept the OAuth grant")
	assert.NotContains(t, err.Error(), "access-")
	assert.Len(t, model.seen(), 2)

	_, err = reply(t,
		open(t, granted(t, base, "xai", 0, serve(t, status(400, `{"error":"invalid_grant"}`)), model)), asked("Hi"))
	assert.ErrorContains(t, err, "no longer accepted (invalid_grant)")
}

func TestAGrantGoesOnlyToItsProvider(t *testing.T) {
	issuer := serve(t, status(200, refreshed))
	own := serve(t, stream(replies["openai"]...))
	other := serve(t, stream(replies["openai"]...))
	models := open(t, granted(t, deployment(t), "xai", time.Hour, issuer, own))
	assert.True(t, current(t, models).Granted)
	require.NoError(t, models.Save(t.Context(), admin, builtin.Choice{
		Provider: "xai", BaseURL: other.URL, Model: "m1",
	}))
	_, err := reply(t, models, asked("Hi"))
	require.NoError(t, err)
	assert.Empty(t, other.last().header.Get("Authorization"))
}

func TestAGrantFileIsChecked(t *testing.T) {
	config := deployment(t)
	gcloud := `{"type":"authorized_user","client_id":"app","client_secret":"s","refresh_token":"r"}`
	for want, path := range map[string]string{
		"chmod 600":             grantFile(t, gcloud, 0o640),
		"no such file":          filepath.Join(t.TempDir(), "absent"),
		"must be a JSON object": grantFile(t, "", 0o600),
		`"google" or "xai"`:     grantFile(t, `{"provider":"openai"}`, 0o600),
		"a refresh_token":       grantFile(t, `{"provider":"xai","client_id":"app"}`, 0o600),
	} {
		config.GrantFile = path
		_, err := builtin.New(config)
		assert.ErrorContains(t, err, want)
	}
	config.GrantFile = grantFile(t, "\uFEFF"+gcloud+"\r\n", 0o600)
	setting := current(t, open(t, config))
	assert.Equal(t, []any{"google", true}, []any{setting.Provider, setting.Ready})
}
