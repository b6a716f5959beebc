package directory

import (
	"cmp"
	"context"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

// Profile is what the company's directory says of somebody.
type Profile struct {
	Email, Name string
	// Active, if set, restores or removes them.
	Active *bool
}

// Provision brings a person in line with the company's directory. With no id it finds them by
// email, or adds them. describe runs in the same transaction, before anything changes.
func (d *Directory) Provision(
	ctx context.Context, id, email string, describe func(*db.Queries, db.Person) (Profile, error),
) (person db.Person, err error) {
	var profile Profile
	err = d.Change(ctx, "", func(q *db.Queries) error {
		if id != "" {
			person, err = q.PersonGet(ctx, id)
		} else if person, err = q.PersonByEmail(ctx, email); db.Missing(err) {
			person, err = d.create(ctx, q, "", email, User, audit.PersonProvisioned, "SCIM added ")
		}
		if err == nil {
			profile, err = describe(q, person)
		}
		if err == nil {
			person, err = d.applyProfile(ctx, q, person, profile)
		}
		return err
	})
	if err != nil || profile.Active == nil {
		return person, err
	}
	return person, d.applyAccess(ctx, "", person)
}

func (d *Directory) applyProfile(
	ctx context.Context, q *db.Queries, person db.Person, profile Profile,
) (_ db.Person, err error) {
	// Before any change of address, by which a configured administrator would cease to be one.
	if profile.Active != nil && *profile.Active {
		person, err = d.restore(ctx, q, "", person)
	} else if profile.Active != nil {
		person, err = d.remove(ctx, q, "", person)
	}
	name := cmp.Or(cleanName(profile.Name), person.Name)
	was := person.Email
	if err != nil || name == person.Name && profile.Email == was {
		return person, err
	}
	if other, err := q.PersonByEmail(ctx, profile.Email); err == nil && other.ID != person.ID {
		return person, fault.New(fault.Conflict, "Somebody else has the address %s.", profile.Email)
	}
	person.Email = profile.Email
	person.Name = name
	return d.save(ctx, q, "", person, audit.PersonUpdated, audit.Payload{
		Says: "SCIM updated " + was, From: was, To: person.Email,
	})
}
