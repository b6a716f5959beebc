package main

import (
	"context"
	"os"

	"openbot/computers"
	"openbot/computers/drivers/kube/keeper"
	"openbot/computers/drivers/plain"
	"openbot/computers/inside"
	"openbot/computers/switchboard"
)

// computerCommand is what a driver runs in a compartment. Its stdin and stdout are the link.
type computerCommand struct {
	Part        computers.Part `arg:"" enum:"browser,shell"`
	Home        string         `required:""`
	Plain       bool           `help:"The compartment shares the server's namespaces."`
	Switchboard bool           `help:"The compartment's connections are made for it."`
	KeepFor     string         `help:"Be a pod's keeper, for the server whose token has this name."`
	Pack        bool           `help:"Only write the home folder to stdout, as a tar stream."`
	Unpack      bool           `help:"Only fill the home folder from such a stream on stdin."`
}

func (c *computerCommand) Run(ctx context.Context) (err error) {
	if c.KeepFor != "" {
		return keeper.Keep(ctx, c.Part, c.Home, c.KeepFor)
	} else if c.Pack {
		return computers.Pack(ctx, c.Home, os.Stdout)
	} else if c.Unpack {
		return computers.Unpack(ctx, c.Home, os.Stdin)
	}
	var options []inside.Option
	if c.Plain {
		if options, err = plain.Inside(); err != nil {
			return err
		}
	} else if c.Switchboard {
		proxy, err := switchboard.Proxy()
		if err != nil {
			return err
		}
		options = append(options, proxy)
	}
	return inside.Run(ctx, c.Part, c.Home, options...)
}
