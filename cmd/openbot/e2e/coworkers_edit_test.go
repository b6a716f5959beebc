package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAStaleFormConflictsAndKeepsBothEdits(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := s.tab()
	coworker := s.make("/api/agents", object{"name": "Scout", "title": "T", "roleDescription": "R", "type": "built-in", "visibility": "public"})
	routine := s.routine("say Hello", "never")
	steps := []object{{"do": "run", "value": "true"}}
	playbook := s.playbook("Touch", steps...)
	for _, c := range []struct {
		page, api, method string
		elsewhere         object
		field, save, kept string
	}{
		{"/bots/" + coworker, "/api/agents/" + coworker, "PATCH", object{"visibility": "private"}, "input[name=title]", "Save coworker", `"private"`},
		{"/routines/" + routine, "/api/routines/" + routine, "PATCH", object{"cron": "0 9 29 2 *"},
			"textarea[name=instruction]", "Save routine", "0 9 29 2 *"},
		{"/playbooks/" + playbook, "/api/playbooks/" + playbook, "PUT", object{"name": "Other", "agentId": remoteCoworker, "steps": steps},
			"textarea[name=value0]", "Save playbook", `"Other"`},
	} {
		opened := s.must("GET", c.api, nil).Fields
		b.open(c.page + "/edit")
		s.must(c.method, c.api, c.elsewhere)
		assert.Equal(t, http.StatusConflict, s.api(c.method, c.api, staleCopy(opened, c.elsewhere)).Status, c.api)
		b.write(c.field, "typed")
		b.press(c.save)
		b.see("changed elsewhere")
		assert.NotContains(t, s.must("GET", c.api, nil).Body, "typed")
		b.press(c.save)
		b.until("location.pathname == '" + c.page + "' && !document.querySelector('input[name=version]')")
		saved := s.must("GET", c.api, nil).Body
		assert.Contains(t, saved, "typed")
		assert.Contains(t, saved, c.kept)
	}
}

// staleCopy is a change that would put some fields back as they were when they were read.
func staleCopy(opened, fields object) object {
	stale := object{"version": opened["version"]}
	for name := range fields {
		stale[name] = opened[name]
	}
	return stale
}

func TestAHeaderSurvivesAFailedSaveAndARename(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	agent, keys := keyedAgent(t)
	coworker := s.make("/api/agents", object{"name": "Scout", "title": "T", "roleDescription": "R", "endpoint": agent})
	b := s.tab()
	set := func(name, value string) {
		b.script("document.querySelector('[name=" + name + "]').value = '" + value + "'")
	}
	b.open("/bots/" + coworker + "/edit")
	set("header", "X-Other")
	set("key", "typed-key-value")
	set("endpoint", "nowhere")
	b.press("Save coworker")
	b.see("The endpoint must be")
	b.until("!document.documentElement.outerHTML.includes('typed-key-value')")
	set("endpoint", agent)
	b.press("Save coworker")
	b.see("Saved.")
	assert.Equal(t, "X-Other", s.text("SELECT auth_header FROM bots WHERE id = $1", coworker))

	s.must("PATCH", "/api/agents/"+coworker, object{"auth": object{"header": "X-Third"}})
	b.open("/bots/" + coworker + "/edit")
	set("header", "X-Api-Key")
	b.press("Save coworker")
	b.see("Saved.")
	s.converse(s.channel(coworker), "say Hello")
	assert.Equal(t, "[typed-key-value]", keys.String())

	routine := s.make("/api/routines", object{"agentId": coworker, "instruction": "x", "cron": "0 9 29 2 *"})
	s.must("DELETE", "/api/agents/"+coworker, nil)
	assert.Equal(t, false, s.must("GET", "/api/routines/"+routine, nil).Fields["enabled"])
	b.open("/routines/" + routine)
	b.see("Its coworker, Scout, was deleted.")
}

func TestARoutineMadeInChatHasTheBrowsersZone(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := s.tab()
	b.open("/routines")
	visitFrom := func(zone string) {
		b.script("document.cookie = 'openbot_zone=" + zone + "; path=/'")
		b.script("window.visited = false, fetch('/api/me').then(() => { window.visited = true })")
		b.until("window.visited")
	}
	b.until("document.cookie.includes('openbot_zone=')")
	visitFrom("Asia/Tokyo")
	s.converse(s.channel(remoteCoworker), calling("create_routine", object{"instruction": "x", "cron": "0 9 29 2 *"}))
	assert.Equal(t, "Asia/Tokyo", s.text("SELECT time_zone FROM routines"))
	assert.Empty(t, s.me("timezone"), "they have still chosen none")

	s.must("PATCH", "/api/me", object{"timezone": "Europe/Paris"})
	visitFrom("America/Lima")
	assert.Equal(t, "Europe/Paris", s.me("timezone"))
}
