package directory

import (
	"cmp"
	"context"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/search"
)

const peoplePerPart = 50

// List returns a part of the people who match a search, after an email address. Next is empty for the last part.
func (d *Directory) List(ctx context.Context, typed, after string) (people []db.Person, next string, err error) {
	part := db.PeopleListParams{Patterns: search.Parse(typed).Patterns(), After: after, Most: peoplePerPart + 1}
	people, err = d.Store.PeopleList(ctx, part)
	if len(people) > peoplePerPart {
		people, next = people[:peoplePerPart], people[peoplePerPart-1].Email
	}
	return people, next, err
}

// InviteTyped invites the addresses in a text, as users unless a role is given.
func (d *Directory) InviteTyped(ctx context.Context, by, addresses, role string) ([]db.Person, error) {
	emails, err := Emails(addresses)
	if err != nil {
		return nil, err
	}
	if len(emails) == 0 {
		return nil, fault.New(fault.Invalid, "Give the email address of somebody to invite.")
	}
	return d.Invite(ctx, by, emails, cmp.Or(role, User))
}
