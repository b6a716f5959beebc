package builtin

import (
	"bytes"
	"encoding/json"
	"regexp"

	"openbot/gateway/base/fault"
)

const (
	maxBodyStart = 256 << 10
	maxTail      = 8 << 10
)

// rawBody keeps the start of a response, since the library drops OpenAI's refusals and Google's blocked prompts.
// It keeps the tail too, for Google's last count of tokens.
type rawBody struct{ raw, tail []byte }

func (o *rawBody) Write(p []byte) (int, error) {
	o.raw = append(o.raw, p[:min(len(p), maxBodyStart-len(o.raw))]...)
	o.tail = append(o.tail, p...)
	o.tail = o.tail[max(len(o.tail)-maxTail, 0):]
	return len(p), nil
}

var (
	refusalWords  = regexp.MustCompile(`"refusal":\s*("(?:[^"\\]|\\.)+")`)
	blockedPrompt = regexp.MustCompile(`"blockReason":\s*"(\w+)"`)
	// malformedCall is how Google ends an answer whose call it could not parse. It sends nothing of the call.
	malformedCall = regexp.MustCompile(`"finishReason":\s*"MALFORMED_FUNCTION_CALL"`)
)

// emptyAnswerError explains an answer with no text and no call, or returns nil if the provider gave no reason.
func (r *translator) emptyAnswerError() error {
	if reason := blockedPrompt.FindSubmatch(r.rawBody.raw); reason != nil {
		return fault.New(fault.Unavailable, "%s would not read this request under its content rules (%s). "+
			"Word it differently, or start a new channel.", r.Name, r.quote(string(reason[1])))
	}
	if malformedCall.Match(r.rawBody.raw) {
		message := "The model kept writing a tool call that %s could not read. Try again, or choose another model."
		return &refusal{
			error: fault.New(fault.Unavailable, message, r.Name), busy: "could not read the model's tool call",
		}
	}
	var said string
	for _, match := range refusalWords.FindAllSubmatch(r.rawBody.raw, -1) {
		var words string
		_ = json.Unmarshal(match[1], &words) // a piece that does not parse is left out
		// Chat Completions sends the words in pieces. The Responses API sends them whole, several times.
		said += words
		if bytes.Contains(r.rawBody.raw, []byte("response.refusal")) {
			said = words
			break
		}
	}
	if said != "" {
		return fault.New(fault.Unavailable, "The model declined to answer. It said: %s", r.quote(said))
	}
	return nil
}
