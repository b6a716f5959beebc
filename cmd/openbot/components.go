package main

import (
	"context"

	"openbot/gateway/tools/components"
	"openbot/handlers"
	"openbot/handlers/api"
)

func (a *app) wireComponents(ctx context.Context) error {
	service, err := components.New(ctx, a.core.Store, a.core.Audit)
	if err != nil {
		return err
	}
	a.gateway.Register(service.Family())
	a.groups = append(a.groups, handlers.Components{Store: a.storage.Store, Components: service})
	a.api = append(a.api, api.Components{Components: service})
	return nil
}
