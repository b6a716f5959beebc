package toolsearch

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"openbot/gateway"
	"openbot/gateway/base/toolname"
)

const (
	maxMatches = 5
	// nameWeight is how much more a word counts in a tool's name than in its description.
	nameWeight = 3
)

var (
	namePattern = regexp.MustCompile(`[\w-]+`)
	// wordPattern also splits names such as showBarChart and list_issues.
	wordPattern = regexp.MustCompile(`\p{Han}|\p{Lu}?\p{Ll}+|\p{L}[\p{Lu}\p{Lo}\p{M}]*|\p{N}+`)
)

// search returns the tools that the query names, or else the best matches for its words, and how many match at all.
// A word counts for more the fewer tools have it.
func search(tools []*gateway.Tool, query string) (best []*gateway.Tool, total int) {
	tools = slices.DeleteFunc(slices.Clone(tools), func(t *gateway.Tool) bool { return t.Name == toolname.FindTools })
	names := namePattern.FindAllString(query, -1)
	for _, tool := range tools {
		if slices.Contains(names, string(tool.Name)) {
			best = append(best, tool)
		}
	}
	if len(best) >= len(names) {
		return best[:min(len(best), maxLoaded/2)], len(best)
	}

	asked := words(query)
	weights := make([]map[string]float64, len(tools))
	having := map[string]float64{}
	for i, tool := range tools {
		weights[i] = weigh(tool, asked)
		for word := range weights[i] {
			having[word]++
		}
	}
	scores := map[*gateway.Tool]float64{}
	for i, tool := range tools {
		for _, word := range asked {
			if weight := weights[i][word]; weight > 0 {
				scores[tool] += weight * math.Log(1+float64(len(tools))/having[word])
			}
		}
	}
	ranked := slices.DeleteFunc(tools, func(t *gateway.Tool) bool { return scores[t] == 0 || slices.Contains(best, t) })
	slices.SortStableFunc(ranked, func(a, b *gateway.Tool) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(len(a.Name), len(b.Name)))
	})
	total = len(best) + len(ranked)
	best = append(best, ranked[:min(len(ranked), maxMatches)]...)
	return best[:min(len(best), maxLoaded/2)], total
}

// weigh returns the weight in a tool of each asked word that it has.
func weigh(tool *gateway.Tool, asked []string) map[string]float64 {
	weights := map[string]float64{}
	for _, word := range words(tool.Description) {
		if slices.Contains(asked, word) {
			weights[word] = 1
		}
	}
	for _, word := range words(string(tool.Name)) {
		if slices.Contains(asked, word) {
			weights[word] = nameWeight
		}
	}
	return weights
}

// words returns the distinct words of a text, in lower case and without English endings.
func words(text string) []string {
	all := wordPattern.FindAllString(text, -1)
	for i, word := range all {
		word = strings.ToLower(word)
		for _, ending := range []string{"s", "ing", "ed", "e", "i", "y"} {
			if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= 3 {
				word = stem
			}
		}
		all[i] = word
	}
	slices.Sort(all)
	return slices.Compact(all)
}
