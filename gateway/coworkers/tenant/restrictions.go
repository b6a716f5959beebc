package tenant

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"openbot/gateway/base/spelling"
)

// restriction is an optional key that restricts access. Other unknown keys are ignored, but a misspelt
// restriction is refused, since ignoring it would leave the access open.
type restriction struct {
	key string
	// hints are parts of the other names that people give it.
	hints []string
}

var audienceHints = []string{"group", "allow", "restrict", "member", "private", "public", "visib"}

var (
	coworkerKeys = []string{
		"id", "name", "title", "role_description", "avatar_seed",
		"type", "system_prompt", "endpoint", "fallback_prompt",
		"model", "skills", "withheld_tools", "withheld", "visibility", "computer", "browser",
	}
	coworkerRestrictions = []restriction{
		{"withheld_tools", []string{"tool", "withheld", "withhold", "without", "deny", "denied", "block", "exclude"}},
		{"withheld", nil},
		{"visibility", audienceHints},
	}
	channelKeys         = []string{"id", "name", "description", "permitted_agents", "allowed_groups"}
	channelRestrictions = []restriction{{"allowed_groups", audienceHints}}
	sourceKeys          = []string{"name", "type", "roots", "encoding", "readers"}
	sourceRestrictions  = []restriction{{"readers", append([]string{"reader"}, audienceHints...)}}
)

// maxTypos is the edit distance within which a key counts as a misspelt restriction.
const maxTypos = 2

// refuseMisspelt fails each unknown key of a mapping that resembles one of the restrictions.
func (v *value) refuseMisspelt(known []string, restrictions []restriction) {
	mapping, _ := v.data.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(mapping)) {
		if slices.Contains(known, key) {
			continue
		}
		if i := slices.IndexFunc(restrictions, func(r restriction) bool { return r.resembles(key) }); i >= 0 {
			v.child(key, mapping[key]).fail("is not a key; write %s, or remove it", restrictions[i].key)
		}
	}
}

func (r restriction) resembles(key string) bool {
	hinted := slices.ContainsFunc(r.hints, func(hint string) bool {
		return strings.Contains(strings.ToLower(key), hint)
	})
	return hinted || spelling.Distance(normalizeKey(key), normalizeKey(r.key)) <= maxTypos
}

// normalizeKey returns a key without its case, separators, doubled letters and plural.
func normalizeKey(key string) string {
	letters := slices.DeleteFunc([]rune(strings.ToLower(key)), func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.TrimSuffix(string(slices.Compact(letters)), "s")
}
