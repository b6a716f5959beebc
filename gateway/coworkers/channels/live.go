package channels

import (
	"slices"
	"strings"
	"sync"
	"time"

	"openbot/db"
)

// A room rests between two wakings of its viewers for so long for each viewer in the process to whom
// something streams. A few viewers so get each token at once, and thousands get several in one write.
const (
	restPerViewer = 60 * time.Microsecond
	maxRest       = 150 * time.Millisecond
)

// answer names one try at one of an agent's answers. A draft counts only while its run is at that answer.
type answer struct {
	Turn        string
	Lease, Step int64
}

func answerOf(turn db.Turn) answer { return answer{turn.ID, turn.Lease, turn.Steps} }

// draft is a streaming item, ahead of its stored copy.
type draft struct {
	db.Item
	answer answer
	// told is how much of the text other replicas have been sent. If one of those runs the turn, heard has its pieces.
	told  int
	heard *strings.Builder
}

// Draft shows viewers an item of the run's present answer, whose text has grown. It stores nothing, and never blocks.
func (s *Service) Draft(turn db.Turn, item db.Item) {
	s.live.with(item.ChannelID, func(r *room) {
		r.draft(item.ID, answerOf(turn)).Item = item
		s.live.grown(r)
		s.live.owe(r)
	})
}

// DropDrafts forgets the drafts of the run's present answer.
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

type room struct {
	id     string
	drafts []draft
	// shown is what the viewers were last woken for. It is replaced, and never changed.
	shown   []draft
	viewers map[chan struct{}]bool
	woken   time.Time
	due     bool

	// version rises whenever the database may have more for the viewers: when one of them takes
	// a signal from stored, when one joins, and with each new draft, which follows what is stored.
	version     int64
	stored      <-chan struct{}
	unsubscribe func()
	reader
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
		i, r.drafts = len(r.drafts), append(r.drafts, draft{Item: db.Item{ID: id}, answer: of})
		r.version++
	}
	return &r.drafts[i]
}

func (r *room) drop(of answer) {
	r.drafts = slices.DeleteFunc(r.drafts, func(d draft) bool { return d.answer == of })
	r.shown = slices.Clone(r.drafts)
}

// grown wakes a room's viewers, now or after its rest.
func (l *live) grown(r *room) {
	if r.due {
		return
	}
	rest := min(time.Duration(l.audience)*restPerViewer, maxRest) - time.Since(r.woken)
	if r.due = rest > 0; r.due {
		time.AfterFunc(rest, func() {
			l.with(r.id, func(r *room) {
				r.due = false
				r.wake()
			})
		})
	} else {
		r.wake()
	}
}

func (r *room) wake() {
	r.shown, r.woken = slices.Clone(r.drafts), time.Now()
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
		if r.viewers[changed] = true; len(r.viewers) == 1 {
			r.stored, r.unsubscribe = l.bus.Subscribe(topic(channel))
			l.ask(channel)
		}
		r.version++
		joined, stored = r, r.stored
	})
	return joined, changed, stored
}

func (l *live) leave(channel string, viewer chan struct{}) {
	l.with(channel, func(r *room) {
		if delete(r.viewers, viewer); len(r.viewers) == 0 {
			r.unsubscribe()
			r.drafts = slices.DeleteFunc(r.drafts, func(d draft) bool { return d.heard != nil })
		}
	})
}

// outdate follows the taking of a signal from stored.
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
		drafts, version = r.shown, r.version
	})
	return drafts, version
}
