package playbooks

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/desktop"
)

func fillIn(name, value string) Step {
	return Step{"fill", desktop.Spot{Role: "textbox", Name: name}, value}
}

func click(name, row string) Step {
	return Step{Do: "click", Spot: desktop.Spot{Role: "button", Name: name, Row: row}}
}

func TestARowIsKnownAgainAfterItsParametersChange(t *testing.T) {
	known := []db.BatchRowsKnownRow{
		{Key: "al", Inputs: []byte(`{"city": "Rome", "who": "Al"}`)},
		{Key: "bo", Inputs: []byte(`{"city": "Rome", "who": "Bo"}`)},
	}
	for what, c := range map[string]struct {
		values map[string]string
		known  bool
	}{
		"the same":    {map[string]string{"city": "Rome", "who": "Bo"}, true},
		"one renamed": {map[string]string{"city": "Rome", "name": "Bo"}, true},
		"all renamed": {map[string]string{"town": "Rome", "name": "Bo"}, true},
		"one added":   {map[string]string{"city": "Rome", "who": "Bo", "age": "3"}, true},
		"one removed": {map[string]string{"who": "Bo"}, true},
		"another":     {map[string]string{"city": "Rome", "name": "Cy"}, false},
		"swapped":     {map[string]string{"city": "Bo", "who": "Rome"}, false},
	} {
		keys, err := keysOf([]row{{2, c.values}, {3, c.values}}, known)
		require.NoError(t, err)
		assert.Equal(t, c.known, keys[0] == "bo", what)
		assert.NotContains(t, []string{"al", "bo"}, keys[1], what)
	}
}

func TestRenamesAreFoundAndFollowed(t *testing.T) {
	old := Recipe{Steps: []Step{fillIn("Who", "{{who}}"), fillIn("City", "{{city}}")}}
	names := renames(old, Recipe{Steps: []Step{fillIn("City", "{{town}}"), fillIn("Who", "{{name}}")}})
	assert.Equal(t, map[string]string{"who": "name", "city": "town"}, names)
	assert.Empty(t, renames(old, Recipe{Steps: []Step{fillIn("Who", "{{who}}"), fillIn("Age", "{{age}}")}}))
	assert.Equal(t, `/play post name="a who=b" town=c, not /play send-all who=d`,
		renamedIn(`/play Send who="a who=b" city=c, not /play send-all who=d`, Playbook{Slug: "send"}, "post", names))
}

func TestARepairKeepsLaterEditsAndParameters(t *testing.T) {
	done := Step{Do: "wait", Value: "Done"}
	p := play{
		Play: db.Play{Begun: 2},
		recipe: Recipe{
			[]Parameter{{"who", "Ann"}},
			[]Step{{Do: "open", Value: "https://old.example"}, click("Approve", "{{who}}"), done},
		},
	}
	calls := []db.Item{{ID: "c", Tool: "computer_click", Status: channels.Done, Args: `{"ref": "e1"}`}}
	seen := sightings{{"c", "e1"}: {Spot: click("Accept", "Ann").Spot}}
	open := Step{Do: "open", Value: "https://new.example"}
	added := click("Claims", "")
	after := Step{Do: "pdf"}
	saved := Playbook{
		Recipe: Recipe{[]Parameter{{"name", "Bo"}}, []Step{open, added, click("Approve", "{{name}}"), done, after}},
	}

	mended, err := repair(saved, p, calls, seen)
	require.NoError(t, err)
	assert.Equal(t, Recipe{
		saved.Parameters, []Step{open, added, click("Accept", "{{name}}"), done, after},
	}, mended.Recipe)

	saved.Steps[2] = click("Confirm", "{{name}}")
	mended, err = repair(saved, p, calls, seen)
	require.NoError(t, err)
	assert.Equal(t, saved.Recipe, mended.Recipe)
	assert.Contains(t, mended.Notes[0], "Accept")
}

func TestOnlyANewComplaintFailsAPlay(t *testing.T) {
	for text, complains := range map[string]bool{
		"Error: no such customer": true, "The amount is not valid.": true, "Your claim was rejected": true,
		"That name already exists": true, "Saved": false, "0 errors": false, "Name is required": false,
		"Sorry for the delay": false, "| 12 | Declined |": false, "This cannot be undone": false,
	} {
		p := play{recipe: Recipe{[]Parameter{{"note", "Sorry for the delay"}}, []Step{click("Send", "")}}}
		calls := []db.Item{
			{Result: `{"text": "Name is required"}`}, {ID: p.callID(), Result: fmt.Sprintf(`{"text": %q}`, text)},
		}
		assert.Equal(t, complains, p.pageErrorAfter(calls) != "", text)
	}
}
