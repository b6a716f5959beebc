package replicas

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

var key = Key{"clerk", "somebody"}

// server is a member whose one work says where it was done.
type server struct {
	*Member
	work     Work[struct{}, string]
	released chan Key
}

func join(t *testing.T, store *db.Store, seat string) server {
	m, err := New(t.Context(), Config{Store: dbtest.Replica(t, store), Secret: []byte("secret"), Seat: seat, Address: "127.0.0.1:0"})
	require.NoError(t, err)
	s := server{Member: m, released: make(chan Key, 10)}
	m.OnRelease = func(key Key) { s.released <- key }
	s.work = Share(m, "where", Once(func(context.Context, struct{}, io.Reader) (string, error) { return seat, nil }))
	require.NoError(t, m.Join(t.Context()))
	t.Cleanup(m.Close)
	return s
}

func (s server) where(t *testing.T) string {
	seat, err := s.work.One(t.Context(), key, struct{}{}, nil)
	require.NoError(t, err)
	return seat
}

func TestALeaseStaysUntilItIsShed(t *testing.T) {
	store := dbtest.New(t)
	one := join(t, store, "one")
	two := join(t, store, "two")
	assert.Equal(t, []string{"one", "one"}, []string{one.where(t), two.where(t)})
	fence := one.Fence(key)
	one.Shed(t.Context(), func(Key) bool { return false })
	assert.NoError(t, fence(t.Context()))

	one.Shed(t.Context(), func(Key) bool { return true })
	assert.Equal(t, key, <-one.released)
	assert.Equal(t, []string{"two", "two"}, []string{two.where(t), one.where(t)})
	assert.Error(t, fence(t.Context()))
}

func TestALapsedLeaseIsKeptUnlessItsMemberWasExpelled(t *testing.T) {
	store := dbtest.New(t)
	one := join(t, store, "one")
	one.where(t)
	fence := one.Fence(key)
	one.stop() // as when it is frozen
	lapse := func() { one.term.Store(&term{one.term.Load().id, time.Now().Add(-lease)}) }
	lapse()
	assert.NoError(t, fence(t.Context()))

	lapse()
	require.NoError(t, store.ReplicaLeave(t.Context(), one.term.Load().id))
	assert.Equal(t, "two", join(t, store, "two").where(t))
	assert.ErrorIs(t, fence(t.Context()), errExpelled)
	assert.Equal(t, key, <-one.released)
	assert.Equal(t, "two", one.where(t))
}

func TestExpulsionEndsAFrozenServersConnections(t *testing.T) {
	store := dbtest.New(t)
	config := store.Pool.Config().ConnConfig
	config.RuntimeParams["application_name"] = db.ServerName()
	conn, err := pgx.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	require.NoError(t, db.New(conn).ReplicaJoin(t.Context(), db.ReplicaJoinParams{ID: "frozen", LeaseSeconds: -1}))
	_, err = conn.Exec(t.Context(), "BEGIN; LOCK people")
	require.NoError(t, err)

	one := join(t, store, "one")
	require.NoError(t, one.expel(t.Context(), store.Queries, one.term.Load().id))
	_, err = store.PersonGet(t.Context(), db.LocalAdmin)
	assert.NoError(t, err)
}

func TestWorkMayAnswerBeforeItHasReadItsContent(t *testing.T) {
	store := dbtest.New(t)
	one := join(t, store, "one")
	two := join(t, store, "two")
	one.where(t)
	seat, err := two.work.One(t.Context(), key, struct{}{}, rand.Reader)
	require.NoError(t, err)
	assert.Equal(t, "one", seat)
}

func TestOnlyTheSameSecretIsAccepted(t *testing.T) {
	one := join(t, dbtest.New(t), "one")
	for secret, accepted := range map[string]bool{"secret": true, "another": false} {
		config := credential([]byte("secret"))
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			return &credential([]byte(secret)).Certificates[0], nil
		}
		transport := &http.Transport{TLSClientConfig: config, ForceAttemptHTTP2: true}
		response, err := (&http.Client{Transport: transport}).Get("https://" + one.peers.address() + "/")
		if assert.Equal(t, accepted, err == nil, "%s: %v", secret, err) && accepted {
			_ = response.Body.Close()
		}
		transport.CloseIdleConnections()
	}
}

func TestReplicasOfDifferentProtocolsRefuseEachOther(t *testing.T) {
	one := join(t, dbtest.New(t), "one")
	one.where(t)
	// The first release puts no protocol in its paths.
	response, err := one.peers.post(t.Context(), "https://"+one.peers.address()+"/where?bot=clerk&person=somebody", nil)
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, http.StatusMisdirectedRequest, response.StatusCode)

	// It answers so to a path that it does not know, and names no protocol.
	older := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.NotEqual(t, "/where", r.URL.Path)
		w.WriteHeader(http.StatusMisdirectedRequest)
	}))
	older.TLS = credential([]byte("secret"))
	older.EnableHTTP2 = true
	older.StartTLS()
	defer older.Close()
	address := older.Listener.Addr().String()
	err = ask(t.Context(), one.peers, address, "where", key, struct{}{}, nil, func(string) bool { return true })
	assert.ErrorIs(t, err, errNotBegun)
	assert.ErrorIs(t, err, errOtherRelease)
}
