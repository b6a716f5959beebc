// Package keeper is the first process of a pod of the kube driver, and the way to call it.
// It takes one encrypted connection from the server that made the pod, closes its port,
// and runs the compartment as a child that has no network, whatever the cluster's network
// permits. When the connection ends or falls silent it exits, and with it the pod.
package keeper

import (
	"context"
	"time"

	"openbot/computers/link"
)

// Port is where a keeper waits for its server.
const Port = "7100"

const (
	// StartTimeout is how long a pod has to start, and how long its keeper then waits for the server.
	StartTimeout = 100 * time.Second
	// pingTimeout is how long either side may leave a ping unanswered.
	pingTimeout = 30 * time.Second
)

// Job is what a pod is for.
type Job string

// A pod serves as a compartment, or writes its lasting folder as a tar stream, or fills it from one.
const (
	Serve  Job = ""
	Pack   Job = "--pack"
	Unpack Job = "--unpack"
)

// Ending is how a job ended.
type Ending struct {
	Clean bool
	Cause string
}

// The calls that the server makes.
const (
	// Run starts the pod's one job. The stream then carries its stdin and stdout.
	Run link.Method[Job, struct{}] = "pod.run"
	// Wait gives the job computers.Grace to end, and then kills it.
	Wait link.Method[struct{}, Ending] = "pod.wait"
	// Memory and Disk are the bytes that the pod's processes and its lasting folder take.
	Memory link.Method[struct{}, int64] = "pod.memory"
	Disk   link.Method[struct{}, int64] = "pod.disk"

	ping link.Method[struct{}, struct{}] = "pod.ping"
)

// serveWithPings serves a link until it ends, ctx does, or the other side falls silent, as a lost machine does.
func serveWithPings(ctx context.Context, conn *link.Conn) {
	ping.Handle(conn, func(context.Context, struct{}) (struct{}, error) { return struct{}{}, nil })
	go func() {
		silent := time.AfterFunc(pingTimeout, func() { _ = conn.Close() })
		defer silent.Stop()
		for pause := time.Tick(pingTimeout / 6); ; {
			select {
			case <-conn.Done():
				return
			case <-pause:
				if _, err := ping.Call(ctx, conn, struct{}{}); err == nil {
					silent.Reset(pingTimeout)
				}
			}
		}
	}()
	conn.Serve(ctx)
}
