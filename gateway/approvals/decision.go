package approvals

import (
	"strings"

	"openbot/gateway/base/fault"
)

// Deciding completes an answer that a person has typed with their decision, which is Approved or Declined.
func (a Answer) Deciding(decision string) (Answer, error) {
	if decision != Approved && decision != Declined {
		return a, fault.New(fault.Invalid, `The decision is "approved" or "declined".`)
	}
	a.Approve, a.Note = decision == Approved, strings.TrimSpace(a.Note)
	return a, nil
}
