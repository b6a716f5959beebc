// Package backup copies a whole deployment to one ZIP file, and back into an empty one. The file has
// a manifest, each table in COPY's text format as of one moment, and a tar stream of each
// workspace and profile. It holds no SQL, and no name in it is ever used as a path or a statement.
package backup

import (
	"archive/zip"
	"compress/flate"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5"

	"openbot/computers"
	"openbot/db"
	"openbot/gateway/vault"
)

const (
	format       = "openbot-backup-1"
	manifestName = "manifest.json"
	// The text of times and numbers must not depend on either database's settings.
	portableFormats = "SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; " +
		"SET LOCAL extra_float_digits = 3; SET LOCAL client_encoding = UTF8"
)

// Manifest says what a backup holds.
type Manifest struct {
	Format     string    `json:"format"`
	MadeAt     time.Time `json:"madeAt"`
	Schema     int64     `json:"schema"`
	Deployment string    `json:"deployment"`
	Driver     string    `json:"driver"`
	KeyName    string    `json:"keyName"`
	// Key is the encryption key in base64, if it was asked for.
	Key     string           `json:"key,omitempty"`
	Tables  []db.Table       `json:"tables"`
	Folders []computers.Spec `json:"folders"`
}

// Source is a deployment to copy.
type Source struct {
	Store   *db.Store
	Driver  computers.Driver
	Key     vault.Key
	WithKey bool
}

// Write streams a backup. The deployment may be running.
func Write(ctx context.Context, to io.Writer, from Source) (m Manifest, err error) {
	out := zip.NewWriter(to)
	out.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.BestSpeed)
	})
	m = Manifest{Format: format, MadeAt: time.Now().UTC().Truncate(time.Second), KeyName: from.Key.Name()}
	if from.WithKey {
		m.Key = from.Key.Text()
	}
	if err := from.Store.Snapshot(ctx, func(tx pgx.Tx) error { return m.writeTables(ctx, out, tx) }); err != nil {
		return m, err
	}
	stored, err := from.Driver.List(ctx)
	if err != nil {
		return m, err
	}
	for _, s := range stored {
		folder := computers.Spec{Key: s.Key, Part: s.Part}
		err := Add(out, folderEntry(folder), func(w io.Writer) error { return from.Driver.Pack(ctx, s.Key, s.Part, w) })
		if err != nil {
			return m, fmt.Errorf("the %s: %w", describe(folder), err)
		}
		m.Folders = append(m.Folders, folder)
	}
	if err := Add(out, manifestName, func(w io.Writer) error { return json.NewEncoder(w).Encode(m) }); err != nil {
		return m, err
	}
	return m, out.Close()
}

func (m *Manifest) writeTables(ctx context.Context, out *zip.Writer, tx pgx.Tx) error {
	q := db.New(tx)
	deployment, err := q.DeploymentGet(ctx)
	if err != nil {
		return err
	}
	m.Deployment = deployment.ID
	m.Driver = deployment.Driver
	if m.Schema, err = q.Schema(ctx); err != nil {
		return err
	}
	if m.Tables, err = q.Tables(ctx); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, portableFormats)
	for i := 0; i < len(m.Tables) && err == nil; i++ {
		err = Add(out, tableEntry(m.Tables[i]), func(w io.Writer) error {
			_, err := tx.Conn().PgConn().CopyTo(ctx, w, copyOf(m.Tables[i])+" TO STDOUT")
			return err
		})
	}
	return err
}

// Add writes a compressed entry that only its owner may read once it is extracted.
func Add(out *zip.Writer, name string, fill func(io.Writer) error) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()}
	header.SetMode(0o600)
	entry, err := out.CreateHeader(header)
	if err != nil {
		return err
	}
	return fill(entry)
}

func copyOf(t db.Table) string {
	return "COPY " + db.Quote(t.Name) + " (" + db.Quote(t.Columns...) + ")"
}

func tableEntry(t db.Table) string { return "database/" + t.Name + ".tsv" }

func folderEntry(s computers.Spec) string {
	return "computers/" + s.Key.ID() + "/" + s.Part.Folder() + ".tar"
}

func describe(s computers.Spec) string {
	return fmt.Sprintf("%s of the coworker %q (%s)", s.Part.Folder(), s.Key.Coworker, s.Key.ID())
}
