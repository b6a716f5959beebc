package audit

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASearchReachesTheOldestRowAtOnceAndForgetsWhatIsErased(t *testing.T) {
	l := newLog(t)
	old := click("Joined the Wi-Fi at Königstraße for 2,500")
	old.Actor = "ada"
	id := record(t, l, old)
	sealed(t, l, 120)
	find := func(words string) []int64 {
		page, err := l.List(t.Context(), Query{Filter: Filter{Search: words}, Limit: 2, TimeBudget: time.Nanosecond})
		require.NoError(t, err)
		assert.Zero(t, page.Next, "%s was looked for in every row", words)
		return idsOf(page.Events)
	}
	for _, words := range []string{"wifi", "KONIGSTRASSE 2500", `"the wifi at"`} {
		assert.Equal(t, []int64{id}, find(words), words)
	}
	assert.Empty(t, find(`"wifi the"`))

	require.NoError(t, l.Erase(t.Context(), "ada", ""))
	assert.Empty(t, find("wifi"))
	var kept string
	require.NoError(t, l.store.Pool.QueryRow(t.Context(), "SELECT folded FROM audit_texts WHERE event_id = $1", id).Scan(&kept))
	assert.NotContains(t, kept, "wifi")
}

func TestFiltersForgiveCaseAndPortAndDeclinesAreRefusals(t *testing.T) {
	l := newLog(t)
	plain := record(t, l, Entry{Type: ActionRefused, Host: "shop.example", Rule: "No Orders"})
	ported := record(t, l, Entry{Type: ApprovalDeclined, Host: "shop.example:8443"})
	record(t, l, Entry{Type: ActionAllowed, Host: "shop.example.org", Rule: "true"})
	require.NoError(t, l.Seal(t.Context()))
	for _, c := range []struct {
		Filter
		want []int64
	}{
		{Filter{Host: "Shop.Example"}, []int64{ported, plain}},
		{Filter{Host: "https://shop.example:443/cart"}, []int64{ported, plain}},
		{Filter{Host: "shop.example:8443"}, []int64{ported}},
		{Filter{Rule: "no orders "}, []int64{plain}},
		{Filter{Outcome: "refused"}, []int64{ported, plain}},
	} {
		assert.Equal(t, c.want, idsOf(list(t, l, c.Filter)), "%+v", c.Filter)
		chart, err := l.Chart(t.Context(), c.Filter)
		require.NoError(t, err)
		assert.EqualValues(t, len(c.want), chart.Total.Refused, "%+v", c.Filter)
	}
}

func TestASignedExportShowsAnyChange(t *testing.T) {
	l := newLog(t)
	lamp := record(t, l, click("Ordered a lamp"))
	record(t, l, click("Ordered a desk"))
	// verified exports the lamp's row, and checks the archive after an edit of each file.
	verified := func(key string, edit func(name, text string) string) Report {
		var written, edited bytes.Buffer
		require.NoError(t, l.WriteSigned(t.Context(), &written, Filter{Search: "lamp"}))
		archive, err := zip.NewReader(bytes.NewReader(written.Bytes()), int64(written.Len()))
		require.NoError(t, err)
		out := zip.NewWriter(&edited)
		for _, file := range archive.File {
			text, err := fs.ReadFile(archive, file.Name)
			require.NoError(t, err)
			entry, err := out.Create(file.Name)
			require.NoError(t, err)
			_, err = entry.Write([]byte(edit(file.Name, string(text))))
			require.NoError(t, err)
		}
		require.NoError(t, out.Close())
		archive, err = zip.NewReader(bytes.NewReader(edited.Bytes()), int64(edited.Len()))
		require.NoError(t, err)
		report, err := VerifySigned(archive, key)
		require.NoError(t, err)
		return report
	}
	in := func(file string) func(name, text string) string {
		return func(name, text string) string {
			if name == file {
				return strings.Replace(text, "lamp", "lamb", 1)
			}
			return text
		}
	}
	report := verified(l.keys.public, in(""))
	assert.Empty(t, report.Findings)
	assert.EqualValues(t, 1, report.Rows)
	assert.Contains(t, report.Statement, `filter q "lamp"`)
	assert.Equal(t, []Finding{{Changed, 0, ""}}, verdicts(verified(l.keys.public, in(csvFile))))
	assert.Equal(t, []Finding{{Changed, 0, ""}}, verdicts(verified(l.keys.public, in(linesFile))))
	assert.Equal(t, []Finding{{Rewritten, 0, ""}}, verdicts(verified(l.keys.public, in(signatureFile))))
	other, err := deriveKeys(bytes.Repeat([]byte{9}, 32))
	require.NoError(t, err)
	assert.Equal(t, []Finding{{Rewritten, 0, ""}}, verdicts(verified(other.public, in(""))))

	asOwner(t, l, `UPDATE audit_contents SET payload = '{"says":"Ordered no lamp"}' WHERE event_id = %d`, lamp)
	assert.Equal(t, []Finding{{Changed, lamp, ""}}, verdicts(verified(l.keys.public, in(""))))
}
