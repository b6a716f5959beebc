// Package program is the body of openbot-computer. It is a package so that a test binary can stand in for that.
package program

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"openbot/computers"
	"openbot/computers/drivers/kube/keeper"
	"openbot/computers/drivers/plain"
	"openbot/computers/inside"
	"openbot/computers/switchboard"
)

var errUsage = errors.New("this program is started by openbot, inside a computer; run openbot instead")

// Main runs `openbot-computer browser|shell --home DIR`, whose stdin and stdout are the link, and exits.
func Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends it at once
	if err := run(ctx, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Asked reports whether the arguments are those with which a driver starts the program.
func Asked(args []string) bool {
	return len(args) > 0 && (args[0] == string(computers.Browser) || args[0] == string(computers.Shell))
}

func run(ctx context.Context, args []string) error {
	if len(args) == 1 && args[0] == "--version" {
		fmt.Println(computers.Version)
		return nil
	}
	if !Asked(args) {
		return errUsage
	}
	part := computers.Part(args[0])
	flags := flag.NewFlagSet(computers.Program, flag.ContinueOnError)
	home := flags.String("home", "", "The compartment's lasting folder.")
	isPlain := flags.Bool("plain", false, "The compartment shares the server's namespaces.")
	switched := flags.Bool("switchboard", false, "The compartment's connections are made for it.")
	keepFor := flags.String("keep-for", "", "Be a pod's keeper, for the server whose token has this name.")
	pack := flags.Bool("pack", false, "Only write the home folder to stdout, as a tar stream.")
	unpack := flags.Bool("unpack", false, "Only fill the home folder from such a stream on stdin.")
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}
	switch {
	case *home == "":
		return errUsage
	case *keepFor != "":
		return keeper.Keep(ctx, part, *home, *keepFor)
	case *pack:
		return computers.Pack(ctx, *home, os.Stdout)
	case *unpack:
		return computers.Unpack(ctx, *home, os.Stdin)
	case *isPlain:
		options, err := plain.Inside()
		if err != nil {
			return err
		}
		return inside.Run(ctx, part, *home, options...)
	case *switched:
		proxy, err := switchboard.Proxy()
		if err != nil {
			return err
		}
		return inside.Run(ctx, part, *home, proxy)
	}
	return inside.Run(ctx, part, *home)
}
