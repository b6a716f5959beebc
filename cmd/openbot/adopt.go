package main

import (
	"context"
	"errors"
	"fmt"

	"openbot/cmd/openbot/internal/config"
	"openbot/gateway/audit"
)

type adoptCommand struct {
	In  config.Deployment `embed:""`
	Yes bool              `help:"Go ahead."`
}

func (c *adoptCommand) Run(ctx context.Context) error {
	if !c.Yes {
		return errors.New("every computer whose files are not in this server's folder or engine will start empty: " +
			"add --yes to go ahead")
	}
	return withDeployment(ctx, c.In.Storage, func(d deployment) error {
		keeping, err := d.ReplicasKeeping(ctx)
		if err != nil {
			return err
		}
		if keeping {
			return errors.New("a server that has the computers' files is running: stop it first")
		}
		site, err := d.Adopt(ctx, c.In.Settings())
		if err != nil {
			return err
		}
		says := "The server on " + site.Host + " now keeps the computers' files"
		fmt.Println(says + ". Start the servers, or restart those that run.")
		_, err = d.audit.Record(ctx, audit.Entry{
			Type:       audit.ConfigurationChanged,
			TargetType: "computer",
			Payload:    audit.Payload{Change: "computers_adopted", Says: says},
		})
		return err
	})
}
