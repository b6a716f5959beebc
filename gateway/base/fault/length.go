package fault

import (
	"strings"
	"unicode/utf8"
)

// Length refuses the text of a field that is empty although required, or longer than most characters.
func Length(field, text string, required bool, most int) error {
	switch {
	case required && strings.TrimSpace(text) == "":
		return Field(field, "The %s cannot be empty.", field)
	case utf8.RuneCountInString(text) > most:
		return Field(field, "The %s can have at most %d characters.", field, most)
	}
	return nil
}
