package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const progressEvents = `{"type":"RUN_STARTED","threadId":"t","runId":"r","protocolVersion":"1.0"}
{"type":"STEP_STARTED","stepName":"load_suppliers"}
{"type":"STEP_FINISHED","stepName":"load_suppliers"}
{"type":"STEP_STARTED","stepName":"compare_quotes"}
{"type":"REASONING_MESSAGE_CHUNK","messageId":"think","delta":"Two quotes are close."}
{"type":"ACTIVITY_SNAPSHOT","messageId":"a","activityType":"WEB_SEARCH","content":{"title":"Desk lamps","status":"searching"}}
{"type":"STATE_SNAPSHOT","snapshot":{}}
{"type":"SUBAGENT_STARTED","subagentRunId":"s1","name":"<b>Reader</b>","description":"Reads the quotes."}
{"type":"TEXT_MESSAGE_CHUNK","messageId":"m1","subagentRunId":"s1","delta":"The **second** is cheapest."}
wait
{"type":"SUBAGENT_FINISHED","subagentRunId":"s1","result":{"quotes":3}}
{"type":"SUBAGENT_STARTED","subagentRunId":"s2","name":"Pricer"}
{"type":"SUBAGENT_ERROR","subagentRunId":"s2","message":"The price list is missing."}
{"type":"ACTIVITY_DELTA","messageId":"a","activityType":"WEB_SEARCH","patch":[{"op":"replace","path":"/status","value":"3 found"}]}
{"type":"STATE_DELTA","delta":[{"op":"add","path":"/shortlist","value":["Lumen"]}]}
{"type":"TEXT_MESSAGE_CHUNK","messageId":"m2","delta":"Order from Lumen."}
{"type":"STEP_FINISHED","stepName":"compare_quotes"}
{"type":"RUN_FINISHED","threadId":"t","runId":"r"}`

func TestAChannelShowsAnAgentsStepsSubagentsActivityAndState(t *testing.T) {
	t.Parallel()
	goOn := make(chan struct{})
	agent := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for event := range strings.SplitSeq(progressEvents, "\n") {
			if event != "wait" {
				fmt.Fprintf(w, "data: %s\n\n", event)
				_ = http.NewResponseController(w).Flush()
				continue
			}
			select {
			case <-goOn:
			case <-t.Context().Done():
			}
		}
	}))
	s := startServer(t, "MANAGED_AGENT_AG_UI_URL="+agent)
	b := s.tab()
	b.open("/channel/" + s.channel(remoteCoworker))
	b.send("Find a lamp")
	b.see("Step Compare quotes")
	b.see("Subagent <b>Reader</b> is working")
	b.see("Web search Desk lamps · searching")
	close(goOn)
	b.see("Updated its state: shortlist")
	assert.Equal(t, []string{
		"Went through 2 steps", "Thinking", "Web search Desk lamps · 3 found", "Subagent <b>Reader</b> finished",
		"Subagent <b>Reader</b> wrote", "Subagent Pricer failed", "Updated its state: shortlist",
	}, strings.Split(b.eval(`[...document.querySelectorAll('#items summary')].map(e => e.innerText.trim()).join('|')`), "|"))
	b.see("The price list is missing.")
	b.see("Order from Lumen.")
}
