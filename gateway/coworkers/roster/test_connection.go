package roster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/egress"
)

const (
	testTool = "connection_check"
	// testTimeout limits each of a connection test's two runs.
	testTimeout = 15 * time.Second
)

// TestResult is what a connection test found.
type TestResult struct {
	// OK says that the agent speaks AG-UI, and ToolCall that it also called a tool and took the result.
	OK       bool `json:"ok" doc:"It speaks AG-UI."`
	ToolCall bool `json:"toolCall" doc:"It also called a tool and took the result."`
	// Reason explains whichever of the two is false.
	Reason string   `json:"reason,omitempty"`
	Events []string `json:"events"`
	// AllowHost is a private host that an administrator could allow.
	AllowHost string `json:"allowHost,omitempty" doc:"A private host that an administrator could allow."`
}

// Test has an agent call a tool, and sends it the result. It sends nobody's data, so the host needs no approval.
// With no headers it uses the key of stored, if the person manages that coworker and the origin is the same.
func (e *Editor) Test(
	ctx context.Context, by db.Person, stored db.Coworker, endpoint string, headers ...Auth,
) TestResult {
	result := TestResult{Events: []string{}}
	remote, err := e.remoteFor(ctx, by, stored, cmp.Or(strings.TrimSpace(endpoint), e.ManagedURL), headers)
	if err == nil {
		err = result.converse(ctx, remote)
	}
	if err == nil {
		return result
	}
	if refusal, ok := errors.AsType[*egress.Refusal](err); ok && refusal.Allowable {
		result.AllowHost = refusal.Host
	}
	result.OK = false
	result.Reason += e.Vault.For(by.ID).Scrub(err.Error())
	return result
}

func (e *Editor) remoteFor(
	ctx context.Context, by db.Person, stored db.Coworker, endpoint string, headers []Auth,
) (remote agui.Remote, err error) {
	if err := e.checkEndpoint(ctx, endpoint); err != nil {
		return remote, err
	}
	coworker := db.Coworker{Endpoint: endpoint}
	if len(headers) == 0 && Manages(by, stored) && Origin(stored.Endpoint) == Origin(endpoint) {
		coworker.ID = stored.ID
		coworker.Name = stored.Name
		coworker.AuthHeader = stored.AuthHeader
		if err := (&Auth{Header: coworker.AuthHeader}).check(); err != nil {
			return remote, err
		}
	}
	remote = agui.Remote{Client: e.Guard.Client(), URL: endpoint}
	if remote.Header, err = Header(ctx, e.Vault, coworker, e.ManagedURL, e.ManagedToken); err != nil {
		return remote, err
	}
	for _, auth := range headers {
		if err := auth.check(); err != nil {
			return remote, err
		}
		remote.Header.Set(auth.Header, auth.Key())
	}
	return remote, nil
}

func (t *TestResult) converse(ctx context.Context, remote agui.Remote) error {
	in := agui.Input{
		ThreadID: uuid.NewString(),
		Messages: []agui.Message{
			{ID: uuid.NewString(), Role: agui.RoleUser, Content: "call " + testTool + ` {"word": "hello"}`},
		},
		Tools: []agui.Tool{{Name: testTool,
			Description: "Tests the connection to OpenBot. Call it once when asked, then say that you are done.",
			Parameters: json.RawMessage(`{"type":"object",` +
				`"properties":{"word":{"type":"string"}},"required":["word"]}`)}},
	}
	answer, err := t.run(ctx, remote, in)
	if err != nil {
		return err
	}
	t.OK = true
	if !slices.ContainsFunc(answer.Pending, func(call agui.ToolCall) bool { return call.Function.Name == testTool }) {
		t.Reason = "The agent answered, but did not hand back a call of the tool that it was asked to call. " +
			"It can chat, but may be unable to use a computer. " +
			"It should pass the request's tools to its model, " +
			"send each call as TOOL_CALL events, and end the run without running it."
		return nil
	}
	in.Messages = append(in.Messages, answer.Messages...)
	in.State = answer.State
	for _, call := range answer.Pending {
		in.Messages = append(in.Messages, agui.Message{
			ID: uuid.NewString(), Role: agui.RoleTool, ToolCallID: call.ID, Content: `{"ok":true}`,
		})
	}
	if _, err = t.run(ctx, remote, in); err != nil {
		t.Reason = "The agent called the tool, but failed when it was sent the result. "
	}
	t.ToolCall = err == nil
	return err
}

func (t *TestResult) run(ctx context.Context, remote agui.Remote, in agui.Input) (agui.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, testTimeout)
	defer cancel()
	in.RunID = uuid.NewString()
	answer, err := agui.Collect(in, func(yield func(agui.Event, error) bool) {
		for event, err := range remote.Run(ctx, in) {
			kind := agui.Excerpt(string(event.Type))
			if kind != "" && len(t.Events) < 50 && !slices.Contains(t.Events, kind) {
				t.Events = append(t.Events, kind)
			}
			if !yield(event, err) {
				return
			}
		}
	})
	if errors.Is(err, context.DeadlineExceeded) && fault.CodeOf(err) == fault.Internal {
		err = fault.New(fault.Unavailable, "The agent did not finish its answer within %s. "+
			"Check that it ends each run with RUN_FINISHED.", testTimeout)
	}
	return answer, err
}
