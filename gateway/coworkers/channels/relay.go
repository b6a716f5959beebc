package channels

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"openbot/db"
	"openbot/gateway/base/wait"
)

const (
	draftsTopic = "drafts"
	// reconnectTopic is never published, so its subscriber wakes only when notifications may have been lost.
	reconnectTopic = "drafts:deaf"

	// A replica repeats which channels it watches, and the others forget those that it stops naming.
	repeatEvery = 20 * time.Second
	watchedFor  = 3 * repeatEvery

	// The relay waits between two messages for delayPerRoom times the number of streaming channels.
	delayPerRoom  = 100 * time.Microsecond
	maxRelayDelay = 30 * time.Millisecond
)

// relayMessage is what one replica tells the others.
type relayMessage struct {
	// Fresh says that the sender knows nothing of what the others watch.
	Fresh bool `json:",omitempty"`
	// Watch names channels that have viewers at the sender. Of those in Ask, it wants the drafts from their start.
	Watch  []string `json:",omitempty"`
	Ask    []string `json:",omitempty"`
	Pieces []piece  `json:",omitempty"`
}

// piece is the text of a draft from the byte offset From. The first piece also carries the item.
type piece struct {
	answer
	Channel, Item string
	From          int
	Text          string
	First         *db.Item `json:",omitempty"`
}

// relay is the part of live that passes drafts between replicas.
type relay struct {
	// watched says until when another replica has viewers of a channel.
	watched map[string]time.Time
	// asked are the channels whose drafts this replica must request, and owed those with text that it must send.
	asked, owed map[string]bool
	pending     chan struct{}
}

func newRelay() relay {
	return relay{
		watched: map[string]time.Time{}, asked: map[string]bool{},
		owed: map[string]bool{}, pending: make(chan struct{}, 1),
	}
}

// Run passes streaming text to and from other replicas until ctx ends. Only that of channels which they watch is sent.
func (s *Service) Run(ctx context.Context) error {
	defer s.store.Hear(draftsTopic, s.live.hear)()
	reconnected, unsubscribe := s.store.Subscribe(reconnectTopic)
	defer unsubscribe()
	repeat := time.Tick(repeatEvery)
	n := relayMessage{Fresh: true}
	for ctx.Err() == nil {
		delay := s.live.fill(&n)
		err := s.tell(ctx, n)
		if err != nil && ctx.Err() == nil {
			slog.Warn("could not pass streaming text to other replicas", "error", err)
			delay = time.Second
		}
		if delay >= time.Millisecond { // a timer is no finer
			wait.Sleep(ctx, delay)
		}
		n = relayMessage{Fresh: err != nil}
		if n.Fresh {
			continue
		}
		select {
		case <-ctx.Done():
		case <-s.live.pending:
		case <-reconnected:
			n.Fresh = true
		case <-repeat:
			n.Watch = s.live.repeat()
		}
	}
	return nil
}

func (s *Service) tell(ctx context.Context, n relayMessage) error {
	if !n.Fresh && len(n.Watch)+len(n.Ask)+len(n.Pieces) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	text, err := json.Marshal(n)
	if err != nil {
		return err
	}
	return s.store.Tell(ctx, draftsTopic, string(text))
}

func (l *live) ask(channel string) {
	l.asked[channel] = true
	signal(l.pending)
}

func (l *live) scheduleRelay(r *room) {
	if _, watched := l.watched[r.id]; watched {
		l.owed[r.id] = true
		signal(l.pending)
	}
}

func (l *live) viewed() (channels []string) {
	for id, r := range l.rooms {
		if len(r.viewers) > 0 {
			channels = append(channels, id)
		}
	}
	return channels
}

// repeat drops expired watches, and returns the channels that have viewers here.
func (l *live) repeat() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.watched, func(_ string, until time.Time) bool { return time.Now().After(until) })
	return l.viewed()
}

// fill moves everything unsent into a message, and returns how long to wait after sending it.
func (l *live) fill(n *relayMessage) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	n.Ask = slices.Collect(maps.Keys(l.asked))
	if n.Fresh {
		n.Ask = l.viewed()
	}
	for id := range l.owed {
		if r := l.rooms[id]; r != nil {
			n.Pieces = append(n.Pieces, r.unsentPieces()...)
		}
	}
	clear(l.asked)
	clear(l.owed)
	return min(time.Duration(l.streaming)*delayPerRoom, maxRelayDelay)
}

func (r *room) unsentPieces() (pieces []piece) {
	for i, d := range r.drafts {
		if d.received != nil || d.relayed >= len(d.Text) {
			continue
		}
		p := piece{answer: d.answer, Channel: r.id, Item: d.ID, From: d.relayed, Text: d.Text[d.relayed:]}
		if d.relayed == 0 {
			p.First = new(d.Item)
			p.First.Text = ""
		}
		pieces = append(pieces, p)
		r.drafts[i].relayed = len(d.Text)
	}
	return pieces
}

func (l *live) hear(text string) {
	var n relayMessage
	if err := json.Unmarshal([]byte(text), &n); err != nil {
		slog.Warn("could not read another replica's streaming text", "error", err)
		return
	}
	for _, p := range n.Pieces {
		l.with(p.Channel, func(r *room) { l.receive(r, p) })
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if n.Fresh {
		for _, channel := range l.viewed() {
			l.ask(channel)
		}
	}
	for _, channel := range slices.Concat(n.Watch, n.Ask) {
		l.watched[channel] = time.Now().Add(watchedFor)
	}
	for _, channel := range n.Ask {
		if r := l.rooms[channel]; r != nil {
			for i := range r.drafts {
				r.drafts[i].relayed = 0
			}
			l.scheduleRelay(r)
		}
	}
}

// receive adds a piece to its draft, or asks for the whole if one before it was missed.
func (l *live) receive(r *room, p piece) {
	if len(r.viewers) == 0 {
		return
	}
	d := r.draft(p.Item, p.answer)
	if d.received == nil || p.First != nil {
		d.received = new(strings.Builder)
	}
	if p.First != nil {
		d.Item = *p.First
	} else if p.From != d.received.Len() {
		l.ask(r.id)
		return
	}
	d.received.WriteString(p.Text)
	d.Text = d.received.String()
	l.wakeSoon(r)
}
