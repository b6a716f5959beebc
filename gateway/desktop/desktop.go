// Package computer joins the gateway to the computers. It holds the Bots' browser,
// file and shell tools, the gate through which a computer reaches the network,
// and what people do with a computer: watch it, drive it, use its files, stop it.
package computer

import (
	"context"
	"slices"
	"sync"

	"openbot/computers"
	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/egress"
)

// Service is the product's computers.
type Service struct {
	gateway    *gateway.Gateway
	core       gateway.Config
	guard      *egress.Guard
	supervisor *computers.Supervisor
	wheels     *db.Mirror[[]db.Wheel]
	settings   computers.Settings
	holder     holder

	mu       sync.Mutex
	machines map[computers.Key]*machine
}

// New returns the service with no computer running. It fills in the config's Gate and Settings.
func New(ctx context.Context, g *gateway.Gateway, core gateway.Config, guard *egress.Guard, config computers.Config, settings computers.Settings) (*Service, error) {
	wheels, err := db.NewMirror(ctx, core.Store, "wheels", core.Store.WheelList)
	if err != nil {
		return nil, err
	}
	s := &Service{gateway: g, core: core, guard: guard, wheels: wheels, settings: settings, machines: map[computers.Key]*machine{}}
	config.Gate, config.Settings = gate{s}, s.settingsFor
	config.Downloading = s.followDownload
	config.Driver = fenced{config.Driver, core.Replicas}
	config.InUse = core.Store.ThreadsInUse
	s.supervisor = computers.New(config)
	s.share(core.Replicas)
	return s, nil
}

// Families returns the computer's tools.
func (s *Service) Families() []gateway.Family {
	return []gateway.Family{
		{
			Name: "browser", Title: "Browser", Computer: leaseOf, Readiness: s.pageReadiness,
			Tools: slices.Concat(s.lookingTools(), s.gestureTools(), s.formTools(), s.personTools()),
		},
		{Name: "files", Title: "Files", Computer: leaseOf, Readiness: s.wheelReadiness, Tools: s.fileTools()},
		{Name: "shell", Title: "Shell", Computer: leaseOf, Readiness: s.wheelReadiness, Tools: s.shellTools()},
	}
}

// Run keeps connections in line with the policy, and waiting browsers alive, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	var running sync.WaitGroup
	running.Go(func() { gate{s}.watchConnections(ctx) })
	running.Go(func() { s.holdWaiting(ctx) })
	running.Go(func() { s.keepTidy(ctx) })
	running.Wait()
	return nil
}

// Close stops every computer and returns when they are gone.
func (s *Service) Close() { s.supervisor.Close() }

func (s *Service) settingsFor(ctx context.Context, key computers.Key, _ computers.Part) (_ computers.Settings, err error) {
	if key == reader {
		return computers.Settings{}, nil
	}
	settings := s.settings
	settings.Full, err = s.core.Store.ComputerWantsFullBrowser(ctx, key.Coworker)
	return settings, err
}

func keyOf(caller calls.Caller) computers.Key {
	return keyFor(caller.Coworker.ID, caller.Person.ID, caller.Coworker.SharedComputer)
}

func keyFor(coworker, person string, shared bool) computers.Key {
	if shared {
		person = ""
	}
	return computers.Key{Coworker: coworker, Person: person}
}
