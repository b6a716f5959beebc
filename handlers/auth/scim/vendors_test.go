//go:build vendors

package scim_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/handlers/auth/scim"
)

func TestVendorSCIM2Tester(t *testing.T) {
	p := newProvisioner(t)
	tester := exec.CommandContext(t.Context(), "python3", "testdata/check.py", p.url+scim.Path)
	tester.Env = append(os.Environ(), "SCIM_TOKEN="+p.token)
	tester.Stderr = t.Output()
	output, err := tester.Output()
	require.NoError(t, err, "make test-vendors installs scim2-tester")
	var results []struct{ Status, Title, Reason string }
	require.NoError(t, json.Unmarshal(output, &results))

	counts := map[string]int{}
	for _, result := range results {
		counts[result.Status]++
		// A person is always either active or removed, so active cannot be unset.
		expected := result.Reason == "PATCH modify() did not remove attribute 'active'"
		if result.Status != "SUCCESS" && !expected {
			t.Errorf("%s: %s: %s", result.Status, result.Title, result.Reason)
		}
	}
	t.Log(counts)
	assert.Greater(t, counts["SUCCESS"], 200, "the tester stops early if discovery fails")
}
