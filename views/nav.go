package views

import (
	"context"
	"slices"
	"strings"
)

// place is a link in the sidebar.
type place struct {
	path, icon, label string
	// also are other paths that belong to it.
	also []string
	// closed keeps it from auditors.
	closed bool
}

// places are links under one heading.
type places struct {
	heading string
	links   []place
}

var (
	inboxPlace    = place{path: "/inbox", icon: "inbox", label: "Inbox"}
	settingsPlace = place{path: "/settings", icon: "sliders", label: "Settings"}
	adminPlace    = place{path: "/admin", icon: "gauge", label: "Administration"}

	workArea = []places{{"", []place{
		{path: "/", icon: "home", label: "Home"},
		inboxPlace,
		{path: "/agents", icon: "bot", label: "Coworkers", also: []string{"/bots"}},
		{path: "/skills", icon: "spark", label: "Skills", also: []string{"/skill"}},
		{path: "/routines", icon: "clock", label: "Routines"},
		{path: "/playbooks", icon: "play", label: "Playbooks"},
		{path: "/knowledge", icon: "file", label: "Documents"},
	}}}

	wayBack = places{"", []place{{path: "/", icon: "arrow-left", label: "Back to work"}, inboxPlace}}

	settingsArea = []places{wayBack, {"Settings", []place{
		{path: "/settings", icon: "sliders", label: "General"},
		{path: "/settings/logins", icon: "lock", label: "Saved logins"},
		{path: AccountsPath, icon: "plug", label: "Connected accounts"},
		{path: "/settings/approvals", icon: "shield", label: "Standing approvals"},
		{path: "/settings/memory", icon: "history", label: "Memory"},
		{path: GalleryPath, icon: "chart", label: "Components gallery"},
		{path: HarnessPath, icon: "terminal", label: "Your own agent"},
	}}}

	adminArea = []places{
		wayBack,
		{"Oversight", []place{
			{path: "/admin", icon: "gauge", label: "Overview"},
			{path: "/admin/boundaries", icon: "shield", label: "Rules"},
			{path: "/admin/audit", icon: "list", label: "Audit trail"},
			{path: "/admin/computers", icon: "monitor", label: "Computers"},
			{path: "/admin/usage", icon: "activity", label: "Usage"},
		}},
		{"What coworkers use", []place{
			{path: "/admin/model", icon: "spark", label: "Model", closed: true},
			{path: "/admin/plugins", icon: "plug", label: "Connectors"},
			{path: "/admin/connectors", icon: "file", label: "Knowledge", closed: true},
			{path: "/admin/components", icon: "chart", label: "Components", also: []string{"/admin/playground"}, closed: true},
			{path: "/admin/handoffs", icon: "arrow-right", label: "Handoffs"},
		}},
		{"Access", []place{
			{path: "/admin/people", icon: "people", label: "People"},
			{path: "/admin/identity-providers", icon: "lock", label: "Identity providers"},
			{path: "/admin/credentials", icon: "key", label: "Credentials"},
		}},
	}
)

// area returns the sidebar's links, and whether the channels follow them. Auditors have only the administration.
func (s Shell) area(ctx context.Context) (area []places, working bool) {
	switch {
	case IsAuditor(ctx):
		return adminArea[1:], false
	case IsAdmin(ctx) && s.at(adminPlace.path):
		return adminArea, false
	case s.at(settingsPlace.path):
		return settingsArea, false
	}
	return workArea, true
}

// at reports whether the page is at a path or under it.
func (s Shell) at(path string) bool { return s.Path == path || strings.HasPrefix(s.Path, path+"/") }

// current returns the path of the last link that the page is under: an area's first link is above the others.
func (s Shell) current(area []places) (path string) {
	for _, group := range area {
		for _, link := range group.links {
			if s.at(link.path) || slices.ContainsFunc(link.also, s.at) {
				path = link.path
			}
		}
	}
	return path
}
