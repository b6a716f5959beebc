package passages

import (
	"regexp"
	"strings"

	"openbot/gateway/base/search"
)

var (
	compound = regexp.MustCompile(`[\pL\pN]+(?:(?:[-‐‑.,]|['’]\pL{2})[\pL\pN]+)*`)
	acronym  = regexp.MustCompile(`^[A-Z]{2,3}$`)
)

// WithSpellings is Searchable followed by other spellings of its words: wifi for Wi-Fi and strasse for Straße.
// An acronym gets a word of its own, since IT would otherwise be dropped as a stop word.
func WithSpellings(text string) string {
	var out strings.Builder
	out.WriteString(Searchable(text))
	for _, word := range compound.FindAllString(text, -1) {
		if acronym.MatchString(word) {
			out.WriteString(" acronym" + strings.ToLower(word))
		} else if strings.ContainsAny(strings.ToLower(word), "-‐‑.,'’ßæœþøłđðıς") {
			out.WriteString(Searchable(search.Fold(word)))
		}
	}
	return out.String()
}
