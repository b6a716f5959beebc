package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// given lists the given files that the caller may open.
func (s *server) given(query string) (files []object) {
	s.t.Helper()
	for _, file := range s.must("GET", "/api/given-files?"+query, nil).Fields["files"].([]any) {
		files = append(files, file.(object))
	}
	return files
}

func TestAGivenFileStaysAsItWasForItsChannelsMembers(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	ann, bob := s.person("ann@example.test", "user"), s.person("bob@example.test", "user")
	channel := ann.share([]string{remoteCoworker}, "bob@example.test")
	turn := ann.say(channel, "run seq 400000 > rows.txt; sha256sum rows.txt > sum\ngive rows.txt\nrun echo later > rows.txt")
	ann.await(turn, "succeeded")

	files := bob.given("run=" + turn)
	require.Len(t, files, 1)
	address := fmt.Sprint("/api/given-files/", files[0]["id"])
	got := s.replica().as(bob.token).must("GET", address, nil).Body
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(got)))
	assert.Equal(t, sum, files[0]["sha256"])
	assert.Contains(t, ann.tool(remoteCoworker, "computer_read_file", object{"path": "sum"}).text("text"), sum)
	assert.Contains(t, bob.must("GET", "/channel/"+channel, nil).Body, fmt.Sprint("/given/", files[0]["id"], "/download"))
	assert.Contains(t, bob.messages(channel), "Gave the file rows.txt")
	assert.Contains(t, bob.must("GET", "/channels?q=rows.txt", nil).Body, fmt.Sprint("item-", files[0]["id"]))
	assert.Empty(t, s.given(""), "an administrator is no member")
	assert.Equal(t, http.StatusForbidden, bob.api("DELETE", address, nil).Status)

	// Outside a turn a file is given to the caller alone.
	alone := ann.tool(remoteCoworker, "computer_give_file", object{"path": "rows.txt"}).text("url")
	assert.Equal(t, "later\n", ann.must("GET", alone, nil).Body)
	assert.Equal(t, http.StatusNotFound, bob.api("GET", alone, nil).Status)
	ann.must("DELETE", alone, nil)

	ann.must("POST", "/api/channels/"+channel+"/members/remove", object{"person": "bob@example.test"})
	assert.Equal(t, http.StatusNotFound, bob.api("GET", address, nil).Status)
	ann.must("DELETE", "/api/channels/"+channel, nil)
	assert.Zero(t, s.count("given_files")+s.count("given_file_parts"))
}

func TestAFileIsGivenOnlyWithinTheRulesAndTheLimits(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	const password = "a saved password"
	s.must("POST", "/api/logins", object{"site": s.siteURL, "password": password})
	s.must("POST", "/api/bots/"+remoteCoworker+"/file?path=login.txt", "It is "+password)
	s.tool(remoteCoworker, "computer_run_command", object{"command": "truncate -s 51M large; mkdir folder; echo a > a.txt"})
	give := func(path string) reply {
		return s.api("POST", "/api/bots/"+remoteCoworker+"/tools/computer_give_file", object{"path": path})
	}
	for path, reason := range map[string]string{
		"login.txt": "Stored secrets stay here", "large": "limit of 50 MB", "folder": "is a folder", "none": "does not exist",
	} {
		assert.Contains(t, give(path).text("reason"), reason)
	}
	assert.Empty(t, s.given(""))

	require.Equal(t, http.StatusOK, give("a.txt").Status)
	_, err := s.database().Exec(t.Context(), "UPDATE given_files SET bytes = 1 << 30")
	require.NoError(t, err)
	assert.Contains(t, give("a.txt").text("reason"), "limit of 1 GB")
}

func TestTheFilesTabFollowsTheWorkspaceAndRecordsWhatAPersonChanges(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	ann := s.person("ann@example.test", "user")
	run := func(command string) string {
		return ann.tool(remoteCoworker, "computer_run_command", object{"command": command}).text("stdout")
	}
	b := s.tabOf("ann@example.test")
	b.open("/channel/" + ann.channel(remoteCoworker))
	b.press("Files")
	b.see("Nothing here yet")
	run("mkdir -p reports/old; echo a > reports/a.txt; echo b > reports/old/b.txt; ln -s /outside-the-workspace reports/out")
	b.see("reports")
	b.press("reports")
	b.see("a.txt")
	ann.tool(remoteCoworker, "computer_write_file", object{"path": "reports/taken.txt", "contents": "mine"})
	b.see("taken.txt")

	packed := unzipped(t, ann.must("GET", "/api/bots/"+remoteCoworker+"/folder?path=reports", nil).Body)
	assert.Equal(t, "b\n", packed["old/b.txt"])
	assert.Contains(t, packed["NOT INCLUDED.txt"], "\nout\n")
	assert.Len(t, packed, 5)

	b.press("a.txt")
	b.see("2 B, changed")
	rename := func(name string) {
		b.script(fmt.Sprintf("document.querySelector('#rename-file [name=name]').value = %q", name))
		b.script("document.querySelector('#rename-file form').requestSubmit()")
	}
	rename("taken.txt")
	b.see("already exists")
	rename("c.txt")
	b.see("Renamed.")
	assert.Equal(t, "a\nmine", run("cat reports/c.txt reports/taken.txt"))

	b.open(b.eval("location.pathname") + "?tab=files&path=reports")
	b.script("document.querySelector('#delete-file form').requestSubmit()")
	b.see("Nothing here yet")
	assert.Empty(t, run("ls"))
	log := s.must("GET", "/api/admin/audit-events?eventType=computer.person_acted", nil).Body
	for _, says := range []string{"Downloaded the folder reports", "Renamed reports/a.txt to reports/c.txt", "Deleted reports"} {
		assert.Contains(t, log, says)
	}
	for _, path := range []string{".", "/", "..", "a/..", "../other", "/outside-the-workspace", "none"} {
		status := ann.api("DELETE", "/api/bots/"+remoteCoworker+"/file?path="+path, nil).Status
		assert.Contains(t, []int{http.StatusBadRequest, http.StatusForbidden}, status, path)
	}
}

// background starts a job outside any turn.
func (s *server) background(command string) (id string) {
	s.t.Helper()
	return s.tool(remoteCoworker, "computer_run_command", object{"command": command, "background": true}).text("id")
}

func TestABackgroundJobEndsWithStopAndItsLossIsReported(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	channel := s.channel(remoteCoworker)
	const start = `call computer_run_command {"command": "echo begun; sleep 600", "background": true}`
	ends := func(rows string) {
		t.Helper()
		eventually(t, rows, func() bool { return s.count("background_jobs WHERE "+rows) == 1 })
	}
	page := func() string { return s.must("GET", "/channel/"+channel, nil).Body }

	turn := s.say(channel, start)
	s.await(turn, "succeeded")
	assert.Contains(t, s.api("POST", "/api/runs/"+turn+"/rewind", nil).Body, "still running")
	stop := regexp.MustCompile(`/channel/[\w-]+/jobs/\w+/stop`).FindString(page())
	require.NotEmpty(t, stop, "the job outlasts its turn")
	s.api("POST", stop, nil)
	ends("status = 'stopped' AND reason = 'The person stopped it.'")
	assert.NotContains(t, page(), stop)
	assert.Contains(t, page(), "You stopped it.")

	s.converse(channel, `call computer_run_command {"command": "until [ -e go ]; do sleep 0.1; done; expr 4700 + 11", `+
		`"background": true}`)
	s.tool(remoteCoworker, "computer_run_command", object{"command": "touch go"})
	ends("status = 'exited'")
	assert.Contains(t, page(), ">4711\n</pre>")

	s.converse(channel, start)
	later := s.say(channel, "run sleep 600")
	s.await(later, "running")
	s.must("POST", "/api/runs/"+later+"/stop", nil)
	ends("status = 'stopped' AND reason = 'Its turn was stopped.'")

	s.converse(channel, start)
	s.signal(syscall.SIGKILL)
	s.start()
	ends("status = 'lost'")
	assert.Contains(t, page(), "was lost. The server that ran it stopped or was restarted.")
	assert.Contains(t, s.converse(channel, "run true"), "was lost")

	s.converse(channel, start)
	s.must("DELETE", "/api/channels/"+channel, nil)
	assert.Zero(t, s.count("background_jobs"))
	eventually(t, "the job's process to end", func() bool {
		running := s.tool(remoteCoworker, "computer_run_command", object{"command": "cat /proc/[0-9]*/comm"}).text("stdout")
		return !strings.Contains(running, "sleep")
	})
}

func TestACardShowsAPreviewThatRunsNothing(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	ann := s.person("ann@example.test", "user")
	channel := ann.channel(remoteCoworker)
	const script = `<img src=x onerror="document.title='ran'">`
	ann.must("POST", "/api/bots/"+remoteCoworker+"/file?path=page.html", script)
	ann.must("POST", "/api/bots/"+remoteCoworker+"/file?path=rows.csv", "Name;Sum\n\"Müller; Söhne\";1,50\n"+strings.Repeat("x;2\n", 30_000))
	ann.must("POST", "/api/bots/"+remoteCoworker+"/file?path=damaged.png", script)
	ann.must("POST", "/api/bots/"+remoteCoworker+"/file?path=notes.md", "## Costs\n\n"+script)
	assert.Regexp(t, `(?s)<h2>Costs</h2>.*&lt;img`, ann.must("GET", "/channel/"+channel+"/preview?path=notes.md", nil).Body)
	made := ann.tool(remoteCoworker, "computer_run_command", object{"command": `head -c 99 /dev/zero > blob; python3 - <<'END'
import openpyxl, PIL.Image
book = openpyxl.Workbook()
book.active.append(["<b>Total</b>", 42])
book.save("book.xlsx")
page = PIL.Image.new("RGB", (40, 40))
page.save("two.pdf", save_all=True, append_images=[page])
END`})
	require.Empty(t, made.text("stderr"))
	ann.converse(channel, "give rows.csv\ngive book.xlsx\ngive damaged.png\ngive blob\ngive two.pdf\ngive page.html\nrun rm *.pdf")
	addresses := map[any]string{}
	for _, file := range ann.given("channel=" + channel) {
		addresses[file["name"]] = fmt.Sprint("/given/", file["id"])
	}
	for name, shows := range map[string]string{
		"rows.csv": `<td>Müller; Söhne</td><td>1,50</td>.*has more rows`, "book.xlsx": `<td>&lt;b&gt;Total&lt;/b&gt;</td><td>42</td>`,
		"damaged.png": `No preview\. It cannot be read`, "blob": "has no preview", "two.pdf": `data:image/jpeg.*Page 1 of 2`,
	} {
		_, preview, _ := strings.Cut(ann.must("GET", addresses[name], nil).Body, `class="preview"`)
		assert.Regexp(t, shows, preview, name)
	}
	assert.Contains(t, ann.must("GET", addresses["two.pdf"]+"?page=2", nil).Body, "Page 2 of 2")
	assert.Equal(t, 4, s.count("given_file_previews"))

	b := s.tabOf("ann@example.test")
	b.open("/channel/" + channel + "?tab=files&path=book.xlsx")
	b.see(script)
	b.until("document.querySelector('#files .preview td')?.innerText == '<b>Total</b>'")
	assert.NotEqual(t, "ran", b.eval("document.title"))

	ann.api("POST", addresses["page.html"]+"/remove", nil)
	b.until("!document.querySelector('#items').innerText.includes('onerror')")
	assert.Equal(t, http.StatusNotFound, ann.api("GET", addresses["page.html"]+"/download", nil).Status)
}
