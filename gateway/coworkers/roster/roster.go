// Package roster keeps the coworkers: which of them a person may use, those from the tenant package and the
// demo, those that people make, and which endpoints are trusted with whose work.
package roster

import (
	"context"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/search"
)

const maxID = 64

// Roster is the deployment's coworkers.
type Roster struct {
	store *db.Store
	audit *audit.Log
}

// New returns the roster kept in store.
func New(store *db.Store, auditLog *audit.Log) *Roster { return &Roster{store: store, audit: auditLog} }

// List returns the coworkers that the person may use: the demo's first, then the oldest.
func (r *Roster) List(ctx context.Context, person string) ([]db.Coworker, error) {
	return r.store.CoworkerList(ctx, person)
}

// ListByID returns those of the coworkers with the ids that the person may use.
func (r *Roster) ListByID(ctx context.Context, person string, ids ...string) ([]db.Coworker, error) {
	return r.store.CoworkerListAmong(ctx, db.CoworkerListAmongParams{PersonID: person, Ids: ids})
}

// ListForPicker is List, but an administrator gets only those of other people's private coworkers that they have used.
func (r *Roster) ListForPicker(ctx context.Context, person string) ([]db.Coworker, error) {
	return r.store.CoworkerListUsual(ctx, person)
}

// Filter picks a part of the coworkers that a person may use.
type Filter struct {
	// Query is a part of the name or title.
	Query string
	// Hidden lists only the hidden ones. Everybody adds other people's private ones, for an administrator.
	Hidden, Everybody bool
	Offset, Limit     int32
}

// ListFiltered returns the coworkers on a person's lists: the demo's, the package's, their own, then other people's.
func (r *Roster) ListFiltered(ctx context.Context, person string, which Filter) ([]Trust, error) {
	coworkers, err := r.store.CoworkerListForPerson(ctx, db.CoworkerListForPersonParams{
		PersonID: person, Patterns: search.Parse(which.Query).Patterns(), Hidden: which.Hidden,
		Everybody: which.Everybody, Skip: which.Offset, Most: which.Limit,
	})
	if err != nil {
		return nil, err
	}
	return r.Trusts(ctx, person, coworkers...)
}

// Get returns a coworker that the person may use. Missing and forbidden are both NotFound.
func (r *Roster) Get(ctx context.Context, person, id string) (db.Coworker, error) {
	coworker, err := r.store.CoworkerGetFor(ctx, db.CoworkerGetForParams{ID: db.Text(id, maxID), PersonID: person})
	return coworker, missing(err, id)
}

// Computer is the kind of computer that a coworker gets.
type Computer struct {
	// FullBrowser runs Chromium on a virtual display, for sites that turn headless browsers away.
	FullBrowser bool
	// Shared gives everyone who uses the coworker the same computer, logins included.
	Shared bool
}

// SetComputer changes a coworker's computer and records it. Only an administrator may.
func (r *Roster) SetComputer(ctx context.Context, admin, id string, to Computer) (coworker db.Coworker, err error) {
	err = r.store.Tx(ctx, func(q *db.Queries) error {
		coworker, err = q.CoworkerSetComputer(ctx, db.CoworkerSetComputerParams{
			ID: db.Text(id, maxID), PersonID: admin, FullBrowser: to.FullBrowser, SharedComputer: to.Shared,
		})
		if err != nil {
			return missing(err, id)
		}
		return r.record(ctx, q, audit.CoworkerUpdated, db.Person{ID: admin}, coworker, audit.Payload{
			FullBrowser: new(to.FullBrowser), SharedComputer: new(to.Shared),
		})
	})
	return coworker, err
}

func missing(err error, id string) error {
	if db.Missing(err) {
		return fault.New(fault.NotFound, "There is no coworker %.80q.", id)
	}
	return err
}
