package api

import (
	"strings"
	"time"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/people/directory"
	"openbot/handlers"
	"openbot/handlers/auth"
	"openbot/handlers/auth/idp"
	"openbot/handlers/auth/scim"
)

// People serves who may come in, and in which role.
type People struct{ Directory *directory.Directory }

func (h People) operations(r *registry) {
	protected := map[int]string{409: "It is yourself, or an administrator whom the settings name."}
	r.tag = "People"
	add(r, r.Auditor, h.list, operation{ID: "listPeople", Route: "GET /api/admin/people", Summary: "List people"})
	add(r, r.Admin, h.invite, operation{
		ID: "invitePeople", Route: "POST /api/admin/people", Status: 201, Summary: "Invite people",
		Example: `{"email": "buyer@example.com", "role": "user"}`,
	})
	add(r, r.Admin, h.setRole, operation{
		ID: "setRole", Route: "POST /api/admin/people/{person}/role", Summary: "Give somebody another role",
		Example: `{"role": "auditor"}`, Statuses: protected,
	})
	add(r, r.Admin, h.remove, operation{
		ID: "removePerson", Route: "POST /api/admin/people/{person}/remove", Summary: "Remove somebody",
		Statuses: protected,
	})
	add(r, r.Admin, h.restore, operation{
		ID: "restorePerson", Route: "POST /api/admin/people/{person}/restore", Summary: "Let somebody in again",
	})
	add(r, r.Admin, h.uninvite, operation{
		ID: "uninvitePerson", Route: "POST /api/admin/people/{person}/uninvite", Summary: "Withdraw an invitation",
	})
	add(r, r.Admin, h.allowDomains, operation{
		ID: "setAllowedDomains", Route: "PUT /api/admin/allowed-domains",
		Summary: "Choose the domains whose people need no invitation", Example: `{"domains": ["example.com"]}`,
	})
}

// Person is somebody who may sign in, or once could.
type Person struct {
	ID         string     `json:"id"`
	Email      string     `json:"email"`
	Name       string     `json:"name"`
	Role       string     `json:"role" enum:"user,admin,auditor"`
	Groups     []string   `json:"groups"`
	SignedInAt *time.Time `json:"signedInAt" doc:"Null for somebody who is invited and has not come yet."`
	RemovedAt  *time.Time `json:"removedAt"`
}

func personOf(p db.Person) Person {
	return Person{
		ID: p.ID, Email: p.Email, Name: p.Name, Role: p.Role, Groups: listed(p.Groups),
		SignedInAt: p.SignedInAt, RemovedAt: p.RemovedAt,
	}
}

type peopleQuery struct {
	Search string `query:"q"`
	Part
}

type peopleList struct {
	People         []Person `json:"people" maxItems:"50"`
	AllowedDomains []string `json:"allowedDomains"`
	More
}

func (h People) list(r request, in peopleQuery) (peopleList, error) {
	people, next, err := h.Directory.List(r, in.Search, in.Cursor)
	if err != nil {
		return peopleList{}, err
	}
	domains, err := h.Directory.Store.DomainList(r)
	return peopleList{handlers.Map(people, personOf), listed(domains), More{next}}, err
}

type invitation struct {
	Email string `json:"email" doc:"One address, or several with commas."`
	Role  string `json:"role,omitempty" enum:"user,admin,auditor"`
}

type invitedPeople struct {
	People []Person `json:"people"`
}

func (h People) invite(r request, in invitation) (invitedPeople, error) {
	invited, err := h.Directory.InviteTyped(r, r.person.ID, in.Email, in.Role)
	return invitedPeople{handlers.Map(invited, personOf)}, err
}

type roleChange struct {
	Role string `json:"role" enum:"user,admin,auditor"`
}

func (h People) setRole(r request, in roleChange) (Person, error) {
	changed, err := h.Directory.SetRole(r, r.person.ID, r.param("person"), in.Role)
	return personOf(changed), err
}

func (h People) remove(r request, _ none) (Person, error) {
	changed, err := h.Directory.Remove(r, r.person.ID, r.param("person"))
	return personOf(changed), err
}

func (h People) restore(r request, _ none) (Person, error) {
	changed, err := h.Directory.Restore(r, r.person.ID, r.param("person"))
	return personOf(changed), err
}

func (h People) uninvite(r request, _ none) (none, error) {
	return none{}, h.Directory.Uninvite(r, r.person.ID, r.param("person"))
}

type allowedDomains struct {
	Domains []string `json:"domains"`
}

func (h People) allowDomains(r request, in allowedDomains) (none, error) {
	if in.Domains == nil {
		return none{}, fault.New(fault.Invalid, `Send "domains", a list that may be empty.`)
	}
	domains, err := directory.Domains(strings.Join(in.Domains, ","))
	if err != nil {
		return none{}, err
	}
	return none{}, h.Directory.AllowDomains(r, r.person.ID, domains)
}

// Providers serves the administrators' side of sign-in: identity providers, and SCIM's token.
type Providers struct {
	Providers *idp.Providers
	Tokens    auth.Tokens
}

func (h Providers) operations(r *registry) {
	r.tag = "People"
	add(r, r.Auditor, h.list, operation{
		ID: "listProviders", Route: "GET /api/admin/identity-providers",
		Summary: "List the registered identity providers",
	})
	add(r, r.Admin, h.register, operation{
		ID: "registerProvider", Route: "POST /api/admin/identity-providers", Status: 201,
		Summary: "Register an OIDC or SAML provider",
		Example: `{"providerId": "company", "domain": "example.com", "issuer": "https://id.example.com",
			"clientId": "openbot", "clientSecret": "the client secret"}`,
	})
	add(r, r.Admin, h.remove, operation{
		ID: "removeProvider", Route: "DELETE /api/admin/identity-providers/{provider}", Summary: "Remove a provider",
	})
	add(r, r.Admin, h.issueSCIMToken, operation{
		ID: "issueScimToken", Route: "POST /api/admin/scim-token", Status: 201,
		Summary: "Issue SCIM's token, in place of any earlier one",
	})
	add(r, r.Admin, h.revokeSCIMToken, operation{
		ID: "revokeScimToken", Route: "DELETE /api/admin/scim-token", Summary: "Turn SCIM off",
	})
}

type providerList struct {
	Providers []provider `json:"providers"`
}

type provider struct {
	ID          string `json:"providerId"`
	Protocol    string `json:"protocol" enum:"oidc,saml"`
	Domain      string `json:"domain" doc:"One, or several with commas."`
	Issuer      string `json:"issuer"`
	ClientID    string `json:"clientId"`
	EntryPoint  string `json:"entryPoint"`
	CallbackURL string `json:"callbackUrl"`
}

func (h Providers) list(request, none) (providerList, error) {
	return providerList{handlers.Map(h.Providers.Registered(), func(p db.IdentityProvider) provider {
		return provider{
			ID: p.ID, Protocol: p.Protocol, Domain: strings.Join(p.Domains, ","), Issuer: p.Issuer,
			ClientID: p.ClientID, EntryPoint: p.EntryPoint, CallbackURL: h.Providers.CallbackURL(p.ID),
		}
	})}, nil
}

type newProvider struct {
	ID           string `json:"providerId"`
	Domain       string `json:"domain"`
	Issuer       string `json:"issuer,omitempty" doc:"OIDC."`
	ClientID     string `json:"clientId,omitempty" doc:"OIDC."`
	ClientSecret string `json:"clientSecret,omitempty" doc:"OIDC."`
	Metadata     string `json:"metadata,omitempty" doc:"SAML: the XML, or its address."`
	EntryPoint   string `json:"entryPoint,omitempty" doc:"SAML: another sign-in address than the metadata's."`
	AdminEmail   string `json:"adminEmail,omitempty" doc:"With the first provider: the single administrator's address."`
}

type registeredProvider struct {
	ID          string `json:"providerId"`
	CallbackURL string `json:"callbackUrl"`
	Token       string `json:"token,omitempty" doc:"The first provider ends every sign-in link. This replaces yours."`
}

func (h Providers) register(r request, in newProvider) (registeredProvider, error) {
	id, secret, err := handlers.RegisterProvider(r.echo, idp.Draft{
		ProviderID: in.ID, Domain: in.Domain, Issuer: in.Issuer, ClientID: in.ClientID, ClientSecret: in.ClientSecret,
		Metadata: in.Metadata, EntryPoint: in.EntryPoint, AdminEmail: in.AdminEmail,
	})
	return registeredProvider{ID: id, CallbackURL: h.Providers.CallbackURL(id), Token: secret}, err
}

func (h Providers) remove(r request, _ none) (none, error) {
	return none{}, h.Providers.Remove(r, r.person.ID, r.param("provider"))
}

type scimToken struct {
	Token string `json:"token" doc:"Shown only now."`
	URL   string `json:"url"`
}

func (h Providers) issueSCIMToken(r request, _ none) (scimToken, error) {
	secret, err := h.Tokens.IssueSCIM(r, r.person.ID)
	return scimToken{Token: secret, URL: h.Providers.PublicURL + scim.Path}, err
}

func (h Providers) revokeSCIMToken(r request, _ none) (none, error) {
	return none{}, h.Tokens.RevokeSCIM(r, r.person.ID)
}
