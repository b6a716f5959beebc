package turns

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"sync"
	"time"

	"openbot/db"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
)

// saveEvery is how often what has changed of an answer under way is stored.
const saveEvery = time.Second

// resaveAfter delays storing a streaming text again until it is twice its stored length plus this many bytes.
// Viewers get the text from memory. The stored copy only fixes its position and serves pages without script.
const resaveAfter = 1000

// answerStream converts one answer of the agent into the channel's items, while it streams and when it ends.
type answerStream struct {
	turn    *activeTurn
	in      agui.Input
	reducer *agui.Reducer
	save    func()
	// ids names the item of each message and call.
	ids map[string]string
	progress

	mu      sync.Mutex
	unsaved []db.Item
	// saved is the length of each item's stored text.
	saved map[string]int
}

func (t *activeTurn) newAnswerStream(ctx context.Context, in agui.Input) *answerStream {
	s := &answerStream{
		turn: t, in: in, reducer: agui.NewReducer(in), ids: map[string]string{},
		saved: map[string]int{}, progress: newProgress(),
	}
	var saving sync.Mutex
	s.save = func() {
		saving.Lock()
		defer saving.Unlock()
		s.mu.Lock()
		items := s.unsaved
		s.unsaved = nil
		for _, item := range items {
			s.saved[item.ID] = len(item.Text)
		}
		s.mu.Unlock()
		if len(items) > 0 {
			if err := t.write(ctx, put(items...)); err != nil {
				slog.Warn("could not store a streaming answer", "run", t.row.ID, "error", err)
			}
		}
	}
	return s
}

// itemPrefix starts the id of each item of the agent's next answer. The ids are the same
// when an answer is requested again after a crash, so its items replace those of the first try.
func (t *activeTurn) itemPrefix() string { return fmt.Sprintf("%s-%d-", t.row.ID, t.row.Steps) }

// consume shows the events as they arrive, and returns the answer that they add up to.
func (s *answerStream) consume(events iter.Seq2[agui.Event, error]) (agui.Result, error) {
	var saver sync.WaitGroup
	over := make(chan struct{})
	defer saver.Wait()
	defer close(over)
	saver.Go(func() {
		for tick := time.Tick(saveEvery); ; {
			select {
			case <-over:
				return
			case <-tick:
				s.save()
			}
		}
	})
	for event, err := range events {
		if err != nil {
			answer, _ := s.reducer.Result()
			return answer, err
		}
		changes, err := s.reducer.Apply(event)
		if err != nil {
			break
		}
		s.showProgress(event)
		for _, change := range changes {
			s.show(change, event)
		}
	}
	return s.reducer.Result()
}

func (s *answerStream) show(change agui.Change, event agui.Event) {
	_, shown := s.ids["call "+event.ToolCallID]
	// A built-in coworker has no tools of its own, though it may call one that it was not sent.
	offered := func(tool agui.Tool) bool {
		return tool.Name == event.ToolCallName || s.turn.caller.Coworker.Endpoint == ""
	}
	if change.Delta != "" || event.ToolCallID != "" {
		s.output++
	}
	switch {
	case change.Role == agui.RoleActivity:
		s.showActivity(change.ID)
	case change.Delta != "":
		m, _ := s.reducer.Message(change.ID)
		s.stream(s.text(m, channels.Streaming))
	case event.ToolCallName != "" && !shown && !slices.ContainsFunc(s.in.Tools, offered):
		// The agent runs this one itself, now: it belongs before the text that follows.
		s.hold(s.call(agui.ToolCall{ID: event.ToolCallID, Function: agui.Function{Name: event.ToolCallName}}, false))
		s.save()
	}
}

// stream shows at once an item whose text has grown.
func (s *answerStream) stream(item db.Item) {
	s.turn.channels.Draft(s.turn.row, item)
	s.mu.Lock()
	length, saved := s.saved[item.ID]
	s.mu.Unlock()
	if !saved || len(item.Text) > 2*length+resaveAfter {
		s.hold(item)
	}
}

func (s *answerStream) hold(item db.Item) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.unsaved, func(other db.Item) bool { return other.ID == item.ID }); i >= 0 {
		s.unsaved[i] = item
	} else {
		s.unsaved = append(s.unsaved, item)
	}
}

// final returns the items of the whole answer, and removes those shown earlier that are not part of it.
func (s *answerStream) final(answer agui.Result) (items []db.Item) {
	pending := map[string]bool{}
	results := map[string]string{}
	for _, call := range answer.Pending {
		pending[call.ID] = true
	}
	for _, m := range answer.Messages {
		results[m.ToolCallID] = m.Content
	}
	var previous agui.Message
	for _, m := range answer.Messages {
		// ADK streams the words before a call, and then sends them again whole.
		echo := m.Content == previous.Content && m.Role == previous.Role &&
			m.SubagentRunID == previous.SubagentRunID && len(previous.ToolCalls) == 0
		previous = m
		if m.Content != "" && !echo && (m.Role == agui.RoleAssistant || m.Role == agui.RoleReasoning) {
			items = append(items, s.text(m, channels.Done))
		} else if m.Role == agui.RoleActivity {
			items = append(items, s.activity(m))
		}
		for _, call := range m.ToolCalls {
			item := s.call(call, pending[call.ID])
			item.Result = cut(results[call.ID], maxShown)
			items = append(items, item)
		}
	}
	for _, interrupt := range answer.Interrupts {
		if _, repeated := s.ids["interrupt "+interrupt.ID]; !repeated {
			item := s.item("interrupt "+interrupt.ID, channels.Call, channels.Running)
			args, _ := json.Marshal(interrupt)
			item.Interrupt = true
			item.CallID = interrupt.ID
			item.Tool = "interrupt"
			item.Args = string(args)
			item.Text = interrupt.Message
			items = append(items, item)
		}
	}
	items = s.withProgress(items, answer)
	kept := map[string]bool{}
	for _, item := range items {
		kept[item.ID] = true
	}
	for key, id := range s.ids {
		if !kept[id] {
			items = append(items, s.item(key, channels.Reply, channels.Removed))
		}
	}
	return items
}

func (s *answerStream) text(m agui.Message, status string) db.Item {
	item := s.item("message "+m.ID, channels.Reply, status)
	item.Text = m.Content
	if m.Role == agui.RoleReasoning {
		item.Kind = channels.Reasoning
	} else if subagent, ok := s.subagents[m.SubagentRunID]; ok && m.SubagentRunID != "" {
		item.Kind = channels.Progress
		item.Tool = channels.OfSubagentText
		item.Args = subagent.Text
	}
	return item
}

func (s *answerStream) call(call agui.ToolCall, pending bool) db.Item {
	item := s.item("call "+call.ID, channels.Call, channels.Running)
	item.CallID = call.ID
	item.Tool = call.Function.Name
	item.Args = call.Function.Arguments
	if !pending {
		item.Status = channels.Own
		item.Text = "Used its own tool " + db.Text(item.Tool, 100)
	}
	return item
}

func (s *answerStream) item(key, kind, status string) db.Item {
	if s.ids[key] == "" {
		s.ids[key] = fmt.Sprint(s.turn.itemPrefix(), len(s.ids))
	}
	turn := s.turn.row
	return db.Item{
		ID: s.ids[key], ChannelID: turn.ChannelID, ThreadID: turn.ThreadID, TurnID: turn.ID,
		PersonID: turn.PersonID, CoworkerID: turn.CoworkerID, Kind: kind, Status: status, CreatedAt: time.Now(),
	}
}
