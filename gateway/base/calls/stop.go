package calls

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"

	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

// Stop is an error that ends a call with a given status. Any other error from a tool means Failed.
type Stop struct {
	Status Status
	Reason string
	// Rule, AllowHost, Approval and Awaits are as in Result.
	Rule, AllowHost, Approval, Awaits string
	// Code names the kind of a refusal in its audit row.
	Code string
	// Mendable marks a refusal whose reason says what to do instead.
	Mendable bool
	// More are further fields for the result's body.
	More Fields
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

// Await ends a call as Pending until a turn that it began has ended. Its tool needs a Follow.
func Await(turn string) *Stop {
	return &Stop{Status: Pending, Reason: "This waits for another turn to end.", Awaits: turn}
}

// giveUp ends the reason of every refusal, since a model otherwise tries again.
const giveUp = " Do not retry this or look for another way to do it; tell the person what was refused and why."

// ErrUnknown ends a call whose step was permitted before, and whose outcome was lost.
var ErrUnknown = Stopf(Unknown, "This was started, but the server stopped before it learned the outcome. "+
	"It may or may not have happened, and was not repeated. Check its effect before you do it again.")

// ErrOvertaken is from a step that did nothing, because its page moved on while it was being judged.
var ErrOvertaken = Stopf(Stale,
	"The page changed after this action was checked, so nothing was done. Read it again.")

// ErrPaused is the cause with which a pause ends a context.
var ErrPaused = fault.New(fault.Conflict,
	"An administrator has paused this work. Nothing runs until the pause is lifted.")

// StorageFailed logs a failure of the gateway's own storage, and returns how it ends the call.
func StorageFailed(err error) error {
	switch {
	case errors.Is(err, audit.ErrRepeated):
		return ErrUnknown
	case errors.Is(err, context.Canceled):
		return err
	}
	slog.Error("a call could not be decided and recorded", "error", err)
	return Stopf(Broken, "Nothing was done, because the server could not record the decision. "+
		"Tell the person; an administrator must look at the database.")
}

// StopOf says how an error ends a call. acted is whether any step has begun to act.
func StopOf(ctx context.Context, err error, acted bool) *Stop {
	if stop, ok := errors.AsType[*Stop](err); ok {
		return stop
	}
	if ctx.Err() == nil {
		return &Stop{Status: Failed, Reason: err.Error()}
	}
	why := "Stopped"
	if errors.Is(context.Cause(ctx), ErrPaused) {
		why = "Paused by an administrator"
	}
	if acted {
		return Stopf(Stopped, "%s while this was under way. It may have taken effect in part or in full.", why)
	}
	return Stopf(Stopped, "%s before this began. Nothing was done.", why)
}

// Result is the result of a call that the stop has ended.
func (s *Stop) Result(line string) Result {
	fields := Fields{"reason": s.Reason}
	maps.Copy(fields, s.More)
	switch s.Status {
	case Refused:
		fields["refused"] = true
		fields["rule"] = nil
		if s.Rule != "" {
			fields["rule"] = s.Rule
		}
		if !s.Mendable {
			fields["reason"] = s.Reason + giveUp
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
		fields["approvalId"] = s.Approval
	}
	return Result{
		Status: s.Status, Body: fields.body(false), Line: line, Reason: s.Reason,
		Rule: s.Rule, AllowHost: s.AllowHost, Approval: s.Approval, Awaits: s.Awaits,
	}
}
