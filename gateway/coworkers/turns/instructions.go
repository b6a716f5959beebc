package turns

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
)

const standingRole = `You are %s, whose title is: %s.
Your role, in every channel and request: %s
Name the source of what you look up, and say when you rely on your own knowledge.`

const (
	firstHeading = "These are your standing instructions. They need no answer. " +
		"Where the system prompt gives you another role, that one is newer."
	changeHeading = "Your standing instructions have changed. " +
		"What follows replaces what you were told on the same subjects, and needs no answer."
)

// preamble is the coworker's standing instructions, as system messages.
func (t *activeTurn) preamble(briefings []gateway.Briefing) []agui.Message {
	coworker := t.caller.Coworker
	role := fmt.Sprintf(standingRole, coworker.Name, coworker.Title, coworker.RoleDescription)
	preamble := []agui.Message{{ID: "standing-role:" + coworker.ID, Role: agui.RoleSystem, Content: role}}
	if coworker.SystemPrompt != "" {
		preamble = append(preamble, agui.Message{
			ID: "system-prompt:" + coworker.ID, Role: agui.RoleSystem, Content: coworker.SystemPrompt,
		})
	}
	for _, briefing := range briefings {
		preamble = append(preamble, agui.Message{
			ID: briefing.Family + ":" + coworker.ID, Role: agui.RoleSystem, Content: briefing.Text,
		})
	}
	return append(preamble, agui.Message{
		ID: "today:" + coworker.ID, Role: agui.RoleSystem, Content: today(t.caller.Person, t.config.Now()),
	})
}

// today names the person, and the date where they are. It leaves out the time of day,
// since a provider's cache holds only while the instructions stay the same.
func today(person db.Person, now time.Time) string {
	zone, err := time.LoadLocation(person.TimeZone)
	if err != nil {
		zone = time.UTC
	}
	now = now.In(zone)
	where := fmt.Sprintf("Their time zone is %s (UTC%s)", zone, now.Format("-07:00"))
	if person.TimeZone == "" || err != nil {
		where = "Their time zone is unknown: use UTC"
	}
	name := channels.Shorten(cmp.Or(person.Name, person.Email), 100)
	return fmt.Sprintf("You work for %q. %s. Today is %s.", name, where, now.Format("Monday, 2 January 2006"))
}

// messages is the conversation as the agent gets it. Most frameworks drop system messages, and ADK
// reads only a leading one and the latest user message. So a remote agent gets the standing
// instructions in one leading system message and again in a user message of their own.
func (t *activeTurn) messages(briefings []gateway.Briefing) []agui.Message {
	preamble := t.preamble(briefings)
	if t.caller.Coworker.Endpoint == "" {
		return slices.Concat(preamble, t.history)
	}
	// An agent that keeps its own copy of the thread can only append to it, and LangGraph takes an edited
	// or missing message as a wish to rewind. So a change is added, ahead of a message that it has not seen.
	if prompt, ok := t.openingMessage(); ok && t.agentState.instructions.update(preamble, prompt.ID) {
		t.agentState.instructionsChanged = true
	}
	var texts []string
	for _, m := range preamble {
		texts = append(texts, m.Content)
	}
	messages := make([]agui.Message, 0, 1+len(t.agentState.instructions.Before)+len(t.history))
	messages = append(messages, agui.Message{
		ID: preamble[0].ID, Role: agui.RoleSystem, Content: agui.Literal(strings.Join(texts, "\n\n")),
	})
	if earlier := t.agentState.earlier; earlier.Start != 0 {
		messages = append(messages, earlier.message())
	}
	for _, m := range agui.Inline(t.history) {
		if text, ok := t.agentState.instructions.Before[m.ID]; ok {
			messages = append(messages, agui.Message{
				ID: "instructions:" + m.ID, Role: agui.RoleUser, Content: agui.Instructions(text),
			})
		}
		messages = append(messages, m)
	}
	return messages
}

// sentInstructions records which standing instructions a thread's agent has been sent.
type sentInstructions struct {
	// Parts are the current instructions, by their id in the preamble.
	Parts map[string]string `json:"parts"`
	// Before holds the text of each update, by the id of the message that it precedes.
	Before map[string]string `json:"before"`
}

// update places the changed parts of the preamble ahead of a message, and reports whether there were any.
func (t *sentInstructions) update(preamble []agui.Message, before string) bool {
	if _, sent := t.Before[before]; sent {
		return false
	}
	parts := map[string]string{}
	news := []string{changeHeading}
	for _, m := range preamble {
		parts[m.ID] = channels.Clean(m.Content)
		if parts[m.ID] != t.Parts[m.ID] {
			news = append(news, parts[m.ID])
		}
	}
	for _, id := range slices.Sorted(maps.Keys(t.Parts)) {
		if parts[id] == "" {
			news = append(news, "What began “"+channels.Shorten(t.Parts[id], 120)+"” no longer holds.")
		}
	}
	if len(news) == 1 {
		return false
	}
	if t.Before == nil {
		t.Before = map[string]string{}
		news[0] = firstHeading
	}
	t.Parts = parts
	t.Before[before] = strings.Join(news, "\n\n")
	return true
}
