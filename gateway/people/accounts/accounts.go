// Package accounts holds each person's own accounts at outside services. An administrator
// registers the deployment as a service's OAuth client, by hand or by discovery and dynamic
// registration; a person then connects by the code flow with PKCE. Tokens live in the vault.
package accounts

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/vault"
)

// CallbackPath is where a service sends a person back to.
const CallbackPath = "/api/plugins/oauth/callback"

// requestTimeout bounds each exchange with a service. It is shorter than the lease of a renewal.
const requestTimeout = 20 * time.Second

// ErrNotConnected says that the person has no account at the service, or that it no longer works.
var ErrNotConnected = fault.New(fault.Conflict, "The account is not connected. Connect it under Connected accounts.")

var errNoService = fault.New(fault.NotFound, "No such service has been set up. An administrator can add it.")

// Config is what accounts need.
type Config struct {
	Store *db.Store
	Audit *audit.Log
	Vault *vault.Vault
	// Client should dial through the address guard.
	Client *http.Client
	// PublicURL is where people reach the deployment.
	PublicURL string
}

// Service connects people's accounts and keeps their tokens fresh.
type Service struct{ config Config }

// New returns the accounts of a deployment.
func New(config Config) *Service { return &Service{config} }

// Account is a service, and a person's account at it if ConnectedAt is set.
type Account = db.AccountListRow

// RedirectURL is the address to give a service when a client is made there by hand.
func (s *Service) RedirectURL() string { return s.config.PublicURL + CallbackPath }

// List returns every service that has been registered.
func (s *Service) List(ctx context.Context, person string) ([]Account, error) {
	return s.config.Store.AccountList(ctx, person)
}

// Get returns one of List, or a fault.NotFound.
func (s *Service) Get(ctx context.Context, person, key string) (Account, error) {
	all, err := s.List(ctx, person)
	if err != nil {
		return Account{}, err
	}
	if at := slices.IndexFunc(all, func(a Account) bool { return a.Key == key }); at >= 0 {
		return all[at], nil
	}
	return Account{}, errNoService
}

// Holders returns the ids of the people who are connected to a service, earliest first.
func (s *Service) Holders(ctx context.Context, key string) ([]string, error) {
	return s.config.Store.AccountHolders(ctx, key)
}

// Disconnect erases a person's tokens, and then asks the service to revoke them.
func (s *Service) Disconnect(ctx context.Context, person, key string) error {
	return s.disconnect(ctx, person, person, key, "the person disconnected it", true)
}

func (s *Service) disconnect(ctx context.Context, actor, person, key, reason string, tellVendor bool) error {
	account, tokens, err := s.tokens(ctx, person, key)
	if errors.Is(err, ErrNotConnected) {
		return nil
	} else if err != nil {
		return err
	}
	if err := s.revoke(ctx, actor, person, account.CredentialID); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := s.config.Store.AccountDelete(ctx, db.AccountDeleteParams{PersonID: person, Key: key}); err != nil {
		return err
	}
	revoked := tellVendor && s.revokeAtVendor(ctx, key, tokens)
	says := "Disconnected an account at " + key + ": " + reason
	payload := audit.Payload{Person: person, Reason: reason, VendorRevoked: new(revoked)}
	_, err = s.config.Audit.Record(ctx, auditEntry(audit.ConnectorAccountDisconnected, actor, key, says, payload))
	return err
}

// revoke erases a credential, if it is still there.
func (s *Service) revoke(ctx context.Context, actor, owner, id string) error {
	if err := s.config.Vault.Revoke(ctx, actor, owner, id); fault.CodeOf(err) != fault.NotFound {
		return err
	}
	return nil
}

func auditEntry(event audit.Type, actor, key, says string, payload audit.Payload) audit.Entry {
	payload.Says = says
	payload.Server = key
	return audit.Entry{Type: event, Actor: actor, TargetType: "mcp_server", TargetID: key, Payload: payload}
}
