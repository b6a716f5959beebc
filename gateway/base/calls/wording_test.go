package calls

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAReasonForPeopleHasNoAdviceForTheModel(t *testing.T) {
	for reason, want := range map[string]string{
		"Ask purchasing." + giveUp:                                  "Ask purchasing.",
		"No page is open. Open one with computer_navigate.":         "No page is open.",
		"That is a select: pick from it with computer_select. Why?": "That is a select. Why?",
		"It has no answer yet. Do not send it again: it may work.":  "It has no answer yet.",
		"The person declined. Too dear.":                            "It was declined. Too dear.",
		"Do not send money to https://a.example/computer_x: never.": "Do not send money to https://a.example/computer_x: never.",
		"": "",
	} {
		assert.Equal(t, want, ForPeople(reason))
	}
}
