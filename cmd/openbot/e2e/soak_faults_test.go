//go:build soak && linux

package e2e

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"openbot/computers"
	"openbot/computers/proc"
	"openbot/db"
)

// mishap is a kind of fault. strike reports whether it found something to hit. It calls done
// once the harm is done, and returns when the cause has passed.
type mishap struct {
	name   string
	strike func(s *soak, m *moment, done func()) bool
	// killsReplica is set where a process is replaced, which hides what it had leaked.
	killsReplica bool
}

// pastLeases is longer than the leases of turns and computers.
const pastLeases = 12 * time.Second

var mishaps = []mishap{
	{"replica killed and started again", endReplica(syscall.SIGKILL, 0), true},
	{"replica killed and left dead", endReplica(syscall.SIGKILL, pastLeases), true},
	{"replica told to stop", endReplica(syscall.SIGTERM, 0), true},
	{"replica frozen for longer than its leases", (*soak).freeze, false},
	{"Chromium killed", killInBrowser(func(line string) bool {
		return strings.Contains(line, "--user-data-dir") && !strings.Contains(line, "--type=")
	}), false},
	{"Chromium's renderers killed", killInBrowser(func(line string) bool { return strings.Contains(line, "--type=renderer") }), false},
	{"computer's link cut", killInBrowser(isCompartment), false},
	{"links to the database cut", cut(unix.AF_UNIX), false},
	{"links to the site, the agent, the other replica and callers cut", cut(unix.AF_INET, unix.AF_INET6), false},
	{"PostgreSQL killed", (*soak).killPostgres, false},
	{"disk filled into its reserve", fill(soakReserve / 2), false},
	{"disk filled to the last byte", fill(0), false},
	{"agent stalled", (*soak).stall, false},
}

// card is a fault, and whether it strikes while the site holds an order unanswered, or else anywhere in a turn.
type card struct {
	mishap
	midOrder bool
}

// shuffle returns rounds in which each fault comes once at either moment, or for the fewest only in mid-order.
// The last third replaces no replica, so that whatever the other faults leak is there at the end.
func (s *soak) shuffle(least int) (cards []card) {
	for len(cards) < least {
		for _, m := range mishaps {
			if cards = append(cards, card{m, true}); least > len(mishaps) {
				cards = append(cards, card{m, false})
			}
		}
	}
	s.dice.Shuffle(len(cards), func(i, j int) { cards[i], cards[j] = cards[j], cards[i] })
	for early := len(cards) * 2 / 3; ; {
		late := slices.IndexFunc(cards[early:], func(c card) bool { return c.killsReplica })
		if late < 0 {
			return cards
		}
		other := s.dice.IntN(early)
		cards[other], cards[early+late] = cards[early+late], cards[other]
	}
}

// deal strikes until the fault has hit something.
func (s *soak) deal(c card) {
	for range 20 {
		reap()
		m := s.catch(c.midOrder)
		done := sync.OnceFunc(func() { close(m.goOn) })
		if !c.midOrder {
			done()
			linger(s.Context(), upTo(s.dice, 200*time.Millisecond))
		}
		hit := c.strike(s, m, done)
		if done(); hit {
			return
		}
	}
	require.FailNow(s, "a fault never hit anything", c.name)
}

// catch waits for a turn's next request to the site or to the agent. No fault is dealt unless work goes on.
func (s *soak) catch(atSite bool) *moment {
	from := s.atAgent
	if atSite {
		from = s.atSite
	}
	select {
	case m := <-from:
		return m
	case <-time.After(patience):
		require.FailNow(s, "work has stopped")
		return nil
	}
}

// victim is the replica that runs the moment's turn, or the one that holds its browser.
func (s *soak) victim(m *moment) int {
	if holder, compartment := s.browserOf(m.coworker); s.dice.IntN(2) == 0 && compartment != 0 {
		return holder
	}
	return m.by
}

// endReplica starts it again after a while. Only where there is one does it time the other's taking over.
func endReplica(signal syscall.Signal, away time.Duration) func(*soak, *moment, func()) bool {
	return func(s *soak, m *moment, done func()) bool {
		i := s.victim(m)
		dying := s.replica(i)
		require.NoError(s, dying.cmd.Process.Signal(signal))
		if away > 0 {
			s.mu.Lock()
			for _, o := range s.orders {
				if o.asked && o.runner == i && o.orphaned.IsZero() {
					o.orphaned = time.Now()
				}
			}
			s.mu.Unlock()
		}
		done()
		s.awaitEnd(dying)
		linger(s.Context(), away)
		s.restart(i)
		return true
	}
}

func (s *soak) awaitEnd(replica *server) {
	select {
	case <-replica.ended:
		assert.NotContains(s, replica.log.String(), "panic")
	case <-time.After(patience):
		_ = replica.cmd.Process.Signal(syscall.SIGQUIT) // which puts its goroutines in its log
		require.FailNow(s, "a replica does not stop")
	}
}

func (s *soak) freeze(m *moment, done func()) bool {
	process := s.replica(s.victim(m)).cmd.Process
	require.NoError(s, process.Signal(syscall.SIGSTOP))
	done()
	linger(s.Context(), pastLeases)
	return process.Signal(syscall.SIGCONT) == nil
}

func procFile(id int, name string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", id, name))
	return strings.ReplaceAll(string(content), "\x00", " ")
}

func isCompartment(line string) bool { return strings.HasPrefix(line, "/run/openbot-computer browser") }

// browserOf finds the process at the far end of a coworker's link among the replicas' descendants, or 0.
func (s *soak) browserOf(coworker string) (replica, compartment int) {
	folder := computers.Key{Coworker: coworker, Person: db.LocalAdmin}.ID()
	for i := range s.replicas {
		for _, p := range proc.Descendants(s.replica(i).cmd.Process.Pid) {
			if isCompartment(procFile(p.ID, "cmdline")) && strings.Contains(procFile(p.ID, "mountinfo"), folder) {
				return i, p.ID
			}
		}
	}
	return 0, 0
}

// killInBrowser kills those processes of the moment's browser whose command line matches.
func killInBrowser(matches func(line string) bool) func(*soak, *moment, func()) bool {
	return func(s *soak, m *moment, _ func()) (hit bool) {
		_, compartment := s.browserOf(m.coworker)
		if compartment == 0 {
			return false
		}
		for _, p := range append(proc.Descendants(compartment), proc.Process{ID: compartment}) {
			hit = matches(procFile(p.ID, "cmdline")) && syscall.Kill(p.ID, syscall.SIGKILL) == nil || hit
		}
		return hit
	}
}

// cut shuts down a replica's connections of some address families, by way of copies of its descriptors.
func cut(families ...int) func(*soak, *moment, func()) bool {
	return func(s *soak, m *moment, _ func()) (hit bool) {
		id := s.replica(s.victim(m)).cmd.Process.Pid
		process, err := unix.PidfdOpen(id, 0)
		require.NoError(s, err)
		defer unix.Close(process)
		open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", id))
		require.NoError(s, err)
		for _, entry := range open {
			number, _ := strconv.Atoi(entry.Name())
			socket, err := unix.PidfdGetfd(process, number, 0)
			if errors.Is(err, unix.EBADF) {
				continue
			}
			require.NoError(s, err, "the soak must be allowed to trace its own children")
			family, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN)
			if _, unconnected := unix.Getpeername(socket); unconnected == nil && slices.Contains(families, family) {
				hit = unix.Shutdown(socket, unix.SHUT_RDWR) == nil || hit
			}
			_ = unix.Close(socket)
		}
		return hit
	}
}

// killPostgres kills the whole server, or one of its processes, upon which the rest end too and it recovers from its log.
func (s *soak) killPostgres(_ *moment, done func()) bool {
	id := postmaster(s.postgres)
	if !slices.ContainsFunc(proc.Descendants(os.Getpid()), func(p proc.Process) bool { return p.ID == id }) {
		return false
	}
	victims := slices.DeleteFunc(proc.Descendants(id), func(p proc.Process) bool { return !strings.Contains(procFile(p.ID, "cmdline"), "walwriter") })
	if len(victims) == 0 {
		return false
	}
	writer := victims[0].ID
	if s.dice.IntN(2) == 0 {
		victims = append(proc.Descendants(id), proc.Process{ID: id})
	}
	for _, p := range slices.Backward(victims) {
		_ = syscall.Kill(p.ID, syscall.SIGKILL)
	}
	done()
	eventually(s, "PostgreSQL's return", func() bool {
		return s.count("pg_stat_activity WHERE backend_type = 'walwriter' AND pid <> $1", writer) == 1
	})
	return true
}

// fill takes all of the soak's disk but some bytes, until a message has been refused for it and a little longer.
func fill(leave int64) func(*soak, *moment, func()) bool {
	return func(s *soak, m *moment, done func()) (hit bool) {
		filler, err := os.Create(s.filler)
		require.NoError(s, err)
		defer filler.Close()
		var size int64
		for step := int64(soakReserve / 4); step >= 4096; {
			var disk unix.Statfs_t
			require.NoError(s, unix.Fstatfs(int(filler.Fd()), &disk))
			if int64(disk.Bavail)*disk.Bsize-step >= leave && unix.Fallocate(int(filler.Fd()), 0, size, step) == nil {
				size += step
			} else {
				step /= 2
			}
		}
		hit = refusedForRoom(s.send(m.clerk, s.dice.IntN(2)))
		if done(); leave == 0 {
			// PostgreSQL needs a new file for its log only now and then, and cannot go on without it.
			s.count("pg_switch_wal()")
			s.count(anyWrite)
		}
		linger(s.Context(), time.Second+upTo(s.dice, 2*time.Second))
		require.NoError(s, filler.Truncate(0))
		s.awaitPostgres()
		return hit
	}
}

// stall has the agent fall silent in mid-answer, until the server gives up on it.
func (s *soak) stall(_ *moment, done func()) bool {
	done()
	const stalls = "audit_events WHERE event_type = 'agent.stream_stalled' AND bot_id = $1 AND created_at > $2"
	began, m := time.Now(), s.catch(false)
	defer close(m.goOn)
	select {
	case <-m.hungUp:
	case <-time.After(patience):
		require.FailNow(s, "the server waits for a stalled agent for ever")
	}
	for range 50 {
		if s.count(stalls, m.coworker, began) > 0 {
			return true
		}
		linger(s.Context(), 100*time.Millisecond)
	}
	return false // an earlier fault ended the request
}
