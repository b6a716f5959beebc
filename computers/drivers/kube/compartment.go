package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strconv"
	"time"

	"openbot/computers"
	"openbot/computers/drivers/kube/keeper"
	"openbot/computers/link"
)

// compartment is a pod that does a job, and the connection to its keeper.
type compartment struct {
	net.Conn   // the job's stdin and stdout
	driver     *Driver
	claim, pod *object
	keeper     *link.Conn
	ending     keeper.Ending
}

func (d *Driver) launch(ctx context.Context, spec computers.Spec, job keeper.Job) (_ *compartment, err error) {
	ctx, cancel := context.WithTimeout(ctx, keeper.StartTimeout)
	defer cancel()
	token, err := keeper.NewToken()
	if err != nil {
		return nil, err
	}
	c := &compartment{driver: d}
	if c.claim, err = d.ensureClaim(ctx, spec); err != nil {
		return nil, err
	}
	if job == keeper.Serve {
		if err := d.evict(ctx, d.name(spec)); err != nil {
			return nil, err
		}
	}
	// A request that is cut off may still be carried out, and would leave a pod behind.
	creating, cancel := context.WithTimeout(context.WithoutCancel(ctx), keeper.StartTimeout)
	defer cancel()
	manifest := d.pod(spec, job, token.Name, c.claim.Metadata.Annotations[usedAnnotation] == "")
	if c.pod, err = exchange[*object](creating, d.pods.creation(), manifest); err != nil {
		return nil, err
	}
	if err = c.connect(ctx, token); err == nil {
		if _, c.Conn, err = keeper.Run.Open(ctx, c.keeper, job); err == nil {
			return c, nil
		}
		_ = c.keeper.Close()
	}
	deleting, cancel := context.WithTimeout(context.WithoutCancel(ctx), computers.Grace)
	defer cancel()
	return nil, errors.Join(err, d.pods.delete(deleting, c.pod))
}

// evict ends the pod of another server, which may still be saving its cookies.
func (d *Driver) evict(ctx context.Context, name string) error {
	old, err := d.getOwned(ctx, d.pods, name)
	if old == nil {
		return err
	}
	if err := d.pods.remove(ctx, old); err != nil {
		return fmt.Errorf("its last pod has not ended, as happens while a node is lost: %w", err)
	}
	return nil
}

// connect waits for the pod to run, learns the name of its keeper's token from its log, and dials it.
func (c *compartment) connect(ctx context.Context, token keeper.Token) error {
	pods := c.driver.pods
	pod, err := pods.await(ctx, c.pod, func(pod *object) bool { return pod.running() || pod.willNotRun() })
	if err != nil && ctx.Err() == nil {
		return err
	} else if !pod.running() || pod.willNotRun() {
		return errors.New(pod.problem())
	}
	name, err := pods.firstLine(ctx, pod)
	if err != nil {
		return fmt.Errorf("its pod's log could not be read: %w", err)
	} else if len(name) != len(token.Name) {
		return fmt.Errorf("its pod said %.300q; COMPUTER_IMAGE must be of this server's version", name)
	}
	address := net.JoinHostPort(pod.Status.PodIP, keeper.Port)
	for { // A network may take a while to admit the server to a new pod.
		if c.keeper, err = token.Dial(ctx, address, name); err == nil {
			return nil
		}
		select {
		case <-time.After(250 * time.Millisecond):
		case <-ctx.Done():
			return fmt.Errorf("its pod cannot be reached at %s; the server must run in the cluster, "+
				"and a network policy must admit it: %w", address, err)
		}
	}
}

func (c *compartment) Close() error {
	c.driver.running.CompareAndDelete(c.pod.Metadata.Name, c)
	_ = c.Conn.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 3*computers.Grace)
	defer cancel()
	var err error
	if c.ending, err = keeper.Wait.Call(ctx, c.keeper, struct{}{}); err == nil {
		c.annotateSize(ctx)
		_ = c.keeper.Close()
	} else {
		_ = c.keeper.Close()
		last, _ := c.driver.pods.await(ctx, c.pod, (*object).willNotRun)
		c.ending.Cause = last.problem()
	}
	ctx, cancel = context.WithTimeout(context.Background(), keeper.StartTimeout)
	defer cancel()
	return c.driver.pods.remove(ctx, c.pod)
}

// annotateSize writes on the claim how much it holds, which only a pod can measure.
func (c *compartment) annotateSize(ctx context.Context) {
	used, err := c.disk(ctx)
	if size := strconv.FormatInt(used, 10); err == nil && size != c.claim.Metadata.Annotations[usedAnnotation] {
		err = c.driver.claims.annotate(ctx, c.claim, usedAnnotation, size)
	}
	if err != nil {
		slog.Warn("the size of a computer's claim could not be noted", "claim", c.claim.Metadata.Name, "error", err)
	}
}

func (c *compartment) disk(ctx context.Context) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, computers.Grace)
	defer cancel()
	return keeper.Disk.Call(ctx, c.keeper, struct{}{})
}

func (c *compartment) Memory(ctx context.Context) (int64, error) {
	return keeper.Memory.Call(ctx, c.keeper, struct{}{})
}

func (c *compartment) Cause() string { return c.ending.Cause }

// Pack writes a compartment's claim as a tar stream.
func (d *Driver) Pack(ctx context.Context, key computers.Key, part computers.Part, to io.Writer) error {
	return d.runJob(ctx, computers.Spec{Key: key, Part: part}, keeper.Pack, func(stdio net.Conn) (int64, error) {
		return io.Copy(to, stdio)
	})
}

// Unpack makes a compartment's claim from what Pack wrote.
func (d *Driver) Unpack(ctx context.Context, key computers.Key, part computers.Part, from io.Reader) error {
	return d.runJob(ctx, computers.Spec{Key: key, Part: part}, keeper.Unpack, func(stdio net.Conn) (int64, error) {
		return io.Copy(stdio, from)
	})
}

// runJob does one job on a claim, in a pod that is confined like the compartment's.
func (d *Driver) runJob(
	ctx context.Context, spec computers.Spec, job keeper.Job, talk func(net.Conn) (int64, error),
) error {
	c, err := d.launch(ctx, spec, job)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = c.Conn.Close() })()
	_, err = talk(c.Conn)
	err = errors.Join(err, ctx.Err(), c.Close())
	if !c.ending.Clean {
		err = errors.Join(err, errors.New(c.Cause()))
	}
	return err
}
