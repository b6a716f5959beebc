package turns

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/skills"
	"openbot/gateway/coworkers/toolsearch"
)

// maxImages is how many of a thread's newest pictures the agent gets.
const maxImages = 3

// agent calls the coworker's agent, and yields its events.
func (t *activeTurn) agent(ctx context.Context, in agui.Input) iter.Seq2[agui.Event, error] {
	coworker := t.caller.Coworker
	if coworker.Endpoint == "" {
		return t.config.Builtin(ctx, in)
	}
	header, err := roster.Header(ctx, t.config.Vault, coworker, t.config.ManagedURL, t.config.ManagedToken)
	if err != nil {
		return func(yield func(agui.Event, error) bool) { yield(agui.Event{}, err) }
	}
	return agui.Remote{
		Client: t.config.Client, URL: coworker.Endpoint, Header: header, Stall: t.config.Stall,
	}.Run(ctx, in)
}

// offer returns the tools to send to the agent, and what it is told about its tools.
func (t *activeTurn) offer(ctx context.Context) ([]*gateway.Tool, []gateway.Briefing, error) {
	tools, briefings, err := t.config.Gateway.Offer(ctx, t.caller)
	if err != nil {
		return nil, nil, err
	}
	if gateway.Named(toolname.FindTools, tools...) == nil {
		tools, err = skills.NarrowTools(ctx, t.store.Queries, t.row.CoworkerID, t.invoked, tools)
		return tools, briefings, err
	}
	named, err := skills.ToolsOf(ctx, t.store.Queries, t.row.CoworkerID, t.invoked)
	for _, m := range t.preamble(briefings) {
		named = append(named, m.Content)
	}
	tools, index := toolsearch.Pick(tools, strings.Join(named, "\n"), t.history)
	if index != "" {
		briefings = append(briefings, gateway.Briefing{Family: "tool-search", Text: index})
	}
	return tools, briefings, err
}

// input builds the next request to the agent.
func (t *activeTurn) input(tools []*gateway.Tool, briefings []gateway.Briefing) agui.Input {
	in := agui.Input{
		ThreadID: t.row.ThreadID, RunID: uuid.NewString(), Model: t.caller.Coworker.Model,
		Messages: t.messages(briefings),
		State:    t.agentState.state, Resume: t.agentState.resume,
		ForwardedProps: map[string]any{"openbotBotId": t.caller.Coworker.ID, "openbotRun": t.assertion()},
	}
	if earlier := t.agentState.earlier; earlier.Start != 0 {
		in.Earlier = &earlier.Notebook
	}
	byCallback := []string{}
	for _, tool := range tools {
		in.Tools = append(in.Tools, agui.Tool{
			Name: string(tool.Name), Description: tool.Description, Parameters: tool.Schema,
		})
		if tool.Connector {
			byCallback = append(byCallback, string(tool.Name))
		}
	}
	in.ForwardedProps["openbotDeploymentTools"] = byCallback
	// LangGraph and CrewAI adapters that predate resume look for the answer here.
	if t.agentState.protocol == "" && len(in.Resume) == 1 && in.Resume[0].Payload != nil {
		in.ForwardedProps["command"] = map[string]any{"resume": in.Resume[0].Payload}
	}
	t.attachImages(in.Messages)
	return in
}

// image is the picture that goes with the message with the id.
type image struct {
	id   string
	part agui.Part
}

func (t *activeTurn) keepImage(picture db.ItemImage) {
	message, _ := messageOf(picture.ItemID)
	t.images = append(t.images, image{message, agui.Image(picture.MediaType, picture.Data)})
	t.images = t.images[max(0, len(t.images)-maxImages):]
}

// seesImages reports whether the agent takes parts in a tool's result. Those of AG-UI 0.x reject them.
func (t *activeTurn) seesImages() bool {
	return t.caller.Coworker.Endpoint == "" || t.agentState.protocol != ""
}

// withoutPicture notes in a result that its picture was left out, so that the model does not invent one.
func withoutPicture(result string) string {
	return strings.Replace(result, "{",
		`{"picture":"The person can see the picture, but it cannot be sent to you. Work from text instead.",`, 1)
}

func (t *activeTurn) attachImages(messages []agui.Message) {
	if !t.seesImages() {
		return
	}
	for _, image := range t.images {
		if i := slices.IndexFunc(messages, func(m agui.Message) bool { return m.ID == image.id }); i >= 0 {
			messages[i].Parts = append(slices.Clip(messages[i].Parts), image.part)
		}
	}
}
