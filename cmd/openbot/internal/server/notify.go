package server

import (
	"context"
	"time"

	"openbot/gateway/coworkers/chatapps"
	"openbot/gateway/people/notify"
)

func newNotify(o Options, core Core, apps *chatapps.Service) (*notify.Service, error) {
	return notify.New(notify.Config{
		Store:     core.Store,
		Audit:     core.Audit,
		Vault:     core.Vault,
		Client:    core.Guard.Client(),
		PublicURL: o.URL,
		Secret:    o.Storage.Root.Derive("web push"),
		Now:       time.Now,
		Apps: &notify.Apps{
			Linked: func(ctx context.Context, person string) ([]notify.Way, error) {
				return linkedWays(ctx, apps, person)
			},
			Send: func(ctx context.Context, person, app string, notice notify.Notice) error {
				if notice.IsApproval {
					return apps.TellApproval(ctx, person, app, notice.ID)
				}
				return apps.Tell(ctx, person, app, notice.ID, notice.Title+".", notice.Link)
			},
			Carry: apps.Delivers,
		},
	})
}

func linkedWays(ctx context.Context, apps *chatapps.Service, person string) (ways []notify.Way, err error) {
	for _, app := range apps.Apps() {
		linked, err := apps.Linked(ctx, person, app.Name)
		if err != nil {
			return nil, err
		}
		if linked {
			ways = append(ways, notify.Way{Name: app.Name, Title: app.Title})
		}
	}
	return ways, nil
}
