package e2e

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAGivenFileBringsItsMarksUntilAPersonClearsThem(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.converse(s.channel(remoteCoworker), "open "+s.siteURL+"/\nwrite Prices to prices.txt")
	marks := "/api/bots/" + remoteCoworker + "/marks"
	assert.Contains(t, s.must("GET", marks+"?path=prices.txt", nil).Body, `"hosts":[`)
	s.rules(`"deny": [{"name": "Keep it in", "when": "tool.name == 'computer_give_file' && size(seen.hosts) > 0"}]`)
	assert.Contains(t, s.converse(s.channel(remoteCoworker), "give prices.txt"), "Keep it in")
	assert.JSONEq(t, `{}`, s.must("POST", marks+"/clear", object{"path": "prices.txt"}).Body)
	assert.NotContains(t, s.converse(s.channel(remoteCoworker), "give prices.txt"), "Keep it in")
}

func TestATurnsChangesAreShownAndCanBeRewoundAfterABackup(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	channel := s.channel(remoteCoworker)
	s.converse(channel, "run cat /etc/passwd")
	assert.NotContains(t, s.must("GET", "/channel/"+channel, nil).Body, "Files: ")
	s.converse(channel, "run echo old >plan.txt; echo gone >.hidden")
	turn := s.say(channel, "run echo '<b>new</b>' >plan.txt; rm .hidden; echo 1 >added")
	s.await(turn, "succeeded")
	run := "/runs/" + turn
	assert.Contains(t, s.must("GET", "/channel/"+channel, nil).Body, "Files: 1 added, 1 changed, 1 deleted")
	assert.Contains(t, s.must("GET", run+"/diff?path=plan.txt", nil).Body, "+&lt;b&gt;new&lt;/b&gt;")
	assert.Contains(t, s.must("GET", "/api"+run+"/diff?path=plan.txt", nil).text("diff"), "-old\n+<b>new</b>\n")
	assert.Equal(t, http.StatusNotFound, s.api("POST", "/api"+run+"/rewind", object{"paths": []string{"../x"}}).Status)
	assert.Equal(t, http.StatusBadRequest, s.api("POST", "/api"+run+"/rewind", object{"paths": []string{}}).Status)

	backup := filepath.Join(s.dir, "backup.zip")
	s.run("backup", backup, "--with-key")
	moved := s.elsewhere()
	moved.run("restore", backup)
	moved.start()
	assert.JSONEq(t, `{"complete": true, "restored": [".hidden", "added", "plan.txt"], "conflicts": []}`,
		moved.must("POST", "/api"+run+"/rewind", nil).Body)
	file := "/api/bots/" + remoteCoworker + "/file?path=plan.txt"
	assert.Equal(t, "old\n", moved.must("GET", file, nil).Body)
	assert.Contains(t, moved.must("GET", "/channel/"+channel, nil).Body, "1 deleted (rewound)")
	moved.run("resume")
	moved.converse(channel, "say Hello")
	moved.converse(channel, "say Hello")
	assert.Equal(t, 1, moved.count(`messages WHERE message::text LIKE '%the person restored files%plan.txt%'`))
	moved.must("POST", "/api"+run+"/rewind", object{"undo": true})
	assert.Equal(t, "<b>new</b>\n", moved.must("GET", file, nil).Body)
}

func (w *world) turnThatWrote() string {
	turn := w.owner.say(w.owner.channel(remoteCoworker), "write "+private+w.fresh()+" to turn.txt\nsay "+private)
	w.owner.await(turn, "succeeded")
	return turn
}
