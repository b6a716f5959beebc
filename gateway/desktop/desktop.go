// Package desktop is a computer's owner on the server. It starts compartments under the computer's lease, is the
// gate through which they reach the network, and does what people do with a computer: watch it, drive it, use its
// files, stop it. The coworkers' tools, in gateway/tools/computer, reach a computer through its Sessions.
package desktop

import (
	"context"
	"slices"
	"sync"
	"time"

	"openbot/computers"
	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/desktop/apikeys"
	"openbot/gateway/desktop/checkpoints"
	"openbot/gateway/desktop/outbound"
	"openbot/gateway/desktop/shellproxy"
	"openbot/gateway/egress"
	"openbot/gateway/ops/disk"
	"openbot/gateway/ops/replicas"
	"openbot/gateway/pause"
	"openbot/gateway/policy"
	"openbot/gateway/vault"
)

// Config is what the desktop's parts are built from.
type Config struct {
	Gateway   *gateway.Gateway
	Store     *db.Store
	Policy    *policy.Service
	Audit     *audit.Log
	Vault     *vault.Vault
	Approvals *approvals.Service
	Pauses    *pause.Service
	Replicas  *replicas.Member
	Guard     *egress.Guard
	Disk      disk.Reserve
	// Supervisor gives the driver and the limits. New fills in the rest of it.
	Supervisor computers.Config
	// Settings are those of every compartment.
	Settings computers.Settings
	// Checkpoints bound what is kept of each workspace.
	Checkpoints checkpoints.Limits
	// CommandPatience is how long a command's request is held, if not for a minute.
	CommandPatience time.Duration
}

// Desktop is the parts that New builds. Each user takes the part that it needs.
type Desktop struct {
	Sessions   *Sessions
	Outbound   *outbound.Service
	Wheels     *Wheels
	Inputs     *Inputs
	Recordings *Recordings
	Screens    *Screens
	Files      *Files
	Rewinds    *Rewinds
	Downloads  *Downloads
	Documents  *Documents
	Logins     *Logins
	APIKeys    *apikeys.Service
	Admin      *Admin
	Janitor    *Janitor

	gate       *gate
	supervisor *computers.Supervisor
}

// New returns the desktop with no computer running.
func New(ctx context.Context, c Config) (*Desktop, error) {
	drivers, err := newDrivers(ctx, c.Store)
	if err != nil {
		return nil, err
	}
	authority, err := shellproxy.NewAuthority()
	if err != nil {
		return nil, err
	}
	states := &states{byKey: map[Key]*state{}}
	log := activityLog{audit: c.Audit, vault: c.Vault}
	requests := outbound.New(outbound.Config{
		Gateway: c.Gateway, Policy: c.Policy, Approvals: c.Approvals, Store: c.Store,
		CommandPatience: c.CommandPatience,
	})
	gate := &gate{
		gateway: c.Gateway, policy: c.Policy, pauses: c.Pauses, guard: c.Guard,
		states: states, drivers: drivers, tunnels: new(computers.Tunnels),
		store: c.Store, vault: c.Vault, outbound: requests, largeBodies: make(chan struct{}, 4),
		apiKeys: apikeys.New(c.Store, c.Vault), authority: authority,
	}

	config := c.Supervisor
	config.Driver = fencedDriver{config.Driver, c.Replicas}
	config.Gate = gate
	config.Tunnels = gate.tunnels
	config.Settings = settingsFrom(c.Store, c.Settings, authority)
	config.InUse = c.Store.ThreadsInUse
	supervisor := computers.New(config)

	sessions := &Sessions{
		supervisor: supervisor, store: c.Store, audit: c.Audit, states: states, drivers: drivers, gate: gate,
		checkpoints: checkpoints.New(c.Store, c.Disk, c.Checkpoints),
	}
	sessions.startEarly = shareCommand(c.Replicas, "start early", sessions.startEarlyHere)
	wheels := newWheels(c.Replicas, sessions, c.Gateway, c.Approvals, c.Pauses, log)
	screens := newScreens(c.Replicas, sessions)
	files := newFiles(c.Replicas, sessions, c.Disk, log)
	downloads := &Downloads{sessions: sessions, files: files, gateway: c.Gateway, log: log}
	documents := newDocuments(c.Replicas, supervisor)
	janitor := newJanitor(c.Replicas, sessions, requests, c.Approvals, log)
	supervisor.OnDownload(downloads.follow)
	c.Replicas.OnRelease = janitor.forget

	return &Desktop{
		Sessions:   sessions,
		Outbound:   requests,
		Wheels:     wheels,
		Inputs:     newInputs(c.Replicas, wheels, requests, log),
		Recordings: newRecordings(c.Replicas, wheels, states),
		Screens:    screens,
		Files:      files,
		Rewinds:    newRewinds(c.Replicas, sessions.checkpoints, files, documents),
		Downloads:  downloads,
		Documents:  documents,
		Logins:     &Logins{store: c.Store, vault: c.Vault},
		APIKeys:    gate.apiKeys,
		Admin:      newAdmin(c.Replicas, sessions, wheels, screens),
		Janitor:    janitor,
		gate:       gate,
		supervisor: supervisor,
	}, nil
}

// Run keeps connections in line with the policy, and waiting browsers alive, until ctx ends.
func (d *Desktop) Run(ctx context.Context) error {
	var running sync.WaitGroup
	running.Go(func() { d.gate.watchConnections(ctx) })
	running.Go(func() { d.Janitor.keepAwaitedBrowsers(ctx) })
	running.Go(func() { d.Janitor.lapseLostRequests(ctx) })
	running.Go(func() { d.Janitor.keepTidy(ctx) })
	running.Go(func() { d.Rewinds.KeepExpiring(ctx) })
	running.Wait()
	return nil
}

// Close stops every computer and returns when they are gone.
func (d *Desktop) Close() { d.supervisor.Close() }

func settingsFrom(store *db.Store, common computers.Settings, authority *shellproxy.Authority) computers.SettingsFunc {
	return func(ctx context.Context, key Key, part computers.Part) (_ computers.Settings, err error) {
		if key == documentReader || key == previewer {
			return computers.Settings{}, nil
		}
		settings := common
		if part == computers.Shell {
			settings.CA = slices.Concat(authority.PEM(), common.CA)
		}
		settings.Full, err = store.ComputerWantsFullBrowser(ctx, key.Coworker)
		return settings, err
	}
}

// Key names a computer: a coworker's id, and a person's unless it is shared.
type Key = computers.Key

func keyOf(caller calls.Caller) Key {
	return keyFor(caller.Coworker.ID, caller.Person.ID, caller.Coworker.SharedComputer)
}

func keyFor(coworker, person string, shared bool) Key {
	if shared {
		person = ""
	}
	return Key{Coworker: coworker, Person: person}
}
