package audit

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"openbot/db"
)

const saltSize = 16

// row is an entry on its way to the database.
type row struct {
	db.AuditEvent
	salt, payload, picture []byte
	tallies                []string

	// isFlush marks the place of a Flush in the queue. Such a row is not written.
	isFlush bool
	caller  context.Context
	done    chan struct{}
	err     error
}

func (l *Log) newRow(e Entry) *row {
	r := &row{AuditEvent: db.AuditEvent{
		EventType: Type(indexable(string(e.Type))), ActorID: indexable(e.Actor),
		CoworkerID: indexable(e.Coworker), ThreadID: indexable(e.Thread), TurnID: indexable(e.Turn),
		InitiatorKind: indexable(e.InitiatorKind), InitiatorID: indexable(e.InitiatorID),
		TargetType: indexable(e.TargetType), TargetID: indexable(e.TargetID),
		Tool: indexable(string(e.Tool)), Verdict: indexable(e.Verdict),
		Rule: clip(e.Rule, maxText), Host: indexable(e.Host),
		DecisionID: e.Decision, Once: indexable(e.Once),
		Folded:      e.Decision != 0 && Folds(e.Type),
		ContentHash: []byte{},
	}}
	for _, name := range e.Tallies {
		name = indexable(name)
		if !slices.Contains(r.tallies, name) {
			r.tallies = append(r.tallies, name)
		}
	}
	if !e.Payload.isEmpty() {
		r.salt = make([]byte, saltSize)
		r.payload = encodePayload(&e.Payload)
		rand.Read(r.salt)
		r.ContentHash = contentHash(r.salt, r.payload)
	}
	l.stamp(r)
	return r
}

// stamp gives the row the next free microsecond as its id, and authenticates it.
func (l *Log) stamp(r *row) {
	for {
		last := l.lastID.Load()
		r.ID = max(last+1, l.now().UnixMicro())
		if l.lastID.CompareAndSwap(last, r.ID) {
			break
		}
	}
	r.CreatedAt = time.UnixMicro(r.ID)
	r.Mac = l.keys.mac(leafHash(&r.AuditEvent))
}

func contentHash(salt, payload []byte) []byte {
	hash := sha256.New()
	hash.Write(salt)
	hash.Write(payload)
	return hash.Sum(nil)
}

func leafHash(e *db.AuditEvent) tlog.Hash {
	return tlog.RecordHash(appendLeaf(make([]byte, 0, 768), e))
}

// appendLeaf writes the permanent part as the JSON that is hashed into the tree.
// These bytes can never change, so they do not depend on a library's choice of escapes.
func appendLeaf(b []byte, e *db.AuditEvent) []byte {
	b = strconv.AppendInt(append(b, `{"id":`...), e.ID, 10)
	b = e.CreatedAt.UTC().AppendFormat(append(b, `,"createdAt":"`...), time.RFC3339Nano)
	b = append(b, '"')
	for _, field := range [...][2]string{
		{"eventType", string(e.EventType)}, {"actorUserId", e.ActorID},
		{"bot", e.CoworkerID}, {"thread", e.ThreadID}, {"run", e.TurnID},
		{"initiatorKind", e.InitiatorKind}, {"initiatorId", e.InitiatorID},
		{"targetType", e.TargetType}, {"targetId", e.TargetID},
		{"tool", e.Tool}, {"verdict", e.Verdict}, {"rule", e.Rule}, {"host", e.Host}, {"once", e.Once},
	} {
		if field[1] != "" {
			b = append(append(append(b, `,"`...), field[0]...), `":`...)
			b = appendQuoted(b, field[1])
		}
	}
	if e.DecisionID != 0 {
		b = strconv.AppendInt(append(b, `,"decision":`...), e.DecisionID, 10)
	}
	if e.Folded {
		b = append(b, `,"folded":true`...)
	}
	if len(e.ContentHash) > 0 {
		b = append(hex.AppendEncode(append(b, `,"contentHash":"`...), e.ContentHash), '"')
	}
	return append(b, '}')
}

func appendQuoted(b []byte, text string) []byte {
	b = append(b, '"')
	for _, c := range []byte(text) {
		switch {
		case c == '"' || c == '\\':
			b = append(b, '\\', c)
		case c < ' ':
			b = fmt.Appendf(b, `\u%04x`, c)
		default:
			b = append(b, c)
		}
	}
	return append(b, '"')
}
