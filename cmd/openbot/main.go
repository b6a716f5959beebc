// Command openbot is the server and its administrator's commands. Each command has a file here; internal/config
// has the settings, and internal/server wires the parts together.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/alecthomas/kong"

	"openbot/cmd/openbot/internal/config"
	"openbot/computers"
)

type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Serve    serveCommand    `cmd:"" help:"Run the server."`
	Login    loginCommand    `cmd:"" help:"Print a sign-in link."`
	Doctor   doctorCommand   `cmd:"" help:"Say what this machine lacks, and how to mend it."`
	Settings settingsCommand `cmd:"" help:"Print every setting, as a .env file."`
	Pause    pauseCommand    `cmd:"" help:"Stop everything, one coworker or one person."`
	Resume   resumeCommand   `cmd:"" help:"Lift a pause."`
	Audit    auditCommand    `cmd:"" help:"Export and verify the audit log."`
	Policy   policyCommand   `cmd:"" help:"Work with policy files."`
	Eval     evalCommand     `cmd:"" help:"Score a coworker on a dozen tasks on the practice site."`

	Backup  backupCommand  `cmd:"" help:"Write the database and the computers to one file."`
	Restore restoreCommand `cmd:"" help:"Make a deployment from a backup."`
	Key     keyCommand     `cmd:"" help:"Work with the encryption key."`
	Person  personCommand  `cmd:"" help:"Export or erase all that is held of one person."`
	Adopt   adoptCommand   `cmd:"" help:"Have this server keep the computers' files from now on."`
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "openbot:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	if err := config.LoadEnvironment(".env"); err != nil {
		return err
	}
	parser := kong.Must(&commands{}, kong.Name("openbot"), kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"version": "openbot " + computers.Version + " " + runtime.GOOS + "/" + runtime.GOARCH},
		kong.Description("Self-hosted AI coworkers, each with a computer of its own behind one gateway."))
	command, err := parser.Parse(args)
	if err != nil {
		return config.NameVariable(err)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends it at once
	command.BindTo(ctx, (*context.Context)(nil))
	return command.Run()
}
