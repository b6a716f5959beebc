package desktop

import (
	"context"
	"io"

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
