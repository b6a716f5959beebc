package builtin

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/fantasy"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"openbot/gateway/coworkers/builtin/toolschema"
)

// This file adds to a request's JSON what the library has no way to say.

// bindingBeta lets a request ask Anthropic to drop thinking whose earlier history has changed.
const bindingBeta = "thinking-binding-controls-2026-08-01"

// completeBody returns the body that is sent for the one that the library wrote.
func (r *translator) completeBody(body string) string {
	switch {
	case r.dialect == anthropicDialect:
		return r.completeAnthropic(body)
	case r.dialect == googleDialect && r.ID == vertex:
		return withoutCallIDs(body)
	case r.dialect == googleDialect:
		return body
	case r.responses:
		return r.completeResponses(body)
	}
	return r.completeChat(body)
}

func (r *translator) completeAnthropic(body string) string {
	// The library keeps only a schema's properties, which leaves their references dangling.
	body = editEach(body, "tools", func(i int, tool string) string {
		if !strings.Contains(tool, `"$ref"`) {
			return tool
		}
		schema := toolschema.Parse(r.sending.tools[i].Parameters)
		for _, keyword := range []string{"$defs", "definitions"} {
			if schema[keyword] != nil {
				tool = set(tool, "input_schema."+keyword, schema[keyword])
			}
		}
		return tool
	})
	if r.dropUnbound {
		body = set(body, "thinking.type", "adaptive")
		body = set(body, "thinking.block_binding.prefix_mismatch_behavior", "drop_block")
		if r.ID == bedrock {
			body = set(body, "anthropic_beta", []string{bindingBeta})
		}
	}
	if r.ID == vertex {
		body = set(without(body, "model"), "anthropic_version", "vertex-2023-10-16")
	}
	return body
}

// withoutCallIDs removes the ids of calls and results, which Vertex refuses.
func withoutCallIDs(body string) string {
	return editEach(body, "contents", func(_ int, content string) string {
		return editEach(content, "parts", func(_ int, part string) string {
			return without(without(part, "functionCall.id"), "functionResponse.id")
		})
	})
}

func (r *translator) completeResponses(body string) string {
	_, ofTexts := r.echoes(r.in.Messages)
	return editEach(body, "input", func(_ int, item string) string {
		if gjson.Get(item, "role").Str != "assistant" {
			return item
		}
		if phase := ofTexts[gjson.Get(item, "content").Str].Phase; phase != "" {
			return set(item, "phase", phase)
		}
		return item
	})
}

func (r *translator) completeChat(body string) string {
	ofCalls, _ := r.echoes(r.in.Messages)
	marks := r.chatCacheMarks()
	return editEach(body, "messages", func(i int, message string) string {
		if slices.Contains(marks, i) {
			message = withCacheMark(message)
		}
		message = editEach(message, "tool_calls", func(i int, call string) string {
			if content := ofCalls[gjson.Get(call, "id").Str].Content; content != nil {
				return set(call, "extra_content", content)
			}
			if i == 0 && r.skipSignatures {
				return set(call, "extra_content.google.thought_signature", skipSignature)
			}
			return call
		})
		details := ofCalls[gjson.Get(message, "tool_calls.0.id").Str].Details
		if !gjson.Get(message, "reasoning_content").Exists() {
			// The reasoning's text was folded away, or there was none.
			details = slices.DeleteFunc(details, func(d reasoningDetail) bool { return d.Type != encryptedDetail })
		}
		if len(details) == 0 || r.noReasoning {
			return message
		}
		return set(without(message, "reasoning_content"), "reasoning_details", details)
	})
}

// chatCacheMarks returns the indexes of the messages that get a cache mark, which Anthropic's models need
// through OpenRouter too. In Chat Completions each result is a message of its own.
func (r *translator) chatCacheMarks() (marks []int) {
	throughOpenRouter := r.ID == openRouter || strings.HasPrefix(r.base, "https://openrouter.ai/")
	if !throughOpenRouter || !strings.Contains(r.model, "anthropic/") {
		return nil
	}
	sent := 0
	for i, m := range r.sending.messages {
		if m.Role == fantasy.MessageRoleTool {
			sent += len(m.Content)
		} else {
			sent++
		}
		if slices.Contains(r.sending.cacheMarks(), i) {
			marks = append(marks, sent-1)
		}
	}
	return marks
}

func withCacheMark(message string) string {
	content := gjson.Get(message, "content")
	switch {
	case content.IsArray():
		return set(message, fmt.Sprintf("content.%d.cache_control.type", len(content.Array())-1), "ephemeral")
	case content.Str == "":
		return set(message, "cache_control.type", "ephemeral")
	}
	return withCacheMark(set(message, "content", []map[string]string{{"type": "text", "text": content.Str}}))
}

// editEach replaces each item of the list at path, if there is one.
func editEach(object, path string, edit func(i int, item string) string) string {
	list := gjson.Get(object, path)
	if !list.IsArray() {
		return object
	}
	var items []string
	for i, item := range list.Array() {
		items = append(items, edit(i, item.Raw))
	}
	edited, _ := sjson.SetRaw(object, path, "["+strings.Join(items, ",")+"]")
	return edited
}

// set and without change one field. They can fail only on a malformed path, and the paths are constants.
func set(object, path string, value any) string {
	edited, _ := sjson.Set(object, path, value)
	return edited
}

func without(object, path string) string {
	edited, _ := sjson.Delete(object, path)
	return edited
}
