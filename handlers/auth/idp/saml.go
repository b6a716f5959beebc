package idp

import (
	"cmp"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/crewjam/saml"
	"github.com/crewjam/saml/samlsp"

	"openbot/gateway/people/directory"
)

// Metadata describes this server to a SAML provider, which needs it before it can be registered here.
func (p *Providers) Metadata(id string) ([]byte, error) {
	if err := checkID(id); err != nil {
		return nil, err
	}
	return xml.MarshalIndent(p.service(id).Metadata(), "", "  ")
}

func (p *Providers) service(id string) *saml.ServiceProvider {
	callback, _ := url.Parse(p.CallbackURL(id)) // The public URL and the id have been checked.
	return &saml.ServiceProvider{
		EntityID: p.MetadataURL(id), AcsURL: *callback, HTTPClient: p.Client,
		AuthnNameIDFormat:                saml.UnspecifiedNameIDFormat,
		AssertionConsumerServiceBindings: []string{saml.HTTPPostBinding},
		MetadataOmitValidUntil:           true, RejectSHA1Signatures: true,
	}
}

func (p *Providers) samlAddress(provider Provider, state string, who hint) (string, error) {
	service := p.service(provider.ID)
	request, err := service.MakeAuthenticationRequest(provider.EntryPoint,
		saml.HTTPRedirectBinding, saml.HTTPPostBinding)
	if err != nil {
		return "", err
	}
	request.ID = requestID(state)
	if who.askAgain {
		request.ForceAuthn = new(true)
	}
	address, err := request.Redirect(state, service)
	if err != nil {
		return "", err
	}
	return address.String(), nil
}

// requestID ties an answer, under its signature, to one attempt. An attempt takes one answer, so none can be replayed.
func requestID(state string) string { return "id-" + state }

func (p *Providers) samlClaims(provider Provider, state, encoded string) (none directory.Claims, err error) {
	service := p.service(provider.ID)
	if service.IDPMetadata, err = samlsp.ParseMetadata([]byte(provider.Metadata)); err != nil {
		return none, err
	}
	response, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return none, err
	}
	assertion, err := service.ParseXMLResponse(response, []string{requestID(state)}, service.AcsURL)
	if invalid, ok := errors.AsType[*saml.InvalidResponseError](err); ok {
		err = invalid.PrivateErr
	}
	if err != nil {
		return none, err
	}
	id := assertion.Subject.NameID
	if id == nil {
		return none, errors.New("the assertion has no NameID")
	}
	first := func(names ...string) string { return cmp.Or(attribute(assertion, names...)...) }
	claims := directory.Claims{
		Issuer: provider.Issuer, Subject: id.Value, Member: true,
		Email: cmp.Or(first("email", "mail", "emailaddress", "urn:oid:0.9.2342.19200300.100.1.3"), id.Value),
		Name: cmp.Or(first("displayname", "cn"),
			first("givenname", "firstname")+" "+first("sn", "surname", "lastname")),
		Groups:  attribute(assertion, "groups", "group", "memberof", "ismemberof", "edupersonaffiliation"),
		Overage: attribute(assertion, "groups.link") != nil,
	}
	if id.Format == string(saml.TransientNameIDFormat) || strings.EqualFold(id.Value, claims.Email) {
		claims.Subject = strings.ToLower(claims.Email)
	}
	return claims, nil
}

// attribute returns the values of the attributes that go by any of the names, or whose URI ends in one.
func attribute(assertion *saml.Assertion, names ...string) (values []string) {
	for _, statement := range assertion.AttributeStatements {
		for _, a := range statement.Attributes {
			if slices.Contains(names, strings.ToLower(path.Base(a.Name))) ||
				slices.Contains(names, strings.ToLower(a.FriendlyName)) {
				for _, value := range a.Values {
					values = append(values, strings.TrimSpace(value.Value))
				}
			}
		}
	}
	return values
}
