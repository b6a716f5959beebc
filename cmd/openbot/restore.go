package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"openbot/cmd/openbot/internal/config"
	"openbot/cmd/openbot/internal/storage"
	"openbot/computers"
	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/ops/backup"
	"openbot/gateway/pause"
	"openbot/gateway/tools/knowledge"
	"openbot/gateway/vault"
)

type restoreCommand struct {
	Into      config.Deployment `embed:""`
	File      string            `arg:"" help:"A backup, or - for standard input."`
	Overwrite bool              `name:"overwrite-computers" help:"Replace the workspaces and profiles that are already here."`
}

func (c *restoreCommand) Run(ctx context.Context) error {
	dir, err := c.Into.Storage.Folder()
	if err != nil {
		return err
	}
	file, err := c.open(dir)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	archive, err := backup.Open(ctx, file, size)
	if err != nil {
		return err
	}
	key, err := c.key(archive.Manifest, dir)
	if err != nil {
		return err
	}
	if err := c.load(ctx, archive, key); err != nil {
		return err
	}
	fmt.Printf("Restored the backup of %s, with the encryption key %s. Workspaces and profiles: %d.\n",
		archive.MadeAt.Format(time.RFC3339), key.Name(), len(archive.Folders))
	// Opening the deployment also makes this the site of its computers.
	err = withComputers(ctx, c.Into, func(d deployment, _ computers.Driver) error {
		return recordAndPause(ctx, d.Store, d.audit, archive.MadeAt)
	})
	if err != nil {
		return err
	}
	fmt.Println("All work is paused, so that nothing done since the backup is done twice. Start the server, " +
		"look it over, and run `openbot resume`.")
	return (&auditVerifyCommand{Storage: c.Into.Storage}).Run(ctx)
}

// open returns the backup as a file. Standard input is kept in one with no name, so that it can be checked before it is
// used.
func (c *restoreCommand) open(dir string) (*os.File, error) {
	if c.File != "-" {
		return os.Open(c.File)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, "restore-")
	if err != nil {
		return nil, err
	}
	if err = os.Remove(file.Name()); err == nil {
		_, err = io.Copy(file, os.Stdin)
	}
	return file, err
}

// key is the one that a server would start with here, or else the backup's own.
func (c *restoreCommand) key(m backup.Manifest, dir string) (key vault.Key, err error) {
	file := filepath.Join(dir, storage.KeyFile)
	_, statErr := os.Stat(file)
	switch {
	case c.Into.Storage.Key != "" || statErr == nil:
		key, err = vault.LoadKey(c.Into.Storage.Key, file)
	case m.Key != "" && c.Into.Storage.DatabaseURL != "":
		err = errors.New("DATABASE_URL needs KEY_ENCRYPTION_KEY: " +
			"the backup's is the field \"key\" of its manifest.json, which `unzip -p` prints")
	case m.Key != "":
		if key, err = vault.ParseKey("the backup's key", m.Key); err == nil {
			err = key.Save(file)
		}
	default:
		err = fmt.Errorf("the backup does not hold its encryption key (%.12q): set KEY_ENCRYPTION_KEY to it, "+
			"or copy its file to %s", m.KeyName, file)
	}
	if err == nil && key.Name() != m.KeyName {
		err = fmt.Errorf("the backup needs the encryption key %.12q, but the one here is %q: "+
			"set KEY_ENCRYPTION_KEY to it, or restore into a new OPENBOT_DATA_DIR", m.KeyName, key.Name())
	}
	return key, err
}

func (c *restoreCommand) load(ctx context.Context, archive *backup.Archive, key vault.Key) error {
	st, err := storage.Connect(ctx, c.Into.Storage, storage.Mode{Exclusive: true, Schema: archive.Schema})
	if err != nil {
		return err
	}
	defer st.Close()
	// Before the driver opens or a table is locked, since either would disturb a deployment that is here.
	if _, err := st.DeploymentGet(ctx); err == nil {
		return backup.ErrOccupied
	}
	s := config.Settings{Driver: c.Into.Driver}
	if s.Driver.Name == "auto" {
		s.Driver.Name = archive.Driver
	}
	to := backup.Target{Store: st.Store, Key: key, Overwrite: c.Overwrite,
		Makers: map[string]func(context.Context, *db.Queries) error{"knowledge_vectors": knowledge.MakeVectors}}
	if to.Driver, to.DriverName, err = storage.ChooseDriver(ctx, s, archive.Deployment, st.Dir); err != nil {
		return err
	}
	return archive.Restore(ctx, to)
}

// recordAndPause records the restore, and pauses all work: a routine or an approval that waits in the backup may have
// acted since.
func recordAndPause(ctx context.Context, store *db.Store, auditLog *audit.Log, madeAt time.Time) error {
	says := "Restored the backup of " + madeAt.Format(time.RFC3339)
	entry := audit.Entry{Type: audit.BackupRestored, Payload: audit.Payload{Says: says}}
	if _, err := auditLog.Record(ctx, entry); err != nil {
		return err
	}
	pauses, err := pause.New(ctx, store, auditLog)
	if err != nil {
		return err
	}
	return pauses.Start(ctx, db.LocalAdmin, pause.Scope{}, says+".")
}
