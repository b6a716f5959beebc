// Package roster knows the Bots: which of them a person may see, how the tenant package and
// the demo bring theirs in, how people make their own, and which endpoints are trusted with whose work.
package roster

import (
	"context"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

const maxID = 64

// Roster is the deployment's Bots.
type Roster struct {
	store *db.Store
	audit *audit.Log
}

// New returns the roster kept in store.
func New(store *db.Store, auditLog *audit.Log) *Roster { return &Roster{store: store, audit: auditLog} }

// List returns the Bots that the person may use: the demo's first, then the oldest.
func (r *Roster) List(ctx context.Context, person string) ([]db.Coworker, error) {
	return r.store.CoworkerList(ctx, person)
}

// ListByID returns those of the Bots with the ids that the person may use.
func (r *Roster) ListByID(ctx context.Context, person string, ids ...string) ([]db.Coworker, error) {
	return r.store.CoworkerListAmong(ctx, db.CoworkerListAmongParams{PersonID: person, Ids: ids})
}

// ListForPicker is List for a choice on a page: of other people's private Bots, an administrator gets only those that they have used.
func (r *Roster) ListForPicker(ctx context.Context, person string) ([]db.Coworker, error) {
	return r.store.CoworkerListUsual(ctx, person)
}

// Filter picks a part of the Bots that a person may use.
type Filter struct {
	// Query is a part of the name or title.
	Query string
	// Hidden lists the hidden ones, in place of the others. Everybody adds other people's private ones, for an administrator.
	Hidden, Everybody bool
	Offset, Limit     int32
}

// ListFiltered returns the Bots on a person's lists: the demo's, the package's, their own, then other people's.
func (r *Roster) ListFiltered(ctx context.Context, person string, which Filter) ([]Trust, error) {
	coworkers, err := r.store.CoworkerListForPerson(ctx, db.CoworkerListForPersonParams{
		PersonID: person, Named: which.Query, Hidden: which.Hidden, Everybody: which.Everybody, Skip: which.Offset, Most: which.Limit,
	})
	if err != nil {
		return nil, err
	}
	return r.Trusts(ctx, person, coworkers...)
}

// Get returns a Bot that the person may use. Missing and forbidden are both NotFound.
func (r *Roster) Get(ctx context.Context, person, id string) (db.Coworker, error) {
	coworker, err := r.store.CoworkerGetFor(ctx, db.CoworkerGetForParams{ID: db.Text(id, maxID), PersonID: person})
	return coworker, missing(err, id)
}

// Computer is the kind of computer that a Bot gets.
type Computer struct {
	// FullBrowser runs Chromium on a virtual display, for sites that turn headless browsers away.
	FullBrowser bool
	// Shared gives everyone who uses the Bot the same computer, logins included.
	Shared bool
}

// SetComputer changes a Bot's computer and records it. Only an administrator may.
func (r *Roster) SetComputer(ctx context.Context, admin, id string, to Computer) (coworker db.Coworker, err error) {
	err = r.store.Tx(ctx, func(q *db.Queries) error {
		coworker, err = q.CoworkerSetComputer(ctx, db.CoworkerSetComputerParams{
			ID: db.Text(id, maxID), PersonID: admin, FullBrowser: to.FullBrowser, SharedComputer: to.Shared,
		})
		if err != nil {
			return missing(err, id)
		}
		return r.record(ctx, q, audit.CoworkerUpdated, db.Person{ID: admin}, coworker, audit.Payload{FullBrowser: new(to.FullBrowser), SharedComputer: new(to.Shared)})
	})
	return coworker, err
}

func missing(err error, id string) error {
	if db.Missing(err) {
		return fault.New(fault.NotFound, "There is no coworker %.80q.", id)
	}
	return err
}
