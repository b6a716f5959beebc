package channels

import (
	"context"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/search"
)

const (
	maxQuery = 200
	// MaxHits is how many channels, and how many messages, a search returns.
	MaxHits = 50
)

// SearchResult is what a search finds, newest first. A message's Text is the part round the match.
type SearchResult struct {
	Channels []db.ChannelSearchRow
	Messages []db.ItemSearchRow
	// MoreChannels and MoreMessages say that older ones match too.
	MoreChannels, MoreMessages bool
}

// Search looks through the titles and messages of the person's channels for those that have every
// word and quoted phrase of a query.
func (s *Service) Search(ctx context.Context, person, typed string) (found SearchResult, err error) {
	if err := fault.Length("search", typed, false, maxQuery); err != nil {
		return found, err
	}
	query := search.Parse(typed)
	patterns := query.Patterns()
	if len(patterns) == 0 {
		return found, nil
	}
	params := db.ChannelSearchParams{PersonID: person, Patterns: patterns, Most: MaxHits + 1}
	if found.Channels, err = s.store.ChannelSearch(ctx, params); err != nil {
		return found, err
	}
	found.Messages, err = s.store.ItemSearch(ctx, db.ItemSearchParams{
		PersonID: person, Longest: query.Longest(), Patterns: patterns, Most: MaxHits + 1,
	})
	found.Channels, found.MoreChannels = firstHits(found.Channels)
	found.Messages, found.MoreMessages = firstHits(found.Messages)
	for i, hit := range found.Messages {
		found.Messages[i].Text = around(hit.Text, query.Longest())
	}
	return found, err
}

func firstHits[T any](hits []T) (first []T, more bool) {
	return hits[:min(len(hits), MaxHits)], len(hits) > MaxHits
}

// around returns a line of text that starts shortly before a folded term.
func around(text, term string) string {
	const lead, length = 60, 220
	start := 0
	if spans := (search.Query{Words: []string{term}}).Find(text); len(spans) > 0 {
		start = max(0, len([]rune(text[:spans[0].Start]))-lead)
	}
	runes := []rune(text)
	line := Shorten(string(runes[start:min(len(runes), start+2*length)]), length)
	if start > 0 {
		return "…" + line
	}
	return line
}
