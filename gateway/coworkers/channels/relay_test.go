package channels_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/coworkers/channels"
)

// relay passes a service's drafts to and from other replicas until the test ends.
func (f fixture) relay(s *channels.Service) *channels.Service {
	ctx, cancel := context.WithCancel(f.t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(f.t, s.Run(ctx)) })
	f.t.Cleanup(func() { cancel(); running.Wait() })
	return s
}

func (f fixture) replica() *channels.Service {
	return f.relay(channels.New(dbtest.Replica(f.t, f.store), nil))
}

func TestAViewerElsewhereGetsTextThatWasNeverStored(t *testing.T) {
	f := setUp(t)
	f.relay(f.Service)
	text := strings.Repeat("é\"\n<", 5000)
	f.Draft(f.turn, f.reply("1", channels.Streaming, text))
	next := f.follow(f.replica(), 0)
	until(next, "streaming "+text)
	f.Draft(f.turn, f.reply("1", channels.Streaming, text+" more"))
	assert.Equal(t, []string{"streaming " + text + " more"}, shown(next()))

	_, err := f.store.Pool.Exec(t.Context(),
		`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE `+
			`datname = current_database() AND query LIKE 'LISTEN%'`)
	require.NoError(t, err)
	f.Draft(f.turn, f.reply("1", channels.Streaming, text+" more, unheard"))
	assert.Equal(t, []string{"streaming " + text + " more, unheard"}, shown(next()))
}

func TestAReplicaThatStartsLaterLearnsWhatIsWatched(t *testing.T) {
	f := setUp(t)
	next := f.follow(f.relay(f.Service), 0)
	next()
	f.replica().Draft(f.turn, f.reply("1", channels.Streaming, "a"))
	assert.Equal(t, []string{"streaming a"}, shown(next()))
}

func TestADraftCountsOnlyWhileItsAnswerIsUnderWay(t *testing.T) {
	f := setUp(t)
	next := f.follow(f.Service, 0)
	f.Draft(f.turn, f.reply("1", channels.Streaming, "the first try"))
	until(next, "streaming the first try")

	claimed, err := f.store.TurnsClaim(t.Context(), db.TurnsClaimParams{Most: 1, LeaseSeconds: 600})
	require.NoError(t, err)
	again := claimed[0]
	f.Announce(again)
	assert.Equal(t, []string{"removed "}, shown(next()), "nothing of it was stored")
	f.Draft(f.turn, f.reply("1", channels.Streaming, "the first try, from a runner that has lost it"))
	f.Draft(again, f.reply("1", channels.Streaming, "anew"))
	assert.Equal(t, []string{"streaming anew"}, shown(next()))

	require.NoError(t, f.Change(t.Context(), again.ChannelID, func(q *db.Queries) error {
		require.NoError(t, q.TurnStep(t.Context(), db.TurnStepParams{ID: again.ID, Steps: 1}))
		return channels.PutItem(t.Context(), q, f.reply("1", channels.Done, "anew and whole"))
	}))
	assert.Equal(t, []string{"done anew and whole"}, shown(next()))
	f.Draft(again, f.reply("1", channels.Streaming, "anew and"))
	f.put(f.reply("2", channels.Done, "next"))
	assert.Equal(t, []string{"done next"}, shown(next()))
}

func TestOfSomebodyElsesDraftsAViewerGetsOnlyTheReply(t *testing.T) {
	f := setUp(t)
	thought := f.reply("1", channels.Streaming, "private")
	reply := f.reply("2", channels.Streaming, "shared")
	thought.Kind = channels.Reasoning
	thought.PersonID = "other"
	reply.PersonID = "other"
	f.Draft(f.turn, thought)
	f.Draft(f.turn, reply)
	f.relay(f.Service)
	next := f.follow(f.replica(), 0)
	update := next()
	for len(update.Items) == 0 {
		update = next()
	}
	assert.Equal(t, []string{"streaming shared"}, shown(update))
}
