package builtin

import (
	"bytes"
	"encoding/json"
	"regexp"

	"openbot/gateway/base/fault"
)

const maxOpening, maxTail = 256 << 10, 8 << 10

// opening keeps the start of a model's answer, since the library drops OpenAI's refusals and Google's blocked prompts.
// It keeps the tail too, for Google's last count of tokens.
type opening struct{ raw, tail []byte }

func (o *opening) Write(p []byte) (int, error) {
	o.raw = append(o.raw, p[:min(len(p), maxOpening-len(o.raw))]...)
	o.tail = append(o.tail, p...)
	o.tail = o.tail[max(len(o.tail)-maxTail, 0):]
	return len(p), nil
}

var (
	refusalWords  = regexp.MustCompile(`"refusal":\s*("(?:[^"\\]|\\.)+")`)
	blockedPrompt = regexp.MustCompile(`"blockReason":\s*"(\w+)"`)
	// spoiltCall is how Google ends an answer whose call it could not parse. It sends nothing of the call.
	spoiltCall = regexp.MustCompile(`"finishReason":\s*"MALFORMED_FUNCTION_CALL"`)
)

// silence says why an answer had no words and no call, or returns nil if the provider did not say.
func (r *relay) silence() error {
	if reason := blockedPrompt.FindSubmatch(r.opening.raw); reason != nil {
		return fault.New(fault.Unavailable, "%s would not read this request under its content rules (%s). Word it differently, or start a new channel.", r.Name, r.quote(string(reason[1])))
	}
	if spoiltCall.Match(r.opening.raw) {
		return &refusal{error: fault.New(fault.Unavailable, "The model kept writing a tool call that %s could not read. Try again, or choose another model.", r.Name),
			busy: "could not read the model's tool call"}
	}
	var said string
	for _, match := range refusalWords.FindAllSubmatch(r.opening.raw, -1) {
		var words string
		_ = json.Unmarshal(match[1], &words) // a piece that does not parse is left out
		// Chat Completions sends the words in pieces. The Responses API sends them whole, several times.
		if said += words; bytes.Contains(r.opening.raw, []byte("response.refusal")) {
			said = words
			break
		}
	}
	if said != "" {
		return fault.New(fault.Unavailable, "The model declined to answer. It said: %s", r.quote(said))
	}
	return nil
}
