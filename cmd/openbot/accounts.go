package main

import (
	"context"

	"openbot/gateway/people/accounts"
)

func (a *app) wireAccounts(context.Context) error {
	a.accounts = accounts.New(accounts.Config{Store: a.storage.Store, Audit: a.core.Audit, Vault: a.core.Vault, Client: a.guard.Client(), PublicURL: a.url})
	return nil
}
