package channels

import (
	"slices"
	"strings"
	"sync"
	"time"

	"openbot/db"
)

// A room waits between two wake-ups for delayPerViewer times the number of viewers of streaming text in this
// process. A few viewers therefore get each token at once, and thousands get several in one write.
const (
	delayPerViewer = 60 * time.Microsecond
	maxDelay       = 150 * time.Millisecond
)

// answer identifies one attempt at one of an agent's answers. A draft is valid only during that attempt.
type answer struct {
	Turn        string
	Lease, Step int64
}

func answerOf(turn db.Turn) answer { return answer{turn.ID, turn.Lease, turn.Steps} }

// draft is a streaming item, ahead of its stored copy.
type draft struct {
	db.Item
	answer answer
	// relayed is how many bytes of the text were sent to other replicas.
	// received collects the text when another replica runs the turn.
	relayed  int
	received *strings.Builder
}

// Draft shows viewers an item of the turn's present answer, whose text has grown. It stores nothing, and never blocks.
func (s *Service) Draft(turn db.Turn, item db.Item) {
	s.live.with(item.ChannelID, func(r *room) {
		r.draft(item.ID, answerOf(turn)).Item = item
		s.live.wakeSoon(r)
		s.live.scheduleRelay(r)
	})
}

// DropDrafts forgets the drafts of the turn's present answer.
func (s *Service) DropDrafts(turn db.Turn) {
	s.live.with(turn.ChannelID, func(r *room) { r.drop(answerOf(turn)) })
}

// live holds a room for each channel that has drafts or viewers in this process.
type live struct {
	bus *db.Bus

	mu    sync.Mutex
	rooms map[string]*room
	// streaming counts the rooms that have drafts, and audience their viewers.
	streaming, audience int
	relay
}

// room is one channel's drafts and viewers in this process.
type room struct {
	id     string
	drafts []draft
	// shown is what the viewers were last woken for. It is replaced, and never changed.
	shown   []draft
	viewers map[chan struct{}]bool
	woken   time.Time
	due     bool

	// version rises whenever the database may have more for the viewers: on a signal from stored,
	// when a viewer joins, and with each new draft.
	version     int64
	stored      <-chan struct{}
	unsubscribe func()
	snapshotCache
}

func (l *live) with(channel string, f func(*room)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := l.rooms[channel]
	if r == nil {
		r = &room{id: channel, viewers: map[chan struct{}]bool{}}
		l.rooms[channel] = r
	}
	l.count(r, -1)
	f(r)
	l.count(r, 1)
	if len(r.drafts) == 0 && len(r.viewers) == 0 {
		delete(l.rooms, channel)
	}
}

func (l *live) count(r *room, sign int) {
	if len(r.drafts) > 0 {
		l.streaming += sign
		l.audience += sign * len(r.viewers)
	}
}

// draft finds an item's draft, or adds an empty one.
func (r *room) draft(id string, of answer) *draft {
	i := slices.IndexFunc(r.drafts, func(d draft) bool { return d.ID == id && d.answer == of })
	if i < 0 {
		i = len(r.drafts)
		r.drafts = append(r.drafts, draft{Item: db.Item{ID: id}, answer: of})
		r.version++
	}
	return &r.drafts[i]
}

func (r *room) drop(of answer) {
	r.drafts = slices.DeleteFunc(r.drafts, func(d draft) bool { return d.answer == of })
	r.shown = slices.Clone(r.drafts)
}

// wakeSoon wakes a room's viewers, now or after its delay.
func (l *live) wakeSoon(r *room) {
	if r.due {
		return
	}
	delay := min(time.Duration(l.audience)*delayPerViewer, maxDelay) - time.Since(r.woken)
	if delay <= 0 {
		r.wake()
		return
	}
	r.due = true
	time.AfterFunc(delay, func() {
		l.with(r.id, func(r *room) {
			r.due = false
			r.wake()
		})
	})
}

func (r *room) wake() {
	r.shown = slices.Clone(r.drafts)
	r.woken = time.Now()
	for viewer := range r.viewers {
		signal(viewer)
	}
}

func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// join returns a channel's room, and a viewer's signal that its drafts or its version have changed.
func (l *live) join(channel string) (joined *room, changed chan struct{}, stored <-chan struct{}) {
	changed = make(chan struct{}, 1)
	l.with(channel, func(r *room) {
		r.viewers[changed] = true
		if len(r.viewers) == 1 {
			r.stored, r.unsubscribe = l.bus.Subscribe(db.ChannelTopic(channel))
			l.ask(channel)
		}
		r.version++
		joined = r
		stored = r.stored
	})
	return joined, changed, stored
}

func (l *live) leave(channel string, viewer chan struct{}) {
	l.with(channel, func(r *room) {
		delete(r.viewers, viewer)
		if len(r.viewers) == 0 {
			r.unsubscribe()
			r.drafts = slices.DeleteFunc(r.drafts, func(d draft) bool { return d.received != nil })
		}
	})
}

// outdate makes the viewers read the database again.
func (r *room) outdate() {
	r.version++
	r.wake()
}

func (l *live) drafts(channel string) (drafts []draft, version int64) {
	l.with(channel, func(r *room) {
		select {
		case <-r.stored:
			r.outdate()
		default:
		}
		drafts = r.shown
		version = r.version
	})
	return drafts, version
}
