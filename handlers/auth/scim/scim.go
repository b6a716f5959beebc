// Package scim keeps people in step with a company's directory, by SCIM 2.0's User resource
// as Okta and Microsoft Entra use it. A resource is kept as it was sent, so that a directory
// reads back what it wrote; its address, name and active flag take effect.
package scim

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/people/directory"
)

// Path is where the service lives, and MaxPage the most users in one answer.
const (
	Path    = "/scim/v2"
	MaxPage = 200
)

var errNoUser = fault.New(fault.NotFound, "There is no such user.")

// Users is the User resource.
type Users struct {
	Directory *directory.Directory
	PublicURL string
}

// List returns a page of the users that match a filter. start counts from 1.
func (u Users) List(ctx context.Context, filter string, start, count int) (Resource, error) {
	which, err := parseFilter(filter)
	if err != nil {
		return nil, err
	}
	found, err := u.Directory.Store.ScimUserList(ctx, which)
	start, count = max(start, 1), min(max(count, 0), MaxPage)
	page := []Resource{}
	for _, row := range found[min(start-1, len(found)):] {
		if len(page) < count {
			page = append(page, u.show(row.Person, row.Resource))
		}
	}
	return ListOf(page, len(found), start), err
}

// Get returns one user.
func (u Users) Get(ctx context.Context, id string) (Resource, error) {
	found, err := u.Directory.Store.ScimUserList(ctx, db.ScimUserListParams{Hidden: directory.Placeholder, ID: id})
	if err != nil {
		return nil, err
	} else if len(found) != 1 || id == "" {
		return nil, errNoUser
	}
	return u.show(found[0].Person, found[0].Resource), nil
}

// Create adds a user. Somebody who has the address and whom the directory does not know yet becomes that user.
func (u Users) Create(ctx context.Context, sent Resource) (Resource, error) {
	email, err := sent.email()
	if err != nil {
		return nil, err
	}
	return u.write(ctx, "", email, false, func(Resource) (Resource, error) { return sent, nil })
}

// Replace overwrites a user. One that does not say whether it is active stays as it is.
func (u Users) Replace(ctx context.Context, id string, sent Resource) (Resource, error) {
	return u.write(ctx, id, "", false, func(old Resource) (Resource, error) {
		if sent != nil && sent.get("active") == nil {
			sent.set("active", old.get("active"))
		}
		return sent, nil
	})
}

// Patch changes parts of a user, all or none.
func (u Users) Patch(ctx context.Context, id string, operations []Operation) (Resource, error) {
	return u.write(ctx, id, "", false, func(old Resource) (Resource, error) { return old, old.patch(operations) })
}

// Delete removes the person, and hides them from the directory.
func (u Users) Delete(ctx context.Context, id string) error {
	_, err := u.write(ctx, id, "", true, func(old Resource) (Resource, error) {
		old.set("active", false)
		return old, nil
	})
	return err
}

func (u Users) write(ctx context.Context, id, email string, deleted bool, edit func(Resource) (Resource, error)) (Resource, error) {
	var saved json.RawMessage
	person, err := u.Directory.Provision(ctx, id, email, func(q *db.Queries, person db.Person) (profile directory.Profile, err error) {
		stored, err := q.ScimUserGet(ctx, person.ID)
		switch {
		case err != nil && !db.Missing(err):
			return profile, err
		case id != "" && (stored.Deleted || person.Email == directory.Placeholder):
			return profile, errNoUser
		case id == "" && err == nil && !stored.Deleted:
			return profile, fault.New(fault.Conflict, "There is already a user with the address %s.", email)
		}
		old := resourceOf(person, stored.Resource)
		wasActive := old.get("active") != false
		now, err := edit(old)
		if err == nil {
			profile, err = now.settle()
		}
		if err != nil {
			return profile, err
		}
		// A directory repeats "active" with every change, which must not undo an administrator's removal.
		if wasActive && *profile.Active {
			profile.Active = nil
		}
		name := strings.ToLower(now.text("userName"))
		if saved, _ = json.Marshal(now); len(saved) > maxResource {
			return profile, fault.New(fault.TooLarge, "A user can have at most %d KiB.", maxResource>>10)
		}
		if err = q.ScimUserSave(ctx, db.ScimUserSaveParams{PersonID: person.ID, UserName: name, Resource: saved, Deleted: deleted}); db.Duplicate(err) {
			err = fault.New(fault.Conflict, "There is already a user called %s.", name)
		}
		return profile, err
	})
	return u.show(person, saved), err
}

func (u Users) show(person db.Person, stored json.RawMessage) Resource {
	r := resourceOf(person, stored)
	r["id"], r["active"] = person.ID, person.RemovedAt == nil
	r["meta"] = Resource{"resourceType": "User", "created": person.CreatedAt, "location": u.PublicURL + Path + "/Users/" + person.ID}
	if r.get("schemas") == nil {
		r["schemas"] = []string{userSchema}
	}
	return r
}

var filterForm = regexp.MustCompile(`(?i)^\s*(.+?)\s+eq\s+("(?:[^"\\]|\\.)+")\s*$`)

func parseFilter(filter string) (db.ScimUserListParams, error) {
	which := db.ScimUserListParams{Hidden: directory.Placeholder}
	if filter == "" {
		return which, nil
	}
	var name, value string
	if parts := filterForm.FindStringSubmatch(filter); parts != nil && json.Unmarshal([]byte(parts[2]), &value) == nil {
		name = strings.ToLower(parts[1])
	}
	switch name {
	case "id":
		which.ID = value
	case "externalid":
		which.ExternalID = value
	case "username":
		which.UserName = strings.ToLower(value)
	case "emails", "emails.value", `emails[type eq "work"].value`:
		which.Email = strings.ToLower(value)
	default:
		return which, fault.New(fault.Invalid, `A filter is one of userName, externalId, id and emails.value, then eq, then a value in quotes.`)
	}
	return which, nil
}
