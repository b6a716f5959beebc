package agui

import (
	"regexp"
	"strings"
)

const (
	openInstructions  = "<instructions>\n"
	closeInstructions = "\n</instructions>\n\n"
)

// Instructions marks text in a user message as the application's and not the person's.
func Instructions(text string) string { return openInstructions + text + closeInstructions }

// UserText is a user message's text without the Instructions that lead it.
func UserText(content string) string {
	for strings.HasPrefix(content, openInstructions) {
		_, rest, closed := strings.Cut(content, closeInstructions)
		if !closed {
			break
		}
		content = rest
	}
	return content
}

// Inline returns a history with each system or developer message moved into the start of the next user
// message, which is the one place that every framework passes on to its model.
func Inline(history []Message) []Message {
	messages := make([]Message, 0, len(history))
	var waiting strings.Builder
	for _, m := range history {
		switch m.Role {
		case RoleSystem, RoleDeveloper:
			waiting.WriteString(Instructions(m.Content))
			continue
		case RoleUser:
			m.Content = waiting.String() + m.Content
			waiting.Reset()
		}
		messages = append(messages, m)
	}
	return messages
}

var placeholder = regexp.MustCompile(`[$\\]?\{+\s*(?:artifact\.[^{}]*|[\pL_][\pL\pN_:]*\??)\s*\}+`)

// Literal puts a backslash before each {name} in a leading system message. ADK takes
// that message as a template, and fails the run on a name that is not in its state.
func Literal(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] != '{' {
			return match
		}
		return `\` + match
	})
}

// AnswerAgain is the user message that follows an answer which broke off, when its turn is tried again.
const AnswerAgain = "Your answer broke off. Answer my last message again, without repeating any action."

// TakeUpAgain is the user message that asks for the work of a lapsed approval. It quotes nothing of the approval,
// whose words may come from a page and must not pass for the person's.
const TakeUpAgain = "Your request lapsed before it could be carried out. Take that work up again: " +
	"look at how things stand, repeat nothing that is done, and ask me again."
