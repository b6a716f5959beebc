// Package idp signs people in through identity providers: Google, Microsoft and Okta from the
// settings, and the OpenID Connect and SAML providers that administrators register. It
// establishes what a provider has said and what that is worth; the directory decides who gets in.
package idp

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/people/directory"
)

// The protocols.
const (
	OIDC = "oidc"
	SAML = "saml"
)

const callTimeout = 20 * time.Second

// Provider is an identity provider. One from the settings has a title and no domains.
type Provider struct {
	db.IdentityProvider
	Title string

	secret string
}

// Google is sign-in with Google accounts.
func Google(clientID, secret string) Provider {
	return configured("google", "Google", googleIssuer, clientID, secret)
}

// Microsoft is sign-in with the accounts of one Entra tenant or, with "common" or "organizations", of any.
func Microsoft(tenant, clientID, secret string) Provider {
	return configured("microsoft", "Microsoft", microsoftHost+cmp.Or(tenant, "common")+"/v2.0", clientID, secret)
}

// Okta is sign-in through a company's Okta.
func Okta(issuer, clientID, secret string) Provider {
	return configured("okta", "Okta", issuer, clientID, secret)
}

func configured(id, title, issuer, clientID, secret string) Provider {
	return Provider{db.IdentityProvider{ID: id, Protocol: OIDC, Issuer: issuer, ClientID: clientID}, title, secret}
}

// Config is what the providers need.
type Config struct {
	Directory *directory.Directory
	// Client makes every call to a provider.
	Client *http.Client
	// PublicURL is where people reach the server.
	PublicURL  string
	Configured []Provider
}

// Providers are the deployment's identity providers.
type Providers struct {
	Config
	store      *db.Store
	registered *db.Mirror[[]db.IdentityProvider]
	// discovered holds a *discovery for each issuer.
	discovered sync.Map
}

// configurableIDs are the ids of the providers that come from the settings.
var configurableIDs = []string{"google", "microsoft", "okta"}

// New reads the registered providers, and signs out those who came through one that has left
// the settings. It calls none, so one that is down does not stop the server.
func New(ctx context.Context, config Config) (*Providers, error) {
	client := *config.Client
	client.Timeout = callTimeout
	config.Client = &client
	store := config.Directory.Store
	unset := slices.DeleteFunc(slices.Clone(configurableIDs), func(id string) bool {
		return slices.ContainsFunc(config.Configured, func(p Provider) bool { return p.ID == id })
	})
	if err := store.ProvidersEndUnset(ctx, unset); err != nil {
		return nil, err
	}
	registered, err := db.NewMirror(ctx, store, "identity providers", store.ProviderList)
	return &Providers{Config: config, store: store, registered: registered}, err
}

// Any reports whether there is a provider.
func (p *Providers) Any() bool { return len(p.Configured)+len(p.Registered()) > 0 }

// Registered returns the providers that administrators have registered.
func (p *Providers) Registered() []db.IdentityProvider { return p.registered.Get() }

// ForDomain returns the id of the provider that is registered for an email domain, or "".
func (p *Providers) ForDomain(domain string) string {
	for _, provider := range p.Registered() {
		if slices.Contains(provider.Domains, domain) {
			return provider.ID
		}
	}
	return ""
}

// CallbackURL is where a provider sends people back to.
func (p *Providers) CallbackURL(id string) string { return p.PublicURL + "/api/auth/callback/" + id }

// MetadataURL describes this server to a SAML provider, and is its entity id there.
func (p *Providers) MetadataURL(id string) string {
	return p.PublicURL + "/api/auth/saml/" + id + "/metadata"
}

func (p *Providers) get(id string) (Provider, error) {
	for _, provider := range p.Configured {
		if provider.ID == id {
			return provider, nil
		}
	}
	for _, provider := range p.Registered() {
		if provider.ID == id {
			return Provider{IdentityProvider: provider}, nil
		}
	}
	return Provider{}, fault.New(fault.NotFound, "There is no identity provider called %.40q.", id)
}
