package plain

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"openbot/computers"
	"openbot/computers/switchboard"
)

// watchEvery is how often memory is measured, there being no control group to limit it.
const watchEvery = 250 * time.Millisecond

// compartment is a process and all else that runs as its user.
type compartment struct {
	io.Reader
	io.WriteCloser
	driver *Driver
	user   int
	temp   string
	stderr computers.StderrTail

	overdue chan struct{} // closed when it has outlived its grace
	gone    chan struct{} // closed when no process is left, and cause and failure are set
	cause   string
	failure error
}

// launch forks from a confined thread, so the program is confined from its first instruction.
func (c *compartment) launch(cmd *exec.Cmd, sees view) error {
	cmd.Stderr = &c.stderr
	cmd.WaitDelay = 100 * time.Millisecond
	err := switchboard.Start(cmd, c.user, func() (err error) {
		if err := sees.restrictThread(); err != nil {
			return err
		}
		if c.WriteCloser, err = cmd.StdinPipe(); err != nil {
			return err
		}
		c.Reader, err = cmd.StdoutPipe()
		return err
	})
	if err != nil {
		return err
	}
	c.overdue = make(chan struct{})
	c.gone = make(chan struct{})
	go c.watch(cmd)
	return nil
}

// watch ends all the user's processes when the first exits, or when together they pass the limit on memory.
func (c *compartment) watch(cmd *exec.Cmd) {
	defer close(c.gone)
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait() // its state says how it ended
	}()
	for measure := time.Tick(watchEvery); c.cause == ""; {
		select {
		case <-exited:
			c.cause = c.stderr.Exit(cmd.ProcessState.ExitCode())
			if !cmd.ProcessState.Exited() {
				c.cause = "it was ended by a " + cmd.ProcessState.String()
			}
		case <-c.overdue:
			c.cause = "it stopped answering"
		case <-measure:
			if c.driver.memory.of(c.user) > c.driver.config.Memory {
				c.cause = "it ran out of memory"
			}
		}
	}
	c.failure = c.sweep()
}

// sweep removes all that the user has outside its lasting folder.
func (c *compartment) sweep() error { return errors.Join(killAll(c.user), os.RemoveAll(c.temp)) }

func (c *compartment) Close() error {
	_ = c.WriteCloser.Close()
	defer time.AfterFunc(computers.Grace, func() { close(c.overdue) }).Stop()
	<-c.gone
	return c.failure
}

func (c *compartment) Memory(context.Context) (int64, error) { return c.driver.memory.of(c.user), nil }

func (c *compartment) Cause() string { return c.cause }
