package channels_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/audit/audittest"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/tenant"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const me = db.LocalAdmin

// fixture is a channel with a turn under way, and a person "other" who is not in it.
type fixture struct {
	*channels.Service
	t     *testing.T
	store *db.Store
	turn  db.Turn
}

func setUp(t *testing.T) fixture {
	ctx, store := t.Context(), dbtest.New(t)
	coworkers := roster.New(store, nil)
	require.NoError(t, coworkers.Sync(ctx, "test", &tenant.Package{
		Coworkers: []tenant.Coworker{{ID: "a", Name: "Ann"}, {ID: "b", Name: strings.Repeat("é", 200)}},
		Channels: []tenant.Channel{
			{ID: "general", Name: "General", PermittedCoworkers: []string{"b", "a"}}, {ID: "empty"},
		},
	}, tenant.Coworker{ID: "demo"}))
	_, err := store.Pool.Exec(ctx,
		`INSERT INTO people (id, email, name, role) VALUES ('other', 'other@example.com', '', 'admin')`)
	require.NoError(t, err)
	s := channels.New(store, coworkers)
	channel, err := s.Create(ctx, me, []string{"demo"})
	require.NoError(t, err)
	thread, err := s.Thread(ctx, me, channel)
	require.NoError(t, err)
	turn, err := store.TurnCreate(ctx, db.TurnCreateParams{
		ID: "run", ChannelID: channel.ID, ThreadID: thread.ID, PersonID: me, CoworkerID: "demo",
	})
	require.NoError(t, err)
	return fixture{s, t, store, turn}
}

func (f fixture) reply(id, status, text string) db.Item {
	return db.Item{
		ID: id, ChannelID: f.turn.ChannelID, TurnID: f.turn.ID, Kind: channels.Reply, Status: status, Text: text,
	}
}

func (f fixture) put(items ...db.Item) {
	assert.NoError(f.t, f.Change(f.t.Context(), f.turn.ChannelID, func(q *db.Queries) error {
		for _, item := range items {
			assert.NoError(f.t, channels.PutItem(f.t.Context(), q, item))
		}
		return nil
	}))
}

func TestCreateAndList(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	channel, err := f.Create(ctx, me, []string{"a", "b", "a"})
	require.NoError(t, err)
	assert.Len(t, channel.Coworkers, 2)
	assert.Equal(t, "Ann, "+strings.Repeat("é", 114)+"…", channel.Name)
	_, err = f.Create(ctx, me, nil)
	assert.Equal(t, fault.Invalid, fault.CodeOf(err))
	_, err = f.Create(ctx, me, []string{"a", "missing"})
	assert.Equal(t, fault.NotFound, fault.CodeOf(err))

	f.put(f.reply("1", channels.Done, "Hello"))
	listed, err := f.List(ctx, me)
	require.NoError(t, err)
	require.Len(t, listed, 2)
	assert.Equal(t, []string{f.turn.ChannelID, "queued", "a", ""}, []string{
		listed[0].ID, listed[0].Status, listed[1].CoworkerID, listed[1].Status,
	})
}

func TestPackagedAndDirectChannelsAreEachPersonsOwn(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	packaged, err := f.Packaged(ctx, db.LocalAdmin)
	require.NoError(t, err)
	require.Len(t, packaged, 1)
	for _, open := range []func(string) (channels.Channel, error){
		func(person string) (channels.Channel, error) { return f.OpenPackaged(ctx, person, "general") },
		func(person string) (channels.Channel, error) { return f.Direct(ctx, person, "b") },
	} {
		var ids, standing []string
		for _, person := range []string{me, me, "other"} {
			opened, err := open(person)
			require.NoError(t, err)
			channel, err := f.Get(ctx, person, opened.ID)
			require.NoError(t, err)
			assert.Equal(t, "b", channel.Coworkers[0].ID)
			thread, err := f.APIThread(ctx, person, channel.Coworkers[0])
			require.NoError(t, err)
			ids = append(ids, channel.ID)
			standing = append(standing, thread.ID)
		}
		assert.True(t, ids[0] == ids[1] && ids[1] != ids[2])
		assert.True(t, standing[0] == standing[1] && standing[1] != standing[2])
	}
}

func TestAChannelIsItsMembersAlone(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	f.put(f.reply("1", channels.Done, ""))
	require.NoError(t, f.store.ItemImagePut(ctx, db.ItemImagePutParams{ItemID: "1", Data: []byte{1}}))
	refused := func(_ any, err error) { assert.Equal(t, fault.NotFound, fault.CodeOf(err)) }
	for _, id := range []string{f.turn.ChannelID, "\x00"} {
		refused(f.Get(ctx, "other", id))
		messages, _, failure := f.Messages(ctx, "other", id, channels.MessagePage{})
		refused(messages, failure)
		refused(f.Page(ctx, "other", id, 0))
		refused(f.Activity(ctx, "other", id, 0))
		for update, err := range f.Follow(ctx, "other", id, 0) {
			refused(update, err)
		}
	}
	refused(f.Image(ctx, "other", "1"))
	listed, err := f.List(ctx, "other")
	require.NoError(t, err)
	assert.Empty(t, listed)
}

func TestTheDemosChannelStaysReadable(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	require.NoError(t, roster.New(f.store, audittest.New(t, f.store)).Sync(ctx, "test", &tenant.Package{}))
	channel, err := f.Get(ctx, me, f.turn.ChannelID)
	require.NoError(t, err)
	assert.NotNil(t, channel.Coworkers[0].DeletedAt)
}

func TestPagesListItemsOfOneInstantOnceEach(t *testing.T) {
	f := setUp(t)
	var items []db.Item
	for i := range 120 {
		item := f.reply(fmt.Sprint(i), channels.Done, "")
		if i%2 == 0 {
			item.Kind = channels.Call
			item.Tool = "computer_run_command"
			item.Result = "{}"
		}
		items = append(items, item)
	}
	f.put(items...)

	var all, activity []db.Item
	for page := (channels.Page{}); page.Items == nil || page.Before != 0; all = append(page.Items, all...) {
		var err error
		page, err = f.Page(t.Context(), me, f.turn.ChannelID, page.Before)
		require.NoError(t, err)
	}
	for page := (channels.Page{}); page.Items == nil || page.Before != 0; activity = append(activity, page.Items...) {
		var err error
		page, err = f.Activity(t.Context(), me, f.turn.ChannelID, page.Before)
		require.NoError(t, err)
	}
	require.Len(t, all, 120)
	require.Len(t, activity, 60)
	for i, item := range all {
		assert.Equal(t, fmt.Sprint(i), item.ID)
		if channels.IsActivity(item) {
			assert.Equal(t, item, activity[59-i/2])
		}
	}
}

func TestAThreadIsToldWhenItHearsOnlyPartOfAMessage(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	f.put(f.reply("short", channels.Done, "Hello"), f.reply("long", channels.Done, strings.Repeat("é", 20_001)))
	other := db.Turn{ChannelID: f.turn.ChannelID, ThreadID: "other"}
	_, err := f.store.ThreadCreate(ctx, db.ThreadCreateParams{
		ID: other.ThreadID, PersonID: me, CoworkerID: "a", ChannelID: other.ChannelID,
	})
	require.NoError(t, err)
	require.NoError(t, channels.CatchUp(ctx, f.store.Queries, other))
	history, err := f.StoredMessages(ctx, other.ThreadID, 0)
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(history[0].Content, `"truncated":true`))
}
