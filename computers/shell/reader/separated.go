package reader

import (
	"encoding/csv"
	"slices"
	"strings"
)

// Separated returns the first rows of CSV text, whose separator is the one that its first line has most of.
// If the text is only the start of a file, its last row may be a part, and is left out.
func Separated(text string, whole bool, rows int) (Sheet, error) {
	first, _, _ := strings.Cut(text, "\n")
	records := csv.NewReader(strings.NewReader(text))
	records.Comma = slices.MaxFunc([]rune{',', ';', '\t'}, func(a, b rune) int {
		return strings.Count(first, string(a)) - strings.Count(first, string(b))
	})
	records.FieldsPerRecord = -1
	records.LazyQuotes = true
	all, err := records.ReadAll()
	if !whole && len(all) > 0 {
		all = all[:len(all)-1]
	}
	sheet := Sheet{More: !whole}
	for _, cells := range all {
		sheet.add(cells, min(max(rows, 1), MaxRows))
	}
	return sheet, err
}
