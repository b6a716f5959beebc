// Package memory lets a coworker keep short facts about a person from one channel to the next. A fact belongs
// to one person and one coworker, and carries its thread's seen.* facts into every thread that recalls it.
// Only the person can read, edit and delete their facts.
package memory

import (
	"context"
	"strings"
	"unicode/utf8"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/vault"
)

// The limits.
const (
	MaxLength = 500 // characters in a fact
	MaxFacts  = 200 // for one person and coworker
)

var errNoFact = fault.New(fault.NotFound, "There is no such fact; it may have been forgotten already.")

// Service holds the facts. Its methods are for the person whose id they take.
type Service struct {
	Store *db.Store
	Audit *audit.Log
	Vault *vault.Vault
}

// List returns a person's facts by coworker, the newest first.
func (s Service) List(ctx context.Context, person string) ([]db.MemoryListRow, error) {
	return s.Store.MemoryList(ctx, person)
}

// Edit rewords a fact. What its thread had seen stays with it.
func (s Service) Edit(ctx context.Context, person, id, fact string) error {
	fact, invalid := normalize(s.Vault.For(person).Scrub(fact))
	return s.change(ctx, person, id, audit.MemoryEdited,
		"Edited a remembered fact", func(q *db.Queries) (int64, error) {
			rows, err := q.MemoryEdit(ctx, db.MemoryEditParams{ID: id, PersonID: person, Fact: fact})
			if rows > 0 {
				err = invalid // only the owner learns that the fact exists
			}
			return rows, err
		})
}

// Delete erases a fact.
func (s Service) Delete(ctx context.Context, person, id string) error {
	return s.change(ctx, person, id, audit.MemoryDeleted,
		"Deleted a remembered fact", func(q *db.Queries) (int64, error) {
			return q.MemoryDelete(ctx, db.MemoryDeleteParams{ID: id, PersonID: person})
		})
}

// DeleteAll erases all of a person's facts.
func (s Service) DeleteAll(ctx context.Context, person string) error {
	return s.change(ctx, person, "all", audit.MemoryDeleted,
		"Deleted every remembered fact", func(q *db.Queries) (int64, error) {
			return 1, q.MemoryDeleteAll(ctx, person) // with none, it is done already
		})
}

func (s Service) change(
	ctx context.Context, person, id string, event audit.Type, says string, write func(*db.Queries) (int64, error),
) error {
	return s.Store.Tx(ctx, func(q *db.Queries) error {
		if rows, err := write(q); err != nil {
			return err
		} else if rows == 0 {
			return errNoFact
		}
		return s.Audit.RecordIn(ctx, q, audit.Entry{
			Type: event, Actor: person, TargetType: "memory", TargetID: id, Payload: audit.Payload{Says: says},
		})
	})
}

// normalize makes a fact one line, and checks its length.
func normalize(fact string) (string, error) {
	fact = strings.Join(strings.Fields(fact), " ")
	if length := utf8.RuneCountInString(fact); length == 0 || length > MaxLength {
		return "", fault.New(fault.Invalid, "A fact has 1 to %d characters, and this has %d.", MaxLength, length)
	}
	return db.Text(fact, MaxLength), nil
}
