package builtin

import (
	"context"
	"net/url"
	"strings"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/anthropic"
	"charm.land/fantasy/providers/google"
	"charm.land/fantasy/providers/openai"
	"charm.land/fantasy/providers/openaicompat"

	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
)

// Provider is a kind of model server.
type Provider struct {
	ID, Name string
	// BaseURL is its usual address, and empty if the person must give one.
	BaseURL string
	// NeedsKey reports whether its usual address requires a key.
	NeedsKey bool

	variable     string // the setting that changes its address
	defaultModel string
	// usualContext is the default size of its models' context, in tokens.
	usualContext int
	tokenURL     string // where an OAuth grant is refreshed, if it takes one
	dialect      *dialect
}

// dialect is a wire format.
type dialect struct {
	keyHeader, keyPrefix string
	// models is the path that lists the models. suffix is the part that the SDK adds, which people often type too.
	models, suffix string
}

var (
	openAIDialect    = &dialect{"Authorization", "Bearer ", "/models", "/chat/completions"}
	anthropicDialect = &dialect{"X-Api-Key", "", "/v1/models?limit=1000", "/v1"}
	googleDialect    = &dialect{"X-Goog-Api-Key", "", "/v1beta/models?pageSize=1000", "/v1beta"}
)

// Providers are the choices that set-up offers.
var Providers = []Provider{
	{ID: "openai", Name: "OpenAI", BaseURL: "https://api.openai.com/v1", NeedsKey: true, dialect: openAIDialect,
		variable: "OPENAI_BASE_URL", defaultModel: "gpt-5.6-terra", usualContext: 200_000},
	{ID: "anthropic", Name: "Anthropic", BaseURL: "https://api.anthropic.com",
		NeedsKey: true, dialect: anthropicDialect,
		variable: "ANTHROPIC_BASE_URL", defaultModel: "claude-sonnet-5", usualContext: 200_000},
	{ID: "google", Name: "Google", BaseURL: "https://generativelanguage.googleapis.com",
		NeedsKey: true, dialect: googleDialect,
		variable: "GOOGLE_GENERATIVE_AI_BASE_URL", defaultModel: "gemini-flash-latest",
		usualContext: 200_000, tokenURL: "https://oauth2.googleapis.com/token"},
	{ID: "xai", Name: "xAI", BaseURL: "https://api.x.ai/v1", NeedsKey: true, dialect: openAIDialect,
		variable: "XAI_BASE_URL", defaultModel: "grok-4.5",
		usualContext: 128_000, tokenURL: "https://auth.x.ai/oauth2/token"},
	{ID: "ollama", Name: "Ollama", BaseURL: "http://localhost:11434/v1", dialect: openAIDialect, usualContext: 4096},
	{ID: "compatible", Name: "OpenAI-compatible server", dialect: openAIDialect, usualContext: unknownContext},
}

// unknownContext is assumed of a server that only speaks OpenAI's format.
const unknownContext = 32_000

func providerOf(id string) (Provider, error) {
	for _, p := range Providers {
		if p.ID == id {
			return p, nil
		}
	}
	return Provider{}, fault.New(fault.Invalid, "Choose a provider from the list.")
}

// cleanURL normalises a base URL, since keys are bound to it.
func (p Provider) cleanURL(raw string) (string, error) {
	u, ok := web.Parse(strings.TrimSpace(raw))
	if !ok || len(raw) > 200 {
		return "", fault.New(fault.Invalid,
			"The base URL must be an address such as https://models.example.com/v1, of at most 200 characters.")
	}
	if u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", fault.New(fault.Invalid,
			"The base URL may not hold a user name, a password or a query. Give the key separately.")
	}
	path := strings.TrimSuffix(strings.TrimRight(u.Path, "/"), p.dialect.suffix)
	if path == "" && p.ID == "ollama" {
		path = "/v1"
	}
	return (&url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: path}).String(), nil
}

// target is a model that can be called.
type target struct {
	Provider
	base, key, model string
	// grant is used when there is no key.
	grant *grant
	// context is how many tokens the model can read and write at once.
	context int
}

func (t target) ready() bool {
	return t.key != "" || t.grant != nil || !t.NeedsKey || t.base != t.BaseURL
}

// languageModel connects to t. A Chat Completions model tells r its own finish reason, since
// the library reports a reply with a call in it as whole even if it was cut short.
func (m *Models) languageModel(ctx context.Context, t target, r *translator) (fantasy.LanguageModel, error) {
	// The SDKs fall back on the process's environment when they get no key. The client adds the real one.
	const noKey = "none"
	client := m.client(t, &r.rawBody)
	var provider fantasy.Provider
	var err error
	switch t.dialect {
	case anthropicDialect:
		provider, err = anthropic.New(anthropic.WithBaseURL(t.base),
			anthropic.WithAPIKey(noKey), anthropic.WithHTTPClient(client))
	case googleDialect:
		provider, err = google.New(google.WithBaseURL(t.base),
			google.WithGeminiAPIKey(noKey), google.WithHTTPClient(client))
	default:
		provider, err = openai.New(openai.WithBaseURL(t.base), openai.WithAPIKey(noKey), openai.WithHTTPClient(client),
			openai.WithUseResponsesAPI(),
			// OpenAI's own recent models take tools only through the Responses API.
			openai.WithResponsesAPIFunc(func(string) bool {
				return t.ID == "openai" && (m.config.ResponsesAPI || t.base == t.BaseURL)
			}),
			openai.WithLanguageModelOptions(
				openai.WithLanguageModelStreamExtraFunc(openaicompat.StreamExtraFunc),
				openai.WithLanguageModelToPromptFunc(openaicompat.ToPromptFunc),
				openai.WithLanguageModelMapFinishReasonFunc(func(raw string) fantasy.FinishReason {
					reason := openai.DefaultMapFinishReasonFunc(raw)
					if raw == "" {
						reason = fantasy.FinishReasonError
					}
					r.reason = reason
					return reason
				})))
	}
	if err != nil {
		return nil, err
	}
	return provider.LanguageModel(ctx, t.model)
}
