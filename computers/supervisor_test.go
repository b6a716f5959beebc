package computers_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/computertest"
	"openbot/computers/link"
)

// touch uses a computer's shell for a moment.
func touch(t *testing.T, s *computers.Supervisor, key computers.Key) *link.Conn {
	t.Helper()
	conn, release, err := s.Use(t.Context(), key, computers.Shell)
	require.NoError(t, err)
	release()
	release() // a second call must not count
	return conn
}

// inBubble runs a test on a fake clock. yamux keeps its timers in a global sync.Pool, and a timer must not pass into
// or out of a bubble, so two collections empty that pool on each side.
func inBubble(t *testing.T, test func(*testing.T)) {
	emptyPools := func() {
		runtime.GC()
		runtime.GC()
	}
	emptyPools()
	defer emptyPools()
	synctest.Test(t, test)
}

// pass moves the fake clock on.
func pass(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

func TestConcurrentUsersShareOneStart(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s, driver := supervise(t, computers.Config{})
		impatient, giveUp := context.WithCancel(t.Context())
		proceed := make(chan struct{})
		driver.starting = func(computers.Spec) error {
			giveUp()
			<-proceed
			return nil
		}
		_, _, err := s.Use(impatient, a, computers.Shell)
		require.ErrorIs(t, err, context.Canceled)

		var users sync.WaitGroup
		for range 10 {
			users.Go(func() { touch(t, s, a) })
		}
		synctest.Wait()
		_, running := s.Peek(a, computers.Shell)
		assert.False(t, running)
		close(proceed)
		users.Wait()
		assert.Equal(t, []string{"start a"}, driver.events)
	})
}

func TestAFailedStartIsReportedAndTriedAgain(t *testing.T) {
	s, driver := supervise(t, computers.Config{MaxRunning: 1})
	driver.starting = func(computers.Spec) error { return errors.New("install bubblewrap") }
	_, _, err := s.Use(t.Context(), a, computers.Shell)
	require.EqualError(t, err, "the computer's shell did not start: install bubblewrap")
	driver.starting = nil
	touch(t, s, a)
}

func TestOnlyAnUnusedCompartmentStopsAsIdle(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s, _ := supervise(t, computers.Config{Idle: time.Hour})
		conn, release, err := s.Use(t.Context(), a, computers.Shell)
		require.NoError(t, err)
		touch(t, s, a)
		pass(3 * time.Hour)
		release()
		pass(59 * time.Minute)
		_, running := s.Peek(a, computers.Shell)
		require.True(t, running)
		assert.Empty(t, s.Cause(conn))
		pass(2 * time.Minute)
		assert.Equal(t, "it was stopped after lying idle", s.Cause(conn))
	})
}

func TestTouchPutsOffAnIdleStopAndStartsNothing(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s, _ := supervise(t, computers.Config{Idle: time.Hour})
		touch(t, s, a)
		pass(59 * time.Minute)
		s.Touch(a, computers.Shell)
		pass(59 * time.Minute)
		_, running := s.Peek(a, computers.Shell)
		require.True(t, running)
		pass(2 * time.Minute)
		s.Touch(a, computers.Shell)
		_, running = s.Peek(a, computers.Shell)
		assert.False(t, running)
	})
}

func TestAnEarlyStartTakesNoPlaceAndEndsSoonIfUnused(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s, driver := supervise(t, computers.Config{MaxRunning: 2, Idle: time.Hour})
		for _, key := range []computers.Key{a, a, b, c} {
			s.StartEarly(key, computers.Shell)
			synctest.Wait()
		}
		touch(t, s, a)
		assert.Equal(t, []string{"start a", "start b"}, driver.events)
		pass(3 * time.Minute)
		assert.Equal(t, []string{"start a", "start b", "close b"}, driver.events)
	})
}

func TestEvictionTakesTheLeastRecentlyUsedAndNeverOneInUse(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s, driver := supervise(t, computers.Config{MaxRunning: 2})
		touch(t, s, a)
		evicted := touch(t, s, b)
		pass(time.Second)
		touch(t, s, a)
		computertest.Use(t, s, c, computers.Shell)
		assert.Equal(t, []string{"start a", "start b", "close b", "start c"}, driver.events)
		assert.Contains(t, s.Cause(evicted), "make room")

		computertest.Use(t, s, a, computers.Browser) // a second part is not a further computer
		_, _, err := s.Use(t.Context(), b, computers.Shell)
		require.ErrorIs(t, err, computers.ErrBusy)
		assert.ErrorContains(t, err, "2 may run at once")
	})
}

func TestACrashIsExplainedAndTheNextUseStartsAfresh(t *testing.T) {
	s, driver := supervise(t, computers.Config{})
	changes, cancel := s.Changes(a)
	defer cancel()
	inside := driver.enter(t, s, a, computers.Shell)
	<-changes
	conn := touch(t, s, a)

	const work link.Method[int, int] = "work"
	work.Handle(inside, func(context.Context, int) (int, error) { return 0, inside.Close() })
	go inside.Serve(t.Context())
	_, err := work.Call(t.Context(), conn, 1)
	require.ErrorIs(t, err, link.ErrBroken)
	assert.Equal(t, "it ran out of memory", s.Cause(conn))
	<-changes
	assert.NotEqual(t, conn.ID, touch(t, s, a).ID)
}

func TestStopAndResetEndAComputerInUse(t *testing.T) {
	s, driver := supervise(t, computers.Config{})
	conn := computertest.Use(t, s, a, computers.Browser)
	require.NoError(t, s.Stop(t.Context(), a))
	assert.Equal(t, "it was stopped", s.Cause(conn))

	conn = computertest.Use(t, s, a, computers.Browser)
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	_ = s.Erase(gone, a, computers.Browser)
	touch(t, s, a)
	assert.Equal(t, "it was reset", s.Cause(conn))
	assert.Equal(t, []string{"start a", "close a", "start a", "close a", "wipe browser of a", "start a"}, driver.events)

	s.Close()
	assert.Equal(t, "close a", driver.events[6])
	_, _, err := s.Use(t.Context(), a, computers.Shell)
	assert.ErrorIs(t, err, computers.ErrClosed)
}

func TestList(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s, _ := supervise(t, computers.Config{})
		began := time.Now()
		computertest.Use(t, s, a, computers.Browser)
		touch(t, s, a)
		pass(time.Second)
		touch(t, s, b)
		list, err := s.List(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []computers.Status{
			{Key: b, Browser: computers.Stopped, Shell: computers.Running, Memory: 100, LastUse: time.Now(), Isolation: "none"},
			{Key: a, Browser: computers.Running, Shell: computers.Running, InUse: true, Memory: 200, Disk: 3, LastUse: began, Isolation: "none"},
			{Key: c, Browser: computers.Stopped, Shell: computers.Stopped, Isolation: "none"},
		}, list)
	})
}

func TestAFolderAtRestIsMeasuredOnce(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s, driver := supervise(t, computers.Config{})
		var walks int64
		driver.stored = []computers.Stored{{Key: a, Part: computers.Shell, Measure: func(context.Context) int64 {
			walks++
			return walks
		}}}
		sizes := func() []int64 {
			pass(time.Second)
			list, err := s.List(t.Context())
			require.NoError(t, err)
			total, err := s.Disk(t.Context())
			require.NoError(t, err)
			return []int64{list[0].Disk, total}
		}
		assert.Equal(t, []int64{1, 1}, sizes())

		touch(t, s, a)
		require.NoError(t, s.Stop(t.Context(), a))
		assert.Equal(t, []int64{2, 2}, sizes(), "it has been used")
		pass(time.Hour)
		assert.Equal(t, []int64{3, 3}, sizes(), "somebody may have changed it by hand")
		touch(t, s, a)
		assert.Equal(t, []int64{4, 5}, sizes(), "it is running")
	})
}
