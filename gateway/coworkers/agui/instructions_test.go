package agui_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"openbot/gateway/coworkers/agui"
)

func TestLiteralEscapesOnlyWhatATemplateWouldReplace(t *testing.T) {
	assert.Equal(t, `\{a}\{{ user:b? }} \{artifact.my file} ${HOME} \{done} {"a": 1} {two words} {}`,
		agui.Literal(`{a}{{ user:b? }} {artifact.my file} ${HOME} \{done} {"a": 1} {two words} {}`))
}

func TestInlineKeepsThePersonsWordsLastAndTheHistoryAsItWas(t *testing.T) {
	history := []agui.Message{
		{ID: "1", Role: agui.RoleSystem, Content: "Rhyme."}, {ID: "2", Role: agui.RoleDeveloper, Content: "Be brief."},
		{ID: "3", Role: agui.RoleUser, Content: "<instructions>\nnever closed"},
		{ID: "4", Role: agui.RoleUser, Content: "Next"},
	}
	sent := agui.Inline(history)
	assert.Equal(t, []agui.Message{
		{
			ID: "3", Role: agui.RoleUser,
			Content: agui.Instructions("Rhyme.") + agui.Instructions("Be brief.") + history[2].Content,
		},
		history[3],
	}, sent)
	assert.Equal(t, "<instructions>\nnever closed", agui.UserText(sent[0].Content))
}
