package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASkillReachesRoutinesAndNarrowsACrowdedOffer(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	var tools []string
	for i := range 13 {
		tools = append(tools, fmt.Sprintf(`{"name":"t%d"}`, i))
	}
	s.notes().List(false, tools...)
	s.must("POST", "/api/admin/plugins/notes/refresh", nil)
	s.must("POST", "/api/skills", object{"slug": "first", "title": "First", "instructions": "Mind the otters.", "tools": []string{"notes/t1", "notes/t2"}})
	s.must("POST", "/api/skills", object{"slug": "second", "title": "Second", "instructions": "Mind the herons.", "tools": []string{"notes/t2", "notes/t3"}})
	coworker := s.make("/api/agents", object{"name": "Clerk", "title": "Clerk", "roleDescription": "Files notes.", "skills": []string{"first", "second"}})
	for i := range tools {
		s.must("PUT", fmt.Sprintf("/api/admin/plugins/notes/tools/t%d/grants/%s", i, coworker), nil)
	}

	routine := s.make("/api/routines", object{"agentId": coworker, "instruction": "/first\nsay done", "cron": "never"})
	sent := s.sentBy(func() { s.runNow(routine) })
	assert.Contains(t, sent, "Mind the otters.")
	assert.NotContains(t, sent, "mcp__notes__t3", "only another skill names it")
	channel := s.channel(coworker)
	s.converse(channel, "/first\nsay done")
	for _, name := range []string{"t0", "t1", "t2"} {
		assert.Contains(t, sent, `"mcp__notes__`+name+`"`)
	}
	assert.Contains(t, s.sentBy(func() { s.converse(channel, "say again") }), "mcp__notes__t3")
}

func TestACoworkerSavesASkillOrACoworkerOnlyOnceThePersonConfirms(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	ann := s.person("ann@example.test", "user")
	channel := ann.channel(remoteCoworker)
	turn := func(text, decision string) string {
		turn := ann.say(channel, text)
		if decision != "" {
			ann.must("POST", "/api/approvals/"+ann.waiting(), object{"decision": decision})
		}
		ann.await(turn, "succeeded")
		return s.shown(turn)
	}
	skill := func(slug, instructions string) string {
		return calling("save_skill", object{"slug": slug, "title": "Weekly", "instructions": instructions})
	}
	assert.Contains(t, turn(calling("list_skills", object{}), ""), "There is no tool called")

	turn("/skill-creator\nsay ready", "")
	turn(skill("weekly", "Sum up the week."), "declined")
	assert.Equal(t, http.StatusNotFound, ann.api("GET", "/api/skills/weekly", nil).Status)
	turn(skill("weekly", "Sum up the week."), "approved")
	turn(skill("weekly", "Sum up the week in verse."), "approved")
	assert.Regexp(t, `(?s)"slug":"weekly".*in verse.*"tools":\[\]`, turn(calling("list_skills", object{})+calling("read_skill", object{"slug": "/weekly"})+calling("list_skill_tools", object{}), ""))
	assert.Equal(t, http.StatusNotFound, s.api("GET", "/api/skills/weekly", nil).Status, "it is hers alone")
	assert.Contains(t, turn(skill("summarise", "Say nothing."), ""), "everybody has")
	assert.Contains(t, turn(calling("list_bots", object{}), ""), "There is no tool called")

	turn("/bot-creator\nsay ready", "")
	turn(calling("save_bot", object{"name": "Poet", "title": "Verse", "roleDescription": "Rhymes.", "skills": []string{"weekly"}}), "approved")
	poet := s.text("SELECT id FROM bots WHERE name = 'Poet' AND NOT public")
	turn(calling("save_bot", object{"id": poet, "title": "Sonnets"}), "approved")
	assert.Regexp(t, `(?s)"own":true.*"title":"Sonnets","roleDescription":"Rhymes.","skills":\["weekly"\]`, turn(calling("list_bots", object{})+calling("read_bot", object{"id": poet}), ""))
	assert.Contains(t, turn(calling("save_bot", object{"id": remoteCoworker, "title": "Mine"}), ""), "not the person's own")

	s.rules(`"deny": ["intent == 'write_setup'"]`)
	assert.Contains(t, turn(skill("daily", "Sum up the day."), "approved"), "refused")
	assert.Equal(t, http.StatusNotFound, ann.api("GET", "/api/skills/daily", nil).Status)
}
