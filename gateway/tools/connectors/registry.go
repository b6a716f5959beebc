package connectors

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/base/fault"
)

// The effects of a tool, as rules see them in mcp.effect.
const (
	Read  = "read"
	Write = "write"
)

// Server is a connector that an administrator has added.
type Server struct {
	db.Connector
	Entry Entry
	Tools []*Tool
}

// Tool is one of a server's tools, as it was last listed.
type Tool struct {
	Definition
	Server *Server
	// Offered is its name for coworkers and rules, and Digest identifies its definition.
	Offered, Digest string
	Withdrawn       bool
	// Effect is Read or Write. Ruled is set if an administrator chose it.
	Effect string
	Ruled  bool
	Grants []db.ConnectorGrant

	wrapped func() *gateway.Tool
}

// GrantTo returns the coworker's grant of the tool, which may have lapsed.
func (t *Tool) GrantTo(coworker string) (db.ConnectorGrant, bool) {
	if at := slices.IndexFunc(t.Grants, func(g db.ConnectorGrant) bool { return g.CoworkerID == coworker }); at >= 0 {
		return t.Grants[at], true
	}
	return db.ConnectorGrant{}, false
}

// GrantInForce reports whether a grant of the tool is in force.
func (t *Tool) GrantInForce(grant db.ConnectorGrant) bool {
	return grant.LapsedAt == nil && grant.Digest == t.Digest && !t.Withdrawn
}

// Host is all of the server's address that is shown, since the rest may hold a key.
func (s *Server) Host() string {
	address, _ := url.Parse(s.URL) // Add has checked it.
	return address.Host
}

// Tool returns the server's tool of that name, or a fault.NotFound.
func (s *Server) Tool(name string) (*Tool, error) {
	if at := slices.IndexFunc(s.Tools, func(t *Tool) bool { return t.Name == name || t.Offered == name }); at >= 0 {
		return s.Tools[at], nil
	}
	return nil, fault.New(fault.NotFound, "%s has no tool called %.100q.", s.Title, name)
}

// Servers returns what has been added, by title.
func (s *Service) Servers() []*Server { return s.registry.Get().servers }

// Server returns one of Servers, or a fault.NotFound.
func (s *Service) Server(id string) (*Server, error) {
	if server := s.registry.Get().byID[id]; server != nil {
		return server, nil
	}
	return nil, fault.New(fault.NotFound, "There is no such connector.")
}

// registry is all servers, tools and grants at one moment.
type registry struct {
	servers []*Server
	byID    map[string]*Server
	tools   map[string]*Tool   // by offered name
	granted map[string][]*Tool // by coworker, lapsed ones too
}

func (r *registry) serves(key linkKey) bool {
	server := r.byID[key.server]
	return server != nil && server.URL == key.url
}

func (s *Service) load(ctx context.Context) (*registry, error) {
	var servers []db.Connector
	var tools []db.ConnectorTool
	var grants []db.ConnectorGrant
	err := pgx.BeginTxFunc(ctx, s.store.Pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) (err error) {
		q := db.New(tx)
		if servers, err = q.ConnectorList(ctx); err != nil {
			return err
		}
		if tools, err = q.ConnectorToolList(ctx); err != nil {
			return err
		}
		grants, err = q.ConnectorGrantList(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	r := &registry{byID: map[string]*Server{}, tools: map[string]*Tool{}, granted: map[string][]*Tool{}}
	for _, row := range servers {
		server := &Server{Connector: row, Entry: EntryFor(row.ID)}
		r.servers = append(r.servers, server)
		r.byID[row.ID] = server
	}
	byTool := map[[2]string][]db.ConnectorGrant{}
	for _, grant := range grants {
		key := [2]string{grant.ServerID, grant.Tool}
		byTool[key] = append(byTool[key], grant)
	}
	for _, row := range tools {
		tool := s.newTool(r.byID[row.ServerID], row)
		tool.Server.Tools, r.tools[tool.Offered] = append(tool.Server.Tools, tool), tool
		tool.Grants = byTool[[2]string{row.ServerID, row.Name}]
		for _, grant := range tool.Grants {
			r.granted[grant.CoworkerID] = append(r.granted[grant.CoworkerID], tool)
		}
	}
	return r, nil
}

func (s *Service) newTool(server *Server, row db.ConnectorTool) *Tool {
	tool := &Tool{
		Server: server, Offered: offeredName(server.ID, row.Name), Digest: row.Digest,
		Withdrawn: row.Withdrawn, Effect: Write, Ruled: row.Effect != "",
	}
	_ = json.Unmarshal(row.Definition, &tool.Definition) // record wrote it
	if row.Effect == Read || !tool.Ruled && server.Entry.isRead(row.Name) {
		tool.Effect = Read
	}
	tool.wrapped = sync.OnceValue(func() *gateway.Tool { return s.gatewayTool(tool) })
	return tool
}
