//go:build containers && gvisor

package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGVisor(t *testing.T) {
	h := withTheSocket(t, newName(t))
	h.isolation = "gVisor"
	d := deploy(t, h, "COMPUTER_RUNTIME=runsc")
	assert.Contains(t, d.succeed(t, coworker, "dmesg"), "gVisor")
	t.Run("an order is placed", d.placesAnOrder)
	t.Run("a login lasts until a reset", d.keepsLogins)
	t.Run("a shell has only the gateway", d.hasNoNetwork)
}
