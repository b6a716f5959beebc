package vault

import (
	"context"
	"crypto/cipher"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"openbot/db"
	"openbot/gateway/audit"
)

// sealedColumn holds sealed values. purpose is the SQL for what a row's value was sealed for.
type sealedColumn struct{ table, column, purpose string }

var sealedColumns = []sealedColumn{
	{"vault_proof", "sealed", "'" + rootPurpose + "'"},
	{"credential_secrets", "sealed", "'credential ' || credential_id"},
	{"logins", "username", "'login ' || credential_id"},
	{"approvals", "sealed", "'approval ' || id"},
	{"approvals", "picture", "'approval picture ' || id"},
	{"inbox_webhooks", "sealed", "'webhook ' || person_id"},
	{"push_devices", "sealed", "'push device ' || id"},
	{"chat_events", "sealed", "'chat event ' || id"},
	{"chat_outbox", "sealed", "'chat message ' || key"},
	{"mcp_result_parts", "sealed", "'result ' || id"},
	{"idempotency_keys", "request", "'idempotent request ' || id"},
	{"idempotency_keys", "answer", "'idempotent answer ' || id"},
	{"routines", "sealed", "'routine ' || id"},
}

// Rotation counts the values that got the new key, and those that the old one could not open.
type Rotation struct{ Resealed, Damaged int }

// Rekey seals every stored value anew under another key, in one commit with its audit row.
// It refuses while a server is connected, since that would go on sealing with the old key.
func Rekey(ctx context.Context, store *db.Store, auditLog *audit.Log, from, to Key) (done Rotation, err error) {
	if from == to {
		return done, errors.New("the new key is the one in use")
	}
	err = pgx.BeginFunc(ctx, store.Pool, func(tx pgx.Tx) error {
		// The root's row stays locked, so a server that starts from now on waits, and then finds its key wrong.
		q := store.WithTx(tx)
		if _, err := Unlock(ctx, q, from); err != nil {
			return err
		}
		if serving, err := q.Served(ctx); err != nil {
			return err
		} else if serving {
			return errors.New("a server is using this database: stop every one, rotate the key, and start them again")
		}
		if _, err := tx.Exec(ctx, db.Unhurried); err != nil {
			return err
		}
		for _, c := range sealedColumns {
			if err := c.reseal(ctx, tx, from.cipher(), to.cipher(), &done); err != nil {
				return fmt.Errorf("%s.%s: %w", c.table, c.column, err)
			}
		}
		return auditLog.RecordIn(ctx, q, audit.Entry{Type: audit.KeyRotated, TargetType: "key", TargetID: to.Name(),
			Payload: audit.Payload{
				Says: "Rotated the encryption key", From: from.Name(),
				Resealed: new(done.Resealed), Damaged: new(done.Damaged),
			}})
	})
	return done, err
}

func (c sealedColumn) reseal(ctx context.Context, tx pgx.Tx, from, to cipher.AEAD, done *Rotation) error {
	_, err := tx.Exec(ctx, fmt.Sprintf(`LOCK %[1]s IN EXCLUSIVE MODE;
		DECLARE stored CURSOR FOR SELECT ctid::text, %[3]s, %[2]s FROM %[1]s WHERE length(%[2]s) > 0`,
		c.table, c.column, c.purpose))
	for more := true; more && err == nil; {
		var place, purpose string
		var sealed []byte
		var updates pgx.Batch
		more = false
		rows, _ := tx.Query(ctx, "FETCH 100 FROM stored", pgx.QueryExecModeSimpleProtocol)
		_, err = pgx.ForEachRow(rows, []any{&place, &purpose, &sealed}, func() error {
			more = true
			if plain, damage := from.Open(nil, nil, sealed, []byte(purpose)); damage != nil {
				done.Damaged++
			} else {
				done.Resealed++
				update := fmt.Sprintf("UPDATE %s SET %s = $1 WHERE ctid = $2::text::tid", c.table, c.column)
				updates.Queue(update, to.Seal(nil, nil, plain, []byte(purpose)), place)
			}
			return nil
		})
		if err == nil {
			err = tx.SendBatch(ctx, &updates).Close()
		}
	}
	if err == nil {
		_, err = tx.Exec(ctx, "CLOSE stored")
	}
	return err
}
