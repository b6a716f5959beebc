package desktop

import (
	"context"

	"openbot/computers"
	"openbot/gateway/ops/replicas"
)

// fencedDriver is a driver that acts only under the computer's lease. Since all that a compartment
// is told and all that it sends to the network cross its link, fencing the link fences both.
type fencedDriver struct {
	computers.Driver
	member *replicas.Member
}

func (f fencedDriver) Start(ctx context.Context, spec computers.Spec) (computers.Compartment, error) {
	fence := f.member.Fence(replicas.Key(spec.Key))
	if err := fence(ctx); err != nil {
		return nil, err
	}
	compartment, err := f.Driver.Start(ctx, spec)
	if err != nil {
		return nil, err
	}
	open, cancel := context.WithCancel(context.Background())
	return fencedLink{compartment, func() error { return fence(open) }, cancel}, nil
}

func (f fencedDriver) Wipe(ctx context.Context, key Key, part computers.Part) error {
	if err := f.member.Fence(replicas.Key(key))(ctx); err != nil {
		return err
	}
	return f.Driver.Wipe(ctx, key, part)
}

type fencedLink struct {
	computers.Compartment
	fence  func() error
	cancel func()
}

func (l fencedLink) Read(p []byte) (int, error) {
	n, err := l.Compartment.Read(p)
	if ended := l.fence(); ended != nil {
		return 0, ended
	}
	return n, err
}

func (l fencedLink) Write(p []byte) (int, error) {
	if err := l.fence(); err != nil {
		return 0, err
	}
	return l.Compartment.Write(p)
}

func (l fencedLink) Close() error {
	l.cancel()
	return l.Compartment.Close()
}
