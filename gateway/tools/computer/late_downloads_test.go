package computer_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/desktop"
)

var report = strings.Repeat("a,b\n", 1000)

// slowFiles serves the first half of a file, and the rest if it is then sent true.
func (d *fixture) slowFiles() (s *site, finish chan bool) {
	finish = make(chan bool, 1)
	return d.serve("files.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, ".csv") {
			fmt.Fprint(w, `<!doctype html><a href="/slow.csv">Slow</a>`)
			return
		}
		w.Header().Set("Content-Disposition", "attachment")
		w.Header().Set("Content-Type", "text/csv")
		w.Header().Set("Content-Length", fmt.Sprint(2*len(report)))
		fmt.Fprint(w, report)
		w.(http.Flusher).Flush()
		select {
		case whole := <-finish:
			if whole {
				fmt.Fprint(w, report)
			}
		case <-r.Context().Done():
		}
	})), finish
}

func TestADownloadThatOutlastsItsCallIsSavedUnderTheRules(t *testing.T) {
	d := newFixtureWith(t, computers.Settings{NavigationTimeout: 5 * time.Second})
	files, finish := d.slowFiles()
	link := d.open("http://files.test").ref("Slow")
	assert.Contains(t, string(d.must("click", `{"ref": %q}`, link).Body), "still under way")
	finish <- true
	assert.Equal(t, "Saved in Files as downloads/slow.csv.", d.awaitStatus("Saved"))
	assert.Equal(t, report+report, d.must("read_file", `{"path": "downloads/slow.csv"}`).Text)
	assert.Contains(t, string(d.must("read", `{}`).Body), `"path":"downloads/slow.csv"`)
	assert.NotContains(t, string(d.must("read", `{}`).Body), "downloads")

	d.rules(`"ask": ["intent == 'write_file'"]`)
	d.must("click", `{"ref": %q}`, link)
	finish <- true
	d.awaitStatus("waits for an approval")
	cards, err := d.gateway.Approvals.Inbox(t.Context(), d.caller.Person)
	require.NoError(t, err)
	require.Len(t, cards, 1)
	card, err := d.gateway.Answer(t.Context(), d.caller.Person, cards[0].ID, approvals.Answer{Approve: true})
	require.NoError(t, err)
	result, _ := calls.ResultOf(card.Approval)
	assert.Contains(t, string(result.Body), fmt.Sprintf(`"bytes":%d`, 2*len(report)))
	assert.Equal(t, 2, strings.Count(files.got(), "slow.csv"))
}

func TestADownloadAtTheWheelArrivesOrItsFailureIsShown(t *testing.T) {
	d := newFixture(t)
	_, finish := d.slowFiles()
	d.open("http://files.test")
	require.NoError(t, d.Wheels.Take(t.Context(), d.caller))
	download := func(name string) {
		require.NoError(t, d.Inputs.Drive(t.Context(), d.caller, []desktop.Input{{Type: "open", Text: "http://files.test/" + name}}))
		d.awaitStatus("Downloading " + name)
	}
	download("whole.csv")
	finish <- true
	d.awaitStatus("Saved in Files as downloads/whole.csv")
	download("cut.csv")
	close(finish)
	d.awaitStatus("It broke off")

	listing, err := d.Files.List(t.Context(), d.caller, "downloads")
	require.NoError(t, err)
	require.Len(t, listing.Entries, 1)
	assert.EqualValues(t, 2*len(report), listing.Entries[0].Bytes)
	require.NoError(t, d.Wheels.Release(t.Context(), d.caller))
	assert.Contains(t, string(d.must("navigate", `{"url": "http://files.test/cut.csv"}`).Body), "It broke off")
	assert.Contains(t, d.auditRows("event_type, payload->>'says'"), "computer.download_failed The download cut.csv was not kept")
}

func TestAFormIsNotSentAgainToResumeItsDownload(t *testing.T) {
	d := newFixture(t)
	files := d.serve("files.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/export" {
			fmt.Fprint(w, `<!doctype html><form method="post" action="/export"><button name="all">Export</button></form>`)
			return
		}
		w.Header().Set("Content-Disposition", "attachment")
		w.Header().Set("Content-Length", fmt.Sprint(2*len(report)))
		w.Header().Set("ETag", `"1"`)
		w.Header().Set("Accept-Ranges", "bytes")
		fmt.Fprint(w, report)
	}))
	exported := d.must("click", `{"ref": %q}`, d.open("http://files.test").ref("Export"))
	assert.Contains(t, string(exported.Body), "It broke off")
	assert.Equal(t, 1, strings.Count(files.got(), "POST"))
}
