// Package modeltest is a model server for tests of built-in coworkers. It speaks OpenAI's Chat
// Completions and follows the same plain steps as the scripted agent.
package modeltest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"openbot/examples/scripted"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/builtin"
)

// Model is the one model that the server has.
const Model = "scripted"

type object = map[string]any

// Start serves the model until the test ends, and returns its base URL. It asks for key unless that is empty.
func Start(t testing.TB, key string) string {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"data":[{"id":%q}]}`, Model)
	})
	mux.HandleFunc("POST /v1/chat/completions", complete)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if key != "" && r.Header.Get("Authorization") != "Bearer "+key {
			http.Error(w, `{"error":{"message":"Incorrect API key provided."}}`, http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

func complete(w http.ResponseWriter, r *http.Request) {
	// A chat message's role and content read as an AG-UI message's.
	var request struct {
		Model    string
		Messages []agui.Message
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if request.Model != Model {
		http.Error(w, `{"error":{"message":"The model does not exist."}}`, http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(choice, usage object) {
		data, _ := json.Marshal(object{"id": "reply", "model": Model, "choices": []object{choice}, "usage": usage})
		fmt.Fprintf(w, "data: %s\n\n", data)
		_ = http.NewResponseController(w).Flush()
	}
	// The scripted agent reads a result as JSON, with its text among the fields.
	for i, m := range request.Messages {
		if fields, text, ok := strings.Cut(m.Content, builtin.TextHeading); ok && m.Role == agui.RoleTool {
			request.Messages[i].Content, _ = sjson.Set(fields, "text", text)
		}
	}
	reply := scripted.Next(request.Messages)
	reason := "stop"
	words := strings.SplitAfter(reply.Text, " ")
	for _, word := range words {
		send(object{"delta": object{"content": word}}, nil)
	}
	if reply.Call.Name != "" {
		reason = "tool_calls"
		send(object{
			"delta": object{
				"tool_calls": []object{{"id": "call_" + rand.Text(), "type": "function", "function": reply.Call}},
			},
		}, nil)
	}
	// It counts a message, and a word, as one token.
	read := len(request.Messages)
	written := len(words)
	send(object{"delta": object{}, "finish_reason": reason}, object{
		"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written,
	})
	fmt.Fprint(w, "data: [DONE]\n\n")
}
