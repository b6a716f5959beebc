package main

import (
	"context"

	"openbot/gateway/people/accounts"
)

func (a *app) wireAccounts(context.Context) error {
	a.accounts = accounts.New(accounts.Config{Store: a.storage.Store, Audit: a.gateway.Audit, Vault: a.gateway.Vault, Client: a.guard.Client(), PublicURL: a.url})
	return nil
}
