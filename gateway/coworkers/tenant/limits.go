package tenant

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// limit is an optional key that closes something. Other unknown keys are ignored, but one that was
// meant for a limit is refused: passed over, it would leave open what it was to close.
type limit struct {
	key string
	// hints are parts of the other names that people give it.
	hints []string
}

var audience = []string{"group", "allow", "restrict", "member", "private", "public", "visib"}

var (
	agentKeys = []string{
		"id", "name", "title", "role_description", "avatar_seed", "type", "system_prompt", "endpoint", "fallback_prompt",
		"model", "skills", "withheld_tools", "withheld", "visibility", "computer", "browser",
	}
	agentLimits = []limit{
		{"withheld_tools", []string{"tool", "withheld", "withhold", "without", "deny", "denied", "block", "exclude"}},
		{"withheld", nil},
		{"visibility", audience},
	}
	channelKeys   = []string{"id", "name", "description", "permitted_agents", "allowed_groups"}
	channelLimits = []limit{{"allowed_groups", audience}}
	sourceKeys    = []string{"name", "type", "roots", "encoding", "readers"}
	sourceLimits  = []limit{{"readers", append([]string{"reader"}, audience...)}}
)

// maxTypos is how many letters a key may be from a limit's, and still be taken for it.
const maxTypos = 2

// refuseMisspelt fails each key of a mapping that is not known, and looks like one of the limits.
func (v *value) refuseMisspelt(known []string, limits []limit) {
	mapping, _ := v.data.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(mapping)) {
		if slices.Contains(known, key) {
			continue
		}
		if i := slices.IndexFunc(limits, func(l limit) bool { return l.resembles(key) }); i >= 0 {
			v.child(key, mapping[key]).fail("is not a key; write %s, or remove it", limits[i].key)
		}
	}
}

func (l limit) resembles(key string) bool {
	hinted := slices.ContainsFunc(l.hints, func(hint string) bool { return strings.Contains(strings.ToLower(key), hint) })
	return hinted || editDistance(skeleton(key), skeleton(l.key)) <= maxTypos
}

// skeleton is a key without its case, separators, doubled letters and plural.
func skeleton(key string) string {
	letters := slices.DeleteFunc([]rune(strings.ToLower(key)), func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.TrimSuffix(string(slices.Compact(letters)), "s")
}

// editDistance is how many bytes must be added, dropped or replaced to turn a into b.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
