// Package secrets remembers the values that must not leave a browser, and hides them in whatever does.
package secrets

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"openbot/computers/mask"
)

// Mask stands where a secret was.
const Mask = mask.Entered

// maxFound and maxFoundBytes bound what pages can make a Set hold.
const (
	maxFound      = 1024
	maxFoundBytes = 1024
)

// Set is the secrets of one browser. Its zero value is empty.
type Set struct {
	values []string
	typing string
	found  int

	// These are made from values and from typing when first needed.
	kept, typed *mask.Set
}

// tooShort tells a value that is hidden only in its own field: elsewhere it would match by chance.
func tooShort(value string) bool {
	return utf8.RuneCountInString(strings.TrimSpace(value)) < mask.Shortest
}

// Add keeps a value that was entered as a secret.
func (s *Set) Add(value string) {
	if !tooShort(value) && !slices.Contains(s.values, value) {
		s.values = append(s.values, value)
		s.kept = nil
	}
}

// Found keeps a value that a page itself put in a secret field.
func (s *Set) Found(value string) {
	if s.found < maxFound && len(value) <= maxFoundBytes && !slices.Contains(s.values, value) {
		s.found++
		s.Add(value)
	}
}

// Typing follows a field key by key. It keeps the latest value, and an earlier
// one only if that was more than a beginning of something else that is kept.
func (s *Set) Typing(value string) {
	before := s.typing
	s.typing = value
	s.typed = nil
	continues := func(other string) bool { return strings.HasPrefix(other, before) }
	if !continues(value) && !slices.ContainsFunc(s.values, continues) {
		s.Add(before)
	}
}

// Values returns the secrets.
func (s *Set) Values() []string {
	return slices.DeleteFunc(append([]string{s.typing}, s.values...), tooShort)
}

// Matcher finds the secrets as they are now, also where a page's style has changed their case.
func (s *Set) Matcher() mask.Matcher {
	if s.kept == nil {
		s.kept = inAnyCase(s.values...)
	}
	if s.typed == nil {
		s.typed = inAnyCase(s.typing)
	}
	return mask.Matcher{s.kept, s.typed}
}

func inAnyCase(values ...string) *mask.Set {
	var all []string
	for _, value := range values {
		all = append(all, value, strings.ToUpper(value), strings.ToLower(value))
	}
	return mask.NewSet(all...)
}

// Hide masks the secrets in text.
func (s *Set) Hide(text string) string { return s.Matcher().Hide(text, Mask) }

// HideInURL masks the secrets in an address, but for its host.
func (s *Set) HideInURL(address string) string { return s.hideInURL(address, false) }

// HideInFact is HideInURL for an address that rules will judge. It leaves plain
// words in the path, so that the password "admin" does not lift a rule about /admin.
func (s *Set) HideInFact(address string) string { return s.hideInURL(address, true) }

func (s *Set) hideInURL(address string, keepWords bool) string {
	scheme, rest, ok := strings.Cut(address, "://")
	if !ok || strings.ContainsAny(scheme, "/?#") {
		return s.Hide(address)
	}
	hostEnd := indexOrEnd(rest, "/?#")
	host := rest[strings.LastIndex(rest[:hostEnd], "@")+1 : hostEnd]
	rest = rest[hostEnd:]
	pathEnd := indexOrEnd(rest, "?#")
	found := slices.DeleteFunc(s.Matcher().Find(rest), func(span mask.Span) bool {
		return keepWords && span.To <= pathEnd && isPlainWord(rest[span.From:span.To])
	})
	return scheme + "://" + host + mask.Replace(rest, found, Mask)
}

func indexOrEnd(text, marks string) int {
	if i := strings.IndexAny(text, marks); i >= 0 {
		return i
	}
	return len(text)
}

func isPlainWord(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !strings.ContainsRune("/-_.", r)
	})
}
