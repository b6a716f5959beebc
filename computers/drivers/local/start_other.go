//go:build !linux

package local

import (
	"context"
	"errors"

	"openbot/computers"
)

// Probe says why compartments cannot be confined here.
func Probe(context.Context) error {
	return errors.New("confining computers on this machine needs Linux: install Docker and set COMPUTER_DRIVER=docker")
}

// Start fails as Probe does.
func (*Driver) Start(ctx context.Context, _ computers.Spec) (computers.Compartment, error) {
	return nil, Probe(ctx)
}
