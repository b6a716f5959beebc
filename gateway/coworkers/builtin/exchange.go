package builtin

import (
	"cmp"
	"slices"
	"strings"

	"openbot/gateway/coworkers/agui"
)

// framing is the weight of the markup around a message or a call, and maxFolded the most that a folded one keeps.
const (
	framing   = 16 * token
	maxFolded = 100 * token
)

// exchange is the unit that is kept, folded or dropped: a person's message with the skills that it
// invoked, or a reply with its calls and their results. A call is therefore never separated from its result.
type exchange struct {
	messages []agui.Message
	request  bool
	// most is the weight limit of each text in it. whole and folded are its weight in each form.
	most, whole, folded int
}

// exchanges divides a history. No request weighs more than two fifths of room, and no reply more than half.
func exchanges(history []agui.Message, room int) (all []exchange) {
	var previous agui.Role
	for _, m := range history {
		request := m.Role == agui.RoleUser || isInstruction(m)
		switch {
		case len(all) == 0,
			request && (previous == agui.RoleUser || !all[len(all)-1].request),
			!request && m.Role != agui.RoleTool && (previous == agui.RoleTool || all[len(all)-1].request):
			all = append(all, exchange{request: request})
		}
		if m.Role == agui.RoleTool {
			m.Content = cmp.Or(m.Content, m.Error, "(no output)")
		}
		last := &all[len(all)-1]
		last.messages = append(last.messages, m)
		previous = m.Role
	}
	for i := range all {
		if all[i].request {
			all[i].measure(room * 2 / 5)
		} else {
			all[i].measure(room / 2)
		}
	}
	return all
}

func isInstruction(m agui.Message) bool {
	return m.Role == agui.RoleSystem || m.Role == agui.RoleDeveloper
}

// measure divides limit among the exchange's texts: the light ones stay whole, and the heavy ones get equal parts.
func (e *exchange) measure(limit int) {
	var prose, foldable []int
	markup := 0
	for _, m := range e.messages {
		markup += framing
		if m.Role == agui.RoleTool || m.Role == agui.RoleReasoning {
			foldable = append(foldable, weigh(m.Content))
		} else {
			prose = append(prose, weigh(m.Content))
		}
		for _, call := range m.ToolCalls {
			markup += framing + weigh(call.Function.Name) + weigh(foldedArgs)
			foldable = append(foldable, weigh(call.Function.Arguments))
		}
	}
	texts := slices.Sorted(slices.Values(slices.Concat(prose, foldable)))
	left := max(0, limit-markup)
	for i, weight := range texts {
		e.most = left / (len(texts) - i)
		if weight > e.most {
			break
		}
		left -= weight
	}
	e.whole = markup + capped(texts, e.most)
	e.folded = markup + capped(prose, e.most) + capped(foldable, min(e.most, maxFolded))
}

func capped(weights []int, most int) (sum int) {
	for _, weight := range weights {
		sum += min(weight, most)
	}
	return sum
}

// shown returns the exchange's messages as the model gets them.
func (e exchange) shown(folded bool) (messages []agui.Message) {
	most := e.most
	if folded {
		most = min(most, maxFolded)
	}
	called := map[string]agui.Function{}
	for _, m := range e.messages {
		m.ToolCalls = slices.Clone(m.ToolCalls)
		for i, call := range m.ToolCalls {
			called[call.ID] = call.Function
			if weigh(call.Function.Arguments) > most {
				m.ToolCalls[i].Function.Arguments = foldedArgs
			}
		}
		switch {
		case m.Role == agui.RoleTool && folded:
			m.Content = clip(m.Content, most, foldedMark)
		case m.Role == agui.RoleTool && weigh(m.Content) > most:
			m.Content = firstPart(called[m.ToolCallID].Name, called[m.ToolCallID].Object(), m.Content, most)
		case m.Role != agui.RoleReasoning:
			m.Content = clip(m.Content, e.most, cutMark)
		case weigh(m.Content) <= most:
		case strings.HasPrefix(m.EncryptedValue, googleSigned):
			// Google refuses a call without its signature, which does not cover the text.
			m.Content = ""
		default:
			continue
		}
		messages = append(messages, m)
	}
	return messages
}
