package agui

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"regexp"
	"slices"
)

// Read yields the events of a server-sent event stream, and ends with the first error.
// An event that this client has no use for has only its type.
func Read(r io.Reader) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		splitSurrogates := splitSurrogates{}
		for data, err := range frames(r) {
			var event Event
			if err == nil {
				event, err = decode(data, splitSurrogates)
			}
			if !yield(event, err) || err != nil {
				return
			}
		}
	}
}

// frames yields the data of each frame. The slice is good until the next one.
func frames(r io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		lines := bufio.NewScanner(r)
		lines.Buffer(nil, MaxEvent+len("\uFEFFdata: \r\n"))
		lines.Split(splitLines())
		var data []byte
		for lines.Scan() {
			line := bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF"))
			if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
				data = append(append(data, bytes.TrimPrefix(value, []byte(" "))...), '\n')
			}
			if len(data) > MaxEvent+1 {
				yield(nil, ErrEventTooLarge)
				return
			}
			if len(line) > 0 {
				continue
			}
			// Some servers close with the [DONE] of OpenAI's streams.
			if whole := bytes.TrimSpace(data); len(whole) > 0 && string(whole) != "[DONE]" && !yield(whole, nil) {
				return
			}
			data = data[:0]
		}
		switch err := lines.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			yield(nil, ErrEventTooLarge)
		case err != nil:
			yield(nil, err)
		case json.Valid(data):
			yield(data, nil)
		}
	}
}

// splitLines ends a line at LF, CRLF or CR. It remembers how far it has looked,
// so a long line that arrives in small pieces is searched once.
func splitLines() bufio.SplitFunc {
	var searched int
	var afterCR bool
	return func(data []byte, atEOF bool) (int, []byte, error) {
		start := 0
		if afterCR && len(data) > 0 && data[0] == '\n' {
			start = 1
		}
		from := max(start, searched)
		if i := bytes.IndexAny(data[from:], "\r\n"); i >= 0 {
			end := from + i
			searched = 0
			afterCR = data[end] == '\r'
			return end + 1, data[start:end], nil
		}
		searched = len(data)
		if atEOF && len(data) > start {
			searched = 0
			return len(data), data[start:], nil
		}
		return 0, nil, nil
	}
}

func decode(data []byte, splitSurrogates splitSurrogates) (Event, error) {
	var wire wireEvent
	err := json.Unmarshal(data, &wire)
	if err != nil {
		var only struct{ Type Type }
		if json.Unmarshal(data, &only) != nil {
			return Event{}, violation("an event is not a JSON object: %.80s", data)
		}
		wire.Type = only.Type
	}
	if wire.Type == "" {
		return Event{}, violation("an event has no type: %.80s", data)
	}
	event := Event(wire.plainEvent)
	if _, known := eventHandlers[event.Type]; !known {
		return Event{Type: event.Type}, nil
	}
	switch {
	case err != nil || absent(wire.Delta):
	case event.Type == StateDelta:
		event.Patch = wire.Delta
	default:
		err = json.Unmarshal(splitSurrogates.rejoin(event, wire.Delta), &event.Delta)
	}
	if field, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Event{},
			violation("a field of a %s event is a JSON %s, which it may not be: %.200s", event.Type, field.Value, data)
	}
	return event, err
}

// splitSurrogates holds, for each stream, the first half of a surrogate pair that was cut between two deltas.
type splitSurrogates map[[3]string][]byte

var highSurrogate = regexp.MustCompile(`[^\\](?:\\\\)*(\\u[dD][89abAB][0-9a-fA-F]{2})"$`)

func (h splitSurrogates) rejoin(e Event, delta []byte) []byte {
	if delta[0] != '"' {
		return delta
	}
	stream := [3]string{e.SubagentRunID, e.MessageID, e.ToolCallID}
	if half, ok := h[stream]; ok {
		delete(h, stream)
		delta = slices.Concat(delta[:1], half, delta[1:])
	}
	const escape = len(`\ud83d"`)
	if cut := len(delta) - escape; cut > 0 && delta[cut] == '\\' && len(h) < MaxEntries && highSurrogate.Match(delta) {
		h[stream] = bytes.Clone(delta[cut : len(delta)-1])
		delta = append(delta[:cut:cut], '"')
	}
	return delta
}
