package chatapps

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
)

func TestACardHasButtonsOnlyForWhatItShowsWholeAndItsReaderMayAnswer(t *testing.T) {
	action := func(change func(*approvals.Approval)) Outgoing {
		a := approvals.Approval{Approval: db.Approval{ID: "1", Kind: approvals.Action, Says: "Send the form"}}
		a.Fields = []calls.Field{{Label: "Amount", Value: "900"}}
		change(&a)
		return cardOf(a, db.Person{Role: "user"}, true)
	}
	whole := action(func(*approvals.Approval) {})
	assert.Contains(t, whole.Text, "Amount: 900")
	assert.Equal(t, "approve 1", whole.Buttons[0].Value)
	for name, change := range map[string]func(*approvals.Approval){
		"too long":           func(a *approvals.Approval) { a.Fields[0].Value += strings.Repeat("0", maxCard) },
		"a secret":           func(a *approvals.Approval) { a.Kind = approvals.Secret },
		"the wheel":          func(a *approvals.Approval) { a.Kind = approvals.Help },
		"an administrator's": func(a *approvals.Approval) { a.AdminOnly = true },
	} {
		card := action(change)
		assert.Empty(t, card.Buttons, name)
		assert.NotContains(t, card.Text, "900", name)
	}
}
