// Package computertest gives tests real computers. The test binary itself is the
// program inside each compartment, so nothing has to be built first.
package computertest

import (
	"context"
	"log"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/browser/writes"
	"openbot/computers/drivers/local"
	"openbot/computers/link"
	"openbot/computers/program"
)

// Main is for TestMain. It serves as a compartment if a driver started this binary, and otherwise calls run.
func Main(run func()) {
	if program.Asked(os.Args[1:]) {
		program.Main()
	}
	var err error
	if computers.TestProgram, err = os.Executable(); err != nil {
		log.Fatal(err)
	}
	run()
}

// Driver returns a local driver in a temporary folder.
func Driver(t testing.TB) *local.Driver {
	t.Helper()
	driver, err := local.New(local.Config{Dir: filepath.Join(t.TempDir(), "computers")})
	require.NoError(t, err)
	return driver
}

// Supervisor returns a supervisor that is closed when the test ends. Unless config
// says otherwise it has a Driver of its own and a Gate that refuses every connection.
func Supervisor(t testing.TB, config computers.Config) *computers.Supervisor {
	t.Helper()
	if config.Driver == nil {
		config.Driver = Driver(t)
	}
	if config.Gate == nil {
		config.Gate = &Gate{}
	}
	supervisor := computers.New(config)
	t.Cleanup(supervisor.Close)
	return supervisor
}

// Use returns the link to a compartment, which is in use until the test ends.
func Use(t testing.TB, supervisor *computers.Supervisor, key computers.Key, part computers.Part) *link.Conn {
	t.Helper()
	conn, release, err := supervisor.Use(t.Context(), key, part)
	require.NoError(t, err)
	t.Cleanup(release)
	return conn
}

// Settings gives every compartment the same settings.
func Settings(
	settings computers.Settings,
) func(context.Context, computers.Key, computers.Part) (computers.Settings, error) {
	return func(context.Context, computers.Key, computers.Part) (computers.Settings, error) { return settings, nil }
}

// Gate connects the names in Hosts to the test's own servers and refuses all others.
// It permits every document.
type Gate struct {
	Hosts map[string]string // "host:port" as asked for, to the address of a server

	mu    sync.Mutex
	asked []string
}

// Dial implements computers.Gate.
func (g *Gate) Dial(ctx context.Context, _ computers.Key, _ computers.Part, hostport string) (net.Conn, error) {
	g.mu.Lock()
	g.asked = append(g.asked, hostport)
	g.mu.Unlock()
	address, known := g.Hosts[hostport]
	if !known {
		return nil, link.Errorf(link.Refused, "no rule allows %s", hostport)
	}
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

// Judge implements computers.Gate.
func (*Gate) Judge(context.Context, computers.Key, browser.Load) browser.Verdict {
	return browser.Verdict{Allowed: true}
}

// Asked lists what Dial was asked for, in order.
func (g *Gate) Asked() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.asked)
}

// Admit implements computers.Gate.
func (*Gate) Admit(_ context.Context, _ computers.Key, request *writes.Paused) { _, _ = request.Send() }
