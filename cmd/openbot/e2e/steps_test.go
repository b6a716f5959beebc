package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACallOfSeveralStepsWaitsInTheMiddleIsListedAndBecomesAPlaybook(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	channel := s.channel(remoteCoworker)
	turn := s.say(channel, calling("computer_steps", object{"steps": []object{
		{"do": "navigate", "url": s.siteURL + "/order"},
		{"do": "fill", "ref": `"Name"`, "value": "Front desk"},
		{"do": "fill", "ref": `textbox "Email"`, "value": "desk@example.com"},
		{"do": "fill", "ref": `combobox "Product"`, "value": "Desk lamp"},
		{"do": "fill", "ref": `"Quantity"`, "value": 2},
		{"do": "click", "ref": `button "Place order"`},
		{"do": "navigate", "url": s.siteURL + "/order"},
	}}))
	s.await(turn, "waiting")
	assert.Empty(t, s.site.Orders())
	waiting := s.must("GET", "/api/approvals", nil).Fields["approvals"].([]any)[0].(object)
	s.must("POST", "/api/approvals/"+waiting["id"].(string), object{"decision": "approved"})
	s.await(turn, "succeeded")
	require.Len(t, s.site.Orders(), 1)

	b := s.tab()
	b.open("/channel/" + channel)
	b.until(`/Opened.*Name.*Email.*Clicked .?Place order.*Opened/s.test(document.querySelector(".steps-done").innerText)`)

	draft := s.must("GET", "/api/runs/"+turn+"/playbook", nil)
	require.Len(t, draft.Fields["steps"], 7, draft.Body)
	draft.Fields["name"] = "Order"
	s.must("POST", "/api/playbooks", draft.Fields)
	s.neverAsk()
	_, end := s.play("order", object{"name": "Back office"}, "succeeded")
	assert.Equal(t, "finished", end)
	assert.Equal(t, "Back office", s.site.Orders()[1].Name)
}
