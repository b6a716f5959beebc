package views

import "strings"

var Roles = []struct{ ID, Title, About string }{
	{"user", "User", "Works with coworkers."},
	{"auditor", "Auditor", "Reads the trail, the rules and the lists, and changes nothing."},
	{"admin", "Administrator", "Also changes the rules, people and providers."},
}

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
