package scim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/people/directory"
)

const (
	userSchema  = "urn:ietf:params:scim:schemas:core:2.0:User"
	maxResource = 64 << 10
	maxUserName = 500
)

// Resource is a SCIM object. Its attributes' names ignore case.
type Resource map[string]any

// resourceOf returns what the directory last said of a person or, if nothing, what it could have said.
func resourceOf(person db.Person, stored json.RawMessage) (r Resource) {
	if json.Unmarshal(stored, &r) == nil && r != nil {
		return r
	}
	return Resource{"userName": person.Email, "displayName": person.Name, "active": true,
		"emails": []any{map[string]any{"value": person.Email, "type": "work", "primary": true}}}
}

func (r Resource) key(name string) string {
	if _, exact := r[name]; !exact {
		for key := range r {
			if strings.EqualFold(key, name) {
				return key
			}
		}
	}
	return name
}

func (r Resource) get(name string) any { return r[r.key(name)] }

func (r Resource) set(name string, value any) {
	if value == nil {
		delete(r, r.key(name))
	} else {
		r[r.key(name)] = value
	}
}

func (r Resource) text(name string) string {
	text, _ := r.get(name).(string)
	return strings.TrimSpace(text)
}

func object(value any) Resource {
	r, _ := value.(map[string]any)
	return r
}

// email is the primary address, else the one at work, else the user's name, else any.
func (r Resource) email() (string, error) {
	var primary, work, other string
	emails, _ := r.get("emails").([]any)
	for _, item := range emails {
		switch email := object(item); {
		case strings.EqualFold(fmt.Sprint(email.get("primary")), "true"):
			primary = email.text("value")
		case strings.EqualFold(email.text("type"), "work"):
			work = email.text("value")
		default:
			other = email.text("value")
		}
	}
	name, _ := directory.Email(r.text("userName"))
	return directory.Email(cmp.Or(primary, work, name, other, r.text("userName")))
}

// settle makes the resource fit to keep, and returns what takes effect.
func (r Resource) settle() (profile directory.Profile, err error) {
	if name := r.text("userName"); name == "" || len(name) > maxUserName {
		return profile, fault.New(fault.Invalid, "A user needs a userName of at most %d characters.", maxUserName)
	}
	// Entra sends "False" as text.
	active := true
	if sent := r.get("active"); sent != nil {
		if active, err = strconv.ParseBool(fmt.Sprint(sent)); err != nil {
			return profile, fault.New(fault.Invalid, "active is true or false.")
		}
	}
	// Okta sends a password whether or not one is wanted.
	maps.DeleteFunc(r, func(key string, _ any) bool {
		return slices.Contains([]string{"password", "id", "meta", "groups", "active"}, strings.ToLower(key))
	})
	r["active"] = active
	name := object(r.get("name"))
	profile = directory.Profile{Active: &active, Name: cmp.Or(r.text("displayName"), name.text("formatted"), name.text("givenName")+" "+name.text("familyName"))}
	profile.Email, err = r.email()
	return profile, err
}

// ListOf is an answer that lists resources.
func ListOf(page []Resource, total, start int) Resource {
	return Resource{"schemas": []string{"urn:ietf:params:scim:api:messages:2.0:ListResponse"},
		"totalResults": total, "startIndex": start, "itemsPerPage": len(page), "Resources": page}
}

// Failure is an answer that reports an error.
func Failure(status int, kind, detail string) Resource {
	r := Resource{"schemas": []string{"urn:ietf:params:scim:api:messages:2.0:Error"}, "status": strconv.Itoa(status), "detail": detail}
	if kind != "" {
		r["scimType"] = kind
	}
	return r
}
