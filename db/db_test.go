package db_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/db/embedded"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestClusterKeepsItsDataInADeepPrivateFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("deep", 40))
	for _, id := range []string{"first", "second"} {
		cluster, err := embedded.StartCluster(t.Context(), dir)
		require.NoError(t, err)
		store, err := db.Open(t.Context(), embedded.ClusterConfig(dir))
		require.NoError(t, err)
		deployment, err := store.DeploymentFix(t.Context(), db.DeploymentFixParams{ID: id, Driver: "local"})
		store.Close()
		cluster.Stop()
		require.NoError(t, err)
		require.Equal(t, "first", deployment.ID)
	}
}

func TestBusWakesAnotherReplica(t *testing.T) {
	one := dbtest.New(t)
	two := dbtest.Replica(t, one)
	wake, cancel := two.Subscribe("topic")
	defer cancel()
	// The first wake-up may be that of connecting; the second can only be a notification.
	for range 2 {
		one.Publish("topic")
		_, open := <-wake
		require.True(t, open)
	}
}

func TestAWakeUpThatCouldNotBeSentIsSentLater(t *testing.T) {
	one := dbtest.New(t)
	listener, err := pgx.ConnectConfig(t.Context(), one.Pool.Config().ConnConfig)
	require.NoError(t, err)
	defer listener.Close(t.Context())
	// Just used, the pool's connections are not checked before their next use.
	for _, conn := range one.Pool.AcquireAllIdle(t.Context()) {
		_, err := listener.Exec(t.Context(), "SELECT pg_terminate_backend($1, 60000)", conn.Conn().PgConn().PID())
		require.NoError(t, err)
		conn.Release()
	}
	_, err = listener.Exec(t.Context(), "LISTEN openbot")
	require.NoError(t, err)
	one.Publish("pauses")
	note, err := listener.WaitForNotification(t.Context())
	require.NoError(t, err)
	require.Contains(t, note.Payload, "pauses")
}

func TestANewerSchemaIsRefused(t *testing.T) {
	store := dbtest.New(t)
	_, err := store.Pool.Exec(t.Context(), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)")
	require.NoError(t, err)
	_, err = db.Open(t.Context(), store.Pool.Config())
	require.ErrorContains(t, err, "run a newer openbot")
}
