package db

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"
)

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
	if text.WriteString(part); fields[2] != "0" {
		return
	}
	if listener, ok := b.listeners.Load(fields[1]); ok {
		listener.(func(string))(text.String())
	}
	text.Reset()
}
