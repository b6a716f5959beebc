package channels

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"openbot/db"
	"openbot/gateway/base/fault"
)

const (
	maxQuery = 200
	// MaxHits is how many messages a search returns.
	MaxHits = 50
)

// SearchResult is what a search finds, newest first. A message's Text is the part round the match.
type SearchResult struct {
	Channels []db.ChannelSearchRow
	Messages []db.ItemSearchRow
}

var likeEscapes = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

// Search looks through the titles and messages of the person's channels for those that have every
// word of a query, whole or in part.
func (s *Service) Search(ctx context.Context, person, query string) (found SearchResult, err error) {
	words := strings.Fields(fold(query))
	if err := fault.Length("search", query, false, maxQuery); err != nil || len(words) == 0 {
		return found, err
	}
	var patterns []string
	for _, word := range words {
		patterns = append(patterns, "%"+likeEscapes.Replace(word)+"%")
	}
	params := db.ChannelSearchParams{PersonID: person, Patterns: patterns, Most: 10}
	if found.Channels, err = s.store.ChannelSearch(ctx, params); err != nil {
		return found, err
	}
	longest := slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })
	found.Messages, err = s.store.ItemSearch(ctx, db.ItemSearchParams{
		PersonID: person, Longest: longest, Patterns: patterns, Most: MaxHits,
	})
	for i, hit := range found.Messages {
		found.Messages[i].Text = around(hit.Text, longest)
	}
	return found, err
}

// fold normalises letter case and accents for matching.
func fold(text string) string { return strings.ToLower(norm.NFC.String(Clean(text))) }

// around returns a line of text that starts shortly before a folded word.
func around(text, word string) string {
	const lead, length = 60, 220
	before, _, _ := strings.Cut(fold(text), word)
	runes := []rune(norm.NFC.String(text))
	start := max(0, len([]rune(before))-lead)
	line := Shorten(string(runes[start:min(len(runes), start+2*length)]), length)
	if start > 0 {
		return "…" + line
	}
	return line
}
