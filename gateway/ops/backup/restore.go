package backup

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"openbot/computers"
	"openbot/db"
	"openbot/gateway/vault"
)

const maxManifest = 64 << 20

const restoredStopReason = "The server was restored from a backup made during this turn. Whatever it shows, " +
	"it may have done more since."

// ErrOccupied says that a restore would overwrite a deployment.
var ErrOccupied = errors.New("this database already holds a deployment, and a restore never overwrites one: " +
	"move the data folder aside, or name a new OPENBOT_DATA_DIR or an empty database")

// Archive is a backup that has been read through once, and found whole.
type Archive struct {
	Manifest
	entries *zip.Reader
}

// Open checks every entry of a backup against its checksum.
func Open(ctx context.Context, file io.ReaderAt, size int64) (a *Archive, err error) {
	a = &Archive{}
	if a.entries, err = zip.NewReader(file, size); err == nil {
		err = a.check(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("this is not a whole backup of openbot's: %w", err)
	}
	return a, nil
}

func (a *Archive) check(ctx context.Context) error {
	err := a.read(manifestName, func(r io.Reader) error {
		return json.NewDecoder(io.LimitReader(r, maxManifest)).Decode(&a.Manifest)
	})
	switch {
	case err != nil:
		return err
	case a.Format != format:
		return fmt.Errorf("its format is %.40q, and this openbot reads %s", a.Format, format)
	case uuid.Validate(a.Deployment) != nil || a.Schema < 1:
		return errors.New("its manifest names no deployment")
	}
	names := []string{manifestName}
	for _, table := range a.Tables {
		names = append(names, tableEntry(table))
	}
	for _, folder := range a.Folders {
		if folder.Part.Folder() == "" {
			return fmt.Errorf("a computer has no part %.40q", folder.Part)
		}
		names = append(names, folderEntry(folder))
	}
	for i := 0; i < len(names) && err == nil; i++ {
		err = a.read(names[i], func(r io.Reader) error {
			_, err := io.Copy(io.Discard, r)
			return errors.Join(err, ctx.Err())
		})
	}
	return err
}

func (a *Archive) read(name string, use func(io.Reader) error) error {
	entry, err := a.entries.Open(name)
	if err == nil {
		defer entry.Close()
		err = use(entry)
	}
	if err != nil {
		return fmt.Errorf("%.100q: %w", name, err)
	}
	return nil
}

// Target is where a backup is restored. Its store must be at the backup's schema.
type Target struct {
	Store      *db.Store
	Key        vault.Key
	Driver     computers.Driver
	DriverName string
	// Overwrite allows the workspaces and profiles that the driver already has to be replaced.
	Overwrite bool
	// Makers make the tables that no migration does, by name, once the others are filled.
	Makers map[string]func(context.Context, *db.Queries) error
}

// Restore fills an empty deployment. The database commits last, so one that fails can be run again.
func (a *Archive) Restore(ctx context.Context, to Target) error {
	return pgx.BeginFunc(ctx, to.Store.Pool, func(tx pgx.Tx) error {
		q := db.New(tx)
		var occupied bool
		_, err := tx.Exec(ctx, db.Unhurried+"; "+portableFormats+"; LOCK deployment, vault_proof")
		if err == nil {
			const anyRows = "SELECT EXISTS (SELECT FROM deployment) OR EXISTS (SELECT FROM audit_events)"
			err = tx.QueryRow(ctx, anyRows).Scan(&occupied)
		}
		if err != nil {
			return err
		} else if occupied {
			return ErrOccupied
		}
		if schema, err := q.Schema(ctx); err != nil {
			return err
		} else if schema != a.Schema {
			return fmt.Errorf("the backup has schema %d, and this database %d: restore into a new one, "+
				"with an openbot as new as the backup", a.Schema, schema)
		}
		if err := a.checkFolders(ctx, to); err != nil {
			return err
		}
		if err := a.loadTables(ctx, tx, to); err != nil {
			return err
		}
		if _, err := vault.Unlock(ctx, q, to.Key); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, "UPDATE deployment SET id = $1, driver = $2", a.Deployment,
			to.DriverName); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, "UPDATE runs SET stop_reason = $1 WHERE ended_at IS NULL",
			restoredStopReason); err != nil {
			return err
		}
		return a.loadFolders(ctx, to)
	})
}

func (a *Archive) checkFolders(ctx context.Context, to Target) error {
	stored, err := to.Driver.List(ctx)
	if len(stored) > 0 && !to.Overwrite {
		return fmt.Errorf("%d workspaces and profiles are here already: "+
			"add --overwrite-computers to replace them with the backup's", len(stored))
	}
	return err
}

func (a *Archive) loadFolders(ctx context.Context, to Target) error {
	for _, folder := range a.Folders {
		err := to.Driver.Wipe(ctx, folder.Key, folder.Part)
		if err == nil {
			err = a.read(folderEntry(folder), func(r io.Reader) error {
				return to.Driver.Unpack(ctx, folder.Key, folder.Part, r)
			})
		}
		if err != nil {
			return fmt.Errorf("the %s: %w", describe(folder), err)
		}
	}
	return nil
}

func (a *Archive) loadTables(ctx context.Context, tx pgx.Tx, to Target) error {
	tables, err := db.New(tx).Tables(ctx)
	if err != nil {
		return err
	}
	// Triggers would refuse to drop the rows that migrations add, and would number the items anew.
	var names []string
	before := ""
	after := "SET CONSTRAINTS ALL IMMEDIATE;"
	for _, t := range tables {
		names = append(names, t.Name)
		before += "ALTER TABLE " + db.Quote(t.Name) + " DISABLE TRIGGER USER;"
		after += "ALTER TABLE " + db.Quote(t.Name) + " ENABLE TRIGGER USER;"
		for _, column := range t.Counters {
			after += fmt.Sprintf("SELECT setval(pg_get_serial_sequence('%s', '%s'), max(%s)) FROM %[1]s;",
				db.Quote(t.Name), column, db.Quote(column))
		}
	}
	if _, err := tx.Exec(ctx, before+"TRUNCATE "+db.Quote(names...)); err != nil {
		return err
	}
	left := slices.Clone(a.Tables)
	err = db.New(tx).InBulk(ctx, names, func() error {
		for _, t := range tables {
			i := slices.IndexFunc(left, func(saved db.Table) bool { return saved.Name == t.Name })
			if i < 0 {
				return fmt.Errorf("the backup lacks the table %s", t.Name)
			}
			if err := a.load(ctx, tx, left[i]); err != nil {
				return err
			}
			left = slices.Delete(left, i, i+1)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, t := range left {
		maker := to.Makers[t.Name]
		if maker == nil {
			return fmt.Errorf("the backup has a table %.70q, which is not openbot's", t.Name)
		}
		if err := maker(ctx, db.New(tx)); err != nil {
			return err
		}
		if err := a.load(ctx, tx, t); err != nil {
			return err
		}
	}
	_, err = tx.Exec(ctx, after+"ANALYZE "+db.Quote(names...))
	return err
}

func (a *Archive) load(ctx context.Context, tx pgx.Tx, t db.Table) error {
	return a.read(tableEntry(t), func(r io.Reader) error {
		_, err := tx.Conn().PgConn().CopyFrom(ctx, r, copyOf(t)+" FROM STDIN")
		return err
	})
}
