package browser_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/proc"
)

func TestATabThatCrashesBeforeItIsUsedIsReplaced(t *testing.T) {
	executable, pid := traceable(t)
	b := ownRig(t, browser.Config{Executable: executable}).coworker(t, newSite(t, pages{"/": "Hello"}))
	renderers := func() []proc.Process {
		return slices.DeleteFunc(proc.Descendants(pid()), func(process proc.Process) bool {
			command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", process.ID))
			return !strings.Contains(string(command), "--type=renderer")
		})
	}
	b.open("/")
	require.NoError(t, b.closeTab())
	require.Eventually(t, func() bool { return len(renderers()) == 0 }, patience, 10*time.Millisecond)
	_, err := call(b, browser.Expect, b.thread)
	require.NoError(t, err)
	require.Eventually(t, func() bool { return len(renderers()) == 1 }, patience, 10*time.Millisecond, "a tab is made ready")

	spare := renderers()[0].ID
	require.NoError(t, syscall.Kill(spare, syscall.SIGKILL))
	require.Eventually(t, func() bool { return syscall.Kill(spare, 0) != nil }, patience, 10*time.Millisecond)
	// The news of the crash may come only after the tab has been taken.
	if _, err := b.try(action{Kind: browser.Navigate, URL: b.url}); err != nil {
		assert.NotContains(t, err.Error(), "could not open a tab")
	}
	assert.Equal(t, "Hello", b.open("/").Text)
}
