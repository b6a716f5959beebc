package api

import (
	"cmp"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/roster"
	"openbot/handlers"
)

// Coworkers serves coworkers, and the hosts of people's own agents.
type Coworkers struct{ Editor *roster.Editor }

func (h Coworkers) operations(r *registry) {
	r.tag = "Coworkers"
	add(r, r.SignedIn, h.list, operation{ID: "listCoworkers", Route: "GET /api/agents", Summary: "List coworkers"})
	add(r, r.SignedIn, h.create, operation{
		ID: "createCoworker", Route: "POST /api/agents", Status: 201, Summary: "Make a coworker",
		Example: `{"name": "Buyer", "title": "Purchasing", "roleDescription": "Orders office supplies."}`,
	})
	add(r, r.SignedIn, h.test, operation{
		ID: "testConnection", Route: "POST /api/agents/test-connection", Summary: "Try an AG-UI endpoint",
		Example: `{"endpoint": "https://agent.example.com/ag-ui"}`,
	})
	add(r, r.SignedIn, h.get, operation{ID: "getCoworker", Route: "GET /api/agents/{bot}", Summary: "Read a coworker"})
	add(r, r.SignedIn, h.change, operation{
		ID: "changeCoworker", Route: "PATCH /api/agents/{bot}", Summary: "Change a coworker",
		Description: "For its owner and administrators. Fields that are left out stay.",
		Body:        coworkerChange{}, Example: `{"title": "Procurement"}`,
	})
	add(r, r.SignedIn, h.change, operation{
		ID: "putCoworker", Route: "PUT /api/agents/{bot}", Summary: "The same as PATCH",
		Body: coworkerChange{}, Example: `{"visibility": "public"}`,
	})
	add(r, r.SignedIn, h.delete, operation{
		ID: "deleteCoworker", Route: "DELETE /api/agents/{bot}", Summary: "Delete a coworker",
	})
	add(r, r.SignedIn, h.export, operation{
		ID: "exportCoworker", Route: "GET /api/agents/{bot}/export",
		Summary: "Export it as a file for a tenant package", Gives: []string{"application/yaml"},
	})
	add(r, r.SignedIn, h.duplicate, operation{
		ID: "duplicateCoworker", Route: "POST /api/agents/{bot}/duplicate", Status: 201, Summary: "Make a private copy",
	})
	add(r, r.SignedIn, h.setHidden(true), operation{
		ID: "hideCoworker", Route: "POST /api/agents/{bot}/hide", Summary: "Take it off your lists",
	})
	add(r, r.SignedIn, h.setHidden(false), operation{
		ID: "unhideCoworker", Route: "POST /api/agents/{bot}/unhide", Summary: "Put it back on your lists",
	})
	add(r, r.SignedIn, h.agree, operation{
		ID: "agreeToCoworker", Route: "POST /api/agents/{bot}/agree", Summary: "Agree to its changed endpoint",
	})
	add(r, r.Admin, h.hosts, operation{
		ID: "listAgentHosts", Route: "GET /api/admin/agent-hosts", Summary: "List the hosts of people's own agents",
	})
	add(r, r.Admin, h.setHost, operation{
		ID: "setAgentHost", Route: "POST /api/admin/agent-hosts", Summary: "Approve a host, or withdraw that",
		Exact: true, Example: `{"host": "agent.example.com:443", "approved": true}`,
	})
}

const coworkersPerAnswer = 200

type coworkerQuery struct {
	Named  string `query:"q" doc:"A part of the name or title."`
	Hidden flag   `query:"hidden" doc:"Lists those that you have hidden, in place of the others."`
	Part
}

func (q coworkerQuery) find(r request, in *roster.Roster) ([]roster.Trust, More, error) {
	skip, err := q.offset()
	if err != nil {
		return nil, More{}, err
	}
	found, err := in.ListFiltered(r, r.person.ID, roster.Filter{
		Query: strings.TrimSpace(q.Named), Hidden: q.Hidden.on(), Everybody: true,
		Offset: skip, Limit: coworkersPerAnswer + 1,
	})
	found, more := cut(found, skip, coworkersPerAnswer)
	return found, more, err
}

// CoworkerName is what every list says of a coworker.
type CoworkerName struct {
	ID              string `json:"id"`
	Name            string `json:"name"`
	Title           string `json:"title"`
	RoleDescription string `json:"roleDescription"`
}

func coworkerNameOf(b db.Coworker) CoworkerName {
	return CoworkerName{ID: b.ID, Name: b.Name, Title: b.Title, RoleDescription: b.RoleDescription}
}

// CoworkerState is how a coworker stands for the caller.
type CoworkerState struct {
	Owner          string `json:"owner" doc:"The owner's name; empty for a coworker of the tenant package."`
	CanManage      bool   `json:"canManage"`
	HasKey         bool   `json:"hasKey"`
	Hidden         bool   `json:"hidden"`
	AwaitsApproval bool   `json:"awaitsApproval" doc:"An administrator has yet to approve its host."`
	AwaitsConsent  bool   `json:"awaitsConsent" doc:"Its endpoint has changed, and you have yet to agree."`
}

func coworkerStateOf(r request, s roster.Trust) CoworkerState {
	return CoworkerState{
		Owner: s.Owner, CanManage: roster.Manages(r.person, s.Coworker), HasKey: s.AuthHeader != "", Hidden: s.Hidden,
		AwaitsApproval: s.Unapproved, AwaitsConsent: s.Unagreed,
	}
}

type coworkerList struct {
	Coworkers []coworkerSummary `json:"agents" maxItems:"200"`
	More
}

type coworkerSummary struct {
	CoworkerName
	CoworkerState
	Visibility string `json:"visibility" enum:"private,public"`
}

func (h Coworkers) list(r request, in coworkerQuery) (coworkerList, error) {
	found, more, err := in.find(r, h.Editor.Roster)
	return coworkerList{handlers.Map(found, func(s roster.Trust) coworkerSummary {
		return coworkerSummary{coworkerNameOf(s.Coworker), coworkerStateOf(r, s), roster.Visibility(s.Coworker)}
	}), more}, err
}

type coworker struct {
	ID string `json:"id"`
	CoworkerState
	roster.Draft
}

// show answers with the coworker that a call returned, or with its error.
func (h Coworkers) show(r request, b db.Coworker, err error) (coworker, error) {
	if err != nil {
		return coworker{}, err
	}
	standings, err := h.Editor.Trusts(r, r.person.ID, b)
	if err != nil {
		return coworker{}, err
	}
	draft, err := h.Editor.DraftOf(r, r.person, b)
	return coworker{b.ID, coworkerStateOf(r, standings[0]), draft}, err
}

func (h Coworkers) find(r request) (db.Coworker, error) {
	return h.Editor.Get(r, r.person.ID, r.param("bot"))
}

func (h Coworkers) get(r request, _ none) (coworker, error) {
	found, err := h.find(r)
	return h.show(r, found, err)
}

type (
	newCoworker    roster.Draft
	coworkerChange roster.Draft
)

func (newCoworker) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	return asRequest(s, "name", "title", "roleDescription")
}

func (coworkerChange) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	return asRequest(s)
}

func (h Coworkers) create(r request, in newCoworker) (coworker, error) {
	made, err := h.Editor.Create(r, r.person, roster.Draft(in))
	return h.show(r, made, err)
}

func (h Coworkers) change(r request, _ none) (coworker, error) {
	found, err := h.Editor.GetEditable(r, r.person, r.param("bot"))
	if err != nil {
		return coworker{}, err
	}
	was, err := h.Editor.DraftOf(r, r.person, found)
	if err != nil {
		return coworker{}, err
	}
	draft := was
	if err := r.read(&draft); err != nil {
		return coworker{}, err
	}
	// Of the type and the endpoint, the one that was left alone follows the other.
	if draft.Endpoint != was.Endpoint && draft.Type == was.Type {
		draft.Type = ""
	} else if draft.Type == roster.BuiltIn && draft.Endpoint == was.Endpoint {
		draft.Endpoint = ""
	}
	saved, err := h.Editor.Update(r, r.person, found, draft)
	return h.show(r, saved, err)
}

func (h Coworkers) duplicate(r request, _ none) (coworker, error) {
	found, err := h.find(r)
	if err != nil {
		return coworker{}, err
	}
	copied, err := h.Editor.Duplicate(r, r.person, found)
	return h.show(r, copied, err)
}

func (h Coworkers) delete(r request, _ none) (none, error) {
	found, err := h.find(r)
	if err != nil {
		return none{}, err
	}
	return none{}, h.Editor.Delete(r, r.person, found)
}

func (h Coworkers) export(r request, _ none) (written, error) {
	found, err := h.find(r)
	if err != nil {
		return written{}, err
	}
	return written{}, handlers.ExportCoworker(r.echo, h.Editor, found)
}

func (h Coworkers) setHidden(hidden bool) func(request, none) (none, error) {
	return func(r request, _ none) (none, error) {
		found, err := h.find(r)
		if err != nil {
			return none{}, err
		}
		return none{}, h.Editor.Hide(r, r.person, found, hidden)
	}
}

type consentQuery struct {
	To string `query:"to" doc:"Names the endpoint that you were shown. If it has changed again, the answer is 409."`
}

func (h Coworkers) agree(r request, in consentQuery) (none, error) {
	found, err := h.find(r)
	if err != nil {
		return none{}, err
	}
	return none{}, h.Editor.Agree(r, r.person, found, in.To)
}

type connectionTest struct {
	Endpoint string            `json:"endpoint,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"`
	Coworker string            `json:"agentId,omitempty" doc:"Lends that coworker's endpoint and stored header."`
}

func (h Coworkers) test(r request, in connectionTest) (_ roster.TestResult, err error) {
	if len(in.Headers) > 20 {
		return roster.TestResult{}, fault.New(fault.Invalid, "A test takes at most 20 headers.")
	}
	var stored db.Coworker
	if in.Coworker != "" {
		if stored, err = h.Editor.GetEditable(r, r.person, in.Coworker); err != nil {
			return roster.TestResult{}, err
		}
	}
	var headers []roster.Auth
	for name, value := range in.Headers {
		headers = append(headers, roster.Auth{Header: name, Value: &value})
	}
	return h.Editor.Test(r, r.person, stored, cmp.Or(in.Endpoint, stored.Endpoint), headers...), nil
}

type agentHostList struct {
	Hosts []agentHost `json:"hosts"`
}

type agentHost struct {
	Host     string `json:"host"`
	Approved bool   `json:"approved"`
	Agents   int64  `json:"agents"`
}

func (h Coworkers) hosts(r request, _ none) (agentHostList, error) {
	hosts, err := h.Editor.Hosts(r)
	return agentHostList{handlers.Map(hosts, func(row db.AgentHostListRow) agentHost {
		return agentHost{Host: row.Host, Approved: row.Approved, Agents: row.Coworkers}
	})}, err
}

type agentHostChange struct {
	Host     string `json:"host" doc:"With its port."`
	Approved *bool  `json:"approved,omitempty" doc:"True by default."`
}

func (h Coworkers) setHost(r request, in agentHostChange) (none, error) {
	return none{}, h.Editor.SetHost(r, r.person, in.Host, in.Approved == nil || *in.Approved)
}
