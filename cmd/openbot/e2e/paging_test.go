package e2e

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALongListComesInPartsWithEachRowOnce(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	w := &world{server: s, db: s.database()}
	w.fillWorkplace(3)
	batch := s.batch("pb1", "text\n"+strings.Join(numbered(250, "Row %d"), "\n"))
	for _, list := range []struct{ path, field, count string }{
		{"/api/channels", "channels", "channel_members WHERE person_id = '" + s.me("id") + "'"},
		{"/api/bots", "bots", "bots"}, {"/api/agents", "agents", "bots"}, {"/api/admin/people", "people", "people"}, {"/api/memories", "memories", "memories"},
		{"/api/routines/r1/history", "entries", "routine_entries WHERE routine_id = 'r1'"},
		{"/api/playbooks/pb1/runs", "runs", "plays"}, {"/api/playbooks/pb1/batches/" + batch, "rows", "batch_rows"},
	} {
		rows, parts := map[string]bool{}, 0
		for cursor := ""; parts == 0 || cursor != ""; parts++ {
			part := s.must("GET", list.path+"?cursor="+url.QueryEscape(cursor), nil)
			for _, row := range part.Fields[list.field].([]any) {
				text, _ := json.Marshal(row)
				require.False(t, rows[string(text)], "%s repeats %s", list.path, text)
				rows[string(text)] = true
			}
			cursor = part.text("nextCursor")
		}
		assert.Greater(t, parts, 1, list.path)
		assert.Equal(t, w.value("SELECT count(*)::text FROM "+list.count), strconv.Itoa(len(rows)), list.path)
	}

	facts, pages := 0, 0
	for path := "/settings/memory"; path != ""; pages++ {
		page := s.must("GET", path, nil).Body
		facts, path = facts+strings.Count(page, "<textarea"), regexp.MustCompile(`/settings/memory\?from=[\w-]+`).FindString(page)
	}
	assert.Equal(t, 600, facts)
	assert.Greater(t, pages, 1)
}
