package scim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/elimity-com/scim/schema"
	parser "github.com/scim2/filter-parser/v2"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/people/directory"
)

const maxUserName = 500

// attributes is a user or a part of one. The names ignore case.
type attributes map[string]any

// definitionOf returns the attribute of a user that a path names, if the schemas have it.
func definitionOf(path parser.AttributePath) (schema.CoreAttribute, bool) {
	if path.URI() == enterpriseSchema.ID {
		return enterpriseSchema.Attributes.ContainsAttribute(path.AttributeName)
	}
	if path.URI() != "" && path.URI() != userSchema.ID {
		return schema.CoreAttribute{}, false
	}
	if strings.EqualFold(path.AttributeName, schema.CommonAttributeExternalID) {
		return schema.Attributes(schema.CommonAttributes()).ContainsAttribute(path.AttributeName)
	}
	return userSchema.Attributes.ContainsAttribute(path.AttributeName)
}

// attributesOf returns what the directory last said of a person or, if nothing, what it could have said.
func attributesOf(person db.Person, stored json.RawMessage) (a attributes) {
	if json.Unmarshal(stored, &a) == nil && a != nil {
		return a
	}
	return attributes{"userName": person.Email, "displayName": person.Name, "active": true, "emails": emailsOf(person)}
}

func emailsOf(person db.Person) []any {
	return []any{map[string]any{"value": person.Email, "type": "work", "primary": true}}
}

func object(value any) attributes {
	a, _ := value.(map[string]any)
	return a
}

func (a attributes) key(name string) string {
	if _, exact := a[name]; !exact {
		for key := range a {
			if strings.EqualFold(key, name) {
				return key
			}
		}
	}
	return name
}

func (a attributes) get(name string) any { return a[a.key(name)] }

func (a attributes) set(name string, value any) {
	delete(a, a.key(name))
	if value != nil {
		a[name] = value
	}
}

func (a attributes) text(name string) string {
	text, _ := a.get(name).(string)
	return strings.TrimSpace(text)
}

func (a attributes) child(name string) attributes {
	if object(a.get(name)) == nil {
		a.set(name, map[string]any{})
	}
	return object(a.get(name))
}

func (a attributes) merge(value any) {
	for name, part := range object(value) {
		a.set(name, part)
	}
}

// email is the primary address, else the one at work, else the user's name, else any.
func (a attributes) email() (string, error) {
	var primary, work, other string
	emails, _ := a.get("emails").([]any)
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
	name, _ := directory.Email(a.text("userName"))
	return directory.Email(cmp.Or(primary, work, name, other, a.text("userName")))
}

// profile returns the attributes that take effect.
func (a attributes) profile() (directory.Profile, error) {
	if name := a.text("userName"); name == "" || len(name) > maxUserName {
		return directory.Profile{}, fault.New(fault.Invalid,
			"A user needs a userName of at most %d characters.", maxUserName)
	}
	email, err := a.email()
	parts := object(a.get("name"))
	name := cmp.Or(a.text("displayName"), parts.text("formatted"), parts.text("givenName")+" "+parts.text("familyName"))
	return directory.Profile{Email: email, Name: name, Active: new(a.get("active") != false)}, err
}

// prune deletes what is never stored, such as the password that Okta always sends, and what is empty.
func (a attributes) prune() {
	a.set("password", nil)
	a.set("groups", nil)
	maps.DeleteFunc(a, func(_ string, value any) bool {
		switch value := value.(type) {
		case []any:
			return len(value) == 0
		case map[string]any:
			attributes(value).prune()
			return len(value) == 0
		}
		return false
	})
}

// project applies the query's attributes and excludedAttributes.
func (a attributes) project(query url.Values) {
	if wanted := listedPaths(query["attributes"]); wanted != nil {
		a.keep("", wanted, true)
	} else if unwanted := listedPaths(query["excludedAttributes"]); unwanted != nil {
		a.keep("", unwanted, false)
	}
	a.prune()
}

// listedPaths reads lists of attributes into lower-case paths in which a dot follows every name.
func listedPaths(lists []string) (paths []string) {
	core, enterprise := strings.ToLower(userSchema.ID), strings.ToLower(enterpriseSchema.ID)
	dotted := strings.NewReplacer(core+":", "", enterprise+":", enterprise+".")
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(lists, ","), ",", " ")) {
		paths = append(paths, dotted.Replace(strings.ToLower(name))+".")
	}
	return paths
}

// keep deletes the attributes under prefix that the paths do not list or, if listed is false, those that they do.
func (a attributes) keep(prefix string, paths []string, listed bool) {
	for name, value := range a {
		path := prefix + strings.ToLower(name) + "."
		isListed := slices.Contains(paths, path)
		hasListedPart := slices.ContainsFunc(paths, func(other string) bool { return strings.HasPrefix(other, path) })
		if isListed || !hasListedPart {
			if isListed != listed {
				delete(a, name)
			}
			continue
		}
		object(value).keep(path, paths, listed)
		items, _ := value.([]any)
		for _, item := range items {
			object(item).keep(path, paths, listed)
		}
	}
}
