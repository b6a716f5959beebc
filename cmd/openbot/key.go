package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"openbot/cmd/openbot/internal/config"
	"openbot/cmd/openbot/internal/storage"
	"openbot/gateway/vault"
)

type keyCommand struct {
	Rotate keyRotateCommand `cmd:"" help:"Encrypt every stored secret with a new key. Stop the server first."`
}

type keyRotateCommand struct {
	Storage config.Storage `embed:""`
	NewKey  string         `env:"NEW_KEY_ENCRYPTION_KEY" help:"The new key. By default one is made in the data folder."`
}

func (c *keyRotateCommand) Run(ctx context.Context) error {
	if c.Storage.Key != "" && c.NewKey == "" {
		return errors.New("the key is KEY_ENCRYPTION_KEY, so set NEW_KEY_ENCRYPTION_KEY too: " +
			"make one with `openssl rand -base64 32`, and store it first")
	}
	return withDeployment(ctx, c.Storage, func(d deployment) error { return c.rotate(ctx, d) })
}

func (c *keyRotateCommand) rotate(ctx context.Context, d deployment) (err error) {
	old := d.Key
	var next vault.Key
	if c.NewKey != "" {
		next, err = vault.ParseKey("NEW_KEY_ENCRYPTION_KEY", c.NewKey)
	} else {
		next, err = vault.LoadKey("", filepath.Join(d.Dir, storage.NextKeyFile))
	}
	if err != nil {
		return err
	}
	done, err := vault.Rekey(ctx, d.Store, d.audit, old, next)
	if err != nil {
		return err
	}
	fmt.Printf("The key is now %s. Values encrypted anew: %d.\n", next.Name(), done.Resealed)
	if done.Damaged > 0 {
		fmt.Printf("Values that were damaged already, and are left as they were: %d.\n", done.Damaged)
	}
	if c.NewKey != "" {
		fmt.Printf("Set KEY_ENCRYPTION_KEY to the new key before the next start. Earlier backups need the old one, "+
			"%s.\n", old.Name())
		return nil
	}
	if err := d.FinishRotation(next); err != nil {
		return err
	}
	fmt.Printf("Keep a copy of %s. Earlier backups need the old key, which is in %s.\n",
		filepath.Join(d.Dir, storage.KeyFile), d.OldKeyFile(old))
	return nil
}
