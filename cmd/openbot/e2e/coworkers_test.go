package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples/scripted"
)

// keyedAgent is the scripted agent at an origin of its own. It notes the key of each request.
func keyedAgent(t *testing.T) (url string, keys *transcript) {
	keys = new(transcript)
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = keys.Write([]byte("[" + r.Header.Get("X-Api-Key") + r.Header.Get("X-Openbot-Agent-Token") + "]"))
		scripted.Agent{}.ServeHTTP(w, r)
	})), keys
}

func TestAnEndpointGetsWorkAndItsKeyOnlyWithEverybodysConsent(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	ann, bob := s.person("ann@example.test", "user"), s.person("bob@example.test", "user")
	first, firstKeys := keyedAgent(t)
	second, secondKeys := keyedAgent(t)
	approve := func(url string) {
		s.must("POST", "/api/admin/agent-hosts", object{"host": strings.TrimPrefix(url, "http://")})
	}
	refusal := func(who *server, channel string) string {
		r := who.api("POST", "/api/channels/"+channel+"/messages", object{"text": "say Hello"})
		require.Equal(t, http.StatusConflict, r.Status, r.Body)
		return r.text("error")
	}

	coworker := ann.make("/api/agents", object{"name": "Scout", "title": "Scouting", "roleDescription": "Looks round.", "visibility": "public",
		"endpoint": first + "/run?tenant=hush", "auth": object{"header": "x-api-key", "value": "first-key-value"}})
	at, anns, bobs := "/api/agents/"+coworker, ann.channel(coworker), bob.channel(coworker)
	assert.Contains(t, refusal(ann, anns), "administrator must approve")
	assert.Empty(t, firstKeys.String())
	approve(first)
	bob.converse(bobs, "say Hello")
	ann.must("PATCH", at, object{"auth": object{"header": "X-Api-Key", "value": "second-key-value"}})
	bob.converse(bobs, "say Hello")
	assert.Equal(t, "[first-key-value][second-key-value]", firstKeys.String())

	for _, path := range []string{at, at + "/export", "/api/agents", "/bots/" + coworker, "/channel/" + bobs} {
		assert.NotContains(t, bob.must("GET", path, nil).Body, "hush", path)
	}
	assert.Equal(t, http.StatusNotFound, bob.api("PATCH", at, object{"endpoint": second}).Status)
	assert.Equal(t, http.StatusNotFound, bob.api("POST", "/api/agents/test-connection", object{"agentId": coworker}).Status)
	assert.Equal(t, true, ann.must("POST", "/api/agents/test-connection", object{"agentId": coworker, "endpoint": second}).Fields["toolCall"])
	assert.Contains(t, ann.must("POST", "/api/agents/test-connection", object{"endpoint": s.siteURL + "/nowhere"}).text("reason"), "AG-UI endpoint")

	// The move ends Bob's turn, leaves the key behind, and needs his consent as well as the administrator's.
	waiting := bob.say(bobs, `call ask_person {"question": "Which?"}`)
	bob.await(waiting, "waiting")
	assert.Equal(t, false, ann.must("PATCH", at, object{"endpoint": second}).Fields["hasKey"])
	bob.await(waiting, "stopped")
	assert.Contains(t, refusal(ann, anns), "administrator must approve")
	approve(second)
	ann.converse(anns, "say Hello")
	assert.Contains(t, refusal(bob, bobs), "once you agree")
	assert.Contains(t, bob.must("GET", "/channel/"+bobs, nil).Body, "Agree")
	bob.must("POST", at+"/agree", nil)
	bob.await(bob.must("POST", "/api/runs/"+waiting+"/retry", nil).text("runId"), "waiting")
	assert.Empty(t, strings.Trim(secondKeys.String(), "[]"))

	// A shared computer starts empty each time.
	files := "/api/bots/" + coworker + "/files"
	for range 2 {
		ann.must("POST", "/api/bots/"+coworker+"/tools/computer_write_file", object{"path": "own.txt", "contents": "a"})
		ann.must("PATCH", at, object{"computer": "shared"})
		assert.Empty(t, bob.must("GET", files, nil).Fields["entries"])
		ann.must("POST", "/api/bots/"+coworker+"/tools/computer_write_file", object{"path": "ours.txt", "contents": "a"})
		assert.Contains(t, bob.must("GET", files, nil).Body, "ours.txt")
		ann.must("PATCH", at, object{"computer": "personal"})
	}

	ann.must("PATCH", at, object{"auth": object{"value": "third-key-value"}})
	s.must("POST", "/api/admin/people/"+ann.me("id")+"/remove", nil)
	assert.Contains(t, refusal(bob, bobs), "somebody who has been removed")
	s.must("DELETE", at, nil)
	assert.Contains(t, refusal(bob, bobs), "no longer available")
	assert.Contains(t, bob.messages(bobs), "Hello")
	var live int
	require.NoError(t, s.database().QueryRow(t.Context(), "SELECT count(*) FROM credentials WHERE kind = 'agent' AND revoked_at IS NULL").Scan(&live))
	assert.Zero(t, live)
	assert.NotContains(t, s.dump(""), "key-value")
}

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
	s.visitFrom("Asia/Tokyo", "en")
	s.converse(s.channel(remoteCoworker), calling("create_routine", object{"instruction": "x", "cron": "0 9 29 2 *"}))
	assert.Equal(t, "Asia/Tokyo", s.text("SELECT time_zone FROM routines"))
	assert.Empty(t, s.me("timezone"), "they have still chosen none")

	s.must("PATCH", "/api/me", object{"timezone": "Europe/Paris"})
	s.visitFrom("America/Lima", "en")
	assert.Equal(t, "Europe/Paris", s.me("timezone"))

	b := s.tab()
	b.open("/routines")
	b.until("document.cookie.includes('openbot_zone=')")
}

// visitFrom asks for a page as a browser elsewhere would. A real tab's other requests carry this machine's
// zone, and could arrive last.
func (s *server) visitFrom(zone, languages string) {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.url+"/settings", nil)
	require.NoError(s.t, err)
	request.Header = bearer(s.token)
	request.Header.Set("Cookie", "openbot_zone="+zone)
	request.Header.Set("Accept-Language", languages)
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	require.NoError(s.t, response.Body.Close())
	require.Equal(s.t, http.StatusOK, response.StatusCode)
}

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
