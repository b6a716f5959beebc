package computers

import (
	"context"
	"net"
	"regexp"
	"time"

	"openbot/computers/browser"
	"openbot/computers/browser/writes"
	"openbot/computers/link"
)

const (
	maxConnections = 512 // of one compartment
	maxHostAndPort = 260
	dialTimeout    = 30 * time.Second
)

var hostAndPort = regexp.MustCompile(`^([\w.-]+|\[[[:xdigit:]:.]+\]):\d{1,5}$`)

// Gate is a computer's only way out. The key and the part are the server's own
// knowledge; the other arguments come from the compartment.
type Gate interface {
	// Dial judges a connection and makes it. The compartment reads the message of an error,
	// and a *link.Error with the code link.Refused becomes a 403 from its proxy.
	Dial(ctx context.Context, key Key, part Part, hostport string) (net.Conn, error)
	Judge(ctx context.Context, key Key, load browser.Load) browser.Verdict
	// Admit judges a browser's request that can change something, and sends, holds or refuses it.
	Admit(ctx context.Context, key Key, request *writes.Paused)
}

type commandKey struct{}

// WithCommand returns a context for a connection that says that it is from the command with this id.
func WithCommand(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, commandKey{}, id)
}

// CommandOf returns the id of the command that a connection says that it is from, or "".
func CommandOf(ctx context.Context) string {
	id, _ := ctx.Value(commandKey{}).(string)
	return id
}

// OnDownload has follow called for each download that a browser begins. It may last as long as the download.
func (s *Supervisor) OnDownload(follow func(ctx context.Context, key Key, download browser.Download)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onDownload = follow
}

func (s *Supervisor) handleGateCalls(r *run, conn *link.Conn) {
	Dial.HandleStream(conn, func(ctx context.Context, hostport string) (struct{}, func(net.Conn), error) {
		carry, err := s.dial(ctx, r, hostport)
		return struct{}{}, carry, err
	})
	DialForCommand.HandleStream(conn, func(ctx context.Context, asked CommandDial) (struct{}, func(net.Conn), error) {
		carry, err := s.dial(WithCommand(ctx, asked.Command), r, asked.HostPort)
		return struct{}{}, carry, err
	})
	if r.Part == Browser {
		browser.Judge.Handle(conn, func(ctx context.Context, load browser.Load) (browser.Verdict, error) {
			return s.config.Gate.Judge(ctx, r.Key, load), nil
		})
		writes.Handle(conn, func(ctx context.Context, request *writes.Paused) {
			s.config.Gate.Admit(ctx, r.Key, request)
		})
		browser.InUse.Handle(conn, func(ctx context.Context, threads []string) ([]string, error) {
			if s.config.InUse == nil {
				return nil, nil
			}
			return s.config.InUse(ctx, threads)
		})
	}
	s.mu.Lock()
	onDownload := s.onDownload
	s.mu.Unlock()
	if r.Part == Browser && onDownload != nil {
		browser.Downloading.Handle(conn, func(ctx context.Context, download browser.Download) (struct{}, error) {
			onDownload(ctx, r.Key, download)
			return struct{}{}, nil
		})
	}
}

func (s *Supervisor) dial(ctx context.Context, r *run, hostport string) (carry func(net.Conn), err error) {
	if len(hostport) > maxHostAndPort || !hostAndPort.MatchString(hostport) {
		return nil, link.Errorf(link.Invalid, "%.100q is not a host and a port", hostport)
	}
	ctx, cancel := context.WithCancel(ctx)
	// The tunnel is listed before it is judged, so that Tunnels.Close cannot miss it.
	t := &tunnel{Spec: r.Spec, hostport: hostport, command: CommandOf(ctx), cancel: cancel}
	if !s.addTunnel(r, t) {
		cancel()
		return nil, link.Errorf(link.Failed, "this computer already has %d open connections, which is the limit",
			maxConnections)
	}
	slow := time.AfterFunc(dialTimeout, cancel)
	remote, err := s.config.Gate.Dial(ctx, r.Key, r.Part, hostport)
	if !slow.Stop() && err != nil {
		err = link.Errorf(link.Failed, "%s did not answer in %v", hostport, dialTimeout)
	}
	if err != nil {
		s.removeTunnel(r, t)
		return nil, err
	}

	s.config.Tunnels.connected(t, remote)
	return func(stream net.Conn) {
		defer s.removeTunnel(r, t)
		link.Join(ctx, stream, remote)
	}, nil
}

func (s *Supervisor) addTunnel(r *run, t *tunnel) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.tunnels >= maxConnections {
		return false
	}
	r.tunnels++
	s.config.Tunnels.add(t)
	return true
}

func (s *Supervisor) removeTunnel(r *run, t *tunnel) {
	t.cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	r.tunnels--
	s.config.Tunnels.remove(t)
}
