package turns

import (
	"strings"

	"openbot/db"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/channels"
)

const pageFailedReason = "An earlier call of this answer failed on the page, so the page may not be as you expected."

// pageFailure remembers that a call failed in the browser. The later calls of its answer were
// written on the assumption that it would succeed, so they do not act on that page.
type pageFailure struct {
	// answer is the answer whose call failed, or empty once another page has been opened.
	answer string
}

// note takes in a finished call.
func (f *pageFailure) note(item db.Item) {
	switch name := toolname.Name(item.Tool); {
	case item.CallID == "" || item.Interrupt || !name.UsesBrowser():
	case item.Status != channels.Done:
		f.answer = answerOf(item)
	case name == toolname.Navigate:
		f.answer = ""
	}
}

// blocks reports whether a call would act on the page where one failed. Looking and opening an address are safe.
func (f *pageFailure) blocks(item db.Item) bool {
	switch name := toolname.Name(item.Tool); name {
	case toolname.Navigate, toolname.Read, toolname.Snapshot, toolname.Screenshot:
		return false
	default:
		return name.UsesBrowser() && item.CallID != "" && !item.Interrupt && f.answer == answerOf(item)
	}
}

// answerOf returns the itemPrefix of the answer that made a call.
func answerOf(item db.Item) string { return item.ID[:strings.LastIndexByte(item.ID, '-')+1] }
