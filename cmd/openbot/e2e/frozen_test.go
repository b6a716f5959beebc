package e2e

import (
	"fmt"
	"net/http"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// freezeDatabase suspends every process of the server's own PostgreSQL.
func (s *server) freezeDatabase() (thaw func()) {
	var postmaster int
	_, err := fmt.Sscan(s.read("data/postgres/data/postmaster.pid"), &postmaster)
	require.NoError(s.t, err)
	conn := s.database()
	require.NoError(s.t, syscall.Kill(postmaster, syscall.SIGSTOP))
	rows, _ := conn.Query(s.t.Context(), "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()")
	pids, err := pgx.CollectRows(rows, pgx.RowTo[int])
	assert.NoError(s.t, err)
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGSTOP) // It may have ended since.
	}
	return func() {
		for _, pid := range append(pids, postmaster) {
			_ = syscall.Kill(pid, syscall.SIGCONT)
		}
	}
}

func TestAFrozenDatabaseIsA503AndWorkGoesOnAfterIt(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	channel := s.channel(remoteCoworker)
	write := "/api/bots/" + remoteCoworker + "/tools/computer_write_file"
	func() {
		defer s.freezeDatabase()()
		for _, r := range []reply{
			s.api("GET", "/api/channels", nil),
			s.api("POST", write, object{"path": "frozen.txt", "contents": "x"}),
			s.api("GET", "/channel/"+channel, nil),
			s.api("GET", "/readyz", nil),
		} {
			assert.Equal(t, http.StatusServiceUnavailable, r.Status, r.Body)
			assert.Contains(t, r.Body, "database")
		}
		s.must("GET", "/healthz", nil)
	}()
	eventually(t, "the database", func() bool { return s.api("GET", "/readyz", nil).Status == http.StatusOK })
	eventually(t, "a call", func() bool {
		return s.api("POST", write, object{"path": "thawed.txt", "contents": "x"}).Status == http.StatusOK
	})
	listed := s.converse(channel, "run ls")
	assert.Contains(t, listed, "thawed.txt")
	assert.NotContains(t, listed, "frozen.txt")
}
