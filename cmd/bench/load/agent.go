package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// conversation is a channel in which the agent writes numbered tokens: q0, q1 and so on, across its turns.
type conversation struct {
	id      string
	members []person
	every   time.Duration

	// length is that of the next reply, and replied is signalled after it.
	length  atomic.Int64
	replied chan struct{}
	answers atomic.Int64
	// caller is the token of the server that asked last.
	caller atomic.Value

	mu sync.Mutex
	// written says when each token was handed to the agent's socket.
	written []time.Time
}

// agent answers each message with a governed tool call, and then with a reply in Markdown.
type agent struct {
	talks sync.Map
	// streaming counts the replies under way, and turns those that have ended.
	streaming, turns atomic.Int64
	quiet            atomic.Bool
}

// openChannel opens a channel of the members.
func (d *deployment) openChannel(ctx context.Context, members []person, every time.Duration) (*conversation, error) {
	var ids []string
	for _, member := range members[1:] {
		ids = append(ids, member.id)
	}
	var channel struct{ ID string }
	answer, err := d.post(ctx, members[0], "/api/channels", object{"agentIds": []string{coworker}, "people": ids})
	if err == nil {
		err = json.Unmarshal(answer, &channel)
	}
	t := &conversation{id: channel.ID, members: members, every: every, replied: make(chan struct{}, 1)}
	d.agent.talks.Store(t.id, t)
	return t, err
}

// turn sends a message, and waits until the agent has written so many tokens in reply.
func (t *conversation) turn(ctx context.Context, s *server, tokens int) error {
	t.length.Store(int64(tokens))
	message := object{"text": "Report on " + t.id}
	if _, err := s.post(ctx, t.members[0], "/api/channels/"+t.id+"/messages", message); err != nil {
		return err
	}
	select {
	case <-t.replied:
	case <-time.After(time.Duration(tokens)*t.every + 30*time.Second):
		return fmt.Errorf("the turn in channel %s did not end", t.id)
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

var asked = regexp.MustCompile(`Report on ([\w-]+)`)

func (a *agent) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	input, _ := io.ReadAll(r.Body)
	found, ok := a.talks.Load(string(asked.ReplaceAll(asked.Find(input), []byte("$1"))))
	if !ok {
		http.Error(w, "no such channel", http.StatusBadRequest)
		return
	}
	t := found.(*conversation)
	t.caller.Store(r.Header.Get("X-Openbot-Agent-Token"))
	answer := t.answers.Add(1)
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, `data: {"type":"RUN_STARTED","threadId":"t","runId":"r"}`+"\n\n")
	defer fmt.Fprint(w, `data: {"type":"RUN_FINISHED","threadId":"t","runId":"r"}`+"\n\n")
	if answer%2 == 1 {
		const call = `{"type":"TOOL_CALL_CHUNK","toolCallId":"c%d","toolCallName":"memory_recall","delta":"{}"}`
		fmt.Fprintf(w, "data: "+call+"\n\n", answer)
		return
	}
	a.streaming.Add(1)
	begun := time.Now()
	for i := 0; i < int(t.length.Load()) && !a.quiet.Load() && r.Context().Err() == nil; i++ {
		// A token that is late does not hold up the next, so a busy machine gets no less to do.
		time.Sleep(time.Until(begun.Add(time.Duration(i) * t.every)))
		t.mu.Lock()
		n := len(t.written)
		t.written = append(t.written, time.Now())
		t.mu.Unlock()
		fmt.Fprintf(w, `data: {"type":"TEXT_MESSAGE_CHUNK","messageId":"m%d","delta":"%sq%d"}`+"\n\n", answer,
			before(i), n)
		w.(http.Flusher).Flush()
	}
	a.streaming.Add(-1)
	a.turns.Add(1)
	select {
	case t.replied <- struct{}{}:
	default:
	}
}

// before is what precedes a reply's token, as JSON: every 300 make a heading, paragraphs, a list and a block of code.
func before(token int) string {
	switch i := token % 300; {
	case token == 0:
		return "## "
	case i == 0:
		return "\\n```\\n\\n## "
	case i == 4, i == 80:
		return `\n\n`
	case i < 160 && i%40 == 20:
		return " **"
	case i < 160 && i%40 == 22:
		return "** "
	case i == 160:
		return `\n\n- `
	case i > 160 && i < 240 && i%10 == 0:
		return `\n- `
	case i == 240:
		return "\\n\\n```\\n"
	case i > 240 && i%6 == 0:
		return `\n`
	}
	return " "
}

// viewer reads a channel's event stream, as its page does.
type viewer struct {
	*conversation
	stream io.ReadCloser
	// next is the first token that it has not had, and read counts its bytes.
	next, read atomic.Int64
}

func (t *conversation) view(ctx context.Context, s *server, who person) (*viewer, error) {
	stream, err := s.open(ctx, who, http.MethodGet, "/channel/"+t.id+"/live", nil)
	return &viewer{conversation: t, stream: stream}, err
}

// follow reports each token once, until the stream ends. Only the next in order counts, so none after a gap does.
func (v *viewer) follow(got func(token int, written time.Time, delay time.Duration)) error {
	defer v.stream.Close()
	lines := bufio.NewScanner(v.stream)
	lines.Buffer(nil, 16<<20)
	for wanted := []byte("q0"); lines.Scan(); {
		v.read.Add(int64(len(lines.Bytes()) + 1))
		for rest := lines.Bytes(); ; {
			var found bool
			_, rest, found = bytes.Cut(rest, wanted)
			if !found {
				break
			}
			token := int(v.next.Load())
			written := time.Time{}
			v.mu.Lock()
			if token < len(v.written) {
				written = v.written[token]
			}
			v.mu.Unlock()
			if !written.IsZero() && (len(rest) == 0 || rest[0] < '0' || rest[0] > '9') {
				got(token, written, time.Since(written))
				wanted = strconv.AppendInt(wanted[:1], v.next.Add(1), 10)
			}
		}
	}
	return fmt.Errorf("a viewer's stream ended: %w", cmp.Or(lines.Err(), io.EOF))
}

// awaitDelivery waits until the viewers have every token that was written, or for some seconds.
func awaitDelivery(ctx context.Context, viewers ...*viewer) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for _, v := range viewers {
		for v.next.Load() < v.tokens(time.Time{}, time.Now()) && pause(ctx, 20*time.Millisecond) == nil {
			continue
		}
	}
}

// tokens counts those written in a span.
func (t *conversation) tokens(from, to time.Time) (n int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, at := range t.written {
		if !at.Before(from) && at.Before(to) {
			n++
		}
	}
	return n
}
