package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// remoteCoworker is the example package's coworker that runs at the managed endpoint.
const remoteCoworker = "risk-analyst"

// thinkingTime is how long the scripted agent takes over its first answer. A real model takes longer.
const thinkingTime = time.Second

// scriptedAgent hands each request to the benchmark, and answers with the event that it is then given.
type scriptedAgent struct{ requests, events chan string }

func (a scriptedAgent) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	input, _ := io.ReadAll(r.Body)
	select {
	case a.requests <- string(input):
	case <-r.Context().Done():
		return
	}
	select {
	case event := <-a.events:
		w.Header().Set("Content-Type", "text/event-stream")
		const run = `{"type":"RUN_%s","threadId":"t","runId":"r"}`
		fmt.Fprintf(w, "data: "+run+"\n\ndata: %s\n\ndata: "+run+"\n\n", "STARTED", event, "FINISHED")
	case <-r.Context().Done():
	}
}

func (a scriptedAgent) nextRequest() (string, error) {
	select {
	case request := <-a.requests:
		return request, nil
	case <-time.After(time.Minute):
		return "", errors.New("the agent was not called")
	}
}

// think asks a coworker whose browser is stopped to open a page. What it returns
// runs from the agent's call to its next request, which has the page.
func (o *openbot) think(ctx context.Context, url string) (timed, error) {
	if _, err := o.post(ctx, "/api/admin/computers/"+remoteCoworker+"/stop?person=dev-local-user", nil); err != nil {
		return nil, err
	}
	created, err := o.post(ctx, "/api/channels", map[string]any{"agentIds": []string{remoteCoworker}})
	if err != nil {
		return nil, err
	}
	var channel struct{ ID string }
	if err := json.Unmarshal([]byte(created), &channel); err != nil {
		return nil, err
	}
	message := map[string]any{"text": "See " + url}
	if _, err := o.post(ctx, "/api/channels/"+channel.ID+"/messages", message); err != nil {
		return nil, err
	}
	if _, err := o.agent.nextRequest(); err != nil {
		return nil, err
	}
	time.Sleep(thinkingTime)
	return func() (string, error) {
		const call = `{"type":"TOOL_CALL_CHUNK","toolCallId":"c","toolCallName":"computer_navigate","delta":%q}`
		o.agent.events <- fmt.Sprintf(call, fmt.Sprintf(`{"url":%q}`, url))
		request, err := o.agent.nextRequest()
		if err == nil {
			o.agent.events <- `{"type":"TEXT_MESSAGE_CHUNK","messageId":"m","delta":"Done."}`
		}
		return request, err
	}, nil
}

// think gives the peer the same time, with its process up. It hears nothing before the call.
func (p *playwright) think(ctx context.Context, url string) (timed, error) {
	err := p.stop(ctx, false)
	time.Sleep(thinkingTime)
	return func() (string, error) { return p.see(ctx, url) }, err
}
