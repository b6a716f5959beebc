package channels_test

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db/dbtest"
	"openbot/gateway/coworkers/channels"
)

// follow returns a function that waits for a viewer's next update.
func (f fixture) follow(s *channels.Service, cursor int64) func() channels.Update {
	ctx, cancel := context.WithTimeout(f.t.Context(), 2*time.Minute)
	next, stop := iter.Pull2(s.Follow(ctx, me, f.turn.ChannelID, cursor))
	f.t.Cleanup(func() { stop(); cancel() })
	return func() channels.Update {
		update, err, ok := next()
		require.NoError(f.t, err)
		require.True(f.t, ok)
		return update
	}
}

func shown(update channels.Update) (lines []string) {
	for _, item := range update.Items {
		lines = append(lines, item.Status+" "+item.Text)
	}
	return lines
}

// until returns the first update that shows a line.
func until(next func() channels.Update, line string) channels.Update {
	for {
		if update := next(); slices.Contains(shown(update), line) {
			return update
		}
	}
}

func TestStreamingTextOnlyGrowsAndEndsOnce(t *testing.T) {
	f := setUp(t)
	next := f.follow(f.Service, 0)
	assert.Equal(t, f.turn.ID, next().Turn.ID)

	f.Draft(f.turn, f.reply("1", channels.Streaming, "a"))
	assert.Equal(t, []string{"streaming a"}, shown(next()))

	// This viewer does not read for a while, which holds up nobody.
	for i := range 1000 {
		f.Draft(f.turn, f.reply("1", channels.Streaming, strings.Repeat("a", i+1)))
	}
	f.put(f.reply("1", channels.Streaming, "aa"))
	whole := "streaming " + strings.Repeat("a", 1000)
	update := until(next, whole)
	assert.Equal(t, []string{whole}, shown(f.follow(f.Service, update.Cursor)()),
		"a viewer that reconnects gets the text so far")

	f.DropDrafts(f.turn)
	f.put(f.reply("1", channels.Streaming, "aaa"), f.reply("2", channels.Done, "other"))
	assert.Equal(t, []string{"done other"}, shown(next()))
	f.put(f.reply("1", channels.Done, "final"))
	update = next()
	assert.Equal(t, []string{"done final"}, shown(update))
	assert.Empty(t, f.follow(f.Service, update.Cursor)().Items)
}

func TestAViewerThatKeepsReconnectingElsewhereGetsEachItemOnce(t *testing.T) {
	f := setUp(t)
	replica := channels.New(dbtest.Replica(t, f.store), nil)
	var writers sync.WaitGroup
	defer writers.Wait()
	for writer := range 4 {
		writers.Go(func() {
			for i := range 25 {
				f.put(f.reply(fmt.Sprint(writer, "-", i), channels.Done, "x"))
			}
		})
	}
	var cursor, position int64
	for seen := 0; seen < 100; {
		next := f.follow(replica, cursor)
		update := next()
		for len(update.Items) == 0 {
			update = next()
		}
		for _, item := range update.Items {
			require.Greater(t, item.Position, position)
			position = item.Position
		}
		cursor = update.Cursor
		seen += len(update.Items)
	}
}

func TestACursorFromTheFutureStillFollows(t *testing.T) {
	f := setUp(t)
	next := f.follow(f.Service, 1000)
	next()
	f.put(f.reply("1", channels.Done, "new"))
	assert.Equal(t, []string{"done new"}, shown(next()))
}

func TestViewersShareReadingsAndEachGetsOnlyTheirOwn(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	require.NoError(t, f.AddMember(ctx, me, f.turn.ChannelID, channels.Member{Person: "other"}))
	mine := f.follow(f.Service, 0)
	theirs, stop := iter.Pull2(f.Follow(ctx, "other", f.turn.ChannelID, 0))
	defer stop()
	_, _, _ = theirs()
	mine()

	call := f.reply("1", channels.Done, "call")
	queued := f.reply("2", channels.Queued, "queued")
	call.Kind = channels.Call
	queued.Kind = channels.User
	f.put(call, queued, f.reply("3", channels.Done, "reply"))
	assert.Equal(t, []string{"done call", "queued queued", "done reply"}, shown(mine()))
	// Only a reading that was made before this could still have the reply's text.
	_, err := f.store.Pool.Exec(ctx, `UPDATE items SET text = 'read again'`)
	require.NoError(t, err)
	update, err, _ := theirs()
	require.NoError(t, err)
	assert.Equal(t, []string{"done reply"}, shown(update))
	assert.Empty(t, update.Turn.ID)

	require.NoError(t, f.RemoveMember(ctx, me, f.turn.ChannelID, channels.Member{Person: "other"}))
	f.Draft(f.turn, f.reply("4", channels.Streaming, "not for them"))
	_, err, _ = theirs()
	assert.ErrorIs(t, err, channels.ErrMissing)
	assert.True(t, mine().OutlineChanged)
}
