package main

import (
	"openbot/examples/scripted"
	"openbot/gateway/idempotency"
	"openbot/handlers"
	"openbot/views"
)

// routes wires each group of handlers to the parts that it calls.
func (a *app) routes() *handlers.Router {
	store := a.storage.Store
	g, callers := a.gateway, handlers.Callers{Vault: a.gateway.Vault, Roster: a.roster, Channels: a.channels}
	var tasks []views.Task
	for _, task := range scripted.Tasks {
		tasks = append(tasks, views.Task(task))
	}
	groups := []handlers.Group{
		handlers.Home{Callers: callers, Models: a.models, Skills: a.skills, Store: a.storage.Store, Tasks: tasks},
		handlers.Channel{Callers: callers, Store: store, Approvals: g.Approvals, Computers: a.computers},
		handlers.Messages{Callers: callers, Turns: a.turns, Computers: a.computers, Router: a.router,
			Intake: handlers.NewIntake(g.Disk, int(a.Operations.MessagesPerMinute))},
		handlers.Channels{Callers: callers},
		handlers.Files{Callers: callers, Computers: a.computers},
		handlers.Wheel{Callers: callers, Computers: a.computers},
		handlers.Tools{Callers: callers, Gateway: g},
		handlers.Inbox{Gateway: g, Webhooks: a.webhooks},
		handlers.Logins{Roster: a.roster, Computers: a.computers},
		handlers.Replay{Store: store, Log: g.Audit},
		handlers.Overview{Gateway: g, Roster: a.roster, Models: a.models, Computers: a.computers, Disk: a.disk()},
		handlers.Policy{Keeper: g.Policy, Audit: g.Audit, Guard: a.guard},
		handlers.Audit{Store: store, Log: g.Audit},
		handlers.Computers{Roster: a.roster, Computers: a.computers},
		handlers.Credentials{Vault: g.Vault},
		handlers.Model{Models: a.models},
	}
	keys := idempotency.New(store, g.Vault)
	a.services = append(a.services, keys.Run)
	config := handlers.Config{
		Sessions: a.signIn.Sessions, Providers: a.signIn.Providers, Idempotency: keys,
		Product: a.tenant.ProductName, Theme: a.tenant.Theme, Draining: g.Replicas.Draining().Done(),
	}
	return handlers.New(config, append(groups, a.groups...)...)
}
