package api

import (
	"openbot/db"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/routing"
	"openbot/gateway/coworkers/turns"
	"openbot/handlers"
)

// Turns serves messages, and the turns that they start.
type Turns struct {
	Channels *channels.Service
	Turns    *turns.Service
	Router   routing.Router
	Intake   handlers.Intake
}

func (h Turns) operations(r *registry) {
	r.tag = "Conversations"
	add(r, r.SignedIn, h.messages, operation{
		ID: "listMessages", Route: "GET /api/channels/{channel}/messages", Summary: "Read a channel's messages",
		Description: "Oldest first, as messages of the AG-UI protocol: your own threads with their tool calls, " +
			"those of your routines and handoffs, and other members' messages. " +
			"With a limit it gives the newest, and each next part is older.",
	})
	add(r, r.SignedIn, h.send, operation{
		ID: "sendMessage", Route: "POST /api/channels/{channel}/messages", Status: 202, Summary: "Send a message",
		Description: "Messages that are sent during a turn share the next turn, unless they steer.",
		Example:     `{"text": "say Hello"}`,
		Statuses:    map[int]string{429: "Too many messages in a minute."},
	})
	add(r, r.SignedIn, h.queue, operation{
		ID: "listQueuedMessages", Route: "GET /api/channels/{channel}/queue",
		Summary: "List your messages that are not sent yet",
	})
	add(r, r.SignedIn, h.sendKept, operation{
		ID: "sendKeptMessage", Route: "POST /api/channels/{channel}/messages/{item}/send", Status: 202,
		Summary: "Send a message that was kept when a turn was stopped",
	})
	add(r, r.SignedIn, h.removeQueued, operation{
		ID: "removeQueuedMessage", Route: "POST /api/channels/{channel}/messages/{item}/remove",
		Summary: "Remove a message that is not sent yet",
	})
	add(r, r.SignedIn, h.resume, operation{
		ID: "continueTurn", Route: "POST /api/channels/{channel}/continue", Status: 202,
		Summary: "Continue a turn that paused at a limit", Statuses: map[int]string{409: "No turn is paused."},
	})
	add(r, r.SignedIn, h.route, operation{
		ID: "routeMessage", Route: "POST /api/route", Summary: "Ask which coworker would answer a message",
		Example: `{"text": "@Knowledge How much may a hotel cost?"}`,
	})
	add(r, r.SignedIn, h.get, operation{ID: "getRun", Route: "GET /api/runs/{run}", Summary: "Read how a turn stands"})
	add(r, r.SignedIn, h.stop, operation{ID: "stopRun", Route: "POST /api/runs/{run}/stop", Summary: "Stop a turn"})
	add(r, r.SignedIn, h.retry, operation{
		ID: "retryRun", Route: "POST /api/runs/{run}/retry", Status: 202, Summary: "Try your last turn again",
		Statuses: map[int]string{409: "It is not your last, or it neither failed nor was stopped."},
	})
}

type messageQuery struct {
	Part
	Limit number `query:"limit" maximum:"5000" doc:"All by default."`
}

type messageList struct {
	Messages []agui.Message `json:"messages"`
	More
}

// message is how an agui.Message encodes itself.
type message struct {
	_          struct{}   `additionalProperties:"true"`
	ID         string     `json:"id"`
	Role       string     `json:"role" enum:"user,assistant,tool,system,developer,reasoning,activity"`
	Content    any        `json:"content,omitempty" doc:"Text; or a list of parts; or an activity's object."`
	Name       string     `json:"name,omitempty" doc:"Who wrote it, on another member's message."`
	ToolCalls  []toolCall `json:"toolCalls,omitempty"`
	ToolCallID string     `json:"toolCallId,omitempty"`
	Error      string     `json:"error,omitempty"`
}

type toolCall struct {
	_        struct{} `additionalProperties:"true"`
	ID       string   `json:"id"`
	Type     string   `json:"type" enum:"function"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments" doc:"JSON, as text."`
	} `json:"function"`
}

func (h Turns) messages(r request, in messageQuery) (messageList, error) {
	limit, err := in.Limit.value("limit", 0, 1)
	if err != nil {
		return messageList{}, err
	}
	page := channels.MessagePage{Cursor: in.Cursor, Limit: int(min(limit, 5000))}
	messages, older, err := h.Channels.Messages(r, r.person.ID, r.param("channel"), page)
	return messageList{listed(messages), More{older}}, err
}

type newMessage struct {
	Text        string   `json:"text" maxLength:"200000"`
	Attachments []string `json:"attachments,omitempty" doc:"Paths in the workspace."`
	Coworker    string   `json:"agentId,omitempty" doc:"Whom to address, unless the text names another with @."`
	Steer       bool     `json:"steer,omitempty" doc:"Give it to the turn under way, at its next step."`
}

func (h Turns) send(r request, in newMessage) (started, error) {
	if err := h.Intake.Admit(r.person.ID); err != nil {
		return started{}, err
	}
	sent := turns.Message{Text: in.Text, Attachments: in.Attachments, CoworkerID: in.Coworker, Steer: in.Steer}
	run, err := h.Turns.Send(r, r.person.ID, r.param("channel"), sent)
	return started{run.ID}, err
}

type messageQueue struct {
	Messages []queuedMessage `json:"messages"`
}

type queuedMessage struct {
	ID          string   `json:"id"`
	Coworker    string   `json:"agentId"`
	Text        string   `json:"text"`
	Attachments []string `json:"attachments"`
	Kept        bool     `json:"kept" doc:"The turn before it was stopped, so it waits for you to send or remove it."`
}

func (h Turns) queue(r request, _ none) (messageQueue, error) {
	items, err := h.Channels.Queue(r, r.person.ID, r.param("channel"))
	return messageQueue{handlers.Map(items, func(i db.Item) queuedMessage {
		return queuedMessage{
			ID: i.ID, Coworker: i.CoworkerID, Text: i.Text, Attachments: listed(i.Attachments),
			Kept: channels.IsKept(i),
		}
	})}, err
}

func (h Turns) sendKept(r request, _ none) (started, error) {
	if err := h.Intake.Admit(r.person.ID); err != nil {
		return started{}, err
	}
	run, err := h.Turns.SendKept(r, r.person.ID, r.param("channel"), r.param("item"))
	return started{run.ID}, err
}

func (h Turns) removeQueued(r request, _ none) (none, error) {
	return none{}, h.Turns.Remove(r, r.person.ID, r.param("channel"), r.param("item"))
}

func (h Turns) resume(r request, _ none) (started, error) {
	if err := h.Intake.Admit(r.person.ID); err != nil {
		return started{}, err
	}
	run, err := h.Turns.Continue(r, r.person.ID, r.param("channel"))
	return started{run.ID}, err
}

func (h Turns) retry(r request, _ none) (started, error) {
	if err := h.Intake.Admit(r.person.ID); err != nil {
		return started{}, err
	}
	run, err := h.Turns.Retry(r, r.person.ID, r.param("run"))
	return started{run.ID}, err
}

type messageToRoute struct {
	Text     string `json:"text"`
	Coworker string `json:"agentId,omitempty"`
}

func (h Turns) route(r request, in messageToRoute) (routing.Route, error) {
	if err := h.Intake.Admit(r.person.ID); err != nil {
		return routing.Route{}, err
	}
	return h.Router.Route(r, r.person.ID, in.Text, in.Coworker)
}

type turn struct {
	ID        string `json:"id"`
	ChannelID string `json:"channelId"`
	Status    string `json:"status" enum:"queued,running,waiting,succeeded,failed,stopped"`
	Error     string `json:"error,omitempty"`
}

func turnOf(run db.Turn) turn {
	return turn{ID: run.ID, ChannelID: run.ChannelID, Status: run.Status, Error: run.Error}
}

func (h Turns) get(r request, _ none) (turn, error) {
	run, err := h.Turns.Get(r, r.person.ID, r.param("run"))
	return turnOf(run), err
}

func (h Turns) stop(r request, _ none) (turn, error) {
	run, err := h.Turns.Stop(r, r.person.ID, r.param("run"))
	return turnOf(run), err
}
