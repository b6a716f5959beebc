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
		computer.Disk += s.sizeOf(ctx, folder, computer)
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
		total += s.sizeOf(ctx, folder, s.statusOf(folder.Key))
	}
	return total, cmp.Or(err, ctx.Err())
}

// sizeLife is how long the size of a folder at rest is remembered. Somebody may change it by hand.
const sizeLife = time.Hour

// folderSize is what a folder held while its compartment was stopped.
type folderSize struct {
	bytes int64
	at    time.Time
}

// sizeOf measures a folder, unless its computer has not been used since that was last done.
func (s *Supervisor) sizeOf(ctx context.Context, folder Stored, computer Status) int64 {
	if folder.Measure == nil {
		return folder.Bytes
	}
	spec := Spec{folder.Key, folder.Part}
	atRest := *computer.state(folder.Part) == Stopped
	s.mu.Lock()
	size := s.sizes[spec]
	s.mu.Unlock()
	if atRest && size.at.After(computer.LastUse) && time.Since(size.at) < sizeLife {
		return size.bytes
	}
	size.at = time.Now()
	size.bytes = folder.Measure(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sizes, spec)
	if atRest && ctx.Err() == nil {
		s.sizes[spec] = size
	}
	return size.bytes
}

func (c *Status) state(part Part) *State {
	if part == Browser {
		return &c.Browser
	}
	return &c.Shell
}

// statusOf describes a computer as this supervisor knows it, but for its memory and its disk.
func (s *Supervisor) statusOf(key Key) Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	computer := s.stopped(key)
	computer.LastUse = s.lastUse[key]
	for _, part := range []Part{Browser, Shell} {
		if r := s.runs[Spec{key, part}]; r != nil {
			*computer.state(part) = r.state()
			computer.InUse = computer.InUse || r.users > 0
		}
	}
	return computer
}

func (s *Supervisor) stopped(key Key) Status {
	return Status{Key: key, Browser: Stopped, Shell: Stopped, Isolation: s.Isolation()}
}

// Used describes the computers that this supervisor has run, but for their disks.
func (s *Supervisor) Used(ctx context.Context) []Status {
	s.mu.Lock()
	keys := slices.Collect(maps.Keys(s.lastUse))
	s.mu.Unlock()
	list := make([]Status, len(keys))
	var measuring sync.WaitGroup
	for i, key := range keys {
		list[i] = s.statusOf(key)
		if list[i].Browser == Running || list[i].Shell == Running {
			measuring.Go(func() { list[i].Memory = s.memoryOf(ctx, key) })
		}
	}
	measuring.Wait()
	return list
}

func (s *Supervisor) memoryOf(ctx context.Context, key Key) (total int64) {
	for _, part := range []Part{Browser, Shell} {
		s.mu.Lock()
		r := s.runs[Spec{key, part}]
		running := r != nil && r.state() == Running
		s.mu.Unlock()
		if running {
			bytes, _ := r.compartment.Memory(ctx) // one that has just ended uses none
			total += bytes
		}
	}
	return total
}
