package skills

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"openbot/db"
	"openbot/gateway/coworkers/agui"
)

// MessagePrefix begins the id of a message that holds a skill's instructions. The skill's slug follows it.
const MessagePrefix = "skill:"

// A command opens a message, or follows the @name that opens it.
var command = regexp.MustCompile(`^\s*(?:@[^/\n]{1,120}\s)?/([A-Za-z0-9-]{2,40})[:,;.!?]?(?:\s|$)`)

// InvokedSlug returns the slug that a message invokes, as a list of one or none. The skill may not exist.
func InvokedSlug(text string) []string {
	if match := command.FindStringSubmatch(text); match != nil {
		return []string{strings.ToLower(match[1])}
	}
	return nil
}

// Invoke returns the slugs that a turn's person may use with its coworker, and the
// system messages with their instructions, which go before the message with the id.
func Invoke(
	ctx context.Context, q *db.Queries, turn db.Turn, id string, slugs []string,
) (found []string, messages []agui.Message, err error) {
	if len(slugs) == 0 {
		return nil, nil, nil
	}
	invoked, err := q.SkillsInvoked(ctx, db.SkillsInvokedParams{
		Slugs: slugs, PersonID: turn.PersonID, CoworkerID: turn.CoworkerID,
	})
	for _, skill := range invoked {
		text := fmt.Sprintf("The next message invokes the skill /%s (%s). Follow these instructions for it:\n\n%s",
			skill.Slug, skill.Title, skill.Instructions)
		if len(skill.Tools) > 0 {
			text += "\n\nThe skill is written for these tools. If you have not been given one, say so: " +
				strings.Join(skill.Tools, ", ")
		}
		found = append(found, skill.Slug)
		messages = append(messages, agui.Message{
			ID: MessagePrefix + skill.Slug + ":" + id, Role: agui.RoleSystem, Content: text,
		})
	}
	return found, messages, err
}

// Invoked returns the slugs of the skills in a history: all of them, and those of its last request.
func Invoked(history []agui.Message) (all, last []string) {
	spent := 0
	for _, m := range history {
		if rest, ok := strings.CutPrefix(m.ID, MessagePrefix); ok && m.Role == agui.RoleSystem {
			slug, _, _ := strings.Cut(rest, ":")
			all = append(all, slug)
		} else if m.Role == agui.RoleUser {
			last = all[spent:]
			spent = len(all)
		}
	}
	return all, last
}
