package audit

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"strconv"

	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/tlog"

	"openbot/db"
)

// A bundle is lines of tab-separated fields, so that a verifier hashes each row's bytes as they stand.
// docs/audit.md describes them.
const (
	bundleMagic     = "openbot-audit-bundle-1"
	withPictures    = "with-pictures"
	withoutPictures = "without-pictures"
)

// WriteBundle streams the whole sealed log, as of one moment, with all that is needed to verify it.
func (l *Log) WriteBundle(ctx context.Context, w io.Writer, pictures bool) error {
	snapshot := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return pgx.BeginTxFunc(ctx, l.store.Pool, snapshot, func(tx pgx.Tx) error {
		b := bundler{q: db.New(tx), keys: l.keys, out: bufio.NewWriterSize(w, 256<<10), pictures: pictures}
		for _, part := range []func(context.Context) error{b.header, b.seals, b.unsealedRows} {
			if err := part(ctx); err != nil {
				return err
			}
		}
		fmt.Fprintln(b.out, "end")
		return b.out.Flush()
	})
}

// bundler writes to a bufio.Writer, which keeps its first error for every later write.
type bundler struct {
	q        *db.Queries
	keys     keys
	out      *bufio.Writer
	pictures bool
	line     []byte
}

func (b *bundler) header(ctx context.Context) error {
	pictures := withoutPictures
	if b.pictures {
		pictures = withPictures
	}
	fmt.Fprintf(b.out, "%s\t%s\t%s\n", bundleMagic, b.keys.public, pictures)
	notices, err := b.q.AuditRemovals(ctx, db.AuditRemovalsParams{
		Types:   []string{string(ContentExpired), string(PicturesExpired), string(PersonErased)},
		Erasure: PersonErased,
	})
	for i := range notices {
		fmt.Fprintf(b.out, "removal\t%s\n", appendLeaf(nil, &notices[i]))
	}
	return err
}

func (b *bundler) seals(ctx context.Context) error {
	for position := int64(0); ; {
		seals, err := b.q.AuditSealsAfter(ctx, db.AuditSealsAfterParams{Position: position, Span: 1024})
		if err != nil || len(seals) == 0 {
			return err
		}
		var ids []int64
		for _, seal := range seals {
			ids = append(ids, seal.EventIds...)
			position = seal.Size
		}
		rows, err := rowsByID(ctx, b.q, ids)
		if err != nil {
			return err
		}
		for _, seal := range seals {
			b.seal(seal)
			for _, id := range seal.EventIds {
				if row := rows[id]; row != nil {
					if err := b.row(ctx, row); err != nil {
						return err
					}
				}
			}
		}
	}
}

func (b *bundler) seal(seal db.AuditSeal) {
	line := append(b.line[:0], "seal"...)
	for _, field := range [][]byte{[]byte(seal.Checkpoint), seal.Frontier, seal.Leaves} {
		line = base64.StdEncoding.AppendEncode(append(line, '\t'), field)
	}
	line = append(line, '\t')
	for _, id := range seal.EventIds {
		line = append(strconv.AppendInt(line, id, 10), ' ')
	}
	b.line = append(bytes.TrimSuffix(line, []byte(" ")), '\n')
	_, _ = b.out.Write(b.line)
}

func (b *bundler) row(ctx context.Context, row *db.AuditRowsRow) error {
	e := &row.AuditEvent
	line := appendLeaf(append(b.line[:0], "row\t"...), e)
	if !b.keys.authentic(e, tlog.RecordHash(line[len("row\t"):])) {
		fmt.Fprintf(b.out, "forged\t%d\n", e.ID)
	}
	line = append(hex.AppendEncode(append(line, '\t'), row.Salt), '\t')
	// Only a payload that was tampered with holds a separator.
	if payload := row.Payload; bytes.IndexByte(payload, '\n') < 0 && bytes.IndexByte(payload, '\t') < 0 {
		line = append(line, payload...)
	} else {
		line = strconv.AppendQuote(line, string(payload))
	}
	if b.pictures && e.EventType == PictureTaken {
		jpeg, err := b.q.AuditPictureGet(ctx, e.ID)
		if err != nil && !db.Missing(err) {
			return err
		}
		line = base64.StdEncoding.AppendEncode(append(line, '\t'), jpeg)
	}
	b.line = append(line, '\n')
	_, err := b.out.Write(b.line)
	return err
}

// unsealedRows lists the rows that no seal covers, but for genuine ones that wait for the sealer.
func (b *bundler) unsealedRows(ctx context.Context) error {
	rows, err := b.q.AuditOutsideSeals(ctx, 10*maxFindings)
	for _, row := range rows {
		e := &row.AuditEvent
		if !b.keys.authentic(e, leafHash(e)) {
			fmt.Fprintf(b.out, "stray\t%s\n", appendLeaf(nil, e))
		} else if !row.Queued {
			fmt.Fprintf(b.out, "unsealed\t%d\n", e.ID)
		}
	}
	return err
}
