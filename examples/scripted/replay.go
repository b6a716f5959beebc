package scripted

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"openbot/gateway/base/calls"
	"openbot/gateway/coworkers/agui"
)

// Reply is what the agent says next, and the tool that it then calls unless it is done.
type Reply struct {
	Text string
	Call agui.Function
}

// Next follows the steps in the latest user message as far as the results after it allow.
func Next(history []agui.Message) Reply {
	message, results := latest(history)
	r := &replay{results: results}
	steps := parse(message)
	if i := slices.IndexFunc(steps, func(s step) bool { return s.verb == nil }); i >= 0 {
		return Reply{Text: "I did not understand " + code(steps[i].text) + ", so I have done nothing.\n\n" + usage()}
	}
	if len(steps) == 0 {
		return Reply{Text: usage()}
	}
	if len(steps) > 1 {
		r.words = []string{fmt.Sprintf("I will follow your %d steps.", len(steps))}
	}
	for i, s := range steps {
		if err := s.verb.do(r, s.args); errors.Is(err, errWaiting) {
			return Reply{Text: strings.Join(r.words, "\n\n"), Call: r.next}
		} else if err != nil {
			return r.end(fmt.Sprintf("**I stopped at step %d of %d**, %s: %s.", i+1, len(steps), code(s.text),
				strings.TrimSuffix(err.Error(), ".")))
		}
	}
	if said := strings.Join(r.words, "\n\n"); r.used == 0 && said != "" {
		return Reply{Text: said}
	}
	if r.page.URL == "" {
		return r.end("**Done.**")
	}
	return r.end("**Done.** My browser is at " + code(r.page.URL) + ".")
}

// latest returns the latest user message, and the results of the calls since.
func latest(history []agui.Message) (message string, results []string) {
	// again is the call from which lapsed work is taken up: the one that opened its page, if it needs one.
	again := 0
	for _, m := range history {
		switch {
		case m.Role == agui.RoleUser && agui.UserText(m.Content) == agui.TakeUpAgain:
			if len(results) > again && lapsed(results[len(results)-1]) {
				results = results[:again]
			}
		case m.Role == agui.RoleUser && m.Content != agui.AnswerAgain:
			message = agui.UserText(m.Content)
			results = nil
			again = 0
		case len(m.ToolCalls) > 0 && slices.Contains(needNoPage, m.ToolCalls[0].Function.Name):
			again = len(results)
		case m.Role == agui.RoleTool && !neverBegan(m.Content):
			results = append(results, m.Content)
		}
	}
	return message, results
}

var needNoPage = []string{"computer_navigate", "computer_run_command", "computer_write_file", "ask_person"}

func lapsed(content string) bool {
	var r result
	return json.Unmarshal([]byte(content), &r) == nil && r.Lapsed
}

// neverBegan reports whether a result is that of a call which a stop kept from running, and so can be made again.
func neverBegan(content string) bool {
	var r result
	return json.Unmarshal([]byte(content), &r) == nil && r.Stopped && !strings.Contains(r.Reason, "under way")
}

// errWaiting ends a replay at a call that has no result yet.
var errWaiting = errors.New("waiting for a result")

type args map[string]any

// replay is one pass over the steps.
type replay struct {
	results []string // of the calls made so far, in order
	used    int
	last    result
	page    page

	next     agui.Function
	words    []string // to say before the next call
	findings []string // to report at the end
}

// result holds the fields that the steps read from a tool's result.
type result struct {
	OK, Refused, StaleRefs bool
	Stopped, Lapsed        bool
	Reason, Rule           string
	URL, Text              string
	Elements               []control
	Stdout, Stderr         string
	ExitCode               int
	Entries                []struct{ Path string }
	Result                 string
	Notes                  []string
	Passages               []struct{ Document, Heading, Link, Text string }
	raw                    string
}

// do takes the result of the next call from the history, or else asks for that call.
func (r *replay) do(tool string, arguments args) error {
	r.last = result{OK: true}
	if r.used == len(r.results) {
		encoded, err := json.Marshal(arguments)
		r.next = agui.Function{Name: tool, Arguments: string(encoded)}
		return cmp.Or(err, errWaiting)
	}
	r.last.raw = r.results[r.used]
	r.used++
	r.words = nil
	if _, plain := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(r.last.raw), &r.last)); plain {
		r.last.Text = r.last.raw
	}
	reason := escape(cmp.Or(calls.ForPeople(r.last.Reason), r.last.Result, "No reason was given."))
	switch {
	case r.last.Stopped:
		r.findings = append(r.findings, "One step was stopped while it was under way, and I did not repeat it.")
	case r.last.Refused && r.last.Rule != "":
		return fmt.Errorf("it was refused by the rule %s, and I will not try another way", code(r.last.Rule))
	case r.last.Refused:
		return fmt.Errorf("it was refused, and I will not try another way. %s", reason)
	case !r.last.OK:
		return fmt.Errorf("it failed. %s", reason)
	}
	r.page.see(r.last)
	return nil
}

func (r *replay) show(heading, text string) {
	text = strings.TrimSpace(text)
	if text != "" {
		r.findings = append(r.findings, heading+"\n\n"+fenced(text))
	}
}

func (r *replay) end(verdict string) Reply {
	parts := slices.Concat(r.words, []string{verdict}, r.findings, []string{
		"*I am scripted: I follow steps, with no model behind me.*",
	})
	return Reply{Text: strings.Join(parts, "\n\n")}
}

func usage() string {
	var text strings.Builder
	text.WriteString("I am a scripted demo with no model behind me. Give me steps like these, " +
		"one per line or joined by “then”:\n\n")
	for _, v := range verbs {
		text.WriteString("- " + code(v.usage) + "\n")
	}
	return text.String() + "\nFor example: " + code("open practice.test then click News then read")
}
