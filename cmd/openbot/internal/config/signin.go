package config

import (
	"errors"
	"fmt"
	"net/url"
	"time"

	"openbot/gateway/people/directory"
	"openbot/handlers/auth/idp"
)

// SignIn names the identity providers and the fixed administrators.
type SignIn struct {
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

// Admins parses AdminEmails.
func (s SignIn) Admins() ([]string, error) {
	admins, err := directory.Emails(s.AdminEmails)
	if err != nil {
		return nil, fmt.Errorf("INITIAL_ADMIN_EMAILS: %w", err)
	}
	return admins, nil
}

// Providers returns the identity providers that the settings name. One that lacks its id or its secret is an error.
func (s SignIn) Providers() (found []idp.Provider, err error) {
	google := idp.Google(s.GoogleClientID, s.GoogleClientSecret)
	microsoft := idp.Microsoft(url.PathEscape(s.MicrosoftTenant), s.MicrosoftClientID, s.MicrosoftClientSecret)
	okta := idp.Okta(s.OktaIssuer, s.OktaClientID, s.OktaClientSecret)
	vendors := []struct {
		prefix, id, secret string
		provider           idp.Provider
	}{
		{"GOOGLE", s.GoogleClientID, s.GoogleClientSecret, google},
		{"MICROSOFT", s.MicrosoftClientID, s.MicrosoftClientSecret, microsoft},
		{"OKTA", s.OktaClientID, s.OktaClientSecret, okta},
	}
	for _, vendor := range vendors {
		if (vendor.id == "") != (vendor.secret == "") {
			return nil, fmt.Errorf("%[1]s_OAUTH_CLIENT_ID and %[1]s_OAUTH_CLIENT_SECRET go together: "+
				"set both or neither", vendor.prefix)
		}
		if vendor.id != "" {
			found = append(found, vendor.provider)
		}
	}
	switch {
	case s.OktaClientID == "" && s.OktaIssuer != "":
		return nil, errors.New("OKTA_OAUTH_ISSUER needs OKTA_OAUTH_CLIENT_ID and OKTA_OAUTH_CLIENT_SECRET")
	case s.OktaClientID != "" && idp.CheckURL(s.OktaIssuer) != nil:
		return nil, errors.New("OKTA_OAUTH_CLIENT_ID needs OKTA_OAUTH_ISSUER, " +
			"an address such as https://example.okta.com")
	}
	return found, nil
}

func (s SignIn) check(publicURL string) error {
	admins, err := s.Admins()
	if err != nil {
		return err
	}
	providers, err := s.Providers()
	switch {
	case s.MaxAge < time.Minute:
		return errors.New("OPENBOT_SIGN_IN_MAX_AGE must be at least 1m")
	case len(providers) > 0 && publicURL == "":
		return fmt.Errorf("sign-in with %s needs OPENBOT_PUBLIC_URL, the address to which it sends people back",
			providers[0].Title)
	case len(providers) > 0 && len(admins) == 0:
		return fmt.Errorf("sign-in with %s needs INITIAL_ADMIN_EMAILS, or nobody would be an administrator",
			providers[0].Title)
	}
	return err
}
