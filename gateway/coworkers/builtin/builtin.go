// Package builtin is the agent of the coworkers that have no endpoint. It calls a model and yields the
// AG-UI events that a remote agent would, so it never runs a tool itself. It fits each prompt into the
// model's context, and retries when a provider is busy. It also keeps the choice of model: the one stored
// by an administrator, else the environment's or the tenant package's.
package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/tenant"
	"openbot/gateway/vault"
)

const credentialKind = "model"

// Config is what Models needs.
type Config struct {
	Store *db.Store
	Audit *audit.Log
	Vault *vault.Vault
	// Client is the address guard's ProviderClient.
	Client *http.Client
	// Stall is the longest silence allowed from a model. Zero is no limit.
	Stall time.Duration

	// Provider, Model and ResponsesAPI are BOT_PROVIDER, BOT_MODEL and BOT_RESPONSES_API.
	Provider     string
	Model        string
	ResponsesAPI bool
	// Context is BOT_CONTEXT_TOKENS, used for models with no stored size. Zero means the provider's default.
	Context int
	// OpenAI, Anthropic, Google and XAI are each vendor's variables.
	OpenAI, Anthropic, Google, XAI Account
	// AnthropicWorkspace is ANTHROPIC_WORKSPACE_ID.
	AnthropicWorkspace string
	// GrantFile is MODEL_OAUTH_FILE.
	GrantFile string
	// Package is the tenant's model.yaml.
	Package tenant.Model
}

// Account is a key, and the base URL that it is for if that is not the vendor's own.
type Account struct{ Key, BaseURL string }

// Models is the source of events for every built-in coworker.
type Models struct {
	config   Config
	accounts map[string]Account // by provider, each with its base URL filled in
	grant    *grant
	purpose  string
	learned  *learned
}

// learned is what this process has found out about providers. Losing it costs a request.
type learned struct {
	quirks  sync.Map // a target's id: its quirks
	outages sync.Map // a target's id: its outage
	tokens  sync.Map // a service account's key: its oauth2.TokenSource
}

// New validates the settings. Its error names the variable that is wrong.
func New(config Config) (*Models, error) {
	m := &Models{config: config, accounts: map[string]Account{}, learned: &learned{}}
	given := map[string]Account{
		"openai": config.OpenAI, "anthropic": config.Anthropic, "google": config.Google, "xai": config.XAI,
	}
	for id, account := range given {
		provider, _ := providerOf(id)
		var err error
		if account.BaseURL, err = provider.cleanURL(cmp.Or(account.BaseURL, provider.BaseURL)); err != nil {
			return nil, fmt.Errorf("%s: %w", provider.variable, err)
		}
		m.accounts[id] = account
	}
	if _, ok := m.accounts[config.Provider]; !ok && config.Provider != "" {
		return nil, fault.New(fault.Invalid,
			"BOT_PROVIDER is %q; it must be openai, anthropic, google or xai", config.Provider)
	}
	err := checkContext(config.Context)
	if err != nil {
		return nil, fmt.Errorf("BOT_CONTEXT_TOKENS: %w", err)
	}
	if config.GrantFile != "" {
		m.grant, err = openGrant(config.GrantFile, config.Client)
	}
	return m, err
}

// Setting is the model in use. It holds no key.
type Setting struct {
	Provider, BaseURL, Model string
	// Ready means that there is a key, or a server that may need none.
	Ready  bool
	HasKey bool
	// Granted means that an OAuth grant is used in place of a key.
	Granted bool
	// Stored means that an administrator chose it.
	Stored bool
}

// Current returns the model in use.
func (m *Models) Current(ctx context.Context) (Setting, error) {
	t, stored, err := m.current(ctx)
	return Setting{
		Provider: t.ID, BaseURL: t.base, Model: t.model, Ready: t.ready(),
		HasKey: t.key != "", Granted: t.grant != nil, Stored: stored,
	}, err
}

func (m *Models) current(ctx context.Context) (t target, stored bool, err error) {
	row, err := m.config.Store.ModelChoiceGet(ctx)
	if err == nil {
		t, err = m.resolve(ctx, Choice{Provider: row.Provider, BaseURL: row.BaseURL, Model: row.Model})
		return t, true, err
	}
	if !db.Missing(err) {
		return t, false, err
	}
	// With no provider named, the tenant's is preferred, and then any that has been set up.
	preferred := cmp.Or(m.config.Provider, m.config.Package.Provider, "openai")
	candidates := []string{preferred}
	if m.config.Provider == "" {
		candidates = append(candidates, "openai", "anthropic", "google", "xai", preferred)
	}
	for _, id := range candidates {
		if t, err = m.resolve(ctx, Choice{Provider: id}); err != nil || t.ready() {
			break
		}
	}
	if t.ID == m.config.Package.Provider {
		t.model = m.config.Package.DefaultModel
	}
	t.model = cmp.Or(m.config.Model, t.model, t.defaultModel)
	return t, false, err
}

// key finds the key that was given for t's base URL: a stored one, else the environment's.
func (m *Models) key(ctx context.Context, t target) (string, error) {
	credential, err := m.config.Vault.Find(ctx, "", credentialKind, t.ID, m.keyID(t))
	if err != nil && fault.CodeOf(err) != fault.NotFound {
		return "", err
	}
	// A credential that names no base URL was stored for the one that the environment sets.
	var given struct{ BaseURL string }
	_ = json.Unmarshal(credential.Metadata, &given)
	if err == nil && cmp.Or(given.BaseURL, t.base) == t.base {
		return m.config.Vault.Secret(ctx, credentialKind, t.ID, credential.KeyID)
	}
	if account := m.accounts[t.ID]; account.BaseURL == t.base {
		return account.Key, nil
	}
	return "", nil
}

func (m *Models) keyID(t target) string {
	switch {
	case t.base != m.accounts[t.ID].BaseURL:
		return t.base
	case t.ID == m.config.Package.Provider:
		return m.config.Package.CredentialSecretRef
	}
	return t.ID + "-api-key"
}
