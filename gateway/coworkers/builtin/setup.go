package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/usage"
	"openbot/gateway/vault"
)

// Choice is what an administrator enters. With no BaseURL it means the provider's address as
// the environment sets it, and with no Key the key already held for that address, if any.
type Choice struct {
	Provider, BaseURL, Key, Model string
	// ContextTokens is the size of the model's context. Zero leaves it as it is.
	ContextTokens int
}

var (
	printable = regexp.MustCompile(`^[!-~]*$`)
	// notForChat matches the models that OpenAI lists beside those that can hold a conversation.
	notForChat = regexp.MustCompile(`embed|whisper|tts|dall-e` +
		`|moderation|transcribe|realtime|audio|image|sora|davinci|babbage`)
	errNoModel  = fault.New(fault.Invalid, "Choose a model.")
	errNotAName = fault.New(fault.Invalid, "That is not a model's name.")
)

func (m *Models) resolve(ctx context.Context, c Choice) (t target, err error) {
	if t.Provider, err = providerOf(c.Provider); err != nil {
		return t, err
	}
	if t.base, err = t.cleanURL(cmp.Or(strings.TrimSpace(c.BaseURL), m.accounts[t.ID].BaseURL, t.BaseURL)); err != nil {
		return t, err
	}
	t.model = strings.TrimSpace(c.Model)
	if t.model != agui.Excerpt(t.model) {
		return t, errNotAName
	}
	t.key = c.Key
	if strings.TrimSpace(t.key) == "" {
		t.key, err = m.key(ctx, t)
	}
	t.key = strings.TrimSpace(t.key)
	if t.key == "" && m.grantCovers(t) {
		t.grant = m.grant
	}
	t.context = t.usualContext
	if t.ID == "openai" && !openAIHost.MatchString(t.base) {
		t.context = unknownContext
	}
	t.contextGiven = cmp.Or(c.ContextTokens, m.config.Context) != 0
	t.context = cmp.Or(c.ContextTokens, m.config.Context, t.context)
	return t, cmp.Or(err, checkContext(c.ContextTokens))
}

// grantCovers reports whether the OAuth grant is for t's address. Google's serves Vertex too.
func (m *Models) grantCovers(t target) bool {
	switch {
	case m.grant == nil:
		return false
	case t.ID == vertex:
		return m.grant.provider == "google" && vertexHost.MatchString(t.base)
	}
	return m.grant.provider == t.ID && m.accounts[t.ID].BaseURL == t.base
}

// usable resolves a choice that is about to be called or stored.
func (m *Models) usable(ctx context.Context, c Choice) (target, error) {
	t, err := m.resolve(ctx, c)
	switch {
	case err != nil:
		return t, err
	case !t.ready():
		return t, fault.New(fault.Invalid, "%s needs a key.", t.Name)
	case !printable.MatchString(t.key) && !t.hasServiceAccount():
		return t, fault.New(fault.Invalid, "The key holds a space or an unusual character. Copy it again.")
	}
	return t, nil
}

// List asks the provider for the names of its models, in order. It ignores c.Model.
func (m *Models) List(ctx context.Context, c Choice) ([]string, error) {
	c.Model = ""
	t, err := m.usable(ctx, c)
	if err != nil {
		return nil, err
	}
	if t.unlisted {
		return nil, fault.New(fault.Invalid, "%s has no list of the models that you can call. Type the name.", t.Name)
	}
	limited, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(limited, http.MethodGet, t.root()+t.dialect.models, nil)
	if err != nil {
		return nil, err
	}
	resp, err := m.client(t, nil).Do(req)
	if err != nil {
		return nil, t.explain(ctx, err)
	}
	defer resp.Body.Close()
	var list struct {
		Data   []struct{ ID string }
		Models []struct {
			Name                       string
			SupportedGenerationMethods []string
		}
	}
	if err := json.NewDecoder(io.LimitReader(resp.Body, agui.MaxEvent)).Decode(&list); err != nil {
		return nil, fault.New(fault.Unavailable,
			"%s did not answer with a list of models. Check the base URL, which often ends in /v1.", t.base)
	}
	var names []string
	for _, model := range list.Data {
		if t.ID != "openai" || !notForChat.MatchString(model.ID) {
			names = append(names, model.ID)
		}
	}
	for _, model := range list.Models {
		if slices.Contains(model.SupportedGenerationMethods, "generateContent") {
			names = append(names, strings.TrimPrefix(model.Name, "models/"))
		}
	}
	if len(names) == 0 {
		return nil, fault.New(fault.Unavailable,
			"%s lists no models. Install one there, or type a model's name.", t.Name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Test has the model make a real tool call and take its result, which a coworker cannot do without.
func (m *Models) Test(ctx context.Context, c Choice) error {
	t, err := m.usable(ctx, c)
	if err != nil || t.model == "" {
		return cmp.Or(err, errNoModel)
	}
	// A model is tested before it has prices, so only a cap that is reached stops the call.
	if err := usage.Check(ctx, m.config.Store, t.model); err != nil && fault.CodeOf(err) != fault.Conflict {
		return err
	}
	in := agui.Input{
		Messages: []agui.Message{
			{
				Role:    agui.RoleSystem,
				Content: "This is a test of the connection. Make the tool call that the user asks for, then say OK.",
			},
			{Role: agui.RoleUser, Content: `call check_connection {"word": "ready"}`},
		},
		Tools: []agui.Tool{{
			Name: "check_connection", Description: "Confirms that tool calls work.",
			Parameters: json.RawMessage(`{"type":"object",` +
				`"properties":{"word":{"type":"string"}},"required":["word"]}`),
		}},
	}
	if err := m.checkOllamaContext(ctx, t); err != nil {
		return err
	}
	result, err := m.testReply(ctx, t, in)
	if err != nil {
		return err
	}
	called := slices.ContainsFunc(result.Pending, func(call agui.ToolCall) bool {
		return call.Function.Name == in.Tools[0].Name && call.Function.Object() != "{}"
	})
	if !called {
		return fault.New(fault.Invalid, "%s answered, but did not call the tool that it was asked to. "+
			"Coworkers need a model that can call tools.", t.model)
	}
	in.Messages = append(in.Messages, result.Messages...)
	for _, call := range result.Pending {
		answer := agui.Message{Role: agui.RoleTool, ToolCallID: call.ID, Content: `{"ok":true}`}
		in.Messages = append(in.Messages, answer)
	}
	if _, err = m.testReply(ctx, t, in); err != nil && fault.CodeOf(err) != fault.Internal {
		return fault.New(fault.Unavailable, "%s called the tool, but failed when it got the result. %v", t.model, err)
	}
	return err
}

func (m *Models) testReply(ctx context.Context, t target, in agui.Input) (agui.Result, error) {
	run := agui.NewReducer(in)
	apply := func(e agui.Event) bool {
		_, err := run.Apply(e)
		return err == nil
	}
	t.impatient = true
	if err := m.For("Testing a model").reply(ctx, t, in, apply); err != nil {
		return agui.Result{}, err
	}
	return run.Result()
}

// Choose stores a choice of model, once it has passed the test.
func (m *Models) Choose(ctx context.Context, admin string, choice Choice) error {
	if err := m.Test(ctx, choice); err != nil {
		return err
	}
	return m.Save(ctx, admin, choice)
}

// Save makes c the model of every built-in coworker. The caller has checked that actor is an administrator.
func (m *Models) Save(ctx context.Context, actor string, c Choice) error {
	return m.store(ctx, actor, c, "model_chosen", func(q *db.Queries, t target) error {
		return q.ModelChoiceSet(ctx, db.ModelChoiceSetParams{Provider: t.ID, BaseURL: t.base, Model: t.model})
	})
}

// store keeps a choice's key and context size, and then records the change that write makes.
func (m *Models) store(
	ctx context.Context, actor string, c Choice, change string, write func(*db.Queries, target) error,
) error {
	t, err := m.usable(ctx, c)
	if err != nil || t.model == "" {
		return cmp.Or(err, errNoModel)
	}
	if strings.TrimSpace(c.Key) != "" {
		_, err := m.config.Vault.Put(ctx, actor, vault.Draft{
			Kind: credentialKind, Provider: t.ID, KeyID: m.keyID(t),
			Metadata: map[string]any{"baseUrl": t.base}, Values: vault.One(t.key),
		})
		if err != nil {
			return err
		}
	}
	if c.ContextTokens != 0 {
		if err := m.SetContext(ctx, actor, t.model, c.ContextTokens); err != nil {
			return err
		}
	}
	return m.config.Audit.Change(ctx, audit.Entry{
		Type: audit.ConfigurationChanged, Actor: actor, TargetType: "model", TargetID: t.model,
		Payload: audit.Payload{Change: change, Provider: t.ID, BaseURL: new(t.base), Model: t.model},
	}, func(q *db.Queries) error { return write(q, t) })
}

// Clear forgets the stored choice, so that the environment and the tenant package choose again.
// Stored keys stay. The caller has checked that actor is an administrator.
func (m *Models) Clear(ctx context.Context, actor string) error {
	return m.config.Store.Tx(ctx, func(q *db.Queries) error {
		if cleared, err := q.ModelChoiceDelete(ctx); err != nil || cleared == 0 {
			return err
		}
		return m.config.Audit.RecordIn(ctx, q, audit.Entry{
			Type: audit.ConfigurationChanged, Actor: actor, TargetType: "model",
			Payload: audit.Payload{Change: "model_cleared"},
		})
	})
}
