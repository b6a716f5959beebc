package main

import (
	"context"
	"time"

	"openbot/gateway/coworkers/routines"
	"openbot/gateway/tools/handoff"
	"openbot/gateway/tools/scheduling"
	"openbot/handlers"
	"openbot/handlers/api"
)

type handoffSettings struct {
	MaxDepth   uint8 `name:"handoff-max-depth" env:"BOT_HANDOFF_MAX_DEPTH" default:"1" help:"The longest chain of Bots that ask one another; 0 turns handoff off."`
	MaxPerTurn uint8 `name:"handoff-max-per-run" env:"BOT_HANDOFF_MAX_PER_RUN" default:"3" help:"How often one turn may ask another Bot; 0 turns handoff off."`
}

func (a *app) wireRoutines(ctx context.Context) error {
	scheduler := routines.New(routines.Config{Gateway: a.gateway, Store: a.core.Store, Audit: a.core.Audit, Vault: a.core.Vault, Pauses: a.core.Pauses, Disk: a.core.Disk, Channels: a.channels, Turns: a.turns, Now: time.Now})
	a.routines = scheduler
	handoffs, err := handoff.New(ctx, handoff.Config{
		Gateway: a.gateway, Store: a.core.Store, Audit: a.core.Audit, Vault: a.core.Vault, Pauses: a.core.Pauses, Roster: a.roster, Channels: a.channels, Turns: a.turns, MaxDepth: int(a.Handoff.MaxDepth), MaxPerTurn: int(a.Handoff.MaxPerTurn),
	})
	if err != nil {
		return err
	}
	a.gateway.Register(scheduling.Family(scheduler), handoffs.Family())
	a.services = append(a.services, scheduler.Run)
	a.groups = append(a.groups,
		handlers.Routines{Routines: scheduler, Roster: a.roster, PublicURL: a.url},
		handlers.Handoffs{Handoffs: handoffs, Store: a.storage.Store})
	a.api = append(a.api, api.Routines{Routines: scheduler, PublicURL: a.url}, api.Handoffs{Handoffs: handoffs})
	return nil
}
