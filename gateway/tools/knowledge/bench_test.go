package knowledge_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"openbot/gateway/tools/knowledge"
)

// large holds 100,000 passages of 90 words, drawn by Zipf's law from 50,000:
// w0 is in nearly all of them, and w100 in one of twelve.
func large(b *testing.B) *world {
	w := newWorld(b)
	files := map[string]string{}
	words := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.05, 2, 50_000)
	for file := range 200 {
		var text strings.Builder
		for range 500 {
			text.WriteString("\n# Part\n")
			for range 90 {
				fmt.Fprintf(&text, "w%d ", words.Uint64())
			}
		}
		files[fmt.Sprint(file, ".md")] = text.String()
	}
	w.add(knowledge.Folder, "Large", "all", writeFiles(b, b.TempDir(), files))
	require.EqualValues(b, 100_000, w.value("SELECT count(*) FROM knowledge_passages"))
	return w
}

func searches(b *testing.B, w *world) {
	_, err := w.config.Store.Pool.Exec(b.Context(), "VACUUM ANALYZE")
	require.NoError(b, err)
	for _, question := range [][2]string{
		{"rare", "w30000"}, {"commonest", "w0"}, {"five commonest", "w0 w1 w2 w3 w4"},
		{"middling", "w60 w100 w150 w200 w300"},
		{"whole question", "What is the w0 of w3 and w17 when a w90 has w400, w2500 or w9000 in its w1 w40?"},
	} {
		b.Run(question[0], func(b *testing.B) {
			for b.Loop() {
				found := w.search(user, question[1])
				require.True(b, len(found.Passages) == knowledge.MaxResults && len(found.Notes) == 0)
			}
		})
	}
}

func BenchmarkSearchByWords(b *testing.B) { searches(b, large(b)) }
