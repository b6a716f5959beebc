package approvals

import (
	"context"
	"time"
	"unicode/utf8"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
)

const maxNote = 10_000

// Answer is a person's answer to an approval.
type Answer struct {
	Approve bool
	// Scope, if set, also gives a standing approval. Most is its limit, for ForNext and Always.
	Scope Scope
	Most  int
	// Note goes to the coworker: the reason for declining, or the answer to a question.
	Note string
	// Secret is the value for an approval of the kind Secret. It is never stored.
	Secret string
}

// Readiness says whether a call that waits for an approval could run now.
type Readiness int

// The kinds of readiness.
const (
	Ready           Readiness = iota
	PersonInControl           // a person has the wheel of its computer
	PageLost                  // the page that it is about is gone
)

// WouldAct reports whether an answer would make the approval's call act. Only an action and a secret do.
func (a Approval) WouldAct(answer Answer) bool {
	return answer.Approve && a.Status == Pending && (a.Kind == Action || a.Kind == Secret)
}

// Request rebuilds the call that waits for the approval.
func (a Approval) Request() calls.Request {
	caller := calls.Caller{
		Thread: a.ThreadID, Coworker: a.Coworker, Person: a.Person,
		Initiator: a.Initiator, Turn: a.TurnID, Spent: a.Spent,
	}
	return calls.Request{Caller: caller, ID: a.CallID, Tool: a.Tool, Args: a.Args}
}

// Decide records a person's answer, if the approval still waits for one. Callers use Gateway.Answer.
// It returns a Resumption if the caller must now run the call itself, under KeepActing. That is so for a call with
// no turn, for a secret, and for a call whose page is gone, so that the person sees the failure at once.
func (s *Service) Decide(
	ctx context.Context, by db.Person, a Approval, answer Answer, readiness Readiness,
) (resume *Resumption, err error) {
	isOptionID := answer.Approve && a.Kind == Choice
	if !isOptionID {
		answer.Note = s.vault.For(by.ID).Scrub(answer.Note)
	}
	if err := a.check(by, answer, readiness); err != nil {
		return nil, err
	}
	// For the rest of a turn is once, where there is no turn.
	stands := answer.Approve && answer.Scope != "" && a.Status == Pending && a.Kind == Action
	stands = stands && (answer.Scope != ForTurn || a.TurnID != "")
	standing, err := a.standing(answer)
	if stands && err != nil {
		return nil, err
	}
	decided := db.ApprovalDecideParams{
		ID:        a.ID,
		Status:    Declined,
		Note:      db.Text(answer.Note, maxNote),
		DecidedBy: by.ID,
	}
	row := auditEntry(a.Approval, audit.ApprovalDeclined, "Declined: ")
	if answer.Approve {
		decided.Status = Approved
		row = auditEntry(a.Approval, audit.ApprovalApproved, "Approved: ")
	}
	if answer.Approve && (a.TurnID == "" || a.Kind == Secret || readiness == PageLost) {
		decided.Status = Acting
		a.Status = Acting
		a.Note = answer.Note
		resume = &Resumption{
			Approval: a.Approval, Binding: a.Binding, Rest: a.Rest, Earlier: a.Earlier, Secret: answer.Secret,
		}
	}
	row.Actor = by.ID
	row.Payload.ForTurn = new(stands && answer.Scope == ForTurn)
	defer s.changed(a.PersonID, a.AdminOnly)
	return resume, s.audit.Change(ctx, row, func(q *db.Queries) error {
		changed, err := q.ApprovalDecide(ctx, decided)
		if err == nil && changed == 0 {
			return fault.New(fault.Conflict, "This has already been answered, or has lapsed.")
		}
		if err == nil && stands {
			_, err = s.give(ctx, q, by, standing)
		}
		return err
	})
}

func (a Approval) check(by db.Person, answer Answer, readiness Readiness) error {
	_, offered := FindOption(a.Options, answer.Note)
	switch {
	case readiness == PersonInControl:
		return fault.New(fault.Conflict,
			"This cannot run while a person has the wheel, so it still waits. Hand the wheel back, then answer again.")
	case a.AdminOnly && by.Role != "admin" && answer.Approve:
		return fault.New(fault.Forbidden, "The rule says that an administrator must approve this.")
	case answer.Approve && a.Kind == Secret && answer.Secret == "":
		return fault.New(fault.Invalid, "Enter the value, or decline.")
	case answer.Approve && a.Kind == Question && answer.Note == "":
		return fault.New(fault.Invalid, "Write an answer, or decline.")
	case answer.Approve && a.Kind == Choice && a.Status == Pending && !offered:
		return fault.New(fault.Invalid, "Pick one of the options, by giving its id as the note, or decline.")
	case utf8.RuneCountInString(answer.Note) > maxNote || len(answer.Secret) > maxNote:
		return fault.New(fault.TooLarge, "An answer may have at most %d characters.", maxNote)
	}
	return nil
}

// KeepActing keeps an approval that is being carried out from lapsing, until done is called.
// If the server dies, it lapses within seconds.
func (s *Service) KeepActing(id string) (done func()) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for tick := time.Tick(renewal); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				_ = s.store.ApprovalKeepActing(ctx, id) // The next may succeed.
			}
		}
	}()
	return cancel
}
