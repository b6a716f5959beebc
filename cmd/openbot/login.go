package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"openbot/cmd/openbot/internal/config"
	"openbot/cmd/openbot/internal/storage"
	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/pause"
	"openbot/gateway/people/directory"
	"openbot/handlers/auth"
)

type loginCommand struct {
	Email     string         `arg:"" optional:"" help:"Whom to sign in. It is needed once there is an identity provider, and is recorded."`
	Storage   config.Storage `embed:""`
	SignIn    config.SignIn  `embed:"" hidden:""`
	PublicURL string         `env:"OPENBOT_PUBLIC_URL,BETTER_AUTH_URL" help:"Where people reach the server."`
	Token     bool           `help:"Print only a token, for an Authorization: Bearer header."`
}

func (c *loginCommand) Run(ctx context.Context) error {
	st, err := storage.Open(ctx, c.Storage, storage.Mode{})
	if err != nil {
		return err
	}
	defer st.Close()
	issue := c.link
	if c.Email != "" {
		issue = c.signInAs
	}
	token, path, err := issue(ctx, st)
	if err != nil {
		return err
	}
	if c.Token {
		fmt.Println(token)
		return nil
	}
	last, _ := os.ReadFile(st.URLFile())
	fmt.Println(cmp.Or(strings.TrimRight(c.PublicURL, "/"), string(last), "http://127.0.0.1:3001") + path)
	return nil
}

func (c *loginCommand) link(ctx context.Context, st *storage.Storage) (token, path string, err error) {
	configured, _ := c.SignIn.Providers() // The server reports a mistake in them.
	registered, err := st.ProviderList(ctx)
	if err != nil {
		return "", "", err
	}
	if len(configured)+len(registered) > 0 {
		return "", "", errors.New("people sign in through an identity provider here; to get in without it, " +
			"run `openbot login EMAIL`")
	}
	return auth.NewLink(ctx, st.Store, db.LocalAdmin)
}

// signInAs is the way in when a provider fails: a link that works once, or a token for a day.
func (c *loginCommand) signInAs(ctx context.Context, st *storage.Storage) (token, path string, err error) {
	admins, err := c.SignIn.Admins()
	if err != nil {
		return "", "", err
	}
	auditLog, err := st.OpenAuditLog(audit.Config{})
	if err != nil {
		return "", "", err
	}
	defer auditLog.Close()
	pauses, err := pause.New(ctx, st.Store, auditLog)
	if err != nil {
		return "", "", err
	}
	people := &directory.Directory{Store: st.Store, Audit: auditLog, Admins: admins, Pauses: pauses}
	person, err := people.Find(ctx, strings.ToLower(c.Email))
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
