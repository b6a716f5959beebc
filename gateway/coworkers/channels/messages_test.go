package channels_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
)

func TestPagesOfMessagesAddUpToTheWholeWhileMoreArrive(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	channel := f.turn.ChannelID
	_, err := f.store.ThreadCreate(ctx, db.ThreadCreateParams{ID: "theirs", PersonID: "other", CoworkerID: "demo", ChannelID: channel})
	require.NoError(t, err)
	_, err = f.store.TurnCreate(ctx, db.TurnCreateParams{ID: "their-run", ChannelID: channel, ThreadID: "theirs", PersonID: "other", CoworkerID: "demo"})
	require.NoError(t, err)
	written := 0
	write := func(who rune) string {
		written++
		id := fmt.Sprint("m", written)
		if who == 'o' {
			f.put(db.Item{ID: id, TurnID: "their-run", Kind: channels.User, Status: channels.Done, Text: id})
		} else {
			require.NoError(t, channels.AppendHistory(ctx, f.store.Queries, f.turn.ThreadID, agui.Message{ID: id, Role: agui.RoleUser, Content: id}))
		}
		return id
	}
	var want []string
	for _, who := range "ooomomommmmmmooooommo" {
		want = append(want, write(who))
	}
	for _, limit := range []int{0, 1, 2, 3, 7, 100} {
		var got, arrived []string
		for page := (channels.MessagePage{Limit: limit}); ; {
			messages, older, err := f.Messages(ctx, me, channel, page)
			require.NoError(t, err)
			for _, m := range slices.Backward(messages) {
				got = slices.Insert(got, 0, m.ID)
			}
			if older == "" {
				break
			}
			assert.Len(t, messages, limit)
			if page.Cursor == "" {
				arrived = []string{write('m'), write('o')}
			}
			page.Cursor = older
		}
		assert.Equal(t, want, got, "with a limit of %d", limit)
		want = append(want, arrived...)
	}
	_, _, err = f.Messages(ctx, me, channel, channels.MessagePage{Cursor: "next"})
	assert.Equal(t, fault.Invalid, fault.CodeOf(err))
}
