package builtin

import (
	"encoding/json"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/anthropic"
)

func (t target) call(p prompt) fantasy.Call {
	call := fantasy.Call{Prompt: p.messages}
	for _, tool := range p.tools {
		call.Tools = append(call.Tools, fantasy.FunctionTool{
			Name: tool.Name, Description: tool.Description, InputSchema: t.schema(tool.Parameters),
		})
	}
	if t.dialect == anthropicDialect {
		// Anthropic requires an output limit, and caches only up to a cache mark. The marks go after the
		// instructions, which all threads share, after the part that the next fold keeps, and at the end.
		call.MaxOutputTokens = new(int64(p.answer))
		cached := anthropic.NewProviderCacheControlOptions(&anthropic.ProviderCacheControlOptions{
			CacheControl: anthropic.CacheControl{Type: "ephemeral"},
		})
		for _, i := range []int{0, p.settled, len(p.messages) - 1} {
			p.messages[i].ProviderOptions = cached
		}
	}
	return call
}

// schema puts a tool's JSON Schema in the form that the library passes on whole.
func (t target) schema(raw json.RawMessage) map[string]any {
	var schema map[string]any
	var typed struct{ Required []string }
	if json.Unmarshal(raw, &schema) != nil || schema == nil {
		schema = map[string]any{"type": "object"}
	}
	if schema["properties"] == nil {
		schema["properties"] = map[string]any{}
	}
	if t.dialect == googleDialect {
		(&simplifier{root: schema, budget: 2000}).properties(schema, 0)
	}
	if json.Unmarshal(raw, &typed) == nil && typed.Required != nil {
		schema["required"] = typed.Required
	}
	return schema
}
