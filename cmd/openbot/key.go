package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/vault"
)

// A rotation saves its key as nextKeyFile before it commits, and renames that afterwards.
const keyFile, nextKeyFile = "key", "key.next"

// unlock tries the key on the database. It completes a rotation that was cut off after its commit.
func (st *storage) unlock(ctx context.Context, s storageSettings) (err error) {
	if st.root, err = vault.Unlock(ctx, st.Queries, st.key); !errors.Is(err, vault.ErrWrongKey) || s.Key != "" {
		return err
	}
	text, _ := os.ReadFile(filepath.Join(st.dir, nextKeyFile))
	next, absent := vault.ParseKey(nextKeyFile, string(text))
	if absent != nil {
		return err
	}
	if st.root, err = vault.Unlock(ctx, st.Queries, next); err != nil {
		return err
	}
	return st.adopt(next)
}

// adopt makes the next key's file the key's, and keeps the old key for the backups that need it.
func (st *storage) adopt(next vault.Key) error {
	if err := st.key.Save(st.retired(st.key)); err != nil {
		return err
	}
	st.key = next
	return os.Rename(filepath.Join(st.dir, nextKeyFile), filepath.Join(st.dir, keyFile))
}

func (st *storage) retired(key vault.Key) string { return filepath.Join(st.dir, "key."+key.Name()) }

type keyCommand struct {
	Rotate keyRotateCommand `cmd:"" help:"Encrypt every stored secret with a new key. Stop the server first."`
}

type keyRotateCommand struct {
	Storage storageSettings `embed:""`
	NewKey  string          `env:"NEW_KEY_ENCRYPTION_KEY" help:"The new key. By default one is made in the data folder."`
}

func (c *keyRotateCommand) Run(ctx context.Context) error {
	if c.Storage.Key != "" && c.NewKey == "" {
		return errors.New("the key is KEY_ENCRYPTION_KEY, so set NEW_KEY_ENCRYPTION_KEY too: make one with `openssl rand -base64 32`, and store it first")
	}
	st, err := c.Storage.open(ctx)
	if err != nil {
		return err
	}
	defer st.Close()
	old, next := st.key, vault.Key{}
	if c.NewKey != "" {
		next, err = vault.ParseKey("NEW_KEY_ENCRYPTION_KEY", c.NewKey)
	} else {
		next, err = vault.LoadKey("", filepath.Join(st.dir, nextKeyFile))
	}
	if err != nil {
		return err
	}
	return st.withAuditLog(ctx, func(store *db.Store, auditLog *audit.Log, _ audit.Proof) error {
		done, err := vault.Rekey(ctx, store, auditLog, old, next)
		if err != nil {
			return err
		}
		fmt.Printf("The key is now %s. Values encrypted anew: %d.\n", next.Name(), done.Resealed)
		if done.Damaged > 0 {
			fmt.Printf("Values that were damaged already, and are left as they were: %d.\n", done.Damaged)
		}
		if c.NewKey != "" {
			fmt.Printf("Set KEY_ENCRYPTION_KEY to the new key before the next start. Earlier backups need the old one, %s.\n", old.Name())
			return nil
		}
		if err := st.adopt(next); err != nil {
			return err
		}
		fmt.Printf("Keep a copy of %s. Earlier backups need the old key, which is in %s.\n", filepath.Join(st.dir, keyFile), st.retired(old))
		return nil
	})
}
