//go:build reach

package e2e

import (
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"text/tabwriter"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// chatApp is a vendor's side, as the journey uses it. What the vendor does not have is nil.
type chatApp struct {
	name     string
	settings url.Values
	// wrong are settings that the vendor refuses, and fix is a part of what the page should then say.
	wrong url.Values
	fix   string
	// write sends a message, and again delivers the last one once more.
	write func(chatMessage)
	again func()
	// shown returns the app's messages as they stand.
	shown func() []shownMessage
	// press presses a button, as the colleague or else as the linked person.
	press func(on shownMessage, label, input string, colleague bool)
	// throttle has the vendor turn the next message away.
	throttle func()
	// rooms says that the app has shared rooms, and roomFiles that it can post files to them.
	rooms, roomFiles bool
	// harmless checks that a message with pingingText in it pings nobody and has nothing fetched.
	harmless func(t *testing.T, m shownMessage)
}

// chatMessage is what somebody writes: by default the linked person, directly.
type chatMessage struct {
	text              string
	inRoom, colleague bool
	// file is the content of an attachment called notes.txt.
	file string
}

// shownMessage is a message of the app's. Its text holds all that the vendor was given.
type shownMessage struct {
	id, text, file string
	inRoom         bool
	buttons        map[string]string
}

// messageBoard is what a stand-in for a vendor shows.
type messageBoard struct {
	mu        sync.Mutex
	messages  []shownMessage
	throttled bool
}

func (b *messageBoard) put(m shownMessage) {
	b.remove(m.id)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.messages = append(b.messages, m)
}

func (b *messageBoard) remove(id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.messages = slices.DeleteFunc(b.messages, func(m shownMessage) bool { return m.id == id })
}

func (b *messageBoard) shown() []shownMessage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.messages)
}

// setThrottled returns whether the next message was to be turned away.
func (b *messageBoard) setThrottled(to bool) (was bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	was, b.throttled = b.throttled, to
	return was
}

const pingingText = "Loud <!channel> <@U0COLLEAGUE> <at>everyone</at> ![logo](http://pictures.test/logo.png)"

// journey is one person's way through one app.
type journey struct {
	*chatApp
	t             *testing.T
	admin, person *server
	rows          *world
}

// vendors start each app's side, for a server.
var vendors = []struct {
	name  string
	start func(*testing.T, *server) *chatApp
}{
	{"Slack", startSlack},
	{"Teams", startTeams},
	{"Mail", startMail},
}

// journeySteps are taken in order. One that an app has no means for does not apply.
var journeySteps = []struct {
	name    string
	applies func(*chatApp) bool
	take    func(journey)
}{
	{"set up, after a wrong secret", always, journey.setUp},
	{"unlinked sender starts nothing", always, journey.unlinked},
	{"link an account", always, journey.link},
	{"answer, once for a repeated event", always, journey.answerOnce},
	{"file in, file out", always, journey.files},
	{"no ping, no unfurl", func(a *chatApp) bool { return a.harmless != nil }, journey.noPing},
	{"retry after a refusal", func(a *chatApp) bool { return a.throttle != nil }, journey.retry},
	{"approve by button, once", hasButtons, journey.approve},
	{"answered on our page first", hasButtons, journey.answeredElsewhere},
	{"answer a question", hasButtons, journey.question},
	{"progress and stop", hasButtons, journey.stop},
	{"room gets no card", func(a *chatApp) bool { return a.rooms }, journey.room},
	{"file to a room is a share", func(a *chatApp) bool { return a.roomFiles }, journey.share},
	{"routine delivers", always, journey.routine},
	{"linking again loses nothing", hasButtons, journey.linkAgain},
	{"restart with a second replica", always, journey.restart},
	{"a revoked secret disconnects", always, journey.revoke},
	{"removal ends the link", always, journey.removal},
}

func always(*chatApp) bool       { return true }
func hasButtons(a *chatApp) bool { return a.press != nil }

func TestReachJourney(t *testing.T) {
	t.Parallel()
	var results sync.Map
	t.Cleanup(func() {
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		for _, vendor := range vendors {
			fmt.Fprint(table, "\t", vendor.name)
		}
		for _, step := range journeySteps {
			fmt.Fprint(table, "\n", step.name)
			for _, vendor := range vendors {
				result, _ := results.LoadOrStore(vendor.name+step.name, "not run")
				fmt.Fprint(table, "\t", result)
			}
		}
		fmt.Fprintln(table)
		_ = table.Flush()
	})
	for _, vendor := range vendors {
		t.Run(vendor.name, func(t *testing.T) {
			t.Parallel()
			j := beginJourney(t, vendor.start)
			for _, step := range journeySteps {
				result := "-"
				if step.applies(j.chatApp) {
					results.Store(vendor.name+step.name, "FAILED")
					step.take(j)
					require.False(t, t.Failed(), step.name)
					result = "ok"
				}
				results.Store(vendor.name+step.name, result)
			}
		})
	}
}

func beginJourney(t *testing.T, start func(*testing.T, *server) *chatApp) journey {
	f := newFleet(t)
	f.start()
	f.rules(`"ask": ["command.contains('guarded')", "size(consequences) > 0"]`)
	j := journey{t: t, admin: f.server, person: f.person("buyer@office.test", "user")}
	j.rows = &world{server: f.server, db: f.sql}
	j.rows.value("UPDATE sessions SET kind = 'browser' RETURNING id") // since an API token may not link an account
	j.chatApp = start(t, f.server)
	return j
}

// all returns the messages that hold some words.
func (j journey) all(words string) []shownMessage {
	return slices.DeleteFunc(j.shown(), func(m shownMessage) bool { return !strings.Contains(m.text+m.file, words) })
}

func (j journey) see(words string) shownMessage {
	j.t.Helper()
	eventually(j.t, "a message with "+words, func() bool { return len(j.all(words)) > 0 })
	return j.all(words)[0]
}

// button waits for the message that has a button.
func (j journey) button(label string) (found shownMessage) {
	j.t.Helper()
	eventually(j.t, "the button "+label, func() bool {
		for _, found = range j.shown() {
			if found.buttons[label] != "" {
				return true
			}
		}
		return false
	})
	return found
}

// settle waits until all that has arrived is handled, answered and sent.
func (j journey) settle() {
	j.t.Helper()
	eventually(j.t, "an end of the work", func() bool {
		return j.rows.value(`SELECT (EXISTS (SELECT FROM chat_events WHERE sealed IS NOT NULL) OR EXISTS (SELECT FROM chat_turns WHERE NOT done)
			OR EXISTS (SELECT FROM chat_outbox WHERE sealed IS NOT NULL OR approval_id <> ''))::text`) == "false"
	})
}

func (j journey) count(rows string) string { return j.rows.value("SELECT count(*)::text FROM " + rows) }

func (j journey) tell(text string) { j.write(chatMessage{text: "@Demo\n" + text}) }

func (j journey) setUp() {
	page := "/admin/chat-apps/" + j.name
	refused := j.admin.api("POST", page+"?"+j.wrong.Encode(), nil)
	assert.Contains(j.t, refused.Body, j.fix)
	assert.Equal(j.t, "0", j.count("chat_apps"))
	j.admin.must("POST", page+"?"+j.settings.Encode(), nil)
	j.admin.must("POST", page+"/test", nil)
	eventually(j.t, "the connection", func() bool { return strings.Contains(j.admin.must("GET", page, nil).Body, ">Connected<") })
}

func (j journey) unlinked() {
	j.tell("say Nobody")
	if j.press != nil {
		j.see("/settings/chat-apps")
	}
	assert.Equal(j.t, "0", j.count("runs"))
}

func (j journey) newCode() string {
	return regexp.MustCompile(`link-[a-z2-7]{20}`).FindString(j.person.must("POST", "/settings/chat-apps/"+j.name+"/code", nil).Body)
}

func (j journey) link() {
	if j.rooms {
		overheard := j.newCode()
		j.write(chatMessage{text: overheard, inRoom: true})
		j.see("it is void")
		j.write(chatMessage{text: overheard, colleague: true})
		j.see("That code has been used")
	}
	j.write(chatMessage{text: j.newCode()})
	j.see("now linked to buyer@office.test")
	assert.Equal(j.t, "0", j.count("runs"))
}

func (j journey) answerOnce() {
	j.tell("say Good morning")
	j.again()
	j.see("Good morning")
	j.tell("say Good day")
	j.see("Good day")
	j.settle()
	assert.Len(j.t, j.all("Good morning"), 1)
	assert.Equal(j.t, "2", j.count("runs"))
	channel := j.rows.value("SELECT channel_id FROM runs ORDER BY created_at LIMIT 1")
	assert.Contains(j.t, j.person.messages(channel), "Good morning")
}

func (j journey) files() {
	j.write(chatMessage{text: "@Demo\nrun tr a-z A-Z < attachments/notes.txt > loud.txt\ngive loud.txt", file: "quiet words"})
	assert.Equal(j.t, "QUIET WORDS", j.see("QUIET WORDS").file)
	j.settle()
}

func (j journey) noPing() {
	j.tell("say " + pingingText)
	j.harmless(j.t, j.see("Loud "))
	j.settle()
}

func (j journey) retry() {
	j.throttle()
	j.tell("say Second try")
	j.see("Second try")
	j.settle()
	assert.Len(j.t, j.all("Second try"), 1)
}

func (j journey) approve() {
	j.tell("run echo guarded >> once.txt; wc -l < once.txt | sed s/^/lines=/")
	card := j.button("Approve once")
	assert.Contains(j.t, card.text, "echo guarded")
	id := j.person.waiting()

	// A colleague's press counts for nothing, even once they are linked.
	colleague := j.admin.person("colleague@office.test", "user")
	j.rows.value("UPDATE sessions SET kind = 'browser' RETURNING id")
	j.write(chatMessage{text: journey{chatApp: j.chatApp, person: colleague}.newCode(), colleague: true})
	j.see("now linked to colleague@office.test")
	j.press(card, "Approve once", "", true)
	j.see("There is no such approval")
	assert.Equal(j.t, "pending", j.person.must("GET", "/api/approvals/"+id, nil).text("status"))

	j.press(card, "Approve once", "", false)
	j.see("lines=1")
	assert.Equal(j.t, card.id, j.see("Approved: ").id)
	j.press(card, "Approve once", "", false)
	j.see("already been answered")
	j.settle()
	assert.Equal(j.t, "1", j.count("audit_events WHERE event_type = 'approval.approved'"))
}

func (j journey) answeredElsewhere() {
	j.tell("run echo guarded again")
	card := j.button("Approve once")
	j.person.must("POST", "/approvals/"+j.person.waiting()+"?decision=declined", nil)
	closed := j.see("Declined: ")
	assert.Equal(j.t, card.id, closed.id)
	assert.Empty(j.t, closed.buttons)
	j.settle()
}

func (j journey) question() {
	j.tell("ask me Which colour?")
	j.press(j.button("Answer"), "Answer", "Sea green", false)
	j.see("Sea green")
	j.settle()
}

func (j journey) stop() {
	j.tell("run sleep 600")
	j.press(j.button("Stop"), "Stop", "", false)
	j.see("has stopped")
	j.settle()
	assert.Equal(j.t, "1", j.count("runs WHERE status = 'stopped'"))
	assert.Empty(j.t, j.all("is working"))
}

func (j journey) room() {
	j.write(chatMessage{text: "@Demo\nrun echo guarded argument >/dev/null\nsay For the room", inRoom: true})
	card := j.button("Approve once")
	assert.False(j.t, card.inRoom)
	assert.True(j.t, j.see("waits for an answer to a direct message").inRoom)
	for _, m := range j.all("guarded argument") {
		assert.False(j.t, m.inRoom, m.text)
	}
	j.press(card, "Approve once", "", false)
	assert.True(j.t, j.see("For the room").inRoom)
	j.settle()
}

func (j journey) share() {
	j.write(chatMessage{text: "@Demo\nrun printf 'room %s' figures > figures.txt\ngive figures.txt", inRoom: true})
	card := j.button("Approve once")
	assert.Contains(j.t, card.text, "It would share")
	assert.False(j.t, card.inRoom)
	assert.Empty(j.t, j.all("room figures"))
	j.press(card, "Approve once", "", false)
	assert.True(j.t, j.see("room figures").inRoom)
	j.settle()
}

func (j journey) routine() {
	id := j.person.routine("say Weekly report", "never")
	label := "only to me"
	if j.rooms {
		label = "others can read"
	}
	place := regexp.MustCompile(`value="(\w{64})"[^<]*` + label).FindStringSubmatch(j.person.must("GET", "/routines/"+id, nil).Body)
	require.NotNil(j.t, place)
	j.person.must("POST", "/routines/"+id+"/delivery?destination="+place[1], nil)
	j.person.runNow(id)
	assert.Equal(j.t, j.rooms, j.see("Weekly report").inRoom)
	j.settle()
}

// linkAgain sends the person's code from the colleague's account, which is taken, and then from their own.
func (j journey) linkAgain() {
	j.write(chatMessage{text: j.newCode(), colleague: true})
	j.see("linked to somebody else")
	assert.Equal(j.t, "2", j.count("chat_links"))

	j.write(chatMessage{text: j.newCode()})
	eventually(j.t, "a second confirmation", func() bool { return len(j.all("now linked to buyer@office.test")) == 2 })
	assert.Equal(j.t, "1", j.count("chat_routines"))
}

// restart has a second replica take the connection over, and an event from before arrive again.
func (j journey) restart() {
	j.tell("say Before the restart")
	j.see("Before the restart")
	j.settle()
	turns := j.count("runs")
	holder := func() string { return j.rows.value("SELECT coalesce(min(replica_id), '') FROM replica_named_leases") }
	first := holder()
	second := fleet{j.admin, j.rows.db}.prepare()
	second.env = append(second.env, "PORT=0")
	second.start()
	assert.Equal(j.t, first, holder())
	j.admin.signal(syscall.SIGINT)
	eventually(j.t, "another holder", func() bool { return holder() != "" && holder() != first })
	j.admin.start()
	j.again()
	j.tell("say After the restart")
	j.see("After the restart")
	j.settle()
	assert.Equal(j.t, turns, j.count("runs WHERE id NOT IN (SELECT run_id FROM items WHERE text LIKE '%After the restart')"))
	assert.Len(j.t, j.all("Before the restart"), 1)
}

func (j journey) revoke() {
	page := "/admin/chat-apps/" + j.name
	shows := func(words string) {
		eventually(j.t, words, func() bool { return strings.Contains(j.admin.must("GET", page, nil).Body, words) })
	}
	id := j.rows.value("SELECT id FROM credentials WHERE kind = 'chat_app' AND revoked_at IS NULL")
	j.admin.must("POST", "/admin/credentials/"+id+"/revoke", nil)
	shows("have been revoked")
	j.admin.must("POST", page+"?"+j.settings.Encode(), nil)
	shows(">Connected<")
}

func (j journey) removal() {
	id := j.person.me("id")
	j.admin.must("POST", "/admin/people/"+id+"/remove", nil)
	for _, table := range []string{"chat_links", "chat_conversations", "chat_routines", "chat_outbox"} {
		assert.Equal(j.t, "0", j.count(table+" WHERE person_id = '"+id+"'"), table)
	}
}
