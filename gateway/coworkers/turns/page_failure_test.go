package turns

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/base/toolname"
)

// browserFamily gives the shop's orders the names of the browser's tools too.
func (w *world) browserFamily() gateway.Family {
	family := gateway.Family{Name: "browser"}
	for _, name := range []toolname.Name{toolname.Navigate, toolname.Click, toolname.Read} {
		family.Tools = append(family.Tools, gateway.NewTool(name, "Browses.", w.order))
	}
	return family
}

func TestAfterAFailureOnAPageTheAnswersOtherCallsDoNotActThere(t *testing.T) {
	w := newWorld(t)
	w.families = []gateway.Family{w.browserFamily()}
	w.restart()
	turn := w.send("Buy")
	r := w.asked().call("a", "computer_click", `{"what":"pink"}`).call("b", "order", `{"what":"gold"}`)
	for _, id := range []string{"c", "d", "e", "f", "g"} {
		r.call(id, "computer_click", `{"what":"blind"}`)
	}
	r.call("h", "computer_read", `{"what":"look"}`).call("i", "computer_navigate", `{"what":"elsewhere"}`).
		call("j", "computer_click", `{"what":"there"}`).call("k", "computer_click", `{"what":"pink"}`).finish()
	w.reaches(turn, Waiting)
	w.restart()
	w.answer(turn, approvals.Answer{Approve: true})

	r = w.asked()
	assert.Equal(t, []string{"gold", "look", "elsewhere", "there"}, w.orders())
	for _, result := range r.results()[2:7] {
		assert.Contains(t, result, "failed on the page")
	}
	r.call("l", "computer_click", `{"what":"afresh"}`).finish()
	w.asked().finish()
	w.reaches(turn, Succeeded)
	assert.Contains(t, w.orders(), "afresh")
}
