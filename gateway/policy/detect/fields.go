package detect

import (
	"slices"
	"strings"
)

// Span is a card number, IBAN or social security number in the fields from First to Last, inclusive.
type Span struct {
	Kind        string
	First, Last int
}

// longestNumber is the length of the longest IBAN.
const longestNumber = 34

var spacing = strings.NewReplacer(" ", "", "-", "", "\u00a0", "", "\t", "")

// InFields finds the numbers that fill one field of a form or several neighbouring ones. Empty fields are passed over.
func InFields(values []string) (spans []Span) {
	parts := make([]string, len(values))
	for i, value := range values {
		parts[i] = spacing.Replace(value)
	}
	for first := 0; first < len(parts); first++ {
		if span, found := spanAt(parts, first); found {
			spans = append(spans, span)
			first = span.Last
		}
	}
	return spans
}

func spanAt(parts []string, first int) (Span, bool) {
	if parts[first] == "" {
		return Span{}, false
	}
	var joined string
	var sizes []int
	for last := first; last < len(parts); last++ {
		part := parts[last]
		if skip(part, 0, alnum) < len(part) || len(joined)+len(part) > longestNumber {
			break
		}
		if part == "" {
			continue
		}
		joined += part
		sizes = append(sizes, len(part))
		if kind := kindOfJoined(joined, sizes); kind != "" {
			return Span{kind, first, last}, true
		}
	}
	return Span{}, false
}

func kindOfJoined(joined string, sizes []int) string {
	digits := skip(joined, 0, digit) == len(joined)
	switch {
	case digits && isCard(joined) && isCardLayout(sizes):
		return Card
	case digits && slices.Equal(sizes, []int{3, 2, 4}) && ssnEnd(joined[:3]+"-"+joined[3:5]+"-"+joined[5:], 0) > 0:
		return SSN
	case ibanEnd(joined, 0) == len(joined):
		return IBAN
	}
	return ""
}

// isCardLayout tells the boxes of a card from unrelated numbers, of which one run in ten has a valid
// check digit. A card has a box for each digit, or groups that begin with four digits or more.
func isCardLayout(sizes []int) bool {
	return slices.Max(sizes) == 1 || sizes[0] >= 4 && slices.Min(sizes) >= 3 ||
		len(sizes) == 4 && slices.Equal(sizes[:3], []int{4, 4, 4})
}
