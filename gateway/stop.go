package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/pause"
)

// Stop is an error that ends a call with a given status. Any other error from a tool means Failed.
type Stop struct {
	Status Status
	Reason string
	// Rule and AllowHost are as in Result.
	Rule, AllowHost string
	// Mendable marks a refusal whose reason says what to do instead.
	Mendable bool
	// More are further fields for the result's body.
	More Fields

	approval, awaits string
}

func (s *Stop) Error() string { return s.Reason }

// Stopf makes a Stop with a formatted reason.
func Stopf(status Status, format string, args ...any) *Stop {
	return &Stop{Status: status, Reason: fmt.Sprintf(format, args...)}
}

// Unfit turns a fault into a Stop that blames the call's arguments. It passes nil and other errors on.
func Unfit(err error) error {
	if fault.CodeOf(err) != fault.Internal {
		return Stopf(Invalid, "%v", err)
	}
	return err
}

// Await ends a call as Pending until a run that it began has ended. Its tool needs a Follow.
func Await(turn string) *Stop {
	return &Stop{Status: Pending, Reason: "This waits for another turn to end.", awaits: turn}
}

// giveUp ends the reason of every refusal, since a model otherwise tries again.
const giveUp = " Do not retry this or look for another way to do it; tell the person what was refused and why."

var errUnknown = Stopf(Unknown, "This was started, but the server stopped before it learned the outcome. It may or may not have happened, and was not repeated. Check its effect before you do it again.")

// broken is for a failure of the gateway's own storage.
func broken(err error) error {
	switch {
	case errors.Is(err, audit.ErrRepeated):
		return errUnknown
	case errors.Is(err, context.Canceled):
		return err
	}
	slog.Error("a call could not be decided and recorded", "error", err)
	return Stopf(Broken, "Nothing was done, because the server could not record the decision. Tell the person; an administrator must look at the database.")
}

// stopOf says how an error ends a call. acted is whether any step has begun to act.
func stopOf(ctx context.Context, err error, acted bool) *Stop {
	if stop, ok := errors.AsType[*Stop](err); ok {
		return stop
	}
	if ctx.Err() == nil {
		return &Stop{Status: Failed, Reason: err.Error()}
	}
	why := "Stopped"
	if errors.Is(context.Cause(ctx), pause.ErrPaused) {
		why = "Paused by an administrator"
	}
	if acted {
		return Stopf(Stopped, "%s while this was under way. It may have taken effect in part or in full.", why)
	}
	return Stopf(Stopped, "%s before this began. Nothing was done.", why)
}

func (s *Stop) result(line string) Result {
	fields := Fields{"reason": s.Reason}
	for name, value := range s.More {
		fields[name] = value
	}
	switch s.Status {
	case Refused:
		fields["refused"], fields["rule"] = true, nil
		if !s.Mendable {
			fields["reason"] = s.Reason + giveUp
		}
		if s.Rule != "" {
			fields["rule"] = s.Rule
		}
	case Stale:
		fields["staleRefs"] = true
	case Held:
		fields["humanHasControl"] = true
	case Stopped:
		fields["stopped"] = true
	case Unknown:
		fields["outcomeUnknown"] = true
	case Pending:
		fields["approvalId"] = s.approval
	}
	return Result{Status: s.Status, Body: fields.body(false), Line: line, Reason: s.Reason, Rule: s.Rule, AllowHost: s.AllowHost, Approval: s.approval, Awaits: s.awaits}
}
