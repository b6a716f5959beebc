package link

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// The kinds and flags of yamux's frames.
const (
	data, window, ping, goAway = 0, 1, 2, 3
	syn, ack, fin, rst         = 1, 2, 4, 8
)

func frame(kind byte, flags uint16, stream, length uint32) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16([]byte{0, kind}, flags), stream), length)
}

// framed is one message on a stream. The server's own call has stream 1, and a compartment's have even numbers.
func framed(flags uint16, stream uint32, message string) []byte {
	return append(binary.BigEndian.AppendUint32(frame(data, flags, stream, uint32(4+len(message))), uint32(len(message))), message...)
}

// Whatever a compartment writes, the server's call gets a harmless answer, no handler gets more than the limit,
// memory follows what was sent and not what was announced, and nothing is left running once the link has ended.
func FuzzServer(f *testing.F) {
	f.Add(slices.Concat(framed(syn, 2, "echo\n\"hi\""), framed(ack|fin, 1, "\n\"answer\"")))
	f.Add(slices.Concat(framed(syn, 2, "tunnel\n\"a.test:80\""), framed(0, 2, "bytes"), frame(window, rst, 2, 0), framed(ack, 1, "stale\n\"\\u0000\xff\"")))
	f.Add(slices.Concat(framed(syn, 2, "other\n7"), framed(syn, 2, "echo\n{"), frame(ping, syn, 0, 1), frame(goAway, 0, 0, 0)))
	f.Add(slices.Concat(frame(data, syn, 4, 4), []byte("\x00\x03\xff\xff"), frame(data, ack, 1, 4), []byte("\x01\xff\xff\xff"), frame(window, 0, 1, 1<<32-1)))
	f.Add(slices.Concat(frame(window, syn, 3, 0), frame(ping, ack, 0, 9), frame(data, syn, 6, 1<<32-1)))
	f.Add(slices.Concat(frame(data, syn, 2, 256<<10), []byte("x")))
	f.Fuzz(func(t *testing.T, wire []byte) {
		goroutines := runtime.NumGoroutine()
		allocated := allocations()
		near, far := net.Pipe()
		server := Server(near)
		var largest atomic.Int64
		echo.Handle(server, func(_ context.Context, in string) (string, error) {
			largest.Store(max(largest.Load(), int64(utf8.RuneCountInString(in))))
			return in, nil
		})
		Method[string, string]("tunnel").HandleStream(server, func(ctx context.Context, in string) (string, func(net.Conn), error) {
			site, _ := net.Pipe()
			return in, func(stream net.Conn) { Join(ctx, stream, site) }, nil
		})
		var running sync.WaitGroup
		var failure error
		running.Go(func() { server.Serve(t.Context()) })
		running.Go(func() { _, failure = echo.Call(t.Context(), server, "question") })

		_, err := io.ReadFull(far, make([]byte, len(frame(0, 0, 0, 0)))) // the call's stream is open
		require.NoError(t, err)
		running.Go(func() { _, _ = io.Copy(io.Discard, far) })
		for piece := range slices.Chunk(wire, 16) {
			if _, err := io.Copy(far, bytes.NewReader(piece)); err != nil {
				break
			}
			runtime.Gosched()
		}
		require.NoError(t, far.Close())

		for deadline := time.Now().Add(time.Minute); runtime.NumGoroutine() > goroutines; runtime.Gosched() {
			require.False(t, time.Now().After(deadline), "goroutines outlive the link")
		}
		running.Wait()
		if failure != nil && !errors.Is(failure, ErrBroken) {
			var known *Error
			require.ErrorAs(t, failure, &known)
			require.Contains(t, []Code{Failed, Unknown, Invalid, Stale, Refused}, known.Code)
			require.True(t, len(known.Message) <= maxReason && utf8.ValidString(known.Message) && !strings.Contains(known.Message, "\x00"))
		}
		require.LessOrEqual(t, largest.Load(), int64(maxCompartmentRequest))
		// A stream takes a frame to open and may then hold its first window and a first buffer. The rest is the fixed cost.
		require.Less(t, allocations()-allocated, uint64(8<<20+len(wire)*(32<<10)))
	})
}

func allocations() uint64 {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.TotalAlloc
}
