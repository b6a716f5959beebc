package api

import "openbot/gateway/coworkers/builtin"

// Model serves the choice of the model behind built-in coworkers.
type Model struct{ Models *builtin.Models }

func (h Model) operations(r *registry) {
	r.tag = "Models"
	add(r, r.Admin, h.get, operation{
		ID: "getModel", Route: "GET /api/admin/model", Summary: "Read the choice of model",
	})
	add(r, r.Admin, h.set, operation{
		ID: "setModel", Route: "PUT /api/admin/model", Summary: "Choose the model",
		Description: "A choice is stored only if the model makes a test tool call.",
		Example:     `{"provider": "compatible", "baseUrl": "https://models.example.com/v1", "model": "large"}`,
	})
	add(r, r.Admin, h.forget, operation{
		ID: "forgetModel", Route: "DELETE /api/admin/model",
		Summary: "Forget that choice, so that the settings decide again",
	})
}

type modelInUse struct {
	Provider string `json:"provider"`
	BaseURL  string `json:"baseUrl"`
	Model    string `json:"model"`
	Ready    bool   `json:"ready"`
	HasKey   bool   `json:"hasKey"`
}

func (h Model) get(r request, _ none) (modelInUse, error) {
	s, err := h.Models.Current(r)
	return modelInUse{Provider: s.Provider, BaseURL: s.BaseURL, Model: s.Model, Ready: s.Ready, HasKey: s.HasKey}, err
}

type modelChoice struct {
	Provider      string `json:"provider" enum:"openai,anthropic,google,xai,azure,bedrock,vertex,openrouter,ollama,compatible"`
	Model         string `json:"model"`
	BaseURL       string `json:"baseUrl,omitempty"`
	Key           string `json:"key,omitempty"`
	ContextTokens int    `json:"contextTokens,omitempty"`
}

func (h Model) set(r request, in modelChoice) (modelInUse, error) {
	err := h.Models.Choose(r, r.person.ID, builtin.Choice{
		Provider: in.Provider, Model: in.Model, BaseURL: in.BaseURL, Key: in.Key, ContextTokens: in.ContextTokens,
	})
	if err != nil {
		return modelInUse{}, err
	}
	return h.get(r, none{})
}

func (h Model) forget(r request, _ none) (modelInUse, error) {
	if err := h.Models.Clear(r, r.person.ID); err != nil {
		return modelInUse{}, err
	}
	return h.get(r, none{})
}
