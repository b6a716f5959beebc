//go:build !linux

package keeper

import (
	"context"
	"errors"

	"openbot/computers"
)

// Keep fails on this system.
func Keep(context.Context, computers.Part, string, string) error {
	return errors.New("a pod needs Linux")
}
