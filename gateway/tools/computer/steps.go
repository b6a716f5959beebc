package computer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"openbot/computers/browser"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/desktop"
)

const maxSteps = 50

// lastOnly are the tools that are called for their results, of which a call of several steps has only one.
var lastOnly = []toolname.Name{
	toolname.Read, toolname.Snapshot, toolname.Screenshot, toolname.SaveData, toolname.SavePDF,
}

// StepsArgs are the arguments of computer_steps.
type StepsArgs struct {
	Steps []StepArgs `json:"steps"`
}

// StepArgs name a tool under "do", beside that tool's arguments.
type StepArgs map[string]any

// Describe lists the usual arguments. Each step is checked against its own tool's schema.
func (*StepArgs) Describe(schema *jsonschema.Schema) {
	value := &jsonschema.Schema{}
	new(fieldValue).Describe(value)
	*schema = jsonschema.Schema{
		Type: "object", Required: []string{"do"},
		Properties: map[string]*jsonschema.Schema{
			"do": {Type: "string"}, "url": {Type: "string"}, "ref": {Type: "string"}, "value": value,
			"key": {Type: "string"}, "text": {Type: "string"}, "query": {Type: "string"}, "offset": {Type: "integer"},
		},
	}
}

// Call returns the tool that a step stands for, and its arguments. "fill" is a form of one field.
func (s StepArgs) Call() (toolname.Name, map[string]any) {
	do, _ := s["do"].(string)
	args := maps.Clone(map[string]any(s))
	// Some models write every argument of the schema, and leave the unused ones empty.
	maps.DeleteFunc(args, func(name string, value any) bool {
		entered := name == "value" && do == "fill" || name == "text" && do == "type"
		empty := value == nil || value == "" && !entered || name == "offset" && fmt.Sprint(value) == "0"
		return name == "do" || empty
	})
	if do == "fill" {
		return toolname.FillForm, map[string]any{"fields": []any{args}}
	}
	return toolname.Name("computer_" + strings.TrimPrefix(do, "computer_")), args
}

// stepsTool makes computer_steps, whose steps are uses of the given tools but for those that ask a person.
func (t *browserTools) stepsTool(tools []*gateway.Tool) *gateway.Tool {
	tools = slices.DeleteFunc(slices.Clone(tools), func(tool *gateway.Tool) bool {
		return tool.Name == toolname.RequestHelp || tool.Name == toolname.RequestSecret
	})
	const description = "Take browser steps, stopping at the first surprise. Returns the page or what changed, " +
		`with controls like [e12 button "Save"]: e12 is the ref. "do" is navigate (url), ` +
		"fill (ref, value: text, an option, true, YYYY-MM-DD), click (ref), key (key), wait (text), " +
		"read (query, ref or offset), or another browser tool with its arguments."
	return gateway.NewTool(toolname.Steps, description,
		func(ctx context.Context, call *gateway.Call, args StepsArgs) (calls.Fields, error) {
			s := &stepping{tools: t, call: call}
			if err := s.check(tools, args.Steps); err != nil {
				return nil, err
			}
			return s.run(ctx)
		})
}

// stepping is one call of computer_steps.
type stepping struct {
	tools *browserTools
	call  *gateway.Call
	parts []part
	soFar progress
	last  calls.Fields // the result of the last step that was done
}

// part is a step whose arguments have been checked.
type part struct {
	tool *gateway.Tool
	args calls.Args
}

// progress is what the steps that are done have to tell.
type progress struct {
	Done  []string
	Notes []string
	// Lists are the results' entries under each of carriedLists.
	Lists map[string][]any
}

var carriedLists = []string{"blocked", "downloads"}

// check makes sure of every step before the first is taken.
func (s *stepping) check(tools []*gateway.Tool, steps []StepArgs) error {
	if len(steps) == 0 || len(steps) > maxSteps {
		return calls.Stopf(calls.Invalid, "Give between 1 and %d steps.", maxSteps)
	}
	for i, step := range steps {
		name, args := step.Call()
		invalid := func(problem any) error {
			return calls.Stopf(calls.Invalid, "Nothing was done, because of step %d. %v", i+1, problem)
		}
		tool := gateway.Named(name, tools...)
		if tool == nil {
			return invalid(`"do" must be one of: ` + verbsOf(tools) + ".")
		}
		if i < len(steps)-1 && slices.Contains(lastOnly, name) {
			return invalid(name + " can only be the last step.")
		}
		checked, err := s.call.CheckPart(tool, args)
		if err != nil {
			return invalid(err)
		}
		s.parts = append(s.parts, part{tool, checked})
	}
	return nil
}

func verbsOf(tools []*gateway.Tool) string {
	verbs := []string{"fill"}
	for _, tool := range tools {
		verbs = append(verbs, strings.TrimPrefix(string(tool.Name), "computer_"))
	}
	return strings.Join(verbs, ", ")
}

func (s *stepping) run(ctx context.Context) (calls.Fields, error) {
	s.soFar.Lists = map[string][]any{}
	if err := s.call.KeepBetweenParts(&s.soFar); err != nil {
		return nil, calls.StorageFailed(err)
	}
	for i := len(s.soFar.Done); i < len(s.parts); i++ {
		s.call.Midway = i < len(s.parts)-1
		result, err := s.call.RunPart(ctx, i, s.parts[i].tool, s.parts[i].args)
		if err != nil {
			return nil, s.stopped(ctx, calls.StopOf(ctx, err, s.call.Decision != 0).InPart(i))
		}
		s.soFar.Done = append(s.soFar.Done, s.call.Line)
		s.take(result)
		if stop := s.surprise(); stop != nil {
			return nil, s.stopped(ctx, stop)
		}
	}
	if len(s.parts) > 1 {
		address, _ := s.last["url"].(string)
		s.call.Line = fmt.Sprintf("Took %d steps%s", len(s.parts), desktop.OnHost(address))
	}
	return s.result(), nil
}

// take keeps what a step's result has to tell, which the next result would not repeat.
func (s *stepping) take(result calls.Fields) {
	notes, _ := result["notes"].([]string)
	for _, note := range notes {
		if !slices.Contains(s.soFar.Notes, note) {
			s.soFar.Notes = append(s.soFar.Notes, note)
		}
	}
	for _, name := range carriedLists {
		entries, _ := result[name].([]calls.Fields)
		for _, entry := range entries {
			s.soFar.Lists[name] = append(s.soFar.Lists[name], entry)
		}
	}
	for _, name := range []string{"tabs", "copied"} {
		if result[name] == nil && s.last[name] != nil {
			result[name] = s.last[name]
		}
	}
	s.last = result
}

// surprise ends the call if the last step was done, but has left the page as the next one does not expect it.
func (s *stepping) surprise() *calls.Stop {
	done := len(s.soFar.Done)
	if done == len(s.parts) {
		return nil
	}
	var what string
	switch setback := s.last["setback"]; {
	case setback != nil && (setback != Unanswered || s.parts[done].tool.Name != toolname.Wait):
		what = "fell short: see the notes"
	case s.last["dialog"] != nil && s.parts[done].tool.Name != toolname.Dialog:
		what = "opened a dialog"
	default:
		return nil
	}
	stop := calls.Stopf(calls.Failed, "Step %d was done, but %s. No later step was begun.", done, what)
	stop.More = calls.Fields{"stepsDone": done}
	if s.last["setback"] != nil {
		stop.More["setback"] = s.last["setback"]
	}
	if blocked := s.call.Blocked; blocked != nil && s.last["setback"] == PageRefused {
		stop.Status = calls.Refused
		stop.Reason = blocked.Reason + " " + stop.Reason
		stop.Rule = blocked.Rule
		stop.AllowHost = blocked.AllowHost
	}
	return stop
}

// stopped completes the end of a call that did not take all its steps. If the coworker can go on, it is shown the page.
func (s *stepping) stopped(ctx context.Context, cause *calls.Stop) error {
	line := s.call.Line
	inTheWay := s.last["dialog"] != nil
	if !inTheWay {
		s.last = nil
	}
	if !inTheWay && slices.Contains([]calls.Status{calls.Stale, calls.Invalid, calls.Failed}, cause.Status) {
		s.showPage(ctx)
	}
	s.call.Line = line
	stop := *cause
	stop.More = s.result()
	maps.Copy(stop.More, cause.More)
	return &stop
}

// showPage reads what has changed since the coworker last saw the page. The call's end can do without.
func (s *stepping) showPage(ctx context.Context) {
	look := gateway.NewTool(toolname.Read, "",
		func(ctx context.Context, call *gateway.Call, _ struct{}) (calls.Fields, error) {
			b := s.tools.begin(ctx, call)
			defer b.end()
			call.Midway = false
			err := b.step(ctx, move{
				Action: browser.Action{Kind: browser.Read, Changes: true},
				amend: func(_ context.Context, plan *calls.Plan) error {
					plan.CannotWait = true
					return nil
				},
			})
			if err != nil || b.outcome.Held {
				return nil, err
			}
			return b.result(ctx)
		})
	// It counts as a further step of the part that stopped, which tells a restart that no later part was begun.
	if result, _ := s.call.RunPart(ctx, *s.call.Part, look, calls.Args{Values: map[string]any{}}); result != nil {
		s.take(result)
	}
}

// pageFields are those of the last step's result that are about the page, and not about that step.
var pageFields = []string{
	"url", "title", "text", "truncated", "nextOffset", "outline", "elements", "tabs", "copied", "dialog", "setback",
	"untrusted",
}

func (s *stepping) result() calls.Fields {
	// The page that the result is from goes without saying.
	address, _ := s.last["url"].(string)
	done := []string{}
	for _, line := range s.soFar.Done {
		line = strings.TrimSuffix(line, " "+address)
		done = append(done, strings.TrimSuffix(line, desktop.OnHost(address)))
	}
	result := calls.Fields{"done": done}
	for _, name := range pageFields {
		if value, ok := s.last[name]; ok && value != false {
			result[name] = value
		}
	}
	if s.soFar.Notes != nil {
		result["notes"] = s.soFar.Notes
	}
	for name, entries := range s.soFar.Lists {
		result[name] = entries
	}
	return result
}
