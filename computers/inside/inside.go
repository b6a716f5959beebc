// Package inside is the process at the top of a compartment. It takes stdin and
// stdout as the link, asks the server for its settings, runs the HTTP proxy that is
// the compartment's only way out, and serves the browser's or the shell's calls
// until the link closes.
package inside

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"

	"golang.org/x/sys/unix"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/link"
	"openbot/computers/shell"
)

// Option changes how Run sets a compartment up.
type Option func(*setup)

type setup struct {
	listener net.Listener
	address  string
	start    func(*exec.Cmd) error
}

// Listener makes the proxy accept on listener, and not on a loopback port of its
// own. Programs are told that it is at advertised, a "host:port".
func Listener(listener net.Listener, advertised string) Option {
	return func(s *setup) {
		s.listener = listener
		s.address = advertised
	}
}

// Starter makes the shell start its commands with start, which may confine them further.
func Starter(start func(*exec.Cmd) error) Option {
	return func(s *setup) { s.start = start }
}

// Run is the body of `openbot-computer <part> --home <home>`. It relies on a driver for
// confinement, and takes PATH and TMPDIR from the environment that the driver gave it.
func Run(ctx context.Context, part computers.Part, home string, options ...Option) error {
	if err := forbidTracing(); err != nil {
		return fmt.Errorf("protecting the link: %w", err)
	}
	if err := filterCalls(part); err != nil {
		return err
	}
	pipe, err := takeStdio()
	if err != nil {
		return fmt.Errorf("taking the link: %w", err)
	}
	conn := link.Compartment(pipe)
	defer conn.Close()
	var s setup
	for _, option := range options {
		option(&s)
	}
	if s.listener == nil {
		if s.listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return fmt.Errorf("starting the proxy: %w", err)
		}
		s.address = s.listener.Addr().String()
	}
	proxy := startProxy(conn, part, s.listener, s.address)
	defer proxy.close()
	settings, err := computers.Hello.Call(ctx, conn, struct{}{})
	if err != nil {
		return err
	}

	go returnMemory(ctx)
	switch part {
	case computers.Browser:
		executable, err := browser.Find(settings.Executable, settings.Full)
		if err != nil {
			return err
		}
		return limitProfile(ctx, home, settings.ProfileQuota, func(ctx context.Context) error {
			return browser.Serve(ctx, conn, browser.Config{
				Profile: home, Proxy: proxy.address, Failure: proxy.failure, Traffic: &proxy.traffic,
				CA: settings.CA, Executable: executable, Full: settings.Full,
				NavigationTimeout: settings.NavigationTimeout, ActionTimeout: settings.ActionTimeout,
			})
		})
	case computers.Shell:
		return shell.Serve(ctx, conn, shell.Config{
			Workspace: home, Proxy: proxy.address, CA: settings.CA, Path: os.Getenv("PATH"),
			Env:           settings.Env,
			Quota:         settings.Quota,
			Reserve:       settings.Reserve,
			CommandMemory: settings.CommandMemory,
			Start:         s.start,
		})
	}
	return fmt.Errorf("a computer has no part called %q", part)
}

type stdio struct {
	io.Reader
	io.WriteCloser
}

// takeStdio moves the link to descriptors that no child inherits. From then on
// stdin is empty and stdout is stderr, so that a stray print cannot corrupt the link.
func takeStdio() (io.ReadWriteCloser, error) {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	var moved [2]*os.File
	for fd, replacement := range []int{int(null.Fd()), unix.Stderr} {
		copied, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 3)
		if err != nil {
			return nil, err
		}
		moved[fd] = os.NewFile(uintptr(copied), "link")
		if err := unix.Dup2(replacement, fd); err != nil {
			return nil, err
		}
	}
	return stdio{moved[0], moved[1]}, nil
}
