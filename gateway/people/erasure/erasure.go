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

// Service exports and erases a person's data.
type Service struct {
	Store  *db.Store
	Audit  *audit.Log
	Driver computers.Driver
}

// Export writes a ZIP file: records/<table>.jsonl, pictures/, given/ and computers/<bot>/.
// Secrets and their hashes are left out.
func (s Service) Export(ctx context.Context, person db.Person, to io.Writer) error {
	_, err := s.Audit.Record(ctx, audit.Entry{Type: audit.PersonExported, TargetType: "person", TargetID: person.ID,
		Payload: audit.Payload{Says: "Exported all that is held of " + person.Email}})
	if err != nil {
		return err
	}
	out := zip.NewWriter(to)
	err = s.Store.Snapshot(ctx, func(tx pgx.Tx) error {
		if err := exportRecords(ctx, tx, person.ID, out); err != nil {
			return err
		}
		return exportBinaries(ctx, tx, person.ID, out)
	})
	if err != nil {
		return err
	}
	folders, err := s.folders(ctx, person.ID)
	for i := 0; i < len(folders) && err == nil; i++ {
		key := folders[i].Key
		part := folders[i].Part
		name := fmt.Sprintf("computers/%s-%.8s/%s.tar", key.Coworker, key.ID(), part.Folder())
		err = backup.Add(out, name, func(w io.Writer) error { return s.Driver.Pack(ctx, key, part, w) })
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
		readable := slices.DeleteFunc(table.Columns, func(column string) bool {
			return slices.Contains(table.Binary, column)
		})
		err := backup.Add(out, "records/"+table.Name+".jsonl", func(w io.Writer) error {
			// A stored JSON value may have line ends of its own, outside its strings.
			const query = `SELECT translate(row_to_json(r)::text, E'\r\n', '  ')
				FROM (SELECT %s FROM %s WHERE %s ORDER BY 1) r`
			rows, _ := tx.Query(ctx,
				fmt.Sprintf(query, db.Quote(readable...), table.Name, personalTables[i].where), person)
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

func exportBinaries(ctx context.Context, tx pgx.Tx, person string, out *zip.Writer) error {
	for _, query := range binaries {
		var name string
		var data []byte
		rows, _ := tx.Query(ctx, query, person)
		_, err := pgx.ForEachRow(rows, []any{&name, &data}, func() error {
			return backup.Add(out, name, func(w io.Writer) error {
				_, err := w.Write(data)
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
func (s Service) folders(ctx context.Context, person string) ([]computers.Stored, error) {
	var coworkers []string
	if err := s.Store.Pool.QueryRow(ctx, "SELECT ARRAY"+privateCoworkers, person).Scan(&coworkers); err != nil {
		return nil, err
	}
	stored, err := s.Driver.List(ctx)
	return slices.DeleteFunc(stored, func(s computers.Stored) bool {
		return s.Key.Person != person && (s.Key.Person != "" || !slices.Contains(coworkers, s.Key.Coworker))
	}), err
}

// Erase destroys what is held of somebody who has been removed, since removal is what ends their work
// on every replica. Their address goes last, so that an erasure that was cut off can be run again.
func (s Service) Erase(ctx context.Context, person db.Person) error {
	if person.RemovedAt == nil {
		return fmt.Errorf(
			"%s can still sign in: remove them on the People page first, which ends their work", person.Email)
	}
	if err := s.checkNoOpenTurn(ctx, person); err != nil {
		return err
	}
	folders, err := s.folders(ctx, person.ID)
	for i := 0; i < len(folders) && err == nil; i++ {
		err = s.Driver.Wipe(ctx, folders[i].Key, folders[i].Part)
	}
	if err == nil {
		err = s.Audit.Erase(ctx, person.ID, "")
	}
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, s.Store.Pool, func(tx pgx.Tx) error {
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
func (s Service) checkNoOpenTurn(ctx context.Context, person db.Person) error {
	served, err := s.Store.Served(ctx)
	if err != nil || !served {
		return err
	}
	var open bool
	const query = "SELECT EXISTS (SELECT FROM runs WHERE person_id = $1 AND ended_at IS NULL)"
	err = s.Store.Pool.QueryRow(ctx, query, person.ID).Scan(&open)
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
		if h.table == "checkpoints" {
			statements = append(statements, sweepShared)
		}
	}
	return append(statements, emptiedChannels)
}
