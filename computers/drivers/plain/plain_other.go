//go:build !linux

package plain

import (
	"errors"

	"openbot/computers"
	"openbot/computers/inside"
)

var errNotLinux = errors.New("confinement by user id needs Linux")

// New fails on this system.
func New(Config) (computers.Driver, error) { return nil, errNotLinux }

// Inside fails on this system.
func Inside() ([]inside.Option, error) { return nil, errNotLinux }
