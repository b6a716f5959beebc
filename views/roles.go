package views

import (
	"context"
	"strings"

	"openbot/db"
)

// Roles are the roles that a person can have.
var Roles = []struct{ ID, Title, About string }{
	{"user", "User", "Works with coworkers."},
	{"auditor", "Auditor", "Reads the audit log, the rules and the lists, and changes nothing."},
	{"admin", "Administrator", "Also changes the rules, people and providers."},
}

// RoleTitle is a role's name as pages show it.
func RoleTitle(id string) string {
	for _, role := range Roles {
		if role.ID == id {
			return role.Title
		}
	}
	return id
}

// RoleWithArticle names a role within a sentence.
func RoleWithArticle(id string) string {
	if id == "user" {
		return "a user"
	}
	return "an " + strings.ToLower(RoleTitle(id))
}

type viewerKey struct{}

// WithViewer returns a context in which views are rendered for a person.
func WithViewer(ctx context.Context, person db.Person) context.Context {
	return context.WithValue(ctx, viewerKey{}, person)
}

// Viewer returns the person given to WithViewer, or nobody.
func Viewer(ctx context.Context) db.Person {
	person, _ := ctx.Value(viewerKey{}).(db.Person)
	return person
}

// IsAdmin reports whether the viewer is an administrator.
func IsAdmin(ctx context.Context) bool { return Viewer(ctx).Role == "admin" }

// CanAudit reports whether the viewer may read the audit log, the rules and the administrators' lists.
func CanAudit(ctx context.Context) bool { return IsAdmin(ctx) || IsAuditor(ctx) }

// IsAuditor reports whether the viewer may only read.
func IsAuditor(ctx context.Context) bool { return Viewer(ctx).Role == "auditor" }
