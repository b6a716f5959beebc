package db

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Bus wakes subscribers, in this process at once and in others through NOTIFY.
// A wake-up carries nothing and may stand for several: the subscriber reads the
// database again. Everyone is woken after a lost connection, so none is missed.
type Bus struct {
	origin  string
	pending chan struct{}
	life    context.Context
	stop    func()

	listeners sync.Map

	mu          sync.Mutex
	subscribers map[string]map[chan struct{}]bool
	unsent      map[string]bool
}

// ChannelTopic wakes the viewers of a channel.
func ChannelTopic(channel string) string { return "channel:" + channel }

func newBus(pool *pgxpool.Pool) *Bus {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	b := &Bus{
		origin:      rand.Text(),
		pending:     make(chan struct{}, 1),
		life:        ctx,
		stop:        func() { cancel(); running.Wait() },
		subscribers: map[string]map[chan struct{}]bool{},
		unsent:      map[string]bool{},
	}
	running.Go(func() { b.send(ctx, pool) })
	running.Go(func() {
		for ctx.Err() == nil {
			if err := b.listen(ctx, pool.Config().ConnConfig); ctx.Err() == nil {
				slog.Warn("lost the database's notifications; reconnecting", "error", err)
			}
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
		}
	})
	return b
}

// Subscribe returns a channel that is signalled after each Publish of any of the topics.
// Subscribe before the first read, so that no change falls between the two.
func (b *Bus) Subscribe(topics ...string) (wake <-chan struct{}, cancel func()) {
	ch := make(chan struct{}, 1)
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, topic := range topics {
		if b.subscribers[topic] == nil {
			b.subscribers[topic] = map[chan struct{}]bool{}
		}
		b.subscribers[topic][ch] = true
	}
	return ch, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, topic := range topics {
			delete(b.subscribers[topic], ch)
			if len(b.subscribers[topic]) == 0 {
				delete(b.subscribers, topic)
			}
		}
	}
}

// Publish wakes the topic's subscribers and never blocks. Call it after the commit.
func (b *Bus) Publish(topic string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.wake(topic)
	b.unsent[Text(topic, 500)] = true // one that NOTIFY refuses would hold up all the others
	signal(b.pending)
}

func (b *Bus) wake(topic string) {
	for ch := range b.subscribers[topic] {
		signal(ch)
	}
}

func signal(ch chan struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}

// send tells other processes, in batches: NOTIFY takes a database-wide lock at commit.
func (b *Bus) send(ctx context.Context, pool *pgxpool.Pool) {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-b.pending:
		}
		pause := 20 * time.Millisecond
		if !b.notify(pool) {
			pause = time.Second
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	b.notify(pool)
}

// notify keeps for the next try what it could not send: another replica would never hear of a pause otherwise.
func (b *Bus) notify(pool *pgxpool.Pool) (sent bool) {
	b.mu.Lock()
	topics := slices.Collect(maps.Keys(b.unsent))
	clear(b.unsent)
	b.mu.Unlock()
	if len(topics) == 0 {
		return true
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if _, err := pool.Exec(ctx, `SELECT pg_notify('openbot', $1 || ' ' || topic) FROM unnest($2::text[]) topic`,
		b.origin, topics); err != nil {
		slog.Warn("could not notify other replicas; trying again", "error", err)
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, topic := range topics {
			b.unsent[topic] = true
		}
		signal(b.pending)
		return false
	}
	return true
}

func (b *Bus) listen(ctx context.Context, config *pgx.ConnConfig) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "LISTEN openbot; LISTEN "+messageChannel); err != nil {
		return err
	}
	b.mu.Lock()
	for topic := range b.subscribers {
		b.wake(topic)
	}
	b.mu.Unlock()
	var message strings.Builder
	for {
		note, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		if note.Channel == messageChannel {
			b.receivePart(note.Payload, &message)
		} else if origin, topic, _ := strings.Cut(note.Payload, " "); origin != b.origin {
			b.mu.Lock()
			b.wake(topic)
			b.mu.Unlock()
		}
	}
}

// maxPart leaves room for a header in NOTIFY's 8,000 bytes.
const maxPart = 7800

// Tell sends text of any length to the other processes that Hear the topic. It is stored nowhere:
// a process that has lost its connection misses it, and knows so by the waking of its subscribers.
func (s *Store) Tell(ctx context.Context, topic, text string) error {
	var parts []string
	for text != "" {
		end := min(len(text), maxPart)
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		// The count of bytes to come also keeps NOTIFY from dropping a part that equals another.
		parts = append(parts, fmt.Sprintln(s.origin, topic, len(text)-end)+text[:end])
		text = text[end:]
	}
	_, err := s.Urgent.Exec(ctx, `SELECT pg_notify('`+messageChannel+`', part) FROM unnest($1::text[]) part`, parts)
	return err
}

// Hear passes what other processes Tell of a topic to one listener, which must not block.
func (b *Bus) Hear(topic string, listener func(text string)) (cancel func()) {
	b.listeners.Store(topic, listener)
	return func() { b.listeners.Delete(topic) }
}

const messageChannel = "openbot_told"

// receivePart adds a part to the text so far. The parts of one commit arrive in order, with nothing between them.
func (b *Bus) receivePart(payload string, text *strings.Builder) {
	header, part, _ := strings.Cut(payload, "\n")
	fields := strings.Fields(header)
	if len(fields) != 3 || fields[0] == b.origin {
		return
	}
	text.WriteString(part)
	if fields[2] != "0" {
		return
	}
	if listener, ok := b.listeners.Load(fields[1]); ok {
		listener.(func(string))(text.String())
	}
	text.Reset()
}
