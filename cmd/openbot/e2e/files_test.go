package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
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
