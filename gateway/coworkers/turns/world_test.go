package turns

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/tenant"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/policy"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const (
	me       = db.LocalAdmin
	patience = 2 * time.Minute
	rules    = `
		"deny": [{"name": "No pink", "when": "command == 'pink'"}, {"name": "Budget", "when": "command == 'dear' && run.tokens > 100 && run.actions == 1"}],
		"ask": [{"name": "Ask for gold", "when": "command == 'gold'"}]`
)

// world is a database, an agent whose part the test plays, a tool that takes orders, and a channel.
type world struct {
	testing.TB
	*server
	root     *db.Store
	endpoint string
	channel  string
	// families are registered beside the shop by the servers that start from now on.
	families []gateway.Family
	requests chan *request
	// blocked is signalled when an order for "slow" has taken effect, or one for "unsure" is being resolved.
	// Either then waits for unblock or for its context's end.
	blocked, unblock chan struct{}

	mu      sync.Mutex
	ordered []string
}

// server is one replica.
type server struct {
	*Service
	gateway  *gatewaytest.Gateway
	shutDown func()
}

func newWorld(t testing.TB, configure ...func(*Config)) *world {
	w := &world{
		TB: t, root: dbtest.New(t), requests: make(chan *request),
		blocked: make(chan struct{}, 10), unblock: make(chan struct{}),
	}
	agent := httptest.NewServer(http.HandlerFunc(w.serveAgent))
	t.Cleanup(agent.Close)
	w.endpoint = agent.URL
	w.server = w.newServer(configure...)
	gatewaytest.SetPolicy(t, w.gateway, rules)
	require.NoError(t, roster.New(w.root, nil).Sync(t.Context(), "test", &tenant.Package{Coworkers: []tenant.Coworker{
		{ID: "clerk", Name: "Clerk", Title: "Buyer", RoleDescription: "Places orders.", Endpoint: agent.URL},
		{ID: "inside", Name: "Inside", Title: "Helper", RoleDescription: "Helps.", SystemPrompt: "Be brief."},
	}}))
	w.open("clerk")
	w.start()
	return w
}

func (w *world) open(coworker string) {
	channel, err := w.channels.Create(w.Context(), me, []string{coworker})
	require.NoError(w, err)
	w.channel = channel.ID
}

func (w *world) newServer(configure ...func(*Config)) *server {
	store := dbtest.Replica(w, w.root)
	gate := gatewaytest.New(w, store)
	gate.Register(gateway.Family{
		Name: "shop", Tools: []*gateway.Tool{gateway.NewTool("order", "Orders a thing.", w.order)},
	})
	gate.Register(w.families...)
	config := Config{
		Store:     store,
		Channels:  channels.New(store, roster.New(store, gate.Audit)),
		Gateway:   gate.Gateway,
		Audit:     gate.Audit,
		Vault:     gate.Vault,
		Approvals: gate.Approvals,
		Pauses:    gate.Pauses,
		Disk:      gate.Disk,
		Telemetry: gate.Telemetry,
		Client:    &http.Client{},
		Now:       func() time.Time { return time.Date(2026, 3, 1, 23, 30, 0, 0, time.UTC) },
	}
	for _, f := range configure {
		f(&config)
	}
	return &server{Service: New(config), gateway: gate}
}

func (w *world) start() {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	service := w.Service
	running.Go(func() { assert.NoError(w, service.Run(ctx)) })
	running.Go(func() { assert.NoError(w, service.config.Approvals.Run(ctx)) })
	w.shutDown = func() { cancel(); running.Wait() }
	w.Cleanup(w.shutDown)
}

func (w *world) restart() {
	w.shutDown()
	w.server = w.newServer()
	w.start()
}

// crash cuts the server off from the database before it can store anything more, and starts another.
func (w *world) crash() {
	w.store.Urgent.Close()
	w.store.Pool.Close()
	w.shutDown()
	w.exec(`UPDATE runs SET due_at = due_at - $1::interval`, lease)
	w.restart()
}

func (w *world) exec(sql string, args ...any) {
	_, err := w.root.Pool.Exec(w.Context(), sql, args...)
	require.NoError(w, err)
}

type order struct {
	What string `json:"what"`
}

func (w *world) order(ctx context.Context, call *gateway.Call, args order) (calls.Fields, error) {
	block := func(ctx context.Context, on string) error {
		if args.What == on {
			w.blocked <- struct{}{}
			select {
			case <-w.unblock:
			case <-ctx.Done():
			}
		}
		return ctx.Err()
	}
	fields := calls.Fields{"ordered": args.What}
	return fields, call.Step(ctx, gateway.Step{
		Resolve: func(ctx context.Context, plan *calls.Plan) error {
			plan.Do = "Order " + args.What
			plan.Did = "Ordered " + args.What
			plan.Effects = []policy.Facts{{Intent: "run_command", Command: args.What}}
			return block(ctx, "unsure")
		},
		Act: func(ctx context.Context) error {
			w.mu.Lock()
			w.ordered = append(w.ordered, args.What)
			w.mu.Unlock()
			switch args.What {
			case "book":
				fields["text"] = strings.Repeat("é", 50_000)
			case "photo":
				call.Image = []byte("a picture")
			}
			return block(ctx, "slow")
		},
	})
}

func (w *world) orders() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return append([]string{}, w.ordered...)
}

// request is one call to the agent, which the test answers.
type request struct {
	agui.Input
	header  http.Header
	arrived time.Time
	chunks  chan string
	hungUp  <-chan struct{}
}

func (w *world) serveAgent(out http.ResponseWriter, in *http.Request) {
	r := &request{header: in.Header, arrived: time.Now(), chunks: make(chan string, 1000), hungUp: in.Context().Done()}
	if json.NewDecoder(in.Body).Decode(&r.Input) != nil {
		return
	}
	select {
	case w.requests <- r:
	case <-r.hungUp:
	}
	out.Header().Set("Content-Type", "text/event-stream")
	for {
		select {
		case chunk, more := <-r.chunks:
			if !more {
				return
			}
			fmt.Fprint(out, chunk)
			out.(http.Flusher).Flush()
		case <-r.hungUp:
			return
		}
	}
}

func await[T any](t testing.TB, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		require.FailNow(t, "waited in vain")
	}
	return value
}

func (w *world) asked() *request {
	w.Helper()
	return await(w, w.requests)
}

func (r *request) emit(events ...agui.Event) *request {
	for _, event := range events {
		var frame strings.Builder
		_, _ = event.WriteTo(&frame)
		r.chunks <- frame.String()
	}
	return r
}

func (r *request) say(text string) *request {
	return r.emit(agui.Event{Type: agui.TextMessageContent, MessageID: r.RunID, Delta: text})
}

func (r *request) call(id, tool, args string) *request {
	return r.emit(
		agui.Event{Type: agui.ToolCallStart, ToolCallID: id, ToolCallName: tool, ParentMessageID: r.RunID},
		agui.Event{Type: agui.ToolCallArgs, ToolCallID: id, Delta: args},
		agui.Event{Type: agui.ToolCallEnd, ToolCallID: id})
}

func (r *request) order(things ...string) *request {
	for i, what := range things {
		r.call(fmt.Sprint(r.RunID, i), "order", fmt.Sprintf(`{"what":%q}`, what))
	}
	return r
}

func (r *request) end(last agui.Event) {
	close(r.emit(last).chunks)
}

func (r *request) finish() { r.end(agui.Event{Type: agui.RunFinished}) }

func (r *request) last() agui.Message { return r.Messages[len(r.Messages)-1] }

// results are the contents of the tool messages.
func (r *request) results() (results []string) {
	for _, m := range r.Messages {
		if m.Role == agui.RoleTool {
			results = append(results, m.Content)
		}
	}
	return results
}

func (w *world) send(text string) db.Turn {
	w.Helper()
	turn, err := w.Send(w.Context(), me, w.channel, Message{Text: text})
	require.NoError(w, err)
	return turn
}

func (w *world) stop(turn db.Turn) db.Turn {
	w.Helper()
	_, err := w.Stop(w.Context(), me, turn.ID)
	require.NoError(w, err)
	return w.reaches(turn, Stopped)
}

// reaches waits for the turn to have the status, and fails if it ends with another.
func (w *world) reaches(turn db.Turn, status string) db.Turn {
	w.Helper()
	changed, unsubscribe := w.store.Subscribe(channels.ListTopic(me))
	defer unsubscribe()
	for {
		turn, err := w.Get(w.Context(), me, turn.ID)
		require.NoError(w, err)
		if turn.Status == status || turn.EndedAt != nil {
			require.Equal(w, status, turn.Status, turn.Error)
			return turn
		}
		await(w, changed)
	}
}

func (w *world) items() []db.Item {
	page, err := w.channels.Page(w.Context(), me, w.channel, 0)
	require.NoError(w, err)
	return page.Items
}

func (w *world) lastItem() db.Item {
	items := w.items()
	return items[len(items)-1]
}

func (w *world) lines() []string { return lines(w.items()) }

func lines(items []db.Item) (lines []string) {
	for _, item := range items {
		lines = append(lines, item.Kind+" "+item.Status+": "+item.Text)
	}
	return lines
}

// sees follows the channel from its start until an item has the text.
func (w *world) sees(text string) {
	w.Helper()
	ctx, cancel := context.WithTimeout(w.Context(), patience)
	defer cancel()
	for update, err := range w.channels.Follow(ctx, me, w.channel, 0) {
		require.NoError(w, err)
		for _, item := range update.Items {
			if item.Text == text {
				return
			}
		}
	}
	require.FailNow(w, "never saw "+text)
}

// answer waits for the turn to wait, and answers its card.
func (w *world) answer(turn db.Turn, answer approvals.Answer) {
	w.Helper()
	id := w.reaches(turn, Waiting).WaitsFor
	person, err := w.store.PersonGet(w.Context(), me)
	require.NoError(w, err)
	_, err = w.config.Gateway.Answer(w.Context(), person, id, answer)
	require.NoError(w, err)
}
