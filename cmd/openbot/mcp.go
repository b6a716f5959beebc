package main

import (
	"context"
	"time"

	"openbot/gateway/coworkers/callbacks"
	"openbot/gateway/coworkers/mcpserver"
	"openbot/gateway/tools/connectors"
	"openbot/handlers"
	"openbot/handlers/api"
)

type mcpSettings struct {
	ToolToken    string        `env:"AGENT_TOOL_TOKEN" help:"A token with which the agent of any coworker may call tools back."`
	ApprovalWait time.Duration `env:"OPENBOT_MCP_APPROVAL_WAIT" default:"30s" help:"How long a request from an MCP client waits for a person."`
}

func (a *app) wireMCP(ctx context.Context) error {
	connectors, err := connectors.New(ctx, connectors.Config{Gateway: a.gateway, Store: a.core.Store, Audit: a.core.Audit, Vault: a.core.Vault, Accounts: a.accounts, Client: a.guard.Client(), PublicURL: a.url})
	if err != nil {
		return err
	}
	a.closers, a.services = append(a.closers, connectors.Close), append(a.services, connectors.Run)
	a.gateway.Register(connectors.Family())
	calls := callbacks.New(callbacks.Config{Gateway: a.gateway, Store: a.core.Store, Audit: a.core.Audit, Approvals: a.core.Approvals, Turns: a.turns, SharedToken: a.MCP.ToolToken})
	a.groups = append(a.groups,
		handlers.Connectors{MCP: connectors, Accounts: a.accounts, Roster: a.roster, Guard: a.guard},
		handlers.Accounts{Accounts: a.accounts, MCP: connectors},
		handlers.Callbacks{Roster: a.roster, Callbacks: calls},
		handlers.Harness{
			Wheel:    handlers.Wheel{Callers: handlers.Callers{Roster: a.roster, Channels: a.channels}, Wheels: a.computers.Wheels, Inputs: a.computers.Inputs},
			Screens:  a.computers.Screens,
			Endpoint: mcpserver.New(mcpserver.Config{Gateway: a.gateway, Store: a.core.Store, Approvals: a.core.Approvals, PublicURL: a.url, Patience: a.MCP.ApprovalWait}),
		})
	a.api = append(a.api,
		api.Connectors{MCP: connectors, Roster: a.roster},
		api.Callbacks{Roster: a.roster, Turns: a.turns, Callbacks: calls})
	return nil
}
