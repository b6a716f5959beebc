package main

import (
	"context"

	"openbot/gateway/tools/playbooks"
	"openbot/handlers"
	"openbot/handlers/api"
)

func (a *app) wirePlaybooks(context.Context) error {
	service := playbooks.New(playbooks.Config{Gateway: a.gateway, Store: a.core.Store, Audit: a.core.Audit, Vault: a.core.Vault, Pauses: a.core.Pauses, Roster: a.roster, Channels: a.channels, Turns: a.turns,
		Wheels: a.computers.Wheels, Recordings: a.computers.Recordings, Documents: a.computers.Documents, Janitor: a.computers.Janitor})
	a.routines.SetJudge(playbooks.Judge)
	a.gateway.Register(service.Family())
	a.groups = append(a.groups, handlers.Playbooks{Callers: handlers.Callers{Roster: a.roster, Channels: a.channels}, Playbooks: service})
	a.api = append(a.api, api.Playbooks{Playbooks: service})
	return nil
}
