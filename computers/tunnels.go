package computers

import (
	"maps"
	"net"
	"slices"
	"sync"
)

// Tunnels is the connections of all compartments. The zero value is ready for use.
type Tunnels struct {
	mu   sync.Mutex
	open map[*tunnel]net.Conn // the far end, which is nil until it is made
}

// tunnel is a connection of a compartment, from the moment that it is asked for.
type tunnel struct {
	Spec
	hostport string
	command  string // the id that it gave, if any
	cancel   func()
}

func (ts *Tunnels) add(t *tunnel) { ts.connected(t, nil) }

func (ts *Tunnels) connected(t *tunnel, remote net.Conn) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.open == nil {
		ts.open = map[*tunnel]net.Conn{}
	}
	ts.open[t] = remote
}

func (ts *Tunnels) remove(t *tunnel) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	delete(ts.open, t)
}

// Close closes the connections, open or being made, for which refused is true.
// Once it returns, they carry nothing more.
func (ts *Tunnels) Close(refused func(key Key, part Part, hostport, command string) bool) {
	ts.mu.Lock()
	tunnels := slices.Collect(maps.Keys(ts.open))
	ts.mu.Unlock()
	for _, t := range tunnels {
		if !refused(t.Key, t.Part, t.hostport, t.command) {
			continue
		}
		t.cancel()
		ts.mu.Lock()
		remote := ts.open[t]
		ts.mu.Unlock()
		if remote != nil {
			_ = remote.Close()
		}
	}
}
