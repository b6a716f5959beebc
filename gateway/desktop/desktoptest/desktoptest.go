// Package desktoptest wires real computers to a test's gateway.
package desktoptest

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/computertest"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/desktop"
	"openbot/gateway/egress"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/tools/computer"
	"openbot/gateway/tools/computer/jobs"
)

// New returns a desktop whose tools are registered with g. It runs until the test ends.
func New(t testing.TB, g *gatewaytest.Gateway, guard *egress.Guard, settings computers.Settings) *desktop.Desktop {
	t.Helper()
	return NewWithDriver(t, g, guard, computertest.Driver(t), settings)
}

// NewWithDriver is New with compartments that the test supplies.
func NewWithDriver(
	t testing.TB, g *gatewaytest.Gateway, guard *egress.Guard, driver computers.Driver, settings computers.Settings,
	amend ...func(*desktop.Config),
) *desktop.Desktop {
	t.Helper()
	config := desktop.Config{
		Gateway: g.Gateway, Store: g.Store, Policy: g.Policy, Audit: g.Audit, Vault: g.Vault,
		Approvals: g.Approvals, Pauses: g.Pauses, Replicas: g.Replicas, Guard: guard, Disk: g.Disk,
		Supervisor: computers.Config{Driver: driver}, Settings: settings,
	}
	for _, change := range amend {
		change(&config)
	}
	d, err := desktop.New(t.Context(), config)
	require.NoError(t, err)
	conversations := channels.New(g.Store, roster.New(g.Store, g.Audit))
	background := jobs.New(jobs.Config{
		Store: g.Store, Audit: g.Audit, Vault: g.Vault, Pauses: g.Pauses, Replicas: g.Replicas,
		Sessions: d.Sessions, Channels: conversations,
	})
	g.Register(computer.Families(computer.Config{
		Sessions: d.Sessions, Outbound: d.Outbound, Channels: conversations, Jobs: background,
		Wheels: d.Wheels, Downloads: d.Downloads, Store: g.Store, Vault: g.Vault, Guard: guard,
	})...)
	var running sync.WaitGroup
	ctx := t.Context()
	running.Go(func() { _ = d.Run(ctx) })
	t.Cleanup(func() {
		running.Wait()
		background.Close()
		d.Close()
	})
	return d
}
