package storage

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"openbot/gateway/vault"
)

// The key's files in the data folder. A rotation saves NextKeyFile before it commits, and renames it afterwards.
const (
	KeyFile     = "key"
	NextKeyFile = "key.next"
)

// Unlock tries the key on the database. It completes a rotation that was cut off after its commit.
func (st *Storage) Unlock(ctx context.Context) (err error) {
	st.Root, err = vault.Unlock(ctx, st.Queries, st.Key)
	if !errors.Is(err, vault.ErrWrongKey) || st.settings.Key != "" {
		return err
	}
	text, _ := os.ReadFile(filepath.Join(st.Dir, NextKeyFile))
	next, parseErr := vault.ParseKey(NextKeyFile, string(text))
	if parseErr != nil {
		return err
	}
	if st.Root, err = vault.Unlock(ctx, st.Queries, next); err != nil {
		return err
	}
	return st.FinishRotation(next)
}

// FinishRotation renames NextKeyFile to KeyFile, and keeps the old key for the backups that need it.
func (st *Storage) FinishRotation(next vault.Key) error {
	if err := st.Key.Save(st.OldKeyFile(st.Key)); err != nil {
		return err
	}
	st.Key = next
	return os.Rename(filepath.Join(st.Dir, NextKeyFile), filepath.Join(st.Dir, KeyFile))
}

// OldKeyFile is where a key is kept after its rotation.
func (st *Storage) OldKeyFile(key vault.Key) string { return filepath.Join(st.Dir, "key."+key.Name()) }
