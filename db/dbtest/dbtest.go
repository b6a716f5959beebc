// Package dbtest gives each test a database of its own on a real PostgreSQL,
// which Main starts once for the test binary.
package dbtest

import (
	"context"
	"crypto/rand"
	"flag"
	"log"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/embedded"
)

var (
	dir     string
	cluster *embedded.Cluster
)

// start makes the cluster, with the migrated schema in its "postgres" database for New to copy.
var start = sync.OnceValue(func() (err error) {
	ctx := context.Background()
	// Only a benchmark needs to wait for the disk.
	fsync := "fsync=" + strconv.FormatBool(flag.Lookup("test.bench").Value.String() != "")
	if cluster, err = embedded.StartCluster(ctx, dir, fsync); err != nil {
		return err
	}
	store, err := db.Open(ctx, embedded.ClusterConfig(dir))
	if err == nil {
		store.Close()
	}
	return err
})

// Main is the body of TestMain in a package that calls New.
func Main(m *testing.M) {
	var err error
	if dir, err = os.MkdirTemp("", "openbot-db-"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
	if cluster != nil {
		cluster.Stop()
	}
}

// New returns a freshly migrated database that lasts as long as the test.
func New(t testing.TB) *db.Store {
	t.Helper()
	require.NoError(t, start())
	config := embedded.ClusterConfig(dir)
	config.ConnConfig.Database = "template1"
	admin, err := pgx.ConnectConfig(t.Context(), config.ConnConfig)
	require.NoError(t, err)
	defer admin.Close(t.Context())

	name := "test_" + strings.ToLower(rand.Text())
	_, err = admin.Exec(t.Context(), "CREATE DATABASE "+name+" TEMPLATE postgres")
	require.NoError(t, err)
	return open(t, name)
}

// Replica opens the same database again, as another process would.
func Replica(t testing.TB, of *db.Store) *db.Store {
	t.Helper()
	return open(t, of.Pool.Config().ConnConfig.Database)
}

func open(t testing.TB, name string) *db.Store {
	config := embedded.ClusterConfig(dir)
	config.ConnConfig.Database = name
	store, err := db.Open(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(store.Close)
	return store
}
