package keeper

import (
	"context"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/link"
)

func newToken(t *testing.T) Token {
	token, err := NewToken()
	require.NoError(t, err)
	return token
}

func TestOnlyTheServerGetsTheLinkAndOnlyFromItsPod(t *testing.T) {
	server := newToken(t)
	pod := newToken(t)
	stranger := newToken(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := listener.Addr().String()
	taken := make(chan error)
	go func() {
		secured, err := pod.accept(t.Context(), listener, server.Name)
		if err == nil {
			go serveWithPings(t.Context(), link.Compartment(secured))
		}
		taken <- err
	}()

	mute, err := net.Dial("tcp", address)
	require.NoError(t, err)
	defer mute.Close()
	// In TLS 1.3 a client learns of its refusal only after the handshake.
	refused, err := stranger.Dial(t.Context(), address, pod.Name)
	require.NoError(t, err)
	_, err = ping.Call(t.Context(), refused, struct{}{})
	assert.ErrorIs(t, err, link.ErrBroken)
	_, err = server.Dial(t.Context(), address, stranger.Name)
	assert.ErrorContains(t, err, "does not have the pod's token")

	conn, err := server.Dial(t.Context(), address, pod.Name)
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, <-taken)
	_, err = ping.Call(t.Context(), conn, struct{}{})
	assert.NoError(t, err)
	_, err = listener.Accept()
	assert.ErrorIs(t, err, net.ErrClosed)
}

func TestALinkLastsUntilTheOtherSideFallsSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		server := link.Server(near)
		pod := link.Compartment(far)
		frozen := make(chan struct{})
		ping.Handle(server, func(ctx context.Context, none struct{}) (struct{}, error) {
			select {
			case <-frozen:
				<-ctx.Done()
			default:
			}
			return none, nil
		})
		go server.Serve(t.Context())
		go serveWithPings(t.Context(), pod)
		select {
		case <-pod.Done():
			require.Fail(t, "an idle link was ended")
		case <-time.After(10*pingTimeout + time.Second):
		}
		close(frozen)
		since := time.Now()
		<-pod.Done()
		assert.Equal(t, pingTimeout-time.Second, time.Since(since))
	})
}
