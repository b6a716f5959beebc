package computer

import (
	"context"
	"io"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/shell"
	"openbot/gateway/base/calls"
	"openbot/gateway/ops/replicas"
)

// All that a server knows of a computer is on the replica that holds its lease, and all work
// on it is done there. The gateway takes a Bot's calls there; this file takes everything else.

type (
	// act is work that a caller's person does on their computer.
	act[In, Out any] func(ctx context.Context, caller calls.Caller, in In, content io.Reader) (Out, error)
	asked[In any]    struct {
		Caller calls.Caller
		In     In
	}
	none = struct{}
)

// holder is the work that is done where the computer is held.
type holder struct {
	control         act[none, Control]
	pageLost        act[none, bool]
	take, release   act[none, none]
	drive           act[[]Input, none]
	stage           act[browser.File, string]
	record, discard act[none, none]
	recorded        act[none, []Deed]
	files           act[string, Listing]
	upload          act[string, Saved]
	undoUpload      act[string, none]
	download        replicas.Work[asked[string], chunk]
	watch           replicas.Work[viewer, Screen]
	stop            replicas.Work[computers.Part, none]
	extract         replicas.Work[int, shell.Text]
	list            replicas.Work[none, []computers.Status]
	usedElsewhere   func(context.Context) [][]computers.Status
}

func (s *Service) share(m *replicas.Member) {
	m.OnRelease = s.forget
	s.holder = holder{
		control: share(m, "control", plain(s.controlHere)),
		take:    share(m, "take", deed(s.take)),
		release: share(m, "release", deed(s.release)),
		drive:   share(m, "drive", s.drive),
		stage:   share(m, "stage", s.stage),

		pageLost: share(m, "page lost", plain(s.pageLost)),
		record:   share(m, "record", deed(s.record)),
		discard:  share(m, "discard", deed(s.discard)),
		recorded: share(m, "recorded", plain(s.recorded)),

		files:    share(m, "files", s.files),
		upload:   share(m, "upload", s.uploadFile),
		download: replicas.Share(m, "download", s.download),
		extract:  replicas.Share(m, "extract", replicas.Once(s.extract)),

		undoUpload: share(m, "undo-upload", s.undoUpload),

		watch:         replicas.Share(m, "watch", s.watchHere),
		stop:          replicas.Share(m, "stop", s.stop),
		list:          replicas.Share(m, "list", replicas.Once(s.list)),
		usedElsewhere: replicas.Poll(m, "used", s.supervisor.Used),
	}
}

func share[In, Out any](m *replicas.Member, name string, here act[In, Out]) act[In, Out] {
	work := replicas.Share(m, name, replicas.Once(func(ctx context.Context, a asked[In], content io.Reader) (Out, error) {
		return here(ctx, a.Caller, a.In, content)
	}))
	return func(ctx context.Context, caller calls.Caller, in In, content io.Reader) (Out, error) {
		return work.One(ctx, leaseOf(caller), asked[In]{caller, in}, content)
	}
}

// plain is an act that needs only its caller, and deed one that has no result either.
func plain[Out any](f func(context.Context, calls.Caller) (Out, error)) act[none, Out] {
	return func(ctx context.Context, caller calls.Caller, _ none, _ io.Reader) (Out, error) {
		return f(ctx, caller)
	}
}

func deed(f func(context.Context, calls.Caller) error) act[none, none] {
	return plain(func(ctx context.Context, caller calls.Caller) (none, error) { return none{}, f(ctx, caller) })
}

func (a act[In, Out]) do(ctx context.Context, caller calls.Caller, in In) error {
	_, err := a(ctx, caller, in, nil)
	return err
}

func leaseOf(caller calls.Caller) replicas.Key { return replicas.Key(keyOf(caller)) }

// forget stops a computer whose lease ends. What was known of it would be stale by the time that it came back.
func (s *Service) forget(lease replicas.Key) {
	key := Key(lease)
	s.recordTyping(s.machine(key))
	_ = s.supervisor.Stop(context.Background(), key) // fails only when its context ends
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.machines, key)
}

// spare reports whether nothing would be lost with a computer's lease.
func (s *Service) spare(lease replicas.Key) bool {
	m := s.machine(Key(lease))
	m.mu.Lock()
	recorded := m.recording != nil
	m.mu.Unlock()
	return !recorded && !s.supervisor.Runs(m.key)
}

// fenced is a driver that acts only under the computer's lease. Since all that a compartment
// is told and all that it sends to the network cross its link, fencing the link fences both.
type fenced struct {
	computers.Driver
	member *replicas.Member
}

func (f fenced) Start(ctx context.Context, spec computers.Spec) (computers.Compartment, error) {
	fence := f.member.Fence(replicas.Key(spec.Key))
	if err := fence(ctx); err != nil {
		return nil, err
	}
	compartment, err := f.Driver.Start(ctx, spec)
	if err != nil {
		return nil, err
	}
	open, cancel := context.WithCancel(context.Background())
	return fencedLink{compartment, func() error { return fence(open) }, cancel}, nil
}

func (f fenced) Wipe(ctx context.Context, key Key, part computers.Part) error {
	if err := f.member.Fence(replicas.Key(key))(ctx); err != nil {
		return err
	}
	return f.Driver.Wipe(ctx, key, part)
}

type fencedLink struct {
	computers.Compartment
	fence  func() error
	cancel func()
}

func (l fencedLink) Read(p []byte) (int, error) {
	n, err := l.Compartment.Read(p)
	if ended := l.fence(); ended != nil {
		return 0, ended
	}
	return n, err
}

func (l fencedLink) Write(p []byte) (int, error) {
	if err := l.fence(); err != nil {
		return 0, err
	}
	return l.Compartment.Write(p)
}

func (l fencedLink) Close() error {
	l.cancel()
	return l.Compartment.Close()
}
