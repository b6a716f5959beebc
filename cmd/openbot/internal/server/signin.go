package server

import (
	"context"
	"fmt"
	"strings"

	"openbot/gateway/people/directory"
	"openbot/handlers/auth"
	"openbot/handlers/auth/idp"
)

// SignIn knows the people and how they sign in.
type SignIn struct {
	Directory *directory.Directory
	Providers *idp.Providers
	Sessions  *auth.Sessions
	Tokens    auth.Tokens
}

func newSignIn(ctx context.Context, o Options, core Core) (SignIn, error) {
	admins, err := o.SignIn.Admins()
	if err != nil {
		return SignIn{}, err
	}
	configured, err := o.SignIn.Providers()
	if err != nil {
		return SignIn{}, err
	}
	people := &directory.Directory{
		Store:  core.Store,
		Audit:  core.Audit,
		Admins: admins,
		Vault:  core.Vault,
		Pauses: core.Pauses,
		Evict:  core.Computers.Admin.Evict,
	}
	providers, err := idp.New(ctx, idp.Config{
		Directory:  people,
		Client:     core.Guard.Client(),
		PublicURL:  o.URL,
		Configured: configured,
	})
	if err != nil {
		return SignIn{}, err
	}
	if !providers.Any() && !o.Web.Loopback() && !o.Web.SingleUser {
		return SignIn{}, fmt.Errorf("HOST is %s, which other machines can reach: set up an identity provider, "+
			"or set OPENBOT_SINGLE_USER=true to serve one administrator there, who signs in by link", o.Web.Host)
	}
	deployment, err := core.Store.DeploymentGet(ctx)
	if err != nil {
		return SignIn{}, err
	}
	sessions := auth.New(auth.Config{
		Store:        core.Store,
		Deployment:   deployment.ID,
		Open:         o.Web.NeedsNoSignIn(),
		PublicURL:    o.URL,
		Origins:      append(o.Web.TrustedOrigins, o.URL),
		Secure:       strings.HasPrefix(o.URL, "https:"),
		MaxAge:       o.SignIn.MaxAge,
		HasProviders: providers.Any,
	})
	return SignIn{
		Directory: people,
		Providers: providers,
		Sessions:  sessions,
		Tokens:    auth.Tokens{Store: core.Store, Audit: core.Audit},
	}, nil
}
