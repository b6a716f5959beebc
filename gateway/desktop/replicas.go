package desktop

import (
	"context"
	"io"

	"openbot/computers"
	"openbot/gateway/base/calls"
	"openbot/gateway/ops/replicas"
)

// All that a server knows of a computer is on the replica that holds its lease, and all work on it is done there.
// The gateway takes a coworker's calls there, and the functions in this file take everything else.
// By convention a method named "…Here" is the one that runs on that replica.

// LeaseOf names the lease of the caller's computer.
func LeaseOf(caller calls.Caller) replicas.Key { return replicas.Key(keyOf(caller)) }

type (
	// work is something that a caller does on their computer.
	work[In, Out any] func(ctx context.Context, caller calls.Caller, in In, content io.Reader) (Out, error)
	// query is work that takes no input, and command is work that gives no result either.
	query[Out any] func(ctx context.Context, caller calls.Caller) (Out, error)
	command        func(ctx context.Context, caller calls.Caller) error

	// withCaller is the input of work, as it crosses the network.
	withCaller[In any] struct {
		Caller calls.Caller
		In     In
	}
	none = struct{}
)

// shareWork returns work that runs on the replica that holds the caller's computer.
func shareWork[In, Out any](m *replicas.Member, name string, here work[In, Out]) work[In, Out] {
	unpack := func(ctx context.Context, given withCaller[In], content io.Reader) (Out, error) {
		return here(ctx, given.Caller, given.In, content)
	}
	shared := replicas.Share(m, name, replicas.Once(unpack))
	return func(ctx context.Context, caller calls.Caller, in In, content io.Reader) (Out, error) {
		return shared.One(ctx, LeaseOf(caller), withCaller[In]{caller, in}, content)
	}
}

func shareQuery[Out any](m *replicas.Member, name string, here query[Out]) query[Out] {
	shared := shareWork(m, name, func(ctx context.Context, caller calls.Caller, _ none, _ io.Reader) (Out, error) {
		return here(ctx, caller)
	})
	return func(ctx context.Context, caller calls.Caller) (Out, error) { return shared(ctx, caller, none{}, nil) }
}

func shareCommand(m *replicas.Member, name string, here command) command {
	shared := shareQuery(m, name, func(ctx context.Context, caller calls.Caller) (none, error) {
		return none{}, here(ctx, caller)
	})
	return func(ctx context.Context, caller calls.Caller) error {
		_, err := shared(ctx, caller)
		return err
	}
}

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
