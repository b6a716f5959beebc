// Package directory keeps the people: who may come in, in which role, and what they
// prefer. Every change is recorded in the same commit. Removing somebody ends all that
// they have open, on every replica, keeps what they made, and passes on what others need.
package directory

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/pause"
	"openbot/gateway/vault"
)

// The roles.
const (
	User    = "user"
	Admin   = "admin"
	Auditor = "auditor"
)

// Placeholder is the single administrator's address until somebody takes over what they made.
const Placeholder = "dev@openbot.local"

const maxName = 200

// Directory is the deployment's people. Find needs neither Vault nor Evict.
type Directory struct {
	Store *db.Store
	Audit *audit.Log
	// Admins are addresses, in lower case, that are administrators by configuration.
	Admins []string

	Vault  *vault.Vault
	Pauses *pause.Service
	// Evict takes the wheel from a person and stops their computers.
	Evict func(ctx context.Context, by string, person db.Person) error
}

// IsConfiguredAdmin reports whether an address is an administrator's by configuration.
func (d *Directory) IsConfiguredAdmin(email string) bool { return slices.Contains(d.Admins, email) }

// Invite lets the holders of some addresses sign in: all of them or, if one is known already, none.
func (d *Directory) Invite(
	ctx context.Context, by string, emails []string, role string,
) (invited []db.Person, err error) {
	if err := checkRole(role); err != nil {
		return nil, err
	}
	err = d.Change(ctx, by, func(q *db.Queries) error {
		for _, email := range emails {
			if known, err := q.PersonByEmail(ctx, email); err == nil && known.RemovedAt != nil {
				return fault.New(fault.Conflict, "%s was removed. Restore them instead.", email)
			} else if err == nil {
				return fault.New(fault.Conflict, "%s is here already.", email)
			}
			person, err := d.create(ctx, q, by, email, role, audit.PersonInvited, "Invited ")
			if err != nil {
				return err
			}
			invited = append(invited, person)
		}
		return nil
	})
	return invited, err
}

// Find returns the person with an address. It creates a configured administrator who does not exist yet.
func (d *Directory) Find(ctx context.Context, email string) (person db.Person, err error) {
	err = d.Change(ctx, "", func(q *db.Queries) error {
		person, err = q.PersonByEmail(ctx, email)
		switch {
		case db.Missing(err) && d.IsConfiguredAdmin(email):
			person, err = d.create(ctx, q, "", email, Admin, audit.PersonInvited, "Invited ")
		case db.Missing(err):
			return fault.New(fault.NotFound,
				"Nobody has the address %s. Invite it, or add it to INITIAL_ADMIN_EMAILS.", email)
		case err == nil && d.IsConfiguredAdmin(email):
			person, err = d.promote(ctx, q, person)
		case err == nil && person.RemovedAt != nil:
			return fault.New(fault.Forbidden,
				"%s was removed. Restore them, or add the address to INITIAL_ADMIN_EMAILS.", email)
		}
		return err
	})
	if err != nil {
		return person, err
	}
	return person, d.Pauses.Refresh(ctx)
}

// Change runs a transaction under the lock on people. If by is set, it must still be an administrator's id.
func (d *Directory) Change(ctx context.Context, by string, write func(*db.Queries) error) error {
	return d.Store.Tx(ctx, func(q *db.Queries) error {
		if err := q.PeopleLock(ctx); err != nil {
			return err
		}
		if by != "" {
			actor, err := q.PersonGet(ctx, by)
			if err != nil {
				return err
			}
			if actor.Role != Admin || actor.RemovedAt != nil {
				return fault.New(fault.Forbidden, "You are no longer an administrator.")
			}
		}
		return write(q)
	})
}

// create adds a person. The first configured administrator takes the single administrator's place.
func (d *Directory) create(
	ctx context.Context, q *db.Queries, by, email, role string, event audit.Type, verb string,
) (db.Person, error) {
	if d.IsConfiguredAdmin(email) {
		if heir, err := d.ReplacePlaceholder(ctx, q, email); !db.Missing(err) {
			return heir, err
		}
		role = Admin
	}
	person, err := q.PersonCreate(ctx, db.PersonCreateParams{
		ID: uuid.NewString(), Email: email, Name: localPart(email), Role: role,
	})
	if err != nil {
		return person, err
	}
	return person, d.record(ctx, q, by, person, event, audit.Payload{Says: verb + email, Role: role})
}

// ReplacePlaceholder gives the single administrator a real address, so that its holder gets all that they
// made. It finds no row if that has happened before. Call it within Change.
func (d *Directory) ReplacePlaceholder(ctx context.Context, q *db.Queries, email string) (db.Person, error) {
	person, err := q.PersonByEmail(ctx, Placeholder)
	if err != nil {
		return person, err
	}
	if _, err := q.PersonByEmail(ctx, email); err == nil {
		return person, fault.New(fault.Conflict,
			"%s is already somebody else here. If that is an invitation, withdraw it first.", email)
	}
	person.Email = email
	person.Name = localPart(email)
	person.Role = Admin
	person.RemovedAt = nil
	return d.save(ctx, q, person.ID, person, audit.PersonSucceeded, audit.Payload{
		Says: email + " took over from the single administrator",
	})
}

// save stores a person and records the change in the audit log.
func (d *Directory) save(
	ctx context.Context, q *db.Queries, by string, p db.Person, event audit.Type, payload audit.Payload,
) (db.Person, error) {
	saved, err := q.PersonUpdate(ctx, db.PersonUpdateParams{
		ID: p.ID, Email: p.Email, Name: p.Name, Role: p.Role,
		Groups: p.Groups, SignedInAt: p.SignedInAt, RemovedAt: p.RemovedAt,
	})
	if err != nil {
		return saved, err
	}
	return saved, d.record(ctx, q, by, saved, event, payload)
}

func (d *Directory) record(
	ctx context.Context, q *db.Queries, by string, person db.Person, event audit.Type, payload audit.Payload,
) error {
	payload.Email = person.Email
	return d.Audit.RecordIn(ctx, q, audit.Entry{
		Type: event, Actor: by, TargetType: "person", TargetID: person.ID, Payload: payload,
	})
}

func checkRole(role string) error {
	if role != User && role != Admin && role != Auditor {
		return fault.New(fault.Invalid, "A role is user, admin or auditor.")
	}
	return nil
}

func localPart(email string) string { return email[:strings.LastIndex(email, "@")] }

func cleanName(name string) string { return db.Text(strings.Join(strings.Fields(name), " "), maxName) }
