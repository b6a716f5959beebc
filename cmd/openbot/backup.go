package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"openbot/cmd/openbot/internal/config"
	"openbot/cmd/openbot/internal/storage"
	"openbot/computers"
	"openbot/gateway/audit"
	"openbot/gateway/ops/backup"
)

type backupCommand struct {
	Of      config.Deployment `embed:""`
	File    string            `arg:"" help:"A new file to write, or - for standard output."`
	WithKey bool              `help:"Include the encryption key, so that whoever has the file can read every secret."`
}

func (c *backupCommand) Run(ctx context.Context) error {
	return withComputers(ctx, c.Of, func(d deployment, driver computers.Driver) error {
		var made backup.Manifest
		err := writeNew(c.File, func(out io.Writer) error {
			_, err := d.audit.Record(ctx, audit.Entry{
				Type:    audit.BackupStarted,
				Payload: audit.Payload{Says: "Began a backup", WithKey: new(c.WithKey)},
			})
			if err == nil {
				made, err = backup.Write(ctx, out, backup.Source{
					Store:   d.Store,
					Driver:  driver,
					Key:     d.Key,
					WithKey: c.WithKey,
				})
			}
			return err
		})
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Backed up the database with its pictures. Workspaces and profiles: %d.\n",
			len(made.Folders))
		if c.File != "-" && os.Getenv("KUBERNETES_SERVICE_HOST") != "" {
			fmt.Fprintln(os.Stderr, "The file is in a pod, and may go with it: copy it out, "+
				"or use `kubectl exec … -- openbot backup - >FILE`.")
		}
		if c.WithKey {
			fmt.Fprintf(os.Stderr, "The encryption key (%s) is in the backup: "+
				"whoever has the file can read every secret and sign the audit log.\n", made.KeyName)
			return nil
		}
		where := filepath.Join(d.Dir, storage.KeyFile)
		if c.Of.Storage.Key != "" {
			where = "KEY_ENCRYPTION_KEY"
		}
		fmt.Fprintf(os.Stderr, "The encryption key (%s) is not in the backup, and a restore needs it: "+
			"keep a copy of %s elsewhere.\n", made.KeyName, where)
		fmt.Fprintln(os.Stderr, "Conversations, files and the browsers' cookies are not encrypted, so guard the file.")
		return nil
	})
}

// writeNew fills a file that must not exist, since an earlier one may be the only copy of
// what it holds. The file gets its name only when it is whole. With no name, or -, it is stdout.
func writeNew(name string, fill func(io.Writer) error) error {
	buffered := func(file *os.File) error {
		out := bufio.NewWriterSize(file, 256<<10)
		if err := fill(out); err != nil {
			return err
		}
		return out.Flush()
	}
	if name == "" || name == "-" {
		return buffered(os.Stdout)
	}
	if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(err, fmt.Errorf("%s: %w; choose another name", name, fs.ErrExist))
	}
	draft, err := os.CreateTemp(filepath.Dir(name), filepath.Base(name)+".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(buffered(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), name)
}
