package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPolicyTestCommand(t *testing.T) {
	const example, cases = "../../examples/policies/purchasing.json", "../../examples/policies/purchasing.cases.json"
	check := func(policy, cases string) (string, error) {
		var out strings.Builder
		err := (&policyTestCommand{policy, cases}).Run(t.Context(), &kong.Context{Kong: &kong.Kong{Stdout: &out}})
		return out.String(), err
	}
	out, err := check(example, cases)
	require.NoError(t, err)
	assert.Equal(t, 6, strings.Count(out, "ok    "))

	lax := filepath.Join(t.TempDir(), "lax.json")
	require.NoError(t, os.WriteFile(lax, []byte(`{"mode": "enforce", "deny": ["intent == 'typ'"], "allow": ["true"]}`), 0o600))
	out, err = check(lax, cases)
	assert.EqualError(t, err, "4 of 6 cases failed")
	assert.Contains(t, out, "did you mean type?")
	assert.Contains(t, out, "FAIL  the fourth does not: expected deny by “Three orders a day”, got allow by “true”")

	_, err = check(lax, "")
	assert.ErrorContains(t, err, `intent is never "typ"`)

	_, err = check(cases, example)
	assert.ErrorContains(t, err, cases+": The policy cannot be read")
}
