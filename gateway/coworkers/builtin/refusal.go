package builtin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
	"openbot/gateway/coworkers/agui"
)

// statusOverloaded is the HTTP status with which Anthropic says that it is busy.
const statusOverloaded = 529

// refusal is a provider's answer other than success.
type refusal struct {
	error
	// busy, if set, is why the same request may succeed later. after is the delay, negative if none was given.
	busy  string
	after time.Duration
	// tooLong means that a shorter request may succeed, and unreadable that one without pictures may.
	tooLong, unreadable bool
	noCredit            bool
	// unsigned means that Google misses its signature on a call in the history.
	unsigned bool
	// unbound means that Anthropic refuses thinking whose earlier history has changed, and offers to drop it.
	unbound bool
	// badReasoning means that the request may succeed without the model's earlier reasoning.
	badReasoning bool
	// otherAPI means that the model needs the other of Chat Completions and the Responses API.
	otherAPI bool
}

func (r *refusal) Unwrap() error { return r.error }

var (
	aboutKey = regexp.MustCompile(`(?i)API.key (not valid|invalid|expired)` +
		`|(incorrect|invalid) API.key|security token`)
	aboutCredit  = regexp.MustCompile(`(?i)insufficient.quota|credit balance`)
	aboutLength  = regexp.MustCompile(`(?i)context.(length|window|size)|too long|token count|maximum prompt length`)
	aboutPicture = regexp.MustCompile(`(?i)image|vision|multi.?modal`)
	aboutModel   = regexp.MustCompile(`(?i)model.not.found|(invalid|unknown) model` +
		`|not a valid model|identifier is invalid`)
	aboutReasoning = regexp.MustCompile(`(?i)reasoning_(content|details)|block.binding|signature.{1,6}thinking`)
	needsResponses = regexp.MustCompile(`(?i)v1/responses|responses API|chatCompletion operation does not work`)
	needsChat      = regexp.MustCompile(`(?i)operation is unsupported|responses (API|operation)` +
		`|model.{0,20}not supported`)
	// googleDelay is Google's Retry-After, which is in the body.
	googleDelay = regexp.MustCompile(`"retryDelay":\s*"([\d.]+)s"`)
)

func delay(retryAfter string, body []byte) time.Duration {
	if said := googleDelay.FindSubmatch(body); said != nil {
		retryAfter = string(said[1])
	}
	return web.RetryAfter(retryAfter)
}

func (t target) refusal(status int, body []byte, retryAfter string) *refusal {
	r := &refusal{
		after:        delay(retryAfter, body),
		unsigned:     bytes.Contains(body, []byte("thought_signature")),
		unbound:      t.dialect == anthropicDialect && bytes.Contains(body, []byte("prefix_mismatch_behavior")),
		badReasoning: aboutReasoning.Match(body),
	}
	if t.responses {
		r.otherAPI = t.ID == azure && needsChat.Match(body)
	} else {
		r.otherAPI = t.dialect == openAIDialect && needsResponses.Match(body)
	}
	var message string
	switch {
	case status == http.StatusUnauthorized && t.grant != nil:
		message = "did not accept the OAuth grant, even when it was refreshed. " +
			"An administrator must sign in again and replace MODEL_OAUTH_FILE."
		body = nil
	case status == http.StatusUnauthorized && t.key == "":
		message = "needs a key. An administrator can give one in the model set-up."
	case status == http.StatusUnauthorized || aboutKey.Match(body):
		// What a provider says here often quotes part of the key.
		message = "did not accept the key. An administrator can replace it in the model set-up."
		body = nil
	case status == http.StatusPaymentRequired || aboutCredit.Match(body):
		r.noCredit = true
		message = "says that the account has no credit left."
	case bytes.Contains(body, []byte("anthropic-workspace-id")):
		message = "needs to know the key's workspace. Set ANTHROPIC_WORKSPACE_ID, or use a key made in a workspace."
	case status == http.StatusForbidden:
		message = "does not let this key do that."
	case t.model != "" && (status == http.StatusNotFound || aboutModel.Match(body)):
		message = fmt.Sprintf("has no model %q at %s. Check the model's name and the base URL.", t.model, t.base)
	case status == http.StatusNotFound || status/100 == 3:
		message = fmt.Sprintf("has no API at %s. Check the base URL, which often ends in /v1.", t.base)
	case status == http.StatusTooManyRequests:
		r.busy = "is limiting how fast it may be called"
		message = r.busy + ". Try again later."
	case status == http.StatusRequestEntityTooLarge || aboutLength.Match(body):
		r.tooLong = true
		r.unreadable = true
		message = "says that this conversation is longer than the model can read. " +
			"An administrator can set its context size in the model set-up."
	case status == http.StatusRequestTimeout || status/100 == 5 && !aboutPicture.Match(body):
		r.busy = "is overloaded or failing"
		message = fmt.Sprintf("%s (status %d). Try again later.", r.busy, status)
	default:
		message = fmt.Sprintf("refused the request (status %d).", status)
		r.unreadable = true
	}
	if said := t.quote(explanation(body)); said != "" {
		message += " It said: " + said
	}
	r.error = fault.New(fault.Unavailable, "%s %s", t.Name, message)
	return r
}

// explanation finds the sentence in an error's body, which servers shape in several ways.
func explanation(body []byte) string {
	var nested struct{ Error struct{ Message string } }
	var flat struct{ Error, Message, Detail string }
	_ = json.Unmarshal(body, &nested)
	_ = json.Unmarshal(body, &flat)
	if text := strings.TrimSpace(string(body)); !strings.HasPrefix(text, "<") {
		return cmp.Or(nested.Error.Message, flat.Message, flat.Error, flat.Detail, text)
	}
	return ""
}

func (t target) quote(said string) string {
	if t.key != "" {
		said = strings.ReplaceAll(said, t.key, "[REDACTED]")
	}
	return agui.Excerpt(said)
}
