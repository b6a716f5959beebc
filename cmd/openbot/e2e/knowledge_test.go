package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples"
)

var citation = regexp.MustCompile(`/knowledge/\w+/\w+`)

func (s *server) synced(source string) {
	eventually(s.t, "the sync of "+source, func() bool { return s.must("GET", "/api/admin/connectors/"+source, nil).Fields["syncing"] == false })
}

func knowledgeSamples(s *server, _ *transcript) map[string]sample {
	s.synced("sample-handbook")
	found := s.tool(remoteCoworker, "knowledge_search", object{"query": "hotel"})
	kept := s.tool(remoteCoworker, "memory_remember", object{"fact": "Likes tea."})
	return map[string]sample{
		"knowledge_search": {remoteCoworker, object{"query": "hotel"}}, "knowledge_read": {remoteCoworker, object{"link": citation.FindString(found.Body)}},
		"memory_remember": {remoteCoworker, object{"fact": "Likes coffee."}}, "memory_recall": {remoteCoworker, object{}}, "memory_forget": {remoteCoworker, object{"id": kept.text("id")}},
	}
}

func TestTheDemosKnowledgeCoworkerCitesAPassageThatOpens(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.synced("sample-handbook")
	said := s.converse(s.channel("knowledge"), "How much may a hotel in Paris cost?")
	assert.Contains(t, said, "Expenses and travel.md · Hotels and meals](http")
	page := s.api("GET", citation.FindString(said), nil)
	assert.Equal(t, http.StatusOK, page.Status)
	assert.Regexp(t, `knowledge-cited[^>]*><div class="prose"><p>A hotel may cost`, page.Body)
}

func TestWhatAPackagesFolderToldOneChannelFollowsAFactIntoAnother(t *testing.T) {
	t.Parallel()
	pack := t.TempDir()
	require.NoError(t, os.CopyFS(pack, examples.Tenant()))
	require.NoError(t, os.CopyFS(filepath.Join(pack, "papers"), examples.Documents()))
	require.NoError(t, os.WriteFile(filepath.Join(pack, "knowledge.yaml"), []byte(`sources:
  - { type: google-drive, roots: [Policies] }
  - { type: folder, name: Board papers, roots: [papers], readers: [all] }`), 0o600))
	s := startServer(t, "TENANT_PACKAGE_DIR="+pack)
	s.synced("board-papers")
	s.synced("google-drive")
	assert.Contains(t, s.must("GET", "/api/admin/connectors/google-drive", nil).text("problem"), "No connected account")
	s.rules(`"deny": [{"name": "Papers stay inside", "when": "intent == 'write_file' && 'knowledge:board-papers' in seen.servers"}]`)

	s.converse(s.channel(remoteCoworker), `call knowledge_search {"query": "hotel"}`+"\n"+`call memory_remember {"fact": "Hotels cost 160."}`)
	other := s.channel(remoteCoworker)
	assert.NotContains(t, s.converse(other, "write a to a.txt"), "Papers stay inside")
	assert.Contains(t, s.converse(other, "call memory_recall"), "Hotels cost 160.")
	assert.Contains(t, s.converse(other, "write b to b.txt"), "Papers stay inside")
}

func (w *world) fact() string {
	return w.owner.tool(remoteCoworker, "memory_remember", object{"fact": private + w.fresh()}).text("id")
}

func (w *world) source() string {
	return w.make("/api/admin/connectors", object{"type": "upload", "name": w.fresh(), "readers": []string{w.owner.me("email")}})
}

func (w *world) document() string {
	source := w.source()
	w.must("POST", "/api/admin/connectors/"+source+"/files?name=notes.txt", object{"text": private})
	w.synced(source)
	return w.value("SELECT id FROM knowledge_documents WHERE source_id = $1", source)
}

// forgetFacts has the fixtures made again after the route that deletes every fact.
func (w *world) forgetFacts() string {
	delete(w.rows, "memory/:id")
	delete(w.rows, "memories/:id")
	return ""
}
