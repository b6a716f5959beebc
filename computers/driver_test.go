package computers_test

import (
	"context"
	"net"
	"sync"
	"testing"

	"openbot/computers"
	"openbot/computers/computertest"
	"openbot/computers/link"
)

// pipes is a driver whose compartments are goroutines, so that a test can play the
// compartment's side and run on a fake clock.
type pipes struct {
	computers.Folders // for Pack and Unpack, which the supervisor never calls

	starting func(computers.Spec) error // if set, runs at each start
	stored   []computers.Stored         // if set, what List gives

	mu     sync.Mutex
	inside map[computers.Spec]*link.Conn
	events []string
}

type piped struct {
	net.Conn
	closed func()
}

func (p *pipes) note(event string, key computers.Key) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.events = append(p.events, event+" "+key.Coworker)
}

func (p *pipes) Start(_ context.Context, spec computers.Spec) (computers.Compartment, error) {
	if p.starting != nil {
		if err := p.starting(spec); err != nil {
			return nil, err
		}
	}
	p.note("start", spec.Key)
	near, far := net.Pipe()
	conn := link.Compartment(far)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inside[spec] = conn
	go func() { _, _ = computers.Hello.Call(context.Background(), conn, struct{}{}) }()
	return piped{near, func() { p.note("close", spec.Key) }}, nil
}

func (p *pipes) Wipe(_ context.Context, key computers.Key, part computers.Part) error {
	p.note("wipe "+string(part)+" of", key)
	return nil
}

func (p *pipes) List(context.Context) ([]computers.Stored, error) {
	if p.stored != nil {
		return p.stored, nil
	}
	return []computers.Stored{{Key: a, Part: computers.Browser, Bytes: 1}, {Key: a, Part: computers.Shell, Bytes: 2}, {Key: c, Part: computers.Shell}}, nil
}

func (*pipes) Isolation() string { return "none" }

func (piped) Memory(context.Context) (int64, error) { return 100, nil }
func (piped) Cause() string                         { return "it ran out of memory\x00" }
func (p piped) Close() error {
	p.closed()
	return p.Conn.Close()
}

var a, b, c = computers.Key{Coworker: "a"}, computers.Key{Coworker: "b"}, computers.Key{Coworker: "c"}

func supervise(t *testing.T, config computers.Config) (*computers.Supervisor, *pipes) {
	driver := &pipes{inside: map[computers.Spec]*link.Conn{}}
	config.Driver = driver
	return computertest.Supervisor(t, config), driver
}

// enter starts a compartment and returns its own end of the link.
func (p *pipes) enter(t *testing.T, s *computers.Supervisor, key computers.Key, part computers.Part) *link.Conn {
	computertest.Use(t, s, key, part)
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.inside[computers.Spec{Key: key, Part: part}]
}
