package idp

import (
	"cmp"
	"fmt"
	"strings"

	"openbot/gateway/people/directory"
)

const (
	googleIssuer  = "https://accounts.google.com"
	microsoftHost = "https://login.microsoftonline.com/"
	anyTenant     = "{tenantid}"
	// consumers is the tenant of personal Microsoft accounts.
	consumers = "9188040d-6c67-4c5b-b112-36a304b66dad"
)

// profile is what an OpenID Connect provider says. Some send a boolean as text, and a list of one as its item.
type profile struct {
	Email    string `json:"email"`
	Verified any    `json:"email_verified"`
	Name     string `json:"name"`
	Groups   any    `json:"groups"`
	Party    string `json:"azp"`
	// Elsewhere names the claims that the token only points to, as Entra's does for somebody in over 200 groups.
	Elsewhere map[string]any `json:"_claim_names"`

	// Workspace is Google's.
	Workspace string `json:"hd"`

	// These are Microsoft's. Home is set for a guest from another tenant.
	Tenant         string `json:"tid"`
	Home           string `json:"idp"`
	DomainVerified any    `json:"xms_edov"`
	Username       string `json:"preferred_username"`
}

// issued reports whether a token's issuer is this one.
func (d *discovery) issued(issuer, tenant string) bool {
	if d.Issuer == googleIssuer && "https://"+issuer == googleIssuer {
		return true
	}
	return issuer == d.issuerOf(tenant)
}

func (d *discovery) issuerOf(tenant string) string {
	return strings.Replace(d.Issuer, anyTenant, tenant, 1)
}

// claims returns the profile, and whether its address can be trusted, which depends on who issued it.
func (p profile) claims(provider Provider, from *discovery, subject string) directory.Claims {
	c := directory.Claims{
		Issuer: from.issuerOf(p.Tenant), Subject: subject, Email: p.Email,
		Name: p.Name, Groups: texts(p.Groups), Member: from.Issuer != googleIssuer,
	}
	c.Overage = p.Groups == nil && p.Elsewhere["groups"] != nil
	switch {
	case strings.HasPrefix(from.Issuer, microsoftHost):
		// Any tenant's administrator can give a user any address, so only the company's own tenant is
		// taken at its word.
		isGuest := p.Home != "" && !strings.Contains(p.Home, "/"+p.Tenant+"/")
		c.Member = !strings.Contains(from.Issuer, anyTenant) && p.Tenant != consumers && !isGuest
		if c.Member {
			c.Email = cmp.Or(p.Email, p.Username)
		} else if !isTrue(p.DomainVerified) {
			c.Unverified = "Microsoft does not vouch for this address. An administrator can set " +
				"MICROSOFT_OAUTH_TENANT_ID, or add the optional claims email and xms_edov to the app's ID token."
		}
	case c.Member && len(provider.Domains) > 0:
	// An administrator registered the provider for its domains, and the directory refuses any other address.
	// Okta omits email_verified for imported people, and Authentik sends false for everybody.
	case !isTrue(p.Verified):
		c.Unverified = "The provider has not verified this email address. Verify it there, then sign in again."
	case from.Issuer == googleIssuer:
		// Google checks a private account's outside address once, and the account keeps it when its
		// holder leaves the company.
		if p.Workspace == "" && !strings.HasSuffix(p.Email, "@gmail.com") &&
			!strings.HasSuffix(p.Email, "@googlemail.com") {
			c.Unverified = "This is a private Google account with an outside address, " +
				"which Google does not vouch for. Use a Workspace or Gmail account."
		}
	}
	return c
}

func isTrue(claim any) bool {
	text := fmt.Sprint(claim)
	return text == "1" || strings.EqualFold(text, "true")
}

func texts(claim any) (list []string) {
	switch claim := claim.(type) {
	case string:
		return []string{claim}
	case []any:
		for _, item := range claim {
			list = append(list, texts(item)...)
		}
	}
	return list
}
