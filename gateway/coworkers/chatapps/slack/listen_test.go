package slack

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/base/web"
	"openbot/gateway/coworkers/chatapps"
)

func TestSlacksMarkupIsUndone(t *testing.T) {
	for text, want := range map[string]string{
		"<@UBOT> open <https://a.test/?a=1&amp;b=2>":          "open https://a.test/?a=1&b=2",
		"<http://a.test|a.test> or <https://b.test|the shop>": "a.test or the shop (https://b.test)",
		"<mailto:a@b.test|a@b.test> in <#C1|sales> 1 &lt; 2":  "a@b.test in #sales 1 < 2",
	} {
		assert.Equal(t, want, plainText(text, "UBOT"))
	}
}

func TestOnlyWhatAPersonWritesToTheAppIsAnEvent(t *testing.T) {
	written := message{Type: "message", ChannelType: "im", Channel: "D1", User: "U1", TS: "1.2", Text: "Hello"}
	assert.Equal(t, "D1 1.2", new(adapter).eventOf(t.Context(), "UBOT", written).ID)
	for name, change := range map[string]func(*message){
		"an edit":       func(m *message) { m.Subtype = "message_changed" },
		"another app's": func(m *message) { m.BotID = "B1" },
		"its own":       func(m *message) { m.User = "UBOT" },
		"a group's":     func(m *message) { m.ChannelType = "mpim" },
	} {
		m := written
		change(&m)
		assert.Zero(t, new(adapter).eventOf(t.Context(), "UBOT", m), name)
	}
}

func TestTheTokenGoesToNoOtherHost(t *testing.T) {
	address, _ := web.Parse("https://slack.test/api/")
	// The adapter has no client, so a request would panic.
	a := &adapter{apiURL: address}
	for _, ref := range []string{"https://notslack.test/f", "http://files.slack.test/f", "none"} {
		_, err := a.Fetch(t.Context(), chatapps.Attachment{Name: "f", Ref: ref})
		require.ErrorContains(t, err, "not kept in this Slack workspace")
	}
}
