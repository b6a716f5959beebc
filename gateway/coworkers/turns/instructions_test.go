package turns

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
)

func TestARemoteAgentsStandingInstructionsAreOnlyEverAddedTo(t *testing.T) {
	w := newWorld(t)
	var sent []agui.Message
	// asked checks that a request extends the last, and returns what precedes its last message.
	asked := func() (*request, string) {
		r := w.asked()
		require.Equal(t, sent, append([]agui.Message(nil), r.Messages[1:1+len(sent)]...))
		sent = r.Messages[1:]
		return r, sent[len(sent)-2].Content
	}
	converse := func(text string) string {
		turn := w.send(text)
		r, before := asked()
		assert.Equal(t, text, r.last().Content)
		r.say("Yes.").finish()
		w.reaches(turn, Succeeded)
		return before
	}
	assert.Contains(t, converse("One"), "Places orders.")

	w.restart()
	turn := w.send("Two")
	r, before := asked()
	assert.Equal(t, "Yes.", before)
	w.exec("UPDATE bots SET role_description = 'Pays {supplier} ${fee}.', " +
		"system_prompt = 'Be brief.' WHERE id = 'clerk'")
	r.order("blue").finish()
	r, _ = asked()
	assert.Contains(t, r.Messages[0].Content, `Pays \{supplier} ${fee}.`)
	r.say("Ordered.").finish()
	w.reaches(turn, Succeeded)
	assert.Regexp(t, `(?s)have changed.*Pays \{supplier\}.*Be brief\.`, converse("Three"))

	w.exec("UPDATE bots SET system_prompt = '' WHERE id = 'clerk'")
	change := converse("Four")
	assert.Contains(t, change, "“Be brief.” no longer holds")
	assert.NotContains(t, change, "Pays")
	assert.Equal(t, "Yes.", converse("Five"))
}

func TestASystemMessageInTheHistoryReachesARemoteAgentInsideTheNextUserMessage(t *testing.T) {
	w := newWorld(t)
	turn := w.send("One")
	w.asked().say("Yes.").finish()
	w.reaches(turn, Succeeded)
	require.NoError(t, channels.AppendHistory(t.Context(), w.root.Queries, turn.ThreadID, agui.Message{
		ID: "skill", Role: agui.RoleSystem, Content: "Rhyme.",
	}))

	w.send("Two")
	r := w.asked()
	assert.Equal(t, "<instructions>\nRhyme.\n</instructions>\n\nTwo", r.last().Content)
	assert.Equal(t, "Two", agui.UserText(r.last().Content))
	assert.Equal(t, agui.RoleAssistant, r.Messages[len(r.Messages)-2].Role)
	r.finish()
}

func TestACoworkerIsToldThePersonAndTheDateWhereTheyAre(t *testing.T) {
	w := newWorld(t)
	w.exec("UPDATE people SET name = 'Buyer', time_zone = 'Asia/Kolkata' WHERE id = $1", me)
	w.send("When?")
	first := w.asked()
	assert.Contains(t, first.Messages[0].Content,
		`You work for "Buyer". Their time zone is Asia/Kolkata (UTC+05:30). Today is Monday, 2 March 2026.`)
	first.order("blue").finish()
	assert.Equal(t, first.Messages, w.asked().Messages[:len(first.Messages)])

	morning := time.Date(2026, 3, 1, 0, 0, 1, 0, time.UTC)
	assert.Equal(t, today(db.Person{}, morning), today(db.Person{}, morning.Add(23*time.Hour)))
	assert.Contains(t, today(db.Person{TimeZone: "Nowhere/Land"}, morning), "unknown")
}
