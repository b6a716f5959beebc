package idp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/crewjam/saml"
	"github.com/crewjam/saml/samlsp"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
	"openbot/gateway/coworkers/tenant"
	"openbot/gateway/egress"
	"openbot/gateway/people/directory"
	"openbot/gateway/vault"
	"openbot/handlers/auth"
)

const (
	credentialKind = "identity_provider"
	credentialKey  = "client-secret"
	maxMetadata    = 1 << 20
)

// Draft is a provider as an administrator describes it. With Metadata it is a SAML provider.
type Draft struct {
	ProviderID, Domain             string
	Issuer, ClientID, ClientSecret string
	// Metadata is XML, or its address. EntryPoint overrides the sign-in address in it.
	Metadata, EntryPoint string
	// AdminEmail is the address with which the single administrator will sign in from now on.
	AdminEmail string
}

// Register adds a provider, or updates the one with the same id and issuer. Every link stops working,
// and people at a domain that the provider no longer has are signed out.
func (p *Providers) Register(ctx context.Context, by db.Person, draft Draft) (row db.ProviderSaveParams, err error) {
	if row, err = p.checkDraft(ctx, draft); err != nil {
		return row, err
	}
	adminEmail, err := p.newAdminEmail(by, draft.AdminEmail, row.Domains)
	if err != nil {
		return row, err
	}
	d := p.Directory
	if row.Protocol == OIDC {
		secret := vault.Draft{
			Kind: credentialKind, Provider: row.ID, KeyID: credentialKey,
			Values: vault.One(strings.TrimSpace(draft.ClientSecret)),
		}
		if _, err := d.Vault.Put(ctx, by.ID, secret); err != nil {
			return row, err
		}
	}
	return row, p.change(ctx, by.ID, func(q *db.Queries) error {
		if adminEmail != "" {
			if _, err := d.ReplacePlaceholder(ctx, q, adminEmail); err != nil {
				return err
			}
		}
		outside := db.ProviderEndOutsidersParams{ID: row.ID, Domains: row.Domains, Editor: by.ID}
		err := errors.Join(q.ProviderSave(ctx, row), q.SessionsEndLinks(ctx), q.ProviderEndOutsiders(ctx, outside))
		if err != nil {
			return err
		}
		entry := auditEntry(by.ID, audit.IdentityProviderRegistered, "Registered", row.ID, row.Issuer, row.Domains)
		return d.Audit.RecordIn(ctx, q, entry)
	})
}

// Remove deletes a provider, and ends the sign-ins that came through it but for the remover's own. Its people stay.
func (p *Providers) Remove(ctx context.Context, by, id string) error {
	d := p.Directory
	err := p.change(ctx, by, func(q *db.Queries) error {
		row, err := q.ProviderDelete(ctx, db.ProviderDeleteParams{ID: id, Remover: by})
		if err != nil {
			return err
		}
		entry := auditEntry(by, audit.IdentityProviderRemoved, "Removed", id, row.Issuer, row.Domains)
		return d.Audit.RecordIn(ctx, q, entry)
	})
	if err != nil {
		return err
	}
	return d.Vault.RevokeByName(ctx, by, credentialKind, id, credentialKey)
}

func (p *Providers) change(ctx context.Context, by string, write func(*db.Queries) error) error {
	if err := p.Directory.Change(ctx, by, write); err != nil {
		return err
	}
	defer p.store.Publish(db.PeopleTopic)
	return p.registered.Refresh(ctx)
}

func auditEntry(by string, event audit.Type, verb, id, issuer string, domains []string) audit.Entry {
	return audit.Entry{Type: event, Actor: by, TargetType: "identity_provider", TargetID: id,
		Payload: audit.Payload{
			Says:   verb + " the identity provider " + id + " for " + strings.Join(domains, ", "),
			Issuer: issuer, Domains: domains,
		}}
}

// newAdminEmail returns the address that the single administrator takes, so that they can still sign in.
// Others need none.
func (p *Providers) newAdminEmail(by db.Person, typed string, domains []string) (string, error) {
	covered := func(email string) bool { return slices.Contains(domains, directory.DomainOf(email)) }
	if by.Email != directory.Placeholder || typed == "" && slices.ContainsFunc(p.Directory.Admins, covered) {
		return "", nil
	}
	email, err := directory.Email(typed)
	if err != nil || !covered(email) {
		return "", fault.New(fault.Invalid, "Give your own address (adminEmail) at %s: "+
			"with a provider, you too sign in through it.", strings.Join(domains, " or "))
	}
	return email, nil
}

// checkDraft checks a draft, also against the provider itself.
func (p *Providers) checkDraft(ctx context.Context, draft Draft) (row db.ProviderSaveParams, err error) {
	row.ID = strings.TrimSpace(draft.ProviderID)
	if err := checkID(row.ID); err != nil {
		return row, err
	}
	if row.Domains, err = directory.Domains(draft.Domain); err != nil {
		return row, err
	} else if len(row.Domains) == 0 {
		return row, fault.New(fault.Invalid, "A provider needs the email domain of its people, such as example.com.")
	}
	for _, domain := range row.Domains {
		if other := p.ForDomain(domain); other != "" && other != row.ID {
			return row, fault.New(fault.Conflict, "%s already signs in through %s.", domain, other)
		}
	}
	if draft.Metadata != "" {
		err = p.checkSAML(ctx, draft, &row)
	} else {
		err = p.checkOIDC(ctx, draft, &row)
	}
	old, missing := p.get(row.ID)
	if err == nil && missing == nil && (old.Issuer != row.Issuer || old.Protocol != row.Protocol) {
		err = fault.New(fault.Conflict,
			"%s is another provider, %s. Remove that one, or choose another id.", row.ID, old.Issuer)
	}
	return row, err
}

func (p *Providers) checkOIDC(ctx context.Context, draft Draft, row *db.ProviderSaveParams) error {
	row.Protocol = OIDC
	row.ClientID = strings.TrimSpace(draft.ClientID)
	row.Issuer = strings.TrimSuffix(strings.TrimSpace(draft.Issuer), "/.well-known/openid-configuration")
	if row.Issuer == "" || row.ClientID == "" || strings.TrimSpace(draft.ClientSecret) == "" {
		return fault.New(fault.Invalid,
			"A provider needs an issuer, a client id and a client secret (OpenID Connect), or its metadata (SAML).")
	}
	if err := CheckURL(row.Issuer); err != nil {
		return err
	}
	p.discovered.Delete(row.Issuer)
	_, err := p.discover(ctx, row.Issuer)
	return draftError(err, "The issuer's OpenID configuration could not be read")
}

func (p *Providers) checkSAML(ctx context.Context, draft Draft, row *db.ProviderSaveParams) (err error) {
	row.Protocol = SAML
	row.Metadata = strings.Trim(draft.Metadata, "\ufeff \t\r\n")
	if strings.HasPrefix(row.Metadata, "http") {
		if row.Metadata, err = p.fetch(ctx, row.Metadata); err != nil {
			return draftError(err, "The metadata could not be fetched")
		}
	}
	if len(row.Metadata) > maxMetadata {
		return fault.New(fault.TooLarge, "The metadata is over the limit of 1 MiB.")
	}
	entity, err := samlsp.ParseMetadata([]byte(row.Metadata))
	if err != nil {
		return draftError(err, "That is not SAML metadata")
	}
	service := saml.ServiceProvider{IDPMetadata: entity}
	row.Issuer = entity.EntityID
	row.EntryPoint = cmp.Or(strings.TrimSpace(draft.EntryPoint),
		service.GetSSOBindingLocation(saml.HTTPRedirectBinding))
	signs := slices.ContainsFunc(entity.IDPSSODescriptors, func(role saml.IDPSSODescriptor) bool {
		return slices.ContainsFunc(role.KeyDescriptors, func(key saml.KeyDescriptor) bool {
			return key.Use != "encryption"
		})
	})
	if !signs || row.Issuer == "" || row.EntryPoint == "" {
		return fault.New(fault.Invalid, "The metadata must be an identity provider's, with its entity id, "+
			"signing certificate and a sign-in address for the HTTP-Redirect binding.")
	}
	return CheckURL(row.EntryPoint)
}

func (p *Providers) fetch(ctx context.Context, address string) (string, error) {
	if err := CheckURL(address); err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	response, err := p.Client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("the answer was %s", response.Status)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxMetadata+1))
	return strings.TrimPrefix(string(body), "\ufeff"), err
}

// draftError turns a failure into a message for the administrator.
// The guard's refusal is kept, so that its host can be allowed.
func draftError(err error, what string) error {
	if refusal, ok := errors.AsType[*egress.Refusal](err); ok {
		return refusal
	} else if err != nil {
		return fault.New(fault.Invalid, "%s: %s", what, db.Text(err.Error(), 300))
	}
	return nil
}

// CheckURL refuses an address of a provider that is not encrypted, unless it is on this machine.
func CheckURL(address string) error {
	if u, ok := web.Parse(address); !ok || u.User != nil || u.Scheme == "http" && !auth.Loopback(u.Host) {
		return fault.New(fault.Invalid, "%.100q is not an https address.", address)
	}
	return nil
}

func checkID(id string) error {
	if !tenant.IsSlug(id) || slices.Contains(configurableIDs, id) {
		return fault.New(fault.Invalid,
			"A provider's id is 2 to 40 lower-case letters, digits and hyphens, and not google, microsoft or okta.")
	}
	return nil
}
