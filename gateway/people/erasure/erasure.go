// Package erasure exports and erases all that is held of one person: their rows in
// every table, their pictures, their part of the audit log, and their computers. One list says
// which rows are a person's, so that the export and the erasure cannot differ.
package erasure

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/jackc/pgx/v5"

	"openbot/computers"
	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/ops/backup"
)

// Service is where a deployment keeps things.
type Service struct {
	Store  *db.Store
	Audit  *audit.Log
	Driver computers.Driver
}

// Export writes a ZIP file: records/<table>.jsonl, pictures/ and computers/<bot>/. Secrets and their hashes are left out.
func (h Service) Export(ctx context.Context, person db.Person, to io.Writer) error {
	_, err := h.Audit.Record(ctx, audit.Entry{Type: audit.PersonExported, TargetType: "person", TargetID: person.ID,
		Payload: audit.Payload{Says: "Exported all that is held of " + person.Email}})
	if err != nil {
		return err
	}
	out := zip.NewWriter(to)
	err = h.Store.Snapshot(ctx, func(tx pgx.Tx) error {
		if err := exportRecords(ctx, tx, person.ID, out); err != nil {
			return err
		}
		return exportPictures(ctx, tx, person.ID, out)
	})
	if err != nil {
		return err
	}
	folders, err := h.folders(ctx, person.ID)
	for i := 0; i < len(folders) && err == nil; i++ {
		key := folders[i].Key
		part := folders[i].Part
		name := fmt.Sprintf("computers/%s-%.8s/%s.tar", key.Coworker, key.ID(), part.Folder())
		err = backup.Add(out, name, func(w io.Writer) error { return h.Driver.Pack(ctx, key, part, w) })
	}
	if err != nil {
		return err
	}
	return out.Close()
}

func exportRecords(ctx context.Context, tx pgx.Tx, person string, out *zip.Writer) error {
	tables, err := db.New(tx).Tables(ctx)
	if err != nil {
		return err
	}
	for _, table := range tables {
		i := slices.IndexFunc(personalTables, func(h personalTable) bool { return h.table == table.Name })
		if i < 0 {
			continue
		}
		readable := slices.DeleteFunc(table.Columns, func(column string) bool { return slices.Contains(table.Binary, column) })
		err := backup.Add(out, "records/"+table.Name+".jsonl", func(w io.Writer) error {
			// A stored JSON value may have line ends of its own, outside its strings.
			rows, _ := tx.Query(ctx, fmt.Sprintf(`SELECT translate(row_to_json(r)::text, E'\r\n', '  ') FROM (SELECT %s FROM %s WHERE %s ORDER BY 1) r`,
				db.Quote(readable...), table.Name, personalTables[i].where), person)
			var line string
			_, err := pgx.ForEachRow(rows, []any{&line}, func() error {
				_, err := fmt.Fprintln(w, line)
				return err
			})
			return err
		})
		if err != nil {
			return fmt.Errorf("%s: %w", table.Name, err)
		}
	}
	return nil
}

func exportPictures(ctx context.Context, tx pgx.Tx, person string, out *zip.Writer) error {
	for _, query := range pictures {
		var name string
		var picture []byte
		rows, _ := tx.Query(ctx, query, person)
		_, err := pgx.ForEachRow(rows, []any{&name, &picture}, func() error {
			return backup.Add(out, "pictures/"+name, func(w io.Writer) error {
				_, err := w.Write(picture)
				return err
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// folders are those of the person's own computers, and of their private coworkers' shared ones.
func (h Service) folders(ctx context.Context, person string) ([]computers.Stored, error) {
	var coworkers []string
	if err := h.Store.Pool.QueryRow(ctx, "SELECT ARRAY"+privateCoworkers, person).Scan(&coworkers); err != nil {
		return nil, err
	}
	stored, err := h.Driver.List(ctx)
	return slices.DeleteFunc(stored, func(s computers.Stored) bool {
		return s.Key.Person != person && (s.Key.Person != "" || !slices.Contains(coworkers, s.Key.Coworker))
	}), err
}

// Erase destroys what is held of somebody who has been removed, since removal is what ends their work
// on every replica. Their address goes last, so that an erasure that was cut off can be run again.
func (h Service) Erase(ctx context.Context, person db.Person) error {
	if person.RemovedAt == nil {
		return fmt.Errorf("%s can still sign in: remove them on the People page first, which ends their work", person.Email)
	}
	if err := h.checkNoOpenTurn(ctx, person); err != nil {
		return err
	}
	folders, err := h.folders(ctx, person.ID)
	for i := 0; i < len(folders) && err == nil; i++ {
		err = h.Driver.Wipe(ctx, folders[i].Key, folders[i].Part)
	}
	if err == nil {
		err = h.Audit.Erase(ctx, person.ID, "")
	}
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, h.Store.Pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, db.Unhurried); err != nil {
			return err
		}
		for _, statement := range eraseStatements() {
			if _, err := tx.Exec(ctx, statement, person.ID); err != nil {
				return fmt.Errorf("%.40s: %w", statement, err)
			}
		}
		return nil
	})
}

// checkNoOpenTurn refuses while a server may still write of the person's turns.
func (h Service) checkNoOpenTurn(ctx context.Context, person db.Person) error {
	served, err := h.Store.Served(ctx)
	if err != nil || !served {
		return err
	}
	var open bool
	err = h.Store.Pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM runs WHERE person_id = $1 AND ended_at IS NULL)", person.ID).Scan(&open)
	if open {
		return fmt.Errorf("a turn of %s is still ending: try again in a moment", person.Email)
	}
	return err
}

func eraseStatements() []string {
	statements := slices.Concat(eraseQuotes, keepSharedSkills)
	for _, h := range personalTables {
		switch h.erase {
		case stays:
		case drop:
			statements = append(statements, "DELETE FROM "+h.table+" WHERE "+h.where)
		default:
			statements = append(statements, "UPDATE "+h.table+" SET "+h.erase+" WHERE "+h.where)
		}
	}
	return append(statements, emptiedChannels)
}
