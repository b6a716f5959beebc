package builtin

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
)

// transport adds the key or token to a request, and only to one under its own base URL.
// It also turns every provider's error responses into a refusal.
type transport struct {
	target
	models *Models
	next   http.RoundTripper
	// reply completes each request's body and sees each answer's. It is nil for a request that is no model's call.
	reply *translator
}

func (m *Models) client(t target, reply *translator) *http.Client {
	next := agui.WithStallLimit(m.config.Client, m.config.Stall).Transport
	return &http.Client{Transport: transport{target: t, models: m, next: next, reply: reply}}
}

func (t transport) RoundTrip(original *http.Request) (*http.Response, error) {
	body, err := t.body(original)
	if err != nil {
		return nil, err
	}
	address, err := t.address(original.URL)
	if err != nil {
		return nil, err
	}
	for refreshed := false; ; refreshed = true {
		req, err := http.NewRequestWithContext(original.Context(), original.Method, address, bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		req.Header = t.header(original.Header)
		if err := t.authorize(req, body); err != nil {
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
			t.watch(resp)
			return resp, nil
		}
		said, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10))
		resp.Body.Close()
		if resp.StatusCode != http.StatusUnauthorized || t.grant == nil || refreshed {
			return nil, t.refusal(resp.StatusCode, said, resp.Header.Get("Retry-After"))
		}
	}
}

func (t transport) body(req *http.Request) ([]byte, error) {
	if req.Body == nil {
		return nil, nil
	}
	defer req.Body.Close()
	body, err := io.ReadAll(req.Body)
	if err != nil || t.reply == nil {
		return body, err
	}
	return []byte(t.reply.completeBody(string(body))), nil
}

// address returns where a request goes that the library meant for asked.
func (t transport) address(asked *url.URL) (string, error) {
	if !strings.HasPrefix(asked.String(), t.root()+"/") {
		return "", fault.New(fault.Invalid, "%s does not serve the model %q.", t.Name, t.model)
	}
	address := asked.String()
	if t.ID == vertex {
		address = t.vertexURL()
	}
	_, version, versioned := strings.Cut(t.base, "?")
	switch {
	case !versioned:
		return address, nil
	case strings.Contains(address, "?"):
		return address + "&" + version, nil
	}
	return address + "?" + version, nil
}

// header starts afresh, since the SDKs add headers from the process's environment that may be meant for another server.
func (t transport) header(library http.Header) http.Header {
	header := http.Header{"User-Agent": {"OpenBot"}}
	for _, name := range []string{"Content-Type", "Accept", "Anthropic-Beta"} {
		for _, value := range library[name] {
			header.Add(name, value)
		}
	}
	if t.dialect == anthropicDialect {
		header.Set("Anthropic-Version", "2023-06-01")
	}
	if t.dropUnbound && t.ID != bedrock {
		header.Add("Anthropic-Beta", bindingBeta)
	}
	workspace := t.models.config.AnthropicWorkspace
	if workspace != "" && t.ID == "anthropic" && t.base == t.models.accounts[t.ID].BaseURL {
		header.Set("Anthropic-Workspace-Id", workspace)
	}
	return header
}

// watch lets the reply see an answer's body as the library reads it.
func (t transport) watch(resp *http.Response) {
	if t.reply == nil {
		return
	}
	var seen io.Writer = &t.reply.rawBody
	if t.dialect == openAIDialect {
		seen = io.MultiWriter(seen, &t.reply.extras)
	}
	resp.Body = struct {
		io.Reader
		io.Closer
	}{io.TeeReader(resp.Body, seen), resp.Body}
}

// authorize adds the key, or a token in its place. A second call treats a grant's last token as refused.
func (t *transport) authorize(req *http.Request, body []byte) (err error) {
	switch {
	case t.grant != nil:
		var granted grantFile
		granted, err = t.grant.current(req.Context(), t.key)
		t.key = granted.AccessToken
		req.Header.Set("Authorization", "Bearer "+t.key)
		if granted.Project != "" {
			req.Header.Set("X-Goog-User-Project", granted.Project)
		}
	case t.key == "":
	case t.hasAWSKeyPair():
		err = t.signForAWS(req, body)
	case t.hasServiceAccount():
		t.key, err = t.models.serviceAccountToken(req.Context(), t.key)
		req.Header.Set("Authorization", "Bearer "+t.key)
	case t.ID == azure:
		req.Header.Set("Api-Key", t.key)
	case t.ID == bedrock:
		req.Header.Set("Authorization", "Bearer "+t.key)
	case t.ID == vertex:
		req.Header.Set(googleDialect.keyHeader, t.key)
	default:
		req.Header.Set(t.dialect.keyHeader, t.dialect.keyPrefix+t.key)
	}
	return err
}
