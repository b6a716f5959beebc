package knowledge_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"openbot/computers/shell"
	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/base/fault"
	"openbot/gateway/tools/knowledge"
)

func pdf(text string) string {
	drawing := "BT /F 12 Tf 50 700 Td (" + text + ") Tj ET"
	return fmt.Sprintf("%%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 "+
		"R>> endobj\n2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n"+
		"3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 "+
		"R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n"+
		"4 0 obj <</Length %d>> stream\n%s\nendstream endobj\ntrailer <</Root 1 0 R>>\n", len(drawing), drawing)
}

func docx(t testing.TB, text string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	body, err := archive.Create("word/document.xml")
	require.NoError(t, err)
	fmt.Fprintf(body, `<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><body>`+
		"<p><r><t>%s</t></r></p></body></document>", text)
	require.NoError(t, archive.Close())
	return file.String()
}

// scanOf draws the page of a PDF as a picture.
func scanOf(t testing.TB, pdf string) string {
	draw := exec.Command("pdftoppm", "-png", "-r", "200", "-H", "400", "-")
	draw.Stdin = strings.NewReader(pdf)
	picture, err := draw.Output()
	require.NoError(t, err)
	return string(picture)
}

func xlsx(t testing.TB, text string) string {
	book := excelize.NewFile()
	require.NoError(t, book.SetCellValue("Sheet1", "A1", text))
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	return file.String()
}

func TestEveryKindOfFileIsReadAndABadOneIsNamed(t *testing.T) {
	w := newWorld(t)
	id := w.add(knowledge.Uploads, "Files", "all")
	good := map[string]string{
		"a.PDF":        pdf("Walrus rules"),
		"b.docx":       docx(t, "Walrus rules"),
		"c.xlsx":       xlsx(t, "Walrus rules"),
		"d.html":       "<p>Wal<b>rus</b>",
		"bom.txt":      "\ufeffWalrus\r\n",
		"utf16.txt":    "\xff\xfeW\x00a\x00l\x00r\x00u\x00s\x00",
		"latin.csv":    "caf\xe9;walrus",
		"misnamed.txt": pdf("Walrus"),
	}
	require.NoError(t, w.SetEncoding(t.Context(), admin, id, "windows-1252"))
	w.upload(id, good)
	w.upload(id, map[string]string{
		"broken.pdf": "%PDF-1.4 walrus", "cut.docx": docx(t, "Walrus")[:40],
		"old.docx": "\xd0\xcf\x11\xe0\x00", "scan.pdf": pdf(""), "binary.txt": "walrus\x00",
	})

	w.upload(id, map[string]string{
		"export.xls":  "<table><tr><td>Bad<b>ger</b>",
		"mail.eml":    "From: a@example.com\nMIME-Version: 1.0\nContent-Transfer-Encoding: base64\n\nQmFkZ2Vy\n",
		"scanned.png": scanOf(t, pdf("The badger is on leave")),
	})

	assert.Len(t, w.finds(user, "walrus"), len(good))
	assert.ElementsMatch(t, []string{"export.xls", "mail.eml", "scanned.png"}, w.finds(user, "badger"))
	assert.Equal(t, []string{"latin.csv"}, w.finds(user, "cafe"))
	problems := w.problems(id)
	assert.Len(t, problems, 5)
	for name, cause := range map[string]string{
		"broken.pdf": "damaged", "cut.docx": "damaged", "old.docx": "damaged",
		"scan.pdf": "no text", "binary.txt": "not text",
	} {
		assert.Contains(t, problems[name], cause, name)
	}
	assert.Contains(t, w.Admin.Get("/admin/connectors/sources/files").Body, "5 files not read")
	left, err := w.computers.Admin.List(t.Context())
	require.NoError(t, err)
	assert.Empty(t, left, "the reader is erased after each file")

	assert.ErrorContains(t, w.Upload(t.Context(), admin, id, "a.exe", strings.NewReader("x")), "a.exe was not added")
	assert.Equal(t, fault.TooLarge,
		fault.CodeOf(w.Upload(t.Context(), admin, id, "a.txt", bytes.NewReader(make([]byte, knowledge.MaxFile+1)))))
}

func TestAFoldersSyncReadsOnlyWhatChangedAndDropsWhatIsGone(t *testing.T) {
	w := newWorld(t)
	dir := writeFiles(t, filepath.Join(t.TempDir(), "docs"), map[string]string{
		"same.md": "otter", "changed.md": "otter beaver", "deep/gone.md": "otter",
		".git/x.md": "otter", "~$lock.docx": "otter", "photo.png": "otter",
	})
	outside := writeFiles(t, t.TempDir(), map[string]string{"secret.txt": "otter"})
	require.NoError(t, os.Symlink(filepath.Join(outside, "secret.txt"), filepath.Join(dir, "link.txt")))
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "pipe.txt"), 0o600))
	id := w.add(knowledge.Folder, "Docs", "all", dir)
	assert.ElementsMatch(t, []string{"docs/same.md", "docs/changed.md", "docs/deep/gone.md"}, w.finds(user, "otter"))
	assert.Len(t, w.problems(id), 3)
	const ofSame = "SELECT p.id FROM knowledge_passages p JOIN " +
		"knowledge_documents d ON d.id = document_id WHERE path = 'docs/same.md'"
	before := w.value(ofSame)
	link := w.search(user, "beaver").Passages[0].Link()

	writeFiles(t, dir, map[string]string{"changed.md": "heron", "new.md": "otter"})
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "deep")))
	w.sync(id)
	assert.ElementsMatch(t, []string{"docs/same.md", "docs/new.md"}, w.finds(user, "otter beaver"))
	assert.Equal(t, before, w.value(ofSame))
	assert.Contains(t, w.User.Get(link).Body, "has changed since it was cited")
	assert.Equal(t, w.value("SELECT string_agg(word || ndoc, "+
		"' ' ORDER BY word) FROM ts_stat('SELECT words FROM knowledge_passages')"),
		w.value("SELECT string_agg(word || passages, ' ' ORDER BY word) FROM knowledge_words"))

	require.NoError(t, os.Rename(dir, dir+"-unmounted"))
	assert.Contains(t, w.sync(id).KnowledgeSource.Problem, "cannot open")
	assert.Len(t, w.finds(user, "otter"), 2, "a folder that is missing loses nothing")
}

func TestTheDataFolderIsNeverASource(t *testing.T) {
	parent := writeFiles(t, t.TempDir(), map[string]string{"a.md": "otter", "data/workspace/b.md": "otter"})
	w := newWorld(t, func(c *knowledge.Config) { c.DataDir = filepath.Join(parent, "data") })
	for root, cause := range map[string]string{filepath.Join(parent, "data/workspace"): "own data folder",
		"docs": "full path", parent + "/none": "no such file"} {
		refused := w.Admin.Post("/admin/connectors/new", url.Values{
			"type": {"folder"}, "name": {"Typed name"}, "roots": {root + "\r\n"}, "readers": {"all"},
		})
		assert.Equal(t, http.StatusBadRequest, refused.Status)
		assert.Contains(t, refused.Body, cause)
		assert.Contains(t, refused.Body, "Typed name")
	}
	w.add(knowledge.Folder, "Parent", "all", parent)
	assert.Len(t, w.finds(user, "otter"), 1)
}

func TestOneReplicaSyncsAndAnotherGoesOnWhereItStopped(t *testing.T) {
	var reads atomic.Int32
	stuck := make(chan struct{})
	w := newWorld(t, func(c *knowledge.Config) {
		c.Extract = func(ctx context.Context, _ io.Reader, _ int) (shell.Text, error) {
			if reads.Add(1) == 13 {
				close(stuck)
				<-ctx.Done()
			}
			return shell.Text{Text: "otter"}, ctx.Err()
		}
	})
	files := map[string]string{}
	for i := range 20 {
		files[fmt.Sprint(i, ".pdf")] = pdf("otter")
	}
	page := w.Admin.Live("/admin/connectors/live", "")
	id, err := w.Add(t.Context(), admin, knowledge.Draft{
		Kind: knowledge.Folder, Name: "Docs",
		Roots: []string{writeFiles(t, t.TempDir(), files)}, Readers: []string{"all"},
	})
	require.NoError(t, err)
	<-stuck
	page.Until("Read 1")

	replica := w.config
	replica.Store = dbtest.Replica(t, w.config.Store)
	free, err := db.New(replica.Store.Pool).SourceTakeSyncLock(t.Context())
	require.NoError(t, err)
	assert.False(t, free)
	w.stop()
	w.value("SELECT pg_advisory_xact_lock(hashtext('knowledge'), 0)::text") // waits until the first has let go
	run(t, replica)
	assert.Zero(t, w.settled(id).Failed)
	assert.EqualValues(t, 21, reads.Load(), "only the interrupted file is read twice")
	page.Until("Up to date")
}

func TestThePackagesSourcesFollowItsFile(t *testing.T) {
	w := newWorld(t)
	folder := knowledge.Draft{
		Kind: knowledge.Folder, Roots: []string{writeFiles(t, t.TempDir(), map[string]string{"a.md": "otter"})},
		Readers: []string{"all"},
	}
	drive := knowledge.Draft{Kind: knowledge.GoogleDrive, Roots: []string{"Policies"}}
	w.add(knowledge.Uploads, "Mine", "all")
	require.NoError(t, w.Declare(t.Context(), []knowledge.Draft{folder, drive, drive}))
	w.stop()
	run(t, w.config)
	w.settled("folder-on-the-server")
	assert.Contains(t, w.settled("google-drive-2").KnowledgeSource.Problem, "No connected account")
	assert.Len(t, w.finds(user, "otter"), 1)
	assert.Equal(t, fault.Conflict, fault.CodeOf(w.Remove(t.Context(), admin, "google-drive")))

	folder.Readers = []string{"board"}
	require.NoError(t, w.Declare(t.Context(), []knowledge.Draft{folder}))
	assert.Empty(t, w.finds(user, "otter"))
	assert.Equal(t, "folder-on-the-server mine",
		w.value("SELECT string_agg(id, ' ' ORDER BY id) FROM knowledge_sources"))
	folder.Name = "Mine"
	assert.ErrorContains(t, w.Declare(t.Context(), []knowledge.Draft{folder}), "another name")
}
