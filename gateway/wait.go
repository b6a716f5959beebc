package gateway

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/policy"
)

// grant is an approved card, from whose step a call takes up again.
type grant struct {
	db.Approval
	Binding string
	Rest    json.RawMessage
	Secret  string
	used    bool
}

var errChanged = Stopf(Stale, "The page or the action changed while it waited for a person, so the approval has lapsed and nothing was done. Look again before you go on.")

// recall finds out what became of an earlier attempt at the call. It returns nil if the call should run.
func (j *Call) recall(ctx context.Context) error {
	g := j.gateway
	last, err := g.Approvals.Latest(ctx, j.Thread, j.Turn, j.ID)
	if err != nil {
		return broken(err)
	}
	j.say(last.Says)
	j.waited = last
	if result, ok := ResultOf(last); ok {
		return &endedBefore{result}
	}
	if approvals.Waiting(last) {
		return pending(last.ID, last.Kind, last.Rules)
	}
	// A question claims nothing itself; the step after it does.
	for _, step := range []int{int(last.Step), int(last.Step) + 1} {
		if claimed, err := g.Audit.Recorded(ctx, j.claim(step)); err != nil {
			return broken(err)
		} else if claimed {
			if last.ID != "" {
				j.granted = &grant{Approval: last, used: true} // to be closed as used, or the trail would later say that it lapsed
			}
			return errUnknown
		}
	}
	switch last.Status {
	case approvals.Declined:
		if last.Kind == approvals.Decision {
			return &endedBefore{Result{Status: Done, Body: Decided(approvals.Declined, last.Note).body(true), Line: j.Line, Approval: last.ID}}
		}
		return &Stop{Status: Refused, Reason: strings.TrimSpace("The person declined." + doneBefore(last) + " " + last.Note), Rule: cmp.Or(last.Rules...), approval: last.ID, More: Fields{"declined": true, "note": last.Note}}
	case approvals.Lapsed:
		return &Stop{Status: Failed, Reason: "The request lapsed, and what it was for was not done." + doneBefore(last) + " " + cmp.Or(last.Note, "Nobody answered in time."), approval: last.ID, More: Fields{"lapsed": true}}
	case approvals.Approved:
		details, err := g.Approvals.Unseal(last)
		if err != nil {
			return broken(err)
		}
		j.granted = &grant{Approval: last, Binding: details.Binding, Rest: details.Rest}
	}
	return nil
}

// doneBefore is a sentence about the steps of a call that ran before the one that waited, if any did.
func doneBefore(waited db.Approval) string {
	if waited.Step == 0 {
		return ""
	}
	return " The call's earlier steps, such as filling in fields, were done."
}

// applyApprovals permits a step that ask rules hold, if a person has approved it as it now is.
func (j *Call) applyApprovals(ctx context.Context, number int, plan *Plan, d *decision) error {
	var approved []db.ApprovalCoversTurnRow
	if j.resumesAt(number) {
		if j.granted.Binding != j.binding(plan) {
			return errChanged
		}
		approved, j.granted.used = append(approved, db.ApprovalCoversTurnRow{Rules: j.granted.Rules, AdminOnly: j.granted.AdminOnly}), true
	}
	if !d.waits() {
		return nil
	}
	if j.Turn != "" {
		forTurn, err := j.gateway.Store.ApprovalCoversTurn(ctx, db.ApprovalCoversTurnParams{ThreadID: j.Thread, TurnID: j.Turn, Host: d.host(), Tool: j.Tool})
		if err != nil {
			return broken(err)
		}
		approved = append(approved, forTurn...)
	}
	d.asks = slices.DeleteFunc(d.asks, func(rule policy.Rule) bool {
		return plan.Agreed && rule.Approver != "admin" || slices.ContainsFunc(approved, func(a db.ApprovalCoversTurnRow) bool {
			return slices.Contains(a.Rules, rule.Label()) && (a.AdminOnly || rule.Approver != "admin")
		})
	})
	if len(d.asks) == 0 {
		d.Verdict, d.approved = policy.Allow, true
		return nil
	}
	if j.resumesAt(number) {
		j.granted.used = false
		return Stopf(Stale, "The rules changed while this waited for a person, so the approval has lapsed and nothing was done.")
	}
	d.Rule, d.Name, d.Message = d.asks[0].When, d.asks[0].Name, d.asks[0].Message
	if plan.CannotWait {
		d.Verdict = policy.Deny
	}
	return nil
}

// Resumes reports whether the call takes up again at a step that left a Plan.Rest, and reads that into rest. The tool's next step is then that one.
func (j *Call) Resumes(rest any) bool {
	if j.granted == nil || json.Unmarshal(j.granted.Rest, rest) != nil {
		return false
	}
	j.next = int(j.granted.Step)
	return true
}

func (j *Call) resumesAt(step int) bool { return j.granted != nil && int(j.granted.Step) == step }

// binding is a digest of exactly what a person is asked about.
func (j *Call) binding(plan *Plan) string {
	parts := []any{j.Tool, j.args, plan.Shows, plan.Digest}
	for _, e := range plan.Effects {
		parts = append(parts, e.Intent, e.Page, e.Element, e.Form, e.Key, e.File, e.Command, e.MCP)
	}
	return fmt.Sprintf("%x", sha256.Sum256(must(json.Marshal(parts))))
}

// wait opens the card for a step that ask rules hold.
func (j *Call) wait(ctx context.Context, number int, plan *Plan, d *decision) error {
	row := db.ApprovalOpenParams{Kind: approvals.Action, Host: d.host(), Message: d.Message}
	for _, rule := range d.asks {
		row.Rules = union(row.Rules, []string{rule.Label()})
		row.AdminOnly = row.AdminOnly || rule.Approver == "admin"
	}
	return j.open(ctx, number, plan, row, approvals.Details{})
}

func (j *Call) open(ctx context.Context, number int, plan *Plan, row db.ApprovalOpenParams, details approvals.Details) error {
	if j.ID == "" {
		j.ID = uuid.NewString()
	}
	row.ThreadID, row.PersonID, row.CoworkerID, row.TurnID = j.Thread, j.Person.ID, j.Coworker.ID, j.Turn
	row.CallID, row.Step, row.Tool, row.Says = j.ID, int32(number), j.Tool, j.Line
	details.Args, details.Initiator, details.Binding = must(json.Marshal(j.args)), j.initiator(), j.binding(plan)
	for _, field := range plan.Shows {
		details.Fields = append(details.Fields, approvals.Field{Label: field.Label, Value: j.Secrets().Scrub(field.Value)})
	}
	if plan.Rest != nil {
		details.Rest = must(json.Marshal(plan.Rest))
	}
	var picture []byte
	if plan.Picture != nil {
		picture = plan.Picture(ctx)
	}
	id, err := j.gateway.Approvals.Open(ctx, row, details, picture)
	if err != nil {
		return broken(err)
	}
	return pending(id, row.Kind, row.Rules)
}

func pending(id, kind string, rules []string) *Stop {
	reason := "This waits for a person's answer."
	if kind == approvals.Action {
		reason = "This waits for a person's approval, and runs when it is given. Do not send it again."
	}
	return &Stop{Status: Pending, Reason: reason, Rule: cmp.Or(rules...), approval: id}
}

// closeApproval keeps the result of a call that resumed, so that it is never run again.
func (j *Call) closeApproval(ctx context.Context, result *Result) {
	if j.granted == nil || (!j.acted && j.granted.Status == approvals.Approved && (result.Status == Stopped || result.Status == Broken)) {
		return
	}
	result.Approval = cmp.Or(result.Approval, j.granted.ID)
	if err := j.gateway.Approvals.Finish(context.WithoutCancel(ctx), j.granted.Approval, j.granted.used, must(json.Marshal(result))); err != nil {
		slog.Warn("could not close an approval", "id", j.granted.ID, "error", err)
	}
}
