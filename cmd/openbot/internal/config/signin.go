package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"openbot/gateway/people/directory"
	"openbot/handlers"
	"openbot/handlers/api"
	"openbot/handlers/auth"
	"openbot/handlers/auth/idp"
	"openbot/handlers/auth/scim"
)

type signInSettings struct {
	AdminEmails string        `env:"INITIAL_ADMIN_EMAILS" help:"Addresses that are always administrators, separated by commas."`
	MaxAge      time.Duration `name:"sign-in-max-age" env:"OPENBOT_SIGN_IN_MAX_AGE" default:"168h" help:"How long a sign-in through a provider lasts."`

	GoogleClientID        string `env:"GOOGLE_OAUTH_CLIENT_ID" help:"Sign in with Google."`
	GoogleClientSecret    string `env:"GOOGLE_OAUTH_CLIENT_SECRET" help:"That client's secret."`
	MicrosoftClientID     string `env:"MICROSOFT_OAUTH_CLIENT_ID" help:"Sign in with Microsoft."`
	MicrosoftClientSecret string `env:"MICROSOFT_OAUTH_CLIENT_SECRET" help:"That client's secret."`
	MicrosoftTenant       string `env:"MICROSOFT_OAUTH_TENANT_ID" default:"common" help:"The company's own tenant, all of whose members may sign in."`
	OktaClientID          string `env:"OKTA_OAUTH_CLIENT_ID" help:"Sign in with Okta."`
	OktaClientSecret      string `env:"OKTA_OAUTH_CLIENT_SECRET" help:"That client's secret."`
	OktaIssuer            string `env:"OKTA_OAUTH_ISSUER" help:"Such as https://example.okta.com."`
}

func (s signInSettings) admins() ([]string, error) {
	admins, err := directory.Emails(s.AdminEmails)
	if err != nil {
		return nil, fmt.Errorf("INITIAL_ADMIN_EMAILS: %w", err)
	}
	return admins, nil
}

// providers returns those that the settings name, and fails on one that they name by half.
func (s signInSettings) providers() (found []idp.Provider, err error) {
	for _, vendor := range []struct {
		prefix, id, secret string
		provider           idp.Provider
	}{
		{"GOOGLE", s.GoogleClientID, s.GoogleClientSecret, idp.Google(s.GoogleClientID, s.GoogleClientSecret)},
		{"MICROSOFT", s.MicrosoftClientID, s.MicrosoftClientSecret, idp.Microsoft(url.PathEscape(s.MicrosoftTenant), s.MicrosoftClientID, s.MicrosoftClientSecret)},
		{"OKTA", s.OktaClientID, s.OktaClientSecret, idp.Okta(s.OktaIssuer, s.OktaClientID, s.OktaClientSecret)},
	} {
		if (vendor.id == "") != (vendor.secret == "") {
			return nil, fmt.Errorf("%[1]s_OAUTH_CLIENT_ID and %[1]s_OAUTH_CLIENT_SECRET go together: set both or neither", vendor.prefix)
		} else if vendor.id != "" {
			found = append(found, vendor.provider)
		}
	}
	switch {
	case s.OktaClientID == "" && s.OktaIssuer != "":
		return nil, errors.New("OKTA_OAUTH_ISSUER needs OKTA_OAUTH_CLIENT_ID and OKTA_OAUTH_CLIENT_SECRET")
	case s.OktaClientID != "" && idp.CheckURL(s.OktaIssuer) != nil:
		return nil, errors.New("OKTA_OAUTH_CLIENT_ID needs OKTA_OAUTH_ISSUER, an address such as https://example.okta.com")
	}
	return found, nil
}

func (s signInSettings) check(publicURL string) error {
	admins, err := s.admins()
	if err != nil {
		return err
	}
	providers, err := s.providers()
	switch {
	case s.MaxAge < time.Minute:
		return errors.New("OPENBOT_SIGN_IN_MAX_AGE must be at least 1m")
	case len(providers) > 0 && publicURL == "":
		return fmt.Errorf("sign-in with %s needs OPENBOT_PUBLIC_URL, the address to which it sends people back", providers[0].Title)
	case len(providers) > 0 && len(admins) == 0:
		return fmt.Errorf("sign-in with %s needs INITIAL_ADMIN_EMAILS, or nobody would be an administrator", providers[0].Title)
	}
	return err
}

func (a *app) wireSignIn(ctx context.Context) error {
	store, g := a.storage.Store, a.gateway
	admins, _ := a.SignIn.admins() // check has seen to both.
	configured, _ := a.SignIn.providers()
	people := &directory.Directory{Store: store, Audit: a.core.Audit, Admins: admins, Vault: a.core.Vault, Pauses: a.core.Pauses, Evict: a.computers.Admin.Evict}
	providers, err := idp.New(ctx, idp.Config{Directory: people, Client: a.guard.Client(), PublicURL: a.url, Configured: configured})
	if err != nil {
		return err
	}
	if !providers.Any() && !a.Web.loopback() && !a.Web.SingleUser {
		return fmt.Errorf("HOST is %s, which other machines can reach: set up an identity provider, or set OPENBOT_SINGLE_USER=true to serve one administrator there, who signs in by link", a.Web.Host)
	}
	deployment, err := store.DeploymentGet(ctx)
	if err != nil {
		return err
	}
	sessions := auth.New(auth.Config{Store: store, Deployment: deployment.ID, Open: a.Web.open(), Origins: append(a.Web.TrustedOrigins, a.url),
		Secure: strings.HasPrefix(a.url, "https:"), MaxAge: a.SignIn.MaxAge, HasProviders: providers.Any})
	tokens := auth.Tokens{Store: store, Audit: a.core.Audit}
	a.signIn = handlers.SignIn{Sessions: sessions, Providers: providers, Tokens: tokens}
	g.Register(directory.Family())
	a.groups = append(a.groups, a.signIn,
		handlers.IdentityProviders{SignIn: a.signIn},
		handlers.People{Directory: people, PublicURL: a.url},
		handlers.Settings{Directory: people, Tokens: tokens},
		handlers.SCIM{Users: scim.Users{Directory: people, PublicURL: a.url}, Tokens: tokens})
	a.api = append(a.api,
		api.People{Directory: people},
		api.Providers{Providers: providers, Tokens: tokens},
		api.Account{Directory: people, Tokens: tokens})
	return nil
}
