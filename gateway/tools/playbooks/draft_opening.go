package playbooks

import (
	"context"
	"maps"
	"slices"

	"openbot/db"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/channels"
)

// fillingTools are the tools that set a field.
var fillingTools = []toolname.Name{toolname.Type, toolname.Select, toolname.FillForm, toolname.Upload}

// addOpeningSteps starts the draft of a turn that began on a page that was already open. It opens that page,
// and fills in what earlier turns had filled in. It repeats no earlier click or key, which may have sent something.
func (s *Service) addOpeningSteps(ctx context.Context, d *draft, turn db.Turn, calls []db.Item) error {
	first := slices.IndexFunc(calls, func(call db.Item) bool {
		return call.Status == channels.Done && resultOf(call).URL != "" &&
			!slices.Contains(readingTools, toolname.Name(call.Tool))
	})
	if first < 0 || toolname.Name(calls[first].Tool) == toolname.Navigate {
		return nil
	}
	before, err := s.Store.CallsBeforeTurn(ctx, turn.ID)
	if err != nil {
		return err
	}
	slices.Reverse(before)
	before = spread(before)
	before = slices.DeleteFunc(append(before, calls[:first]...), func(call db.Item) bool {
		return resultOf(call).URL == ""
	})
	if len(before) == 0 {
		d.add("open", "")
		d.note("The page was already open when this turn began. Give its address in step 1.")
		return nil
	}
	address := resultOf(before[len(before)-1]).URL
	d.add("open", address)

	from := len(before)
	for from > 0 && resultOf(before[from-1]).URL == address && sendsNothing(before[from-1]) {
		from--
	}
	seen := sightings{}
	read := map[string]bool{}
	for _, call := range before[from:] {
		if read[call.TurnID] {
			continue
		}
		more, err := s.sightings(ctx, call.TurnID)
		if err != nil {
			return err
		}
		read[call.TurnID] = true
		maps.Copy(seen, more)
	}
	d.calls(before[from:], seen)
	d.note("This turn began in a page that was already open, "+
		"so the steps up to %d come from earlier in the conversation. "+
		"Add any click that is needed to get there.", len(d.Steps))
	return nil
}

func sendsNothing(call db.Item) bool {
	a := argsOf(call)
	tool := toolname.Name(call.Tool)
	return slices.Contains(readingTools, tool) || slices.Contains(fillingTools, tool) && !a.Submit && a.SubmitRef == ""
}
