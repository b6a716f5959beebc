package agui

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/google/uuid"
)

// Result is the outcome of a run.
type Result struct {
	// Messages are the run's own, to append to the history. Each call in them has the agent's
	// result right after its message, is in Pending, or waits behind an interrupt.
	Messages []Message
	// Pending are the complete calls that the next run must find answered.
	Pending    []ToolCall
	Interrupts []Interrupt
	// State is for the next Input.
	State     json.RawMessage
	Usage     []Usage
	Cancelled bool
	// Version is the agent's protocol version, and empty for 0.x.
	Version string
}

// Tokens is the total of the run's usage.
func (r Result) Tokens() (total int64) {
	for _, u := range r.Usage {
		total += max(u.TotalTokens, u.InputTokens+u.OutputTokens)
	}
	return total
}

func (r *Reducer) start(e Event) error {
	r.finished = false
	r.failure = nil
	r.version = Excerpt(e.ProtocolVersion)
	return nil
}

func (r *Reducer) fail(e Event) error {
	r.count(e)
	r.finished = true
	if r.failure == nil {
		r.failure = &AgentError{Message: e.Message, Code: Excerpt(e.Code)}
	}
	// A run that follows does not inherit what this one asked for.
	for _, c := range r.calls {
		c.dropped = c.dropped || c.result == nil
	}
	r.size += len(r.calls) // so that failing again and again has a bound
	r.interrupts = nil
	r.customInterrupts = nil
	clear(r.listed)
	return nil
}

func (r *Reducer) finish(e Event) error {
	r.count(e)
	r.finished = true
	r.cancelled = e.Outcome.Type == Cancelled
	for _, id := range e.Outcome.PendingToolCallIDs {
		r.listed[id] = true
	}
	outcome, err := json.Marshal(e.Outcome)
	if err != nil {
		return err
	}
	r.size += len(outcome)
	var cleaned Outcome
	err = json.Unmarshal(storable(outcome), &cleaned)
	r.interrupts = append(r.interrupts, cleaned.Interrupts...)
	return err
}

func (r *Reducer) count(e Event) {
	r.entries += len(e.Usage)
	for _, u := range e.Usage {
		u.Provider = Excerpt(u.Provider)
		u.Model = Excerpt(u.Model)
		counts := []*int64{
			&u.InputTokens, &u.OutputTokens, &u.TotalTokens,
			&u.ReasoningTokens, &u.CachedInputTokens, &u.CacheWriteInputTokens,
		}
		for _, tokens := range counts {
			// so that no sum of them overflows, which would lift a rule on run.tokens
			*tokens = min(max(*tokens, 0), math.MaxInt32)
		}
		r.usage = append(r.usage, u)
	}
}

// custom reads the interrupt of LangGraph and CrewAI agents that predate outcomes.
func (r *Reducer) custom(e Event) error {
	if e.Name != "on_interrupt" {
		return nil
	}
	r.entries++
	r.size += len(e.Value)
	value := storable(e.Value)
	message := string(value)
	if json.Unmarshal(value, &message) == nil {
		value = []byte(message) // Python agents send their object as a string
	}
	var asked struct{ Message, Question string }
	_ = json.Unmarshal(value, &asked)
	r.customInterrupts = append(r.customInterrupts, Interrupt{
		ID: uuid.NewString(), Reason: "input_required", Message: clean(cmp.Or(asked.Message, asked.Question, message)),
	})
	return nil
}

// Result ends the run. With an error (ErrTruncated if it never finished) nothing is pending,
// and Messages still holds what the agent said, without the calls that will never be answered.
func (r *Reducer) Result() (Result, error) {
	err := r.finalError()
	live := err == nil && !r.cancelled
	result := Result{State: r.state.value(), Usage: r.usage, Cancelled: r.cancelled, Version: r.version}
	held := map[string]bool{}
	if live {
		result.Interrupts = r.interrupts
		if len(r.interrupts) == 0 {
			result.Interrupts = r.customInterrupts
		}
		for _, interrupt := range result.Interrupts {
			held[interrupt.ToolCallID] = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(r.late)) {
		result.Messages = append(result.Messages, r.late[id].message(nil))
	}
	for _, d := range r.order {
		if d.hidden {
			continue
		}
		m := d.message(nil)
		var answers []Message
		for _, c := range d.calls {
			whole, fresh := r.identifyCall(c)
			switch offered := r.offered[c.Function.Name]; {
			case c.owner != d || !fresh:
				continue
			case c.result != nil:
				answer := c.result.message(nil)
				answer.ToolCallID = whole.ID
				answers = append(answers, answer)
			case !live || c.dropped && !held[c.ID]:
				continue
			case held[c.ID] || len(result.Interrupts) > 0 && !offered:
			case len(r.listed) == 0 || r.listed[c.ID] || offered:
				result.Pending = append(result.Pending, whole)
			default:
				continue
			}
			m.ToolCalls = append(m.ToolCalls, whole)
		}
		if m.Content != "" || m.EncryptedValue != "" || len(m.Parts)+len(m.ToolCalls)+len(m.Activity) > 0 {
			result.Messages = append(append(result.Messages, m), answers...)
		}
	}
	return result, err
}

func (r *Reducer) finalError() error {
	switch {
	case r.err != nil:
		return r.err
	case r.failure != nil:
		return r.failure
	case !r.finished:
		return ErrTruncated
	case r.cancelled:
		return nil
	}
	for _, c := range r.calls {
		if c.open && !c.dropped && c.result == nil && !isObject(c.args.String()) {
			return violation("the run finished in the middle of its call to %s", c.Function.Name)
		}
	}
	return nil
}

// identifyCall tells a new call from an earlier one announced again. Some models restart their ids in each
// reply, so a different call under a used id is new, and gets that id with a suffix. Once an agent has
// reused an id, an identical call under it is new too, unless it comes with its result.
func (r *Reducer) identifyCall(c *call) (whole ToolCall, fresh bool) {
	whole = c.toolCall()
	if !c.earlier {
		return whole, true
	}
	for n, taken := 2, true; taken; n++ {
		whole.ID = fmt.Sprintf("%s-%d", c.ID, n)
		_, taken = r.history.calls[whole.ID]
		taken = taken || r.calls[whole.ID] != nil
	}
	_, reuses := r.history.calls[c.ID+"-2"]
	return whole, r.late[c.ID] == nil && (reuses && c.result == nil || !sameCall(r.history.calls[c.ID], whole.Function))
}

// sameCall reports whether again repeats an earlier call. Frameworks may repeat one without its arguments.
func sameCall(earlier, again Function) bool {
	var a, b any
	_ = json.Unmarshal([]byte(earlier.Object()), &a)
	_ = json.Unmarshal([]byte(again.Object()), &b)
	return earlier.Name == again.Name && (again.Object() == "{}" || reflect.DeepEqual(a, b))
}
