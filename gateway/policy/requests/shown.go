package requests

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"openbot/computers/mask"
)

// The most fields that a person is shown, and the most characters of one.
const (
	maxShown      = 100
	maxShownValue = 4000
)

var (
	passwordName = regexp.MustCompile(`(?i)passw|passphrase|passcode|^_?(pass|pwd|pw)$|kennwort`)
	newName      = regexp.MustCompile(`(?i)new|confirm|repeat|again|[12]$`)
	secretName   = regexp.MustCompile(`(?i)secret|api_?key|^(cvc|cvv|csc|otp|totp|pin)$`)
	// tokenName matches the fields that differ between two sendings of the same thing, and mean nothing to a person.
	tokenName = regexp.MustCompile(`(?i)csrf|xsrf|nonce|^(_?token|authenticity_token|__RequestVerificationToken|` +
		`idempotency_?key|request_?id|clientMutationId|_)$`)
)

// lastName is the last part of a nested field's name: c in a.b[c].
func lastName(name string) string {
	name = strings.TrimRight(name, "]")
	return name[strings.LastIndexAny(name, ".[")+1:]
}

func isToken(name string) bool { return tokenName.MatchString(lastName(name)) }

// Shown returns the request's values for a person to read, with passwords masked and tokens left out.
// hide takes other secrets out of a text. What is cut or could not be read is said in place of it.
func (r *Request) Shown(hide func(string) string) (shown []Field) {
	fields := slices.DeleteFunc(slices.Concat(r.query, r.Fields), func(field Field) bool { return isToken(field.Name) })
	if len(fields) > maxShown {
		fields = slices.DeleteFunc(fields, func(field Field) bool { return field.Value == "" })
	}
	for _, field := range fields[:min(len(fields), maxShown)] {
		value := readable(hide(field.Value))
		name := lastName(field.Name)
		if value != "" && (passwordName.MatchString(name) || secretName.MatchString(name)) {
			value = mask.Entered
		}
		shown = append(shown, Field{Name: readable(hide(labelOf(field.Name))), Value: value})
	}
	if more := len(fields) - maxShown; more > 0 {
		shown = append(shown, Field{Name: "Not shown", Value: fmt.Sprintf("%d more values", more)})
	}
	switch {
	case !r.unread:
	case len(r.Fields) == 0 && len(r.texts) > 0:
		shown = append(shown, Field{Name: "Content", Value: readable(hide(r.texts[0]))})
	case !r.namesFile():
		shown = append(shown, Field{Name: "Not shown", Value: "Part of what it sends could not be read."})
	}
	return shown
}

func (r *Request) namesFile() bool {
	return slices.ContainsFunc(r.Fields, func(field Field) bool { return strings.HasPrefix(field.Value, "the file ") })
}

// labelOf drops the wrappers that GraphQL and JSON-RPC put round a request's values.
func labelOf(name string) string {
	for _, wrapper := range []string{"variables.", "params.", "input."} {
		name = strings.TrimPrefix(name, wrapper)
	}
	if name == "" {
		return "Content"
	}
	return name
}

func readable(text string) string {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return fmt.Sprintf("%d bytes that are not text", len(text))
	}
	if length := utf8.RuneCountInString(text); length > maxShownValue {
		return fmt.Sprintf("%.*s… (and %d more characters)", maxShownValue, text, length-maxShownValue)
	}
	return text
}
