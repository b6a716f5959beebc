package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/mattn/go-isatty"

	"openbot/cmd/openbot/internal/config"
	"openbot/cmd/openbot/internal/server"
	"openbot/cmd/openbot/internal/storage"
	"openbot/cmd/openbot/internal/system"
	"openbot/db"
	"openbot/handlers/auth"
)

type serveCommand struct {
	Demo     bool            `help:"Add a practice site and a scripted coworker, which need no key and no internet."`
	Settings config.Settings `embed:""`
}

func (c *serveCommand) Run(ctx context.Context) error {
	settings := c.Settings
	if err := settings.Check(); err != nil {
		return err
	}
	slog.SetDefault(server.NewLogger(settings.Operations.LogFormat))
	pack, err := settings.Agents.LoadTenant()
	if err != nil {
		return err
	}
	if err := system.CheckPostgres(settings); err != nil {
		return err
	}
	listener, url, err := server.Listen(settings.Web)
	if err != nil {
		return err
	}
	defer listener.Close()
	st, err := storage.Open(ctx, settings.Storage, storage.Mode{Exclusive: true, Server: true})
	if err != nil {
		return err
	}
	defer st.Close()
	options := server.Options{
		Settings: settings,
		Storage:  st,
		Tenant:   pack,
		Address:  listener.Addr().String(),
		URL:      url,
		Demo:     c.Demo,
	}
	srv, err := server.New(ctx, options)
	if err != nil {
		return err
	}
	defer srv.Close()
	if err := os.WriteFile(st.URLFile(), []byte(url), 0o600); err != nil {
		return err
	}
	return srv.Serve(ctx, listener, func(ctx context.Context) error {
		return greet(ctx, options, srv.Providers.Any())
	})
}

// greet prints the server's address, with a sign-in link where that is the way in.
func greet(ctx context.Context, o server.Options, hasProviders bool) error {
	link := o.URL
	if !o.Web.NeedsNoSignIn() && !hasProviders {
		_, path, err := auth.NewLink(ctx, o.Storage.Store, db.LocalAdmin)
		if err != nil {
			return err
		}
		link += path
	}
	deployment, err := o.Storage.DeploymentGet(ctx)
	if err != nil {
		return err
	}
	if missing := system.Missing(o.Settings, deployment.Driver); len(missing) > 0 {
		fmt.Print("\nSome tools will fail, since ", system.HowToInstall(missing))
	}
	fmt.Printf("\n%s is running, with its data in %s.\nOpen %s\n\n", o.Tenant.ProductName, o.Storage.Dir, link)
	if isatty.IsTerminal(os.Stdout.Fd()) {
		openInBrowser(link)
	}
	return nil
}

// openInBrowser does nothing on a machine with no desktop.
func openInBrowser(link string) {
	program := "xdg-open"
	if runtime.GOOS == "darwin" {
		program = "open"
	} else if os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return
	}
	cmd := exec.Command(program, link)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C must not close the person's browser
	go func() { _ = cmd.Run() }()
}
