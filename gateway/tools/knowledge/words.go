package knowledge

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/tools/knowledge/passages"
)

const (
	maxWords = 24
	// budget is how many passages each of a search's queries should find, which bounds its cost.
	budget = 1000
	// combined is how many common words are looked for in combinations.
	combined = 5
)

type wordCount = db.PassageWordCountsRow

// byWords ranks the passages that have any of a question's words, by BM25. They must match each of the phrases.
func (s *Service) byWords(ctx context.Context, sources []string, question string, phrases []string) ([]int64, error) {
	// A question of one short word may be an acronym in lower case.
	if word := strings.TrimSpace(question); len(word) <= 3 {
		question = strings.ToUpper(word)
	}
	counts, err := s.store.PassageWordCounts(ctx, db.PassageWordCountsParams{
		Sources: sources, Question: passages.WithSpellings(question),
	})
	all := slices.IndexFunc(counts, func(c wordCount) bool { return c.Word == "@" })
	if err != nil || all < 0 || len(counts) == 1 {
		return nil, err
	}
	total := float64(counts[all].Passages)
	counts = slices.Delete(counts, all, all+1)
	counts = counts[:min(len(counts), maxWords)]

	rank := db.PassageRankParams{Most: rankDepth, Phrases: append([]string{}, phrases...)}
	for _, c := range counts {
		n := float64(c.Passages)
		rank.Words = append(rank.Words, c.Word)
		rank.Weights = append(rank.Weights, math.Log(1+(total-n+0.5)/(n+0.5)))
	}
	within := "('@" + strings.Join(sources, "' | '@") + "')"
	for _, query := range queriesFor(counts, total) {
		rank.Queries = append(rank.Queries, "("+query+") & "+within)
		rank.Limits = append(rank.Limits, budget)
	}
	return s.store.PassageRank(ctx, rank)
}

// queriesFor chooses the passages worth ranking, given a question's words with the rarest first: all that have one
// of the rare words, and those whose common words are least likely to meet by chance. Words hold no punctuation.
func queriesFor(counts []wordCount, total float64) (queries []string) {
	var rare []string
	for found := int64(0); len(counts) > 0 && found+counts[0].Passages <= budget; counts = counts[1:] {
		found += counts[0].Passages
		rare = append(rare, "'"+counts[0].Word+"'")
	}
	if len(rare) > 0 {
		queries = append(queries, strings.Join(rare, " | "))
	}
	if len(counts) == 0 {
		return queries
	}
	// The words may never meet, or meet far more often than by chance, so the rarest alone and all
	// together are asked for too.
	common := counts[:min(len(counts), combined)]
	if len(rare) == 0 {
		queries = append(queries, together(common, 1))
	}
	return slices.Compact(append(queries, unlikelyTogether(common, total), together(common, 1<<len(common)-1)))
}

// unlikelyTogether asks for the least likely sets of the words, as many as should fit the budget. A set is a bit mask.
func unlikelyTogether(words []wordCount, total float64) string {
	type set struct {
		mask            int
		chance, exactly float64 // that a passage has these words; and none of the others
	}
	var sets []set
	for mask := 1; mask < 1<<len(words); mask++ {
		s := set{mask, 1, 1}
		for i, word := range words {
			if p := float64(word.Passages) / (total + 1); mask>>i&1 == 1 {
				s.chance = s.chance * p
				s.exactly = s.exactly * p
			} else {
				s.exactly *= 1 - p
			}
		}
		sets = append(sets, s)
	}
	slices.SortFunc(sets, func(a, b set) int { return cmp.Compare(a.chance, b.chance) })
	var chosen []int
	for expected := 0.0; len(sets) > 0; sets = sets[1:] {
		expected += sets[0].exactly * total
		if expected > budget && len(chosen) > 0 {
			break
		}
		mask := sets[0].mask
		chosen = append(slices.DeleteFunc(chosen, func(larger int) bool { return larger&mask == mask }), mask)
	}
	clauses := make([]string, len(chosen))
	for i, mask := range chosen {
		clauses[i] = together(words, mask)
	}
	return strings.Join(clauses, " | ")
}

func together(words []wordCount, mask int) string {
	var chosen []string
	for i, word := range words {
		if mask>>i&1 == 1 {
			chosen = append(chosen, "'"+word.Word+"'")
		}
	}
	return strings.Join(chosen, " & ")
}
