package builtin

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
)

// ollamaContext asks Ollama how many tokens it runs t's model with, since it cuts a longer prompt without
// saying so. It is zero if Ollama does not say.
func (m *Models) ollamaContext(ctx context.Context, t target) int {
	t.base = strings.TrimSuffix(t.root(), "/v1")
	if tokens := m.loadedContext(ctx, t); tokens > 0 {
		return tokens
	}
	// The size is settled when the model is loaded, which a request with no prompt does.
	load, _ := json.Marshal(map[string]string{"model": t.model})
	if m.askOllama(ctx, t, http.MethodPost, "/api/generate", load) == nil {
		return 0
	}
	return m.loadedContext(ctx, t)
}

func (m *Models) loadedContext(ctx context.Context, t target) int {
	var running struct {
		Models []struct {
			Name    string
			Context int `json:"context_length"`
		}
	}
	_ = json.Unmarshal(m.askOllama(ctx, t, http.MethodGet, "/api/ps", nil), &running)
	for _, model := range running.Models {
		if strings.EqualFold(model.Name, t.model) || strings.EqualFold(model.Name, t.model+":latest") {
			return model.Context
		}
	}
	return 0
}

// askOllama returns the answer of Ollama's own API, or nil. The call to the model reports any failure.
func (m *Models) askOllama(ctx context.Context, t target, method, path string, body []byte) []byte {
	req, err := http.NewRequestWithContext(ctx, method, t.base+path, bytes.NewReader(body))
	if err != nil {
		return nil
	}
	resp, err := m.client(t, nil).Do(req)
	if err != nil {
		return nil
	}
	defer resp.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(resp.Body, agui.MaxEvent))
	return answer
}

// checkOllamaContext refuses a model that Ollama runs with too little room for any prompt.
func (m *Models) checkOllamaContext(ctx context.Context, t target) error {
	if t.ID != ollama {
		return nil
	}
	if tokens := m.ollamaContext(ctx, t); tokens > 0 && tokens < MinContext {
		return fault.New(fault.Invalid, "Ollama runs %s with a context of %d tokens, "+
			"and coworkers need 4,000 or more. Raise OLLAMA_CONTEXT_LENGTH or the model's num_ctx.", t.model, tokens)
	}
	return nil
}
