package policy

import (
	"strings"

	"openbot/gateway/base/spelling"
)

// suggest names the choice that the word resembles, or else all of them.
func suggest(word string, choices []string) string {
	if near := nearest(word, choices); near != "" {
		return "did you mean " + near + "?"
	}
	return "use one of " + strings.Join(choices, ", ")
}

// nearest returns the choice that is at most two slips of the hand from the word, or "".
func nearest(word string, choices []string) (best string) {
	least := 3
	for _, choice := range choices {
		if d := spelling.Distance(strings.ToLower(word), strings.ToLower(choice)); d < least {
			best = choice
			least = d
		}
	}
	return best
}
