package docker

import (
	"context"
	"errors"
	"io"

	"github.com/docker/docker/api/types/container"

	"openbot/computers"
)

// Pack writes a compartment's volume as a tar stream.
func (d *Driver) Pack(ctx context.Context, key computers.Key, part computers.Part, to io.Writer) error {
	return d.runJob(ctx, computers.Spec{Key: key, Part: part}, "--pack", func(c *compartment) error {
		_, err := io.Copy(to, c.PipeReader)
		return err
	})
}

// Unpack makes a compartment's volume from what Pack wrote.
func (d *Driver) Unpack(ctx context.Context, key computers.Key, part computers.Part, from io.Reader) error {
	return d.runJob(ctx, computers.Spec{Key: key, Part: part}, "--unpack", func(c *compartment) error {
		if _, err := io.Copy(c.attached.Conn, from); err != nil {
			return err
		}
		return c.attached.CloseWrite()
	})
}

// runJob does one job on a volume, in a container that is confined like the compartment's and may run beside it.
func (d *Driver) runJob(ctx context.Context, spec computers.Spec, job string, talk func(*compartment) error) error {
	starting, cancel := context.WithTimeout(context.WithoutCancel(ctx), engineTimeout)
	defer cancel()
	config, err := d.prepare(starting, spec)
	if err != nil {
		return err
	}
	config.Cmd = append(config.Cmd, job)
	c, err := d.launch(starting, spec, config, "")
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, c.attached.Close)()
	if err = talk(c); err == nil {
		select {
		case <-c.gone:
		case <-ctx.Done():
		}
	}
	err = errors.Join(err, ctx.Err(), c.Close())
	if c.status != 0 || c.ending != "" {
		err = errors.Join(err, errors.New(c.Cause()))
	}
	return err
}

// launch makes a container on a compartment's volume, and attaches to it. The name may be empty.
func (d *Driver) launch(
	ctx context.Context, spec computers.Spec, config *container.Config, name string,
) (*compartment, error) {
	created, err := d.engine.ContainerCreate(ctx, config, d.hostConfig(d.name(spec.Key, spec.Part), homes[spec.Part]),
		nil, nil, name)
	if err != nil {
		return nil, err
	}
	c, err := d.run(ctx, created.ID)
	if err != nil {
		return nil, errors.Join(err, d.remove(context.WithoutCancel(ctx), created.ID))
	}
	return c, nil
}
