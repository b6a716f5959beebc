package turns

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
)

const (
	maxSteps = 200
	// maxLiveActivity is the size past which an activity is shown again only at the end
	// of the answer, so that each small patch does not store the whole document.
	maxLiveActivity = 8000
)

// adapterKeys are the keys under which adapters keep the request itself in an agent's state.
var adapterKeys = []string{"messages", "tools", "context", "copilotkit", "ag-ui", "id"}

// progress is what an agent has reported of its work, beside its words and calls.
type progress struct {
	steps []string
	// output counts the agent's words and calls, and begun holds that count at the start of each open step.
	output int
	begun  map[string]int
	// worked is set once a step has ended with no output. Other steps only wrap a call to the model.
	worked     bool
	subagents  map[string]db.Item
	overflowed map[string]bool
}

func newProgress() progress {
	return progress{begun: map[string]int{}, subagents: map[string]db.Item{}, overflowed: map[string]bool{}}
}

// showProgress shows a step or a subagent.
func (s *answerStream) showProgress(event agui.Event) {
	switch event.Type {
	case agui.StepStarted:
		if name := db.Text(agui.Excerpt(event.StepName), 100); name != "" && len(s.steps) < maxSteps {
			s.steps = append(s.steps, name)
			s.begun[event.StepName] = s.output
			s.stream(s.stepsItem(channels.Streaming))
		}
	case agui.StepFinished:
		before, open := s.begun[event.StepName]
		s.worked = s.worked || open && before == s.output
		delete(s.begun, event.StepName)
	case agui.SubagentStarted:
		item := s.progressItem("subagent "+event.SubagentRunID, channels.OfSubagent, channels.Streaming)
		item.Text = cmp.Or(agui.Excerpt(event.Name), "unnamed")
		item.Args = agui.Excerpt(event.Description)
		s.subagents[event.SubagentRunID] = item
		s.hold(item)
		s.save()
	case agui.SubagentFinished, agui.SubagentError:
		if item, ok := s.subagents[event.SubagentRunID]; ok {
			item.Status = channels.Done
			item.Result = cut(string(event.Result), maxShown)
			if event.Type == agui.SubagentError {
				item.Status = channels.Failed
				item.Reason = agui.Excerpt(event.Message)
			} else if event.Outcome.Type == "suspended" {
				item.Status = channels.Stopped
			}
			s.subagents[event.SubagentRunID] = item
			s.hold(item)
		}
	}
}

func (s *answerStream) showActivity(id string) {
	_, shown := s.ids["message "+id]
	if s.overflowed[id] {
		return
	}
	if m, ok := s.reducer.Message(id); ok {
		s.overflowed[id] = len(m.Activity) > maxLiveActivity
		s.hold(s.activity(m))
		if !shown {
			s.save()
		}
	}
}

func (s *answerStream) activity(m agui.Message) db.Item {
	item := s.progressItem("message "+m.ID, channels.OfActivity, channels.Done)
	item.Text = agui.Excerpt(m.ActivityType)
	item.Result = cut(string(m.Activity), maxShown)
	return item
}

func (s *answerStream) stepsItem(status string) db.Item {
	item := s.progressItem("steps", channels.OfSteps, status)
	item.Text = strings.Join(s.steps, "\n")
	return item
}

func (s *answerStream) progressItem(key, of, status string) db.Item {
	item := s.item(key, channels.Progress, status)
	item.Tool = of
	return item
}

// withProgress adds the lasting progress items to those of a finished answer.
func (s *answerStream) withProgress(items []db.Item, answer agui.Result) []db.Item {
	last := len(answer.Pending) == 0
	// An agent that hands the whole request to a subagent has answered through it.
	if last && !slices.ContainsFunc(items, func(item db.Item) bool { return item.Kind == channels.Reply }) {
		for i, item := range slices.Backward(items) {
			if item.Kind == channels.Progress && item.Tool == channels.OfSubagentText {
				items[i].Kind, items[i].Tool, items[i].Args = channels.Reply, "", ""
				break
			}
		}
	}
	if last && s.worked {
		items = slices.Insert(items, 0, s.stepsItem(channels.Done))
	}
	for _, item := range s.subagents {
		if item.Status == channels.Streaming {
			item.Status = channels.Stopped
		}
		items = append(items, item)
	}
	if changed := changedState(s.in.State, answer.State); len(changed) > 0 {
		item := s.progressItem("state", channels.OfState, channels.Done)
		values, _ := json.Marshal(changed)
		item.Text = db.Text(strings.Join(slices.Sorted(maps.Keys(changed)), ", "), 200)
		item.Result = cut(string(values), maxShown)
		items = append(items, item)
	}
	return items
}

// changedState returns the fields of an agent's state that have a new value, but for an adapter's own.
// A field that first appears empty is only a default.
func changedState(before, after json.RawMessage) map[string]json.RawMessage {
	var old, changed map[string]json.RawMessage
	if bytes.Equal(before, after) || json.Unmarshal(after, &changed) != nil {
		return nil
	}
	_ = json.Unmarshal(before, &old) // a state that was no object had no fields
	maps.DeleteFunc(changed, func(key string, value json.RawMessage) bool {
		if slices.Contains(adapterKeys, key) || strings.HasPrefix(key, "_") ||
			strings.HasPrefix(strings.ToLower(key), "openbot") {
			return true
		}
		if old[key] == nil {
			return slices.Contains([]string{"null", `""`, "[]", "{}"}, string(value))
		}
		var a, b any
		return json.Unmarshal(old[key], &a) == nil && json.Unmarshal(value, &b) == nil && reflect.DeepEqual(a, b)
	})
	return changed
}
