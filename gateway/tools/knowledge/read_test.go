package knowledge_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"openbot/computers/computertest"
	"openbot/gateway/tools/knowledge"
)

func TestAFileThatShowsNoEncodingWaitsForTheSources(t *testing.T) {
	w := newWorld(t)
	id := w.add(knowledge.Uploads, "Files", "all")
	const cyrillic = "\xec\xe8\xf0"
	w.upload(id, map[string]string{
		"bare.txt": cyrillic, "utf8.txt": "мир", "page.html": "<meta charset=sjis>\x93\xfa\x96\x7b",
	})
	assert.Equal(t, []string{"page.html"}, w.finds(user, "日本"))
	assert.Contains(t, w.problems(id)["bare.txt"], "encoding cannot be known")

	const form = "/admin/connectors/sources/files/encoding"
	assert.Equal(t, http.StatusBadRequest, w.Admin.Post(form, url.Values{"encoding": {"russian"}}).Status)
	w.Admin.Post(form, url.Values{"encoding": {"Windows-1251"}})
	assert.Zero(t, w.settled(id).Failed)
	assert.ElementsMatch(t, []string{"bare.txt", "utf8.txt"}, w.finds(user, "мир"))
	assert.Equal(t, []string{"page.html"}, w.finds(user, "日本"))
}

func TestAScannedPageIsNamedAndTheOthersAreSearched(t *testing.T) {
	w := newWorld(t)
	id := w.add(knowledge.Uploads, "Files", "all")
	w.upload(id, map[string]string{
		"lease.pdf": computertest.PDF(computertest.TypedPage("Walrus"), computertest.ScannedPage),
	})
	assert.Contains(t, w.problems(id)["lease.pdf"], "Page 2 was not read")
	assert.Contains(t, w.search(user, "walrus").Passages[0].Document.Problem, "Page 2 was not read")
}
