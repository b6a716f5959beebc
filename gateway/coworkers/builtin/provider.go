package builtin

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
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
	// Example is the form of the address that the person must give, and Hint says what else to enter.
	Example, Hint string

	unlisted     bool   // it cannot be asked for its models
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

// The ids of the providers that need more than their dialect.
const (
	azure      = "azure"
	bedrock    = "bedrock"
	vertex     = "vertex"
	openRouter = "openrouter"
	ollama     = "ollama"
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
	{ID: azure, Name: "Azure OpenAI", NeedsKey: true, dialect: openAIDialect, usualContext: 128_000, unlisted: true,
		Example: "https://RESOURCE.openai.azure.com",
		Hint:    "Give the resource's endpoint and key. The model is the name of your deployment."},
	{ID: bedrock, Name: "Amazon Bedrock", NeedsKey: true, dialect: anthropicDialect,
		usualContext: 200_000, unlisted: true,
		Example: "https://bedrock-runtime.REGION.amazonaws.com",
		Hint: "The key is a Bedrock API key, or an access key as ID:SECRET. " +
			"The model is the id or inference profile of a Claude model."},
	{ID: vertex, Name: "Vertex AI", NeedsKey: true, dialect: googleDialect, usualContext: 200_000, unlisted: true,
		Example: "https://aiplatform.googleapis.com/v1/projects/PROJECT/locations/global",
		Hint: "The base URL ends in /v1/projects/PROJECT/locations/LOCATION. " +
			"The key is a service account's whole JSON file, or an API key. The model is Gemini's or Claude's id."},
	{ID: openRouter, Name: "OpenRouter", BaseURL: "https://openrouter.ai/api/v1", NeedsKey: true,
		dialect: openAIDialect, usualContext: 128_000},
	{ID: ollama, Name: "Ollama", BaseURL: "http://localhost:11434/v1", dialect: openAIDialect, usualContext: 4096},
	{ID: "compatible", Name: "OpenAI-compatible server", dialect: openAIDialect, usualContext: unknownContext,
		Example: "https://models.example.com/v1"},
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

var (
	// apiVersion is the one query that a base URL may have.
	apiVersion = regexp.MustCompile(`^(api-version=[\w.-]+)?$`)
	// openAIHost matches OpenAI's own addresses, of which each region has one.
	openAIHost = regexp.MustCompile(`^https://([a-z]+\.)?api\.openai\.com/`)
)

// cleanURL normalises a base URL, since keys are bound to it.
func (p Provider) cleanURL(raw string) (string, error) {
	u, ok := web.Parse(strings.TrimSpace(raw))
	if !ok || len(raw) > 200 {
		return "", fault.New(fault.Invalid,
			"The base URL must be an address such as %s, of at most 200 characters.", cmp.Or(p.Example, p.BaseURL))
	}
	if u.User != nil || !apiVersion.MatchString(u.RawQuery) || u.Fragment != "" {
		return "", fault.New(fault.Invalid, "The base URL may not hold a user name, a password or a query "+
			"other than api-version. Give the key separately.")
	}
	clean := &url.URL{
		Scheme: u.Scheme, Host: strings.ToLower(u.Host), RawQuery: u.RawQuery,
		Path: strings.TrimSuffix(strings.TrimRight(u.Path, "/"), p.dialect.suffix),
	}
	if clean.Path == "" && p.ID == ollama {
		clean.Path = "/v1"
	}
	cleanCloudURL(p.ID, clean)
	return clean.String(), nil
}

// target is a model that can be called.
type target struct {
	Provider
	base, key, model string
	// grant is used when there is no key.
	grant *grant
	// context is how many tokens the model can read and write at once.
	context int
	// contextGiven means that an administrator said so.
	contextGiven bool
	// summary is the running summary of the thread that it answers.
	summary string
	// impatient means that a busy provider is asked only once more: a person is testing it, or there is a backup.
	impatient bool
	// backup, if set, answers while this model is down.
	backup *target
	quirks
}

// quirks are how requests to one model must differ from the usual, as its refusals have shown.
type quirks struct {
	// responses means OpenAI's Responses API in place of Chat Completions.
	responses bool
	// noReasoning means that its own reasoning is not sent back.
	noReasoning bool
	// dropUnbound has Anthropic drop thinking whose earlier history has changed, as it does at a fold.
	dropUnbound bool
}

func (t target) ready() bool {
	return t.key != "" || t.grant != nil || !t.NeedsKey || t.BaseURL != "" && t.base != t.BaseURL
}

// root is the base URL without its query.
func (t target) root() string {
	root, _, _ := strings.Cut(t.base, "?")
	return root
}

// id tells t from every other model.
func (t target) id() string { return t.author() + " " + t.base }

// prepare fills in what depends on the model's name or on its server, just before a call.
func (m *Models) prepare(ctx context.Context, t target) target {
	switch t.ID {
	case "openai":
		// OpenAI's own recent models take tools only through the Responses API.
		t.responses = m.config.ResponsesAPI || openAIHost.MatchString(t.base)
	case azure:
		t.responses = strings.HasSuffix(t.root(), azurePath)
	case vertex:
		if strings.HasPrefix(t.model, "claude") {
			t.dialect = anthropicDialect
		}
	case ollama:
		if tokens := m.ollamaContext(ctx, t); tokens > 0 && (!t.contextGiven || tokens < t.context) {
			t.context = max(tokens, MinContext)
		}
	}
	if known, ok := m.learned.quirks.Load(t.id()); ok {
		t.quirks = known.(quirks)
	}
	return t
}

// languageModel connects to r's model. A Chat Completions model tells r its own finish reason, since
// the library reports a reply with a call in it as whole even if it was cut short.
func (m *Models) languageModel(ctx context.Context, r *translator) (fantasy.LanguageModel, error) {
	// The SDKs fall back on the process's environment when they get no key. The client adds the real one.
	const noKey = "none"
	t := r.target
	client := m.client(t, r)
	if t.dialect == googleDialect && (strings.Contains(t.model, "claude") || strings.Contains(t.model, "anthropic")) {
		// The library would hand such a name to Anthropic's client.
		return nil, fault.New(fault.Invalid, "%s does not serve the model %q.", t.Name, t.model)
	}
	var provider fantasy.Provider
	var err error
	switch t.dialect {
	case anthropicDialect:
		options := []anthropic.Option{
			anthropic.WithBaseURL(t.root()), anthropic.WithAPIKey(noKey), anthropic.WithHTTPClient(client),
		}
		if t.ID == bedrock {
			options = append(options, anthropic.WithBedrock())
		}
		provider, err = anthropic.New(options...)
	case googleDialect:
		provider, err = google.New(google.WithBaseURL(t.root()),
			google.WithGeminiAPIKey(noKey), google.WithHTTPClient(client))
	default:
		provider, err = openai.New(
			openai.WithBaseURL(t.root()), openai.WithAPIKey(noKey), openai.WithHTTPClient(client),
			openai.WithUseResponsesAPI(),
			openai.WithResponsesAPIFunc(func(string) bool { return t.responses }),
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
