package e2e

import (
	"bufio"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/embedded"
	"openbot/gateway/vault"
)

// fleet is a PostgreSQL that belongs to no server, and the settings that its replicas share.
type fleet struct {
	*server
	sql *pgx.Conn
}

func newFleet(t testing.TB) fleet {
	f := fleet{server: newServer(t)}
	home := filepath.Join(f.dir, "data", "postgres")
	cluster, err := embedded.StartCluster(t.Context(), home)
	require.NoError(t, err)
	t.Cleanup(cluster.Stop)
	sockets := filepath.Join(os.TempDir(), "openbot-"+rand.Text()) // A socket's path must be short.
	require.NoError(t, os.Symlink(home, sockets))
	t.Cleanup(func() { _ = os.Remove(sockets) })
	f.env = append(f.env, "DATABASE_URL=postgres://openbot@/postgres?host="+sockets, "KEY_ENCRYPTION_KEY="+vault.Key{1}.Text())
	f.sql = f.database()
	return f
}

// prepare returns a replica with a data folder of its own, and does not start it.
func (f fleet) prepare() *server {
	r := &server{t: f.t, dir: f.t.TempDir(), site: f.site, siteURL: f.siteURL}
	r.env = append(append(r.env, f.env...), "OPENBOT_DATA_DIR="+r.dir)
	return r
}

// add starts a replica, and returns when it and the others listen for each other.
func (f fleet) add() *server {
	r := f.prepare()
	r.start()
	eventually(f.t, "the replicas' addresses", func() bool {
		return f.value("SELECT count(*) = 1 OR bool_and(address <> '') FROM replicas") == "true"
	})
	return r
}

func (f fleet) value(query string) string {
	var value any
	require.NoError(f.t, f.sql.QueryRow(f.t.Context(), query).Scan(&value))
	return fmt.Sprint(value)
}

func (s *server) use(tool string, args object) reply {
	s.t.Helper()
	return s.api("POST", "/api/bots/"+remoteCoworker+"/tools/computer_"+tool, args)
}

// turnstile is a site whose /wait answers only once it is opened, and which counts the requests for that and for /next.
type turnstile struct {
	url         string
	waits, next atomic.Int32
	open        func()
}

func newTurnstile(t testing.TB) *turnstile {
	opened := make(chan struct{})
	site := &turnstile{open: sync.OnceFunc(func() { close(opened) })}
	site.url = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/next" {
			site.next.Add(1)
			return
		}
		site.waits.Add(1)
		select {
		case <-opened:
			fmt.Fprint(w, "let through")
		case <-r.Context().Done():
		}
	}))
	return site
}

func (site *turnstile) reached(t testing.TB) {
	eventually(t, "the command's request", func() bool { return site.waits.Load() > 0 })
}

func TestAnyReplicaServesAComputerThatAnotherHolds(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	holder, other := f.prepare(), f.prepare()
	var starting sync.WaitGroup // on a database with no schema yet
	starting.Go(holder.start)
	starting.Go(other.start)
	starting.Wait()
	require.False(t, t.Failed())
	const coworker = "/api/bots/" + remoteCoworker

	require.Equal(t, http.StatusOK, holder.use("navigate", object{"url": f.siteURL + "/order"}).Status)
	assert.Contains(t, other.use("read", object{}).Body, "Place order")
	for _, s := range []*server{holder, other} {
		assert.Contains(t, s.must("GET", "/api/admin/computers", nil).Body, `"browser":"running"`)
	}

	large := strings.Repeat("0123456789", 200_000)
	other.must("POST", coworker+"/file?path=large.txt", large)
	assert.True(t, other.must("GET", coworker+"/file?path=large.txt", nil).Body == large)
	assert.Contains(t, other.must("GET", coworker+"/files", nil).Body, "large.txt")
	assert.Equal(t, holder.api("GET", coworker+"/file?path=none", nil), other.api("GET", coworker+"/file?path=none", nil))
	assert.Equal(t, holder.api("POST", coworker+"/file?path=../out", "x"), other.api("POST", coworker+"/file?path=../out", "x"))

	// Taking the wheel ends a command.
	site, ended := newTurnstile(t), make(chan reply)
	go func() { ended <- holder.use("run_command", object{"command": "curl " + site.url + "/wait"}) }()
	site.reached(t)
	channel := "/channel/" + other.channel(remoteCoworker)
	assert.Equal(t, "human", other.must("POST", coworker+"/control", object{"holder": "human"}).text("holder"))
	assert.Contains(t, (<-ended).Body, "A person took the wheel")
	other.must("POST", channel+"/recording", nil)
	other.must("POST", channel+"/pick?name=picked.txt", "picked")
	other.must("POST", channel+"/input", object{"inputs": []object{{"type": "open", "text": site.url + "/next"}}})
	eventually(t, "the driver's page", func() bool { return site.next.Load() > 0 })
	other.awaitEvent(channel+"/live?screen=on", "frame")
	other.must("POST", coworker+"/control", object{"holder": "bot"})
	assert.Contains(t, other.must("GET", channel+"/recording", nil).Body, site.url+"/next")

	// A secret goes from the replica that is given it to the field.
	field := regexp.MustCompile(`\[(e\d+) \w+ "Name"`).FindStringSubmatch(other.use("navigate", object{"url": f.siteURL + "/order"}).text("text"))
	require.NotNil(t, field)
	card := holder.use("request_secret", object{"label": "The name", "ref": field[1]}).text("approvalId")
	assert.Contains(t, other.must("POST", "/api/approvals/"+card, object{"decision": "approved", "secret": "a secret name"}).Body, "entered the value")

	// An approval that is asked on one replica and answered twice on another runs once.
	other.rules(`"ask": ["command.contains('once')"]`)
	asked := holder.use("run_command", object{"command": "echo ran >>once"})
	require.Equal(t, http.StatusAccepted, asked.Status, asked.Body)
	assert.ElementsMatch(t, []int{http.StatusOK, http.StatusConflict}, atOnce(2, func(int) reply {
		return other.api("POST", "/api/approvals/"+asked.text("approvalId"), object{"decision": "approved"})
	}))
	assert.Equal(t, "ran\n", other.must("GET", coworker+"/file?path=once", nil).Body)

	// Neither a computer nor a client without the key gets through to a replica.
	address := f.value("SELECT min(address) FROM replicas")
	for _, own := range []string{address, f.value("SELECT max(address) FROM replicas"), strings.TrimPrefix(other.url, "http://")} {
		assert.Contains(t, other.use("navigate", object{"url": "http://" + own}).Body, "OpenBot itself")
	}
	stranger := &http.Client{Transport: &http.Transport{ForceAttemptHTTP2: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	_, err := stranger.Get("https://" + address + "/used")
	assert.Error(t, err)

	other.must("POST", "/api/admin/computers/"+remoteCoworker+"/stop?person="+db.LocalAdmin, nil)
	assert.NotContains(t, holder.must("GET", "/api/admin/computers", nil).Body, `"running"`)
}

// atOnce makes n requests together, and returns their statuses.
func atOnce(n int, request func(i int) reply) []int {
	statuses := make([]int, n)
	var requests sync.WaitGroup
	for i := range n {
		requests.Go(func() { statuses[i] = request(i).Status })
	}
	requests.Wait()
	return statuses
}

// awaitEvent reads an event stream until an event of that name comes.
func (s *server) awaitEvent(path, name string) {
	request, err := http.NewRequestWithContext(s.t.Context(), "GET", s.url+path, nil)
	require.NoError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := (&http.Client{Timeout: patience}).Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	for lines, line := bufio.NewReader(response.Body), ""; line != "event: "+name+"\n"; {
		line, err = lines.ReadString('\n')
		require.NoError(s.t, err)
	}
}

// inMidCommand returns two replicas, of which the first works on a turn and holds its computer. The turn has written a note, and its command waits at the site.
func inMidCommand(t testing.TB) (f fleet, first, second *server, site *turnstile, channel, turn string) {
	f, site = newFleet(t), newTurnstile(t)
	first = f.add()
	assert.Empty(t, f.value("SELECT address FROM replicas"), "one server opens no further port")
	channel = first.channel(remoteCoworker)
	turn = first.say(channel, fmt.Sprintf("write kept to note\nrun curl -s %[1]s/wait; curl -s %[1]s/next\nshow note", site.url))
	site.reached(t)
	return f, first, f.add(), site, channel, turn
}

func TestATurnGoesOnWhenItsReplicaDies(t *testing.T) {
	t.Parallel()
	_, first, second, site, channel, turn := inMidCommand(t)
	forwarded, ended := newTurnstile(t), make(chan reply, 1)
	go func() { ended <- second.use("run_command", object{"command": "curl " + forwarded.url + "/wait"}) }()
	forwarded.reached(t)
	first.signal(syscall.SIGKILL)
	assert.Equal(t, true, (<-ended).Fields["outcomeUnknown"])
	second.await(turn, "succeeded")
	assert.Contains(t, second.messages(channel), "outcomeUnknown")
	assert.Equal(t, "kept", second.use("read_file", object{"path": "note"}).text("text"))
	assert.EqualValues(t, 2, site.waits.Load()+forwarded.waits.Load())
}

func TestATurnGoesOnWhenAnotherReplicaDiesWithItsComputer(t *testing.T) {
	t.Parallel()
	f, site := newFleet(t), newTurnstile(t)
	runner, holder := f.add(), f.add()
	holder.use("list_files", object{})
	channel := runner.channel(remoteCoworker)
	turn := runner.say(channel, "run curl "+site.url+"/wait")
	site.reached(t)
	holder.signal(syscall.SIGKILL)
	runner.await(turn, "succeeded")
	assert.Contains(t, runner.messages(channel), "outcomeUnknown")
	assert.EqualValues(t, 1, site.waits.Load())
}

func TestAFrozenReplicaIsFencedOutAndJoinsAgain(t *testing.T) {
	t.Parallel()
	f, first, second, site, channel, turn := inMidCommand(t)
	require.NoError(t, first.cmd.Process.Signal(syscall.SIGSTOP))
	t.Cleanup(func() { _ = first.cmd.Process.Signal(syscall.SIGCONT) })
	second.await(turn, "succeeded")
	said := second.messages(channel)
	assert.Contains(t, said, "outcomeUnknown")

	site.open()
	require.NoError(t, first.cmd.Process.Signal(syscall.SIGCONT))
	eventually(t, "its return", func() bool { return f.value("SELECT count(*) FROM replicas") == "2" })
	assert.Equal(t, "kept", first.use("read_file", object{"path": "note"}).text("text"))
	first.signal(syscall.SIGTERM)
	assert.EqualValues(t, 1, site.waits.Load())
	assert.Zero(t, site.next.Load(), "the command that it had begun reaches nothing more")
	assert.Equal(t, said, second.messages(channel))
}

func TestAStoppingReplicaFinishesItsCallAndHandsOver(t *testing.T) {
	t.Parallel()
	_, first, second, site, channel, turn := inMidCommand(t)
	viewer := first.stream("/channel/" + channel + "/live")
	require.NoError(t, first.cmd.Process.Signal(syscall.SIGTERM))
	viewer()
	assert.Equal(t, http.StatusServiceUnavailable, first.api("GET", "/readyz", nil).Status)
	site.open()
	<-first.ended
	assert.Zero(t, first.cmd.ProcessState.ExitCode())
	second.await(turn, "succeeded")
	assert.Regexp(t, "(?s)let through.*holds:.*kept", second.messages(channel))
	assert.EqualValues(t, 1, site.waits.Load())
	assert.EqualValues(t, 1, site.next.Load())
}

func TestAReplicaWithoutTheComputersFilesNeverStartsAnEmptyOne(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	keeper := f.add()
	keeper.use("write_file", object{"path": "note", "contents": "kept"})
	f.value("UPDATE replica_site SET data_dir = '/on/another/machine' RETURNING id")
	afar := f.add()
	afar.must("POST", "/api/bots/knowledge/file?path=new", "A computer that nobody holds yet")
	assert.Equal(t, "kept", afar.use("read_file", object{"path": "note"}).text("text"))
	for _, refused := range [][]string{{"backup", "-"}, {"adopt", "--yes"}} {
		output, err := afar.command(refused...).CombinedOutput()
		assert.Error(t, err)
		assert.Contains(t, string(output), "computers' files")
	}

	keeper.signal(syscall.SIGTERM)
	assert.Contains(t, afar.use("read_file", object{"path": "note"}).Body, "/on/another/machine")

	afar.run("adopt", "--yes")
	afar.signal(syscall.SIGTERM)
	afar.start()
	assert.Equal(t, http.StatusOK, afar.use("list_files", object{}).Status)
}

// BenchmarkReplicaCall times one call through the API, on the replica that holds the computer and on another.
func BenchmarkReplicaCall(b *testing.B) {
	f := newFleet(b)
	holder, other := f.add(), f.add()
	holder.use("write_file", object{"path": "note", "contents": "kept"})
	for name, s := range map[string]*server{"holder": holder, "other": other} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.Equal(b, http.StatusOK, s.use("read_file", object{"path": "note"}).Status)
			}
		})
	}
}

// BenchmarkReplicaTakeover times a turn from the signal to its replica, in the middle of a command, until it has ended on another.
func BenchmarkReplicaTakeover(b *testing.B) {
	for name, signal := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "frozen": syscall.SIGSTOP} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				_, first, second, _, _, turn := inMidCommand(b)
				b.StartTimer()
				require.NoError(b, first.cmd.Process.Signal(signal))
				second.await(turn, "succeeded")
				_ = first.cmd.Process.Kill()
			}
		})
	}
}
