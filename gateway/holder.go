package gateway

import (
	"context"
	"errors"
	"io"

	"openbot/gateway/base/fault"
	"openbot/gateway/ops/replicas"
)

// errand is a call as it goes to the replica that makes it.
type errand struct {
	Call    Request
	Granted *grant
}

// start makes a call: here, or on the replica that holds the computer that its tool uses.
func (g *Gateway) start(ctx context.Context, e errand) Result {
	_, family := g.standing(e.Call.Tool)
	if family.Computer == nil {
		return g.startHere(ctx, e)
	}
	key := family.Computer(e.Call.Caller)
	result, err := g.onHolder.One(ctx, key, e, nil)
	begun := errors.Is(err, replicas.ErrInterrupted)
	// A call with an id acts at most once, so the next holder can safely say what became of it.
	if begun && e.Call.ID != "" && e.Granted == nil && ctx.Err() == nil {
		e.Call.Again = true
		result, err = g.onHolder.One(ctx, key, e, nil)
	}
	switch {
	case err == nil:
		return result
	case ctx.Err() != nil:
	case begun:
		err = errUnknown
	case fault.CodeOf(err) == fault.Internal:
		err = broken(err)
	}
	call := &Call{Request: e.Call, gateway: g, granted: e.Granted, acted: begun}
	if begun && call.granted != nil {
		call.granted.used = true
	}
	result = stopOf(ctx, err, begun).result("Use " + e.Call.Tool)
	call.closeApproval(ctx, &result)
	return result
}

func (g *Gateway) shareCalls() {
	g.onHolder = replicas.Share(g.Replicas, "call", replicas.Once(func(ctx context.Context, e errand, _ io.Reader) (Result, error) {
		return g.startHere(ctx, e), nil
	}))
}
