package search_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/db/dbtest"
	"openbot/gateway/base/search"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestWhatAQueryFinds(t *testing.T) {
	const text = "Zoë’s Wi-Fi at 2,500 Hauptstraße (Łódź): ask IT/HR, 100% of 東京の事務所"
	for query, want := range map[string]string{
		"zoes": "Zoë’s", "WIFI": "Wi-Fi", "wi‑fi": "Wi-Fi", "2500": "2,500", "STRASSE": "straße", "lodz": "Łódź",
		`"it"`: "IT", "“wifi at 2.500”": "Wi-Fi at 2,500", "100%": "100%", `"東京"`: "東京", "hr ask": "ask|HR",
		`"at wifi"`: "", `"haupt"`: "", "?!": "", "": "",
	} {
		var found []string
		for _, span := range search.Parse(query).Find(text) {
			found = append(found, text[span.Start:span.End])
		}
		assert.Equal(t, want, strings.Join(found, "|"), query)
	}
}

func TestTheDatabaseFoldsAndMatchesAlike(t *testing.T) {
	store := dbtest.New(t)
	alphabet := []rune("aAzZ09 \t\n\u00a0éÉüÅñßẞæÆœøØłŁđÐþıİΣςάЙжﬁ½Ａ東が한%+#@😀\u0301" +
		"-‐‑'’‘.,_*`\u00ad\u200b\u200c\u200d\ufeff/\\:;!?\"“”„«»()[]{}<>|=–—、。¿¡…")
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom(alphabet)).Draw(r, "text")
		query := search.Parse(rapid.StringOfN(rapid.SampledFrom(alphabet), 0, 3, -1).Draw(r, "query"))
		var folded string
		var matches bool
		err := store.Pool.QueryRow(t.Context(), "SELECT search_fold($1), search_fold($1) LIKE ALL ($2::text[])",
			text, query.Patterns()).Scan(&folded, &matches)
		require.NoError(r, err)
		require.Equal(r, search.Fold(text), folded)
		lacks := slices.ContainsFunc(query.Terms(), func(term string) bool { return !strings.Contains(folded, term) })
		require.Equal(r, !lacks, matches)
		end := 0
		for _, span := range query.Find(text) {
			require.True(r, end <= span.Start && span.Start <= span.End && span.End <= len(text))
			end = span.End
		}
	})
}
