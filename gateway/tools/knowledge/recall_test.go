//go:build pgvector

package knowledge_test

import (
	"bufio"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/tools/knowledge"
	"openbot/gateway/tools/knowledge/passages"
)

// realModel serves all-MiniLM-L6-v2 with the python3 on the PATH.
func realModel(t *testing.T) knowledge.Model {
	server := exec.Command("python3", "testdata/embeddings.py")
	server.Stderr = os.Stderr
	stdin, err := server.StdinPipe()
	require.NoError(t, err)
	stdout, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _, _ = stdin.Close(), server.Wait() })
	address, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err, "`make test-knowledge` installs what the model needs")
	return knowledge.Model{BaseURL: address, Name: "all-MiniLM-L6-v2"}
}

// Each line of recall.txt is a document, a heading, its passage, a question in the passage's words
// and one in other words.
func TestRecall(t *testing.T) {
	w := newWorld(t)
	table, err := os.ReadFile("testdata/recall.txt")
	require.NoError(t, err)
	type question struct{ text, heading string }
	const same, other, disjoint = "in the passage's words", "in other words", "of those, with no word in common"
	files := map[string]string{}
	questions := map[string][]question{}
	for line := range strings.Lines(string(table)) {
		row := strings.Split(strings.TrimSpace(line), "|")
		files[row[0]+".md"] += "# " + row[1] + "\n" + row[2] + "\n"
		questions[same], questions[other] = append(questions[same], question{row[3], row[1]}),
			append(questions[other], question{row[4], row[1]})
		if w.value("SELECT tsvector_to_array(to_tsvector('english', "+
			"$1)) && tsvector_to_array(to_tsvector('english', $2))",
			passages.Searchable(strings.Join(row[:3], " ")), passages.Searchable(row[4])) == false {
			questions[disjoint] = append(questions[disjoint], question{row[4], row[1]})
		}
	}
	w.upload(w.add(knowledge.Uploads, "Handbook", "all"), files)

	measure := func(search string) (recall map[string]float64) {
		recall = map[string]float64{}
		for _, group := range []string{same, other, disjoint} {
			var within [knowledge.MaxResults]int
			for _, q := range questions[group] {
				place := slices.IndexFunc(w.search(user, q.text).Passages, func(p knowledge.Passage) bool {
					return p.Heading == q.heading
				})
				for ; place >= 0 && place < len(within); place++ {
					within[place]++
				}
			}
			t.Logf("%-9s | %-32s | of %d: first %d, in 3 %d, in 8 %d", search,
				group, len(questions[group]), within[0], within[2], within[7])
			recall[group] = float64(within[7]) / float64(len(questions[group]))
		}
		return recall
	}
	words := measure("full text")
	require.NoError(t, w.SetModel(t.Context(), admin, realModel(t)))
	w.embedded()
	hybrid := measure("hybrid")
	assert.Greater(t, words[same], 0.9)
	assert.GreaterOrEqual(t, hybrid[same], words[same])
	assert.Greater(t, hybrid[disjoint], 0.6)
}
