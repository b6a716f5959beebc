package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"openbot/db"
	"openbot/gateway/base/fault"
)

// Event is a recorded row.
type Event struct {
	db.AuditEvent
	// Payload is nil if the row had none, or if it was erased.
	Payload json.RawMessage
	// Follows are the rows that name this one as their decision, oldest first.
	Follows []Event
	// Position is the row's place in the Merkle log, from 1. Only Feed sets it.
	Position int64

	common commonFields
	salt   []byte
}

// commonFields are the payload's fields that every reader needs.
type commonFields struct {
	Says, Cause, AllowHost, Failure, Reason, Change string
	Decision                                        struct{ CarriedOut bool }
}

// Erased reports whether retention or erasure has removed the row's content.
func (e Event) Erased() bool { return e.Payload == nil && len(e.ContentHash) > 0 }

// AllowHost returns the host that an administrator could allow to lift an address guard's refusal.
func (e Event) AllowHost() string { return e.common.AllowHost }

// Why returns the reason that the row gives for a failure, a refusal beneath the policy or a request.
func (e Event) Why() string {
	if ending := e.ending(); ending != nil && ending.Why() != "" {
		return ending.Why()
	}
	return cmp.Or(e.common.Failure, e.common.Reason)
}

// Says returns the row as one readable line.
func (e Event) Says() string {
	if e.common.Says != "" {
		return e.common.Says
	}
	name := cmp.Or(e.common.Change, e.Tool, string(e.EventType), "event")
	words := strings.NewReplacer(".", " ", "_", " ").Replace(name)
	if first := words[0]; 'a' <= first && first <= 'z' {
		words = string(first-'a'+'A') + words[1:]
	}
	if e.Host != "" {
		return words + " on " + e.Host
	}
	if e.TargetID != "" && e.Tool == "" {
		return words + ": " + e.TargetID
	}
	return words
}

// Followed returns the last row of this type that follows the decision, or nil.
func (e Event) Followed(eventType Type) *Event {
	for i := range slices.Backward(e.Follows) {
		if e.Follows[i].EventType == eventType {
			return &e.Follows[i]
		}
	}
	return nil
}

// MarshalJSON gives the row as the API, the feed and the JSON Lines export show it.
func (e Event) MarshalJSON() ([]byte, error) {
	payload := e.Payload
	outcome := e.Outcome()
	if payload == nil {
		payload = json.RawMessage("{}")
	}
	if e.Position != 0 {
		outcome = "" // In the feed an outcome is a row of its own, which may not exist yet.
	}
	return db.JSON(struct {
		ID            int64           `json:"id,string"`
		Position      int64           `json:"position,omitempty"`
		CreatedAt     time.Time       `json:"createdAt"`
		EventType     string          `json:"eventType"`
		Actor         string          `json:"actorUserId,omitempty"`
		Coworker      string          `json:"bot,omitempty"`
		Thread        string          `json:"thread,omitempty"`
		Turn          string          `json:"run,omitempty"`
		InitiatorKind string          `json:"initiatorKind,omitempty"`
		InitiatorID   string          `json:"initiatorId,omitempty"`
		TargetType    string          `json:"targetType"`
		TargetID      string          `json:"targetId,omitempty"`
		Tool          string          `json:"tool,omitempty"`
		Verdict       string          `json:"verdict,omitempty"`
		Rule          string          `json:"rule,omitempty"`
		Host          string          `json:"host,omitempty"`
		Decision      int64           `json:"decisionId,string,omitempty"`
		Outcome       string          `json:"outcome,omitempty"`
		Erased        bool            `json:"erased,omitempty"`
		Payload       json.RawMessage `json:"payload"`
	}{
		e.ID, e.Position, e.CreatedAt.UTC(), string(e.EventType), e.ActorID,
		e.CoworkerID, e.ThreadID, e.TurnID, e.InitiatorKind, e.InitiatorID,
		e.TargetType, e.TargetID, e.Tool, e.Verdict, e.Rule, e.Host, e.DecisionID, outcome, e.Erased(), payload,
	})
}

// Get returns one row, with those that follow it.
func (l *Log) Get(ctx context.Context, id int64) (Event, error) {
	events, err := l.withFollows(ctx, []int64{id})
	if err != nil {
		return Event{}, err
	}
	if len(events) == 0 {
		return Event{}, fault.New(fault.NotFound, "The audit log has no such row.")
	}
	return events[0], nil
}

// events returns those of the rows that exist, in the order given.
func (l *Log) events(ctx context.Context, ids []int64) ([]Event, error) {
	rows, err := rowsByID(ctx, l.store.Queries, ids)
	events := make([]Event, 0, len(rows))
	for _, id := range ids {
		if row := rows[id]; row != nil {
			e := Event{AuditEvent: row.AuditEvent, Payload: row.Payload, salt: row.Salt}
			_ = json.Unmarshal(e.Payload, &e.common) // A payload need not have these keys, nor these types.
			events = append(events, e)
		}
	}
	return events, err
}

func rowsByID(ctx context.Context, q *db.Queries, ids []int64) (map[int64]*db.AuditRowsRow, error) {
	rows, err := q.AuditRows(ctx, ids)
	byID := make(map[int64]*db.AuditRowsRow, len(rows))
	for i := range rows {
		byID[rows[i].AuditEvent.ID] = &rows[i]
	}
	return byID, err
}

func (l *Log) withFollows(ctx context.Context, ids []int64) ([]Event, error) {
	events, err := l.events(ctx, ids)
	if err != nil {
		return nil, err
	}
	following, err := l.store.AuditFollowing(ctx, ids)
	if err != nil {
		return nil, err
	}
	follows, err := l.events(ctx, following)
	byDecision := map[int64][]Event{}
	for _, e := range follows {
		byDecision[e.DecisionID] = append(byDecision[e.DecisionID], e)
	}
	for i := range events {
		events[i].Follows = byDecision[events[i].ID]
	}
	return events, err
}

// Feed returns up to limit sealed rows after a position in the Merkle log, and the position to go on from.
// A row gets its position after its commit, so a reader never skips one that committed late.
func (l *Log) Feed(ctx context.Context, after int64, limit int) ([]Event, int64, error) {
	seals, err := l.store.AuditSealsAfter(ctx, db.AuditSealsAfterParams{Position: after, Span: int64(limit)})
	if err != nil {
		return nil, after, err
	}
	var ids []int64
	positions := map[int64]int64{}
	for _, seal := range seals {
		for i, id := range seal.EventIds {
			if position := seal.Size - int64(len(seal.EventIds)-1-i); position > after && len(ids) < limit {
				ids = append(ids, id)
				positions[id] = position
				after = position
			}
		}
	}
	events, err := l.events(ctx, ids)
	for i := range events {
		events[i].Position = positions[events[i].ID]
	}
	return events, after, err
}
