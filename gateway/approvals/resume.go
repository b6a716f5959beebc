package approvals

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
)

// ErrChanged ends a call that is no longer what the person approved.
var ErrChanged = calls.Stopf(calls.Stale, "The page or the action changed while it waited for a person, "+
	"so the approval has lapsed and nothing was done. Look again before you go on.")

var errRulesChanged = calls.Stopf(calls.Stale,
	"The rules changed while this waited for a person, so the approval has lapsed and nothing was done.")

// Resumption is an approval that was given. Its call continues from the approval's step.
type Resumption struct {
	db.Approval
	Binding string
	Rest    json.RawMessage
	Earlier json.RawMessage
	Secret  string
	// Used is set once the step has gone ahead. An approval that is closed unused has lapsed.
	Used bool
}

// At reports whether the call resumes at this step. A nil Resumption resumes at none.
func (r *Resumption) At(step int) bool { return r != nil && int(r.Step) == step }

// For returns the resumption if it is at this step, or else nil.
func (r *Resumption) For(step int) *Resumption {
	if r.At(step) {
		return r
	}
	return nil
}

// PriorAttempt is what became of an earlier attempt at a call. With no Result and no Err, the call should run.
type PriorAttempt struct {
	// Waited is the approval of its furthest step, if it has one.
	Waited db.Approval
	Resume *Resumption
	Result *calls.Result
	Err    error
}

// PriorAttempt finds out what became of an earlier attempt at a call.
func (s *Service) PriorAttempt(ctx context.Context, request calls.Request) PriorAttempt {
	last, err := s.Latest(ctx, request.Thread, request.Turn, request.ID)
	if err != nil {
		return PriorAttempt{Err: calls.StorageFailed(err)}
	}
	if result, ok := calls.ResultOf(last); ok {
		return PriorAttempt{Waited: last, Result: &result}
	}
	if Waiting(last) {
		return PriorAttempt{Waited: last, Err: pending(last.ID, last.Kind, last.Rules)}
	}
	// A question records no claim of its own, so the step after it is checked too.
	for _, step := range []int{int(last.Step), int(last.Step) + 1} {
		claimed, err := s.audit.Recorded(ctx, request.Claim(step))
		switch {
		case err != nil:
			return PriorAttempt{Waited: last, Err: calls.StorageFailed(err)}
		case claimed && last.ID == "":
			return PriorAttempt{Err: s.unknown(ctx, request, step)}
		case claimed:
			// It is closed as used, or the audit log would later say that it lapsed.
			used := &Resumption{Approval: last, Used: true}
			return PriorAttempt{Waited: last, Resume: used, Err: s.unknown(ctx, request, step)}
		}
	}
	return s.afterAnswer(last)
}

// unknown ends a call that got at least as far as a step. One with parts says which were done:
// a part is begun only once the one before it has succeeded.
func (s *Service) unknown(ctx context.Context, request calls.Request, step int) error {
	if request.Tool != toolname.Steps {
		return calls.ErrUnknown
	}
	for part := calls.PartOf(step); ; part++ {
		begun, err := s.audit.Recorded(ctx, request.Claim(calls.FirstStepOf(part+1)))
		if err != nil {
			return calls.ErrUnknown
		}
		if !begun {
			return calls.ErrUnknown.InPart(part)
		}
	}
}

// afterAnswer returns the state of a call whose approval is closed and whose step has not run.
func (s *Service) afterAnswer(last db.Approval) PriorAttempt {
	earlier := PriorAttempt{Waited: last}
	switch {
	case last.Status == Declined && last.Kind == Decision:
		earlier.Result = new(DecisionResult(Declined, last.Note).Result(last.Says, nil, nil))
		earlier.Result.Approval = last.ID
	case last.Status == Declined:
		earlier.Err = &calls.Stop{
			Status: calls.Refused, Rule: cmp.Or(last.Rules...), Approval: last.ID,
			Reason: strings.TrimSpace("The person declined." + doneBefore(last) + " " + last.Note),
			More:   calls.Fields{"declined": true, "note": last.Note},
		}
	case last.Status == Lapsed:
		why := cmp.Or(last.Note, "Nobody answered in time.")
		earlier.Err = &calls.Stop{
			Status: calls.Failed, Approval: last.ID, More: calls.Fields{"lapsed": true},
			Reason: "The request lapsed, and what it was for was not done." + doneBefore(last) + " " + why,
		}
	case last.Status == Approved:
		details, err := s.Unseal(last)
		if err != nil {
			return PriorAttempt{Waited: last, Err: calls.StorageFailed(err)}
		}
		earlier.Resume = &Resumption{
			Approval: last, Binding: details.Binding, Rest: details.Rest, Earlier: details.Earlier,
		}
	}
	if stop, ok := errors.AsType[*calls.Stop](earlier.Err); ok && last.Tool == toolname.Steps {
		stop.More["stepsDone"] = calls.PartOf(int(last.Step))
	}
	return earlier
}

// DecisionResult is the result of a prompt of the kind Decision.
func DecisionResult(decision, note string) calls.Fields {
	fields := calls.Fields{"decision": decision}
	if note != "" {
		fields["note"] = note
	}
	return fields
}

// doneBefore is a sentence about the steps of a call that ran before the one that waited, if any did.
func doneBefore(waited db.Approval) string {
	if waited.Tool == toolname.Steps {
		part := calls.PartOf(int(waited.Step))
		waited.Tool = ""
		waited.Step -= int32(calls.FirstStepOf(part))
		return doneBefore(waited) + " " + calls.Progress(part)
	}
	if waited.HeldRequest && waited.Tool == toolname.RunCommand {
		return " The command was run, but this request was not sent."
	}
	if waited.HeldRequest {
		return " The gesture was made, but its request was not sent. The page may show it as done all the same."
	}
	if waited.Step == 0 {
		return ""
	}
	return " The call's earlier steps, such as filling in fields, were done."
}

// Close keeps the result of a call that resumed, so that it is never run again, and returns it with the
// approval's id. A turn's call that was stopped before it acted keeps its approval for the next attempt.
func (s *Service) Close(ctx context.Context, resume *Resumption, result calls.Result, acted bool) calls.Result {
	interrupted := !acted && (result.Status == calls.Stopped || result.Status == calls.Broken)
	if resume == nil || interrupted && resume.Status == Approved {
		return result
	}
	result.Approval = cmp.Or(result.Approval, resume.ID)
	finish := db.ApprovalFinishParams{ID: resume.ID, Status: Approved}
	finish.Result, _ = json.Marshal(result) // A result is plain data.
	if !resume.Used {
		finish.Status = Lapsed
		s.audit.RecordAsync(auditEntry(resume.Approval, audit.ApprovalLapsed, "No longer applied: "))
	}
	defer s.changed(resume.PersonID, resume.AdminOnly)
	if err := s.store.ApprovalFinish(context.WithoutCancel(ctx), finish); err != nil {
		slog.Warn("could not close an approval", "id", resume.ID, "error", err)
	}
	return result
}

// Abandon withdraws the approval of a call that will not be made again, and says what became of the call.
func (s *Service) Abandon(ctx context.Context, request calls.Request, why string) calls.Result {
	if err := s.ExpireTurn(ctx, request.Turn, why); err != nil {
		return calls.ErrUnknown.Result(request.DefaultLine())
	}
	earlier := s.PriorAttempt(ctx, request)
	if earlier.Result != nil && earlier.Result.Status != calls.Pending {
		return *earlier.Result
	}
	line := cmp.Or(earlier.Waited.Says, request.DefaultLine())
	stop, isStop := errors.AsType[*calls.Stop](earlier.Err)
	switch {
	case isStop && stop.Status == calls.Refused:
		return stop.Result(line)
	case earlier.Result == nil && earlier.Err == nil, isStop && stop.Status == calls.Failed:
		reason := why + " This was not carried out." + doneBefore(earlier.Waited)
		return (&calls.Stop{Status: calls.Stopped, Reason: reason, Approval: earlier.Waited.ID}).Result(line)
	}
	if isStop && stop.Status == calls.Unknown {
		return stop.Result(line)
	}
	return calls.ErrUnknown.Result(line)
}
