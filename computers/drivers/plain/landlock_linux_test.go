package plain

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/proc"
)

func TestAViewShowsOnlyItsPaths(t *testing.T) {
	home, other := t.TempDir(), t.TempDir()
	require.NoError(t, os.WriteFile(other+"/secret", nil, 0o644))
	require.NoError(t, proc.OnSpareThread(func() error {
		if err := systemView().grant(own, home).restrictThread(); err != nil {
			return err
		}
		assert.NoError(t, os.WriteFile(home+"/note", nil, 0o644))
		assert.NoError(t, os.Symlink(other+"/secret", home+"/link"))
		for _, path := range []string{other, other + "/secret", home + "/link", "/proc/self/environ"} {
			_, err := os.Open(path)
			assert.ErrorIs(t, err, os.ErrPermission, path)
		}
		return nil
	}))
	assert.NoError(t, os.WriteFile(other+"/secret", nil, 0o644), "no other thread is restricted")
}
