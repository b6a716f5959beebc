package turns

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"openbot/gateway/base/calls"
	"openbot/gateway/coworkers/agui"
)

func TestTheBrowserStartsBeforeTheAgentHasAnswered(t *testing.T) {
	started := make(chan calls.Caller, 10)
	w := newWorld(t, func(c *Config) {
		c.StartBrowser = func(_ context.Context, caller calls.Caller) { started <- caller }
	})
	turn := w.send("What does https://shop.test sell?")
	thinking := w.asked()
	assert.Equal(t, turn.ID, await(t, started).Turn)
	thinking.say("Paint.").finish()
	w.reaches(turn, Succeeded)

	turn = w.send("Order some")
	w.asked().call("open", "computer_navigate", "{}")
	assert.Equal(t, turn.ID, await(t, started).Turn)
	w.stop(turn)
	assert.Empty(t, started)
}

func TestOnlyAnAddressOrRecentBrowsingLeadsToTheBrowser(t *testing.T) {
	calling := func(tool string) agui.Message {
		return agui.Message{Role: agui.RoleAssistant, ToolCalls: []agui.ToolCall{{Function: agui.Function{Name: tool}}}}
	}
	next := agui.Message{Role: agui.RoleUser, Content: "And the next one"}
	assert.True(t, leadsToBrowser([]agui.Message{calling("computer_click"), next}))
	assert.False(t, leadsToBrowser([]agui.Message{calling("computer_read_file"), next}))
	assert.False(t, leadsToBrowser([]agui.Message{{Role: agui.RoleTool, Content: "https://shop.test"}}))
	assert.False(t, leadsToBrowser(nil))
}
