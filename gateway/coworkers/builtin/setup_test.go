package builtin_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples/scripted/modeltest"
	"openbot/gateway/audit"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/vault"
)

func current(t *testing.T, models *builtin.Models) builtin.Setting {
	setting, err := models.Current(t.Context())
	require.NoError(t, err)
	return setting
}

func TestSettingsFromTheEnvironmentAndThePackage(t *testing.T) {
	base := deployment(t)
	for want, change := range map[string]func(*builtin.Config){
		"openai package-model false": func(*builtin.Config) {},
		"openai package-model true": func(c *builtin.Config) {
			c.OpenAI.Key = "k"
			c.Google.Key = "k"
		},
		"openai local true": func(c *builtin.Config) {
			c.OpenAI.BaseURL = "http://models.test/v1"
			c.Model = "local"
		},
		"anthropic claude-sonnet-5 true": func(c *builtin.Config) { c.Anthropic.Key = "k" },
		"google gemini-flash-latest false": func(c *builtin.Config) {
			c.Provider = "google"
			c.OpenAI.Key = "k"
		},
	} {
		config := base
		change(&config)
		setting := current(t, open(t, config))
		assert.Equal(t, want, fmt.Sprint(setting.Provider, " ", setting.Model, " ", setting.Ready))
	}

	_, err := builtin.New(builtin.Config{Provider: "acme"})
	assert.ErrorContains(t, err, "BOT_PROVIDER")
	_, err = builtin.New(builtin.Config{Anthropic: builtin.Account{BaseURL: "models.test"}})
	assert.ErrorContains(t, err, "ANTHROPIC_BASE_URL")
}

func TestSetUp(t *testing.T) {
	config := deployment(t)
	models := open(t, config)
	ctx := t.Context()
	base := modeltest.Start(t, "right-key")
	choice := builtin.Choice{Provider: "compatible", BaseURL: " " + base + "/chat/completions/"}
	_, err := models.List(ctx, choice)
	assert.ErrorContains(t, err, "needs a key")
	choice.Key = "wrong key"
	_, err = models.List(ctx, choice)
	assert.ErrorContains(t, err, "Copy it again")
	choice.Key = "right-key\n"
	names, err := models.List(ctx, choice)
	require.NoError(t, err)
	assert.Equal(t, []string{modeltest.Model}, names)

	assert.EqualError(t, models.Save(ctx, admin, choice), "Choose a model.")
	choice.Model = "absent"
	assert.ErrorContains(t, models.Test(ctx, choice), `has no model "absent"`)
	choice.Model = modeltest.Model
	require.NoError(t, models.Test(ctx, choice))
	assert.False(t, current(t, models).Ready, "a test stores nothing")

	require.NoError(t, models.Save(ctx, admin, choice))
	restarted := open(t, at(config, "google", "http://models.test"))
	assert.Equal(t, builtin.Setting{
		Provider: "compatible", BaseURL: base, Model: modeltest.Model, Ready: true, HasKey: true, Stored: true,
	}, current(t, restarted))
	choice.Key = ""
	assert.NoError(t, restarted.Test(ctx, choice), "the stored key serves its own address")
	defer func() {
		require.NoError(t, restarted.Clear(ctx, admin))
		assert.Equal(t, "google", current(t, restarted).Provider, "the settings choose again")
	}()

	page, err := config.Audit.List(ctx, audit.Query{})
	require.NoError(t, err)
	audited := string(page.Events[0].Payload)
	assert.Contains(t, audited, "model_chosen")
	assert.NotContains(t, audited, "right-key")
}

func TestAModelThatCallsNoToolFailsTheTest(t *testing.T) {
	server := serve(t, stream(`{"choices":[{"delta":{"content":"Ready."},"finish_reason":"stop"}]}`))
	err := open(t, deployment(t)).Test(t.Context(), builtin.Choice{
		Provider: "ollama", BaseURL: server.URL, Model: "small",
	})
	assert.ErrorContains(t, err, "need a model that can call tools")
	assert.Equal(t, "/v1/chat/completions", server.last().path)
}

func TestListing(t *testing.T) {
	models := open(t, deployment(t))
	for provider, c := range map[string]struct{ path, body string }{
		"openai":    {"/models", `{"data":[{"id":"b"},{"id":"text-embedding-3"},{"id":"a"}]}`},
		"anthropic": {"/v1/models", `{"data":[{"id":"a"},{"id":"b"}]}`},
		"google": {"/v1beta/models",
			`{"models":[{"name":"models/a","supportedGenerationMethods":["generateContent"]},` +
				`{"name":"models/b","supportedGenerationMethods":["generateContent"]},{"name":"models/c",` +
				`"supportedGenerationMethods":["embedContent"]}]}`},
	} {
		server := serve(t, status(200, c.body), status(200, "<html>"))
		choice := builtin.Choice{Provider: provider, BaseURL: server.URL}
		names, err := models.List(t.Context(), choice)
		require.NoError(t, err)
		assert.Equal(t, []string{"a", "b"}, names)
		assert.Equal(t, c.path, server.last().path)
		_, err = models.List(t.Context(), choice)
		assert.ErrorContains(t, err, "did not answer with a list of models")
	}
}

func TestAStoredKeyBeatsTheEnvironments(t *testing.T) {
	server := serve(t, stream(replies["openai"]...))
	config := at(deployment(t), "openai", server.URL)
	models := open(t, config)
	sent := func() string {
		_, err := reply(t, models, asked("Hi"))
		require.NoError(t, err)
		return server.last().header.Get("Authorization")
	}
	credential, err := config.Vault.Create(t.Context(), admin, vault.Draft{
		Kind: "model", Provider: "openai", KeyID: "main-key", Values: vault.One("stored-key"),
	})
	require.NoError(t, err)
	assert.Equal(t, "Bearer stored-key", sent())
	_, err = config.Vault.Rotate(t.Context(), admin, "", credential.ID, vault.One("rotated-key"))
	require.NoError(t, err)
	assert.Equal(t, "Bearer rotated-key", sent())
	require.NoError(t, config.Vault.Revoke(t.Context(), admin, "", credential.ID))
	assert.Equal(t, "Bearer env-key-123", sent())
}

func TestAKeyGoesOnlyToItsOwnBaseURL(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY"} {
		t.Setenv(name, "process-key")
	}
	for _, provider := range []string{"openai", "anthropic", "google"} {
		own := serve(t, stream(replies[provider]...))
		other := serve(t, stream(replies[provider]...))
		config := at(deployment(t), provider, own.URL)
		models := open(t, config)
		require.NoError(t, models.Save(t.Context(), admin, builtin.Choice{
			Provider: provider, Key: "typed-key", Model: "m1",
		}))
		require.NoError(t, models.Save(t.Context(), admin, builtin.Choice{
			Provider: provider, BaseURL: other.URL, Model: "m1",
		}))
		_, err := reply(t, models, asked("Hi"))
		require.NoError(t, err)
		assert.NotRegexp(t, `(env|typed|process)-key|none`, other.last().header)

		// The environment's address moves, and the key that was typed for the old one stays behind.
		_, err = reply(t, open(t, at(config, provider, other.URL)), asked("Hi"))
		require.NoError(t, err)
		assert.Contains(t, fmt.Sprint(other.last().header), "env-key-123")
		assert.Empty(t, own.seen())
	}
}
