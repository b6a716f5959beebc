package mail

import (
	"regexp"
	"slices"
	"strings"

	"github.com/emersion/go-message/mail"
	"github.com/emersion/go-msgauth/authres"
)

// Unnamed is the Verifier of a server that does not name itself in its header, as Microsoft 365 does not.
const Unnamed = "unnamed"

var (
	quotedString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	comment      = regexp.MustCompile(`\([^()]*\)`)
)

// passedDMARC reports whether the topmost Authentication-Results header is the verifier's, and says that the
// sender's domain passed. Any header below it may be the sender's own.
func passedDMARC(header mail.Header, verifier, sender string) bool {
	// A sender chooses some of the text in quotes and comments, and the library would read that as results.
	value := quotedString.ReplaceAllString(header.Get("Authentication-Results"), "")
	for range 3 {
		value = comment.ReplaceAllString(value, " ")
	}
	if strings.ContainsAny(value, `"()\`) {
		return false
	}
	if first, _, _ := strings.Cut(value, ";"); strings.Contains(first, "=") {
		value = Unnamed + ";" + value
	}
	name, results, err := authres.Parse(value)
	if err != nil || !strings.EqualFold(name, verifier) {
		return false
	}
	var verdicts []*authres.DMARCResult
	for _, result := range results {
		if verdict, ok := result.(*authres.DMARCResult); ok {
			verdicts = append(verdicts, verdict)
		}
	}
	return len(verdicts) == 1 && verdicts[0].Value == authres.ResultPass &&
		strings.ToLower(verdicts[0].From) == domainOf(sender)
}

// isAutomaticReply recognises absence notes, bounces and receipts.
func isAutomaticReply(header mail.Header) bool {
	mediaType, _, _ := header.ContentType()
	return keyword(header, "Auto-Submitted") == "auto-replied" || keyword(header, "Precedence") == "auto_reply" ||
		keyword(header, "Return-Path") == "<>" || mediaType == "multipart/report" ||
		header.Has("X-Autoreply") || header.Has("X-Autorespond")
}

// isMachineSent recognises all else that no person wrote to this mailbox, such as alerts and lists.
func isMachineSent(header mail.Header) bool {
	return !slices.Contains([]string{"", "no"}, keyword(header, "Auto-Submitted")) || header.Has("List-Id") ||
		slices.Contains([]string{"bulk", "junk", "list"}, keyword(header, "Precedence"))
}

// keyword is the first word of a header, in lower case.
func keyword(header mail.Header, name string) string {
	value, _, _ := strings.Cut(strings.ReplaceAll(header.Get(name), ";", " "), " ")
	return strings.ToLower(value)
}
