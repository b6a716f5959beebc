// Package chromium finds, starts and stops the browser process: its flags, its
// profile, the authorities that it trusts and, for a full browser, its display.
package chromium

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"

	"openbot/computers/browser/devtools"
)

// Options say how to start Chromium.
type Options struct {
	Executable    string
	Profile       string
	Proxy         string // host:port
	Full          bool   // with windows, on a virtual display
	CA            []byte // PEM
	Width, Height int
}

const (
	startLimit = time.Minute
	stopLimit  = 5 * time.Second
)

// Process is a running Chromium and the connection to it.
type Process struct {
	*devtools.Conn
	// Version is what the browser says of itself.
	Version browser.GetVersionResult

	cmd         *exec.Cmd
	output      tail
	exited      chan struct{}
	stopDisplay func()
}

// Start starts Chromium, with its own sandbox wherever that works, and waits until it answers.
func Start(ctx context.Context, o Options) (*Process, error) {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	if err := o.prepareProfile(ctx); err != nil {
		return nil, err
	}
	sandbox := os.Geteuid() != 0
	p, err := start(ctx, o, sandbox)
	if err != nil && sandbox && lacksSandbox(err.Error()) {
		return start(ctx, o, false)
	}
	return p, err
}

func lacksSandbox(output string) bool {
	output = strings.ToLower(output)
	return strings.Contains(output, "sandbox") || strings.Contains(output, "namespace") ||
		strings.Contains(output, "zygote")
}

func start(ctx context.Context, o Options, sandbox bool) (_ *Process, err error) {
	p := &Process{
		cmd:         exec.Command(o.Executable, o.flags(sandbox)...),
		exited:      make(chan struct{}),
		stopDisplay: func() {},
	}
	p.cmd.Env = append(p.cmd.Environ(), "HOME="+o.home(), "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "XDG_CACHE_HOME=",
		"DBUS_SESSION_BUS_ADDRESS=disabled:")
	if o.Full {
		var display string
		if display, p.stopDisplay, err = startDisplay(ctx, o.Width, o.Height); err != nil {
			return nil, err
		}
		p.cmd.Env = append(p.cmd.Env, "DISPLAY="+display)
	}
	if err := p.spawn(); err != nil {
		p.stopDisplay()
		return nil, fmt.Errorf("the browser did not start: %w", err)
	}
	p.Do(func() { p.Version, err = devtools.Call(ctx, p.Session(""), browser.GetVersion, cdp.Empty{}) })
	if err != nil {
		return nil, fmt.Errorf("the browser did not start: %s", p.Stop())
	}
	return p, nil
}

func (p *Process) spawn() error {
	theirIn, commands, err1 := os.Pipe()
	answers, theirOut, err2 := os.Pipe()
	defer theirIn.Close()
	defer theirOut.Close()
	p.cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	p.cmd.Stderr = &p.output
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.cmd.WaitDelay = 200 * time.Millisecond
	err := errors.Join(err1, err2)
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return errors.Join(err, commands.Close(), answers.Close())
	}
	p.Conn = devtools.Open(answers, commands)
	go func() {
		_ = p.cmd.Wait()
		p.kill()
		_ = p.Close()
		close(p.exited)
	}()
	return nil
}

func (p *Process) kill() { _ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) }

// Stop lets Chromium write its profile and exit, ends what is left of it, and
// says in one line how it ended. The caller must not hold the connection's lock.
func (p *Process) Stop() string {
	defer p.stopDisplay()
	defer time.AfterFunc(stopLimit, p.kill).Stop()
	p.Do(func() { devtools.Send(p.Session(""), browser.Close, cdp.Empty{}) })
	<-p.exited
	return strings.Join(strings.Fields(fmt.Sprintf("%s; %s", p.cmd.ProcessState, &p.output)), " ")
}

// tail keeps a process's complaints: the first fatal line, and the end of the rest.
type tail struct{ fatal, rest string }

func (t *tail) Write(p []byte) (int, error) {
	for line := range strings.Lines(string(p)) {
		switch {
		case strings.Contains(line, ":CONSOLE"): // what a page logs may be secret
		case t.fatal == "" && strings.Contains(line, "FATAL"):
			t.fatal = line
		default:
			t.rest += line
			t.rest = t.rest[max(0, len(t.rest)-1000):]
		}
	}
	return len(p), nil
}

func (t *tail) String() string { return t.fatal + t.rest }
