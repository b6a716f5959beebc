package accounts

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/url"
	"regexp"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/vault"
)

const attemptLife = 10 * time.Minute

// needsAdminConsent matches Entra's codes for a consent that is missing, needs an administrator, or has been asked
// of one. 65004 is also what a person brings back who leaves the page that says "Need admin approval".
var needsAdminConsent = regexp.MustCompile(`AADSTS(65001|65004|90094|90095)\b`)

// attempt travels in the state parameter, sealed for the person who began it.
type attempt struct {
	Key, Client, Verifier string
	Expires               time.Time
}

// Begin returns the address at which a person consents.
func (s *Service) Begin(ctx context.Context, person, key string) (string, error) {
	service, err := s.load(ctx, key)
	if err != nil {
		return "", err
	}
	a := attempt{key, service.oauth.ClientID, oauth2.GenerateVerifier(), time.Now().Add(attemptLife)}
	plain, _ := json.Marshal(a) // Strings and a time always encode.
	options := append(service.audience(), oauth2.S256ChallengeOption(a.Verifier))
	for name, value := range service.Params {
		options = append(options, oauth2.SetAuthURLParam(name, value))
	}
	state := base64.RawURLEncoding.EncodeToString(s.config.Vault.Seal(plain, "oauth "+person))
	return service.oauth.AuthCodeURL(state, options...), nil
}

// Finish takes the query with which a service sent the person back. It returns the service's key, if that is known.
func (s *Service) Finish(ctx context.Context, person string, query url.Values) (key string, err error) {
	var a attempt
	sealed, _ := base64.RawURLEncoding.DecodeString(query.Get("state")) // What is garbled does not open.
	plain, err := s.config.Vault.Open(sealed, "oauth "+person)
	if err != nil || json.Unmarshal(plain, &a) != nil || time.Now().After(a.Expires) {
		return "", fault.New(fault.Invalid,
			"This sign-in took more than ten minutes, or was begun by somebody else. Connect the account again.")
	}
	service, err := s.load(ctx, a.Key)
	if err != nil {
		return "", err
	}
	issuer := query.Get("iss")
	if strings.Contains(service.Issuer, anyTenant) {
		issuer = withAnyTenant(issuer)
	}
	wrongIssuer := service.Issuer != "" && issuer != service.Issuer && (issuer != "" || service.NamesIssuer)
	if wrongIssuer || a.Client != service.oauth.ClientID {
		return a.Key, fault.New(fault.Invalid,
			"The answer did not come from %s as it is set up here. Connect the account again.", service.Title)
	}
	if query.Get("code") == "" {
		why := cmp.Or(query.Get("error_description"), query.Get("error"), "it sent no code")
		if needsAdminConsent.MatchString(why) {
			return a.Key, fault.New(fault.Invalid, "%s did not give access, which may need the consent of an "+
				"administrator of your Microsoft organisation. They give it in the Entra admin center, under the "+
				"application's API permissions, with “Grant admin consent”. Then connect again.", service.Title)
		}
		return a.Key, fault.New(fault.Invalid, "%s did not give access: %.200s", service.Title, why)
	}
	exchange, cancel := s.tokenContext(ctx)
	defer cancel()
	options := append(service.audience(), oauth2.VerifierOption(a.Verifier))
	token, err := service.oauth.Exchange(exchange, query.Get("code"), options...)
	if err != nil {
		return a.Key, s.serviceError(service.Title+" did not complete the sign-in", err)
	}
	return a.Key, s.saveAccount(ctx, person, service, token)
}

func (s *Service) saveAccount(ctx context.Context, person string, service registered, token *oauth2.Token) error {
	credential, err := s.config.Vault.Put(ctx, person, vault.Draft{
		Kind: "mcp_user_token", Provider: service.Key, KeyID: "account", Owner: person, Values: valuesOf(token),
	})
	if err != nil {
		return err
	}
	granted, _ := token.Extra("scope").(string)
	scope := db.Text(cmp.Or(granted, strings.Join(service.Scopes, " ")), 4000)
	says := "Connected an account at " + service.Title
	entry := auditEntry(audit.ConnectorAccountConnected, person, service.Key, says, audit.Payload{Scope: new(scope)})
	return s.config.Audit.Change(ctx, entry, func(q *db.Queries) error {
		return q.AccountPut(ctx, db.AccountPutParams{
			PersonID: person, Key: service.Key, CredentialID: credential.ID, Scope: scope, RenewAt: renewAt(token),
		})
	})
}

// tokenContext is the context of a request for tokens. It outlives its caller, since the answer comes only once.
func (s *Service) tokenContext(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx = context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, s.config.Client)
	return context.WithTimeout(ctx, requestTimeout)
}

// serviceError turns a service's failure into a message for a person. A refusal by the address guard stays as it is.
func (s *Service) serviceError(what string, err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok && fault.CodeOf(err) != fault.Internal {
		return failed.Err
	}
	why := err.Error()
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		why = cmp.Or(refused.ErrorDescription, refused.ErrorCode, refused.Response.Status)
	}
	return fault.New(fault.Unavailable, "%s: %s", what, db.Text(s.config.Vault.Scrub(why), 300))
}
