//go:build interop

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestProviders puts a built-in coworker through a turn in each wire format, against a server that we did not write.
func TestProviders(t *testing.T) {
	model := startModelServer(t)
	s := startServer(t, "BOT_RESPONSES_API=true")
	for provider, path := range map[string]string{"openai": "/v1", "anthropic": "", "google": "", "xai": "/v1", "ollama": "/v1", "compatible": "/v1"} {
		t.Run(provider, func(t *testing.T) {
			s := &server{t: t, url: s.url, token: s.token}
			calling := func(name string, arguments object) object {
				return object{"toolCalls": []object{{"name": name, "arguments": arguments}}}
			}
			failing := func(status int, message string) object {
				return object{"status": status, "error": object{"message": message}}
			}
			refusal := "content_filter"
			failures := map[string]string{"Wrong key": "did not accept the key", "Wrong model": "has no model", "Refuse": "declined to answer"}
			switch provider {
			case "anthropic":
				refusal = "refusal"
			case "openai":
				delete(failures, "Refuse") // the model server cannot send the Responses API's refusal
			}
			model.script(t,
				object{"match": object{"userMessage": "check_connection"}, "response": calling("check_connection", object{"word": "ready"})},
				object{"match": object{"userMessage": "Keep a note", "toolResultContains": "note.txt"}, "response": object{"content": "The note is kept.", "usage": object{"prompt_tokens": 7_000_000, "completion_tokens": 3000}}},
				object{"match": object{"userMessage": "Keep a note"}, "response": calling("computer_write_file", object{"path": "note.txt", "contents": provider})},
				object{"match": object{"userMessage": "Are you busy", "sequenceIndex": 0}, "response": failing(429, "Slow down")},
				object{"match": object{"userMessage": "Are you busy"}, "response": object{"content": "Not any more."}},
				object{"match": object{"userMessage": "Wrong key"}, "response": failing(401, "Bad key")},
				object{"match": object{"userMessage": "Wrong model"}, "response": failing(404, "No such model")},
				object{"match": object{"userMessage": "Refuse"}, "response": object{"content": "I", "finishReason": refusal}},
			)
			s.must("PUT", "/api/admin/model", object{"provider": provider, "baseUrl": model.url + path, "key": "test-model-key", "model": "model-" + provider})

			channel := s.channel("general-assistant")
			assert.Contains(t, s.converse(channel, "Keep a note"), "The note is kept.")
			request := model.latest(t)
			request.check(t)
			assert.Regexp(t, `(?s)^system: .*You are General Assistant.*untrusted.*\ntool: .*note\.txt`, request.text())
			assert.Equal(t, provider, s.must("POST", "/api/bots/general-assistant/tools/computer_read_file", object{"path": "note.txt"}).text("text"))

			assert.Contains(t, s.converse(channel, "Are you busy?"), "Not any more.")
			assert.Contains(t, s.must("GET", "/channel/"+channel, nil).Body, "was busy. Waited")
			for message, want := range failures {
				turn := s.say(s.channel("general-assistant"), message)
				s.await(turn, "failed")
				require.Contains(t, s.must("GET", "/api/runs/"+turn, nil).text("error"), want)
			}
			// Where a fixture gives no usage, the model server may estimate some.
			used := s.usageOf("models", "model-"+provider)
			assert.InDelta(t, 7_000_000, used["inputTokens"], 50_000)
			assert.InDelta(t, 3000, used["outputTokens"], 100)
		})
	}
}
