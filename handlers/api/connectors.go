package api

import (
	"cmp"
	"time"

	"openbot/db"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/people/accounts"
	"openbot/gateway/tools/connectors"
	"openbot/handlers"
)

// Connectors serves the MCP servers, their tools and grants to administrators.
type Connectors struct {
	MCP    *connectors.Service
	Roster *roster.Roster
}

func (h Connectors) operations(r *registry) {
	r.tag = "Connectors"
	add(r, r.Auditor, h.list, operation{
		ID: "listConnectors", Route: "GET /api/admin/plugins", Summary: "List the connectors",
	})
	add(r, r.Admin, h.create, operation{
		ID: "addConnector", Route: "POST /api/admin/plugins", Status: 201,
		Summary: "Add a connector, and list its tools",
		Example: `{"id": "wiki", "title": "Wiki", "url": "https://wiki.example.com/mcp"}`,
	})
	add(r, r.Admin, h.remove, operation{
		ID: "removeConnector", Route: "DELETE /api/admin/plugins/{key}", Summary: "Remove a connector",
	})
	add(r, r.Admin, h.refresh, operation{
		ID: "refreshConnector", Route: "POST /api/admin/plugins/{key}/refresh", Summary: "List its tools again",
	})
	add(r, r.Admin, h.setEffect, operation{
		ID: "setToolEffect", Route: "PATCH /api/admin/plugins/{key}/tools/{name}",
		Summary: "Say whether a tool reads or writes", Example: `{"effect": "read"}`,
	})
	add(r, r.Admin, h.grant, operation{
		ID: "grantTool", Route: "PUT /api/admin/plugins/{key}/tools/{name}/grants/{bot}",
		Summary: "Grant a tool to a coworker",
	})
	add(r, r.Admin, h.revoke, operation{
		ID: "revokeTool", Route: "DELETE /api/admin/plugins/{key}/tools/{name}/grants/{bot}", Summary: "Take it away",
	})
}

type connector struct {
	ID        string          `json:"id"`
	Title     string          `json:"title"`
	Host      string          `json:"host"`
	Auth      string          `json:"auth" enum:"none,deployment-bearer,user-oauth"`
	CheckedAt *time.Time      `json:"checkedAt"`
	Problem   string          `json:"problem" doc:"Why its tools could not be listed."`
	LeftOut   int32           `json:"leftOut" doc:"How many entries of its list of tools could not be used."`
	Tools     []connectorTool `json:"tools"`
}

type connectorTool struct {
	Name       string                `json:"name"`
	OfferedAs  string                `json:"offeredAs"`
	Definition connectors.Definition `json:"definition" doc:"As its server gave it."`
	Digest     string                `json:"digest"`
	Effect     string                `json:"effect" enum:"read,write"`
	Withdrawn  bool                  `json:"withdrawn"`
	Grants     []toolGrant           `json:"grants"`
}

type toolGrant struct {
	Coworker string `json:"bot"`
	Lapsed   bool   `json:"lapsed"`
}

func connectorOf(s *connectors.Server) connector {
	return connector{
		ID: s.ID, Title: s.Title, Host: s.Host(), Auth: s.Auth, CheckedAt: s.CheckedAt, Problem: s.Problem,
		LeftOut: s.LeftOut,
		Tools:   handlers.Map(s.Tools, connectorToolOf),
	}
}

func connectorToolOf(t *connectors.Tool) connectorTool {
	return connectorTool{
		Name: t.Name, OfferedAs: t.Offered, Definition: t.Definition, Digest: t.Digest, Effect: t.Effect,
		Withdrawn: t.Withdrawn,
		Grants: handlers.Map(t.Grants, func(g db.ConnectorGrant) toolGrant {
			return toolGrant{g.CoworkerID, !t.GrantInForce(g)}
		}),
	}
}

type connectorList struct {
	Connectors []connector `json:"plugins"`
}

func (h Connectors) list(request, none) (connectorList, error) {
	return connectorList{handlers.Map(h.MCP.Servers(), connectorOf)}, nil
}

type newConnector struct {
	ID           string `json:"id" doc:"An id of the catalogue needs no url."`
	Title        string `json:"title,omitempty"`
	URL          string `json:"url,omitempty"`
	Auth         string `json:"auth,omitempty" enum:"none,deployment-bearer,user-oauth"`
	Token        string `json:"token,omitempty"`
	CredentialID string `json:"credentialId,omitempty"`
	ClientID     string `json:"clientId,omitempty"`
	ClientSecret string `json:"clientSecret,omitempty"`
	AuthURL      string `json:"authorizationUrl,omitempty" doc:"With tokenUrl, in the place of discovery."`
	TokenURL     string `json:"tokenUrl,omitempty"`
	Scopes       string `json:"scopes,omitempty" doc:"Separated by spaces, in the place of those discovered."`
}

func (h Connectors) create(r request, in newConnector) (connector, error) {
	server, err := h.MCP.Add(r, r.person.ID, connectors.Draft{
		ID: in.ID, Title: in.Title, URL: in.URL, Auth: in.Auth,
		Access: connectors.Access{
			Token: in.Token, CredentialID: in.CredentialID, ClientID: in.ClientID, ClientSecret: in.ClientSecret,
			Endpoints: accounts.Endpoints{AuthURL: in.AuthURL, TokenURL: in.TokenURL, Scopes: in.Scopes},
		},
	})
	if err != nil {
		return connector{}, err
	}
	return connectorOf(server), nil
}

func (h Connectors) remove(r request, _ none) (none, error) {
	server, err := h.MCP.Server(r.param("key"))
	if err != nil {
		return none{}, err
	}
	return none{}, h.MCP.Remove(r, r.person.ID, server.ID)
}

func (h Connectors) refresh(r request, _ none) (connector, error) {
	server, err := h.MCP.Server(r.param("key"))
	if err == nil {
		err = h.MCP.Refresh(r, r.person.ID, server.ID)
	}
	if err == nil {
		server, err = h.MCP.Server(server.ID)
	}
	if err != nil {
		return connector{}, err
	}
	return connectorOf(server), nil
}

func (h Connectors) findTool(r request) (*connectors.Tool, error) {
	server, err := h.MCP.Server(r.param("key"))
	if err != nil {
		return nil, err
	}
	return server.Tool(r.param("name"))
}

// ToolVersion may name the definition that is meant. Otherwise it is the current one.
type ToolVersion struct {
	Digest string `json:"digest,omitempty" doc:"The definition that you mean. If it has changed, the answer is 409."`
}

type effectChange struct {
	Effect string `json:"effect" enum:"read,write"`
	ToolVersion
}

func (h Connectors) setEffect(r request, in effectChange) (none, error) {
	t, err := h.findTool(r)
	if err != nil {
		return none{}, err
	}
	return none{}, h.MCP.SetEffect(r, r.person.ID, t.Server, cmp.Or(in.Digest, t.Digest), in.Effect)
}

func (h Connectors) findGrant(r request) (*connectors.Tool, db.Coworker, error) {
	t, err := h.findTool(r)
	if err != nil {
		return nil, db.Coworker{}, err
	}
	to, err := h.Roster.Get(r, r.person.ID, r.param("bot"))
	return t, to, err
}

func (h Connectors) grant(r request, in ToolVersion) (none, error) {
	t, to, err := h.findGrant(r)
	if err != nil {
		return none{}, err
	}
	return none{}, h.MCP.SetGrants(r, r.person.ID, t.Server, to, []string{cmp.Or(in.Digest, t.Digest)}, nil)
}

func (h Connectors) revoke(r request, _ none) (none, error) {
	t, from, err := h.findGrant(r)
	if err != nil {
		return none{}, err
	}
	return none{}, h.MCP.SetGrants(r, r.person.ID, t.Server, from, nil, []string{t.Name})
}
