package main

import (
	"context"

	"openbot/gateway/tools/components"
	"openbot/handlers"
)

func (a *app) wireComponents(ctx context.Context) error {
	service, err := components.New(ctx, a.core.Store, a.core.Audit)
	if err != nil {
		return err
	}
	a.gateway.Register(service.Family())
	a.groups = append(a.groups, handlers.Components{Store: a.storage.Store, Components: service})
	return nil
}
