package calls

import (
	"regexp"
	"strings"
)

var (
	clause = regexp.MustCompile(`(?s).*?(?:[.:;]\s+|$)`)
	// forModel matches what only a model can act on: a tool's name, a ref, or an order about its conduct.
	forModel = regexp.MustCompile(`(?:^|\s)(?:computer|knowledge)_[a-z_]+\b|\bfind_tools\b|` +
		`^Do not (?:retry this|send it again|send the call again)|^[Tt]ell the person|^Give (?:the|that|a) ref\b`)
	toPerson = strings.NewReplacer(
		"The person declined.", "It was declined.",
		"The request lapsed, and what it was for was not done.", "This lapsed, and was not done.",
		"The gesture was made, but its request was not sent. The page may show it as done all the same.",
		"Its request was not sent, even if the page shows it as done.",
		"The person stopped", "You stopped",
		"The person wrote again", "You wrote again",
		"The person has not connected their", "You have not connected your",
		"the person connects their", "you connect your",
		"connected for this person", "connected for you",
		"granted to you. The person can grant it at /settings/logins.", "granted to this coworker.",
	)
)

// ForPeople rewords a reason, which is written for the model, for the person whom the work is for.
// It keeps what happened, and leaves out what the model should do next.
func ForPeople(reason string) string {
	var kept strings.Builder
	dropping := false
	for _, part := range clause.FindAllString(toPerson.Replace(reason), -1) {
		// What follows advice in its sentence goes with it.
		dropping = dropping || forModel.MatchString(part)
		if !dropping {
			kept.WriteString(part)
			continue
		}
		before := strings.TrimSpace(kept.String())
		if strings.HasSuffix(before, ":") || strings.HasSuffix(before, ";") {
			kept.Reset()
			kept.WriteString(before[:len(before)-1] + ". ")
		}
		dropping = !strings.HasSuffix(strings.TrimSpace(part), ".")
	}
	return strings.TrimSpace(kept.String())
}
