package docker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/events"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/pkg/stdcopy"

	"openbot/computers"
)

// engineTimeout is how long the engine has to start or to remove a container.
const engineTimeout = 90 * time.Second

// compartment is a running container and the connection that is attached to it.
type compartment struct {
	*io.PipeReader // stdout
	driver         *Driver
	id             string
	attached       types.HijackedResponse
	unwatch        context.CancelFunc

	outputEnded chan struct{} // closed when its output has ended, and stderr is complete
	stderr      computers.StderrTail

	gone   chan struct{} // closed when it has been removed, and status and ending are set
	status int
	ending string // set if the status does not explain it
}

func (d *Driver) run(ctx context.Context, id string) (*compartment, error) {
	attached, err := d.engine.ContainerAttach(ctx, id, container.AttachOptions{
		Stream: true,
		Stdin:  true,
		Stdout: true,
		Stderr: true,
	})
	if err != nil {
		return nil, err
	}
	if err := d.engine.ContainerStart(ctx, id, container.StartOptions{}); err != nil {
		attached.Close()
		return nil, err
	}
	stdout, output := io.Pipe()
	watching, unwatch := context.WithCancel(context.Background())
	c := &compartment{
		PipeReader: stdout, driver: d, id: id, attached: attached, unwatch: unwatch,
		outputEnded: make(chan struct{}), gone: make(chan struct{}),
	}
	go c.watch(watching)
	go func() {
		defer close(c.outputEnded)
		defer output.Close()
		_, _ = stdcopy.StdCopy(errorlessWriter{output}, &c.stderr, attached.Reader)
	}()
	return c, nil
}

// errorlessWriter discards what is written after its reader has gone, so that a container can finish.
type errorlessWriter struct{ io.Writer }

func (w errorlessWriter) Write(p []byte) (int, error) {
	_, _ = w.Writer.Write(p)
	return len(p), nil
}

// watch learns how the container ends from the engine's events, since a removed one cannot be asked.
func (c *compartment) watch(ctx context.Context) {
	defer close(c.gone)
	happened, failed := c.driver.engine.Events(ctx, events.ListOptions{
		Since:   "1",
		Filters: filters.NewArgs(filters.Arg("container", c.id)),
	})
	var starved time.Time
	for {
		select {
		case err := <-failed:
			c.ending = fmt.Sprintf("the Docker engine stopped answering (%v)", err)
			return
		case event := <-happened:
			switch at := time.Unix(0, event.TimeNano); event.Action {
			case events.ActionOOM:
				starved = at
			case events.ActionDie:
				c.status, _ = strconv.Atoi(event.Actor.Attributes["exitCode"])
			case events.ActionDestroy:
				// A command may be killed for memory and the compartment live on, so only a recent kill is the cause.
				if at.Sub(starved) < computers.Grace {
					c.ending = "it ran out of memory"
				}
				return
			}
		}
	}
}

func (c *compartment) Write(p []byte) (int, error) { return c.attached.Conn.Write(p) }

func (c *compartment) Close() error {
	_ = c.PipeReader.Close()
	_ = c.attached.CloseWrite()
	select {
	case <-c.gone:
	case <-time.After(computers.Grace):
	}
	ctx, cancel := context.WithTimeout(context.Background(), engineTimeout)
	defer cancel()
	err := c.driver.remove(ctx, c.id)
	if err != nil {
		cancel()
	}
	for _, end := range []chan struct{}{c.gone, c.outputEnded} {
		select {
		case <-end:
		case <-ctx.Done():
		}
	}
	c.unwatch()
	c.attached.Close()
	<-c.gone
	<-c.outputEnded
	return err
}

func (c *compartment) Cause() string { return cmp.Or(c.ending, c.stderr.Exit(c.status)) }

// Memory leaves out the file cache that the kernel can drop, as `docker stats` does.
func (c *compartment) Memory(ctx context.Context) (int64, error) {
	answer, err := c.driver.engine.ContainerStatsOneShot(ctx, c.id)
	if err != nil {
		return 0, err
	}
	defer answer.Body.Close()
	var stats container.StatsResponse
	err = json.NewDecoder(answer.Body).Decode(&stats)
	memory := stats.MemoryStats
	cache := max(memory.Stats["inactive_file"], memory.Stats["total_inactive_file"])
	return max(0, int64(memory.Usage)-int64(cache)), err
}
