// Package computer is a coworker's tools for its browser, its files and its shell.
package computer

import (
	"slices"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/desktop"
	"openbot/gateway/desktop/outbound"
	"openbot/gateway/egress"
	"openbot/gateway/tools/computer/jobs"
	"openbot/gateway/vault"
)

// Config is what the tools use.
type Config struct {
	Sessions  *desktop.Sessions
	Wheels    *desktop.Wheels
	Outbound  *outbound.Service
	Downloads *desktop.Downloads
	Channels  *channels.Service
	Jobs      *jobs.Service
	Store     *db.Store
	Vault     *vault.Vault
	Guard     *egress.Guard
}

// browserTools act in the browser.
type browserTools struct {
	sessions  *desktop.Sessions
	downloads *desktop.Downloads
	outbound  *outbound.Service
	store     *db.Store
	vault     *vault.Vault
	guard     *egress.Guard
}

// workspaceTools act on the files and in the shell.
type workspaceTools struct {
	sessions *desktop.Sessions
	outbound *outbound.Service
	channels *channels.Service
	jobs     *jobs.Service
	store    *db.Store
}

// Families returns the computer's tools.
func Families(c Config) []gateway.Family {
	browser := &browserTools{
		sessions: c.Sessions, downloads: c.Downloads, outbound: c.Outbound,
		store: c.Store, vault: c.Vault, guard: c.Guard,
	}
	tools := slices.Concat(browser.lookingTools(), browser.gestureTools(), browser.formTools(), browser.personTools())
	workspace := &workspaceTools{
		sessions: c.Sessions, outbound: c.Outbound, channels: c.Channels, jobs: c.Jobs, store: c.Store,
	}
	return []gateway.Family{
		{
			Name: desktop.BrowserFamily, Title: "Browser", Computer: desktop.LeaseOf, Readiness: c.Wheels.PageReadiness,
			Tools: append(tools, browser.stepsTool(tools)),
		},
		{
			Name: "files", Title: "Files", Computer: desktop.LeaseOf, Readiness: c.Wheels.Readiness,
			Tools: workspace.fileTools(),
		},
		{
			Name: "shell", Title: "Shell", Computer: desktop.LeaseOf, Readiness: c.Wheels.Readiness,
			Tools: workspace.shellTools(),
		},
	}
}
