package api

import (
	"encoding/json"
	"time"

	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/policy/consequence"
	"openbot/handlers"
)

// Approvals serves what waits for a person, and takes their answers.
type Approvals struct {
	Gateway   *gateway.Gateway
	Approvals *approvals.Service
}

func (h Approvals) operations(r *registry) {
	r.tag = "Approvals"
	add(r, r.SignedIn, h.list, operation{
		ID: "listApprovals", Route: "GET /api/approvals", Summary: "List what waits for you",
		Description: "The oldest 200, oldest first.",
	})
	add(r, r.SignedIn, h.get, operation{
		ID: "getApproval", Route: "GET /api/approvals/{id}", Summary: "Read an approval, open or closed",
	})
	add(r, r.SignedIn, h.answer, operation{
		ID: "answerApproval", Route: "POST /api/approvals/{id}", Summary: "Answer it",
		Description: "`note` is the reason; a question's answer; an option's id; or an interrupt's answer as JSON " +
			"text.",
		Example: `{"decision": "approved"}`, Statuses: map[int]string{409: "It has been answered, or has lapsed."},
	})
}

// approval names each field, since what is stored also holds the call's private arguments.
type approval struct {
	ID           string             `json:"id"`
	Kind         string             `json:"kind" enum:"action,help,secret,question,decision,choice,interrupt"`
	Status       string             `json:"status" enum:"pending,acting,approved,declined,lapsed"`
	Coworker     string             `json:"botId"`
	ChannelID    string             `json:"channelId" doc:"Empty for a call through the API."`
	Turn         string             `json:"runId"`
	Tool         string             `json:"tool"`
	Says         string             `json:"says" doc:"The action in plain words."`
	Message      string             `json:"message" doc:"The rule's message, or the coworker's question."`
	Host         string             `json:"host"`
	Rules        []string           `json:"rules"`
	Fields       []calls.Field      `json:"fields" doc:"Such as what a form would send, while it is open."`
	AdminOnly    bool               `json:"adminOnly"`
	Consequences []string           `json:"consequences" doc:"What it would do that cannot be taken back, while it is open."`
	Note         string             `json:"note"`
	CreatedAt    time.Time          `json:"createdAt"`
	ExpiresAt    time.Time          `json:"expiresAt"`
	About        *string            `json:"about,omitempty"`
	Options      []approvals.Option `json:"options,omitzero"`
	Schema       json.RawMessage    `json:"schema,omitempty" doc:"The JSON Schema of an interrupt's answer."`
	Result       raw[toolResult]    `json:"result,omitzero" doc:"Once the call has run, for the person whose call it was."`
}

// approvalFor shows the result only to the person whose computer gave it, not to an administrator who approved it.
func approvalFor(r request, c approvals.Approval) approval {
	a := approval{
		ID: c.ID, Kind: c.Kind, Status: c.Status, Coworker: c.CoworkerID, ChannelID: c.ChannelID, Turn: c.TurnID,
		Tool: string(c.Tool), Says: c.Says, Message: c.Message, Host: c.Host, Rules: listed(c.Rules),
		Fields:       listed(c.Fields),
		Consequences: listed(consequence.Names(c.Evidence)),
		AdminOnly:    c.AdminOnly, Note: c.Note, CreatedAt: c.CreatedAt, ExpiresAt: c.ExpiresAt, Schema: c.Schema,
	}
	if c.Options != nil {
		a.About = &c.About
		a.Options = c.Options
	}
	if result, ok := calls.ResultOf(c.Approval); ok && c.PersonID == r.person.ID {
		a.Result.RawMessage = resultJSON(result)
	}
	return a
}

type approvalList struct {
	Approvals []approval `json:"approvals" maxItems:"200"`
}

func (h Approvals) list(r request, _ none) (approvalList, error) {
	waiting, err := h.Approvals.Inbox(r, r.person)
	return approvalList{handlers.Map(waiting, func(c approvals.Approval) approval { return approvalFor(r, c) })}, err
}

func (h Approvals) get(r request, _ none) (approval, error) {
	found, err := h.Approvals.Get(r, r.person, r.param("id"))
	return approvalFor(r, found), err
}

type approvalAnswer struct {
	Decision string `json:"decision" enum:"approved,declined"`
	ForTurn  bool   `json:"forTurn,omitempty" doc:"Also approves the like for the rest of the turn."`
	Scope    string `json:"scope,omitempty" enum:"turn,next,conversation,always" doc:"Also gives a standing approval."`
	Most     int    `json:"most,omitempty" doc:"How many more for next, or how many a day for always."`
	Note     string `json:"note,omitempty"`
	Secret   string `json:"secret,omitempty" doc:"What a request for a secret asks for."`
}

func (h Approvals) answer(r request, in approvalAnswer) (approval, error) {
	answer := approvals.Answer{Scope: approvals.Scope(in.Scope), Most: in.Most, Note: in.Note, Secret: in.Secret}
	if in.ForTurn {
		answer.Scope = approvals.ForTurn
	}
	answer, err := answer.Deciding(in.Decision)
	if err != nil {
		return approval{}, err
	}
	answered, err := h.Gateway.Answer(r, r.person, r.param("id"), answer)
	return approvalFor(r, answered), err
}
