package link

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const echo Method[string, string] = "echo"

// connect returns the compartment's end of a link whose server has the handlers that register adds.
func connect(t *testing.T, register func(server *Conn)) *Conn {
	near, far := net.Pipe()
	server := Server(near)
	compartment := Compartment(far)
	register(server)
	go server.Serve(t.Context())
	t.Cleanup(func() { _ = compartment.Close() })
	return compartment
}

func TestCall(t *testing.T) {
	conn := connect(t, func(server *Conn) {
		echo.Handle(server, func(_ context.Context, in string) (string, error) {
			switch in {
			case "stale":
				return "", Errorf(Stale, "gone")
			case "fail":
				return "", errors.New("no")
			case "panic":
				panic("bug")
			}
			return in, nil
		})
	})
	for in, want := range map[string]*Error{"stale": {Stale, "gone"}, "fail": {Failed, "no"}, "panic": {Failed, "the call failed with an internal error"}} {
		_, err := echo.Call(t.Context(), conn, in)
		assert.Equal(t, want, err)
	}
	_, err := echo.Call(t.Context(), conn, strings.Repeat("x", 8*maxCompartmentRequest))
	assert.ErrorContains(t, err, "over the link's limit")
	_, err = Method[int, string]("echo").Call(t.Context(), conn, 1)
	assert.ErrorContains(t, err, "malformed echo")
	_, err = Method[int, int]("other").Call(t.Context(), conn, 1)
	assert.ErrorContains(t, err, `does not know "other"`)

	// More calls than may be open at once, so that a leak would show.
	for range 5 * maxOpen {
		out, err := echo.Call(t.Context(), conn, "<é>\n")
		require.NoError(t, err)
		require.Equal(t, "<é>\n", out)
	}
}

func TestGivingUpCancelsTheHandler(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancelled := make(chan struct{})
	conn := connect(t, func(server *Conn) {
		echo.Handle(server, func(ctx context.Context, _ string) (string, error) {
			cancel()
			<-ctx.Done()
			close(cancelled)
			return "", nil
		})
	})
	_, err := echo.Call(ctx, conn, "")
	require.ErrorIs(t, err, context.Canceled)
	<-cancelled
}

func TestACallInFlightLearnsThatTheLinkBroke(t *testing.T) {
	conn := connect(t, func(server *Conn) {
		echo.Handle(server, func(context.Context, string) (string, error) { return "", server.Close() })
	})
	for range 2 {
		_, err := echo.Call(t.Context(), conn, "")
		require.ErrorIs(t, err, ErrBroken)
	}
	<-conn.Done()
}

func TestClosingAStreamFreesItsWriter(t *testing.T) {
	written := make(chan error)
	conn := connect(t, func(server *Conn) {
		echo.HandleStream(server, func(context.Context, string) (string, func(net.Conn), error) {
			return "", func(stream net.Conn) {
				_, err := stream.Write(make([]byte, 4<<20))
				written <- err
			}, nil
		})
	})
	_, stream, err := echo.Open(t.Context(), conn, "")
	require.NoError(t, err)
	require.NoError(t, stream.Close())
	require.NoError(t, <-written)
	_, err = stream.Read(make([]byte, 1))
	require.ErrorIs(t, err, net.ErrClosed)
}

func TestOpenCallsAreBounded(t *testing.T) {
	conn := connect(t, func(server *Conn) {
		echo.HandleStream(server, func(context.Context, string) (string, func(net.Conn), error) {
			return "", func(stream net.Conn) { _, _ = io.Copy(io.Discard, stream) }, nil
		})
	})
	for range maxOpen {
		_, _, err := echo.Open(t.Context(), conn, "")
		require.NoError(t, err)
	}
	_, _, err := echo.Open(t.Context(), conn, "")
	require.ErrorContains(t, err, "which is the limit")
}

// hung is a pipe on which nothing ever returns, as a frozen process's can be.
type hung <-chan struct{}

func (h hung) Read([]byte) (int, error)    { <-h; return 0, io.EOF }
func (h hung) Write(p []byte) (int, error) { return h.Read(p) }
func (h hung) Close() error                { <-h; return nil }

func TestCloseDoesNotWaitForAHungPipe(t *testing.T) {
	conn := Server(hung(t.Context().Done()))
	failed := make(chan error)
	go func() {
		_, err := echo.Call(t.Context(), conn, "")
		failed <- err
	}()
	require.NoError(t, conn.Close())
	require.ErrorIs(t, <-failed, ErrBroken)
}
