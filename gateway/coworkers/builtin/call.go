package builtin

import (
	"bytes"
	"encoding/json"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/anthropic"

	"openbot/gateway/coworkers/builtin/toolschema"
)

func (t target) call(p prompt) fantasy.Call {
	call := fantasy.Call{Prompt: p.messages}
	for _, tool := range p.tools {
		call.Tools = append(call.Tools, fantasy.FunctionTool{
			Name: tool.Name, Description: tool.Description, InputSchema: t.schema(tool.Parameters),
		})
	}
	if t.dialect == anthropicDialect {
		// Anthropic requires an output limit, and caches only up to a cache mark.
		call.MaxOutputTokens = new(int64(p.answer))
		cached := anthropic.NewProviderCacheControlOptions(&anthropic.ProviderCacheControlOptions{
			CacheControl: anthropic.CacheControl{Type: "ephemeral"},
		})
		for _, i := range p.cacheMarks() {
			p.messages[i].ProviderOptions = cached
		}
	}
	return call
}

// cacheMarks returns the indexes of the messages after which a cache mark goes: the instructions, which all
// threads share, the part that the next fold keeps, and the last.
func (p prompt) cacheMarks() []int { return []int{0, p.settled, len(p.messages) - 1} }

// schema puts a tool's JSON Schema in a form that t takes.
func (t target) schema(raw json.RawMessage) map[string]any {
	schema := toolschema.Parse(raw)
	if t.dialect == googleDialect || t.ID == ollama && bytes.Contains(raw, []byte(`"$ref"`)) {
		toolschema.Simplify(schema)
	}
	return schema
}
