package policy

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"openbot/gateway/base/web"
)

// deciderTimeout is how long the decider may stay silent before that counts as a refusal.
const deciderTimeout = 3 * time.Second

// Decider is an outside service that must also agree, by OpenID AuthZEN's evaluation API.
type Decider struct {
	// URL is the evaluation endpoint. With no path, the standard one is added.
	URL string
	// Token, if set, is sent as a bearer token.
	Token  string
	Client *http.Client
}

// checked returns the decider with its full address, or nil if none is set.
func (d Decider) checked() (*Decider, error) {
	if d.URL == "" {
		return nil, nil
	}
	address, ok := web.Parse(d.URL)
	if !ok {
		return nil, errors.New("the decider's address must be an http or https URL")
	}
	if strings.Trim(address.Path, "/") == "" {
		address.Path = "/access/v1/evaluation"
	}
	d.URL = address.String()
	return &d, nil
}

// ask sends the redacted facts. Anything but a clear yes is a refusal.
func (d *Decider) ask(ctx context.Context, facts *Facts) (agrees bool, message string, err error) {
	var answer struct {
		Decision *bool
		Context  map[string]any
	}
	err = d.post(ctx, evaluation(facts.Redacted()), &answer)
	if err == nil && answer.Decision == nil {
		err = errors.New("its answer has no decision")
	}
	switch {
	case err != nil:
		return false, "The outside decider gave no answer, which counts as a refusal.",
			fmt.Errorf("asking the decider: %w", err)
	case *answer.Decision:
		return true, "", nil
	}
	reason := cmp.Or(reasonIn(answer.Context["reason_user"]), reasonIn(answer.Context["reason"]))
	return false, cmp.Or(clip(reason, maxMessage), "The outside decider refused this action."), nil
}

// reasonIn reads a reason that is a text, or texts by language or code, of which English comes first.
func reasonIn(value any) string {
	if texts, ok := value.(map[string]any); ok && len(texts) > 0 {
		names := slices.Sorted(maps.Keys(texts))
		english := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, "en") })
		value = texts[names[max(0, english)]]
	}
	reason, _ := value.(string)
	return reason
}

func evaluation(f Facts) map[string]any {
	kind, id := "tool", f.Tool
	switch {
	case f.MCP.Server != "":
		kind = "mcp_tool"
		id = f.MCP.Server + "/" + f.MCP.Tool
	case f.Page.Host != "":
		kind = "host"
		id = f.Page.Host
	case f.File.Path != "":
		kind = "file"
		id = f.File.Path
	}
	return map[string]any{
		"subject": map[string]any{"type": "user", "id": f.Actor.ID, "properties": f.Actor},
		"action": map[string]any{
			"name": cmp.Or(f.Intent, f.Tool), "properties": map[string]string{"tool": f.Tool, "bot": f.Coworker},
		},
		"resource": map[string]any{"type": kind, "id": id},
		"context":  f,
	}
}

func (d *Decider) post(ctx context.Context, question, answer any) error {
	body, err := json.Marshal(question)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, deciderTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.URL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if d.Token != "" {
		request.Header.Set("Authorization", "Bearer "+d.Token)
	}
	response, err := d.Client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %s", response.Status)
	}
	return json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(answer)
}
