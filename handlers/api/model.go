package api

import (
	"strings"

	"openbot/gateway/coworkers/builtin"
)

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
	add(r, r.Admin, h.addOther, operation{
		ID: "addOtherModel", Route: "PUT /api/admin/model/others", Summary: "Add a model that conversations can choose",
		Description: "It is tested first, and replaces one of the same name.",
		Example:     `{"provider": "compatible", "baseUrl": "https://models.example.com/v1", "model": "small"}`,
	})
	add(r, r.Admin, h.removeOther, operation{
		ID: "removeOtherModel", Route: "POST /api/admin/model/others/remove", Summary: "Remove such a model",
		Example: `{"model": "small"}`,
	})
}

type modelInUse struct {
	Provider string       `json:"provider"`
	BaseURL  string       `json:"baseUrl"`
	Model    string       `json:"model"`
	Ready    bool         `json:"ready"`
	HasKey   bool         `json:"hasKey"`
	Others   []otherModel `json:"others,omitempty"`
}

type otherModel struct {
	Provider string `json:"provider"`
	BaseURL  string `json:"baseUrl"`
	Model    string `json:"model"`
	Backup   bool   `json:"backup"`
}

func (h Model) get(r request, _ none) (modelInUse, error) {
	s, err := h.Models.Current(r)
	if err != nil {
		return modelInUse{}, err
	}
	inUse := modelInUse{Provider: s.Provider, BaseURL: s.BaseURL, Model: s.Model, Ready: s.Ready, HasKey: s.HasKey}
	others, err := h.Models.Others(r)
	for _, o := range others {
		inUse.Others = append(inUse.Others, otherModel{o.Provider, o.BaseURL, o.Model, o.Backup})
	}
	return inUse, err
}

// ModelChoice is exported so that its fields are read where it is embedded.
type ModelChoice struct {
	Provider      string `json:"provider" enum:"openai,anthropic,google,xai,azure,bedrock,vertex,openrouter,ollama,compatible"`
	Model         string `json:"model"`
	BaseURL       string `json:"baseUrl,omitempty"`
	Key           string `json:"key,omitempty"`
	ContextTokens int    `json:"contextTokens,omitempty"`
}

func (in ModelChoice) choice() builtin.Choice {
	return builtin.Choice{
		Provider: in.Provider, Model: in.Model, BaseURL: in.BaseURL, Key: in.Key, ContextTokens: in.ContextTokens,
	}
}

func (h Model) set(r request, in ModelChoice) (modelInUse, error) {
	if err := h.Models.Choose(r, r.person.ID, in.choice()); err != nil {
		return modelInUse{}, err
	}
	return h.get(r, none{})
}

type otherModelChoice struct {
	ModelChoice
	Backup *bool `json:"backup,omitempty" doc:"Whether it answers while another model is down. Only one does."`
}

func (h Model) addOther(r request, in otherModelChoice) (modelInUse, error) {
	err := h.Models.AddOther(r, r.person.ID, in.choice())
	if err == nil && in.Backup != nil {
		err = h.Models.SetBackup(r, r.person.ID, strings.TrimSpace(in.Model), *in.Backup)
	}
	if err != nil {
		return modelInUse{}, err
	}
	return h.get(r, none{})
}

type modelName struct {
	Model string `json:"model"`
}

func (h Model) removeOther(r request, in modelName) (modelInUse, error) {
	if err := h.Models.RemoveOther(r, r.person.ID, in.Model); err != nil {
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
