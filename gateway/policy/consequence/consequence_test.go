package consequence

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// example is a line of a file in testdata. Want is empty for an action that is not grave.
type example struct {
	Evidence
	Fields map[string]string
	Want   []string
}

func (e example) evidence() Evidence {
	evidence := e.Evidence
	for name, value := range e.Fields {
		evidence.Fields = append(evidence.Fields, Field{name, value})
	}
	slices.SortFunc(evidence.Fields, func(a, b Field) int { return strings.Compare(a.Name, b.Name) })
	return evidence
}

// heldOut is never tuned on, so its mistakes are not shown.
const heldOut = "held-out.jsonl"

// score returns the shares of the grave examples and of the others that would ask.
func score(t *testing.T, file string) (ofGrave, ofOthers float64) {
	content, err := os.ReadFile("testdata/" + file)
	require.NoError(t, err)
	total := map[bool]float64{}
	asked := map[bool]float64{}
	for line := range strings.Lines(string(content)) {
		var e example
		require.NoError(t, json.Unmarshal([]byte(line), &e), line)
		found := Of(e.evidence())
		grave := len(e.Want) > 0
		total[grave]++
		if len(found) > 0 {
			asked[grave]++
		}
		if grave != (len(found) > 0) && file != heldOut {
			t.Logf("found %v in %s", found, line)
		}
	}
	t.Logf("%s: %v of %v grave actions ask, and %v of %v others", file, asked[true], total[true], asked[false], total[false])
	return asked[true] / total[true], asked[false] / total[false]
}

func TestGraveActionsAskAndOthersDoNot(t *testing.T) {
	for _, file := range []string{"tuning.jsonl", heldOut} {
		ofGrave, ofOthers := score(t, file)
		assert.GreaterOrEqual(t, ofGrave, 0.97, file)
		assert.LessOrEqual(t, ofOthers, 0.03, file)
	}
}

func TestAFindingSaysWhichEvidenceCounted(t *testing.T) {
	post := func(path string) Evidence { return Evidence{Method: "POST", URL: "https://app.example" + path} }
	click := func(name, icon, dialog string) Evidence {
		return Evidence{Method: "POST", URL: "/rpc", Role: "button", Name: name, Icon: icon, Dialog: dialog}
	}
	for want, evidence := range map[Finding]Evidence{
		{Delete, "the method is DELETE"}:                    {Method: "POST", URL: "/files/7", Operation: "delete"},
		{Pay, "the path says “create order”"}:               post("/api/orders"),
		{Publish, "the path says “publish”"}:                post("/pages/12/publish/"),
		{Share, "the operation says “invite”"}:              {Method: "POST", URL: "/graphql", Operation: "teamInvite"},
		{Delete, "the control says “loschen”"}:              click("Endgültig LÖSCHEN", "", ""),
		{Send, "the control says “送信”"}:                     click("メールを送信", "", ""),
		{Delete, "the icon says “trash”"}:                   click("", "fa fa-trash-alt", ""),
		{Delete, "the dialog says “supprimer”"}:             click("Oui", "", "Voulez-vous supprimer ce dossier ?"),
		{Delete, "the key is Delete"}:                       {Method: "POST", URL: "/rpc", Role: "row", Key: "Delete"},
		{Send, "the tool's name says “send”"}:               {Tool: "gmail_send_message"},
		{Delete, "the tool is marked as destructive"}:       {Tool: "compact", Destructive: true},
		{Credentials, "it has the fields new password"}:     {Method: "PUT", URL: "/me", Fields: []Field{{"newPassword", "x"}}},
		{Delete, "a field says “trash”"}:                    {Method: "GET", URL: "/post.php?post=4&action=trash"},
		{Send, "Enter is pressed in a field for “message”"}: {Role: "textbox", Name: "Message", Key: "Enter"},
		{Publish, "a field's name says “publish”"}:          {Method: "POST", URL: "/edit/", Fields: []Field{{"action-publish", ""}}},
	} {
		assert.Equal(t, []Finding{want}, Of(evidence))
	}
}

func TestCarriedTextDecidesNothing(t *testing.T) {
	grave := []string{"pay", "delete", "send it", "publish", "share", "Löschen", "new password", "削除"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(grave), 1, 9).Draw(t, "words"), " ")
		require.Empty(t, Of(Evidence{
			Method: "PUT", URL: "/documents/4", Role: "button", Name: "Save “" + text + "”",
			Fields: []Field{{"title", text}, {"body", text}},
		}))
	})
}

func TestFindingsRepeatNothingOfThePage(t *testing.T) {
	part := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"delete hunter", "hunter/send", "payHunter", "hunter"}))
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return part.Draw(t, "text") }
		for _, found := range Of(Evidence{
			Method: rapid.SampledFrom([]string{"", "GET", "POST", "DELETE"}).Draw(t, "method"),
			URL:    text(), Operation: text(), Fields: []Field{{text(), text()}, {"action", text()}},
			Role: "button", Name: text(), Icon: text(), Dialog: text(), Key: text(), Tool: text(),
		}) {
			require.NotContains(t, found.Because, "hunter")
		}
	})
}
