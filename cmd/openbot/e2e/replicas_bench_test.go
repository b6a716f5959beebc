package e2e

import (
	"net/http"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkReplicaCall times one call through the API, on the replica that holds the computer and on another.
func BenchmarkReplicaCall(b *testing.B) {
	f := newFleet(b)
	holder, other := f.add(), f.add()
	holder.use("write_file", object{"path": "note", "contents": "kept"})
	for name, s := range map[string]*server{"holder": holder, "other": other} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.Equal(b, http.StatusOK, s.use("read_file", object{"path": "note"}).Status)
			}
		})
	}
}

// BenchmarkReplicaTakeover times a turn from the signal to its replica, in the middle of a command, until it has ended on another.
func BenchmarkReplicaTakeover(b *testing.B) {
	for name, signal := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "frozen": syscall.SIGSTOP} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				_, first, second, _, _, turn := inMidCommand(b)
				b.StartTimer()
				require.NoError(b, first.cmd.Process.Signal(signal))
				second.await(turn, "succeeded")
				_ = first.cmd.Process.Kill()
			}
		})
	}
}
