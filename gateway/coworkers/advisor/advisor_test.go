package advisor

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db/dbtest"
	"openbot/gateway/base/calls"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/policy"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// saying is a model that gives the answers in turn, and keeps its last question.
func saying(question *string, answers ...string) Model {
	return func(_ context.Context, in agui.Input) iter.Seq2[agui.Event, error] {
		*question = in.Messages[1].Content
		answer := answers[0]
		answers = answers[min(1, len(answers)-1):]
		const stream = `data: {"type":"RUN_STARTED"}` + "\n\n" +
			`data: {"type":"TEXT_MESSAGE_CHUNK","messageId":"m","delta":%q}` + "\n\n" +
			`data: {"type":"RUN_FINISHED"}` + "\n\n"
		return agui.Read(strings.NewReader(fmt.Sprintf(stream, answer)))
	}
}

func TestADraftThatCannotMatchGoesBackToTheModel(t *testing.T) {
	checker, err := gatewaytest.New(t, dbtest.New(t)).Policy.Checker(t.Context())
	require.NoError(t, err)
	var question string
	wrong := `{"list": "ask", "when": "intent == 'click'"}`
	right := "Here: ```json\n" + `{"list": "ask", "name": "Clicks", "when": "intent == 'activate'"}` + "\n```"

	list, rule, err := saying(&question, wrong, right).Draft(t.Context(), checker, "Ask before clicks")
	require.NoError(t, err)
	assert.Equal(t, policy.Ask, list)
	assert.Equal(t, policy.Rule{Name: "Clicks", When: "intent == 'activate'"}, rule)
	assert.Contains(t, question, "was refused")

	for _, answer := range []string{wrong, "I cannot.", `{"problem": "There is no field for the weather."}`} {
		_, _, err = saying(&question, answer).Draft(t.Context(), checker, "Ask when it rains")
		assert.Error(t, err, answer)
	}
}

func TestTheReviewerSeesNoPageAndDoubtsUnlessToldYes(t *testing.T) {
	store := dbtest.New(t)
	g := gatewaytest.New(t, store)
	request := calls.Request{Caller: gatewaytest.Caller(t, store, "clerk"), Args: []byte(`{"ref":"e4"}`)}
	facts := &policy.Facts{
		Intent: "activate", Page: policy.PageAt("https://shop.example/planted"), Element: policy.Element{Name: "planted"},
	}
	for answer, doubts := range map[string]bool{`{"fits": true}`: false, `{"fits": false}`: true, `{}`: true, "Yes": true} {
		var question string
		reviewer := Reviewer{Model: saying(&question, answer), Store: store, Vault: g.Vault}
		assert.Equal(t, doubts, reviewer.Doubts(t.Context(), request, facts), answer)
		assert.Contains(t, question, "shop.example")
		assert.NotContains(t, question, "planted")
	}
}
