package browser_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/link"
)

// take returns the name and content of an outcome's one download.
func (b *coworker) take(out browser.Outcome) (name, content string) {
	b.t.Helper()
	require.Len(b.t, out.Downloads, 1, "%+v", out)
	file, stream, err := browser.Take.Open(b.t.Context(), b.rig.conn, out.Downloads[0].ID)
	require.NoError(b.t, err)
	defer stream.Close()
	all, err := io.ReadAll(stream)
	require.NoError(b.t, err)
	require.EqualValues(b.t, len(all), file.Bytes)
	return file.Name, string(all)
}

func (b *coworker) stage(name, content string) string {
	b.t.Helper()
	id, stream, err := browser.Stage.Open(b.t.Context(), b.rig.conn, browser.File{Name: name, Bytes: int64(len(content))})
	require.NoError(b.t, err)
	defer stream.Close()
	_, err = io.WriteString(stream, content)
	require.NoError(b.t, err)
	require.NoError(b.t, link.ReadAnswer(stream, &struct{}{}))
	return id
}

const pdf = "%PDF-1.4 invoice"

func TestDownloads(t *testing.T) {
	b, _ := visit(t, pages{
		"/": `<a href=/report>Attachment</a> <a href=/plain download=notes.txt>Attribute</a> <a href=/report target=_blank>New tab</a>
			<a href=/invoice.pdf>Inline</a> <embed src=/invoice.pdf type=application/pdf title=Embedded>
			<script>const blob = URL.createObjectURL(new Blob(["` + pdf + `"], {type: "application/pdf"}))</script>
			<button onclick="document.body.append(Object.assign(document.createElement('iframe'), {src: 'OTHER/invoice.pdf'}))">Framed</button>
			<button onclick="window.open(blob)">Blob tab</button>
			<button onclick="Object.assign(document.createElement('a'), {href: blob, download: 'made.pdf'}).click()">Blob</button>`,
		"/report":      slowly(file("text/csv", "a,b", "Content-Disposition", `attachment; filename="report.csv"`)),
		"/plain":       slowly(file("text/plain", "notes")),
		"/invoice.pdf": file("application/pdf", pdf),
	})
	for control, want := range map[string][2]string{
		"Attachment": {"report.csv", "a,b"}, "Attribute": {"notes.txt", "notes"}, "New tab": {"report.csv", "a,b"}, "Inline": {"invoice.pdf", pdf},
		"Embedded": {"invoice.pdf", pdf}, "Framed": {"invoice.pdf", pdf}, "Blob tab": {".pdf", pdf}, "Blob": {"made.pdf", pdf},
	} {
		out := b.click(control)
		// In a frame, a full Chromium shows a button in place of the document.
		if control == "Framed" && len(out.Downloads) == 0 {
			out = b.click("Open")
		}
		name, content := b.take(out)
		assert.True(t, strings.HasSuffix(name, want[0]), name)
		assert.Equal(t, want[1], content, control)
		assert.Contains(t, out.Downloads[0].URL, ".test:"+b.port, control)
		assert.Equal(t, b.url+"/", out.URL)
		assert.LessOrEqual(t, len(out.Tabs), 1)
		_, err := call(b, browser.Take, out.Downloads[0].ID)
		assert.Error(t, err)
	}
	_, content := b.take(b.open("/invoice.pdf"))
	assert.Equal(t, pdf, content)
}

func TestDownloadPastTheLimitIsRefused(t *testing.T) {
	b, _ := visit(t, pages{"/": `<a href=/huge>Huge</a>`, "/huge": func(w http.ResponseWriter, r *http.Request) {
		file("application/zip", strings.Repeat("x", 1<<20), "Content-Length", fmt.Sprint(201<<20))(w, r)
		<-r.Context().Done()
	}})
	out := b.click("Huge")
	assert.Empty(t, out.Downloads)
	assert.Contains(t, notes(out), "limit of 200 MB")
	_, _, err := browser.Stage.Open(t.Context(), b.rig.conn, browser.File{Name: "big", Bytes: 201 << 20})
	assert.ErrorContains(t, err, "limit of 200 MB")
}

func TestSavePDF(t *testing.T) {
	b, _ := visit(t, pages{"/": `<title>Receipt</title>Paid`})
	name, content := b.take(b.do(action{Kind: browser.SavePDF}))
	assert.Equal(t, "Receipt.pdf", name)
	assert.True(t, strings.HasPrefix(content, "%PDF-") && strings.Contains(content, "%%EOF"))
}

// uploadPage has a file input, and a button that opens a picker. Its form answers with the files that it got.
var uploadPage = pages{
	"/": `<form method=post action=/sent enctype=multipart/form-data><input type=file name=f aria-label=Receipts multiple style="position:absolute;left:0;top:300px">
		<input type=file name=f id=hidden hidden><button type=button onclick="document.getElementById('hidden').click()">Attach</button><button>Send</button></form>`,
	"/sent": func(w http.ResponseWriter, r *http.Request) {
		parts, _ := r.MultipartReader()
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			content, _ := io.ReadAll(part)
			_, _ = fmt.Fprintf(w, "%s=%s;", part.FileName(), content)
		}
	},
}

func TestUploads(t *testing.T) {
	b, _ := visit(t, uploadPage)
	ids := []string{b.stage("a.txt", "one"), b.stage("../b.txt", "two"), b.stage("c.txt", "three")}
	assert.Equal(t, "upload", b.inspect(action{Kind: browser.Upload, Ref: b.ref("Receipts"), Values: ids}).Effects[0].Intent)
	assert.Contains(t, b.set(browser.Upload, "Receipts", ids[:2]...).Text, `value="a.txt, b.txt"`)
	assert.Contains(t, notes(b.click("Attach")), "computer_upload")
	b.set(browser.Upload, "Attach", ids[2])
	for _, id := range ids {
		_, err := call(b, browser.Discard, id)
		require.NoError(t, err)
	}
	b.fails(link.Invalid, action{Kind: browser.Upload, Ref: b.ref("Receipts"), Values: []string{"../Cookies.json"}})
	assert.Equal(t, "a.txt=one;b.txt=two;c.txt=three;", b.click("Send").Text)
}
