package directory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

const maxGroups = 1000

// Claims are what an identity provider has said about somebody, under its signature.
type Claims struct {
	Provider, Issuer, Subject string
	Email, Name               string
	// Doubt, a sentence, says why the provider cannot vouch for the address. Such an address counts for nothing.
	Unverified string
	// Member says that the provider is the company's own, and so decides who belongs and to which groups.
	Member bool
	Groups []string
	// Overage says that the provider left the groups out, because they are too many.
	Overage bool
	// Domains, if there are any, are the only ones whose addresses the provider may sign in.
	Domains []string
}

// checkDomain refuses an address that the provider may not sign in.
func (c Claims) checkDomain(email string) error {
	if len(c.Domains) == 0 || slices.Contains(c.Domains, DomainOf(email)) {
		return nil
	}
	return fault.New(fault.Forbidden, "This provider signs in addresses at %s, and %.100q is not one.",
		strings.Join(c.Domains, ", "), email)
}

// Admit returns the person who signs in with the claims, or a Forbidden fault. Both are recorded.
func (d *Directory) Admit(ctx context.Context, claims Claims) (person db.Person, err error) {
	if email, err := Email(claims.Email); err == nil {
		claims.Email = email
	} else {
		claims.Unverified = cmp.Or(claims.Unverified, "The provider gave no usable email address.")
	}
	if err := claims.checkDomain(claims.Email); err != nil {
		claims.Unverified = cmp.Or(claims.Unverified, err.Error())
	}
	err = d.Change(ctx, "", func(q *db.Queries) error {
		if person, err = d.findOrLink(ctx, q, claims); err != nil {
			return err
		}
		if person, err = d.recordSignIn(ctx, q, person, claims); err != nil {
			return err
		}
		// A known subject is refused too, once its domain has been taken off the provider.
		return claims.checkDomain(person.Email)
	})
	if fault.CodeOf(err) == fault.Forbidden {
		return db.Person{}, d.RecordRefusal(ctx, claims, err)
	}
	if err == nil && d.IsConfiguredAdmin(person.Email) {
		err = d.applyAccess(ctx, "", person)
	}
	return person, err
}

// RecordRefusal records a sign-in that failed, and returns why.
func (d *Directory) RecordRefusal(ctx context.Context, claims Claims, why error) error {
	email := db.Text(claims.Email, maxEmail)
	_, err := d.Audit.Record(ctx, audit.Entry{
		Type: audit.SessionRefused, TargetType: "identity_provider", TargetID: claims.Provider,
		Payload: audit.Payload{
			Says: "Refused " + cmp.Or(email, "a sign-in"), Email: email, Reason: db.Text(why.Error(), 500),
		},
	})
	return errors.Join(why, err)
}

// AdmitByLink records the sign-in of somebody who has a link from the server's shell.
func (d *Directory) AdmitByLink(ctx context.Context, id string) (person db.Person, err error) {
	err = d.Change(ctx, "", func(q *db.Queries) error {
		if person, err = q.PersonGet(ctx, id); err == nil {
			person, err = d.recordSignIn(ctx, q, person, Claims{Provider: "a link from the server's shell"})
		}
		return err
	})
	return person, err
}

// findOrLink finds the subject's person. Only for a new subject does the address matter.
func (d *Directory) findOrLink(ctx context.Context, q *db.Queries, c Claims) (db.Person, error) {
	if c.Subject == "" || c.Subject != db.Text(c.Subject, 500) {
		return db.Person{}, fault.New(fault.Forbidden, "The provider did not say who you are.")
	}
	person, err := q.IdentityPerson(ctx, db.IdentityPersonParams{
		Provider: c.Provider, Issuer: c.Issuer, Subject: c.Subject,
	})
	if !db.Missing(err) {
		return person, err
	}
	if c.Unverified != "" {
		return person, fault.New(fault.Forbidden, "%s", c.Unverified)
	}
	if person, err = q.PersonByEmail(ctx, c.Email); db.Missing(err) {
		person, err = d.join(ctx, q, c)
	}
	if err != nil {
		return person, err
	}
	linked, err := q.IdentityLink(ctx, db.IdentityLinkParams{
		Provider: c.Provider, Issuer: c.Issuer, Subject: c.Subject, PersonID: person.ID,
	})
	if err == nil && linked == 0 {
		err = fault.New(fault.Forbidden, "%s belongs here to another account at this provider. "+
			"If that was yours, ask an administrator to remove and restore you.", c.Email)
	}
	return person, err
}

func (d *Directory) join(ctx context.Context, q *db.Queries, c Claims) (db.Person, error) {
	domains, err := q.DomainList(ctx)
	if err != nil {
		return db.Person{}, err
	}
	if !c.Member && !d.IsConfiguredAdmin(c.Email) && !slices.Contains(domains, DomainOf(c.Email)) {
		return db.Person{}, fault.New(fault.Forbidden,
			"%s has not been invited. Ask an administrator for an invitation.", c.Email)
	}
	return d.create(ctx, q, "", c.Email, User, audit.PersonJoined, "Added ")
}

func (d *Directory) recordSignIn(
	ctx context.Context, q *db.Queries, person db.Person, c Claims,
) (_ db.Person, err error) {
	if c.Email != "" && c.Unverified == "" {
		if _, err := q.PersonByEmail(ctx, c.Email); db.Missing(err) && person.RemovedAt == nil {
			person.Email = c.Email
		}
		if person.Email == c.Email && d.IsConfiguredAdmin(c.Email) {
			if person, err = d.promote(ctx, q, person); err != nil {
				return person, err
			}
		}
	}
	if person.RemovedAt != nil {
		return person, fault.New(fault.Forbidden, "Your access has been removed. An administrator can restore it.")
	}
	if c.Member {
		// A rule that restricts a group would miss whoever came in without it.
		if c.Overage || len(c.Groups) > maxGroups {
			return person, fault.New(fault.Forbidden, "You are in too many groups for the provider to name them all. "+
				"An administrator can have it send only the groups that are assigned to this application.")
		}
		person.Groups = []string{}
		for _, group := range c.Groups {
			person.Groups = append(person.Groups, db.Text(group, 500))
		}
	}
	person.Name = cmp.Or(cleanName(c.Name), person.Name)
	person.SignedInAt = new(time.Now())
	return d.save(ctx, q, person.ID, person, audit.SessionSignedIn, audit.Payload{
		Says: person.Email + " signed in through " + c.Provider, Provider: c.Provider,
	})
}

func (d *Directory) promote(ctx context.Context, q *db.Queries, person db.Person) (db.Person, error) {
	person, err := d.restore(ctx, q, "", person)
	from := person.Role
	if err != nil || from == Admin {
		return person, err
	}
	person.Role = Admin
	return d.save(ctx, q, "", person, audit.PersonAdminByConfiguration, audit.Payload{
		Says: "INITIAL_ADMIN_EMAILS made " + person.Email + " an administrator", From: from, To: Admin,
	})
}
