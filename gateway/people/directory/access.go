package directory

import (
	"context"
	"errors"
	"time"

	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

const wasRemoved = "The person whom this was for has been removed."

// SetRole changes somebody's role. An auditor may only read, so becoming one ends their work.
func (d *Directory) SetRole(ctx context.Context, by, id, role string) (db.Person, error) {
	if err := checkRole(role); err != nil {
		return db.Person{}, err
	}
	return d.changePerson(ctx, by, id, func(q *db.Queries, person db.Person) (db.Person, error) {
		from := person.Role
		if from == role {
			return person, nil
		}
		if err := d.checkDemotion(by, person); err != nil && role != Admin {
			return person, err
		}
		person.Role = role
		return d.saveAccess(ctx, q, by, person, audit.PersonRoleChanged, audit.Payload{
			Says: "Made " + person.Email + " " + role, From: from, To: role,
		})
	})
}

// Remove ends somebody's sign-ins, tokens and work, erases their secrets, and blocks their address.
func (d *Directory) Remove(ctx context.Context, by, id string) (db.Person, error) {
	return d.changePerson(ctx, by, id, func(q *db.Queries, person db.Person) (db.Person, error) {
		return d.remove(ctx, q, by, person)
	})
}

// Restore lets somebody sign in again. Their tokens and secrets stay gone.
func (d *Directory) Restore(ctx context.Context, by, id string) (db.Person, error) {
	return d.changePerson(ctx, by, id, func(q *db.Queries, person db.Person) (db.Person, error) {
		// Their account at the provider may have been made anew, with another subject.
		if person.RemovedAt != nil {
			if err := q.IdentitiesForget(ctx, id); err != nil {
				return person, err
			}
		}
		return d.restore(ctx, q, by, person)
	})
}

// Uninvite forgets somebody who has never signed in.
func (d *Directory) Uninvite(ctx context.Context, by, id string) error {
	return d.Change(ctx, by, func(q *db.Queries) error {
		person, err := q.PersonGet(ctx, id)
		if err != nil {
			return err
		}
		if gone, err := q.PersonUninvite(ctx, id); db.Referenced(err) || err == nil && gone == 0 {
			return fault.New(fault.Conflict, "%s is more than invited by now. Remove them instead.", person.Email)
		} else if err != nil {
			return err
		}
		return d.record(ctx, q, by, person, audit.PersonUninvited, audit.Payload{
			Says: "Withdrew the invitation of " + person.Email,
		})
	})
}

func (d *Directory) checkDemotion(by string, person db.Person) error {
	switch {
	case person.ID == by:
		return fault.New(fault.Conflict, "You cannot demote or remove yourself. Ask another administrator.")
	case d.IsConfiguredAdmin(person.Email):
		return fault.New(fault.Conflict,
			"%s is an administrator by INITIAL_ADMIN_EMAILS. Take the address out of that setting first.", person.Email)
	}
	return nil
}

func (d *Directory) remove(ctx context.Context, q *db.Queries, by string, person db.Person) (db.Person, error) {
	if person.RemovedAt != nil {
		return person, nil
	}
	if err := d.checkDemotion(by, person); err != nil {
		return person, err
	}
	if err := q.SessionsEnd(ctx, person.ID); err != nil {
		return person, err
	}
	if err := q.PersonRetire(ctx, db.PersonRetireParams{Person: person.ID, Reason: wasRemoved}); err != nil {
		return person, err
	}
	person.RemovedAt = new(time.Now())
	return d.saveAccess(ctx, q, by, person, audit.PersonAccessRevoked, audit.Payload{Says: "Removed " + person.Email})
}

func (d *Directory) restore(ctx context.Context, q *db.Queries, by string, person db.Person) (db.Person, error) {
	if person.RemovedAt == nil {
		return person, nil
	}
	// This ends a sign-in that raced with the removal.
	if err := q.SessionsEnd(ctx, person.ID); err != nil {
		return person, err
	}
	person.RemovedAt = nil
	return d.saveAccess(ctx, q, by, person, audit.PersonAccessRestored, audit.Payload{Says: "Restored " + person.Email})
}

func (d *Directory) changePerson(
	ctx context.Context, by, id string, write func(*db.Queries, db.Person) (db.Person, error),
) (person db.Person, err error) {
	err = d.Change(ctx, by, func(q *db.Queries) error {
		if person, err = q.PersonGet(ctx, id); err == nil {
			person, err = write(q, person)
		}
		return err
	})
	if err != nil {
		return person, err
	}
	return person, d.applyAccess(ctx, by, person)
}

// applyAccess makes a committed change hold everywhere.
// It can be repeated, so a removal that failed half-way can be too.
func (d *Directory) applyAccess(ctx context.Context, by string, person db.Person) error {
	ctx = context.WithoutCancel(ctx)
	err := d.Pauses.Refresh(ctx)
	d.Store.Publish(db.PeopleTopic)
	if person.RemovedAt == nil && person.Role != Auditor {
		return err
	}
	err = errors.Join(err, d.Store.ApprovalExpire(ctx, db.ApprovalExpireParams{
		PersonID: person.ID, Note: d.Pauses.Reason(person.ID).Error(),
	}))
	d.Store.Publish(approvals.Topic)
	if person.RemovedAt != nil {
		err = errors.Join(err, d.revokeSecrets(ctx, by, person.ID))
	}
	return errors.Join(err, d.Evict(ctx, by, person))
}

func (d *Directory) revokeSecrets(ctx context.Context, by, owner string) error {
	held, err := d.Vault.List(ctx, owner)
	for _, credential := range held {
		if credential.RevokedAt == nil {
			err = errors.Join(err, d.Vault.Revoke(ctx, by, owner, credential.ID))
		}
	}
	return err
}
