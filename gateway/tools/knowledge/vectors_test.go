//go:build pgvector

package knowledge_test

import (
	"encoding/json"
	"hash/crc64"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/tools/knowledge"
)

const modelKey = "the-embedding-key"

// scriptedModel knows that a hound is a dog, and gives any other text a vector by chance.
// A model's name is its dimensions.
func scriptedModel(t testing.TB, down *atomic.Bool) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked struct {
			Model string
			Input []string
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&asked))
		dimensions, _ := strconv.Atoi(asked.Model)
		switch {
		case r.Header.Get("Authorization") != "Bearer "+modelKey:
			refuse(w, http.StatusUnauthorized, "Wrong key: "+r.Header.Get("Authorization"))
		case down.Load():
			refuse(w, http.StatusTooManyRequests, "Slow down")
		case slices.ContainsFunc(asked.Input, func(text string) bool { return strings.Contains(text, "overlong") }):
			refuse(w, http.StatusBadRequest, "Too many tokens")
		default:
			var data []object
			for i, text := range slices.Backward(asked.Input) {
				if strings.Contains(text, "hound") || strings.Contains(text, "dog") {
					text = "dog"
				}
				random := rand.New(rand.NewPCG(crc64.Checksum([]byte(text), crc64.MakeTable(crc64.ISO)), 1))
				vector := make([]float32, dimensions)
				for n := range vector {
					vector[n] = float32(random.NormFloat64())
				}
				data = append(data, object{"index": i, "embedding": vector})
			}
			reply(w, object{"data": data})
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

func (w *world) meaning() knowledge.EmbeddingStatus {
	m, err := w.EmbeddingStatus(w.t.Context())
	require.NoError(w.t, err)
	return m
}

func (w *world) embedded() {
	w.until("the vectors", func() bool { m := w.meaning(); return m.Embedded == m.Passages })
}

func TestSearchByMeaningKeepsToAccessAndOutlastsItsModel(t *testing.T) {
	w := newWorld(t)
	var down atomic.Bool
	address := scriptedModel(t, &down)
	pets := w.add(knowledge.Uploads, "Pets", "all")
	board := w.add(knowledge.Uploads, "Board", "board")
	w.upload(pets, map[string]string{"a.md": "A dog is welcome.", "b.md": "A cat is not.", "c.md": "An overlong one."})
	w.upload(board, map[string]string{"private.md": strings.Repeat("# Part\nThe chair's dog.\n", 150)})
	assert.Empty(t, w.finds(user, "hound"))

	refused := w.Admin.Post("/admin/connectors/model", url.Values{
		"baseUrl": {address}, "model": {"16"}, "key": {"a-mistyped-key"},
	})
	assert.Contains(t, refused.Body, "answered 401")
	assert.NotContains(t, refused.Body, "a-mistyped-key")
	require.NoError(t, w.SetModel(t.Context(), admin, knowledge.Model{
		BaseURL: address + "/embeddings/", Name: "16", Key: modelKey,
	}))
	w.embedded()
	assert.Equal(t, []string{"a.md", "b.md"}, w.finds(user, "hound"))

	down.Store(true)
	w.upload(pets, map[string]string{"d.md": "A parrot, perhaps."})
	w.until("the model's failure", func() bool { return strings.Contains(w.meaning().Problem, "Slow down") })
	found := w.search(user, "parrot")
	assert.Len(t, found.Passages, 1)
	assert.Contains(t, found.Notes[0], "did not answer")

	down.Store(false)
	assert.ErrorContains(t, w.SetModel(t.Context(), admin,
		knowledge.Model{BaseURL: scriptedModel(t, &down), Name: "16"}), "401", "the key goes to no other address")
	require.NoError(t, w.Remove(t.Context(), admin, board))
	require.NoError(t, w.SetModel(t.Context(), admin, knowledge.Model{BaseURL: address, Name: "3072"}))
	w.embedded()
	assert.Equal(t, "a.md", w.finds(user, "hound")[0])
	assert.Contains(t, w.Admin.Get("/admin/connectors").Body, "has embedded 4 of 4")

	require.NoError(t, w.RemoveModel(t.Context(), admin))
	assert.Empty(t, w.finds(user, "hound"))
}

func TestADatabaseThatLosesTheExtensionStillSyncsAndSearches(t *testing.T) {
	w := newWorld(t)
	id := w.add(knowledge.Uploads, "Pets", "all")
	require.NoError(t, w.SetModel(t.Context(), admin, knowledge.Model{
		BaseURL: scriptedModel(t, new(atomic.Bool)), Name: "16", Key: modelKey,
	}))
	// The drop can lose a deadlock to the sync that a new model starts.
	require.Eventually(t, func() bool {
		return w.config.Store.Define(t.Context(), "DROP EXTENSION vector CASCADE") == nil
	}, time.Minute, time.Millisecond)
	w.upload(id, map[string]string{"a.md": "A dog is welcome."})
	assert.Equal(t, []string{"a.md"}, w.finds(user, "dog"))
	assert.Equal(t, http.StatusOK, w.Admin.Get("/admin/connectors").Status)
	require.NoError(t, w.RemoveModel(t.Context(), admin))
}

// The vectors are random, of 384 dimensions, and indexed in one go. The model's own time is not part of it.
func BenchmarkSearchByWordsAndMeaning(b *testing.B) {
	w := large(b)
	w.stop()
	require.NoError(b, w.SetModel(b.Context(), admin, knowledge.Model{
		BaseURL: scriptedModel(b, new(atomic.Bool)), Name: "384", Key: modelKey,
	}))
	index := w.value("SELECT indexdef FROM pg_indexes WHERE indexname = 'knowledge_vectors_embedding_idx'").(string)
	require.NoError(b, w.config.Store.Define(b.Context(), `DROP INDEX knowledge_vectors_embedding_idx;
		INSERT INTO knowledge_vectors SELECT id, 'large', ARRAY(SELECT random() - 0.5 + 0 * id FROM generate_series(1, 384))::halfvec FROM knowledge_passages;
		SET LOCAL maintenance_work_mem = '512MB'; SET LOCAL max_parallel_maintenance_workers = 0;`+index))
	searches(b, w)
}
