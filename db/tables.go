package db

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Table is one of the product's tables, as the catalog describes it.
type Table struct {
	Name string `json:"name"`
	// Columns leaves out those that are computed.
	Columns []string `json:"columns"`
	// Binary are the columns of type bytea, and Counters those that a sequence fills.
	Binary   []string `json:"-"`
	Counters []string `json:"-"`
	// Needs are the other tables to which its foreign keys lead.
	Needs []string `json:"-"`
}

// The migrator's table and the replicas' hold nothing of the deployment's own, and make themselves.
// Nor do the river_ tables, which an upgraded database may have and nothing reads.
const tablesQuery = `
SELECT c.relname::text,
    array_agg(a.attname::text ORDER BY a.attnum),
    array_agg(a.attname::text) FILTER (WHERE a.atttypid IN ('bytea'::regtype, 'bytea[]'::regtype)),
    array_agg(a.attname::text) FILTER (WHERE pg_get_serial_sequence(c.oid::regclass::text, a.attname) IS NOT NULL),
    ARRAY(SELECT r.relname::text FROM pg_constraint k JOIN pg_class r ON r.oid = k.confrelid
        WHERE k.conrelid = c.oid AND r.oid <> c.oid)
FROM pg_class c
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = ''
WHERE c.relkind = 'r' AND c.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
    AND c.relname !~ '^(goose_|river_|replica)'
    AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')
GROUP BY c.oid, c.relname ORDER BY c.relname`

// Tables lists every table, each after those that it needs.
func (q *Queries) Tables(ctx context.Context) (ordered []Table, err error) {
	rows, _ := q.db.Query(ctx, tablesQuery)
	left, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Table])
	for len(left) > 0 {
		next := slices.IndexFunc(left, func(t Table) bool {
			return !slices.ContainsFunc(left, func(other Table) bool { return slices.Contains(t.Needs, other.Name) })
		})
		if next < 0 {
			return nil, fmt.Errorf("the foreign keys of %s and others form a circle", left[0].Name)
		}
		ordered = append(ordered, left[next])
		left = slices.Delete(left, next, next+1)
	}
	return ordered, err
}

const checksQuery = `
SELECT format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid) FROM pg_index
WHERE indrelid = ANY($1::text[]::regclass[]) AND NOT indisunique AND NOT indisexclusion
UNION ALL
SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
    format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
FROM pg_constraint WHERE conrelid = ANY($1::text[]::regclass[]) AND contype = 'f'`

// InBulk runs fill while the tables lack their foreign keys and plain indexes. These are far quicker
// to make at once than to keep up row by row. It must be called in a transaction.
func (q *Queries) InBulk(ctx context.Context, tables []string, fill func() error) error {
	var drop, create, drops, creates string
	rows, _ := q.db.Query(ctx, checksQuery, tables)
	_, err := pgx.ForEachRow(rows, []any{&drop, &create}, func() error {
		drops += drop + ";"
		creates += create + ";"
		return nil
	})
	if err != nil {
		return err
	}
	if err := q.Define(ctx, drops); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	return q.Define(ctx, creates)
}

// Quote makes a list of identifiers that is safe in a statement.
func Quote(names ...string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = pgx.Identifier{name}.Sanitize()
	}
	return strings.Join(quoted, ", ")
}

// Snapshot runs f in a transaction that only reads, and sees the database as of one moment.
func (s *Store) Snapshot(ctx context.Context, f func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, s.Pool, pgx.TxOptions{
		IsoLevel:   pgx.RepeatableRead,
		AccessMode: pgx.ReadOnly,
	}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, Unhurried); err != nil {
			return err
		}
		return f(tx)
	})
}

// Unhurried lifts the database's time limits for a transaction that is as long as the data is large.
const Unhurried = "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0"

// Schema returns the number of the last migration that the database has had.
func (q *Queries) Schema(ctx context.Context) (version int64, err error) {
	err = q.db.QueryRow(ctx, "SELECT max(version_id) FROM goose_db_version").Scan(&version)
	return version, err
}

// Define runs statements that change the schema at run time, for what depends on an optional extension.
func (q *Queries) Define(ctx context.Context, statements string) error {
	_, err := q.db.Exec(ctx, statements)
	return err
}
