package scim

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/elimity-com/scim"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/people/directory"
)

const maxResource = 64 << 10

var errNoUser = fault.New(fault.NotFound, "There is no such user.")

// users is the library's handler of the User resource, for one request.
type users struct {
	directory *directory.Directory
	// err is why the request failed. The caller reports it, since the library would show an internal error's text.
	err error
}

// GetAll returns a page of the users that pass the filter.
func (u *users) GetAll(r *http.Request, params scim.ListRequestParams) (scim.Page, error) {
	query := db.ScimUserListParams{Hidden: directory.Placeholder}
	validator := params.FilterValidator
	if validator != nil {
		unescape(validator.GetFilter())
		narrow(&query, validator.GetFilter())
	}
	var rows []db.ScimUserListRow
	rows, u.err = u.directory.Store.ScimUserList(r.Context(), query)
	if validator != nil {
		rows = slices.DeleteFunc(rows, func(row db.ScimUserListRow) bool {
			return !passes(*validator, searchable(row))
		})
	}
	page := scim.Page{TotalResults: len(rows), Resources: []scim.Resource{}}
	rows = rows[min(params.StartIndex-1, len(rows)):]
	for _, row := range rows[:min(params.Count, len(rows))] {
		page.Resources = append(page.Resources, resourceOf(r, row.Person, row.Resource))
	}
	return page, u.err
}

// Get returns one user.
func (u *users) Get(r *http.Request, id string) (scim.Resource, error) {
	var rows []db.ScimUserListRow
	rows, u.err = u.directory.Store.ScimUserList(r.Context(),
		db.ScimUserListParams{Hidden: directory.Placeholder, ID: id})
	if u.err == nil && (len(rows) != 1 || id == "") {
		u.err = errNoUser
	}
	if u.err != nil {
		return scim.Resource{}, u.err
	}
	return resourceOf(r, rows[0].Person, rows[0].Resource), nil
}

// Create adds a user. Somebody who has the address and whom the directory does not know yet becomes that user.
func (u *users) Create(r *http.Request, sent scim.ResourceAttributes) (scim.Resource, error) {
	var email string
	if email, u.err = attributes(sent).email(); u.err != nil {
		return scim.Resource{}, u.err
	}
	return u.save(r, "", email, func(user attributes) error {
		clear(user)
		maps.Copy(user, sent)
		return nil
	})
}

// Replace overwrites a user. One that does not say whether it is active stays as it is.
func (u *users) Replace(r *http.Request, id string, sent scim.ResourceAttributes) (scim.Resource, error) {
	return u.save(r, id, "", func(user attributes) error {
		maps.DeleteFunc(user, func(name string, _ any) bool { return name != "active" })
		maps.Copy(user, sent)
		return nil
	})
}

// Patch changes parts of a user, all or none.
func (u *users) Patch(r *http.Request, id string, operations []scim.PatchOperation) (scim.Resource, error) {
	return u.save(r, id, "", func(user attributes) error {
		for _, operation := range operations {
			if err := user.apply(operation); err != nil {
				return err
			}
		}
		return nil
	})
}

// Delete removes the person, and hides them from the directory.
func (u *users) Delete(r *http.Request, id string) error {
	_, err := u.save(r, id, "", func(user attributes) error {
		user.set("active", false)
		return nil
	})
	return err
}

// save edits the user with an id or, given an address instead, makes one. It applies the result to the person.
func (u *users) save(r *http.Request, id, email string, edit func(attributes) error) (scim.Resource, error) {
	ctx := r.Context()
	row := db.ScimUserSaveParams{Deleted: r.Method == http.MethodDelete}
	describe := func(q *db.Queries, person db.Person) (profile directory.Profile, err error) {
		stored, err := q.ScimUserGet(ctx, person.ID)
		switch {
		case err != nil && !db.Missing(err):
			return profile, err
		case id != "" && (stored.Deleted || person.Email == directory.Placeholder):
			return profile, errNoUser
		case id == "" && err == nil && !stored.Deleted:
			return profile, fault.New(fault.Conflict, "There is already a user with the address %s.", email)
		}
		user := attributesOf(person, stored.Resource)
		wasActive := user.get("active") != false
		if err := edit(user); err != nil {
			return profile, err
		}
		if profile, err = user.profile(); err != nil {
			return profile, err
		}
		// A directory repeats "active" with every change, which must not undo an administrator's removal.
		if wasActive && *profile.Active {
			profile.Active = nil
		}
		user.prune()
		row.PersonID = person.ID
		row.UserName = strings.ToLower(user.text("userName"))
		row.Resource, _ = json.Marshal(user) // It came from JSON.
		if len(row.Resource) > maxResource {
			return profile, fault.New(fault.TooLarge, "A user can have at most %d KiB.", maxResource>>10)
		}
		err = q.ScimUserSave(ctx, row)
		if db.Duplicate(err) {
			err = fault.New(fault.Conflict, "There is already a user called %s.", row.UserName)
		}
		return profile, err
	}
	var person db.Person
	person, u.err = u.directory.Provision(ctx, id, email, describe)
	return resourceOf(r, person, row.Resource), u.err
}

// resourceOf returns a user with the attributes that the request asks for.
func resourceOf(r *http.Request, person db.Person, stored json.RawMessage) scim.Resource {
	user := attributesOf(person, stored)
	user["active"] = person.RemovedAt == nil
	user.project(r.URL.Query())
	user["id"] = person.ID // The library answers a PATCH with no body if there is no attribute.
	return scim.Resource{
		ID: person.ID, Attributes: scim.ResourceAttributes(user), Meta: scim.Meta{Created: &person.CreatedAt},
	}
}

// searchable returns a user as the library's filters read one, with the extension's attributes beside the others.
func searchable(row db.ScimUserListRow) attributes {
	user := attributesOf(row.Person, row.Resource)
	user["id"] = row.Person.ID
	user["userName"] = user.text("userName")
	user["active"] = row.Person.RemovedAt == nil
	user["meta"] = map[string]any{"resourceType": "User", "created": row.Person.CreatedAt.Format(time.RFC3339)}
	if user["emails"] == nil {
		user["emails"] = emailsOf(row.Person)
	}
	for name, value := range object(user[enterpriseSchema.ID]) {
		user[enterpriseSchema.ID+":"+name] = value
	}
	return user
}
