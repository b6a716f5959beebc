package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/mattn/go-isatty"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/pause"
	"openbot/gateway/people/directory"
	"openbot/handlers/auth"
)

// urlFile, in the data folder, holds the address at which the server last ran.
const urlFile = "url"

type loginCommand struct {
	Email     string          `arg:"" optional:"" help:"Whom to sign in. It is needed once there is an identity provider, and is recorded."`
	Storage   storageSettings `embed:""`
	SignIn    signInSettings  `embed:"" hidden:""`
	PublicURL string          `env:"OPENBOT_PUBLIC_URL,BETTER_AUTH_URL" help:"Where people reach the server."`
	Token     bool            `help:"Print only a token, for an Authorization: Bearer header."`
}

func (c *loginCommand) Run(ctx context.Context) error {
	st, err := c.Storage.open(ctx)
	if err != nil {
		return err
	}
	defer st.Close()
	issue := c.link
	if c.Email != "" {
		issue = c.rescue
	}
	token, path, err := issue(ctx, st)
	if err != nil {
		return err
	}
	if c.Token {
		fmt.Println(token)
		return nil
	}
	last, _ := os.ReadFile(filepath.Join(st.dir, urlFile))
	fmt.Println(cmp.Or(strings.TrimRight(c.PublicURL, "/"), string(last), "http://127.0.0.1:3001") + path)
	return nil
}

func (c *loginCommand) link(ctx context.Context, st *storage) (token, path string, err error) {
	configured, _ := c.SignIn.providers() // The server reports a mistake in them.
	if registered, err := st.ProviderList(ctx); err != nil {
		return "", "", err
	} else if len(configured)+len(registered) > 0 {
		return "", "", errors.New("people sign in through an identity provider here; to get in without it, run `openbot login EMAIL`")
	}
	return auth.NewLink(ctx, st.Store, db.LocalAdmin)
}

// rescue is the way in when a provider fails: a link that works once, or a token for a day.
func (c *loginCommand) rescue(ctx context.Context, st *storage) (token, path string, err error) {
	admins, err := c.SignIn.admins()
	if err != nil {
		return "", "", err
	}
	auditLog, err := st.auditLog(audit.Config{})
	if err != nil {
		return "", "", err
	}
	defer auditLog.Close()
	pauses, err := pause.New(ctx, st.Store, auditLog)
	if err != nil {
		return "", "", err
	}
	person, err := (&directory.Directory{Store: st.Store, Audit: auditLog, Admins: admins, Pauses: pauses}).Find(ctx, strings.ToLower(c.Email))
	if err != nil {
		return "", "", err
	}
	tokens := auth.Tokens{Store: st.Store, Audit: auditLog}
	if c.Token {
		token, _, err = tokens.Create(ctx, person, "From the server's shell", 1)
	} else {
		path, err = tokens.Ticket(ctx, person)
	}
	return token, path, err
}

// open reports whether people need no link.
func (w webSettings) open() bool { return w.SingleUser && w.loopback() && w.PublicURL == "" }

// greet says where the server is and, at a desktop's terminal, opens it.
func (a *app) greet(ctx context.Context) error {
	link := a.url
	if !a.Web.open() && !a.signIn.Providers.Any() {
		_, path, err := auth.NewLink(ctx, a.storage.Store, db.LocalAdmin)
		if err != nil {
			return err
		}
		link += path
	}
	if fixed, err := a.storage.DeploymentGet(ctx); err != nil {
		return err
	} else if needs := a.lacks(fixed.Driver); len(needs) > 0 {
		fmt.Print("\nSome tools will fail, since ", howToInstall(needs, thisSystem()))
	}
	fmt.Printf("\n%s is running, with its data in %s.\nOpen %s\n\n", a.tenant.ProductName, a.storage.dir, link)

	opener := "open"
	if runtime.GOOS != "darwin" {
		opener = "xdg-open"
	}
	if isatty.IsTerminal(os.Stdout.Fd()) && (runtime.GOOS == "darwin" || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "") {
		opening := exec.Command(opener, link)
		opening.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C must not close the person's browser
		go func() { _ = opening.Run() }()
	}
	return nil
}
