package views

import (
	"context"
	"slices"
	"strings"
)

// FirstJobPath is the page that sets a site up for a job.
const FirstJobPath = "/admin/first-job"

// navLink is a link in the sidebar.
type navLink struct {
	path, icon, label string
	// also are other paths that belong to it.
	also []string
	// adminOnly keeps it from auditors.
	adminOnly bool
}

// navGroup are links under one heading.
type navGroup struct {
	heading string
	links   []navLink
}

var (
	inboxLink    = navLink{path: "/inbox", icon: "inbox", label: "Inbox", also: []string{"/approvals"}}
	settingsLink = navLink{path: "/settings", icon: "sliders", label: "Settings"}
	adminLink    = navLink{path: "/admin", icon: "gauge", label: "Administration"}

	workArea = []navGroup{{"", []navLink{
		{path: "/", icon: "home", label: "Home"},
		inboxLink,
		{path: "/agents", icon: "bot", label: "Coworkers", also: []string{"/bots"}},
		{path: "/skills", icon: "spark", label: "Skills", also: []string{"/skill"}},
		{path: "/routines", icon: "clock", label: "Routines"},
		{path: "/playbooks", icon: "play", label: "Playbooks"},
		{path: "/knowledge", icon: "file", label: "Documents"},
	}}}

	backToWork = navGroup{"", []navLink{{path: "/", icon: "arrow-left", label: "Back to work"}, inboxLink}}

	settingsArea = []navGroup{backToWork, {"Settings", []navLink{
		{path: "/settings", icon: "sliders", label: "General"},
		{path: "/settings/notifications", icon: "bell", label: "Notifications"},
		{path: "/settings/logins", icon: "lock", label: "Saved logins"},
		{path: "/settings/api-keys", icon: "key", label: "API keys"},
		{path: AccountsPath, icon: "plug", label: "Connected accounts"},
		{path: "/settings/chat-apps", icon: "chat", label: "Chat apps"},
		{path: "/settings/approvals", icon: "shield", label: "Standing approvals"},
		{path: "/settings/memory", icon: "history", label: "Memory"},
		{path: GalleryPath, icon: "chart", label: "Components gallery"},
		{path: HarnessPath, icon: "terminal", label: "Your own agent"},
	}}}

	adminArea = []navGroup{
		backToWork,
		{"Oversight", []navLink{
			{path: "/admin", icon: "gauge", label: "Overview"},
			{path: "/admin/boundaries", icon: "shield", label: "Rules"},
			{path: "/admin/audit", icon: "list", label: "Audit log"},
			{path: "/admin/computers", icon: "monitor", label: "Computers"},
			{path: "/admin/usage", icon: "activity", label: "Usage"},
		}},
		{"What coworkers use", []navLink{
			{path: "/admin/model", icon: "spark", label: "Model", adminOnly: true},
			{path: "/admin/speech", icon: "microphone", label: "Speech", adminOnly: true},
			{path: "/admin/plugins", icon: "plug", label: "Connectors"},
			{path: "/admin/connectors", icon: "file", label: "Knowledge", adminOnly: true},
			{
				path: "/admin/components", icon: "chart", label: "Components", also: []string{"/admin/playground"},
				adminOnly: true,
			},
			{path: "/admin/handoffs", icon: "arrow-right", label: "Handoffs"},
		}},
		{"Access", []navLink{
			{path: "/admin/people", icon: "people", label: "People"},
			{path: "/admin/identity-providers", icon: "lock", label: "Identity providers"},
			{path: "/admin/chat-apps", icon: "chat", label: "Chat apps", adminOnly: true},
			{path: "/admin/credentials", icon: "key", label: "Credentials"},
		}},
	}
)

// area returns the sidebar's links, and whether the channels follow them. Auditors have only the administration.
func (s Shell) area(ctx context.Context) (area []navGroup, working bool) {
	switch {
	case IsAuditor(ctx):
		return adminArea[1:], false
	case IsAdmin(ctx) && s.at(adminLink.path):
		return adminArea, false
	case s.at(settingsLink.path):
		return settingsArea, false
	}
	return workArea, true
}

// at reports whether the page is at a path or under it.
func (s Shell) at(path string) bool { return s.Path == path || strings.HasPrefix(s.Path, path+"/") }

// current returns the path of the last link that the page is under: an area's first link is above the others.
func (s Shell) current(area []navGroup) (path string) {
	for _, group := range area {
		for _, link := range group.links {
			if s.at(link.path) || slices.ContainsFunc(link.also, s.at) {
				path = link.path
			}
		}
	}
	return path
}
