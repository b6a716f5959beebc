package builtin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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

// transport adds the key or token to a request, and only to one under its own base URL.
// It also turns every provider's error responses into a refusal.
type transport struct {
	target
	next http.RoundTripper
	// copy gets each answer's body as it is read.
	copy io.Writer
}

func (m *Models) client(t target, answers io.Writer) *http.Client {
	return &http.Client{
		Transport: transport{t, agui.WithStallLimit(m.config.Client, m.config.Stall).Transport, answers},
	}
}

func (t transport) RoundTrip(original *http.Request) (*http.Response, error) {
	if !strings.HasPrefix(original.URL.String(), t.base+"/") {
		return nil, fault.New(fault.Invalid, "%s does not serve the model %q.", t.Name, t.model)
	}
	req := original.Clone(original.Context())
	// The SDKs add headers from the process's environment, which may be meant for another server.
	req.Header = http.Header{"User-Agent": {"OpenBot"}}
	for _, name := range []string{"Content-Type", "Accept", "Anthropic-Beta"} {
		req.Header[name] = original.Header[name]
	}
	if t.dialect == anthropicDialect {
		req.Header.Set("Anthropic-Version", "2023-06-01")
	}
	for refreshed := false; ; refreshed = true {
		if err := t.authorize(req); err != nil {
			return nil, err
		}
		resp, err := t.next.RoundTrip(req)
		if errors.Is(err, io.EOF) {
			// The library would take this for the end of a stream.
			return nil, errors.New("it hung up without answering")
		} else if err != nil {
			return nil, err
		}
		if resp.StatusCode/100 == 2 {
			resp.Body = struct {
				io.Reader
				io.Closer
			}{io.TeeReader(resp.Body, t.copy), resp.Body}
			return resp, nil
		}
		body, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10))
		resp.Body.Close()
		if resp.StatusCode != http.StatusUnauthorized || t.grant == nil ||
			refreshed || req.Body != nil && req.GetBody == nil {
			return nil, t.refusal(resp.StatusCode, body, resp.Header.Get("Retry-After"))
		}
		req = req.Clone(req.Context())
		if req.Body != nil {
			if req.Body, err = req.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

// authorize adds the key, or a grant's token. A second call treats the first call's token as refused.
func (t *target) authorize(req *http.Request) error {
	if t.grant == nil {
		if t.key != "" {
			req.Header.Set(t.dialect.keyHeader, t.dialect.keyPrefix+t.key)
		}
		return nil
	}
	granted, err := t.grant.current(req.Context(), t.key)
	t.key = granted.AccessToken
	req.Header.Set("Authorization", "Bearer "+t.key)
	if granted.Project != "" {
		req.Header.Set("X-Goog-User-Project", granted.Project)
	}
	return err
}

// refusal is a provider's answer other than success.
type refusal struct {
	error
	// busy, if set, is why the same request may succeed later. after is the delay, negative if none was given.
	busy  string
	after time.Duration
	// tooLong means that a shorter request may succeed, and unreadable that one without pictures may.
	tooLong, unreadable bool
	// unsigned means that Google misses its signature on a call in the history.
	unsigned bool
}

func (r *refusal) Unwrap() error { return r.error }

var (
	aboutKey     = regexp.MustCompile(`(?i)API.key (not valid|invalid|expired)|incorrect API.key`)
	aboutCredit  = regexp.MustCompile(`(?i)insufficient.quota|credit balance`)
	aboutLength  = regexp.MustCompile(`(?i)context.(length|window|size)|too long|token count`)
	aboutPicture = regexp.MustCompile(`(?i)image|vision|multi.?modal`)
	aboutModel   = regexp.MustCompile(`(?i)model.not.found|(invalid|unknown) model|not a valid model`)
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
		after:    delay(retryAfter, body),
		unsigned: t.dialect == googleDialect && bytes.Contains(body, []byte("thought_signature")),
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
		message = "says that the account has no credit left."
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
