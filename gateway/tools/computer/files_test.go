package computer_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples/practice"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
)

func TestAFileRuleSeesThroughSpellingsAndLinks(t *testing.T) {
	d := newFixture(t)
	d.must("run_command", `{"command": "echo private > keys.pem; ln -s keys.pem notes.txt; ln -s /etc/passwd out"}`)
	d.rules(`"deny": ["file.extension == 'pem'"]`)
	for _, path := range []string{"keys.pem", "./keys.pem", "/workspace/keys.pem", "notes.txt", "out", "../x"} {
		assert.Equal(t, calls.Refused, d.call("read_file", `{"path": %q}`, path).Status, path)
	}
	assert.Equal(t, calls.Invalid, d.call("read_file", `{"path": "missing"}`).Status)
	assert.Contains(t, string(d.call("read_file", `{"path": "keys.pem"}`).Body), "Do not retry")
	assert.NotContains(t, string(d.call("read_file", `{"path": "/Users/me/a.txt"}`).Body), "Do not retry")
}

func TestADownloadLandsInTheWorkspaceIfARuleLetsIt(t *testing.T) {
	d := newFixture(t)
	d.serve(practice.Host, practice.New())
	link := d.open(practice.URL).ref("Download statement")
	assert.Contains(t, string(d.must("click", `{"ref": %q}`, link).Body), `"path":"downloads/statement`)
	assert.Contains(t, string(d.must("save_pdf", `{"path": "home.pdf"}`).Body), `"path":"home.pdf"`)
	assert.Contains(t, d.must("read_file", `{"path": "home.pdf"}`).Text, "Download statement")

	d.rules(`"deny": ["intent == 'write_file' && file.extension == 'csv'"]`)
	assert.Contains(t, string(d.must("click", `{"ref": %q}`, link).Body), `"saved":false`)
	assert.Equal(t, "1\n", d.must("run_command", `{"command": "ls downloads | wc -l"}`).Stdout)
}

func TestADownloadWaitsForAPersonAndIsFetchedOnce(t *testing.T) {
	d := newFixture(t)
	d.site("shop.test", map[string]string{"/": `<a download=a.txt onclick="href = window.URL.createObjectURL(new Blob(['export ' + ++n]))" href=#>Export</a><script>let n = 0</script>`})
	d.rules(`"ask": ["intent == 'write_file'"]`)
	waiting := d.call("click", `{"ref": %q}`, d.open("http://shop.test/").ref("Export"))
	require.Equal(t, calls.Pending, waiting.Status, "%s", waiting.Body)

	done := d.approve(waiting, "")
	assert.Contains(t, string(done.Body), `"path":"downloads/a.txt"`)
	assert.Regexp(t, "^Clicked .*, and saved downloads/a.txt$", done.Line)
	assert.Equal(t, "export 1", d.must("run_command", `{"command": "cat downloads/*"}`).Stdout)
}

func TestAnUploadIsJudgedOnEachFileAndWhatItHolds(t *testing.T) {
	d := newFixture(t)
	site := practice.New()
	d.serve(practice.Host, site)
	d.must("run_command", `{"command": "echo hello > a.txt; echo x > b.pem; echo 4242 4242 4242 $((4241+1)) > c.txt"}`)
	d.rules(`"deny": ["intent == 'read_file' && file.extension == 'pem'", "'card' in data.kinds"]`)
	page := d.open(practice.URL + "/upload")
	for _, path := range []string{"b.pem", "c.txt"} {
		assert.Equal(t, calls.Refused, d.call("upload", `{"ref": %q, "paths": [%q]}`, page.ref("Document"), path).Status, path)
	}
	d.must("upload", `{"ref": %q, "paths": ["a.txt"]}`, page.ref("Document"))
	d.must("click", `{"ref": %q}`, page.find("button", "Upload"))
	require.Len(t, site.Uploads(), 1)
	assert.Equal(t, "a.txt", site.Uploads()[0].Name)
}

func TestAPersonAddsListsAndFetchesFiles(t *testing.T) {
	d := newFixture(t)
	for _, want := range []string{"in/report.txt", "in/report (2).txt"} {
		saved, err := d.Files.Upload(t.Context(), d.caller, "in", `..\..\report.txt`, strings.NewReader(want))
		require.NoError(t, err)
		assert.Equal(t, want, saved.Path)
	}
	listing, err := d.Files.List(t.Context(), d.caller, "in")
	require.NoError(t, err)
	assert.Len(t, listing.Entries, 2)

	content, _, err := d.Files.Download(t.Context(), d.caller, "in/report.txt")
	require.NoError(t, err)
	defer content.Close()
	text, err := io.ReadAll(content)
	require.NoError(t, err)
	assert.Equal(t, "in/report.txt", string(text))
	_, _, err = d.Files.Download(t.Context(), d.caller, "../../etc/passwd")
	assert.Equal(t, fault.Forbidden, fault.CodeOf(err))
}
