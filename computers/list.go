package computers

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// State is what a compartment is doing.
type State string

// The states of a compartment.
const (
	Stopped  State = "stopped"
	Starting State = "starting"
	Running  State = "running"
	Stopping State = "stopping"
)

// Status describes a computer, for administrators.
type Status struct {
	Key            Key
	Browser, Shell State
	InUse          bool
	Memory, Disk   int64     // bytes, of both compartments
	LastUse        time.Time // zero if it has not been used since the server started
	Isolation      string
}

// Isolation names the driver's confinement in a few words.
func (s *Supervisor) Isolation() string { return s.config.Driver.Isolation() }

// Runs reports whether a compartment of the computer is starting, running or stopping.
func (s *Supervisor) Runs(key Key) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.runs[Spec{key, Browser}] != nil || s.runs[Spec{key, Shell}] != nil
}

// List describes every computer that runs or has a lasting folder, the last used first.
// elsewhere is what Used gives on other supervisors of the same folders.
func (s *Supervisor) List(ctx context.Context, elsewhere ...Status) ([]Status, error) {
	var used []Status
	var measuring sync.WaitGroup
	measuring.Go(func() { used = slices.Concat(s.Used(ctx), elsewhere) })
	stored, err := s.config.Driver.List(ctx)
	measuring.Wait()
	if err != nil {
		return nil, err
	}
	slices.SortFunc(used, func(a, b Status) int { return a.LastUse.Compare(b.LastUse) })
	latest := map[Key]Status{}
	found := map[Key]Status{}
	for _, computer := range used {
		latest[computer.Key] = computer
		if computer.Browser != Stopped || computer.Shell != Stopped {
			found[computer.Key] = computer
		}
	}
	for _, folder := range stored {
		computer := cmp.Or(found[folder.Key], latest[folder.Key], s.stopped(folder.Key))
		computer.Disk += folder.Bytes
		found[folder.Key] = computer
	}
	return slices.SortedFunc(maps.Values(found), func(a, b Status) int {
		return cmp.Or(b.LastUse.Compare(a.LastUse), cmp.Compare(a.Key.Coworker, b.Key.Coworker),
			cmp.Compare(a.Key.Person, b.Key.Person))
	}), nil
}

// Disk is the bytes that all lasting folders take.
func (s *Supervisor) Disk(ctx context.Context) (total int64, err error) {
	stored, err := s.config.Driver.List(ctx)
	for _, folder := range stored {
		total += folder.Bytes
	}
	return total, err
}

func (s *Supervisor) stopped(key Key) Status {
	return Status{Key: key, Browser: Stopped, Shell: Stopped, Isolation: s.Isolation()}
}

// Used describes the computers that this supervisor has run, but for their disks.
func (s *Supervisor) Used(ctx context.Context) []Status {
	var measuring sync.WaitGroup
	s.mu.Lock()
	list := make([]Status, 0, len(s.lastUse))
	for key, used := range s.lastUse {
		list = append(list, s.stopped(key))
		computer := &list[len(list)-1]
		computer.LastUse = used
		for part, state := range map[Part]*State{Browser: &computer.Browser, Shell: &computer.Shell} {
			r := s.runs[Spec{key, part}]
			if r == nil {
				continue
			}
			*state = r.state()
			computer.InUse = computer.InUse || r.users > 0
			if *state == Running {
				measuring.Go(func() {
					bytes, _ := r.compartment.Memory(ctx) // one that has just ended uses none
					s.mu.Lock()
					defer s.mu.Unlock()
					computer.Memory += bytes
				})
			}
		}
	}
	s.mu.Unlock()
	measuring.Wait()
	return list
}
